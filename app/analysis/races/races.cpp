#include "analysis/races/races.hpp"

#include <utility>

#include "analysis/written_buffers.hpp"

namespace warpwalk::analysis {
namespace {

/// Of one usage on one cell, where fences can order any of them and leave the others.
constexpr uint32_t kMostFootprints = 128;

/// `v[i] += v[j]` does not wait for a flag, however volatile it is.
bool readsToWriteBack(const Program& program, uint32_t load) {
  for (uint32_t next = load + 1; next < program.sites.size(); ++next) {
    const Site& site = program.sites[next];
    if (site.line != program.sites[load].line || !site.isAccess()) return false;
    if (site.kind == SiteKind::Store && site.onlyVolatile) return true;
  }
  return false;
}

/// Cooperative groups join warps with flags of their own, and count on a shuffle to pass that order on to the lanes.
std::vector<bool> sitesThatOrderThemselves(const Program& program) {
  std::set<SourceLine> calls;
  for (const Site& site : program.sites) {
    if (site.library && site.releases) calls.insert(site.line);
  }
  std::vector<bool> trusted;
  for (const Site& site : program.sites) trusted.push_back(site.library && calls.contains(site.line));
  return trusted;
}

Usage usageAt(const Program& program, uint32_t index) {
  const Site& site = program.sites[index];
  const bool reads = site.kind == SiteKind::Load;
  if (!site.synchronising) return reads ? Usage::Read : Usage::Write;
  if (!site.onlyVolatile) return reads ? Usage::AtomicRead : Usage::AtomicWrite;
  return !reads ? Usage::VolatileWrite : readsToWriteBack(program, index) ? Usage::Read : Usage::VolatileRead;
}

}  // namespace

Races::Races(const Launch& launch, const MemoryMap& map, uint64_t shadowBytes)
    : Observer(launch, map),
      codes_(launch),
      trusted_(sitesThatOrderThemselves(launch.program)),
      possiblyWritten_(possiblyWrittenArrays(launch, map)),
      room_(static_cast<int64_t>(shadowBytes)),
      blocks_(launch),
      conflicts_(launch, map) {
  const Program& program = launch.program;
  for (uint32_t index = 0; index < program.sites.size(); ++index) {
    const Site& site = program.sites[index];
    usages_.push_back(usageAt(program, index));
    releases_ = releases_ || site.kind == SiteKind::Fence || site.releases;
    syncsWarps_ = syncsWarps_ || site.isSyncWarp();
  }
  for (const uint64_t range : map.ranges()) buffers_.shadows.emplace_back(map.placements()[range].size, room_);
}

void Races::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    Block& block = blocks_.of(event.block, launch(), codes_, event.block);
    block.ordering.follow(batch, event);
    if (site.isAccess()) batch.forEachRun(event, site.bytes, [&](const AccessRun& run) { access(block, event, run); });
    if (!site.endsThread()) continue;
    blocks_.endThreads(event, [this](Block& ended) {
      settleDoubts(ended.shared);
      if (!ended.shared.shadows.empty()) spareShadows_.push_back(std::move(ended.shared.shadows));
    });
  }
}

Races::Region& Races::sharedRegionOf(Block& block) {
  std::vector<Shadow>& shadows = block.shared.shadows;
  if (!shadows.empty()) return block.shared;
  // Another block's footprints need not be wiped, since each names its block.
  if (!spareShadows_.empty()) {
    shadows = std::move(spareShadows_.back());
    spareShadows_.pop_back();
  }
  for (uint32_t index = size32(shadows); index < launch().program.sharedArrays.size(); ++index) {
    shadows.emplace_back(map().placements()[rangeOf(Space::Shared, index)].size, room_);
  }
  return block.shared;
}

void Races::access(Block& block, const Event& event, const AccessRun& run) {
  const Site& site = siteOf(event);
  const Usage usage = usages_[event.site];
  const bool shared = spaceOf(run.address()) == Space::Shared;
  const uint64_t array = shared ? arrayIndexOf(run.address()) : map().slotOf(rangeOf(run.address()));
  if (spaceOf(run.address()) == Space::Constant) return;
  // Reads of a buffer that nothing writes cannot race, and most reads are such.
  if (!shared && !possiblyWritten_[array]) {
    if (!isWriting(usage)) return;
    // As through a pointer that was put together from narrower loads.
    possiblyWritten_[array] = true;
    complete_ = false;
  }
  // A library's own kernels are not the user's to mend.
  const bool checked = site.line.line != 0;
  // With only barriers to order them, what holds for one lane of a warp holds for all, and two readers stand for many.
  const bool alike = !releases_ && !syncsWarps_;
  const uint32_t count = alike && run.stride == 0 && usage == Usage::Read ? std::min(run.count, 2U) : run.count;
  const size_t pitch = event.columns * sizeof(uint64_t);
  Region& region = shared ? sharedRegionOf(block) : buffers_;
  Visit visit{block.ordering,
              region,
              region.shadows[array],
              shared,
              {{0, block.ordering.now()}, event.site & Footprint::kSiteMask, usage}};
  for (uint32_t done = 0; done < count;) {
    const ThreadId id = event.threadOf(run.lane + done);
    visit.footprint.stamp.thread = codes_.codeOf(id);
    visit.thread = id.thread;
    visit.address = run.address(done);
    if (releases_) {
      const auto flag = region.flags.find(visit.address);
      visit.flag = flag != region.flags.end() ? &flag->second : nullptr;
    }
    const auto offset = static_cast<uint64_t>(offsetOf(visit.address));
    const uint64_t element = offset >> std::countr_zero(site.bytes);
    const uint32_t lanes =
        alike && run.stride != 0 ? 1U << std::countr_zero(id.thread | element | std::bit_floor(count - done)) : 1;
    Shadow::Page* page = checked ? visit.shadow.pageAt(offset, site.bytes, lanes) : nullptr;
    if (checked && page == nullptr) complete_ = false;
    const auto* values = reinterpret_cast<const uint8_t*>(&run.words[kValueColumn]) + done * pitch;
    done += page != nullptr ? page->stripeCells() : 1;
    for (uint32_t part = 0; page != nullptr && part < site.bytes; part += page->cellBytes()) {
      visitStripe(visit, *page, offset + part, values + part, pitch);
    }
    if (releases_ && usage != Usage::Read && usage != Usage::Write) synchronise(visit, site);
  }
}

void Races::visitStripe(const Visit& visit, Shadow::Page& page, uint64_t offset, const uint8_t* values, size_t pitch) {
  const uint32_t cells = page.stripeCells();
  const LaneMask changed = isPlainStore(visit.footprint.usage) ? page.store(offset, values, pitch) : 0;
  const auto isLiveStore = [&](Footprint earlier) {
    return earlier.stamp.time != 0 && isPlainStore(earlier.usage) && !visit.hasOutlived(earlier);
  };
  if (changed == 0 || changed == kAllLanes >> (kWarpSize - cells) ||
      std::ranges::none_of(page.footprintsAt(offset), isLiveStore)) {
    return visitList(visit, page, offset, changed != 0);
  }
  // An earlier store is outdated in only some of the cells, so each needs a list of its own.
  if (visit.shadow.pageAt(offset, page.cellBytes(), 1) == nullptr) {
    complete_ = false;
    return;
  }
  Visit next = visit;
  for (uint32_t cell = 0; cell < cells; ++cell, ++next.thread, ++next.footprint.stamp.thread) {
    visitList(next, page, offset + uint64_t{cell} * page.cellBytes(), hasLane(changed, cell));
  }
}

void Races::visitList(const Visit& visit, Shadow::Page& page, uint64_t offset, bool changes) {
  const Footprint& own = visit.footprint;
  std::span<Footprint> list = page.footprintsAt(offset);
  uint32_t kept = 0;
  // The unordered accesses of the same usage: how many, the first one's thread, and the bits in which the others'
  // differ.
  uint32_t peers = 0;
  uint32_t firstPeer = 0;
  uint32_t spread = 0;
  uint32_t lastPeerAt = 0;
  for (Footprint earlier : list) {
    if (earlier.stamp.time == 0) break;
    if (visit.hasOutlived(earlier)) continue;
    const bool ordered = visit.ordering.precedes(earlier.stamp, visit.thread, visit.flag);
    const bool overwritten = changes && isPlainStore(earlier.usage);
    // Whatever races with a store from two values ago also races with one since, or has been reported with it.
    if (overwritten && earlier.outdated) continue;
    if (!ordered && (isWriting(own.usage) || isWriting(earlier.usage)) &&
        !(isAtomic(own.usage) && isAtomic(earlier.usage))) {
      const bool harmless = isPlainStore(own.usage) && isPlainStore(earlier.usage) && !changes && !earlier.outdated;
      for (uint32_t cell = 0; cell < page.stripeCells(); ++cell) {
        noteConflict(visit, earlier.inCell(cell), own.inCell(cell), offset + uint64_t{cell} * page.cellBytes(),
                     harmless);
      }
    }
    earlier.outdated = earlier.outdated || overwritten;
    if (earlier.usage == own.usage && !earlier.outdated) {
      if (ordered) continue;
      if (peers++ == 0) firstPeer = earlier.stamp.thread;
      spread |= firstPeer ^ earlier.stamp.thread;
      lastPeerAt = kept;
    }
    list[kept++] = earlier;
  }

  // Barriers order whole blocks. So whatever follows the two peers that are farthest apart follows all the others too.
  const bool eachMatters = releases_ || (syncsWarps_ && codes_.distanceOf(spread | (firstPeer ^ own.stamp.thread)) ==
                                                            ThreadCodes::Distance::Warp);
  if (peers < (eachMatters ? kMostFootprints : 2)) {
    if (kept == list.size() && !visit.shadow.deepen(page)) {
      complete_ = false;
      return;
    }
    list = page.footprintsAt(offset);
    list[kept++] = own;
  } else if (codes_.distanceOf(firstPeer ^ own.stamp.thread) > codes_.distanceOf(spread)) {
    list[lastPeerAt] = own;
  }
  if (kept < list.size()) list[kept].stamp.time = 0;
}

void Races::noteConflict(const Visit& visit, Footprint earlier, Footprint own, uint64_t offset, bool harmless) {
  if (trusted_[earlier.site] && trusted_[own.site]) return;
  const auto deedOf = [&](Footprint footprint) {
    const uint64_t start = offset - offset % launch().program.sites[footprint.site].bytes;
    return ThreadAtSite{codes_.threadOf(footprint.stamp.thread), footprint.site,
                        visit.address - offsetOf(visit.address) + start};
  };
  Conflict conflict{deedOf(earlier), deedOf(own), codes_.distanceOf(earlier.stamp.thread ^ own.stamp.thread)};
  if (std::tie(conflict.second.site, conflict.second.thread) < std::tie(conflict.first.site, conflict.first.thread)) {
    std::swap(conflict.first, conflict.second);
  }
  const auto signals = [](Usage usage) { return usage != Usage::Read && usage != Usage::Write; };
  const bool bothStore = isPlainStore(earlier.usage) && isPlainStore(own.usage);
  if (!releases_ || !signals(earlier.usage) || !signals(own.usage) || bothStore) {
    return conflicts_.add(conflict, harmless);
  }
  if (visit.flag != nullptr) return;
  visit.region.doubts.try_emplace({visit.address, conflict.first.site, conflict.second.site}, conflict);
}

void Races::synchronise(const Visit& visit, const Site& site) {
  BlockOrdering& ordering = visit.ordering;
  if (site.kind != SiteKind::Store && visit.flag != nullptr) ordering.acquire(visit.thread, *visit.flag);
  const bool releases = site.releases || ordering.hasFenced(visit.thread);
  if (site.kind == SiteKind::Load || (!releases && visit.flag == nullptr)) return;
  Flag& flag = visit.region.flags[visit.address];
  if (flag.number == 0) flag.number = ++flagCount_;
  // An atomic passes on what the value before it stood for, and a store does not.
  if (site.kind == SiteKind::Store) flag = {flag.number};
  if (releases) ordering.release(visit.thread, flag, site.releases);
}

void Races::settleDoubts(const Region& region) {
  for (const auto& [key, conflict] : region.doubts) {
    if (!region.flags.contains(std::get<0>(key))) conflicts_.add(conflict, false);
  }
}

void Races::finish(LaunchRecord& record, std::vector<Finding>& findings) {
  // A launch that was stopped may not have come to the write that makes a flag.
  if (record.end == RunEnd::Finished) settleDoubts(buffers_);
  record.racesChecked = complete_;
  conflicts_.report(findings);
}

}  // namespace warpwalk::analysis

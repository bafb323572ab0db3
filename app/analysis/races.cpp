#include "analysis/races.hpp"

#include <utility>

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
  for (uint64_t range = 0; range < map.placements().size(); range += kRangesPerIndex) {
    buffers_.shadows.emplace_back(map.placements()[range].size, room_);
  }
  presumedRead_.resize(buffers_.shadows.size());
  for (const bool toConst : {true, false}) {
    for (const Parameter& parameter : program.parameters) {
      if (parameter.type != Scalar::Pointer || parameter.pointsToConst != toConst) continue;
      const uint64_t index = arrayIndexOf(map.resolve(launch.argument(parameter).bits));
      if (index < presumedRead_.size()) presumedRead_[index] = toConst;
    }
  }
}

void Races::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    Block& block = blocks_.of(event.block, launch(), codes_, event.block);
    block.ordering.follow(batch, event);
    if (site.isAccess()) access(block, batch, event);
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

void Races::access(Block& block, const EventLog& batch, const Event& event) {
  const Site& site = siteOf(event);
  const Usage usage = usages_[event.site];
  // A library's own kernels are not the user's to mend.
  const bool checked = site.line.line != 0;
  batch.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
    const uint64_t address = words[kAddressColumn];
    const uint64_t array = arrayIndexOf(address);
    const bool shared = spaceOf(address) == Space::Shared;
    if (hasLane(event.flagged, lane) || spaceOf(address) == Space::Constant) return;
    if (!shared && presumedRead_[array]) {
      if (!isWriting(usage)) return;
      presumedRead_[array] = false;
      complete_ = false;
    }
    Region& region = shared ? sharedRegionOf(block) : buffers_;
    const auto flag = releases_ ? region.flags.find(address) : region.flags.end();
    const ThreadId id = event.threadOf(lane);
    const Visit visit{
        block.ordering, region,  {{codes_.codeOf(id), block.ordering.now()}, event.site & Footprint::kSiteMask, usage},
        id.thread,      address, flag != region.flags.end() ? &flag->second : nullptr,
        shared};
    const auto offset = static_cast<uint64_t>(offsetOf(address));
    const auto* value = reinterpret_cast<const uint8_t*>(&words[kValueColumn]);
    Shadow& shadow = region.shadows[array];
    Shadow::Page* page = checked ? shadow.pageAt(offset, site.bytes) : nullptr;
    if (checked && page == nullptr) complete_ = false;
    for (uint32_t part = 0; page != nullptr && part < site.bytes; part += page->cellBytes()) {
      visitCell(visit, shadow, *page, offset + part, value + part);
    }
    if (releases_ && usage != Usage::Read && usage != Usage::Write) synchronise(block.ordering, visit, site);
  });
}

void Races::visitCell(const Visit& visit, Shadow& shadow, Shadow::Page& page, uint64_t offset, const uint8_t* value) {
  const Footprint& own = visit.footprint;
  bool changes = false;
  if (isPlainStore(own.usage)) {
    uint8_t* latest = page.latestStoreAt(offset);
    for (uint32_t i = 0; i < page.cellBytes(); ++i) changes = std::exchange(latest[i], value[i]) != value[i] || changes;
  }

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
    if (visit.shared && (!visit.ordering.isOwn(earlier.stamp) || visit.ordering.isBeforeBarrier(earlier.stamp))) {
      continue;
    }
    const bool ordered = visit.ordering.precedes(earlier.stamp, visit.thread, visit.flag);
    const bool overwritten = changes && isPlainStore(earlier.usage);
    // Whatever races with a store from two values ago also races with one since, or has been reported with it.
    if (overwritten && earlier.outdated) continue;
    if (!ordered && (isWriting(own.usage) || isWriting(earlier.usage)) &&
        !(isAtomic(own.usage) && isAtomic(earlier.usage))) {
      noteConflict(visit, earlier, offset,
                   isPlainStore(own.usage) && isPlainStore(earlier.usage) && !changes && !earlier.outdated);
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
    if (kept == list.size() && !shadow.deepen(page)) {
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

void Races::noteConflict(const Visit& visit, Footprint earlier, uint64_t offset, bool harmless) {
  if (trusted_[earlier.site] && trusted_[visit.footprint.site]) return;
  const auto deedOf = [&](Footprint footprint) {
    const uint64_t start = offset - offset % launch().program.sites[footprint.site].bytes;
    return Deed{codes_.threadOf(footprint.stamp.thread), footprint.site,
                visit.address - offsetOf(visit.address) + start};
  };
  const Footprint own = visit.footprint;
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

void Races::synchronise(BlockOrdering& ordering, const Visit& visit, const Site& site) {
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

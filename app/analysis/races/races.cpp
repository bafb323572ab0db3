#include <unordered_map>
#include <utility>

#include "analysis/observer_list.hpp"
#include "analysis/races/async_copies.hpp"
#include "analysis/races/conflicts.hpp"
#include "analysis/races/locks.hpp"
#include "analysis/races/marking.hpp"
#include "analysis/races/peeks.hpp"
#include "analysis/races/shadow.hpp"
#include "analysis/running_blocks.hpp"
#include "analysis/written_buffers.hpp"
#include "trace/features.hpp"

namespace warpwalk::analysis {
namespace {

/// A thread's code has room for no more warps than this, so a larger launch is not checked for races.
constexpr uint64_t kMostWarpsForRaces = uint64_t{1} << 24;

/// The most unordered accesses of one class that a cell remembers, where any one of them could be ordered separately.
constexpr uint32_t kMostUnorderedRecords = 128;

/// Whether a load is part of a statement that also makes a volatile store, such as `v[i] += v[j]`. That load does not
/// wait for a flag, however volatile it is.
bool readsToWriteBack(const Program& program, uint32_t load) {
  for (uint32_t next = load + 1; next < program.sites.size(); ++next) {
    const Site& site = program.sites[next];
    if (site.line != program.sites[load].line || !site.isAccess()) return false;
    if (site.kind == SiteKind::Store && site.onlyVolatile) return true;
  }
  return false;
}

/// Returns, for each site, whether it is in a library call that synchronises by itself. Cooperative groups order warps
/// with flags of their own, and count on a shuffle to pass that order on to the lanes, which this check would not
/// accept.
std::vector<bool> selfSynchronisingSitesOf(const Program& program) {
  std::set<SourceLine> calls;
  for (const Site& site : program.sites) {
    if (site.library && site.releases) calls.insert(site.line);
  }

  std::vector<bool> result;
  for (const Site& site : program.sites) {
    result.push_back(site.library && !site.isAsyncCopy() && calls.contains(site.line));
  }
  return result;
}

AccessClass accessClassAt(const Program& program, uint32_t index) {
  const Site& site = program.sites[index];
  const bool reads = site.kind == SiteKind::Load;
  if (!site.synchronising) return reads ? AccessClass::Read : AccessClass::Write;
  if (site.atomicScope == MemoryScope::Block) {
    return reads ? AccessClass::BlockAtomicRead : AccessClass::BlockAtomicWrite;
  }
  if (!site.onlyVolatile) return reads ? AccessClass::AtomicRead : AccessClass::AtomicWrite;
  if (!reads) return AccessClass::VolatileWrite;
  return readsToWriteBack(program, index) ? AccessClass::Read : AccessClass::VolatileRead;
}

std::vector<AccessRole> accessRolesOf(const CodeFlow& flow) {
  const std::vector<bool> peeks = peekingSitesOf(flow);
  std::vector<AccessRole> roles = markingRolesOf(flow);
  for (size_t site = 0; site < roles.size(); ++site) {
    if (peeks[site]) roles[site] = AccessRole::Peek;
  }
  return roles;
}

/// Says what it amounts to that nothing orders two accesses which can race. Returns nothing if it does no harm.
std::optional<ConflictKind> unorderedKindOf(AccessRecord a, AccessRecord b, bool inOneBlock) {
  if (isWriting(a.accessClass)) std::swap(a, b);
  if (a.role == AccessRole::Peek && isAtomic(b.accessClass) && !isAtomic(a.accessClass)) return std::nullopt;

  // A volatile access is as good as an atomic one for polling a flag, so there too it is the scope that is at fault.
  const auto isStrong = [](AccessClass each) { return isAtomic(each) || each == AccessClass::VolatileRead; };
  const bool isNarrow = !inOneBlock && (hasBlockScope(a.accessClass) || hasBlockScope(b.accessClass));
  if (isNarrow && isStrong(a.accessClass) && isSynchronising(b.accessClass)) return ConflictKind::NarrowScope;

  const bool tests = a.role == AccessRole::Marking || (a.role == AccessRole::MarkingInBlock && inOneBlock);
  const bool marks = tests && b.role == AccessRole::Marking && !isWriting(a.accessClass);
  return marks ? ConflictKind::Marking : ConflictKind::Race;
}

/// Returns how many of the next `lanesLeft` lanes can be checked as one group of cells. That is the largest power of
/// two to which both the first thread and its element are aligned.
uint32_t groupableLanes(uint32_t thread, uint64_t element, uint32_t lanesLeft) {
  return 1U << std::countr_zero(thread | element | std::bit_floor(lanesLeft));
}

/// Whether a shared array is the memory in which cooperative groups keep the barriers of tiles of several warps.
bool holdsTileBarriers(const Array& array) {
  return array.name == kGroupScratchName || array.element.name.find("block_tile_memory") != std::string::npos;
}

/// Finds data races: accesses to the same bytes that happens-before does not order. docs/mistakes.md has the rules.
///
/// Each access is compared with the earlier ones that its cells' shadow memory remembers, and is then added to those.
class RaceCheck final : public Observer {
 public:
  explicit RaceCheck(const ObserverContext& context);

  void consume(const EventLog& batch) override;
  void consumeDigest(const BlockDigest& digest) override;
  void report(std::vector<Finding>& findings) override { conflicts_.report(splitsWarps_, findings); }
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool suspects(uint32_t block) const override { return conflicts_.involves(block); }

 private:
  struct PendingKey {
    uint64_t address;
    uint32_t firstSite;
    uint32_t secondSite;

    auto operator<=>(const PendingKey&) const = default;
  };

  /// The state of global memory, or of one block's shared memory.
  struct Region {
    std::vector<ShadowMemory> shadows;         ///< By the map's slot, or by the index of a shared array.
    std::unordered_map<uint64_t, Flag> flags;  ///< By `flagKeyOf`, which is nearly always the address.
    /// Conflicts between synchronising accesses, which are no race if their address later turns out to be a flag.
    std::map<PendingKey, Conflict> pending;
  };

  struct Block {
    Block(const Launch& launch, ThreadCodes codes, uint32_t index, GridArrivals* grid)
        : ordering(launch, codes, index, *grid) {}

    BlockOrdering ordering;
    Region shared;
    HeldLocks locks;

    // Only a kernel that needs them has these.
    std::optional<SplitBarriers> splitBarriers;
    std::optional<AsyncCopies> copies;
  };

  /// The access that is being checked. It is one lane's, but in a group of cells it also stands for the next lanes'.
  struct Access {
    BlockOrdering& ordering;
    Region& region;
    ShadowMemory& shadow;
    bool shared;
    AccessRecord record;
    uint32_t thread = 0;  ///< The thread's index in its block.
    uint64_t address = 0;
    const Flag* flag = nullptr;  ///< The flag at that address, if there is one.

    [[nodiscard]] bool isToLock() const { return flag != nullptr && flag->isLock; }
    /// Whether nothing can race with an earlier record any more. In shared memory, that holds for a record from before
    /// the latest barrier, and for one that another block left behind.
    [[nodiscard]] bool hasExpired(AccessRecord earlier) const {
      return shared && (!ordering.isOwn(earlier.epoch) || ordering.isBeforeBarrier(earlier.epoch));
    }
  };

  /// The records in one list that have the same class as the access being checked, and are not ordered before it.
  struct UnorderedPeers {
    uint32_t count = 0;
    uint32_t firstThread = 0;    ///< The code of the first one's thread.
    uint32_t differingBits = 0;  ///< The bits in which the others' codes differ from that.
    uint32_t lastIndex = 0;      ///< Where the last one is in the list.

    void add(uint32_t code, uint32_t index) {
      if (count == 0) firstThread = code;
      ++count;
      differingBits |= firstThread ^ code;
      lastIndex = index;
    }
  };

  Region& sharedRegionOf(Block& block);
  /// Whether an access to the buffer in this slot needs checking.
  bool mayRaceInBuffer(uint64_t slot, AccessClass accessClass);
  /// Follows an event in a kernel that has asynchronous copies, partial barriers or barrier objects.
  void followCooperation(Block& block, const EventLog& batch, const Event& event);
  void checkRun(Block& block, const Event& event, const AccessRun& run);
  /// Reports the lanes of a run that use what a copy may still be using, and notes the copies that they start.
  void checkAgainstCopies(AsyncCopies& copies, Access access, const Event& event, const AccessRun& run);
  /// Checks the group of cells at `offset`. `values` and `pitch` are as for ShadowMemory::Page::store.
  void checkGroup(const Access& access, ShadowMemory::Page& page, uint64_t offset, const uint8_t* values, size_t pitch);
  /// Compares an access with each record of one list, drops the records that it makes redundant, and adds its own.
  void checkList(const Access& access, ShadowMemory::Page& page, uint64_t offset, bool changesValue);
  /// Reports an access's conflict with an earlier one, if there is any, for each cell of a group.
  void compare(const Access& access, AccessRecord earlier, bool ordered, const ShadowMemory::Page& page,
               uint64_t offset, bool changesValue);
  /// Whether all that races with an earlier record also races with this like access, which it happens before.
  [[nodiscard]] bool standsFor(const Access& access, AccessRecord earlier) const;
  /// Returns how many unordered records of one class a list needs to keep, counting that of the thread with this code.
  [[nodiscard]] uint32_t mostPeersToKeep(const UnorderedPeers& peers, uint32_t code) const;
  void addConflict(const Access& access, AccessRecord earlier, AccessRecord own, uint64_t offset, ConflictKind kind);
  /// Returns the key in Region::flags of the flag that an access may be to.
  [[nodiscard]] uint64_t flagKeyOf(const Access& access) const;
  /// Acquires from, or releases to, the flag that a volatile or atomic access is to.
  void synchronise(const Access& access, const Site& site, FlagWrite write);
  /// Reports the pending conflicts whose address never became a flag.
  void resolvePending(const Region& region);

  ThreadCodes codes_;
  bool ignoresBuffers_;
  std::vector<bool> selfSynchronising_;     ///< For each site. Two such sites never race with each other.
  std::vector<AccessClass> accessClasses_;  ///< For each site.
  std::vector<AccessRole> roles_;           ///< For each site.
  std::vector<LockStep> lockSteps_;         ///< For each site.
  std::vector<bool> splitsWarps_;  ///< For each site, whether it is a branch at which the lanes of a warp have parted.
  std::vector<bool> holdsTileBarriers_;  ///< For each shared array.
  std::vector<bool> possiblyWritten_;    ///< For each slot of the map.
  bool hasReleases_ = false;             ///< Whether the kernel has a fence, or an access with release semantics.
  bool hasSyncWarp_ = false;
  bool hasSplitBarriers_;  ///< Whether it has a partial barrier or a barrier object.
  bool hasCopies_;
  bool mayHaveLocks_ = false;  ///< Whether the kernel has releases, and a site that could take a lock.
  bool complete_ = true;       ///< Whether every access has been checked so far.
  int64_t shadowBudget_;       ///< The bytes that shadow memory may still take.
  uint32_t flagCount_ = 0;
  Region global_;
  GridArrivals gridArrivals_;
  RunningBlocks<Block> blocks_;
  std::vector<std::vector<ShadowMemory>> spareShadows_;  ///< The shadow memory of blocks that have ended, for reuse.
  Conflicts conflicts_;
};

RaceCheck::RaceCheck(const ObserverContext& context)
    : Observer(context),
      codes_(context.launch),
      ignoresBuffers_(context.screensBlocks),
      selfSynchronising_(selfSynchronisingSitesOf(context.launch.program)),
      roles_(context.launch.program.sites.size(), AccessRole::Ordinary),
      lockSteps_(context.launch.program.sites.size(), LockStep::None),
      splitsWarps_(context.launch.program.sites.size()),
      possiblyWritten_(possiblyWrittenArrays(context.launch, context.map)),
      hasSplitBarriers_(context.launch.program.has(SiteKind::PartialBarrier) ||
                        context.launch.program.has(SyncRole::TestObject)),
      hasCopies_(context.launch.program.has(SyncRole::Copy)),
      shadowBudget_(static_cast<int64_t>(
          std::max(context.options.shadowBytes, context.options.sizeLimits.memoryBytes.value_or(0)))),
      blocks_(context.launch),
      conflicts_(context.launch, context.map) {
  const Program& program = launch().program;
  for (uint32_t index = 0; index < program.sites.size(); ++index) {
    const Site& site = program.sites[index];
    accessClasses_.push_back(accessClassAt(program, index));
    hasReleases_ = hasReleases_ || site.kind == SiteKind::Fence || site.releases;
    hasSyncWarp_ = hasSyncWarp_ || site.ordersWarp();
  }
  for (const Array& array : program.sharedArrays) holdsTileBarriers_.push_back(holdsTileBarriers(array));
  for (const uint64_t range : map().ranges()) {
    global_.shadows.emplace_back(map().placements()[range].size, shadowBudget_);
  }

  // A library's own kernels are long, and are not checked.
  if (std::ranges::none_of(program.sites, [](const Site& site) { return site.isAccess() && site.line.line != 0; })) {
    return;
  }
  const CodeFlow flow(program);
  roles_ = accessRolesOf(flow);
  for (uint32_t index = 0; hasReleases_ && index < program.sites.size(); ++index) {
    lockSteps_[index] = lockStepAt(flow, index);
    mayHaveLocks_ = mayHaveLocks_ || lockSteps_[index] != LockStep::None;
  }
}

void RaceCheck::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    Block& block = blocks_.of(event.block, launch(), codes_, event.block, &gridArrivals_);
    block.ordering.follow(batch, event);
    if (hasSplitBarriers_ || hasCopies_) followCooperation(block, batch, event);
    if (site.isAccess()) {
      batch.forEachRun(event, site.bytes, [&](const AccessRun& run) { checkRun(block, event, run); });
    } else if (event.flagged != 0 && event.flagged != event.lanes) {
      splitsWarps_[event.site] = true;
    }
    if (!site.endsThread()) continue;

    blocks_.endThreads(event, [this](Block& ended) {
      resolvePending(ended.shared);
      if (!ended.shared.shadows.empty()) spareShadows_.push_back(std::move(ended.shared.shadows));
    });
  }
}

void RaceCheck::consumeDigest(const BlockDigest& digest) {
  Block block(launch(), codes_, digest.block, &gridArrivals_);
  for (const Event& event : digest.outward.events()) {
    block.ordering.follow(digest.outward.packed, event);
    if (!siteOf(event).isAccess()) continue;
    digest.outward.forEachRun(event, siteOf(event).bytes, [&](const AccessRun& run) { checkRun(block, event, run); });
  }

  digest.forEachTally([this](const CostTally& tally) {
    if (tally.cost.divergentBranches != 0) splitsWarps_[tally.site] = true;
  });
}

void RaceCheck::followCooperation(Block& block, const EventLog& batch, const Event& event) {
  if (!block.splitBarriers) block.splitBarriers.emplace(launch(), event.block);
  if (hasCopies_ && !block.copies) block.copies.emplace(launch());

  if (hasCopies_) block.copies->follow(batch, event, block.ordering, *block.splitBarriers);
  block.splitBarriers->follow(batch, event, block.ordering);
}

RaceCheck::Region& RaceCheck::sharedRegionOf(Block& block) {
  std::vector<ShadowMemory>& shadows = block.shared.shadows;
  if (!shadows.empty()) return block.shared;

  // Another block's records need not be wiped, since each names its block.
  if (!spareShadows_.empty()) {
    shadows = std::move(spareShadows_.back());
    spareShadows_.pop_back();
  }
  for (uint32_t index = size32(shadows); index < launch().program.sharedArrays.size(); ++index) {
    shadows.emplace_back(map().placements()[rangeOf(Space::Shared, index)].size, shadowBudget_);
  }
  return block.shared;
}

bool RaceCheck::mayRaceInBuffer(uint64_t slot, AccessClass accessClass) {
  // Reads of a buffer that nothing writes cannot race, and most reads are of that kind.
  if (possiblyWritten_[slot]) return true;
  if (!isWriting(accessClass)) return false;

  // The analysis missed this write, as it does if a pointer is put together from narrower loads. The earlier reads of
  // the buffer have gone unchecked.
  possiblyWritten_[slot] = true;
  complete_ = false;
  return true;
}

void RaceCheck::checkRun(Block& block, const Event& event, const AccessRun& run) {
  const Site& site = siteOf(event);
  const AccessClass accessClass = accessClasses_[event.site];
  const Space space = spaceOf(run.address());
  const bool shared = space == Space::Shared;
  if (space == Space::Constant || (ignoresBuffers_ && !shared)) return;
  const uint64_t array = shared ? arrayIndexOf(run.address()) : map().slotOf(rangeOf(run.address()));
  if (!shared && !mayRaceInBuffer(array, accessClass)) return;

  // If only barriers order accesses, what holds for one lane of a warp holds for all. Consecutive lanes can then be
  // checked as a group, and two readers of one address stand for any number.
  const bool lanesAreAlike = !hasReleases_ && !hasSyncWarp_ && !hasSplitBarriers_;
  const bool groupsLanes = lanesAreAlike && run.stride != 0;
  const bool isBroadcast = lanesAreAlike && run.stride == 0 && accessClass == AccessClass::Read;
  const bool isToObject = usesBarrierObject(site.operation.role);
  const uint32_t count = isBroadcast || (isToObject && run.stride == 0) ? std::min(run.count, 2U) : run.count;

  // A library's own kernels have no lines, and are not the user's to fix.
  const bool checked = site.line.line != 0;
  Region& region = shared ? sharedRegionOf(block) : global_;
  Access access{
      .ordering = block.ordering,
      .region = region,
      .shadow = region.shadows[array],
      .shared = shared,
      .record = {{0, block.ordering.now()}, event.site & AccessRecord::kSiteMask, accessClass, roles_[event.site]}};

  if (block.copies && checked) checkAgainstCopies(*block.copies, access, event, run);

  for (uint32_t done = 0; done < count;) {
    // Move on to the first lane that is not done.
    const ThreadId id = event.threadOf(run.lane + done);
    access.record.epoch.thread = codes_.codeOf(id);
    access.thread = id.thread;
    access.address = run.address(done);
    if (hasReleases_) {
      const auto flag = region.flags.find(flagKeyOf(access));
      access.flag = flag != region.flags.end() ? &flag->second : nullptr;
    }

    // The page decides how many lanes go together, since earlier accesses may have made its groups smaller.
    const auto offset = static_cast<uint64_t>(offsetOf(access.address));
    const uint64_t element = offset >> std::countr_zero(site.bytes);
    const uint32_t lanes = groupsLanes ? groupableLanes(id.thread, element, count - done) : 1;
    ShadowMemory::Page* page = checked ? access.shadow.pageAt(offset, site.bytes, lanes) : nullptr;
    if (checked && page == nullptr) complete_ = false;
    const uint32_t index = done;
    done += page != nullptr ? page->groupCells() : 1;

    // An access that is wider than the page's cells is checked one cell at a time.
    for (uint32_t part = 0; page != nullptr && part < site.bytes; part += page->cellBytes()) {
      checkGroup(access, *page, offset + part, run.valuesOf(index) + part, run.pitch);
    }
    if (!hasReleases_ || !isSynchronising(accessClass) || isToObject) continue;
    const LockStep step = lockSteps_[event.site];
    synchronise(access, site,
                mayHaveLocks_ ? block.locks.follow(id.thread, site, step, run, index) : FlagWrite::Signal);
  }
}

void RaceCheck::checkAgainstCopies(AsyncCopies& copies, Access access, const Event& event, const AccessRun& run) {
  const Site& site = siteOf(event);
  // Copies write only to shared memory, and a read does not disturb their reading.
  const bool mayConflict = access.shared || site.kind != SiteKind::Load;
  for (uint32_t index = 0; index < run.count; ++index) {
    const ThreadId id = event.threadOf(run.lane + index);
    access.record.epoch.thread = codes_.codeOf(id);
    access.address = run.address(index);

    for (uint32_t part = 0; mayConflict && part < site.bytes; part += AsyncCopies::kWordBytes) {
      const auto copy = copies.underWayAt(access.address + part, id.thread, access.ordering);
      if (!copy) continue;
      const AccessRecord earlier{copy->start, copy->site & AccessRecord::kSiteMask, accessClasses_[copy->site]};
      addConflict(access, earlier, access.record, offsetOf(access.address) + part, ConflictKind::CopyUnderWay);
    }
    if (site.isAsyncCopy()) copies.add(event.site, id.thread, access.record.epoch, access.address);
  }
}

void RaceCheck::checkGroup(const Access& access, ShadowMemory::Page& page, uint64_t offset, const uint8_t* values,
                           size_t pitch) {
  const uint32_t cells = page.groupCells();
  if (!isPlainStore(access.record.accessClass)) return checkList(access, page, offset, /*changesValue=*/false);

  // Whether a value changes matters only to an earlier store, and most cells are written once.
  const auto isLiveStore = [&](AccessRecord earlier) {
    return earlier.epoch.time != 0 && isPlainStore(earlier.accessClass) && !access.hasExpired(earlier);
  };
  const bool followsStore = std::ranges::any_of(page.recordsAt(offset), isLiveStore);
  const LaneMask changed = followsStore ? page.changedBy(offset, values, pitch) : 0;
  page.store(offset, values, pitch);
  if (changed == 0 || changed == kAllLanes >> (kWarpSize - cells)) return checkList(access, page, offset, changed != 0);

  // An earlier store becomes outdated in only some of the cells, so each cell needs a list of its own.
  if (access.shadow.pageAt(offset, page.cellBytes(), 1) == nullptr) {
    complete_ = false;
    return;
  }
  Access next = access;
  for (uint32_t cell = 0; cell < cells; ++cell) {
    checkList(next, page, offset + uint64_t{cell} * page.cellBytes(), hasLane(changed, cell));
    ++next.thread;
    ++next.record.epoch.thread;
  }
}

uint32_t RaceCheck::mostPeersToKeep(const UnorderedPeers& peers, uint32_t code) const {
  // A fence or a split barrier can order any one record and leave the others, and so can __syncwarp if they are all
  // of one warp.
  if (hasReleases_ || hasSplitBarriers_) return kMostUnorderedRecords;
  const uint32_t differingBits = peers.differingBits | (peers.firstThread ^ code);
  if (hasSyncWarp_ && codes_.distanceOf(differingBits) == ThreadCodes::Distance::Warp) return kMostUnorderedRecords;

  // Barriers order whole blocks. So whatever follows the two peers that are farthest apart follows all the others too.
  return 2;
}

bool RaceCheck::standsFor(const Access& access, AccessRecord earlier) const {
  // Further atomics of this block would race with another block's atomic of block scope, and not with this one.
  if (hasBlockScope(earlier.accessClass) && !access.ordering.isOwn(earlier.epoch)) return false;
  return !mayHaveLocks_ || access.isToLock() ||
         !access.ordering.lacksFenceAfterLock(earlier.epoch, access.thread, access.flag);
}

void RaceCheck::checkList(const Access& access, ShadowMemory::Page& page, uint64_t offset, bool changesValue) {
  const AccessRecord& own = access.record;
  std::span<AccessRecord> list = page.recordsAt(offset);

  // Go through the list, and move the records that are still needed to its front.
  uint32_t kept = 0;
  UnorderedPeers peers;
  for (AccessRecord earlier : list) {
    if (earlier.epoch.time == 0) break;
    if (access.hasExpired(earlier)) continue;

    // Whatever races with a store from two values ago also races with a later store, or has been reported with it.
    const bool overwritten = changesValue && isPlainStore(earlier.accessClass);
    if (overwritten && earlier.outdated) continue;

    const bool ordered = access.ordering.precedes(earlier.epoch, access.thread, access.flag);
    if ((!ordered || mayHaveLocks_) &&
        canRace(own.accessClass, earlier.accessClass, access.ordering.isOwn(earlier.epoch))) {
      compare(access, earlier, ordered, page, offset, changesValue);
    }

    // This access takes the place of those of its own class and role that happen before it.
    earlier.outdated = earlier.outdated || overwritten;
    if (earlier.accessClass == own.accessClass && earlier.role == own.role && !earlier.outdated) {
      if (ordered && standsFor(access, earlier)) continue;
      peers.add(earlier.epoch.thread, kept);
    }
    list[kept++] = earlier;
  }

  // Append this access. If the list has enough of its class, it replaces one only if its thread is farther away.
  if (peers.count < mostPeersToKeep(peers, own.epoch.thread)) {
    if (kept == list.size() && !access.shadow.growLists(page)) {
      complete_ = false;
      return;
    }
    list = page.recordsAt(offset);
    list[kept++] = own;
  } else if (codes_.distanceOf(peers.firstThread ^ own.epoch.thread) > codes_.distanceOf(peers.differingBits)) {
    list[peers.lastIndex] = own;
  }
  if (kept < list.size()) list[kept].epoch.time = 0;
}

void RaceCheck::compare(const Access& access, AccessRecord earlier, bool ordered, const ShadowMemory::Page& page,
                        uint64_t offset, bool changesValue) {
  const AccessRecord& own = access.record;
  const bool bothStore = isPlainStore(own.accessClass) && isPlainStore(earlier.accessClass);
  const bool sameValue = bothStore && !changesValue && !earlier.outdated;

  std::optional<ConflictKind> kind =
      sameValue ? ConflictKind::DuplicateWrite : unorderedKindOf(earlier, own, access.ordering.isOwn(earlier.epoch));

  // Volatile and atomic accesses go to memory itself, so only plain ones need a fence after a lock is taken.
  if (ordered) {
    const bool needsFence = kind == ConflictKind::Race && !siteAt(own.site).synchronising && !access.isToLock();
    if (!needsFence || !access.ordering.lacksFenceAfterLock(earlier.epoch, access.thread, access.flag)) return;
    kind = ConflictKind::UnfencedLock;
  }

  for (uint32_t cell = 0; kind && cell < page.groupCells(); ++cell) {
    addConflict(access, earlier.inCell(cell), own.inCell(cell), offset + uint64_t{cell} * page.cellBytes(), *kind);
  }
}

void RaceCheck::addConflict(const Access& access, AccessRecord earlier, AccessRecord own, uint64_t offset,
                            ConflictKind kind) {
  const bool isNarrow = kind == ConflictKind::NarrowScope;
  if (selfSynchronising_[earlier.site] && selfSynchronising_[own.site] && !isNarrow) return;

  // A record has no address, but its access was aligned to its size and covers this cell.
  const uint64_t arrayBase = access.address - offsetOf(access.address);
  const auto locate = [&](AccessRecord each) {
    const uint64_t start = offset - offset % siteAt(each.site).bytes;
    return ThreadAtSite{codes_.threadOf(each.epoch.thread), each.site, arrayBase + start};
  };
  Conflict conflict{locate(earlier), locate(own), codes_.distanceOf(earlier.epoch.thread ^ own.epoch.thread), kind};
  if (std::tie(conflict.second.site, conflict.second.thread) < std::tie(conflict.first.site, conflict.first.thread)) {
    std::swap(conflict.first, conflict.second);
    conflict.secondRanLater = false;
  }

  // Polling a flag while another thread sets it is no race, and an address may become a flag only later.
  const bool bothSynchronise = isSynchronising(earlier.accessClass) && isSynchronising(own.accessClass);
  const bool bothStore = isPlainStore(earlier.accessClass) && isPlainStore(own.accessClass);
  const bool mayBeSignalling = hasReleases_ && bothSynchronise && !bothStore && !isNarrow;
  if (!mayBeSignalling) {
    conflicts_.add(conflict);
  } else if (access.flag == nullptr) {
    access.region.pending.try_emplace({access.address, conflict.first.site, conflict.second.site}, conflict);
  }
}

uint64_t RaceCheck::flagKeyOf(const Access& access) const {
  // The first word there serves all the tiles of 64 threads, the second those of 128, and so on. Each tile has its own
  // bits in the word, and so counts as having its own flag.
  constexpr uint64_t kTileSizes = 5;
  constexpr uint64_t kSmallestTile = 64;
  const uint64_t word = static_cast<uint64_t>(offsetOf(access.address)) / sizeof(uint32_t);
  if (!access.shared || word >= kTileSizes || !holdsTileBarriers_[arrayIndexOf(access.address)]) return access.address;
  return access.address + (access.thread / (kSmallestTile << word) << 32);
}

void RaceCheck::synchronise(const Access& access, const Site& site, FlagWrite write) {
  // Scopes are ignored here. A flag whose scope is too narrow races itself, which is the cause of whatever follows.
  BlockOrdering& ordering = access.ordering;
  if (site.kind != SiteKind::Store && access.flag != nullptr) {
    ordering.acquire(access.thread, *access.flag, /*needsFence=*/access.flag->isLock && !site.acquires);
  }
  if (site.kind == SiteKind::Load) return;

  // An address becomes a flag with the first write that releases something.
  const bool releases = site.releases || ordering.hasFenced(access.thread);
  if (!releases && access.flag == nullptr) return;
  Flag& flag = access.region.flags[flagKeyOf(access)];
  if (flag.number == 0) flag.number = ++flagCount_;
  flag.isSignal = flag.isSignal || write == FlagWrite::Signal;
  flag.isLock = !flag.isSignal && (flag.isLock || write == FlagWrite::Unlock);

  // An atomic passes on what earlier writes released, as in a release sequence. A store does not.
  if (site.kind == SiteKind::Store) flag = {.number = flag.number, .isLock = flag.isLock, .isSignal = flag.isSignal};
  if (releases) ordering.release(access.thread, flag, site.releases);
}

void RaceCheck::resolvePending(const Region& region) {
  for (const auto& [key, conflict] : region.pending) {
    if (!region.flags.contains(key.address)) conflicts_.add(conflict);
  }
}

void RaceCheck::finish(LaunchRecord& record, std::vector<Finding>& findings) {
  // A launch that was stopped may not have reached the write that makes an address a flag.
  if (record.end == RunEnd::Finished) resolvePending(global_);
  record.racesChecked = complete_;
  report(findings);
}

}  // namespace

std::unique_ptr<Observer> makeRaceCheck(const ObserverContext& context) {
  const uint64_t warps = context.launch.grid.volume() * context.launch.warpsPerBlock();
  if (!context.options.checksCooperation || warps > kMostWarpsForRaces) return nullptr;
  return std::make_unique<RaceCheck>(context);
}

}  // namespace warpwalk::analysis

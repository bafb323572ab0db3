#include "analysis/observer_list.hpp"
#include "analysis/running_blocks.hpp"
#include "analysis/values/value_findings.hpp"
#include "analysis/values/value_tracker.hpp"
#include "trace/features.hpp"

namespace warpwalk::analysis {
namespace {

/// Tracks which bytes of global and shared memory have been given a value, and keeps the `defined` flags of the
/// launch's buffers up to date. A ValueTracker finds out what becomes of the reads of other bytes, and of the values
/// that go bad inside a thread.
class InitialisationCheck final : public Observer {
 public:
  explicit InitialisationCheck(const ObserverContext& context)
      : Observer(context),
        memory_(context.memory),
        ignoresBuffers_(context.screensBlocks),
        sharedDefined_(context.launch),
        tracker_(context, origins_) {}

  void consume(const EventLog& batch) override;
  /// Marks what the block wrote as it goes, which holds whether or not the block's events follow.
  bool accepts(const BlockDigest& digest) override;
  void consumeDigest(const BlockDigest& /*digest*/) override {}
  void report(std::vector<Finding>& findings) override {
    addValueFindings(launch(), map(), witnessLog(), origins_, findings);
  }
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool suspects(uint32_t block) const override { return origins_.hasFirstWitnessIn(block); }

 private:
  void checkAccess(const EventLog& batch, const Event& event, const Site& site);
  /// Looks at each lane of a run that has some uninitialised bytes. Its array's flags begin at `start` of `defined`.
  void checkLanes(const EventLog& batch, const Event& event, const AccessRun& run, const DefinedBytes& defined,
                  uint64_t start);

  MemoryImage& memory_;
  bool ignoresBuffers_;
  RunningBlocks<DefinedBytes> sharedDefined_;  ///< For each block's shared memory.
  Origins origins_;
  ValueTracker tracker_;
  std::vector<UnsetLoad> unsetLoads_;  ///< Those of the current event.
};

void InitialisationCheck::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    if (site.endsThread()) sharedDefined_.endThreads(event, [](const DefinedBytes&) {});
    if (site.isAccess()) checkAccess(batch, event, site);
    tracker_.consume(batch, event, site, unsetLoads_);
    unsetLoads_.clear();
  }
}

bool InitialisationCheck::accepts(const BlockDigest& digest) {
  bool readsUnset = false;
  for (const Event& event : digest.outward.events()) {
    const Site& site = siteOf(event);
    if (!site.isAccess()) continue;

    digest.outward.forEachRun(event, site.bytes, [&](const AccessRun& run) {
      DefinedBytes& defined = memory_[arrayIndexOf(run.start)].defined;
      if (defined.hasAll(offsetOf(run.start), run.bytes)) return;
      if (site.kind == SiteKind::Store) {
        defined.set(offsetOf(run.start), run.bytes, true);
      } else {
        readsUnset = true;
      }
    });
    if (readsUnset) return false;
  }
  return true;
}

void InitialisationCheck::checkAccess(const EventLog& batch, const Event& event, const Site& site) {
  // The toolkit's own kernels load scratch memory that they have not filled, and ignore what they get. In the user's
  // kernel it does so only with shared memory, while a function such as __ldg loads the user's data.
  const auto isChecked = [&](uint64_t address) {
    if (site.kind != SiteKind::Load) return site.kind == SiteKind::Atomic;
    return !site.library || site.isAsyncCopy() || site.operation.movesMatrix ||
           (spaceOf(address) != Space::Shared && launch().program.line.line != 0);
  };
  const std::vector<Placement>& placements = map().placements();
  DefinedBytes& shared = sharedDefined_.of(event.block, launch().totalSharedBytes(), false);
  batch.forEachRun(event, site.bytes, [&](const AccessRun& run) {
    const uint64_t address = run.address();
    const bool isShared = spaceOf(address) == Space::Shared;
    if (ignoresBuffers_ && !isShared) return;

    DefinedBytes& defined = isShared ? shared : memory_[arrayIndexOf(address)].defined;
    const uint64_t start = isShared ? placements[rangeOf(address)].offset : 0;
    if (defined.hasAll(start + offsetOf(address), run.bytes)) return;
    if (isChecked(address)) checkLanes(batch, event, run, defined, start);
    if (site.kind != SiteKind::Load) defined.set(start + offsetOf(address), run.bytes, true);
  });
}

void InitialisationCheck::checkLanes(const EventLog& batch, const Event& event, const AccessRun& run,
                                     const DefinedBytes& defined, uint64_t start) {
  // Of several atomics on one element, only the first can find it uninitialised.
  const Site& site = siteOf(event);
  const uint32_t readers = site.kind == SiteKind::Atomic && run.stride == 0 ? 1 : run.count;
  const Array& array = *map().arrayAt(run.address());
  if (array.name == kGroupScratchName) return;

  const HasWrittenByte hasWrittenByte = [&](uint64_t first, uint64_t count) {
    return defined.hasAny(start + first, count);
  };
  for (uint32_t i = 0; i < readers; ++i) {
    const uint64_t address = run.address(i);
    const UnsetBytes unset = unsetBytesOf(array, offsetOf(address), site.bytes, hasWrittenByte);
    if (unset.mask == 0) continue;

    Origin& origin = origins_.at({Origin::Kind::Memory, site.line, rangeOf(address), unset.part});
    origin.addWitness(batch, event, site, run.lane + i, {.address = address + std::countr_zero(unset.mask)});
    unsetLoads_.push_back({run.lane + i, unset.mask, &origin});

    // What an atomic computes from an unset element stays in memory, where it counts as written.
    if (site.kind == SiteKind::Atomic && site.text != "exch") origin.lostTrack = true;
  }
}

void InitialisationCheck::finish(LaunchRecord& /*record*/, std::vector<Finding>& findings) {
  tracker_.finish();
  report(findings);
}

}  // namespace

std::unique_ptr<Observer> makeInitialisationCheck(const ObserverContext& context) {
  return std::make_unique<InitialisationCheck>(context);
}

}  // namespace warpwalk::analysis

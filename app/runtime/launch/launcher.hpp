#pragma once

#include <set>

#include "analysis/checks/coverage.hpp"
#include "analysis/effects.hpp"
#include "analysis/launch_analysis.hpp"
#include "runtime/journal.hpp"
#include "runtime/launch/launch_memo.hpp"
#include "runtime/launch/optimised_launches.hpp"
#include "runtime/launch/previewer.hpp"
#include "runtime/run_progress.hpp"
#include "runtime/settings.hpp"

namespace warpwalk::runtime {

/// A launch's `<<<grid, block, sharedBytes>>>`, and where the program wrote it.
struct Configuration {
  Dim3 grid;
  Dim3 block;
  uint32_t sharedBytes = 0;
  Frames frames{};
  HostPlace place;
  uint64_t stream = 0;  ///< The stream's handle.
  bool cooperative = false;
  /// Says for which buffers the outcome must have a footprint.
  std::function<bool(const Allocation&)> needsFootprint;
  /// Is called once the launch's buffers are known and up to date.
  std::function<void(const Launch&, const std::vector<ReachedBuffer>&)> beforeRun;
};

/// Runs a program's launches under every check, and enters them in the journal.
///
/// It also decides which launches to keep for replay, with their events and their memory. The focus, which is the
/// launch that the request asks for, is kept unless it is huge. Others are kept while a budget lasts.
class Launcher {
 public:
  Launcher(Device& device, const Settings& settings, Allocations& memory, Child& child, HostMemory& hostMemory,
           Journal& journal, RunProgress& progress)
      : device_(device),
        settings_(settings),
        memory_(memory),
        child_(child),
        hostMemory_(hostMemory),
        journal_(journal),
        progress_(progress),
        optimised_(settings),
        previewer_(settings, journal) {}

  /// Runs one launch. `arguments` are the bytes of the kernel's parameters.
  LaunchOutcome launch(Kernel& kernel, const Configuration& configuration, Bytes arguments);
  /// The grid and block of the entry's launch, which may explain why it left elements unwritten.
  [[nodiscard]] const analysis::LaunchReach& reachOf(uint32_t entry) const { return reaches_[entry]; }
  [[nodiscard]] const analysis::Effects& effects() const { return effects_; }

 private:
  /// The launch that is in progress.
  struct ActiveLaunch {
    LaunchRecord record;  ///< Borrows the kernel's Program, since a copy would take longer than a small launch.
    std::vector<ReachedBuffer> reached;
    std::set<uint32_t> followed;  ///< The buffers whose footprints are needed.
    Journal::Key key;
    uint32_t entry = kNone;  ///< The journal's entry with the same key, if any. In the end, the launch's own entry.
    std::optional<LaunchMemo::Fingerprint> fingerprint;

    bool recorded = false;    ///< Whether its events and memory were recorded, without which it cannot be kept.
    bool fitsBudget = false;  ///< Whether there was room to keep it when it began.
    Snapshots snapshots;
    LaunchOutcome outcome;
    std::vector<Finding> findings;
  };

  /// What becomes of a launch that has run.
  struct Retention {
    bool isRepeat = false;     ///< It is counted in an earlier entry, and gets none of its own.
    bool kept = false;         ///< It can be replayed.
    bool keptUnasked = false;  ///< It would be kept even if it were not the focus, and is charged to the budget.
  };

  // The steps of `launch`, in order.

  ActiveLaunch prepare(Kernel& kernel, const Configuration& configuration, Bytes arguments);
  /// Completes the launch with a cached result, if it is a repeat that need not be kept. Returns whether it did.
  bool repeatFromMemo(Kernel& kernel, ActiveLaunch& active);
  /// Puts what the launch can reach into `buffers_` and `map_`.
  void mapBuffers(const ActiveLaunch& active);
  /// Takes the snapshots from before the launch if it is to be recorded, and returns the options for its run.
  analysis::RunOptions startRecording(Kernel& kernel, ActiveLaunch& active);
  /// Runs the launch on the device, and fills in its outcome and its findings.
  void run(const Kernel& kernel, ActiveLaunch& active, const HostPlace& place, analysis::RunOptions options);
  [[nodiscard]] Retention retentionOf(const ActiveLaunch& active) const;
  /// Returns the Program to the kernel, and moves the launch and its findings into the journal.
  void enterInJournal(Kernel& kernel, ActiveLaunch& active, const HostPlace& place, Retention retention);

  /// Tells the allocations what a launch wrote, and copies it to the program where that holds the data.
  void publish(const LaunchOutcome& outcome);
  /// Gives a kept launch all that its replay needs, and strips any other. Takes its buffers out of `buffers_`.
  void settle(ActiveLaunch& active, const Program& program);

  /// The bytes for all the launches that are kept unasked. One with a new error is kept even somewhat beyond this.
  [[nodiscard]] uint64_t keptBudget() const;
  /// Whether this repeat of this entry is the focus, or must be kept because it may turn out to be.
  [[nodiscard]] bool isFocus(uint32_t entry, uint64_t repeat) const;
  /// Whether the entry's next repeat is the focus. Returns false for kNone.
  [[nodiscard]] bool repeatIsFocus(uint32_t entry) const;
  /// Whether a launch that gets a new entry is the focus.
  [[nodiscard]] bool newEntryIsFocus() const { return isFocus(journal_.launchCount(), 0); }
  /// The budget for a launch's events, or 0 if it is not to be recorded.
  [[nodiscard]] uint64_t eventBudget(uint32_t entry, const std::vector<ReachedBuffer>& reached) const;
  /// Counts a kept launch against the budget.
  void charge(const LaunchRecord& record, const Snapshots& snapshots);

  Device& device_;
  const Settings& settings_;
  Allocations& memory_;
  Child& child_;
  HostMemory& hostMemory_;
  Journal& journal_;
  RunProgress& progress_;
  OptimisedLaunches optimised_;
  Previewer previewer_;

  // These three describe the running launch's memory by buffer index. Buffers that it cannot reach are empty in them.
  std::vector<Array> buffers_;
  MemoryImage image_;
  MemoryMap map_;

  analysis::Effects effects_;
  LaunchMemo memo_;
  std::vector<analysis::LaunchReach> reaches_;  ///< One for each entry.

  /// The snapshots that `keptBytes_` counts. Launches share the snapshot of a buffer that did not change between them.
  std::set<const Contents*> charged_;
  uint64_t keptBytes_ = 0;
  uint32_t keptLaunches_ = 0;
  uint32_t keptAsLast_ =
      kNone;  ///< The entry that is kept only because the focus is the last launch, and so far it is.
};

}  // namespace warpwalk::runtime

#pragma once

#include <set>

#include "analysis/checks/coverage.hpp"
#include "analysis/effects.hpp"
#include "analysis/launch_analysis.hpp"
#include "runtime/journal.hpp"
#include "runtime/launch_memo.hpp"
#include "runtime/run_progress.hpp"
#include "runtime/settings.hpp"

namespace warpwalk::runtime {

/// `<<<grid, block, sharedBytes>>>`, and where the program wrote it.
struct Configuration {
  Dim3 grid;
  Dim3 block;
  uint32_t sharedBytes = 0;
  Frames frames{};
  HostPlace place;
};

/// Runs a program's launches under every check, and decides which of them to keep.
class Launcher {
 public:
  Launcher(Device& device, const Settings& settings, Allocations& memory, Child& child, Journal& journal,
           RunProgress& progress)
      : device_(device), settings_(settings), memory_(memory), child_(child), journal_(journal), progress_(progress) {}

  LaunchOutcome launch(Kernel& kernel, const Configuration& configuration, Bytes arguments);
  [[nodiscard]] const analysis::LaunchReach& reachOf(uint32_t entry) const { return reaches_[entry]; }
  [[nodiscard]] const analysis::Effects& effects() const { return effects_; }

 private:
  /// For all the launches that are kept without being asked for. One with a new finding may go a little beyond.
  [[nodiscard]] uint64_t keptBudget() const { return 8 * settings_.sizeLimits.recordingBytes; }
  [[nodiscard]] bool isFocus(uint32_t entry, uint64_t repeat) const;
  /// Of the entry's next repeat. False for kNone.
  [[nodiscard]] bool repeatIsFocus(uint32_t entry) const;
  /// The budget for a launch's events, or 0 if it is not to be kept.
  [[nodiscard]] uint64_t eventBudget(uint32_t entry, const std::vector<ReachedBuffer>& reached) const;
  /// Puts what the launch can reach into `buffers_` and `map_`.
  analysis::RunOptions setUp(const Kernel& kernel, const Launch& launch, uint32_t entry,
                             const std::vector<ReachedBuffer>& reached);
  /// Takes that out again, and gives a kept launch all that it needs to be played, and another as little as possible.
  void settle(LaunchRecord& record, Snapshots& snapshots, const Program& program,
              const std::vector<ReachedBuffer>& reached);
  std::vector<Finding> run(LaunchRecord& record, const std::vector<ReachedBuffer>& reached,
                           analysis::RunOptions options, LaunchOutcome& outcome);
  /// Tells the allocations, and the program, what a launch wrote.
  void publish(const LaunchOutcome& outcome);
  static void noteProducer(uint32_t entry, const std::vector<ReachedBuffer>& reached, const LaunchOutcome& outcome);
  void charge(const LaunchRecord& record, const Snapshots& snapshots);

  Device& device_;
  const Settings& settings_;
  Allocations& memory_;
  Child& child_;
  Journal& journal_;
  RunProgress& progress_;
  /// By index. Only what the running launch can reach is in these.
  std::vector<Array> buffers_;
  MemoryImage image_;
  MemoryMap map_;
  analysis::Effects effects_;
  LaunchMemo memo_;
  std::vector<analysis::LaunchReach> reaches_;  ///< By entry.
  std::set<const Contents*> charged_;           ///< Launches share the snapshots of what did not change between them.
  uint64_t keptBytes_ = 0;
  uint32_t keptLaunches_ = 0;
  uint32_t keptAsLast_ = kNone;  ///< An entry that is kept only because no other has come after it.
};

}  // namespace warpwalk::runtime

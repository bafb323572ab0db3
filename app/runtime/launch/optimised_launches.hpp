#pragma once

#include "estimate/optimised_results.hpp"
#include "runtime/modules.hpp"

namespace warpwalk::runtime {

/// Runs samples of a program's optimised kernels, for their times and to see whether their results differ. A library's
/// kernels are left out, since they take long to compile.
class OptimisedLaunches {
 public:
  explicit OptimisedLaunches(const Settings& settings) : settings_(settings) {}

  /// Call it with the memory from just before a launch. It gives the record its estimate, if the settings ask for that.
  void beforeLaunch(const Kernel& kernel, LaunchRecord& record, const estimate::LaunchState& state);
  /// Call it after that launch, if it ended with no error. A program gets at most one such note.
  std::optional<Finding> noteAfter(const estimate::LaunchState& state);

 private:
  /// What is known of one kernel's optimised build.
  struct Build {
    bool wasTried = false;
    std::optional<estimate::OptimisedKernel> kernel;
    std::string whyMissing;
    std::optional<KernelOnCard> onCard;
    uint32_t comparedLaunches = 0;
  };

  /// Compiles the kernel when it is first asked for. Returns null if that fails.
  const estimate::OptimisedKernel* build(const Kernel& kernel, const Program& recorded);
  void addEstimate(const Kernel& kernel, LaunchRecord& record, const estimate::LaunchState& state);

  const Settings& settings_;
  std::map<const Kernel*, Build> builds_;
  std::optional<estimate::OptimisedResults> results_;  ///< Of the launch that is in progress.
  bool hasNoted_ = false;
};

}  // namespace warpwalk::runtime

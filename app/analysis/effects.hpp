#pragma once

#include <map>

#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// Finds the kernels that leave no trace: no store to global memory and no output, in any of their launches. Every
/// check passes on such a kernel, which says nothing about it.
class Effects {
 public:
  /// Call after each launch that ran. `index` is its place in the recording.
  void note(const Program& program, const LaunchRecord& record, uint32_t index);
  /// Adds a warning for each, unless an error may explain it.
  void report(Recording& recording) const;

 private:
  struct Kernel {
    Finding warning;
    bool hadEffect = false;
    /// Beside kernels that do their work, this one may rightly do nothing: it warms the GPU up, or looks for something
    /// that is not there.
    bool excusable = false;
  };

  std::map<std::string, Kernel> kernels_;  ///< By symbol.
};

}  // namespace warpwalk::analysis

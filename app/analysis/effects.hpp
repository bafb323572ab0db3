#pragma once

#include <map>

#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// Finds the kernels that have no effect: in none of their launches do they store to global memory or print. Such a
/// kernel passes every check, which would be misleading without a warning.
class Effects {
 public:
  /// Call after each launch that ran. `index` is its place in the recording.
  void note(const Program& program, const LaunchRecord& record, uint32_t index);
  /// Adds a warning for each such kernel, unless an error may explain it.
  void report(Recording& recording) const;

 private:
  struct Kernel {
    Finding warning;  ///< Made in advance, since the kernel's Program may be gone by the end.
    bool hadEffect = false;
    /// If other kernels have an effect, this one may rightly have none: it warms the GPU up, or searches for something
    /// that is not there.
    bool excusable = false;
  };

  std::map<std::string, Kernel> kernels_;  ///< By the kernel's symbol.
};

}  // namespace warpwalk::analysis

#pragma once

#include <functional>

#include "estimate/optimised_kernel.hpp"
#include "trace/finding.hpp"

namespace warpwalk::estimate {

/// Looks for results that the optimised kernel computes differently, by running both builds on a sample of blocks.
class OptimisedResults {
 public:
  /// When to compare. The optimised kernel must first be compiled, which takes longer than most launches.
  enum class When : uint8_t { ProductsAreRounded, Always };
  /// Who judges the results: warpwalk, which allows for rounding, or a program, which may not.
  enum class Judge : uint8_t { Warpwalk, Program };

  /// Call it with the memory from before the launch, which it leaves as it was. `optimised` may return null.
  OptimisedResults(const LaunchState& state, When when, const std::function<const OptimisedKernel*()>& optimised);

  /// Returns a note on the most telling difference, if there is one. `after` is what the recorded launch left.
  [[nodiscard]] std::optional<Finding> note(const Program& program, const std::vector<Array>& buffers,
                                            const MemoryImage& after, Judge judge) const;

 private:
  struct Difference {
    uint32_t buffer = 0;
    uint64_t cell = 0;
    Value recorded;
    Value optimised;
  };

  std::vector<Difference> differences_;  ///< In the order of their addresses.
  double scale_ = 0;                     ///< The mean size of the values that the sample wrote.
};

}  // namespace warpwalk::estimate

#pragma once

#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// The elements of a result that nothing wrote.
struct Gaps {
  uint64_t count = 0;
  uint64_t firstCell = 0;
  uint64_t lastElement = 0;

  /// Cells must come in order.
  void add(const Array& buffer, uint64_t cell);
  /// "They are y[768] to y[999]", or where they are scattered, "The first is y[1]".
  [[nodiscard]] std::string text(const Array& buffer) const;
};

/// What a launch's shape says about why it would leave part of a buffer out.
struct LaunchReach {
  explicit LaunchReach(const Launch& launch);

  [[nodiscard]] std::string cureFor(uint64_t elements) const;

 private:
  Dim3 grid_;
  Dim3 block_;
  std::string misfit_;  ///< Between the indices that the kernel uses and those that the launch has.
};

}  // namespace warpwalk::analysis

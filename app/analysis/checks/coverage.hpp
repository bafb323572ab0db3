#pragma once

#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// Counts the elements of a result that nothing wrote.
struct Gaps {
  uint64_t count = 0;
  uint64_t firstCell = 0;
  uint64_t lastElement = 0;

  /// Adds a cell that was not written. Cells must be added in ascending order.
  void add(const Array& buffer, uint64_t cell);
  /// Names the elements, as in "They are y[768] to y[999]" or, if they are scattered, "The first is y[1]".
  [[nodiscard]] std::string text(const Array& buffer) const;
};

/// Explains from a launch's shape why it left part of a buffer unwritten. It does not refer to the launch afterwards.
struct LaunchReach {
  explicit LaunchReach(const Launch& launch);

  /// Returns the hint for a buffer of this many elements, of which so many were not written, if that is known.
  [[nodiscard]] std::string hintFor(uint64_t elements, std::optional<uint64_t> unwritten) const;

 private:
  Dim3 grid_;
  Dim3 block_;
  /// A hint on how the kernel's indices and the launch's dimensions do not match. Empty if they do.
  std::string mismatchHint_;
};

/// Returns a hint if the kernel writes nothing at all, or ignores an axis along which the launch has several threads or
/// blocks. Otherwise returns an empty string.
std::string unusedIndexHint(const Launch& launch);

}  // namespace warpwalk::analysis

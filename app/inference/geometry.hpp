#pragma once

#include "inference/kernel_traits.hpp"

namespace warpwalk::inference {

/// A range of indices that the blocks along one axis share out. Its strings are formulas.
struct Span {
  std::string limit;  ///< The end of the range.
  std::string step;   ///< Each block takes `step / per` indices.
  std::string per = "1";
  std::vector<std::string> sizes;  ///< The sizes in `limit`.
  bool byThread = false;           ///< Each thread along the axis has one index. Any beyond `step` are a halo.

  /// The number of blocks that cover the range, as a formula.
  [[nodiscard]] std::string blocks() const;
  /// The indices that one block takes, as a formula.
  [[nodiscard]] std::string pace() const;
};

/// A size that the threads of a single block cover, with no loop.
struct Tie {
  std::string size;
  uint32_t axis = 0;
  int64_t perThread = 1;
  bool guarded = false;  ///< The kernel lets threads beyond the size do nothing.
};

/// What the code requires of one size. Every string is a formula.
struct SizeRules {
  std::vector<std::string> paces;      ///< How far a block, or a pass of a loop, moves along it.
  std::vector<std::string> multiples;  ///< It must be a multiple of each of these, whatever guards it has.
  /// The kernel tests for its end only at multiples of the greatest common divisor of these.
  std::vector<std::string> checkedEvery;
  std::string follows;     ///< If not empty, it is no size of its own, but has this value.
  bool isBounded = false;  ///< A shared array of a fixed length has a cell for each of its indices.
  std::string exceeds;     ///< If not empty, it should be larger than this.
};

/// How a kernel's threads and blocks cover its sizes, as far as the code shows.
struct Geometry {
  explicit Geometry(const KernelTraits& traits);

  std::array<std::vector<Span>, 3> spans;  ///< For each axis, the ranges that its grid may have to cover.
  std::array<std::string, 3> plainGrid;    ///< The number of blocks along an axis that has no span.
  std::vector<Span> loops;                 ///< Ranges that a loop goes through.
  std::vector<Tie> ties;
  std::map<std::string, SizeRules> rules;  ///< For every size.
  /// For an output's side, its formula in terms of the input's. It is used when the user gives the input's.
  std::map<std::string, std::string> outputSides;
  /// The sizes that the code gives no part to so far, in the kernel's order.
  std::vector<std::string> freeSizes;
  /// The formula for the number of things that the launch works on.
  std::string mainLength;
  bool isLean = false;  ///< Whether `makeLean` has been called.

  /// Makes the sizes as small as may be, even smaller than a pass of the loops along them.
  void makeLean();
  /// The number of blocks that covers every span of an axis, as a formula.
  [[nodiscard]] std::string widestGrid(uint32_t axis) const;
  [[nodiscard]] const Tie* tieOf(const std::string& size) const;
};

}  // namespace warpwalk::inference

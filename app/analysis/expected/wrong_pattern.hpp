#pragma once

#include <span>
#include <string>

#include "trace/array.hpp"
#include "trace/result/writers.hpp"

namespace warpwalk::analysis {

/// A part of an array that holds all of its wrong elements, and of which at least half is wrong.
struct WrongPattern {
  enum class Kind : uint8_t {
    None,
    Border,     ///< Both ends of a flat array, or edges of a matrix that face each other.
    Repeating,  ///< The same places in each tile or period.
    Region,     ///< Any other, such as the last row.
  };

  Kind kind = Kind::None;
  std::string sentence;  ///< Such as "They are exactly the last row."
};

/// The elements that a block writes, if they make a rectangle in the array's rows. A flat array has one row.
struct Tile {
  uint64_t columns = 0;  ///< It is 0 if they make none.
  uint64_t rows = 0;
  bool aligned = false;  ///< Whether it starts at multiples of its sides.
};

Tile tileOf(const Array& array, const Patch& patch);

/// Finds the pattern of the wrong cells, which are ascending.
WrongPattern patternOf(const Array& array, std::span<const uint64_t> wrongCells, const WriteLayout& layout);

}  // namespace warpwalk::analysis

#pragma once

#include <numeric>
#include <set>

#include "setup/build.hpp"

// A buffer's shape is usually a formula of the parameters. When the user fixes the shape instead, with --shape or with
// a list of values, the parameters and the launch have to follow the buffer.
namespace warpwalk::engine {

/// The length of a buffer along each dimension, rows first.
using Shape = std::vector<uint64_t>;
/// The shapes that the user has fixed, by the buffer's name.
using FixedShapes = std::map<std::string, Shape>;

inline uint64_t volumeOf(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), uint64_t{1}, std::multiplies<>());
}

/// Where a kernel takes one element for each thread and has no size parameter, makes a guessed first launch follow the
/// buffer. `guessed` holds the subjects of the guesses. Call this before fixShapes, which replaces the formulas that it
/// reads.
void fitLaunchToShapes(lesson::LaunchFile& file, const FixedShapes& shapes, const std::vector<std::string>& guessed,
                       const Program& program);

/// Gives the buffers their fixed shapes. Where a buffer's own shape is a formula such as `n`, a parameter that is not
/// among `settings` follows the buffer. Returns the names of the parameters that did.
std::vector<std::string> fixShapes(lesson::LaunchFile& file, const FixedShapes& shapes,
                                   const std::set<std::string>& settings, const setup::Build& build);

}  // namespace warpwalk::engine

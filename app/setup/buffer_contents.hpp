#pragma once

#include "lesson/launch_file.hpp"

// What a buffer holds before the first launch.
namespace warpwalk::setup {

/// Fills a buffer as its spec says. A spec with no fill gives random numbers. Throws an Error for a listed value that
/// does not fit its cell. The spec's `limit` must be empty or a plain number.
Contents contentsOf(const Array& array, const lesson::BufferSpec& spec);

/// Returns the array with each of its sides rounded up to a multiple.
Array padded(Array array, uint64_t multiple);
/// Returns an array's contents for that larger shape. The new elements are zero, unless the buffer starts unset.
Contents padded(const Contents& contents, const Array& array, const lesson::BufferSpec& spec, uint64_t multiple);

}  // namespace warpwalk::setup

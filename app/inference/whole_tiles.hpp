#pragma once

#include "inference/launch_search.hpp"

namespace warpwalk::inference {

/// Tries the fitted launch with one size a little short of whole tiles. Returns whether it still covers its buffers as
/// it did, and stays within them. `file` must have the buffers' shapes.
bool copesWithPartialTile(const std::string& size, const FittedLaunch& fitted, const Geometry& geometry,
                          const lesson::LaunchFile& file, Trials& trials);

/// What a kernel's code says of sizes that its blocks do not divide.
enum class TileHabit : uint8_t {
  Unknown,     ///< It has no guard, and no sign of tiles either.
  WholeTiles,  ///< It has no guard, and a loop goes through a size a whole tile at a time.
  Guarded,     ///< It compares a thread's index with a size.
};

TileHabit tileHabitOf(const Program& kernel);

}  // namespace warpwalk::inference

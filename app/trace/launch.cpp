#include "trace/launch.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk {

std::string Launch::nameOf(ThreadId id) const {
  return fmt::format("block {}, thread {}", pointText(grid, id.block), pointText(block, id.thread));
}

uint32_t Launch::builtinOf(Builtin builtin, ThreadId id) const {
  const uint32_t axis = static_cast<uint32_t>(builtin) % 3;
  const uint32_t lane = id.thread % kWarpSize;
  const LaneMask below = laneBit(lane) - 1;
  if (builtin <= Builtin::ThreadZ) return block.rank() == 1 && axis == 0 ? id.thread : block.pointAt(id.thread)[axis];
  if (builtin <= Builtin::BlockDimZ) return block[axis];
  if (builtin <= Builtin::BlockZ) return grid.pointAt(id.block)[axis];
  if (builtin <= Builtin::GridDimZ) return grid[axis];
  switch (builtin) {
    case Builtin::Lane: return lane;
    case Builtin::LanesEqual: return laneBit(lane);
    case Builtin::LanesBelow: return below;
    case Builtin::LanesUpTo: return below | laneBit(lane);
    case Builtin::LanesAbove: return ~(below | laneBit(lane));
    case Builtin::LanesFrom: return ~below;
    default: return sharedBytes;
  }
}

}  // namespace warpwalk

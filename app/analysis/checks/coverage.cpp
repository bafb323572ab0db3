#include "analysis/checks/coverage.hpp"

#include <fmt/format.h>

#include "analysis/races/race_cures.hpp"
#include "base/text.hpp"

namespace warpwalk::analysis {

void Gaps::add(const Array& buffer, uint64_t cell) {
  if (count > 0 && lastElement == buffer.elementOf(cell)) return;
  if (count++ == 0) firstCell = cell;
  lastElement = buffer.elementOf(cell);
}

std::string Gaps::text(const Array& buffer) const {
  const std::string first = cellName(buffer, firstCell);
  if (count == 1) return "It is " + first;
  if (lastElement - buffer.elementOf(firstCell) + 1 != count || !buffer.element.isScalar()) {
    return "The first is " + first;
  }
  return fmt::format("They are {} to {}", first, cellName(buffer, lastElement));
}

LaunchReach::LaunchReach(const Launch& launch)
    : grid_(launch.grid), block_(launch.block), misfit_(unusedIndexText(launch)) {
  for (uint32_t axis = 2; axis > 0; --axis) {
    const auto uses = [&](Builtin x) {
      return launch.program.uses(static_cast<Builtin>(static_cast<uint32_t>(x) + axis), true);
    };
    if (grid_[axis] != 1 || block_[axis] != 1 || (!uses(Builtin::ThreadX) && !uses(Builtin::BlockX))) continue;
    misfit_ = fmt::format(
        "The kernel uses {0}, but the launch has only {1}, so {0} is always 0. Give the grid and the block as "
        "dim3({2}).",
        "xyz"[axis], axis == 1 ? "x" : "x and y", axis == 1 ? "x, y" : "x, y, z");
  }
}

std::string LaunchReach::cureFor(uint64_t elements) const {
  if (!misfit_.empty()) return misfit_;
  const uint64_t threads = grid_.volume() * block_.volume();
  if (threads >= elements) {
    return "Check the index formula and the conditions around the write. On a GPU, these elements hold whatever was "
           "there before.";
  }
  const std::string shortage =
      fmt::format("The launch has {} for {}", counted(threads, "thread"), counted(elements, "element"));
  if (block_.rank() > 1 || grid_.rank() > 1) {
    return shortage + ": round the number of blocks up along each axis, with (n + threads - 1) / threads.";
  }
  return fmt::format("{}: round the number of blocks up, as in ({} + {}) / {} = {}, or let each thread loop.", shortage,
                     elements, block_.x - 1, block_.x, divideRoundingUp(elements, block_.x));
}

}  // namespace warpwalk::analysis

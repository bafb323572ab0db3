#include "analysis/checks/coverage.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpwalk::analysis {
namespace {

/// Returns the x, y or z of the vector whose x is given.
Builtin alongAxis(Builtin x, uint32_t axis) { return static_cast<Builtin>(static_cast<uint32_t>(x) + axis); }

/// Returns a hint if the user's code indexes along an axis that the launch does not have, or else an empty string.
std::string missingAxisHint(const Launch& launch) {
  for (const uint32_t axis : {1U, 2U}) {
    const bool launchHasAxis = launch.grid[axis] != 1 || launch.block[axis] != 1;
    const auto uses = [&](Builtin x) { return launch.program.uses(alongAxis(x, axis), /*byUser=*/true); };
    if (launchHasAxis || (!uses(Builtin::ThreadX) && !uses(Builtin::BlockX))) continue;
    return fmt::format(
        "The kernel uses {0}, but the launch has only {1}, so {0} is always 0. Give the grid and the block as "
        "dim3({2}).",
        "xyz"[axis], axis == 1 ? "x" : "x and y", axis == 1 ? "x, y" : "x, y, z");
  }
  return "";
}

}  // namespace

std::string unusedIndexHint(const Launch& launch) {
  const auto writes = [](const Site& site) { return site.isAccess() && site.kind != SiteKind::Load; };
  if (std::ranges::none_of(launch.program.sites, writes)) return "So far, no line of the kernel writes to any array.";

  for (const Builtin x : {Builtin::BlockX, Builtin::ThreadX}) {
    const bool blocks = x == Builtin::BlockX;
    const Dim3 extent = blocks ? launch.grid : launch.block;
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const Builtin builtin = alongAxis(x, axis);
      if (extent[axis] == 1 || launch.program.uses(builtin)) continue;
      return fmt::format(
          "The kernel never uses {0}, so the {1} {2} along {3} all do the same work. A thread's own index "
          "is blockIdx.{3} * blockDim.{3} + threadIdx.{3}.",
          sourceNameOf(builtin), extent[axis], blocks ? "blocks" : "threads", "xyz"[axis]);
    }
  }
  return "";
}

void Gaps::add(const Array& buffer, uint64_t cell) {
  if (count > 0 && lastElement == buffer.elementOf(cell)) return;
  if (count == 0) firstCell = cell;
  ++count;
  lastElement = buffer.elementOf(cell);
}

std::string Gaps::text(const Array& buffer) const {
  const std::string first = cellName(buffer, firstCell);
  if (count == 1) return "It is " + first;

  const bool consecutive = lastElement - buffer.elementOf(firstCell) + 1 == count;
  if (!consecutive || !buffer.element.isScalar()) return "The first is " + first;
  return fmt::format("They are {} to {}", first, cellName(buffer, lastElement));
}

LaunchReach::LaunchReach(const Launch& launch)
    : grid_(launch.grid), block_(launch.block), mismatchHint_(missingAxisHint(launch)) {
  if (mismatchHint_.empty()) mismatchHint_ = unusedIndexHint(launch);
}

std::string LaunchReach::hintFor(uint64_t elements, std::optional<uint64_t> unwritten) const {
  if (!mismatchHint_.empty()) return mismatchHint_;

  // If threads write several elements each, their number says nothing.
  const uint64_t threads = grid_.volume() * block_.volume();
  if (threads >= elements || threads + unwritten.value_or(elements) < elements) {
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

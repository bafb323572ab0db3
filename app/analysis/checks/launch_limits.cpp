#include "analysis/checks/launch_limits.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::analysis {

namespace {

constexpr Dim3 kLargestGrid{0x7fffffff, 65535, 65535};
constexpr uint32_t kDeepestBlock = 64;

Finding refusedLaunch(const Program& program, LaunchPart part, const std::string& why, std::string hint) {
  return {.kind = FindingKind::InvalidLaunch,
          .text = fmt::format("CUDA refuses this launch, so nothing runs: {}.", why),
          .hint = std::move(hint),
          .file = program.files[program.line.file],
          .lines = {program.line.line},
          .refusedPart = part};
}

/// Checks that the grid and the block are not empty along one axis, and that the grid is not too long.
std::optional<Finding> checkAxis(const LaunchRecord& record, uint32_t axis) {
  const Launch& launch = record.launch;
  const char letter = "xyz"[axis];

  if (launch.grid[axis] == 0) {
    const std::string formula = axis < record.formulas.grid.size() ? record.formulas.grid[axis] : "";
    if (formula.find('/') != std::string::npos) {
      return refusedLaunch(launch.program, LaunchPart::Grid,
                           fmt::format("gridDim.{} is {} = 0, and a grid needs at least 1 block", letter, formula),
                           "Integer division rounds down. Round up with (n + threads - 1) / threads.");
    }
    return refusedLaunch(
        launch.program, LaunchPart::Grid, fmt::format("gridDim.{} is 0, and a grid needs at least 1 block", letter),
        formula.empty() ? "Give every dimension a size of 1 or more. If it comes from a division, round up "
                          "with (n + threads - 1) / threads."
                        : "Give every dimension a size of 1 or more.");
  }

  if (launch.block[axis] == 0) {
    return refusedLaunch(launch.program, LaunchPart::Block,
                         fmt::format("blockDim.{} is 0, and a block needs at least 1 thread", letter),
                         "Give every dimension a size of 1 or more.");
  }
  if (launch.grid[axis] > kLargestGrid[axis]) {
    return refusedLaunch(launch.program, LaunchPart::Grid,
                         fmt::format("gridDim.{} is {}, and the limit is {}", letter, grouped(launch.grid[axis]),
                                     grouped(kLargestGrid[axis])),
                         "Use larger blocks, or let each thread loop over several elements.");
  }
  return std::nullopt;
}

std::optional<Finding> checkBlockSize(const Launch& launch) {
  const Program& program = launch.program;

  // The product is a double because three 32-bit numbers can overflow 64 bits.
  const double threads = double{1} * launch.block.x * launch.block.y * launch.block.z;
  const bool hasLaunchBounds = program.maxThreads != 0 && program.maxThreads < kMostThreadsPerBlock;
  const uint32_t mostThreads = hasLaunchBounds ? program.maxThreads : kMostThreadsPerBlock;
  if (threads > mostThreads) {
    const std::string product = launch.block.rank() > 1 ? extentText(launch.block) + " = " : "";
    return refusedLaunch(program, LaunchPart::Block,
                         fmt::format("a block has {}{:.0f} threads, and {} is {}", product, threads,
                                     hasLaunchBounds ? "the kernel's __launch_bounds__" : "the limit", mostThreads),
                         "Use smaller blocks, and more of them.");
  }

  if (launch.block.z > kDeepestBlock) {
    return refusedLaunch(program, LaunchPart::Block,
                         fmt::format("blockDim.z is {}, and the limit is {}", launch.block.z, kDeepestBlock),
                         "Put the long side of the block along x or y.");
  }
  return std::nullopt;
}

}  // namespace

std::optional<Finding> checkLaunchLimits(const LaunchRecord& record, uint32_t mostSharedBytes) {
  const Launch& launch = record.launch;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    if (auto finding = checkAxis(record, axis)) return finding;
  }
  if (auto finding = checkBlockSize(launch)) return finding;

  const uint64_t sharedBytes = uint64_t{launch.program.staticSharedBytes} + launch.sharedBytes;
  if (sharedBytes > mostSharedBytes) {
    return refusedLaunch(launch.program, LaunchPart::SharedMemory,
                         fmt::format("a block needs {} bytes of shared memory, and the limit is {}",
                                     grouped(sharedBytes), grouped(mostSharedBytes)),
                         "Use smaller tiles or smaller blocks.");
  }
  return std::nullopt;
}

void requireFewEnoughThreads(const Launch& launch, const Limits& limits) {
  if (launch.grid.volume() <= limits.threads / (uint64_t{launch.warpsPerBlock()} * kWarpSize)) return;
  fail(
      "the launch has {} of {}, and the limit is {} threads, in whole warps. Use a smaller grid, or raise it with "
      "--max-threads",
      counted(launch.grid.volume(), "block"), counted(launch.threadsPerBlock(), "thread"), grouped(limits.threads));
}

}  // namespace warpwalk::analysis

#include "analysis/checks/launch_limits.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::analysis {

std::optional<Finding> checkLaunchLimits(const LaunchRecord& record, uint32_t mostSharedBytes) {
  const Launch& launch = record.launch;
  const Program& program = launch.program;
  const auto refuse = [&](LaunchPart part, const std::string& why, std::string hint) {
    return Finding{.kind = FindingKind::InvalidLaunch,
                   .text = fmt::format("CUDA refuses this launch, so nothing runs: {}.", why),
                   .hint = std::move(hint),
                   .file = program.files[program.line.file],
                   .lines = {program.line.line},
                   .refusedPart = part};
  };
  constexpr Dim3 kLargestGrid{0x7fffffff, 65535, 65535};
  constexpr uint32_t kDeepestBlock = 64;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const char letter = "xyz"[axis];
    const std::string formula = axis < record.formulas.grid.size() ? record.formulas.grid[axis] : "";
    if (launch.grid[axis] == 0 && formula.find('/') != std::string::npos) {
      return refuse(LaunchPart::Grid,
                    fmt::format("gridDim.{} is {} = 0, and a grid needs at least 1 block", letter, formula),
                    "Integer division rounds down. Round up with (n + threads - 1) / threads.");
    }
    if (launch.grid[axis] == 0) {
      return refuse(LaunchPart::Grid, fmt::format("gridDim.{} is 0, and a grid needs at least 1 block", letter),
                    formula.empty() ? "Give every dimension a size of 1 or more. If it comes from a division, round up "
                                      "with (n + threads - 1) / threads."
                                    : "Give every dimension a size of 1 or more.");
    }
    if (launch.block[axis] == 0) {
      return refuse(LaunchPart::Block, fmt::format("blockDim.{} is 0, and a block needs at least 1 thread", letter),
                    "Give every dimension a size of 1 or more.");
    }
    if (launch.grid[axis] > kLargestGrid[axis]) {
      return refuse(LaunchPart::Grid,
                    fmt::format("gridDim.{} is {}, and the limit is {}", letter, grouped(launch.grid[axis]),
                                grouped(kLargestGrid[axis])),
                    "Use larger blocks, or let each thread loop over several elements.");
    }
  }
  const double threads = double{1} * launch.block.x * launch.block.y * launch.block.z;
  const uint32_t mostThreads =
      program.maxThreads != 0 ? std::min(program.maxThreads, kMostThreadsPerBlock) : kMostThreadsPerBlock;
  if (threads > mostThreads) {
    return refuse(
        LaunchPart::Block,
        fmt::format("a block has {}{:.0f} threads, and {} is {}",
                    launch.block.rank() > 1 ? extentText(launch.block) + " = " : "", threads,
                    mostThreads < kMostThreadsPerBlock ? "the kernel's __launch_bounds__" : "the limit", mostThreads),
        "Use smaller blocks, and more of them.");
  }
  if (launch.block.z > kDeepestBlock) {
    return refuse(LaunchPart::Block,
                  fmt::format("blockDim.z is {}, and the limit is {}", launch.block.z, kDeepestBlock),
                  "Put the long side of the block along x or y.");
  }
  if (const uint64_t bytes = uint64_t{program.staticSharedBytes} + launch.sharedBytes; bytes > mostSharedBytes) {
    return refuse(LaunchPart::SharedMemory,
                  fmt::format("a block needs {} bytes of shared memory, and the limit is {}", grouped(bytes),
                              grouped(mostSharedBytes)),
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

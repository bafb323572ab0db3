#include "analysis/checks/launch_limits.hpp"

#include <fmt/format.h>

#include "analysis/checks/register_demand.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "replay/occupancy.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::analysis {

namespace {

constexpr Dim3 kLargestGrid{0x7fffffff, 65535, 65535};
constexpr uint32_t kDeepestBlock = 64;
/// No thread has more registers than this.
constexpr uint32_t kMostRegisters = 255;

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

std::string cardsWithSharedBytes(uint64_t bytes) {
  return cardsWith([&](const Card& card) { return card.mostSharedBytesPerBlock() >= bytes; });
}

/// `allowed` is what the kernel may have as things are.
std::string sharedMemoryHint(const Launch& launch, uint64_t bytes, uint64_t allowed, const TargetCard& card) {
  const std::string cards = cardsWithSharedBytes(bytes);
  if (bytes > card.mostSharedBytes()) {
    if (cards.empty() || !card.model) {
      return fmt::format(
          "Use smaller tiles or smaller blocks. Even after cudaFuncSetAttribute, no card allows more than {} bytes.",
          grouped(TargetCard{}.mostSharedBytes()));
    }
    return fmt::format(
        "Even after cudaFuncSetAttribute, the {} allows only {} bytes. Use smaller tiles, or a card such as {}.",
        card.model->name, grouped(card.mostSharedBytes()), cards);
  }

  if (launch.program.staticSharedBytes > kMostSharedBytes) {
    return "Arrays of a fixed size may take 48 KiB together. Make the large one dynamic, with extern __shared__, and "
           "ask for its size with cudaFuncSetAttribute.";
  }
  if (allowed != kMostSharedBytes) {
    return fmt::format("The program's cudaFuncSetAttribute asks for too little. The launch needs {} bytes.",
                       grouped(launch.sharedBytes));
  }
  return fmt::format(
      "Ask for it before the launch, with cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {}). "
      "Or use smaller tiles or smaller blocks.",
      launch.program.name, launch.sharedBytes);
}

std::optional<Finding> checkRegisters(const Launch& launch, const TargetCard& target) {
  // The compiler makes a kernel fit its own __launch_bounds__.
  const Program& program = launch.program;
  const uint32_t threads = launch.threadsPerBlock();
  if (!target.optimised || program.maxThreads != 0) return std::nullopt;

  // Compiling takes time, so first see whether the block fits whatever the compiler does.
  const auto fitsWith = [&](uint64_t registers) {
    const KernelResources resources{static_cast<uint32_t>(std::min<uint64_t>(registers, kMostRegisters))};
    return threads <= KernelOnCard{.resources = resources}.threadsWithRegisters();
  };
  if (fitsWith(kMostRegisters) || fitsWith(registersAtMost(program))) return std::nullopt;

  const std::optional<KernelOnCard> kernel = target.optimised();
  if (!kernel || threads <= kernel->threadsWithRegisters()) return std::nullopt;
  return refusedLaunch(
      program, LaunchPart::Registers,
      fmt::format("optimised for the {}, {} needs {} registers for each thread. A block has {} registers, which is "
                  "enough for {} such threads, and this block has {}",
                  kernel->card.name, program.name, kernel->resources.registers, grouped(kernel->card.registers),
                  kernel->threadsWithRegisters(), grouped(threads)),
      fmt::format("Use blocks of at most {} threads, and more of them. Or write __launch_bounds__({}) before the "
                  "kernel's name, which makes the compiler keep some variables in slower memory.",
                  kernel->threadsWithRegisters(), threads));
}

/// Checks that all the blocks of a cooperative launch fit on the card at once.
std::optional<Finding> checkResidentBlocks(const Launch& launch, TargetCard card) {
  if (!launch.cooperative) return std::nullopt;
  if (!card.model) card.model = usualCard();
  const uint64_t blocks = launch.grid.volume();
  const uint64_t room = residentBlocksOn(card, launch, blocks);
  if (room >= blocks) return std::nullopt;

  return refusedLaunch(
      launch.program, LaunchPart::ResidentBlocks,
      fmt::format(
          "all the blocks of a cooperative launch must run at once. This one has {}, and the {} holds {} of them",
          grouped(blocks), card.model->name, grouped(room)),
      "Use at most as many blocks as cudaOccupancyMaxActiveBlocksPerMultiprocessor gives, times the number of SMs, and "
      "let each thread loop over several elements.");
}

}  // namespace

std::optional<Finding> checkLaunchLimits(const LaunchRecord& record, uint32_t mostSharedBytes, const TargetCard& card) {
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
                         sharedMemoryHint(launch, sharedBytes, mostSharedBytes, card));
  }
  if (auto finding = checkRegisters(launch, card)) return finding;
  return checkResidentBlocks(launch, card);
}

std::optional<Finding> noteOnSharedMemory(const Launch& launch) {
  const Card& smallest = knownCards().front();
  if (launch.totalSharedBytes() <= smallest.mostSharedBytesPerBlock()) return std::nullopt;

  const Program& program = launch.program;
  const std::string cards = cardsWithSharedBytes(launch.totalSharedBytes());
  return Finding{.kind = FindingKind::NeedsCard,
                 .text = fmt::format(
                     "each block of {} has {} bytes of shared memory, which needs a card such as {}. The {} allows {}.",
                     program.name, grouped(launch.totalSharedBytes()), cards.empty() ? "this one" : cards,
                     smallest.name, grouped(smallest.mostSharedBytesPerBlock())),
                 .hint = "To run on every card, size the tiles by cudaDeviceProp::sharedMemPerBlockOptin.",
                 .file = program.files[program.line.file],
                 .lines = {program.line.line},
                 .leadLine = program.line.line};
}

uint64_t residentBlocksOn(const TargetCard& card, const Launch& launch, uint64_t wanted) {
  // Each SM holds at least one block, and knowing that needs no compiler.
  if (wanted <= card.model->multiprocessors) return wanted;

  const std::optional<KernelOnCard> compiled = card.optimised ? card.optimised() : std::nullopt;
  const KernelOnCard kernel =
      compiled.value_or(KernelOnCard{*card.model, {.sharedBytes = launch.program.staticSharedBytes}});
  const replay::Occupancy occupancy(kernel, launch.threadsPerBlock(), launch.sharedBytes);
  return std::clamp<uint64_t>(occupancy.blocksPerWave, card.model->multiprocessors, wanted);
}

void requireFewEnoughThreads(const Launch& launch, const Limits& limits) {
  if (launch.grid.volume() <= limits.threads / (uint64_t{launch.warpsPerBlock()} * kWarpSize)) return;
  fail(
      "the launch has {} of {}, and the limit is {} threads, in whole warps. Use a smaller grid, or raise it with "
      "--max-threads",
      counted(launch.grid.volume(), "block"), counted(launch.threadsPerBlock(), "thread"), grouped(limits.threads));
}

}  // namespace warpwalk::analysis

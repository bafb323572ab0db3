#include "inference/block_candidates.hpp"

#include <algorithm>
#include <bit>

#include "analysis/checks/launch_limits.hpp"
#include "lesson/formula.hpp"

namespace warpwalk::inference {
namespace {

/// A block with this many threads along each axis on which the kernel reads threadIdx, and one along the others.
Dim3 cubeOf(uint32_t side, const KernelTraits& traits) {
  const auto along = [&](size_t axis) { return traits.axes[axis].threadIdx ? side : 1; };
  return {along(0), along(1), along(2)};
}

/// Whether some size is so large that the user is after a realistic launch rather than a readable one.
bool isLargeProblem(const KernelTraits& traits, const std::vector<std::string>& givenSizes, uint32_t blockRank) {
  constexpr int64_t kLongVector = 512;
  constexpr int64_t kLongMatrixSide = 64;
  const auto isLarge = [&](const std::string& formula) {
    return lesson::tryEvaluate(formula, {}) > (blockRank == 1 ? kLongVector : kLongMatrixSide);
  };
  return std::ranges::any_of(givenSizes, isLarge) ||
         std::ranges::any_of(traits.axes[0].bounds, isLarge, &KernelTraits::Bound::formula);
}

/// The side of the block that a programmer would choose for a large problem.
uint32_t realisticSide(uint32_t blockRank) {
  if (blockRank == 1) return 256;
  return blockRank == 2 ? 16 : 8;
}

/// The side of a block that is small enough to follow in the picture.
uint32_t readableSide(const KernelTraits& traits, uint32_t blockRank) {
  if (blockRank == 3) return 2;
  return blockRank == 2 || traits.axes[0].blockIdx ? 4 : 8;
}

/// The blocks that a static shared array may have been sized for.
std::vector<Dim3> blocksSuggestedBy(const Array& array, const KernelTraits& traits, uint32_t blockRank) {
  const auto columns = static_cast<uint32_t>(array.shape.back());
  const auto rows = static_cast<uint32_t>(array.shape.front());
  if (blockRank == 1) {
    // The array may have padding or a halo, or one element for each thread, or two, or one for each warp.
    return {cubeOf(std::bit_floor(columns), traits), cubeOf(columns, traits), cubeOf(columns / 2, traits),
            cubeOf(columns * kWarpSize, traits)};
  }

  // A tile may have a halo, or one element for each thread either way round, or be copied eight rows at a time.
  return {cubeOf(std::bit_floor(rows), traits),
          cubeOf(rows, traits),
          {columns, rows},
          {rows, columns},
          {std::bit_floor(columns), 8}};
}

}  // namespace

bool isLegalBlock(Dim3 block) { return block.volume() > 0 && block.volume() <= analysis::kMostThreadsPerBlock; }

std::vector<Dim3> blockCandidates(const Program& program, const KernelTraits& traits,
                                  const std::vector<std::string>& givenSizes) {
  const uint32_t blockRank = cubeOf(2, traits).rank();
  std::vector<Dim3> candidates;

  // __launch_bounds__ says which block the kernel was written for.
  if (program.maxThreads != 0 && blockRank == 1) candidates.push_back(cubeOf(program.maxThreads, traits));

  // Next comes the usual block. A kernel with warp-level operations needs whole warps.
  const bool large = isLargeProblem(traits, givenSizes, blockRank);
  Dim3 usual = cubeOf(large ? realisticSide(blockRank) : readableSide(traits, blockRank), traits);
  if (traits.usesWarps && usual.x < kWarpSize) usual = {kWarpSize, blockRank > 1 ? 2U : 1U};
  candidates.push_back(usual);

  // A tile's blocks go before all others. Its size is usually in the index formulas too, where another block may go
  // wrong without a fault.
  for (const Array& array : program.sharedArrays) {
    if (array.dynamic || array.shape.empty()) continue;
    const std::vector<Dim3> suggested = blocksSuggestedBy(array, traits, blockRank);
    const bool isTile = blockRank > 1 && array.shape.size() > 1;
    candidates.insert(isTile ? candidates.begin() : candidates.end(), suggested.begin(), suggested.end());
  }

  // The powers of two are the last resort.
  for (uint32_t side = 8; side <= analysis::kMostThreadsPerBlock; side *= 2) candidates.push_back(cubeOf(side, traits));

  std::vector<Dim3> distinct;
  for (const Dim3 block : candidates) {
    if (isLegalBlock(block) && std::ranges::count(distinct, block) == 0) distinct.push_back(block);
  }
  return distinct;
}

}  // namespace warpwalk::inference

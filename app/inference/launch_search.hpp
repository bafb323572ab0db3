#pragma once

#include "inference/misfit.hpp"

namespace warpwalk::inference {

/// The launch that suits a kernel best, with sizes that it fits exactly.
struct FittedLaunch {
  Proposal proposal;
  Misfit misfit;
  /// The first is the trial of `proposal`. Each other differs from it in one parameter, or in one side of the grid or
  /// the block.
  std::vector<Trial> samples;
  /// The sizes that the kernel cannot take more of, though no guard for one block shows that.
  std::set<std::string> fullSizes;
  /// The buffers that the code has accesses to, and that no trial of any mode touched.
  std::set<std::string> neverReached;
};

/// What the search starts from. All that it refers to must outlive the search.
struct SearchInput {
  const KernelTraits& traits;
  const Geometry& geometry;
  lesson::Names given;                 ///< The parameters that have values already.
  std::optional<Dim3> givenBlock;      ///< It is taken unless it has faults that another block has not.
  std::set<std::string> placedByData;  ///< As for misfitOf.
  std::set<std::string> accessed;      ///< The buffers that the code has accesses to.
  /// For each parameter that is no size and that the user left open, its usual value and then others to try.
  std::map<std::string, std::vector<int64_t>> choices;
};

/// Tries modes, blocks and then sizes, and keeps the first that no later one clearly beats. It uses sizes of its own
/// even where the user gave some, so that the user's mistakes do not get into the formulas that are fitted to the
/// samples.
FittedLaunch searchLaunch(const SearchInput& input, Trials& trials);

}  // namespace warpwalk::inference

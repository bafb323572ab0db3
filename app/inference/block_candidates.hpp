#pragma once

#include "inference/kernel_traits.hpp"

namespace warpwalk::inference {

/// Whether CUDA allows a block with this many threads.
bool isLegalBlock(Dim3 block);

/// The blocks that are worth a trial run, the best first. Small blocks come early, since they give a readable picture,
/// unless the problem is large. `givenSizes` are the values of the size parameters that already have one.
std::vector<Dim3> blockCandidates(const Program& program, const KernelTraits& traits,
                                  const std::vector<std::string>& givenSizes);

}  // namespace warpwalk::inference

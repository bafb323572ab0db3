#pragma once

#include "protocol/small_launch.hpp"
#include "setup/constant_values.hpp"

namespace warpwalk::engine {

/// The first axis along which the real grid has several blocks and just covers this many elements, if there is one.
std::optional<uint32_t> axisCovering(const protocol::RealLaunch& real, int64_t elements);

/// The ways to shrink a launch's block, together with the constants that belong to it, the likeliest and smallest
/// first. The last keep the real block. Each result has its kernel, its constants and, unless that is to be guessed,
/// its block. `program` is the kernel with the real launch's constants.
std::vector<lesson::SmallChoice> scalesOf(const protocol::RealLaunch& real, const Program& program,
                                          const setup::ConstantValues& constants);

}  // namespace warpwalk::engine

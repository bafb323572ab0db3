#pragma once

#include <string>

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// Says what lies between two steps, and then what happens at `to`, for a move that has skipped what lies between.
/// `block` is as for `describeStep`. For a move to the step next to `from`, it gives that step's usual sentence.
std::string describeSkip(const Replay& replay, uint32_t from, uint32_t to,
                         std::optional<uint32_t> block = std::nullopt);

}  // namespace warpwalk::replay

#pragma once

#include <optional>
#include <string>

#include "replay/replay.hpp"

// Words for what happens at a step. They come from the recording alone, and claim nothing that it does not show.
namespace warpwalk::replay {

/// Says in a plain sentence what the threads of a step do. With a `block`, it speaks only of that block's threads, for
/// a reader who knows which block it is.
std::string describeStep(const Replay& replay, uint32_t step, std::optional<uint32_t> block = std::nullopt);
/// Says the same without the loop's pass, and beginning in lower case, to follow words such as "Round 2 of 8: ".
std::string describeAction(const Replay& replay, uint32_t step, std::optional<uint32_t> block = std::nullopt);

/// Writes the launch as "sum<<<2, 4>>> n=20", for places that have no room for its formulas.
std::string shortLaunchText(const Replay& replay);
/// Compares the threads with the largest buffer that the launch takes, as in "8 threads for 20 elements".
std::string describeLaunch(const Replay& replay);

/// Names the moment of a launch's last step: "at the end", or "so far" if only its beginning has run.
const char* lastMomentOf(const Replay& replay);

/// Returns the number of threads that take part in a step.
uint64_t threadsAt(const Replay& replay, uint32_t step);

}  // namespace warpwalk::replay

#pragma once

#include <string>

#include "replay/replay.hpp"

// Words for what happens at a step. They come from the recording alone, and claim nothing that it does not show.
namespace warpwalk::replay {

/// One plain sentence about the whole step.
std::string describeStep(const Replay& replay, uint32_t step);

/// "sum<<<2, 4>>> n=20", for where the formulas have no room.
std::string shortLaunchText(const Replay& replay);
/// "8 threads for 20 elements"
std::string describeLaunch(const Replay& replay);

/// The number of threads that take part in a step.
uint64_t threadsAt(const Replay& replay, uint32_t step);

}  // namespace warpwalk::replay

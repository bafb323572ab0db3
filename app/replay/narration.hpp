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

/// What fits on a thread's tile, such as "i=13" above "9+7=16".
struct ThreadCaption {
  std::string first;
  std::string second;
};

ThreadCaption captionOf(const Replay& replay, ThreadId thread, uint32_t step);

/// What a tile can show in place of its caption: the kernel's variables, then the thread's indices, warp and lane.
std::vector<std::string> variableNames(const Replay& replay);
/// Nothing until the thread has given it a value.
std::optional<std::string> variableText(const Replay& replay, ThreadId thread, uint32_t step, const std::string& name);

/// The number of threads that take part in a step.
uint64_t threadsAt(const Replay& replay, uint32_t step);

}  // namespace warpwalk::replay

#pragma once

#include <string>

#include "replay/replay.hpp"

// The few letters on one thread's tile.
namespace warpwalk::replay {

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

}  // namespace warpwalk::replay

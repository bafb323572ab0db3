#pragma once

#include <string>

#include "replay/replay.hpp"

// The short texts on a thread's tile in the picture.
namespace warpwalk::replay {

/// The two lines that fit on a thread's tile, such as "i=13" above "9+7=16". Either may be empty.
struct ThreadCaption {
  std::string first;
  std::string second;
};

/// Says what a thread does in a step.
ThreadCaption captionOf(const Replay& replay, ThreadId thread, uint32_t step);

/// Lists what a tile can show in place of its caption: the kernel's variables, then the thread's indices, warp and
/// lane.
std::vector<std::string> variableNames(const Replay& replay);
/// Returns the value that one of those names has for a thread at a step, or nothing until the thread has assigned it.
std::optional<std::string> variableText(const Replay& replay, ThreadId thread, uint32_t step, const std::string& name);

}  // namespace warpwalk::replay

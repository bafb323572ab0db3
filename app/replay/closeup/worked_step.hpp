#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// Works out what one thread does in a step, first with names and then with numbers, as in
/// "part[2] = part[2] + part[66] = 3 + 11 = 14". There is a part for each assignment or access, and none if the thread
/// has no part in the step, or computes nothing.
std::vector<std::string> workedStep(const Replay& replay, ThreadId thread, uint32_t step);

/// Returns the sum that a thread does at a store, or with what it has just fetched, as in "3+11". It is empty if the
/// value is only copied.
std::string sumAt(const Replay& replay, ThreadId thread, uint32_t event);

}  // namespace warpwalk::replay

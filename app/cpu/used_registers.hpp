#pragma once

#include "trace/program.hpp"

namespace warpwalk::cpu {

/// Returns, for each register, whether its value can affect what a thread does or logs. A value that is only copied, or
/// only shown as a variable, cannot.
std::vector<bool> usedRegistersOf(const Program& program);

}  // namespace warpwalk::cpu

#pragma once

#include "support/support.hpp"

namespace warpwalk::test {

/// One of the programs in tests/data/programs/scenes.cu, with its arguments.
Request scene(std::vector<std::string> arguments, DeviceKind device = DeviceKind::Cpu);
/// The line of that file which ends in this comment.
uint32_t sceneLine(const std::string& comment);

}  // namespace warpwalk::test

#pragma once

#include "support/support.hpp"

namespace warpwalk::test {

/// The request that runs one of the programs in tests/data/programs/scenes.cu, with its arguments.
Request scene(std::vector<std::string> arguments, DeviceKind device = DeviceKind::Cpu);
/// The number of the line of that file which ends in this comment.
uint32_t sceneLine(const std::string& comment);

}  // namespace warpwalk::test

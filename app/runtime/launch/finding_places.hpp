#pragma once

#include "runtime/launch/launch_buffers.hpp"

namespace warpwalk::runtime {

/// Adds to a kernel's finding the lines of host code where the mistake is made or can be fixed: the launch at `place`,
/// or the allocation of the buffer.
void addHostLines(Finding& finding, const Launch& launch, const HostPlace& place,
                  const std::vector<ReachedBuffer>& reached);

}  // namespace warpwalk::runtime

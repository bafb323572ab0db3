#pragma once

#include "runtime/launch_buffers.hpp"

namespace warpwalk::runtime {

/// Adds the lines of host code at which a kernel's mistake is made or mended: its launch, or its buffer's allocation.
void addHostLines(Finding& finding, const Launch& launch, const HostPlace& place,
                  const std::vector<ReachedBuffer>& reached);

}  // namespace warpwalk::runtime

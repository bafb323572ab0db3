#pragma once

#include "trace/card.hpp"

namespace warpwalk::compile {

/// What a kernel needs once it is assembled for a compute capability such as 90.
KernelResources resourcesOf(const std::string& ptx, const std::string& symbol, uint32_t capability);

/// The symbol under which this PTX has a kernel from another build of the same source; empty if it has none.
std::string entryLike(std::string_view symbol, std::string_view ptx);

}  // namespace warpwalk::compile

#pragma once

#include "trace/card.hpp"

namespace warpwalk::compile {

/// Throws an Error if NVIDIA's assembler, which nvcc runs last, refuses the PTX of the source with this name. The
/// compiler's `warnings` may have the line, which the assembler does not know.
void requireAssembles(const std::string& ptx, const std::string& arch, const std::string& name,
                      std::string_view warnings);

/// What a kernel needs once it is assembled for a compute capability such as 90.
KernelResources assembledResources(const std::string& ptx, const std::string& symbol, uint32_t capability);

/// The symbol under which this PTX has a kernel from another build of the same source; empty if it has none.
std::string entryLike(std::string_view symbol, std::string_view ptx);

}  // namespace warpwalk::compile

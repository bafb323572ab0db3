#pragma once

#include "trace/device/card.hpp"

namespace warpwalk::compile {

/// Throws an Error if ptxas, which is nvcc's last step, refuses the PTX of the source with this name. The message
/// includes the compiler's `warnings`, since they may give the line of source, which ptxas does not know.
void requireAssembles(const std::string& ptx, const std::string& arch, const std::string& name,
                      std::string_view warnings);

/// Returns the registers, memory and barriers that a kernel needs once it is assembled for a compute capability, such
/// as 90.
KernelResources assembledResources(const std::string& ptx, const std::string& symbol, uint32_t capability);

/// Finds a kernel in this PTX by the symbol that it had in another build of the same source. Returns its symbol in this
/// build, or "" if it is not there.
std::string entryLike(std::string_view symbol, std::string_view ptx);

}  // namespace warpwalk::compile

#pragma once

#include "runtime/context.hpp"

namespace warpwalk::runtime {

/// Checks one side of a copy that is in plain host memory against the heap block or the variable that it begins in.
/// Reports it if it goes past the end. Returns how many of the bytes may be copied. `verb` is "reads" or "writes".
uint64_t checkHostBuffer(Context& context, uint64_t pointer, uint64_t bytes, std::string_view verb);

/// Warns if the current call's size in bytes is worked out from `sizeof` of a pointer, where the size of the data was
/// meant. `sizeArgument` is the position of that size among the arguments, and those before it include the pointers.
/// The mistake is noted in `context.wrongSizeOfCall`, and in the buffer that a copy or a memset writes to.
void checkPointerSize(Context& context, size_t sizeArgument);

}  // namespace warpwalk::runtime

#pragma once

#include <string_view>

// Reading, copying and writing a document all recurse, so one that is nested without end would overflow the stack.

namespace warpwalk {

/// Lists and maps inside each other. warpwalk's own files need about ten.
inline constexpr size_t kDeepestNesting = 64;

/// Both throw an Error for a document that is nested more deeply. Other damage is left for its reader to find.
void requireShallowCbor(std::string_view document);
void requireShallowJson(std::string_view text);

}  // namespace warpwalk

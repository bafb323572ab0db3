#pragma once

#include <string_view>

// Reading, copying and writing a document all recurse, so one that is nested without end would overflow the stack.

namespace warpwalk {

/// The most lists and maps that may be nested inside each other. warpwalk's own files need about ten.
inline constexpr size_t kDeepestNesting = 64;

/// Throws an Error if a CBOR document is nested too deeply. Most other damage is left for the parser to find.
void requireShallowCbor(std::string_view document);
/// Throws an Error if a JSON text is nested too deeply. Other damage is left for the parser to find.
void requireShallowJson(std::string_view text);

}  // namespace warpwalk

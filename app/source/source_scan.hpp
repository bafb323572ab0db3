#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What has to be known about CUDA source before it is compiled. This folder reads tokens, not C++.
namespace warpwalk::source {

enum class MainFunction : uint8_t {
  Absent,
  Conditional,  ///< Inside an #if, so only the preprocessor can tell.
  Present,
};

struct SourceFacts {
  std::vector<std::string> includes;
  bool computedInclude = false;  ///< A macro names a header, or the code asks whether one exists.
  MainFunction main = MainFunction::Absent;
  bool hasHostCode = false;  ///< Launches, runtime calls or the C++ library, none of which NVRTC takes.
};

SourceFacts scanSource(std::string_view source);

inline constexpr std::string_view kMainMarker = "warpwalk_defines main";
/// Only the preprocessor's lines, with kMainMarker in the place of each main(). Most edits leave this as it is.
std::string outlineOf(std::string_view source);

/// Adds a witness (see kSharedTypeWitness) after each `__shared__` declaration, on the same line.
std::string withSharedTypeWitnesses(std::string_view source);

}  // namespace warpwalk::source

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What has to be known about CUDA source before it is compiled. This folder reads tokens, not C++.
namespace warpwalk::source {

/// Whether a source defines main(). The order is from the least to the most certain.
enum class MainFunction : uint8_t {
  Absent,
  Conditional,  ///< It is inside an #if, so only the preprocessor can tell.
  Present,
};

/// What one file's tokens show, without its headers.
struct SourceFacts {
  std::vector<std::string> includes;  ///< The headers' names as they are written, without quotes or angle brackets.
  bool computedInclude = false;       ///< A macro names a header, or the code asks whether one exists.
  MainFunction main = MainFunction::Absent;
  /// It has a main(), a launch, a runtime call, a `__host__` function or the C++ library, so it is not for NVRTC.
  bool hasHostCode = false;
};

SourceFacts scanSource(std::string_view source);

inline constexpr std::string_view kMainMarker = "warpwalk_defines main";
/// Returns only the preprocessor's lines, with kMainMarker in the place of each main(). Most edits to a source leave
/// its outline unchanged.
std::string outlineOf(std::string_view source);

/// Adds a witness (see kSharedTypeWitness) after each `__shared__` declaration, on the same line.
std::string withSharedTypeWitnesses(std::string_view source);

}  // namespace warpwalk::source

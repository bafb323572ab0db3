#pragma once

#include <string>
#include <string_view>
#include <vector>

// What has to be known about CUDA source before it is compiled. This folder reads tokens, not C++.
namespace warpwalk::source {

struct SourceFacts {
  std::vector<std::string> includes;
  bool computedInclude = false;
  bool hasMain = false;
  bool hasHostCode = false;  ///< Launches, runtime calls or the C++ library, none of which NVRTC takes.
};

SourceFacts scanSource(std::string_view source);

/// Adds a witness (see kSharedTypeWitness) after each `__shared__` declaration, on the same line.
std::string withSharedTypeWitnesses(std::string_view source);

}  // namespace warpwalk::source

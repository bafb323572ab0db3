#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What has to be known about CUDA source before it is compiled. This reads tokens, not C++.
namespace warpwalk::compile {

struct TemplateKernel {
  struct Argument {
    enum class Kind : uint8_t { Type, Number, Flag };

    Kind kind = Kind::Type;
    std::string name;
    bool hasDefault = false;
  };

  std::string name;
  std::vector<Argument> arguments;
};

struct SourceFacts {
  std::vector<std::string> includes;
  bool computedInclude = false;
  std::vector<TemplateKernel> templateKernels;
  bool hasMain = false;
  bool hasHostCode = false;  ///< Launches, runtime calls or the C++ library, none of which NVRTC takes.
};

SourceFacts scanSource(std::string_view source);

/// Adds a witness (see kSharedTypeWitness) after each `__shared__` declaration, on the same line.
std::string withSharedTypeWitnesses(std::string_view source);

}  // namespace warpwalk::compile

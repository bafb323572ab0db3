#pragma once

#include "compile/compile.hpp"

// Internal: the two compilers behind toPtx and Executable.
namespace warpwalk::compile {

struct Outcome {
  std::string output;  ///< Empty if it failed.
  std::string messages;
};

Outcome runNvrtc(const Unit& unit, const Options& options);
Outcome runNvcc(const Unit& unit, const Options& options);
/// Works in an empty folder. The first flag says what to make: `-ptx` or `-c`.
Outcome runNvccIn(const std::filesystem::path& folder, const Unit& unit, const Options& options,
                  const std::vector<std::string>& flags);

/// The flags that both compilers spell alike.
std::vector<std::string> commonFlags(const Unit& unit, const Options& options);

/// What the C library's headers give to device code. NVRTC has none of them, and these few lines keep it fast.
extern const char* const kStandardPrelude;
/// The headers that the prelude stands in for.
const std::vector<const char*>& standardHeaderNames();

}  // namespace warpwalk::compile

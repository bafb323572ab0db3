#pragma once

#include "compile/compile.hpp"

// Internal: the two compilers behind toPtx.
namespace warpwalk::compile {

struct Outcome {
  std::string ptx;  ///< Empty if it failed.
  std::string messages;
};

Outcome runNvrtc(const Unit& unit, const Options& options);
Outcome runNvcc(const Unit& unit, const Options& options);

/// The flags that both compilers spell alike.
std::vector<std::string> commonFlags(const Unit& unit, const Options& options);

/// What the C library's headers give to device code. NVRTC has none of them, and these few lines keep it fast.
extern const char* const kStandardPrelude;
/// The headers that the prelude stands in for.
const std::vector<const char*>& standardHeaderNames();

}  // namespace warpwalk::compile

#pragma once

#include "compile/compiler.hpp"

// Internal: NVRTC and nvcc, the two front ends behind ToolkitCompiler.

namespace warpwalk::compile {

enum class Goal : uint8_t { Preprocessed, Ptx, Object };

using Flags = std::vector<std::string>;

struct Outcome {
  std::string output;  ///< Empty if it failed.
  std::string messages;
  std::set<std::string> inputs;  ///< Every file that the compiler read, but for the source.
  /// The flags that had to be added, each with the compiler's messages without it.
  std::map<std::string, std::string> remedies;

  [[nodiscard]] bool worked() const { return !output.empty(); }
};

/// NVRTC's flag for taking every function as the device's. It then reads the user's headers too.
inline constexpr const char* kAllOnDevice = "-default-device";

Outcome runNvrtc(const Unit& unit, const Options& options, const Flags& flags);
Outcome runNvcc(const Unit& unit, const Options& options, Goal goal, const Flags& flags);

/// A header for NVRTC, which has none of the C library's. These few lines give device code the same, and keep it fast.
struct StandInHeader {
  const char* name;
  const char* text;
};

/// What nvcc declares in every file, unasked.
inline constexpr const char* kPreludeName = "warpwalk_prelude.h";
const std::vector<StandInHeader>& standInHeaders();

}  // namespace warpwalk::compile

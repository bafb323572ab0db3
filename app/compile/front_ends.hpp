#pragma once

#include "compile/compiler.hpp"

// Internal to this folder: NVRTC and nvcc, the two front ends behind ToolkitCompiler.

namespace warpwalk::compile {

/// What a compiler is to make of a source. The numbers are part of the cache's keys.
enum class Goal : uint8_t { Preprocessed, Ptx, Object };

using Flags = std::vector<std::string>;

/// What a run of a compiler, or of another tool of the build, produced.
struct CompileResult {
  std::string output;            ///< The file that it made. This is empty if it failed.
  std::string messages;          ///< Its log, with any errors and warnings.
  std::set<std::string> inputs;  ///< The paths of the headers that it read.
  /// Maps each flag that warpwalk had to add to the compiler's log without that flag.
  std::map<std::string, std::string> workarounds;

  [[nodiscard]] bool worked() const { return !output.empty(); }
};

/// NVRTC's flag that makes every function a device function. With it, `runNvrtc` also lets NVRTC find the user's
/// headers.
inline constexpr const char* kAllOnDevice = "-default-device";
/// A flag of warpwalk's own for `runNvrtc`. NVRTC then finds the user's headers, and any that it lacks is empty.
inline constexpr const char* kWithoutHostHeaders = "--without-host-headers";

/// Compiles to PTX within this process. It ignores flags that concern only host code, and leaves `inputs` empty.
CompileResult runNvrtc(const Unit& unit, const Options& options, const Flags& flags);
/// Compiles a copy of the source in a scratch folder.
CompileResult runNvcc(const Unit& unit, const Options& options, Goal goal, const Flags& flags);

/// A substitute for one of the C library's headers, none of which NVRTC has. Its few lines give device code what the
/// real header would, and compile much faster.
struct StandInHeader {
  const char* name;
  const char* text;
};

/// The name of the stand-in header that has what nvcc declares in every file, without any #include.
inline constexpr const char* kPreludeName = "warpwalk_prelude.h";

const std::vector<StandInHeader>& standInHeaders();

}  // namespace warpwalk::compile

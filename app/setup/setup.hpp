#pragma once

#include "lesson/formula.hpp"
#include "setup/build.hpp"

namespace warpwalk::setup {

/// A buffer that the launches need: a variable of the module, or the target of a pointer argument.
struct BufferUse {
  Array array;                                    ///< Only a module's variable has a size yet.
  uint32_t launch = 0;                            ///< The first launch that takes the buffer.
  const ptx::ModuleVariable* variable = nullptr;  ///< Null for the target of a pointer argument.
};

/// The most that the buffers of a run of kernels may take together.
uint64_t mostBufferBytes(const Limits& limits);

/// Every buffer of the run, in the recording's order: first the module's variables, and then the pointer arguments.
std::vector<BufferUse> buffersOf(const lesson::LaunchFile& file, const Build& build);

/// The types of the scalar arguments that take their values from parameters of the same names.
std::map<std::string, Scalar> scalarsOf(const lesson::LaunchFile& file, const Build& build);

/// Evaluates the file's parameters. Each gets the type of the kernel argument with its name, if there is one.
std::vector<Setting> settingsOf(const lesson::LaunchFile& file, const Build& build);

/// The index of the buffer that an argument with this name points to. The search runs from the end, since a parameter
/// hides a module's variable of the same name.
std::optional<uint32_t> bufferNamed(const std::vector<Array>& buffers, const std::string& name);

/// Lays out a program's arguments from the recording's buffers and settings.
Bytes packArguments(const Launch& launch, const lesson::LaunchSpec& spec, const Recording& recording);

enum class Filling : uint8_t { Now, Later };

/// Evaluates every formula of a complete launch file, and fills the buffers. The result is a recording in which nothing
/// has run yet.
Recording setUp(const lesson::LaunchFile& file, const Build& build, Filling filling = Filling::Now);

/// What one buffer holds at the start, for a recording that was set up with Filling::Later.
Contents startingContentsOf(uint32_t buffer, const lesson::LaunchFile& file, const Build& build,
                            const Recording& recording);

}  // namespace warpwalk::setup

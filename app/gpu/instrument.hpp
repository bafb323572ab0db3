#pragma once

#include <string>

#include "trace/program.hpp"

namespace warpwalk::gpu {

inline constexpr const char* kInstrumentedEntry = "instrumented";

/// The instrumented kernel's own parameters. It runs as a one-dimensional range of the real grid's blocks.
struct EntryParameters {
  uint64_t arguments;  ///< The device address of the real kernel's arguments.
  uint32_t firstBlock;
  Dim3 grid;
  uint32_t dynamicSharedBytes;
  uint32_t passLimit;
};

/// A PTX module that runs the program and logs an event at each of its sites.
std::string instrument(const Program& program, std::string_view target);

/// probe.cu, compiled.
extern const char* const kProbePtx;

}  // namespace warpwalk::gpu

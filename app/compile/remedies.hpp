#pragma once

#include <functional>

#include "compile/front_ends.hpp"

// Internal: code that plain nvcc refuses, and takes with one more flag or header. It runs, with a warning.

namespace warpwalk::compile {

inline constexpr const char* kOpenMpFlag = "-Xcompiler=-fopenmp";
inline constexpr const char* kSeparateCompilationFlag = "-rdc=true";

/// Compiles as nvcc would by itself, and then again with each flag that its messages call for.
Outcome withRemedies(const Options& options, Goal goal, const std::function<Outcome(const Flags&)>& compile);

/// Says which flag is needed. The place may be unknown.
Finding flagWarning(const HostPlace& place, std::string_view flag, std::string_view reason);

/// Adds one for each remedy and each of the compiler's warnings about `files`, unless it is there already.
void addWarnings(std::vector<Finding>& warnings, const Outcome& outcome, const std::vector<SourceFile>& files);

}  // namespace warpwalk::compile

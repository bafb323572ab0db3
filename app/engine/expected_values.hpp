#pragma once

#include "compile/compiler.hpp"
#include "protocol/request.hpp"
#include "runtime/settings.hpp"
#include "trace/recording.hpp"

// What says which values the results should have, besides the serial version of a run of kernels.
namespace warpwalk::engine {

/// Reads the values of each --expect. Throws an Error for a file that cannot be read. Each function throws one if the
/// values do not fit the array that it is given.
runtime::ExpectedValues givenValuesOf(const protocol::Request& request);

/// Compares the buffers of a run of kernels with the values of --expect. Throws an Error for a name that is no
/// buffer's.
void compareWithGiven(Recording& recording, const runtime::ExpectedValues& given, const RunLimits& limits);

/// Expected values with no name were compared with whichever buffer a solve() has written. This adds a finding if that
/// is not the buffer which they are for.
void checkSolveWroteItsResult(Recording& recording);

/// Returns the function that finds the serial versions of a whole program's kernels. Its arguments must outlive it.
runtime::SerialFinder serialFinderFor(compile::Compiler& compiler, const std::vector<compile::Unit>& units,
                                      const compile::Options& options);

}  // namespace warpwalk::engine

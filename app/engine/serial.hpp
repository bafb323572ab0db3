#pragma once

#include "analysis/rounding.hpp"
#include "setup/build.hpp"

// The serial version is a function that does the same job as the kernels with one thread. It is the reference that
// their results are compared with.
namespace warpwalk::engine {

/// Returns the kernels as something that can run again on the interpreter. The arguments must outlive it.
analysis::Computation kernelsAsComputation(const Recording& recording, const RunLimits& limits);

/// Runs the serial version as one thread on the interpreter, from the same inputs, and keeps what it gives as the
/// recording's expected values. Throws an Error if the serial version is itself at fault.
void addExpectedValues(Recording& recording, const lesson::LaunchFile& file, const Program& serial);

/// Adds findings for results that differ from the expected values by more than rounding explains. To judge that, the
/// kernels may run again, within `limits`.
void compareWithSerial(Recording& recording, const lesson::LaunchFile& file, const Program& serial,
                       const RunLimits& limits);

}  // namespace warpwalk::engine

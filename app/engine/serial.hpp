#pragma once

#include "setup/build.hpp"

namespace warpwalk::engine {

/// Runs the serial version as one thread on the interpreter, from the same inputs, and keeps what it gives as the
/// recording's expected values. Throws an Error if the serial version is itself at fault.
void addExpectedValues(Recording& recording, const lesson::LaunchFile& file, const Program& serial);
/// Adds the findings about how the results differ from those expected values. `limits` are the kernels'.
void compareWithSerial(Recording& recording, const lesson::LaunchFile& file, const Program& serial,
                       const RunLimits& limits);

}  // namespace warpwalk::engine

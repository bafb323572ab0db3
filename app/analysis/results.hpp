#pragma once

#include <functional>

#include "analysis/expected/differences.hpp"
#include "analysis/rounding.hpp"
#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// Combines a buffer's elements into one value of `type`. `how` is "sum", "max" or "min". Returns nothing if some
/// element was never written.
std::optional<Value> combineElements(const Array& buffer, const Contents& contents, std::string_view how, Scalar type);

/// Adds a finding for each output that has elements which nothing wrote.
void checkOutputsWritten(Recording& recording);

/// Adds the findings about differences from the serial version, and lists the wrong cells. `judge` must have the total
/// as one more buffer, after those of the recording.
void checkAgainstSerial(Recording& recording, RoundingJudge& judge);

/// Makes the values that the user gave a buffer's expected ones, and compares it with them. The serial version then has
/// no say about that buffer. `judge` measures the kernels' own rounding. It is null if they cannot run again.
void checkAgainstGiven(Recording& recording, uint32_t buffer, const GivenValues& given, RoundingJudge* judge);

/// The hint of a note on an optimised kernel whose results differ only by rounding.
inline constexpr const char* kFusingHint =
    "The optimiser fuses multiplications and additions, which changes the last digits. That is not a mistake.";

/// Words the message of a note on a cell that the optimised kernel computes differently.
std::string optimisedValueText(const Array& buffer, uint64_t cell, Value optimised, Value recorded);

/// Returns a note if the optimised kernel's results, in `plain`, differ from those that were recorded.
std::optional<Finding> comparePlainRun(const Recording& recording, uint32_t launch, const MemoryImage& plain);

}  // namespace warpwalk::analysis

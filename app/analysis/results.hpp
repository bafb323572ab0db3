#pragma once

#include <functional>

#include "analysis/rounding.hpp"
#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// The elements of a buffer as one sum, maximum or minimum. Nothing if one was never written.
std::optional<Value> combineElements(const Array& buffer, const Contents& contents, std::string_view how, Scalar type);

/// Adds a finding for each output that has elements which nothing wrote.
void checkOutputsWritten(Recording& recording);

/// Adds the findings about differences from the serial version, and lists the wrong cells. The judge knows the total as
/// one more buffer, after the recording's.
void checkAgainstSerial(Recording& recording, RoundingJudge& judge);

/// A note if the optimised kernel's results are not those that were recorded.
std::optional<Finding> comparePlainRun(const Recording& recording, uint32_t launch, const MemoryImage& plain);

}  // namespace warpwalk::analysis

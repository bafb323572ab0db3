#pragma once

#include <functional>

#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// The elements of a buffer as one sum, maximum or minimum. Nothing if one was never written.
std::optional<Value> combineElements(const Array& buffer, const Contents& contents, std::string_view how, Scalar type);

/// Runs the serial version again with every sum and product rounded one way, "rm" or "rp". Returns its buffers, and
/// after them the value that it returns, if any.
using SerialRerun = std::function<MemoryImage(std::string_view rounding)>;

/// Adds the findings about the final memory: outputs that nothing wrote, and differences from the serial version.
void checkResults(Recording& recording, const SerialRerun& rerun);

/// A note if the optimised kernel's results are not those that were recorded.
std::optional<Finding> comparePlainRun(const Recording& recording, uint32_t launch, const MemoryImage& plain);

}  // namespace warpwalk::analysis

#pragma once

#include "protocol/outcome.hpp"

// What Console::onPreview gets: the beginning of a run that goes on, or all of it on the CPU while a GPU gets ready.
namespace warpwalk::protocol {

/// `plan` is as Outcome::plan, or null.
std::string encodePreview(const Recording& recording, const lesson::LaunchPlan* plan);
/// A recording of only a beginning `isPreview`. Throws an Error for bytes that `encodePreview` did not write.
Outcome decodePreview(std::string_view bytes);

}  // namespace warpwalk::protocol

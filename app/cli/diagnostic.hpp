#pragma once

#include "trace/recording.hpp"

namespace warpwalk::cli {

/// Formats a finding as a compiler would, with its lines of source quoted. `colours` adds a terminal's colour codes.
/// Any other control characters are spelled out.
std::string diagnosticOf(const Recording& recording, const Finding& finding, bool colours);

}  // namespace warpwalk::cli

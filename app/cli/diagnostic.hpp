#pragma once

#include "trace/recording.hpp"

namespace warpwalk::cli {

/// A finding as a compiler would print it, with its lines of source. With `colours`, for a terminal.
std::string diagnosticOf(const Recording& recording, const Finding& finding, bool colours);

}  // namespace warpwalk::cli

#pragma once

#include "cli/json.hpp"
#include "cli/report.hpp"
#include "trace/recording.hpp"

namespace warpwalk::cli {

/// Adds `estimate` to the JSON of a launch or a point. It is null if there is none, and `why_unestimated` may say why.
void addEstimateJson(const std::optional<Estimate>& estimate, const std::string& whyUnestimated, Json& json);

/// Draws a bar for a terminal. `share` is from 0 to 1.
std::string barText(double share);

/// Prints a launch's estimate with its bounds as bars, or why it has none. Without a card, it prints nothing.
void printEstimate(const LaunchRecord& record);

/// Prints the result of Engine::estimate. Returns the exit status.
int printEstimates(const Recording& recording, Format format);

}  // namespace warpwalk::cli

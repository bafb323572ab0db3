#pragma once

#include "cli/json.hpp"
#include "cli/options.hpp"
#include "experiments/marks.hpp"

namespace warpwalk::cli {

/// Throws an Error if the command line has options that do not apply to marking.
void requireMarkable(const Invocation& invocation);
/// Marks an answer. The request's target is the exercise, and its `sourceFile` is the answer.
experiments::Marks markInWorker(const protocol::Request& request);

/// Whether every case ran. Marking stops at the first that could not.
bool allRan(const experiments::Marks& marks);

Json marksJson(const experiments::Marks& marks, const std::string& exercise);
/// Returns a line for each case, and the sum. Only for marks of which all ran.
std::string marksText(const experiments::Marks& marks);

}  // namespace warpwalk::cli

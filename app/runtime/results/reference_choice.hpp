#pragma once

#include <list>

#include "runtime/results/fetched_result.hpp"
#include "trace/recording.hpp"

namespace warpwalk::runtime {

/// Decides, once the program has ended, which lookalikes are its references. Adds their results to the recording, with
/// a warning for each that is wrong. `results` are in the order in which the host got them.
void reportReferences(std::list<FetchedResult>& results, Recording& recording);

/// Compares a result with the values that the user gave for it.
void reportGivenValues(FetchedResult& result, const analysis::GivenValues& given, Recording& recording);

}  // namespace warpwalk::runtime

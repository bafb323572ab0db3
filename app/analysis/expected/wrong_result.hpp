#pragma once

#include "analysis/expected/differences.hpp"
#include "analysis/expected/wrong_pattern.hpp"
#include "trace/recording.hpp"

// Turns a comparison with expected values into a CheckedResult and its finding.
namespace warpwalk::analysis {

/// Returns how a launch writes a buffer. If it was not seen to, the layout says nothing.
WriteLayout layoutOf(const LaunchRecord& record, uint32_t buffer);

/// Returns the buffer with the rows that the layout shows, unless it has rows already. Bytes that are only written as
/// floats become those.
Array arrangedAs(Array buffer, const WriteLayout& layout);

/// Completes a result whose `wrongCells`, `actual` and `expected` are set: counts what was compared, and names the
/// pattern, which it also returns. If no cell is wrong, it drops the contents.
WrongPattern::Kind completeResult(CheckedResult& result, const WriteLayout& layout);

/// Makes the finding for a result with wrong cells. `earlier` are the findings that may be the cause.
Finding findingOf(const CheckedResult& result, const LaunchRecord& record, const std::vector<Finding>& earlier);

/// Returns `whereToLook`, unless one of the findings may be the cause of a wrong result.
std::string wrongResultHint(const std::vector<Finding>& findings, const std::string& whereToLook);

}  // namespace warpwalk::analysis

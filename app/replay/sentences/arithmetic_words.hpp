#pragma once

#include "replay/sentences/step_study.hpp"

// Words for what the threads of a step do with the values that they have read. Each function returns nothing unless
// all the threads do the same simple thing, such as adding a cell to a sum.
namespace warpwalk::replay {

/// Says how the threads make the value that they store at a site, in the cells of `target`.
std::optional<std::string> storedValueClause(const StepStudy& study, uint32_t site, const Reach& target);
/// Says how loaded or shuffled values go into the variable that the step assigns.
std::optional<std::string> assignedValueClause(const StepStudy& study);

/// The value that a shuffle brings.
struct Shuffled {
  std::string words;              ///< Such as "a value from the lane 4 places to their right".
  bool someHaveNoSource = false;  ///< Some threads have no such lane, and keep their own value.
};

/// `step` must be one in which the threads shuffle.
Shuffled shuffledAt(const StepStudy& study, uint32_t step);

}  // namespace warpwalk::replay

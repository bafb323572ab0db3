#pragma once

#include "replay/sentences/step_study.hpp"

// What the threads of a step do, as a clause that begins in lower case and has no full stop.
namespace warpwalk::replay {

/// For a load, a store or an atomic.
std::string accessClause(const StepStudy& study);
/// Returns a further sentence about the step's bad accesses, or nothing if it has none.
std::string badAccessRemark(const StepStudy& study);
std::string shuffleClause(const StepStudy& study);
std::string statementClause(const StepStudy& study);
std::string branchClause(const StepStudy& study);

}  // namespace warpwalk::replay

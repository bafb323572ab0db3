#pragma once

#include "compile/compile.hpp"

// Internal: reads the compilers' messages, and says what they come down to.
namespace warpwalk::compile {

/// A note for each name that stand_in/removed_calls.cuh would supply.
std::vector<Finding> removedCallsIn(std::string_view messages, const std::vector<SourceFile>& files);

/// Throws an Error with the messages, or with the feature that they come down to.
[[noreturn]] void failToCompile(const Unit& unit, std::string_view messages);

}  // namespace warpwalk::compile

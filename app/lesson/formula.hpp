#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/recording.hpp"

namespace warpwalk::lesson {

/// The names that a formula may use, with their values.
using Names = std::map<std::string, int64_t, std::less<>>;

/// Evaluates a formula such as `(n + 15) / 16` in C's integer arithmetic. It may use + - * / % << >>, brackets,
/// `min`, `max`, `sizeof` of a built-in type, and `names`. Throws an Error that quotes the formula.
int64_t evaluate(std::string_view formula, const Names& names);
/// Returns nothing where evaluate would throw.
std::optional<int64_t> tryEvaluate(std::string_view formula, const Names& names);

/// Splits "n / 16, min(m, 4)" or "dim3(16, 16)" into one formula for each dimension. Throws an Error for more than
/// three.
std::vector<std::string> splitDimensions(std::string_view text);
/// Returns the settings that are integers, and if there is a launch, the members of its blockDim and gridDim.
Names namesOf(const std::vector<Setting>& settings, const Launch* launch = nullptr);

}  // namespace warpwalk::lesson

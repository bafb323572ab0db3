#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/basics.hpp"

namespace warpwalk::cpu {

/// The bits of the two operands of a comparison.
using ComparedBits = std::array<uint64_t, 2>;

/// Stands for a number of passes that no input is large enough to explain.
inline constexpr uint64_t kNoSuchPass = UINT64_MAX;

/// Takes the operands that a `setp` had in three passes in a row, and assumes that they go on in the same even steps.
/// Returns after how many more passes its result changes. That is kNoSuchPass if the result never changes, or only
/// after a counter has overflowed or has been through nearly all its values. Returns nothing if the steps are uneven.
std::optional<uint64_t> passesUntilChange(std::string_view mnemonic, const std::array<ComparedBits, 3>& passes);

}  // namespace warpwalk::cpu

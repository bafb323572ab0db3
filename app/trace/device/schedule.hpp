#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpwalk {

/// The order in which the CPU runs blocks, warps and lanes.
struct Schedule {
  enum class Order : uint8_t { Forward, Reverse, Random };

  Order order = Order::Forward;
  uint64_t seed = 0;  ///< Used only by Order::Random.

  /// Reads "forward", "reverse" or "random:SEED". Returns nothing for any other text.
  static std::optional<Schedule> parse(std::string_view text);
  /// Returns the name that `parse` reads.
  [[nodiscard]] std::string text() const;

  bool operator==(const Schedule&) const = default;
};

/// The names that a schedule can have, for a message about a wrong one.
inline constexpr std::string_view kScheduleForms = "forward, reverse or random:SEED";

}  // namespace warpwalk

#include "trace/device/schedule.hpp"

#include <fmt/format.h>

#include "trace/value.hpp"

namespace warpwalk {

std::optional<Schedule> Schedule::parse(std::string_view text) {
  if (text == "forward") return Schedule{Order::Forward};
  if (text == "reverse") return Schedule{Order::Reverse};

  constexpr std::string_view kRandom = "random:";
  if (!text.starts_with(kRandom)) return std::nullopt;
  const std::optional<Value> number = Value::parse(Scalar::U64, text.substr(kRandom.size()));
  if (!number) return std::nullopt;
  return Schedule{Order::Random, number->bits};
}

std::string Schedule::text() const {
  if (order == Order::Random) return fmt::format("random:{}", seed);
  return order == Order::Forward ? "forward" : "reverse";
}

}  // namespace warpwalk

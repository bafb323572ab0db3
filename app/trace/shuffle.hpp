#pragma once

#include <optional>

#include "trace/dimensions.hpp"

namespace warpwalk {

enum class ShuffleMode : uint8_t { Up, Down, Butterfly, Index };

/// `selector` and `clamp` are the instruction's second and third inputs. Nothing where the source would be out of
/// range, so that the lane keeps its own value.
constexpr std::optional<uint32_t> shuffleSource(ShuffleMode mode, uint32_t lane, uint32_t selector, uint32_t clamp) {
  const uint32_t segment = (clamp >> 8) & 31;
  const auto limit = static_cast<int>((lane & segment) | (clamp & 31 & ~segment));
  selector &= 31;
  const auto source = static_cast<int>(mode == ShuffleMode::Up          ? lane - selector
                                       : mode == ShuffleMode::Down      ? lane + selector
                                       : mode == ShuffleMode::Butterfly ? lane ^ selector
                                                                        : (lane & segment) | (selector & ~segment));
  const bool inRange = mode == ShuffleMode::Up ? source >= limit : source <= limit;
  return inRange ? std::optional(static_cast<uint32_t>(source)) : std::nullopt;
}

/// The first word that a lane logs at a collective. Only a shuffle has a selector and a clamp.
struct CollectiveInputs {
  LaneMask mask = 0;
  uint16_t selector = 0;
  uint16_t clamp = 0;
};

}  // namespace warpwalk

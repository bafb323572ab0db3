#pragma once

#include <optional>

#include "trace/dimensions.hpp"

namespace warpwalk {

/// How a shuffle picks its source lane, as in `__shfl_up_sync`, `__shfl_down_sync`, `__shfl_xor_sync` and
/// `__shfl_sync`.
enum class ShuffleMode : uint8_t { Up, Down, Butterfly, Index };

/// Returns the lane whose value `lane` receives, as the PTX ISA defines it for `shfl.sync`. `selector` and `clamp` are
/// the instruction's second and third inputs. Returns nothing if the source is out of range, in which case the lane
/// keeps its own value.
constexpr std::optional<uint32_t> shuffleSource(ShuffleMode mode, uint32_t lane, uint32_t selector, uint32_t clamp) {
  constexpr uint32_t kLaneBits = kWarpSize - 1;
  const uint32_t segmentMask = (clamp >> 8) & kLaneBits;
  const uint32_t segmentStart = lane & segmentMask;
  const auto limit = static_cast<int>(segmentStart | (clamp & kLaneBits & ~segmentMask));
  selector &= kLaneBits;

  uint32_t source = 0;
  switch (mode) {
    case ShuffleMode::Up: source = lane - selector; break;
    case ShuffleMode::Down: source = lane + selector; break;
    case ShuffleMode::Butterfly: source = lane ^ selector; break;
    case ShuffleMode::Index: source = segmentStart | (selector & ~segmentMask); break;
  }

  const bool inRange = mode == ShuffleMode::Up ? static_cast<int>(source) >= limit : static_cast<int>(source) <= limit;
  return inRange ? std::optional(source) : std::nullopt;
}

/// The first word that a lane logs at a collective. Only a shuffle has a selector and a clamp.
struct CollectiveInputs {
  LaneMask mask = 0;  ///< The member mask that the lane passed.
  uint16_t selector = 0;
  uint16_t clamp = 0;
};

}  // namespace warpwalk

#pragma once

#include <cstdint>

// The form in which a RangeLog packs a warp's access. The GPU's probe writes it too.
namespace warpwalk {

/// The lanes of an access whose address is given by that of the lane just before. Neither of two linked lanes is
/// inactive, or has had its access skipped.
struct LaneLinks {
  uint32_t follows = 0;  ///< The lanes that access the next element.
  uint32_t repeats = 0;  ///< The lanes that access the same element.

  [[nodiscard]] constexpr uint32_t unlinkedOf(uint32_t lanes) const { return lanes & ~(follows | repeats); }
  bool operator==(const LaneLinks&) const = default;
};

/// Returns those of the lanes whose accesses were carried out that have another such lane just before them.
constexpr uint32_t linkableLanes(uint32_t carriedOut) { return carriedOut & carriedOut << 1; }

/// The room for one lane's values, if it has `columns` words in an EventLog and accesses `bytes`. A lone value that is
/// smaller than a word takes only its own bytes.
constexpr uint32_t packedValueBytes(uint32_t columns, uint32_t bytes) {
  return columns == 2 ? bytes : 8 * (columns - 1);
}

/// The words of an access with so many lanes, of which so many have no link.
constexpr uint32_t packedWordCount(uint32_t lanes, uint32_t unlinkedLanes, uint32_t valueBytes) {
  return 1 + unlinkedLanes + (lanes * valueBytes + 7) / 8;
}

}  // namespace warpwalk

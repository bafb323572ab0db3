#pragma once

#include <functional>
#include <optional>

#include "ui/timeline/timeline_folds.hpp"
#include "ui/timeline/work_order.hpp"

// Puts a timeline's pieces in their places from left to right. Lengths are in layout units.
namespace warpwalk::ui {

/// A piece in its place. A fold has the same extent in each of its lanes.
struct TimelineBox {
  TimelinePiece piece;
  /// The piece's items, ascending. A fold has two boxes if only some of them come after an UnorderedPair's first.
  std::vector<uint32_t> items;
  std::vector<uint32_t> lanes;  ///< Ascending.
  float left = 0;
  float right = 0;
  std::optional<float> nextLeft;       ///< Where the next box in any of its lanes begins.
  std::optional<float> hostWaitsFrom;  ///< Where the host begins to wait, if it does so until this box ends.
};

/// Says that one box waits for another, in another lane.
struct TimelineArrow {
  uint32_t from = 0;  ///< An index into TimelineLayout::boxes, as is `to`.
  uint32_t to = 0;
  uint32_t fromLane = 0;
  uint32_t toLane = 0;
  bool toEnd = false;  ///< It is the end of `to` that waits, and not its start.

  auto operator<=>(const TimelineArrow&) const = default;
};

/// Two items that nothing orders, and that must be seen to overlap.
struct UnorderedPair {
  uint32_t first = 0;
  uint32_t second = 0;  ///< It is greater than `first`.

  bool operator==(const UnorderedPair&) const = default;
};

struct TimelineLayout {
  std::vector<TimelineBox> boxes;  ///< Each comes after all that it waits for.
  std::vector<uint32_t> boxOfItem;
  std::vector<TimelineArrow> arrows;
  float width = 0;

  /// Returns the middle of the range in which the boxes of a pair overlap.
  [[nodiscard]] float middleOf(UnorderedPair pair) const;
};

/// Returns the width that a box needs. The box has no place yet.
using MeasureBox = std::function<float(const TimelineBox&)>;

/// Starts each box as early as the order allows, so that work which may overlap tends to be drawn one above the other.
/// No fold may hold an item of `pair`.
TimelineLayout layOutTimeline(const ProgramTimeline& timeline, const WorkOrder& order, const TimelinePieces& pieces,
                              std::optional<UnorderedPair> pair, const MeasureBox& measure);

}  // namespace warpwalk::ui

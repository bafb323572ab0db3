#pragma once

#include <set>

#include "replay/closeup/array_form.hpp"

namespace warpwalk::ui {

using replay::Interval;

/// The room along one axis, measured in cells.
struct AxisRoom {
  float cells = 0;
  float dots = 1;  ///< The room that one group of dots takes.

  /// Whether these indices fit, with dots wherever more than one is left out between them.
  [[nodiscard]] bool holds(const std::set<int64_t>& indices) const;
};

/// Some of the indices along an axis, with dots for those that are left out between them.
class FoldedAxis {
 public:
  /// One index, or the dots for several.
  struct Slot {
    Interval indices;
    float start = 0;  ///< In cells, from the first slot.
    float size = 1;

    [[nodiscard]] bool isDots() const { return indices.size() > 1; }
  };

  /// What an axis should show.
  struct Wishes {
    std::vector<int64_t> wanted;  ///< The most important comes first. As many are shown as fit.
    /// These go before all others, but only if they would not be shown anyway. Selecting what is in view thus changes
    /// nothing.
    std::vector<int64_t> required;
    Interval neighbours;  ///< The indices that may fill the rest of the room, next to those that are shown.
  };

  FoldedAxis() = default;
  FoldedAxis(const Wishes& wishes, AxisRoom room);

  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }
  /// The room that it takes, in cells.
  [[nodiscard]] float length() const { return slots_.empty() ? 0 : slots_.back().start + slots_.back().size; }
  /// Returns the slot that has an index, as itself or among its dots, or null if the index is beyond both ends.
  [[nodiscard]] const Slot* slotOf(int64_t index) const;
  [[nodiscard]] bool shows(int64_t index) const { return slotOf(index) != nullptr && !slotOf(index)->isDots(); }

 private:
  std::vector<Slot> slots_;
};

}  // namespace warpwalk::ui

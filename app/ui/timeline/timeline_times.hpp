#pragma once

#include <array>
#include <span>

#include "ui/timeline/work_order.hpp"

// What the estimated times of a timeline's items add up to.
namespace warpwalk::ui {

/// Has a value for each TimelineItem::Engine.
template <class T>
class ByEngine {
 public:
  T& operator[](TimelineItem::Engine engine) { return values_[static_cast<size_t>(engine)]; }

 private:
  std::array<T, static_cast<size_t>(TimelineItem::Engine::Multiprocessors) + 1> values_{};
};

/// How long some items keep their busiest stream or engine busy.
double millisecondsOf(const ProgramTimeline& timeline, std::span<const uint32_t> items);

/// The time for all the device's work. The host's own work counts as nothing.
struct ProgramTime {
  double milliseconds = 0;
  double withoutOverlap = 0;  ///< If each piece of work waited for the one before it.
};

/// Returns nothing unless the timeline has all of the device's work, and a time for each piece.
std::optional<ProgramTime> timeOf(const ProgramTimeline& timeline, const WorkOrder& order);

}  // namespace warpwalk::ui

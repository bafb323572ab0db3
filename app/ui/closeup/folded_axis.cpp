#include "ui/closeup/folded_axis.hpp"

#include <algorithm>

namespace warpwalk::ui {
namespace {

/// Adds an index unless it is there already or would not fit. Returns whether it was added.
bool addIfItFits(std::set<int64_t>& shown, int64_t index, AxisRoom room) {
  if (!shown.insert(index).second) return false;
  if (shown.size() == 1 || room.holds(shown)) return true;
  shown.erase(index);
  return false;
}

/// Lets each run of indices grow by one at both ends, again and again, until the room is full.
void addNeighbours(std::set<int64_t>& shown, Interval neighbours, AxisRoom room) {
  if (shown.empty() && !neighbours.isEmpty()) shown.insert(neighbours.first);
  for (bool grew = true; grew;) {
    grew = false;
    for (const int64_t index : std::set<int64_t>(shown)) {
      for (const int64_t next : {index + 1, index - 1}) {
        if (neighbours.holds(next) && addIfItFits(shown, next, room)) grew = true;
      }
    }
  }
}

std::set<int64_t> chooseIndices(std::span<const int64_t> first, const FoldedAxis::Wishes& wishes, AxisRoom room) {
  std::set<int64_t> shown;
  for (const int64_t index : first) addIfItFits(shown, index, room);
  for (const int64_t index : wishes.wanted) addIfItFits(shown, index, room);
  addNeighbours(shown, wishes.neighbours, room);
  return shown;
}

}  // namespace

bool AxisRoom::holds(const std::set<int64_t>& indices) const {
  constexpr float kRounding = 0.01F;
  float length = 0;
  std::optional<int64_t> previous;
  for (const int64_t index : indices) {
    const int64_t leftOut = previous ? index - *previous - 1 : 0;
    length += 1 + (leftOut > 1 ? dots : static_cast<float>(leftOut));
    previous = index;
  }
  return length <= cells + kRounding;
}

FoldedAxis::FoldedAxis(const Wishes& wishes, AxisRoom room) {
  std::set<int64_t> shown = chooseIndices({}, wishes, room);
  if (!std::ranges::all_of(wishes.required, [&](int64_t index) { return shown.contains(index); })) {
    shown = chooseIndices(wishes.required, wishes, room);
  }

  // A single index between two others stands for itself, since dots would save nothing.
  for (const int64_t index : shown) {
    if (!slots_.empty() && index > slots_.back().indices.last + 1) {
      const Interval between{slots_.back().indices.last + 1, index - 1};
      slots_.push_back({between, length(), between.size() > 1 ? room.dots : 1});
    }
    slots_.push_back({{index, index}, length()});
  }
}

const FoldedAxis::Slot* FoldedAxis::slotOf(int64_t index) const {
  const auto slot = std::ranges::lower_bound(slots_, index, {}, [](const Slot& each) { return each.indices.last; });
  return slot != slots_.end() && slot->indices.holds(index) ? &*slot : nullptr;
}

}  // namespace warpwalk::ui

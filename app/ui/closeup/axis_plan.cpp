#include "ui/closeup/axis_plan.hpp"

#include <algorithm>

namespace warpwalk::ui {

AxisPlan::AxisPlan(std::vector<Demand> demands, AxisRoom room) : demands_(std::move(demands)) {
  std::ranges::stable_sort(demands_, {}, &Demand::step);

  std::set<int64_t> ofPhase;
  for (auto first = demands_.begin(); first != demands_.end();) {
    const auto end = std::ranges::upper_bound(first, demands_.end(), first->step, {}, &Demand::step);
    const size_t before = ofPhase.size();
    for (auto demand = first; demand != end; ++demand) ofPhase.insert(demand->index);

    if (phaseStarts_.empty() || (ofPhase.size() > before && !room.holds(ofPhase))) {
      phaseStarts_.push_back(first - demands_.begin());
      ofPhase.clear();
      for (auto demand = first; demand != end; ++demand) ofPhase.insert(demand->index);
      overflows_ = overflows_ || !room.holds(ofPhase);
    }
    first = end;
  }
}

std::vector<int64_t> AxisPlan::wantedAt(uint32_t step) const {
  if (demands_.empty()) return {};

  // The first phase also covers the steps before it.
  const auto stepOf = [this](size_t start) { return demands_[start].step; };
  const auto next = std::ranges::upper_bound(phaseStarts_.begin() + 1, phaseStarts_.end(), step, {}, stepOf);
  const size_t end = next == phaseStarts_.end() ? demands_.size() : *next;

  std::set<std::pair<uint32_t, int64_t>> ranked;
  for (size_t index = *std::prev(next); index < end; ++index) {
    ranked.emplace(demands_[index].rank, demands_[index].index);
  }
  std::vector<int64_t> wanted;
  for (const auto& [rank, index] : ranked) wanted.push_back(index);
  return wanted;
}

}  // namespace warpwalk::ui

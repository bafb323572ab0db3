#include "ui/timeline/timeline_chart.hpp"
#include "ui/timeline/timeline_times.hpp"

#include <algorithm>

namespace warpwalk::ui {
namespace {

/// More boxes than this are too many to take in, even where they fit.
constexpr size_t kMostBoxes = 96;

/// Pinned memory gets no row, since it never leaves the host, and neither does a variable that nothing uses.
std::vector<TimelineRow> bufferRowsOf(const ProgramTimeline& timeline, const TimelineChart& chart,
                                      const ChartWish& wish) {
  std::set<uint32_t> used;
  std::set<uint32_t> usedInView;
  std::set<uint32_t> kept;
  for (const TimelineBox& box : chart.layout.boxes) {
    for (const uint32_t item : box.items) {
      for (const BufferUse& use : timeline.items[item].uses) {
        if (timeline.buffers[use.buffer].kind == TimelineBuffer::Kind::Pinned) continue;
        used.insert(use.buffer);
        if (!box.piece.isFold() && chart.shows(box)) usedInView.insert(use.buffer);
        if (wish.kept.contains(item) && kept.size() + 1 < wish.bufferRows) kept.insert(use.buffer);
      }
    }
  }

  // If they do not all fit, the first to go are those that only folded items use.
  const std::vector<uint32_t> buffers(used.begin(), used.end());
  const bool keepsThoseInView = buffers.size() > wish.bufferRows && usedInView.size() < wish.bufferRows;
  return keepsThoseInView ? foldRows(buffers, usedInView, 0) : foldRows(buffers, kept, wish.bufferRows);
}

/// Widens the boxes in proportion to their times, as far as there is room. A box is never narrower than its words.
TimelineLayout layOutInTime(const ProgramTimeline& timeline, const WorkOrder& order, const TimelinePieces& pieces,
                            const ChartWish& wish, const MeasureBox& measure) {
  constexpr int kHalvings = 9;
  /// Where there is room to spare, some of it is left for the picture to grow into, words and all.
  constexpr float kSpareGrowth = 1.15F;

  TimelineLayout best = layOutTimeline(timeline, order, pieces, wish.pair, measure);
  double longest = 0;
  for (const TimelineBox& box : best.boxes) longest = std::max(longest, millisecondsOf(timeline, box.items));
  if (longest == 0) return best;

  // Search for the width of the box that takes longest.
  const float room = best.width * 2 < wish.width ? wish.width / kSpareGrowth : wish.width;
  float fitting = 0;
  float step = room;
  for (int halving = 0; halving < kHalvings; ++halving) {
    step /= 2;
    TimelineLayout tried = layOutTimeline(timeline, order, pieces, wish.pair, [&](const TimelineBox& box) {
      return std::max(measure(box),
                      (fitting + step) * static_cast<float>(millisecondsOf(timeline, box.items) / longest));
    });
    if (tried.width > room) continue;
    fitting += step;
    best = std::move(tried);
  }
  return best;
}

}  // namespace

bool TimelineChart::shows(const TimelineBox& box) const {
  return std::ranges::any_of(box.lanes, [&](uint32_t lane) { return !laneRows[rowOfLane[lane]].isFold(); });
}

std::vector<uint32_t> usedLanes(const ProgramTimeline& timeline, const WorkOrder& order) {
  std::set<uint32_t> lanes{0};
  for (uint32_t item = 0; item < order.size(); ++item) lanes.insert(timeline.items[item].lane);
  return {lanes.begin(), lanes.end()};
}

TimelineChart chartOf(const ProgramTimeline& timeline, const WorkOrder& order, const ChartWish& wish,
                      const MeasureBox& measure) {
  std::set<uint32_t> keptLanes;
  for (const uint32_t item : wish.kept) keptLanes.insert(timeline.items[item].lane);
  TimelineChart chart{foldRows(usedLanes(timeline, order), keptLanes, wish.laneRows)};
  chart.rowOfLane.assign(timeline.lanes.size(), kNone);
  std::set<uint32_t> foldedLanes;
  for (uint32_t row = 0; row < chart.laneRows.size(); ++row) {
    const std::vector<uint32_t>& lanes = chart.laneRows[row].members;
    for (const uint32_t lane : lanes) chart.rowOfLane[lane] = row;
    if (chart.laneRows[row].isFold()) foldedLanes.insert(lanes.begin(), lanes.end());
  }

  // The folds do not depend on which are open, so that opening one never closes another.
  const auto fits = [&](const TimelinePieces& tried) {
    return tried.size() <= kMostBoxes && layOutTimeline(timeline, order, tried, wish.pair, measure).width <= wish.width;
  };
  const TimelineFolder folder(timeline, order.size(), wish.kept, foldedLanes);
  TimelinePieces unstretched = folder.withCallsFolded();
  for (const auto drawn : {TimelineFolder::Passes::FirstAndLast, TimelineFolder::Passes::First}) {
    if (!fits(unstretched)) unstretched = folder.withLoopsFolded(drawn);
  }
  TimelinePieces pieces = unstretched;
  for (size_t spared = std::min(unstretched.size(), kMostBoxes); spared > 0 && !fits(pieces);) {
    spared -= spared / 16 + 1;
    pieces = folder.withStretchesFolded(unstretched, spared);
  }

  pieces = folder.withOpened(pieces, unstretched, wish.opened);
  chart.layout = layOutInTime(timeline, order, pieces, wish, measure);
  chart.spans = whereaboutsOf(timeline, order, chart.layout);
  chart.bufferRows = bufferRowsOf(timeline, chart, wish);
  return chart;
}

}  // namespace warpwalk::ui

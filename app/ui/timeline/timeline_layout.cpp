#include "ui/timeline/timeline_layout.hpp"
#include "ui/timeline/timeline_times.hpp"

#include <algorithm>

namespace warpwalk::ui {
namespace {

constexpr float kBoxGap = 5;
/// The host moves on by this much when it asks for work, so that the order of asking shows.
constexpr float kAskingStep = 6;
/// A wait ends this far after what it waits for, which leaves room for the arrow.
constexpr float kWaitOverhang = 16;
/// An unordered pair overlaps by this much, or else by the whole of one box.
constexpr float kLeastOverlap = 70;

TimelineBox boxFor(const ProgramTimeline& timeline, const TimelinePiece& piece, std::vector<uint32_t> items) {
  std::set<uint32_t> lanes;
  if (piece.kind == TimelinePiece::Kind::Unlisted) lanes.insert(0);
  for (const uint32_t item : items) {
    lanes.insert(timeline.items[item].lane);
    if (piece.isFold() && timeline.items[item].blocksHost) lanes.insert(0);
  }
  return {piece, std::move(items), {lanes.begin(), lanes.end()}};
}

/// Makes the boxes in the order in which they can be placed. Whatever comes after the pair's first item is put off
/// until its second, since only then is it known how far the first must reach.
std::vector<TimelineBox> boxesFor(const ProgramTimeline& timeline, const WorkOrder& order, const TimelinePieces& pieces,
                                  std::optional<UnorderedPair> pair) {
  std::vector<TimelineBox> boxes;
  std::vector<TimelineBox> putOff;
  for (const TimelinePiece& piece : pieces) {
    std::vector<uint32_t> now;
    std::vector<uint32_t> later;
    for (uint32_t item = piece.first; item < piece.end; ++item) {
      const bool mustWait = pair && item < pair->second && order.precedes(pair->first, item);
      (mustWait ? later : now).push_back(item);
    }

    if (!now.empty() || later.empty()) boxes.push_back(boxFor(timeline, piece, std::move(now)));
    if (!later.empty()) putOff.push_back(boxFor(timeline, piece, std::move(later)));
    if (pair && piece.end > pair->second) {
      std::ranges::move(putOff, std::back_inserter(boxes));
      putOff.clear();
    }
  }
  return boxes;
}

/// Places the boxes one after the other, and follows how far the host has come.
class BoxPlacer {
 public:
  BoxPlacer(const ProgramTimeline& timeline, const WorkOrder& order, const TimelineLayout& layout)
      : timeline_(timeline), order_(order), layout_(layout) {}

  /// Gives a box its place, after all that its items wait for. It may have to wait for its engine too.
  void place(TimelineBox& box, float width, bool waitsForEngine) {
    const bool onlyHost = box.lanes.back() == 0;
    const TimelineItem::Engine engine = box.piece.kind == TimelinePiece::Kind::Item && waitsForEngine
                                            ? timeline_.items[box.piece.first].engine
                                            : TimelineItem::Engine::None;
    box.left = std::max(host_, engineEnds_[engine]);
    float awaitedEnd = 0;
    for (const uint32_t item : box.items) {
      box.left = std::max(box.left, endOf(order_.previousInLane(item), box, kBoxGap));
      for (const uint32_t awaited : order_.awaitedBy(item)) {
        if (onlyHost && isHostWaiting(timeline_.items[item])) {
          awaitedEnd = std::max(awaitedEnd, endOf(awaited, box, kWaitOverhang));
        } else {
          box.left = std::max(box.left, endOf(awaited, box, kBoxGap));
        }
      }
    }
    box.right = std::max(box.left + width, awaitedEnd);
    if (engine != TimelineItem::Engine::None) engineEnds_[engine] = box.right + kBoxGap;
  }

  /// Moves the host past a box that has its final extent.
  void pass(TimelineBox& box) {
    const bool blocks = box.piece.kind == TimelinePiece::Kind::Item && timeline_.items[box.piece.first].blocksHost;
    if (blocks && box.lanes[0] != 0) box.hostWaitsFrom = host_;
    host_ = blocks || box.lanes[0] == 0 ? box.right + kBoxGap : host_ + kAskingStep;
  }

 private:
  /// Returns the end of an item's box plus a gap, or 0 if there is no such item or it is within `waiter`.
  [[nodiscard]] float endOf(uint32_t item, const TimelineBox& waiter, float gap) const {
    if (item == kNone) return 0;
    const TimelineBox& box = layout_.boxes[layout_.boxOfItem[item]];
    return &box == &waiter ? 0 : box.right + gap;
  }

  const ProgramTimeline& timeline_;
  const WorkOrder& order_;
  const TimelineLayout& layout_;
  float host_ = 0;
  ByEngine<float> engineEnds_;
};

void noteNextBoxes(const WorkOrder& order, TimelineLayout& layout) {
  for (uint32_t item = 0; item < order.size(); ++item) {
    const uint32_t previous = order.previousInLane(item);
    if (previous == kNone || layout.boxOfItem[previous] == layout.boxOfItem[item]) continue;
    const float left = layout.boxes[layout.boxOfItem[item]].left;
    std::optional<float>& next = layout.boxes[layout.boxOfItem[previous]].nextLeft;
    next = std::min(next.value_or(left), left);
  }
}

std::vector<TimelineArrow> arrowsOf(const ProgramTimeline& timeline, const WorkOrder& order,
                                    const TimelineLayout& layout) {
  std::set<TimelineArrow> arrows;
  for (uint32_t item = 0; item < order.size(); ++item) {
    // The waits of a fold that is in several lanes are left out with its items.
    const uint32_t to = layout.boxOfItem[item];
    if (layout.boxes[to].lanes.size() > 1) continue;
    const TimelineItem& waiter = timeline.items[item];
    for (const uint32_t awaited : order.awaitedBy(item)) {
      const uint32_t from = layout.boxOfItem[awaited];
      arrows.insert({from, to, timeline.items[awaited].lane, waiter.lane, isHostWaiting(waiter)});
    }
  }
  return {arrows.begin(), arrows.end()};
}

}  // namespace

TimelineLayout layOutTimeline(const ProgramTimeline& timeline, const WorkOrder& order, const TimelinePieces& pieces,
                              std::optional<UnorderedPair> pair, const MeasureBox& measure) {
  if (pair && order.precedes(pair->first, pair->second)) pair.reset();
  TimelineLayout layout{boxesFor(timeline, order, pieces, pair), std::vector<uint32_t>(order.size())};
  for (uint32_t index = 0; index < layout.boxes.size(); ++index) {
    for (const uint32_t item : layout.boxes[index].items) layout.boxOfItem[item] = index;
  }

  BoxPlacer placer(timeline, order, layout);
  for (TimelineBox& box : layout.boxes) {
    // An unordered pair must be seen to overlap, even if the card happens to do one after the other.
    placer.place(box, measure(box), !pair);
    if (pair && &box == &layout.boxes[layout.boxOfItem[pair->second]]) {
      TimelineBox& other = layout.boxes[layout.boxOfItem[pair->first]];
      box.right = std::max(box.right, std::min(other.left + kLeastOverlap, other.right));
      other.right = std::max(other.right, std::min(box.left + kLeastOverlap, box.right));
    }
    placer.pass(box);
    layout.width = std::max(layout.width, box.right);
  }

  noteNextBoxes(order, layout);
  layout.arrows = arrowsOf(timeline, order, layout);
  return layout;
}

float TimelineLayout::middleOf(UnorderedPair pair) const {
  const TimelineBox& one = boxes[boxOfItem[pair.first]];
  const TimelineBox& other = boxes[boxOfItem[pair.second]];
  return (std::max(one.left, other.left) + std::min(one.right, other.right)) / 2;
}

}  // namespace warpwalk::ui

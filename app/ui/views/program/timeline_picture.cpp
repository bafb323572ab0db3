#include "ui/views/program/timeline_picture.hpp"

#include <fmt/format.h>

#include <cmath>

#include "ui/timeline/timeline_words.hpp"

namespace warpwalk::ui {
namespace {

// The heights of the rows, with their gaps. Rows grow from the least to the most if there is room.
constexpr float kLeastLanePitch = 46;
constexpr float kMostLanePitch = 78;
constexpr float kLeastBufferPitch = 22;
constexpr float kMostBufferPitch = 31;
constexpr float kBoxHeightForText = 42;  ///< In a higher box, the words grow too.
constexpr float kLinkRowHeight = 22;
constexpr float kBufferHeadingHeight = 22;
/// The marks around a box need this much room at the picture's edges.
constexpr float kMarkRoom = 9;

constexpr size_t kFewestLaneRows = 5;
constexpr size_t kFewestBufferRows = 3;
constexpr size_t kMostBufferRows = 6;

/// The room after the last box, for where the data is at the end.
constexpr float kEndRoom = 52;
constexpr float kMostStretch = 1.7F;
constexpr float kScrollForANotch = 120;

size_t rowsThatFit(float height, float pitch) { return static_cast<size_t>(std::max(height / pitch, 0.0F)); }

float widthForBoxes(float plotWidth) { return plotWidth - kMarkRoom - kEndRoom; }

}  // namespace

TimelinePicture::TimelinePicture(std::shared_ptr<const Recording> recording)
    : recording_(std::move(recording)),
      timeline_(recording_->program().timeline),
      order_(timeline_),
      marks_(*recording_, order_),
      laneCount_(usedLanes(timeline_, order_).size()) {}

void TimelinePicture::closeFolds() {
  opened_.clear();
  showsAllLanes_ = false;
  showsAllBuffers_ = false;
}

const Finding* TimelinePicture::toldFinding(const Walk& walk) const {
  if (walk.shownFinding() != nullptr) return walk.shownFinding();
  return recording_->hasErrors() || recording_->hasWarnings() ? recording_->findings.data() : nullptr;
}

const Finding* TimelinePicture::linkedFinding(const Walk& walk) const {
  const auto hasPair = [&](const Finding& finding) { return marks_.pairOf(finding).has_value(); };
  if (const Finding* shown = walk.shownFinding()) return hasPair(*shown) ? shown : nullptr;
  const auto first = std::ranges::find_if(recording_->findings, hasPair);
  return first != recording_->findings.end() ? &*first : nullptr;
}

uint32_t TimelinePicture::selectedBox(const Walk& walk) const {
  const std::vector<uint32_t>& boxOfItem = chart_.layout.boxOfItem;
  return walk.pickedItem() < boxOfItem.size() ? boxOfItem[walk.pickedItem()] : kNone;
}

std::string TimelinePicture::sentenceFor(const Walk& walk, uint32_t box, bool pointedAt) const {
  if (box != kNone) {
    const TimelineBox& described = chart_.layout.boxes[box];
    const bool isItem = described.piece.kind == TimelinePiece::Kind::Item;
    std::string text = describeBox(timeline_, order_, described);
    if (described.piece.isFold() || (isItem && timeline_.items[described.piece.first].launch != kNone)) {
      text += pointedAt ? " A click opens it." : " Enter opens it.";
    }
    return text;
  }

  const Finding* finding = toldFinding(walk);
  if (finding == nullptr) return describeOverlap(timeline_, order_) + describeTime(timeline_, order_);
  const bool inMarkedLaunch = finding->timelineItems.empty() && !marks_.itemsOf(*finding).empty();
  return inMarkedLaunch ? "A launch is marked with “!”. " + finding->message() : finding->message();
}

void TimelinePicture::updateChart(const Canvas& canvas, Rect room, const Finding* linked) {
  if (smallestText_ != canvas.smallestText) {
    smallestText_ = canvas.smallestText;
    namesWidth_ = widthOfNames(canvas, timeline_);
    itemWidths_.assign(order_.size(), 0);
    wish_.reset();
  }

  // The lanes come first, and the buffers get the height that is left.
  const float height = room.height - kMarkRoom - kBufferHeadingHeight - (linked != nullptr ? kLinkRowHeight : 0);
  const float leastForBuffers = real(std::min(timeline_.buffers.size(), kFewestBufferRows)) * kLeastBufferPitch;
  const size_t laneRows = std::max(rowsThatFit(height - leastForBuffers, kLeastLanePitch), kFewestLaneRows);
  const float forBuffers = height - real(std::min(laneCount_, laneRows)) * kLeastLanePitch;
  const size_t bufferRows = std::clamp(rowsThatFit(forBuffers, kLeastBufferPitch), kFewestBufferRows, kMostBufferRows);

  ChartWish wish{.width = widthForBoxes(room.width - namesWidth_ - kTightGap),
                 .laneRows = showsAllLanes_ ? laneCount_ : laneRows,
                 .bufferRows = showsAllBuffers_ ? timeline_.buffers.size() : bufferRows,
                 .kept = marks_.kept(),
                 .pair = linked != nullptr ? marks_.pairOf(*linked) : std::nullopt,
                 .opened = opened_};
  if (wish_ == wish) return;

  chart_ = chartOf(timeline_, order_, wish, [&](const TimelineBox& box) {
    if (box.piece.kind != TimelinePiece::Kind::Item) return widthOfBox(canvas, timeline_, box);
    float& width = itemWidths_[box.piece.first];
    if (width == 0) width = widthOfBox(canvas, timeline_, box);
    return width;
  });
  wish_ = std::move(wish);
}

float TimelinePicture::scrollRange(float plotWidth) const {
  return std::max(chart_.layout.width - widthForBoxes(plotWidth), 0.0F);
}

TimelineGeometry TimelinePicture::arrange(const Canvas& canvas, Rect& room) const {
  const float lanes = real(chart_.laneRows.size());
  const float buffers = real(chart_.bufferRows.size());
  const float fixed = kMarkRoom + (wish_->pair ? kLinkRowHeight : 0) + (buffers > 0 ? kBufferHeadingHeight : 0);
  const float least = lanes * kLeastLanePitch + buffers * kLeastBufferPitch;
  const float most = lanes * kMostLanePitch + buffers * kMostBufferPitch;
  const float growth = std::clamp((room.height - 1 - fixed - least) / (most - least), 0.0F, 1.0F);

  TimelineGeometry geometry;
  Rect rest = room;
  geometry.names = rest.takeLeft(namesWidth_, kTightGap);
  geometry.plot = rest;
  geometry.origin = rest.x + kMarkRoom - scroll_;
  geometry.stretch = std::clamp(widthForBoxes(rest.width) / chart_.layout.width, 1.0F, kMostStretch);

  // The words about a pair go below the upper of its two rows, and if they can, to the right of its line.
  uint32_t linkedRow = kNone;
  if (const std::optional<UnorderedPair>& pair = wish_->pair) {
    linkedRow = std::min(chart_.rowOfLane[timeline_.items[pair->first].lane],
                         chart_.rowOfLane[timeline_.items[pair->second].lane]);
    const float roomForLine = rest.width - kMarkRoom - widthOfPairWords(canvas);
    geometry.stretch = std::clamp(roomForLine / chart_.layout.middleOf(*pair), 1.0F, geometry.stretch);
  }

  rest.takeTop(kMarkRoom);
  geometry.laneGap = std::lerp(10.0F, 24.0F, growth);
  const float boxHeight = std::lerp(kLeastLanePitch, kMostLanePitch, growth) - geometry.laneGap;
  geometry.textScale = std::max(std::min(geometry.stretch, boxHeight / kBoxHeightForText), 1.0F);
  for (uint32_t row = 0; row < chart_.laneRows.size(); ++row) {
    geometry.laneRows.push_back(rest.takeTop(boxHeight));
    const Rect gap = rest.takeTop(geometry.laneGap + (row == linkedRow ? kLinkRowHeight : 0));
    if (row == linkedRow) geometry.linkRow = gap;
  }

  if (buffers > 0) geometry.bufferHeading = {room.x, rest.takeTop(kBufferHeadingHeight).y - 2, room.width, 20};
  for (size_t row = 0; row < chart_.bufferRows.size(); ++row) {
    geometry.bufferRows.push_back(rest.takeTop(std::lerp(kLeastBufferPitch, kMostBufferPitch, growth) - 3, 3));
  }

  geometry.plot.height = rest.y - room.y;
  room.takeTop(geometry.plot.height);
  return geometry;
}

void TimelinePicture::reveal(Frame& frame, const TimelineScene& scene) {
  const Walk& walk = frame.walk;
  uint32_t item = walk.pickedItem() != revealedItem_ ? walk.pickedItem() : kNone;
  if (walk.shownFinding() != nullptr && revealedVisit_ != walk.findingVisits()) {
    const std::vector<uint32_t> items = marks_.itemsOf(*walk.shownFinding());
    if (!items.empty()) item = items.back();
  }
  revealedItem_ = walk.pickedItem();
  revealedVisit_ = walk.findingVisits();
  if (item >= order_.size()) return;

  const std::vector<Rect> rects = scene.rectsOf(chart_.layout.boxes[chart_.layout.boxOfItem[item]]);
  if (rects.empty()) return;
  const Rect plot = scene.geometry.plot;
  if (rects[0].x < plot.x || rects[0].right() > plot.right()) scroll_ += rects[0].centre().x - plot.centre().x;
  frame.canvas.scrollIntoView(rects[0], ScrollTarget::NearestEdge);
  frame.unsettled = true;
}

void TimelinePicture::takeScrolling(const Canvas& canvas, Rect plot, bool scrollsDown) {
  const Input& input = canvas.input();
  if (canvas.control(plot, "timeline background").held) scroll_ -= input.mouse.movement.x;
  if (canvas.pointer() && (!scrollsDown || input.holds(Modifier::Shift))) {
    scroll_ -= input.mouse.wheel * kScrollForANotch;
  }
}

void TimelinePicture::drawScrollBar(const Canvas& canvas, Rect track) {
  const float range = scrollRange(track.width);
  if (range == 0) return;
  const float width = std::max(track.width * track.width / (track.width + range), 30.0F);
  const Interaction use = canvas.control(track.inset(0, -4), "timeline scroll bar");
  if (use.held) scroll_ = range * (canvas.input().mouse.position.x - track.x - width / 2) / (track.width - width);

  const float left = track.x + (track.width - width) * std::clamp(scroll_ / range, 0.0F, 1.0F);
  canvas.fill(track, canvas.theme.well, kChipRadius);
  canvas.fill({left, track.y, width, track.height}, use.hovered ? canvas.theme.faint : canvas.theme.line, kChipRadius);
}

void TimelinePicture::select(const TimelineBox& box, Walk& walk) const {
  if (!box.items.empty()) walk.pickItem(box.items[0]);
}

void TimelinePicture::activate(const TimelineBox& box, Walk& walk) {
  select(box, walk);
  if (box.piece.isFold()) opened_.insert(box.piece);
  if (box.piece.kind != TimelinePiece::Kind::Item) return;
  if (const uint32_t launch = timeline_.items[box.piece.first].launch; launch != kNone) walk.openLaunch(launch);
}

TimelinePicture::Pointed TimelinePicture::takePointer(const TimelineScene& scene, Walk& walk) {
  Pointed pointed;
  const Rect visible = scene.geometry.plot.intersection(scene.canvas.clipRect());
  for (uint32_t index = 0; index < chart_.layout.boxes.size(); ++index) {
    const TimelineBox& box = chart_.layout.boxes[index];
    const float left = scene.geometry.xOf(box.hostWaitsFrom.value_or(box.left));
    if (left > visible.right() || scene.geometry.xOf(box.right) < visible.x) continue;

    // The host's wait stands for the work that it waits for. It comes first, since tests find the last of a name.
    std::vector<Rect> rects = scene.rectsOf(box);
    if (box.hostWaitsFrom) rects.insert(rects.begin(), scene.rectOfWait(box));
    const bool isItem = box.piece.kind == TimelinePiece::Kind::Item;
    const std::string name = fmt::format("{} {}", isItem ? "item" : "fold", box.piece.first);
    for (size_t part = 0; part < rects.size(); ++part) {
      const Rect rect = rects[part].intersection(visible);
      if (rect.isEmpty()) continue;
      const Interaction use =
          scene.canvas.control(rect, name, static_cast<int>(part * chart_.layout.boxes.size() + index));
      if (use.hovered) pointed.box = index;
      if (use.hovered && !box.items.empty()) pointed.place = timeline_.items[box.items[0]].place;
      if (use.clicked) activate(box, walk);
    }
  }

  takePointerOnRows(scene, pointed);
  return pointed;
}

void TimelinePicture::takePointerOnRows(const TimelineScene& scene, Pointed& pointed) {
  const Canvas& canvas = scene.canvas;
  const TimelineGeometry& geometry = scene.geometry;
  const auto isPointedAt = [&](Rect rect) { return canvas.pointer() && rect.contains(*canvas.pointer()); };
  const auto takeFold = [&](Rect row, const char* noun, bool& showsAll) {
    const Rect whole{geometry.names.x, row.y, row.right() - geometry.names.x, row.height};
    const Interaction use = canvas.control(whole, fmt::format("more {}", noun));
    if (use.hovered) pointed.sentence = fmt::format("A click shows all the {}.", noun);
    if (use.clicked) showsAll = true;
  };

  for (size_t row = 0; row < chart_.laneRows.size(); ++row) {
    if (chart_.laneRows[row].isFold()) {
      takeFold(geometry.laneRows[row], "streams", showsAllLanes_);
    } else if (isPointedAt(geometry.nameOf(geometry.laneRows[row]))) {
      pointed.sentence = describeLane(timeline_.lanes[chart_.laneRows[row].members[0]]);
    }
  }

  for (size_t row = 0; row < chart_.bufferRows.size(); ++row) {
    if (chart_.bufferRows[row].isFold()) {
      takeFold(geometry.bufferRows[row], "buffers", showsAllBuffers_);
      continue;
    }
    const uint32_t buffer = chart_.bufferRows[row].members[0];
    for (const DataSpan& span : chart_.spans[buffer]) {
      if (!isPointedAt(scene.rectOf(span, row))) continue;
      pointed.sentence = describeSpan(timeline_, buffer, span);
      if (span.cause != kNone) pointed.place = timeline_.items[span.cause].place;
    }
  }
}

std::string TimelinePicture::draw(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const Finding* linked = linkedFinding(walk);
  const float scrollBefore = scroll_;
  const Mouse& mouse = canvas.input().mouse;
  if (mouse.movement != Point{} || mouse.pressed) keysLead_ = false;
  Pointed pointed;
  Rect plot;

  canvas.scrolling(rect, "timeline", [&](Rect& room) {
    updateChart(canvas, room, linked);
    scroll_ = std::clamp(scroll_, 0.0F, scrollRange(room.width - namesWidth_ - kTightGap));
    const TimelineGeometry geometry = arrange(canvas, room);
    plot = geometry.plot;

    TimelineScene scene{canvas, timeline_, order_, marks_, chart_, geometry, linked, walk.shownFinding()};
    pointed = takePointer(scene, walk);
    if (keysLead_) pointed = {};
    scene.focus = pointed.box != kNone ? pointed.box : selectedBox(walk);
    paintTimeline(scene);
    reveal(frame, scene);
    takeScrolling(canvas, plot, room.height < 0);
  });
  drawScrollBar(canvas, {plot.x, rect.bottom() - 6, plot.width, 6});
  frame.unsettled = frame.unsettled || scroll_ != scrollBefore || wish_->opened != opened_;

  // The source is drawn before the stage, so it follows in the next frame.
  if (walk.pointedPlace != pointed.place) frame.unsettled = true;
  walk.pointedPlace = pointed.place;
  if (!pointed.sentence.empty()) return pointed.sentence;
  return sentenceFor(walk, pointed.box != kNone ? pointed.box : selectedBox(walk), pointed.box != kNone);
}

const TimelineBox* TimelinePicture::boxInNextRow(const TimelineBox& from, int step) const {
  const auto rowOf = [&](const TimelineBox& box) { return static_cast<int>(chart_.rowOfLane[box.lanes[0]]); };
  const TimelineBox* nearest = nullptr;
  std::pair<int, float> least;
  for (const TimelineBox& box : chart_.layout.boxes) {
    const std::pair distance{(rowOf(box) - rowOf(from)) * step,
                             std::abs(box.left + box.right - from.left - from.right)};
    if (distance.first <= 0 || box.items.empty() || !chart_.shows(box)) continue;
    if (nearest != nullptr && distance >= least) continue;
    nearest = &box;
    least = distance;
  }
  return nearest;
}

const TimelineBox* TimelinePicture::boxForKey(const Input& input, uint32_t selected) const {
  const bool up = input.pressed(Key::Up);
  const bool down = input.pressed(Key::Down);
  if (selected != kNone && (up || down)) return boxInNextRow(chart_.layout.boxes[selected], up ? -1 : 1);

  const bool forward = input.pressed(Key::Right) || down || input.pressed(Key::Home);
  if (!forward && !input.pressed(Key::Left) && !up && !input.pressed(Key::End)) return nullptr;
  const bool fromEdge = selected == kNone || input.pressed(Key::Home) || input.pressed(Key::End);

  // Right and Left follow the order in which the host asked for the work.
  const TimelineBox* found = nullptr;
  const auto comesFirst = [&](const TimelineBox& one, const TimelineBox& other) {
    return forward ? one.items[0] < other.items[0] : one.items[0] > other.items[0];
  };
  for (const TimelineBox& box : chart_.layout.boxes) {
    if (box.items.empty() || !chart_.shows(box)) continue;
    if (!fromEdge && !comesFirst(chart_.layout.boxes[selected], box)) continue;
    if (found == nullptr || comesFirst(box, *found)) found = &box;
  }
  return found;
}

void TimelinePicture::takeKeys(const Input& input, Walk& walk) {
  const uint32_t selected = selectedBox(walk);
  if (const TimelineBox* box = boxForKey(input, selected)) {
    select(*box, walk);
    keysLead_ = true;
  }
  if (input.pressedAfresh(Key::Enter) && selected != kNone) activate(chart_.layout.boxes[selected], walk);
  if (input.pressed(Key::F)) closeFolds();
  if (input.pressed(Key::A)) {
    showsAllLanes_ = true;
    showsAllBuffers_ = true;
  }
  if (input.pressed(Key::Escape)) {
    if (selected == kNone) walk.hideFinding();
    walk.pickItem(kNone);
  }
}

}  // namespace warpwalk::ui

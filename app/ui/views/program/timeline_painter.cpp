#include "ui/views/program/timeline_painter.hpp"

#include <cmath>

#include "base/text.hpp"
#include "ui/scene/scene_painters.hpp"
#include "ui/timeline/timeline_words.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kBoxPadding = 7;
constexpr float kNarrowestBox = 52;
constexpr float kWidestLabel = 230;
/// An arrow meets a box this far from its corner.
constexpr float kArrowInset = 9;
constexpr float kArrowHead = 7;
constexpr const char* kUnorderedWords = "nothing orders these two";

constexpr TextStyle kBoxTitle{Face::Code, kNoteText, 0, Align::Centre};
constexpr TextStyle kBoxDetail{Face::Plain, kIndexText, 0, Align::Centre};
constexpr TextStyle kPairWords{Face::Bold, kSecondaryText};
constexpr TextStyle kLaneName{Face::Plain, kSecondaryText};
constexpr TextStyle kBufferName{Face::Code, kNoteText};

TextStyle inColour(TextStyle style, Colour colour) {
  style.colour = colour;
  return style;
}

/// Returns nothing for an item that does no work of its own.
std::optional<Colour> colourOfWork(const Theme& theme, TimelineItem::Kind kind) {
  switch (kind) {
    case TimelineItem::Kind::Launch: return theme.blocks[0];
    case TimelineItem::Kind::LibraryCall: return theme.blocks[4];
    case TimelineItem::Kind::Download: return theme.blocks[1];
    case TimelineItem::Kind::Upload: return theme.blocks[2];
    case TimelineItem::Kind::HostFunction:
    case TimelineItem::Kind::HostRead:
    case TimelineItem::Kind::HostWrite:
    case TimelineItem::Kind::ReadClock: return theme.blocks[3];
    case TimelineItem::Kind::Copy:
    case TimelineItem::Kind::Set: return theme.blocks[5];
    default: return std::nullopt;
  }
}

/// Returns the part of a rectangle that is not scrolled away sideways.
Rect partInPlot(const TimelineScene& scene, Rect rect) {
  return rect.intersection({scene.geometry.plot.x, rect.y, scene.geometry.plot.width, rect.height});
}

bool isInView(const TimelineScene& scene, Rect row) { return row.overlaps(scene.canvas.clipRect()); }

void paintDashes(const Canvas& canvas, Point from, Point to, Colour colour, float thickness) {
  constexpr float kDashLength = 5;
  const Point along = to - from;
  const int pieces = 2 * std::max(static_cast<int>(std::hypot(along.x, along.y) / (2 * kDashLength)), 1) + 1;
  const auto at = [&](int piece) { return from + along * (static_cast<float>(piece) / static_cast<float>(pieces)); };
  for (int piece = 0; piece < pieces; piece += 2) canvas.line(at(piece), at(piece + 1), colour, thickness);
}

// The lanes.

void paintBoxLabel(const TimelineScene& scene, Rect rect, const BoxLabel& label, Colour title, Colour detail) {
  const Canvas& canvas = scene.canvas;
  const Rect visible = partInPlot(scene, rect);
  const bool isWhole = visible.width > rect.width - 1;
  const auto paintLine = [&](float offset, const std::string& words, TextStyle style) {
    style.size = std::floor(style.size * scene.geometry.textScale);
    const Rect line{visible.x + 3, rect.centre().y + offset * scene.geometry.textScale - 9, visible.width - 6, 18};
    if (isWhole || canvas.widthOf(words, style) <= line.width) canvas.text(line, words, style);
  };

  paintLine(label.detail.empty() ? 0 : -8, label.title, inColour(kBoxTitle, title));
  paintLine(9, label.detail, inColour(kBoxDetail, detail));
}

/// Draws the host's wait for a call such as cudaMemcpy, above the work itself.
void paintHostsWait(const TimelineScene& scene, const TimelineBox& box) {
  const Canvas& canvas = scene.canvas;
  const Rect rect = scene.rectOfWait(box);
  if (partInPlot(scene, rect).isEmpty()) return;

  BoxLabel label{"waits", scene.timeline.items[box.piece.first].function};
  if (canvas.widthOf(label.detail, kBoxDetail) * scene.geometry.textScale > rect.width - 6) label.detail.clear();
  canvas.fill(rect, canvas.theme.control, kRowRadius);
  paintBoxLabel(scene, rect, label, canvas.theme.text, canvas.theme.soft);
}

void paintBox(const TimelineScene& scene, const TimelineBox& box) {
  const Canvas& canvas = scene.canvas;
  const Theme& theme = canvas.theme;
  const TimelinePiece::Kind kind = box.piece.kind;
  const bool leavesOut = kind != TimelinePiece::Kind::Item && kind != TimelinePiece::Kind::Calls;
  const std::optional<Colour> colour = kind == TimelinePiece::Kind::Item
                                           ? colourOfWork(theme, scene.timeline.items[box.piece.first].kind)
                                           : std::nullopt;

  BoxLabel label = labelOf(scene.timeline, box);
  for (const Rect rect : scene.rectsOf(box)) {
    canvas.fill(rect, colour.value_or(leavesOut ? theme.panel : theme.control), kRowRadius);
    if (leavesOut) canvas.outline(rect, theme.line, kRowRadius);
    paintBoxLabel(scene, rect, label, colour ? theme.ink : theme.text, colour ? theme.ink : theme.soft);
    label = {"· · ·", ""};
  }
}

/// Draws one bar for all the work of the streams that are folded away.
void paintFoldedLanes(const TimelineScene& scene, uint32_t row) {
  float left = scene.chart.layout.width;
  float right = 0;
  size_t items = 0;
  for (const TimelineBox& box : scene.chart.layout.boxes) {
    for (const uint32_t item : box.items) {
      if (scene.chart.rowOfLane[scene.timeline.items[item].lane] != row) continue;
      left = std::min(left, box.left);
      right = std::max(right, box.right);
      ++items;
    }
  }

  const Theme& theme = scene.canvas.theme;
  const Rect rect = scene.geometry.across(scene.geometry.laneRows[row], left, right);
  scene.canvas.fill(rect, theme.panel, kRowRadius);
  scene.canvas.outline(rect, theme.line, kRowRadius);
  paintBoxLabel(scene, rect, {"… " + grouped(items), "steps"}, theme.text, theme.soft);
}

/// Draws a line from the end of what is waited for to what waits. It follows the lane if that is free, and otherwise
/// runs between two lanes.
void paintWaitArrow(const TimelineScene& scene, const TimelineArrow& arrow, Colour colour, float thickness) {
  const TimelineGeometry& geometry = scene.geometry;
  const uint32_t fromRow = scene.chart.rowOfLane[arrow.fromLane];
  const uint32_t toRow = scene.chart.rowOfLane[arrow.toLane];
  if (fromRow == toRow) return;

  const TimelineBox& waiter = scene.chart.layout.boxes[arrow.to];
  const TimelineBox& awaited = scene.chart.layout.boxes[arrow.from];
  const float startX = geometry.xOf(awaited.right) - kArrowInset;
  const float tipX = arrow.toEnd ? geometry.xOf(waiter.right) - kArrowInset : geometry.xOf(waiter.left) + kArrowInset;
  if (tipX < geometry.plot.x || startX > geometry.plot.right()) return;

  const float down = toRow > fromRow ? 1 : -1;
  const Rect from = geometry.laneRows[fromRow];
  const Rect to = geometry.laneRows[toRow];
  const float startY = from.centre().y + down * from.height / 2;
  const float turnY = startY + down * std::clamp(geometry.laneGap - kArrowHead - 2, 2.0F, geometry.laneGap / 2);
  const Point tip{tipX, to.centre().y - down * to.height / 2};
  const Point base{tipX, tip.y - down * kArrowHead};
  const float laneY = from.centre().y;
  if (!awaited.nextLeft || geometry.xOf(*awaited.nextLeft) > tipX + 2 || scene.chart.laneRows[fromRow].isFold()) {
    scene.canvas.stroke(std::array{Point{startX + kArrowInset, laneY}, Point{tipX, laneY}, base}, colour, thickness);
  } else {
    scene.canvas.stroke(std::array{Point{startX, startY}, Point{startX, turnY}, Point{tipX, turnY}, base}, colour,
                        thickness);
  }
  scene.canvas.triangle(tip, base + Point{down * -5, 0}, base + Point{down * 5, 0}, colour);
}

/// Rings a box that a finding is about, and puts an exclamation mark on its corner.
void paintFindingMark(const TimelineScene& scene, Rect rect, const Finding& finding) {
  const Canvas& canvas = scene.canvas;
  const Colour colour = severityColour(canvas.theme, finding);
  canvas.outline(rect, canvas.theme.panel, kRowRadius, 2);
  canvas.outline(rect.inset(-2), colour, kButtonRadius, &finding == scene.shown ? 3 : 2);

  const Point corner{rect.right() - 3, rect.y + 1};
  if (corner.x < scene.geometry.plot.x || corner.x + 9 > scene.geometry.plot.right()) return;
  canvas.surface().circle(corner, 9, colour);
  canvas.text({corner.x - 9, corner.y - 9, 18, 18}, "!", {Face::Bold, kCaptionText, canvas.theme.panel, Align::Centre});
}

/// Marks the box if it has a finding, if it is in focus, or if it may overlap with the one that is.
void paintBoxMarks(const TimelineScene& scene, uint32_t index) {
  const std::vector<TimelineBox>& boxes = scene.chart.layout.boxes;
  const TimelineBox& box = boxes[index];
  const bool isItem = box.piece.kind == TimelinePiece::Kind::Item;
  const bool itemInFocus = scene.focus != kNone && boxes[scene.focus].piece.kind == TimelinePiece::Kind::Item;
  const bool overlaps =
      itemInFocus && std::ranges::any_of(box.items, [&](uint32_t item) {
        return isWork(scene.timeline.items[item]) && scene.order.mayOverlap(boxes[scene.focus].piece.first, item);
      });

  const Finding* finding = isItem ? scene.marks.findingAt(box.piece.first) : nullptr;
  for (const Rect rect : scene.rectsOf(box)) {
    const Rect ring = rect.inset(finding != nullptr ? -5 : -2);
    if (index == scene.focus) scene.canvas.outline(ring, scene.canvas.theme.text, kButtonRadius, 2.5F);
    if (overlaps) {
      scene.canvas.dashedOutline(ring.intersection(scene.geometry.plot.inset(-8)), scene.canvas.theme.text);
    }
    if (finding != nullptr) paintFindingMark(scene, rect, *finding);
  }
}

/// Draws a dashed line between the two ends of a missing synchronisation, where they overlap.
void paintUnorderedPair(const TimelineScene& scene, UnorderedPair pair) {
  const Canvas& canvas = scene.canvas;
  const TimelineLayout& layout = scene.chart.layout;
  Rect upper = scene.rectsOf(layout.boxes[layout.boxOfItem[pair.first]])[0];
  Rect lower = scene.rectsOf(layout.boxes[layout.boxOfItem[pair.second]])[0];
  if (lower.y < upper.y) std::swap(upper, lower);

  const Colour colour = severityColour(canvas.theme, *scene.linked);
  const float x = scene.geometry.xOf(layout.middleOf(pair));
  const Rect plot = scene.geometry.plot;
  if (x < plot.x || x > plot.right()) return;
  paintDashes(canvas, {x, upper.bottom() + 2}, {x, lower.y - 2}, colour, 2.5F);

  const TextStyle style = inColour(kPairWords, colour);
  const float width = canvas.widthOf(kUnorderedWords, style);
  const float left = x + kSectionGap + width <= plot.right() ? x + kSectionGap : x - kSectionGap - width;
  canvas.label({left, scene.geometry.linkRow.y, width + 1, scene.geometry.linkRow.height}, kUnorderedWords, style,
               canvas.theme.panel);
}

void paintLanes(const TimelineScene& scene) {
  const Canvas& canvas = scene.canvas;
  const TimelineGeometry& geometry = scene.geometry;
  const TimelineLayout& layout = scene.chart.layout;
  for (const Rect row : geometry.laneRows) {
    canvas.line({row.x, row.centre().y}, {row.right(), row.centre().y}, canvas.theme.control, 1.5F);
  }
  for (const TimelineArrow& arrow : layout.arrows) paintWaitArrow(scene, arrow, canvas.theme.faint, 1.5F);
  for (const TimelineArrow& arrow : layout.arrows) {
    if (arrow.to == scene.focus) paintWaitArrow(scene, arrow, canvas.theme.text, 2.5F);
  }

  std::vector<uint32_t> inView;
  for (uint32_t index = 0; index < layout.boxes.size(); ++index) {
    const TimelineBox& box = layout.boxes[index];
    if (box.hostWaitsFrom) paintHostsWait(scene, box);
    if (geometry.xOf(box.right) < geometry.plot.x || geometry.xOf(box.left) > geometry.plot.right()) continue;
    paintBox(scene, box);
    inView.push_back(index);
  }
  for (uint32_t row = 0; row < scene.chart.laneRows.size(); ++row) {
    if (scene.chart.laneRows[row].isFold()) paintFoldedLanes(scene, row);
  }

  for (const uint32_t index : inView) paintBoxMarks(scene, index);
  if (scene.linked != nullptr) paintUnorderedPair(scene, *scene.marks.pairOf(*scene.linked));
}

// The buffers.

std::optional<Colour> colourOfData(const Theme& theme, Whereabouts where) {
  switch (where) {
    case Whereabouts::Device: return theme.blocks[0];
    case Whereabouts::PartlyBack: return theme.blocks[1];
    case Whereabouts::Both: return theme.blocks[2];
    case Whereabouts::Managed: return theme.blocks[3];
    default: return std::nullopt;
  }
}

/// Returns the finding that says that what a span holds is never read, or null if there is none.
const Finding* unreadResultIn(const TimelineScene& scene, const DataSpan& span) {
  const Finding* finding = span.unreadWriter != kNone ? scene.marks.findingAt(span.unreadWriter) : nullptr;
  return finding != nullptr && finding->kind == FindingKind::UnreadResult ? finding : nullptr;
}

/// Returns the finding that says that a buffer leaks, or null if there is none.
const Finding* leakOf(const TimelineScene& scene, const std::vector<DataSpan>& spans) {
  if (spans.empty() || spans[0].cause == kNone || spans.back().where == Whereabouts::Freed) return nullptr;
  const Finding* finding = scene.marks.findingAt(spans[0].cause);
  return finding != nullptr && finding->kind == FindingKind::Leak ? finding : nullptr;
}

/// `leak` is null unless this is the last span of a buffer that leaks.
void paintDataSpan(const TimelineScene& scene, const DataSpan& span, size_t row, const Finding* leak) {
  const Canvas& canvas = scene.canvas;
  const Theme& theme = canvas.theme;
  const Rect rect = scene.rectOf(span, row);
  if (rect.isEmpty()) return;

  const std::optional<Colour> colour = colourOfData(theme, span.where);
  if (colour) canvas.fill(rect, mix(theme.panel, *colour, 0.3F), kChipRadius);
  if (span.where == Whereabouts::Unset && rect.width > 8) canvas.dashedOutline(rect, theme.line);

  auto [label, shortLabel] = labelsOf(span.where);
  TextStyle style{Face::Plain, kCaptionText, colour ? theme.text : theme.faint, Align::Centre};
  if (span.where == Whereabouts::Freed) style.align = Align::Left;
  const Finding* unread = unreadResultIn(scene, span);
  if (const Finding* finding = unread != nullptr ? unread : leak) {
    canvas.outline(rect, severityColour(theme, *finding), kChipRadius, 2);
    label = unread != nullptr ? "never copied back" : "never freed";
    shortLabel = unread != nullptr ? "unread" : "leaks";
    style.face = Face::Bold;
  }
  if (!canvas.textIfFits(rect.inset(4, 0), label, style, kLabelText)) {
    canvas.textIfFits(rect.inset(4, 0), shortLabel, style, kLabelText);
  }
}

void paintBuffers(const TimelineScene& scene) {
  for (size_t row = 0; row < scene.chart.bufferRows.size(); ++row) {
    if (scene.chart.bufferRows[row].isFold() || !isInView(scene, scene.geometry.bufferRows[row])) continue;
    const std::vector<DataSpan>& spans = scene.chart.spans[scene.chart.bufferRows[row].members[0]];
    for (const DataSpan& span : spans) {
      paintDataSpan(scene, span, row, &span == &spans.back() ? leakOf(scene, spans) : nullptr);
    }
  }
}

void paintRowNames(const TimelineScene& scene) {
  const Canvas& canvas = scene.canvas;
  const TimelineGeometry& geometry = scene.geometry;
  const auto paintFold = [&](Rect row, const TimelineRow& fold, const char* noun) {
    canvas.text(geometry.nameOf(row), "… " + counted(fold.members.size(), noun),
                {Face::Plain, kNoteText, canvas.theme.keyword}, kIndexText);
  };

  for (size_t row = 0; row < scene.chart.laneRows.size(); ++row) {
    const TimelineRow& lanes = scene.chart.laneRows[row];
    if (!isInView(scene, geometry.laneRows[row])) continue;
    if (lanes.isFold()) {
      paintFold(geometry.laneRows[row], lanes, "stream");
      continue;
    }
    const TimelineLane& lane = scene.timeline.lanes[lanes.members[0]];
    Rect rect = geometry.nameOf(geometry.laneRows[row]);
    if (lane.kind == TimelineLane::Kind::NonBlockingStream) {
      canvas.text(rect.takeBottom(rect.height / 2 - 2), "non-blocking", {Face::Plain, kIndexText, canvas.theme.faint});
    }
    canvas.text(rect, lane.name, inColour(kLaneName, canvas.theme.soft), kIndexText);
  }

  if (scene.chart.bufferRows.empty()) return;
  canvas.text(geometry.bufferHeading, "WHERE THE NEWEST DATA IS", {Face::Bold, kLabelText, canvas.theme.faint});
  for (size_t row = 0; row < scene.chart.bufferRows.size(); ++row) {
    const TimelineRow& buffers = scene.chart.bufferRows[row];
    if (!isInView(scene, geometry.bufferRows[row])) continue;
    if (buffers.isFold()) {
      paintFold(geometry.bufferRows[row], buffers, "buffer");
    } else {
      canvas.text(geometry.nameOf(geometry.bufferRows[row]), nameOf(scene.timeline.buffers[buffers.members[0]]),
                  inColour(kBufferName, canvas.theme.soft), kShrunkText);
    }
  }
}

}  // namespace

std::vector<Rect> TimelineScene::rectsOf(const TimelineBox& box) const {
  std::set<uint32_t> rows;
  for (const uint32_t lane : box.lanes) {
    if (!chart.laneRows[chart.rowOfLane[lane]].isFold()) rows.insert(chart.rowOfLane[lane]);
  }

  std::vector<Rect> rects;
  for (const uint32_t row : rows) {
    const Rect rect = geometry.across(geometry.laneRows[row], box.left, box.right);
    if (rows.contains(row - 1)) {
      rects.back().height = rect.bottom() - rects.back().y;
    } else {
      rects.push_back(rect);
    }
  }
  return rects;
}

Rect TimelineScene::rectOfWait(const TimelineBox& box) const {
  return geometry.across(geometry.laneRows[0], *box.hostWaitsFrom, box.right);
}

Rect TimelineScene::rectOf(const DataSpan& span, size_t row) const {
  const float left = std::max(geometry.xOf(span.left) + 2, geometry.plot.x);
  const float right = std::min(geometry.xOf(span.right), geometry.plot.right());
  return {left, geometry.bufferRows[row].y, right - left, geometry.bufferRows[row].height};
}

float widthOfBox(const Canvas& canvas, const ProgramTimeline& timeline, const TimelineBox& box) {
  const BoxLabel label = labelOf(timeline, box);
  const float words = std::max(canvas.widthOf(label.title, kBoxTitle), canvas.widthOf(label.detail, kBoxDetail));
  return std::max(std::min(words, kWidestLabel) + 2 * kBoxPadding, kNarrowestBox);
}

float widthOfPairWords(const Canvas& canvas) { return canvas.widthOf(kUnorderedWords, kPairWords) + kSectionGap + 1; }

float widthOfNames(const Canvas& canvas, const ProgramTimeline& timeline) {
  constexpr float kNarrowestNames = 104;
  constexpr float kWidestNames = 170;
  float width = kNarrowestNames;
  for (const TimelineLane& lane : timeline.lanes) width = std::max(width, canvas.widthOf(lane.name, kLaneName));
  for (const TimelineBuffer& buffer : timeline.buffers) {
    width = std::max(width, canvas.widthOf(nameOf(buffer), kBufferName));
  }
  return std::min(width, kWidestNames);
}

void paintTimeline(const TimelineScene& scene) {
  paintRowNames(scene);
  scene.canvas.clipped(scene.geometry.plot, [&] {
    paintLanes(scene);
    paintBuffers(scene);
  });
}

}  // namespace warpwalk::ui

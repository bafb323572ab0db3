#include "ui/panels/pane_layout.hpp"

#include <numeric>

namespace warpwalk::ui {
namespace {

constexpr float kUsualInspectorWidth = 284;
/// The wide editor's share of the window, which holds lines of 100 letters.
constexpr float kWideEditorShare = 0.56F;
constexpr float kLowestSource = 110;
constexpr float kLowestStage = 200;

// Shares of the left column's height.
constexpr float kMostLessonShare = 0.41F;
constexpr float kMostErrorShare = 0.35F;
constexpr float kStackedInspectorShare = 0.4F;
/// Panes that were not dragged leave the source this much, if it has the lines for it.
constexpr float kSourcesDue = 0.34F;

/// The order of the left column, from the top.
constexpr std::array kStackedPanes{Pane::Lesson, Pane::Source, Pane::Inspector, Pane::Findings};

/// Returns the size to which the pane was dragged, out of `whole`, or else `usual`.
float sizeOfPane(const Panes& panes, Pane pane, float whole, float usual) {
  return panes.share[pane] > 0 ? static_cast<float>(panes.share[pane]) * whole : usual;
}

/// Takes a strip and a gap from the room, unless the strip has no height.
Rect takeTopIfAny(Rect& room, float height) { return height > 0 ? room.takeTop(height, kPaneGap) : Rect{}; }
Rect takeBottomIfAny(Rect& room, float height) { return height > 0 ? room.takeBottom(height, kPaneGap) : Rect{}; }

/// Returns the heights that the column's panes ask for, out of `whole`. The source asks only for its least.
ByPane<float> askedHeights(const Panes& panes, const PaneNeeds& needs, const ByPane<bool>& stacked, float whole) {
  ByPane<float> heights;
  if (stacked[Pane::Source]) heights[Pane::Source] = kLowestSource;
  if (stacked[Pane::Inspector]) heights[Pane::Inspector] = whole * kStackedInspectorShare;
  if (stacked[Pane::Lesson]) {
    const float usual = std::min(needs.lessonHeight, whole * kMostLessonShare);
    heights[Pane::Lesson] = sizeOfPane(panes, Pane::Lesson, whole, usual);
  }
  if (!stacked[Pane::Findings]) return heights;

  // The findings are given in full only with room that the source does not need.
  const float left = whole - heights[Pane::Lesson] - heights[Pane::Inspector];
  const float source = stacked[Pane::Source] ? std::max(needs.sourceHeight, kLowestSource) : 0;
  const float least =
      std::min(needs.leastFindingsHeight, std::max(left - std::min(source, whole * kSourcesDue), 2 * kLowestPane));
  const bool fitsInFull = needs.fullFindingsHeight <= left - source;
  heights[Pane::Findings] = sizeOfPane(panes, Pane::Findings, whole, fitsInFull ? needs.fullFindingsHeight : least);
  return heights;
}

/// Stacks the column's panes in `layout.stack`, which they fill.
void stackPanes(const Panes& panes, const PaneNeeds& needs, const ByPane<bool>& stacked, PaneLayout& layout) {
  Rect room = layout.stack;
  ByPane<float> heights = askedHeights(panes, needs, stacked, room.height);
  const auto count = static_cast<float>(std::ranges::count(stacked.values, true));
  const float available = room.height - kPaneGap * (count - 1);
  const float asked = std::accumulate(heights.values.begin(), heights.values.end(), 0.0F);

  if (asked > available) {
    for (float& height : heights.values) height *= available / asked;
  } else {
    constexpr std::array kTakers{Pane::Source, Pane::Inspector, Pane::Findings, Pane::Lesson};
    const auto taker = std::ranges::find_if(kTakers, [&](Pane pane) { return stacked[pane]; });
    if (taker != kTakers.end()) heights[*taker] += available - asked;
  }

  for (const Pane pane : kStackedPanes) {
    if (stacked[pane]) layout.panes[pane] = room.takeTop(heights[pane], kPaneGap);
  }
}

float widthOfColumn(const Panes& panes, const PaneNeeds& needs, float whole) {
  const float dragged = sizeOfPane(panes, Pane::Source, whole, needs.columnWidth);
  const float wanted = panes.wideEditor ? std::max(whole * kWideEditorShare, dragged) : dragged;
  return std::max(std::min(wanted, whole - kPaneGap - kNarrowestStage), kNarrowestColumn);
}

void fillColumn(const Panes& panes, const PaneNeeds& needs, const ByPane<bool>& stacked, PaneLayout& layout) {
  Rect room = layout.column;
  layout.aboveColumn = takeTopIfAny(room, needs.aboveColumn);
  layout.belowColumn = takeBottomIfAny(room, needs.belowColumn);
  layout.error = takeBottomIfAny(room, std::min(needs.errorHeight, room.height * kMostErrorShare));
  layout.stack = room;
  stackPanes(panes, needs, stacked, layout);
}

}  // namespace

bool isWanted(PaneUse use, Showing showing) {
  switch (use) {
    case PaneUse::OnDemand: return showing == Showing::Always;
    case PaneUse::Useful: return showing != Showing::Never;
    case PaneUse::Needed: return true;
    case PaneUse::None: break;
  }
  return false;
}

bool takesTurns(Rect room) { return room.width < kNarrowestColumn + kPaneGap + kNarrowestStage; }

PaneLayout arrangePanes(const Panes& panes, const PaneNeeds& needs, Rect room) {
  PaneLayout layout{.room = room};
  ByPane<bool> wanted;
  for (const Pane pane : protocol::kPanes) wanted[pane] = isWanted(needs.use[pane], panes.showing[pane]);

  const bool hasColumn = wanted[Pane::Lesson] || wanted[Pane::Source] || wanted[Pane::Findings];
  layout.column = {room.x - kPaneGap, room.y, 0, room.height};
  if (hasColumn) layout.column = room.takeLeft(widthOfColumn(panes, needs, room.width), kPaneGap);
  if (!hasColumn) layout.aboveColumn = takeTopIfAny(room, needs.aboveColumn);
  if (needs.tabsHeight > 0) layout.tabs = room.takeTop(needs.tabsHeight, 4);

  // Without room beside the stage, the inspector takes the findings' place in the column.
  const float spare = room.width - kPaneGap - kNarrowestStage;
  layout.inspectorInColumn = hasColumn && spare < kNarrowestInspector;
  ByPane<bool> stacked = wanted;
  stacked[Pane::Console] = false;
  stacked[Pane::Inspector] = wanted[Pane::Inspector] && layout.inspectorInColumn;
  if (stacked[Pane::Inspector] && panes.showing[Pane::Findings] != Showing::Always) stacked[Pane::Findings] = false;
  if (hasColumn) fillColumn(panes, needs, stacked, layout);

  if (wanted[Pane::Inspector] && !layout.inspectorInColumn) {
    const float width = sizeOfPane(panes, Pane::Inspector, layout.room.width, kUsualInspectorWidth);
    layout.panes[Pane::Inspector] = room.takeRight(std::max(std::min(width, spare), kNarrowestInspector), kPaneGap);
  }

  if (!hasColumn) layout.error = takeBottomIfAny(room, std::min(needs.errorHeight, room.height * kMostErrorShare));
  layout.middle = room;
  if (wanted[Pane::Console]) {
    const float height = sizeOfPane(panes, Pane::Console, room.height, room.height * needs.consoleShare);
    layout.panes[Pane::Console] =
        room.takeBottom(std::max(std::min(height, room.height - kLowestStage), kLowestPane), kPaneGap);
  }
  layout.stage = room;
  return layout;
}

PaneLayout arrangeInTurns(std::optional<Pane> front, const PaneNeeds& needs, Rect room) {
  PaneLayout layout{.room = room};
  layout.tabs = room.takeTop(needs.tabsHeight, 4);
  if (!front) {
    layout.stage = room;
    return layout;
  }

  if (front == Pane::Source) {
    layout.error = takeBottomIfAny(room, std::min(needs.errorHeight, room.height * kMostErrorShare));
  } else if (front == Pane::Lesson) {
    layout.aboveColumn = takeTopIfAny(room, needs.aboveColumn);
  }
  layout.panes[*front] = room;
  return layout;
}

}  // namespace warpwalk::ui

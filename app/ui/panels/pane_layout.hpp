#pragma once

#include <optional>

#include "protocol/panes.hpp"
#include "ui/widgets/geometry.hpp"

// Shares the window out between the picture and the panes. It draws nothing.
namespace warpwalk::ui {

using protocol::ByPane;
using protocol::Pane;
using protocol::Panes;
using protocol::Showing;

inline constexpr float kPaneGap = 6;
/// Every view fits this width. Panes give way before the stage gets narrower.
inline constexpr float kNarrowestStage = 640;
inline constexpr float kNarrowestColumn = 320;
inline constexpr float kNarrowestInspector = 250;
inline constexpr float kLowestPane = 64;

/// What a pane has to show at the moment.
enum class PaneUse : uint8_t {
  None,      ///< Nothing, so it is left out even if the user wants it.
  OnDemand,  ///< It is shown if the user asks for it.
  Useful,    ///< It is shown unless the user has hidden it.
  Needed     ///< The user cannot go on without it, so it is shown even if it was hidden.
};

/// What the panes' contents ask for. A height of 0 means that there is no such thing.
struct PaneNeeds {
  ByPane<PaneUse> use;
  float columnWidth = 0;
  float lessonHeight = 0;
  float sourceHeight = 0;
  float leastFindingsHeight = 0;  ///< Enough for the verdict, and for the first finding if there is one.
  float fullFindingsHeight = 0;
  float consoleShare = 0;
  float errorHeight = 0;
  float tabsHeight = 0;
  float aboveColumn = 0;  ///< The height of the playlist's bar.
  float belowColumn = 0;  ///< The height of the hint for newcomers.
};

/// Where everything goes. What is not shown has an empty rectangle.
struct PaneLayout {
  ByPane<Rect> panes;
  Rect tabs;
  Rect stage;
  Rect error;
  Rect aboveColumn;
  Rect belowColumn;

  Rect room;    ///< All that was shared out.
  Rect column;  ///< The left column. While it is hidden, it has no width and lies a gap to the left of the room.
  Rect stack;   ///< The part of the column that its panes share.
  Rect middle;  ///< What the stage and the console share.
  bool inspectorInColumn = false;  ///< There was no room for a column of its own.

  [[nodiscard]] bool shows(Pane pane) const { return !panes[pane].isEmpty(); }
};

/// Whether a pane is to be shown, by what it has to show and by the user's choice.
bool isWanted(PaneUse use, Showing showing);
/// Whether the room is so narrow that the picture and the panes must take turns.
bool takesTurns(Rect room);

/// Puts the lesson, the source and the findings in a column at the left, the inspector at the right, and the console
/// below the stage.
PaneLayout arrangePanes(const Panes& panes, const PaneNeeds& needs, Rect room);
/// Gives all the room below a row of tabs to the pane in front, or else to the stage.
PaneLayout arrangeInTurns(std::optional<Pane> front, const PaneNeeds& needs, Rect room);

}  // namespace warpwalk::ui

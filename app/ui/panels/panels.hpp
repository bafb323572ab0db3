#pragma once

#include "ui/panels/lesson_menu.hpp"
#include "ui/views/frame.hpp"

// The panels that remember little or nothing.
namespace warpwalk::ui {

/// The menus, the title, the launch's controls and the device. Takes as much as it needs from the top of `room`.
/// Returns the place that it leaves for the View menu.
Rect drawTopBar(Frame& frame, LessonMenu& lessons, Rect& room);
/// The same with no menus. Returns whether its button for leaving was clicked.
bool drawPresentingBar(Frame& frame, LessonMenu& lessons, Rect& room);
/// Which stop of the open playlist this is, with buttons to walk and to change it.
void drawPlaylistBar(Frame& frame, Rect rect);
void drawShortcuts(const Canvas& canvas, Rect room);
void drawFileMenu(Frame& frame, Rect button);
/// Opens what the clipboard holds as a kernel.
void pasteKernel(Surface& surface, Session& session);

/// Why the latest run failed, and fields for the constants that the code lacks.
void drawErrorPanel(Frame& frame, Rect rect);

void drawArgumentsPanel(Frame& frame, Rect rect);
/// A field for each of the kernel's template arguments, from the top of `room`.
void drawTemplateArguments(Frame& frame, Rect& room);

void drawFindingsPanel(Frame& frame, Rect rect);
/// A close-up of the finding that is shown, from the top of `room`.
void drawFindingStrip(Frame& frame, Rect& room);

inline constexpr const char* kOrdersHelp = "Run it again on the CPU in other orders, and compare the results (O)";
void drawOrdersView(Frame& frame, Rect room);
/// How the answer to an exercise does in each case.
void drawMarksView(Frame& frame, Rect room);

/// These take the room under the tabs of "Configurations", and `controls` is the room beside those.
void drawSweepView(Frame& frame, Rect controls, Rect room);
void drawLadderView(Frame& frame, Rect room);
void drawOccupancyView(Frame& frame, Rect controls, Rect room);

/// The step's sentence, the buttons and the timeline.
void drawTransportBar(Frame& frame, Rect rect);

}  // namespace warpwalk::ui

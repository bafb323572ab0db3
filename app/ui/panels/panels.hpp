#pragma once

#include "ui/panels/dialogs.hpp"
#include "ui/panels/lesson_menu.hpp"
#include "ui/state/guide.hpp"
#include "ui/views/frame.hpp"

// The panels that remember little or nothing.
namespace warpwalk::ui {

/// Draws the menus, the title, the launch's controls and the device, and takes as much as it needs from the top of
/// `room`. Returns the place that it leaves for the View menu.
Rect drawTopBar(Frame& frame, Session& session, const Guide& guide, Dialogs& dialogs, LessonMenu& lessons, Rect& room);
/// Draws the top bar of a presentation, which has no menus. Returns whether its button for leaving was clicked.
bool drawPresentingBar(Frame& frame, Session& session, const Guide& guide, LessonMenu& lessons, Rect& room);
void drawFileMenu(const Canvas& canvas, Session& session, Dialogs& dialogs, Rect button);
/// Opens what the clipboard holds as a kernel, or an empty editor if it does not look like CUDA.
void pasteKernel(Surface& surface, Navigator& navigator);

/// Says which stop of the open playlist this is, with buttons to walk through the playlist and to change it.
void drawPlaylistBar(const Canvas& canvas, PlaylistPlayer& player, Dialogs& dialogs, Rect rect);
/// Draws the list of keys.
void drawShortcuts(const Canvas& canvas, Rect room);

/// Draws the run's verdict, a card for each finding, and what was checked. There must be a recording.
void drawFindingsPanel(Frame& frame, const Target& target, const RunControl& runs, Rect rect);

/// Draws the step's sentence, the buttons for stepping, and the timeline.
void drawTransportBar(Frame& frame, const Target& target, const Guide& guide, Rect rect);

}  // namespace warpwalk::ui

#pragma once

#include "ui/panels/dialogs.hpp"
#include "ui/panels/lesson_menu.hpp"
#include "ui/state/guide.hpp"
#include "ui/views/frame.hpp"

// The panels that remember little or nothing.
namespace warpwalk::ui {

/// The places that the top bar leaves for the main window's own buttons.
struct TopBarPlaces {
  Rect view;
  Rect present;
};

/// Draws the menus, the title, the launch's controls and the device, and takes as much as it needs from the top of
/// `room`. A narrow window has the launch's controls only while they are `unfolded`, and a button for that.
TopBarPlaces drawTopBar(Frame& frame, Session& session, const Guide& guide, Dialogs& dialogs, LessonMenu& lessons,
                        bool& unfolded, Rect& room);
/// Draws the top bar of a presentation, which has no menus. Returns whether its button for leaving was clicked.
bool drawPresentingBar(Frame& frame, Session& session, const Guide& guide, LessonMenu& lessons, Rect& room);
void drawFileMenu(const Canvas& canvas, Session& session, Dialogs& dialogs, Rect button);
/// Opens what the clipboard holds as a kernel, or an empty editor if it does not look like CUDA.
void pasteKernel(Surface& surface, Navigator& navigator);

/// Returns the height that the open playlist's panel needs at this width. It is 0 if none is open, and in an export.
float playlistPanelHeight(const Canvas& canvas, const PlaylistPlayer& player, float width);
/// Draws the open playlist's stop with its caption, and on demand the list of all its stops.
void drawPlaylistPanel(Frame& frame, PlaylistPlayer& player, Dialogs& dialogs, Rect rect);
/// For an export. If the window is at a playlist's stop, writes its number and its caption across the top of `room`.
void paintStopCaption(const Canvas& canvas, const PlaylistPlayer& player, Rect& room);
/// Draws the list of keys, and takes its height from the top of `room`.
void drawShortcuts(const Canvas& canvas, Rect& room);

/// Draws the run's verdict, a card for each finding, and what was checked. There must be a recording.
void drawFindingsPanel(Frame& frame, const Target& target, const RunControl& runs, Rect rect);

struct FindingsHeights {
  float least = 0;  ///< For the first finding, or else for the verdict and the largest gap in what was checked.
  float full = 0;
};
/// Estimates the heights that suit the findings' panel at this width. There must be a recording.
FindingsHeights heightsOfFindings(const Canvas& canvas, const Walk& walk, const RunControl& runs, float width);

/// Draws the step's sentence, the buttons for stepping, and the timeline.
void drawTransportBar(Frame& frame, const Target& target, const Guide& guide, Rect rect);

}  // namespace warpwalk::ui

#pragma once

#include "ui/panels/dialogs.hpp"
#include "ui/panels/kernel_list.hpp"
#include "ui/panels/lesson_menu.hpp"
#include "ui/views/frame.hpp"

// The panels that remember little or nothing.
namespace warpwalk::ui {

/// The menus, the title, the launch's controls and the device. Takes as much as it needs from the top of `room`.
/// Returns the place that it leaves for the View menu.
Rect drawTopBar(Frame& frame, Dialogs& dialogs, LessonMenu& lessons, Rect& room);
/// The same with no menus. Returns whether its button for leaving was clicked.
bool drawPresentingBar(Frame& frame, LessonMenu& lessons, Rect& room);
/// Which stop of the open playlist this is, with buttons to walk and to change it.
void drawPlaylistBar(Frame& frame, Dialogs& dialogs, Rect rect);
void drawShortcuts(const Canvas& canvas, Rect room);
void drawFileMenu(Frame& frame, Dialogs& dialogs, Rect button);
/// Opens what the clipboard holds as a kernel.
void pasteKernel(Surface& surface, Session& session);

void drawArgumentsPanel(Frame& frame, Dialogs& dialogs, KernelList& kernels, Rect rect);
/// A field for each of the kernel's template arguments, from the top of `room`.
void drawTemplateArguments(Frame& frame, KernelList& kernels, Rect& room);

void drawFindingsPanel(Frame& frame, Rect rect);

/// The step's sentence, the buttons and the timeline.
void drawTransportBar(Frame& frame, Rect rect);

}  // namespace warpwalk::ui

#pragma once

#include "ui/panels/lesson_menu.hpp"
#include "ui/panels/source_panel.hpp"
#include "ui/views/program_console.hpp"
#include "ui/views/stage.hpp"

namespace warpwalk::ui {

/// The layout is this small, and so everything in it is large. At 1280x720, its smallest text has 20 pixels.
inline constexpr Point kPresentationSize{1024, 576};
inline constexpr float kSmallestPresentedText = kNoteText;

/// The window as a class sees it: the launch's controls, the stop's words, the source, the result, the picture and the
/// step's sentence. Returns whether it is to end.
bool drawPresentation(Frame& frame, LessonMenu& lessons, SourcePanel& source, Stage& stage, OutputPanel& output,
                      Rect room);

}  // namespace warpwalk::ui

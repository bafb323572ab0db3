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
/// step's sentence. It arranges the main window's own panels in another way.
class Presentation {
 public:
  Presentation(Session& session, Guide& guide, LessonMenu& lessons, SourcePanel& source, Stage& stage,
               OutputPanel& output)
      : session_(session), guide_(guide), lessons_(lessons), source_(source), stage_(stage), output_(output) {}

  /// Returns whether the user wants to stop presenting.
  bool draw(Frame& frame, Rect room) const;

 private:
  /// Draws the caption, the source and the result, one above the other.
  void drawSide(Frame& frame, Rect room) const;
  void drawSentence(const Frame& frame, const ViewTraits& view, Rect room) const;

  Session& session_;
  Guide& guide_;
  LessonMenu& lessons_;
  SourcePanel& source_;
  Stage& stage_;
  OutputPanel& output_;
};

}  // namespace warpwalk::ui

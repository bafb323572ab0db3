#pragma once

#include "ui/panels/inspector/inspector.hpp"
#include "ui/panels/lesson_menu.hpp"
#include "ui/panels/pane_controls.hpp"
#include "ui/panels/source_panel.hpp"
#include "ui/views/program/program_console.hpp"
#include "ui/views/stage.hpp"

namespace warpwalk::ui {

/// The layout is this small, and so everything in it is large. At 1280x720, its smallest text has 20 pixels.
inline constexpr Point kPresentationSize{1024, 576};
inline constexpr float kSmallestPresentedText = kNoteText;

/// The window as a class sees it: the launch's controls, the stop's words, the source, the result, the picture and the
/// step's sentence. It arranges the main window's own panels in another way.
class Presentation {
 public:
  struct Parts {
    Session& session;
    Guide& guide;
    LessonMenu& lessons;
    SourcePanel& source;
    Stage& stage;
    OutputPanel& output;
    Inspector& inspector;
    PaneControls& panes;
  };

  explicit Presentation(Parts parts);

  /// Says which panes have something to show. With `searches`, the user is typing into the inspector.
  [[nodiscard]] PaneNeeds needs(bool searches) const;
  /// Returns whether the user wants to stop presenting. Only a `live` frame has a button for the inspector.
  bool draw(Frame& frame, Rect room, bool searches, bool live) const;
  /// Writes the step's sentence and its number. There must be a launch.
  void drawSentence(const Frame& frame, Rect room) const;

 private:
  /// Draws the caption, the source, the inspector and the result, one above the other, as far as they are wanted.
  /// Notes in `layout` where they went.
  void drawSide(Frame& frame, const ByPane<bool>& wanted, Rect room, PaneLayout& layout) const;

  Session& session_;
  Guide& guide_;
  LessonMenu& lessons_;
  SourcePanel& source_;
  Stage& stage_;
  OutputPanel& output_;
  Inspector& inspector_;
  PaneControls& panes_;
};

}  // namespace warpwalk::ui

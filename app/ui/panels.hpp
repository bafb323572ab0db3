#pragma once

#include "lesson/catalogue.hpp"
#include "ui/canvas.hpp"
#include "ui/cell_looks.hpp"
#include "ui/highlight.hpp"
#include "ui/launch_controls.hpp"
#include "ui/session.hpp"

// The window's panels. Each draws into the rectangle that MainWindow gives it.
namespace warpwalk::ui {

/// What the panels share during one frame.
struct Frame {
  const Canvas& canvas;
  Session& session;
  const Highlight& highlight;  ///< From the previous frame's hover, or else the selected thread.
  Hover hover;                 ///< Set by the panel under the pointer.
  bool hovering = false;       ///< Whether `highlight` comes from a hover.
};

/// The lesson menu, the title, the launch's controls and the device.
class TopBar {
 public:
  /// Takes as much as it needs from the top of `room`.
  void draw(Frame& frame, Rect& room);
  void openLessons() { lessonsWanted_ = true; }
  /// Moves the keyboard to the next control.
  void editNext() { editControl(editing_ + 1); }
  [[nodiscard]] bool hasKeyboard() const { return editing_ != kNone || lessonsOpen_; }

 private:
  void editControl(uint32_t index);
  void drawLessons(Frame& frame, Rect button);
  void drawControl(Frame& frame, const LaunchControl& control, uint32_t index, Rect rect);
  void drawEditor(Frame& frame, const LaunchControl& control, Rect rect);

  std::vector<lesson::Lesson> lessons_ = lesson::listLessons();
  bool lessonsWanted_ = false;
  bool lessonsOpen_ = false;
  size_t lessonUnderKeys_ = 0;
  uint32_t editing_ = kNone;
  uint32_t framesEdited_ = 0;
  std::string draft_;
};

/// The lesson's text and its "try this" buttons, or what was guessed about the user's own kernel. Takes as much as it
/// needs from the top of `room`.
void drawLessonPanel(Frame& frame, Rect& room);

class SourcePanel {
 public:
  void draw(Frame& frame, Rect rect);

 private:
  std::pair<uint64_t, uint32_t> followed_;  ///< The version and the step that it last scrolled to.
};

/// The picture.
class SceneView {
 public:
  void draw(Frame& frame, Rect rect);

 private:
  static void drawHeader(Frame& frame, Rect& room);
  void drawPicture(Frame& frame, Rect& room);
  void followPointer(Frame& frame, Point point);

  std::optional<SceneLayout> layout_;
  std::pair<uint64_t, Point> laidOutFor_;
  std::vector<std::vector<CellLook>> looks_;
  uint32_t looksStep_ = kNone;
};

void drawThreadPanel(Frame& frame, Rect rect);
void drawFindingsPanel(Frame& frame, Rect rect);

/// The step's sentence, the buttons and the timeline.
class TransportBar {
 public:
  void draw(Frame& frame, Rect rect);

 private:
  std::string sentence_;
  std::pair<uint64_t, uint32_t> sentenceFor_;
};

}  // namespace warpwalk::ui

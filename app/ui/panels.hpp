#pragma once

#include "lesson/catalogue.hpp"
#include "ui/frame.hpp"
#include "ui/launch_controls.hpp"

// The panels that remember little or nothing.
namespace warpwalk::ui {

/// The menus, the title, the launch's controls and the device.
class TopBar {
 public:
  /// Takes as much as it needs from the top of `room`.
  void draw(Frame& frame, Rect& room);

 private:
  void drawLessons(Frame& frame, Rect button);

  std::vector<lesson::Lesson> lessons_ = lesson::listLessons();
};

inline constexpr const char* kLessonsMenu = "lessons";
/// Opens what the clipboard holds as a kernel.
void pasteKernel(Session& session);

/// The lesson's text and its "try this" buttons, or what was guessed about the user's own kernel. Takes as much as it
/// needs from the top of `room`.
void drawLessonPanel(Frame& frame, Rect& room);

/// Why the latest run failed, and fields for the constants that the code lacks.
void drawErrorPanel(Frame& frame, Rect rect);

void drawArgumentsPanel(Frame& frame, Rect rect);
/// A field for each of the kernel's template arguments, from the top of `room`.
void drawTemplateArguments(Frame& frame, Rect& room);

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

#pragma once

#include "ui/panels/dialogs.hpp"
#include "ui/views/frame.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {

/// The lessons by chapter, with how far the learner has come, and the teachers' folders.
class LessonMenu {
 public:
  explicit LessonMenu(Dialogs& dialogs) : dialogs_(dialogs) {}

  void draw(Frame& frame, Rect button);
  /// Without the button.
  void drawList(Frame& frame, Rect anchor);
  void open() { wanted_ = true; }

 private:
  void list(const Frame& frame);

  Dialogs& dialogs_;
  Menu menu_;
  bool wanted_ = false;
};

}  // namespace warpwalk::ui

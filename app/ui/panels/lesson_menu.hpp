#pragma once

#include "ui/panels/dialogs.hpp"
#include "ui/state/navigator.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {

/// Lists the lessons by chapter, with how far the learner has come in each, and then the teachers' folders.
class LessonMenu {
 public:
  LessonMenu(const Target& target, Navigator& navigator, Dialogs& dialogs)
      : target_(target), navigator_(navigator), dialogs_(dialogs) {}

  /// Draws the Lessons button, and the list if it is open.
  void draw(const Canvas& canvas, Rect button);
  /// Draws only the list, below `anchor`, if it is open.
  void drawList(const Canvas& canvas, Rect anchor);
  /// Opens the list as soon as no other popup is open.
  void open() { wantsToOpen_ = true; }

 private:
  void addLessons();
  void addTeachersItems();
  void choose(const std::string& id, const std::string& mistake);
  /// Adds a folder to the saved list of lesson folders, or takes it out, and opens the menu again.
  void setFolderListed(const std::filesystem::path& folder, bool listed);

  const Target& target_;
  Navigator& navigator_;
  Dialogs& dialogs_;

  Menu menu_;  ///< It is built on opening, since that reads every lesson's file.
  bool wantsToOpen_ = false;
};

}  // namespace warpwalk::ui

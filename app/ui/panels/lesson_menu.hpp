#pragma once

#include "ui/panels/dialogs.hpp"
#include "ui/state/navigator.hpp"
#include "ui/storage/progress.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {

/// Lists the lessons, with how far the learner has come in each. Typing searches them, and a column at the left narrows
/// them to a chapter or to the essentials.
class LessonMenu {
 public:
  LessonMenu(Target& target, Navigator& navigator, Dialogs& dialogs)
      : target_(target), navigator_(navigator), dialogs_(dialogs) {}

  /// Draws the Lessons button, and the list if it is open.
  void draw(const Canvas& canvas, Rect button);
  /// Draws only the list, below `anchor`, if it is open.
  void drawList(const Canvas& canvas, Rect anchor);
  /// Opens the list as soon as no other popup is open.
  void open() { wantsToOpen_ = true; }

 private:
  /// Edits the query with this frame's keys. Returns whether it changed.
  bool takeTyping(const Input& input);
  void paintQuery(const Canvas& canvas, Rect rect) const;
  /// Draws the column of paths and chapters. Returns whether another was chosen.
  bool drawChapters(const Canvas& canvas, Rect rect);

  [[nodiscard]] bool isListed(const lesson::Lesson& lesson) const;
  /// Fills in `menu_` with what the query and the column leave.
  void listItems();
  void addTeachersItems();
  void choose(const std::string& id, const std::string& mistake);
  /// Adds a folder to the saved list of lesson folders, or takes it out, and opens the menu again.
  void setFolderListed(const std::filesystem::path& folder, bool listed);

  Target& target_;
  Navigator& navigator_;
  Dialogs& dialogs_;

  // These are read on opening, since that takes every lesson's file.
  std::vector<lesson::Lesson> lessons_;
  std::map<std::string, Progress> progress_;

  std::string query_;
  std::optional<std::string> chapter_;  ///< Without one, the list has the whole of the target's path.
  Menu menu_;
  bool wantsToOpen_ = false;
  bool addedFolder_ = false;  ///< The list is to open on the folder that has just been added.
};

}  // namespace warpwalk::ui

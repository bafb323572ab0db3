#include "ui/panels/lesson_menu.hpp"

#include <cctype>

#include "base/error.hpp"
#include "lesson/catalogue.hpp"
#include "ui/storage/progress.hpp"

namespace warpwalk::ui {
namespace {

std::string inCapitals(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::toupper(c); });
  return text;
}

/// Says how far the learner has come in a lesson.
const char* noteOn(const lesson::Lesson& lesson, Progress progress) {
  if (!lesson.mistake.empty()) return "has a mistake";
  if (lesson.file.exercise) {
    if (progress.answeredRightly) return "passed";
    return progress.opened || progress.answered ? "begun" : "";
  }

  if (!progress.opened && !progress.toured && !progress.answered) return "";
  const bool tourDone = progress.toured || lesson.file.tour.empty();
  const bool predictionDone = progress.answeredRightly || !lesson.file.prediction;
  if (tourDone) return predictionDone ? "done" : "prediction to do";
  return progress.answeredRightly ? "tour to do" : "begun";
}

}  // namespace

void LessonMenu::choose(const std::string& id, const std::string& mistake) {
  if (!mistake.empty()) return dialogs_.tell("This lesson cannot be opened", mistake);
  navigator_.open(id);
}

void LessonMenu::addLessons() {
  std::map<std::string, Progress> progress = savedProgress();
  std::optional<std::string> chapter;
  for (const lesson::Lesson& lesson : lesson::listLessons()) {
    if (chapter != lesson.file.chapter) {
      chapter = lesson.file.chapter;
      menu_.items.push_back({.label = inCapitals(*chapter), .heading = true});
    }

    if (lesson.id == target_.request.target && lesson.mistake.empty()) menu_.current = menu_.items.size();
    menu_.items.push_back({.label = lesson.file.title,
                           .note = noteOn(lesson, progress[lesson.id]),
                           .action = [this, id = lesson.id, mistake = lesson.mistake] { choose(id, mistake); }});
  }
}

void LessonMenu::setFolderListed(const std::filesystem::path& folder, bool listed) {
  try {
    std::vector<std::filesystem::path> folders = lesson::savedLessonFolders();
    std::erase(folders, folder);
    if (listed) folders.push_back(folder);
    lesson::saveLessonFolders(folders);
    open();
  } catch (const Error& error) {
    dialogs_.tell("The list of folders was not saved", error.what());
  }
}

void LessonMenu::addTeachersItems() {
  menu_.items.push_back({.label = "FOR TEACHERS", .heading = true});
  const auto addFolder = [this] {
    dialogs_.chooseFolder([this](const std::filesystem::path& chosen) { setFolderListed(chosen, true); });
  };
  menu_.items.push_back({.label = "Add a folder of lessons", .action = addFolder});

  for (const std::filesystem::path& folder : lesson::savedLessonFolders()) {
    if (folder.empty()) continue;
    menu_.items.push_back({.label = "Forget the folder " + folder.filename().string(),
                           .action = [this, folder] { setFolderListed(folder, false); }});
  }
}

void LessonMenu::draw(const Canvas& canvas, Rect button) {
  if (canvas.button(button, "Lessons", false, "Choose a lesson (L)")) open();
  drawList(canvas, button);
}

void LessonMenu::drawList(const Canvas& canvas, Rect anchor) {
  if (wantsToOpen_ && !canvas.surface().anyPopupOpen()) {
    wantsToOpen_ = false;
    menu_ = {};
    addLessons();
    if (dialogs_.hasDisk()) addTeachersItems();
    openMenu(canvas, "lessons");
  }
  drawMenu(canvas, "lessons", anchor, [this] { return menu_; });
}

}  // namespace warpwalk::ui

#include "ui/panels/lesson_menu.hpp"

#include <cctype>

#include <utility>
#include "base/error.hpp"
#include "lesson/catalogue.hpp"
#include "ui/storage/progress.hpp"

namespace warpwalk::ui {
namespace {

std::string inCapitals(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::toupper(c); });
  return text;
}

const char* noteOn(const lesson::Lesson& lesson, Progress progress) {
  if (!lesson.mistake.empty()) return "has a mistake";
  if (lesson.file.exercise) {
    return progress.answeredRightly ? "passed" : progress.opened || progress.answered ? "begun" : "";
  }
  const bool toured = progress.toured || lesson.file.tour.empty();
  const bool predicted = progress.answeredRightly || !lesson.file.prediction;
  if (!progress.opened && !progress.toured && !progress.answered) return "";
  return toured && predicted ? "done" : toured ? "prediction to do" : progress.answeredRightly ? "tour to do" : "begun";
}

}  // namespace

void LessonMenu::list(const Frame& frame) {
  Session& session = frame.session;
  menu_ = {};

  std::map<std::string, Progress> progress = savedProgress();
  std::optional<std::string> chapter;
  for (const lesson::Lesson& lesson : lesson::listLessons()) {
    if (std::exchange(chapter, lesson.file.chapter) != lesson.file.chapter) {
      menu_.items.push_back({.label = inCapitals(*chapter), .heading = true});
    }
    if (lesson.id == session.target.request.target && lesson.mistake.empty()) menu_.current = menu_.items.size();
    const auto choose = [this, &session, id = lesson.id, mistake = lesson.mistake] {
      mistake.empty() ? session.open(id) : dialogs_.tell("This lesson cannot be opened", mistake);
    };
    menu_.items.push_back({.label = lesson.file.title, .note = noteOn(lesson, progress[lesson.id]), .action = choose});
  }
  menu_.items.push_back({.label = "FOR TEACHERS", .heading = true});
  const auto keep = [this](const std::filesystem::path& folder, bool wanted) {
    try {
      std::vector<std::filesystem::path> folders = lesson::savedLessonFolders();
      std::erase(folders, folder);
      if (wanted) folders.push_back(folder);
      lesson::saveLessonFolders(folders);
      open();
    } catch (const Error& error) {
      dialogs_.tell("The list of folders was not saved", error.what());
    }
  };
  const auto addFolder = [this, keep] {
    dialogs_.chooseFolder([keep](const std::filesystem::path& folder) { keep(folder, true); });
  };
  menu_.items.push_back({.label = "Add a folder of lessons", .action = addFolder});
  for (const std::filesystem::path& folder : lesson::savedLessonFolders()) {
    if (folder.empty()) continue;
    menu_.items.push_back(
        {.label = "Forget the folder " + folder.filename().string(), .action = [=] { keep(folder, false); }});
  }
}

void LessonMenu::draw(Frame& frame, Rect button) {
  if (frame.canvas.button(button, "Lessons", false, "Choose a lesson (L)")) open();
  drawList(frame, button);
}

void LessonMenu::drawList(Frame& frame, Rect anchor) {
  if (wanted_ && !frame.canvas.surface().anyPopupOpen()) {
    wanted_ = false;
    list(frame);
    openMenu(frame.canvas, "lessons");
  }
  drawMenu(frame.canvas, "lessons", anchor, [this] { return menu_; });
}

}  // namespace warpwalk::ui

#include "ui/panels/lesson_menu.hpp"

#include <cctype>
#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "lesson/catalogue.hpp"
#include "ui/storage/progress.hpp"

namespace warpwalk::ui {
namespace {

constexpr Point kPickerSize{1080, 760};
constexpr float kChaptersWidth = 250;
constexpr float kChapterHeight = 28;
constexpr size_t kLongestQuery = 60;
constexpr const char* kForTeachers = "For teachers";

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

bool LessonMenu::isListed(const lesson::Lesson& lesson) const {
  if (!query_.empty()) return lesson::matches(lesson, query_);
  if (chapter_) return lesson.file.chapter == chapter_;
  return target_.path() == lesson::Path::Everything || lesson.file.essential;
}

void LessonMenu::listItems() {
  menu_ = {};
  std::optional<std::string> chapter;
  for (const lesson::Lesson& lesson : lessons_) {
    if (!isListed(lesson)) continue;
    if (chapter != lesson.file.chapter) {
      chapter = lesson.file.chapter;
      menu_.items.push_back({.label = inCapitals(*chapter), .heading = true});
    }

    // Enter takes the first lesson whose topic fits a search, or else the first of all.
    const bool isOpen = lesson.id == target_.request.target && lesson.mistake.empty();
    const bool isFirstOnTopic =
        menu_.current == SIZE_MAX && strcasestr(lesson.file.topic.c_str(), query_.c_str()) != nullptr;
    if (query_.empty() ? isOpen : isFirstOnTopic) menu_.current = menu_.items.size();
    menu_.items.push_back({.label = lesson.file.title,
                           .note = noteOn(lesson, progress_[lesson.id]),
                           .action = [this, id = lesson.id, mistake = lesson.mistake] { choose(id, mistake); },
                           .lead = lesson.file.topic});
  }
  if (menu_.current == SIZE_MAX && !menu_.items.empty()) menu_.current = 1;

  if (query_.empty() && chapter_ == kForTeachers) addTeachersItems();
  if (menu_.items.empty()) menu_.items.push_back({.label = "NO LESSON HAS THOSE WORDS", .heading = true});
}

void LessonMenu::setFolderListed(const std::filesystem::path& folder, bool listed) {
  try {
    std::vector<std::filesystem::path> folders = lesson::savedLessonFolders();
    std::erase(folders, folder);
    if (listed) folders.push_back(folder);
    lesson::saveLessonFolders(folders);
    addedFolder_ = listed;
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

bool LessonMenu::takeTyping(const Input& input) {
  const std::string before = query_;
  if (input.pressed(Key::Backspace)) {
    query_.resize(input.holdsCommand() || query_.empty() ? 0 : query_.size() - 1);
  }
  for (const char32_t letter : input.typed) {
    const bool isPlain = letter >= ' ' && letter <= '~' && !input.holdsCommand();
    if (isPlain && query_.size() < kLongestQuery) query_ += static_cast<char>(letter);
  }
  return query_ != before;
}

void LessonMenu::paintQuery(const Canvas& canvas, Rect rect) const {
  const Theme& theme = canvas.theme;
  canvas.fill(rect, theme.well, kFieldRadius);
  canvas.outline(rect, theme.accent, kFieldRadius);
  rect = rect.inset(10, 0);
  rect.takeLeft(canvas.text(rect, query_, {Face::Plain, kBodyText, theme.text}), 1);
  canvas.fill(rect.takeLeft(1.5F, 4).inset(0, 7), theme.text);
  if (query_.empty()) {
    canvas.text(rect, "Type to search, as in “shared memory”", {Face::Plain, kBodyText, theme.faint});
  }
}

bool LessonMenu::drawChapters(const Canvas& canvas, Rect rect) {
  std::vector<std::string> chapters;
  for (const lesson::Lesson& lesson : lessons_) {
    if (std::ranges::count(chapters, lesson.file.chapter) == 0) chapters.push_back(lesson.file.chapter);
  }
  if (dialogs_.hasDisk()) chapters.emplace_back(kForTeachers);

  bool changed = false;
  canvas.scrolling(rect, "chapters", [&](Rect& room) {
    const auto isChosen = [&](const std::string& label, Face face, bool isCurrent) {
      const Rect row = room.takeTop(kChapterHeight);
      const bool clicked = canvas.link(row, label, isCurrent && query_.empty()).clicked;
      canvas.text(row, label, {face, kSecondaryText, canvas.theme.text}, kShrunkText);
      changed = changed || clicked;
      return clicked;
    };

    for (const auto& [path, label] : {std::pair(lesson::Path::Essentials, "Only the essentials"),
                                      std::pair(lesson::Path::Everything, "The whole course")}) {
      if (!isChosen(label, Face::Bold, !chapter_ && target_.path() == path)) continue;
      chapter_.reset();
      target_.takePath(path);
    }
    room.takeTop(kItemGap);
    for (const std::string& chapter : chapters) {
      if (isChosen(chapter, Face::Plain, chapter_ == chapter)) chapter_ = chapter;
    }
  });

  if (changed) query_.clear();
  return changed;
}

void LessonMenu::drawList(const Canvas& canvas, Rect anchor) {
  if (wantsToOpen_ && !canvas.surface().anyPopupOpen()) {
    wantsToOpen_ = false;
    lessons_ = lesson::listLessons();
    progress_ = savedProgress();
    query_.clear();
    chapter_.reset();
    if (std::exchange(addedFolder_, false) && !lessons_.empty()) chapter_ = lessons_.back().file.chapter;
    listItems();
    openMenu(canvas, "lessons");
  }
  if (canvas.isExport()) return;

  const Rect screen = canvas.bounds().inset(kItemGap);
  const float top = anchor.bottom() + kTightGap;
  const Rect rect{screen.x, top, std::min(kPickerSize.x, screen.width), std::min(kPickerSize.y, screen.bottom() - top)};
  std::optional<size_t> chosen;
  canvas.surface().popup("lessons", PopupKind::Menu, rect, [&](PopupState& state) {
    Rect room = rect.inset(kControlGap);
    // The key that opened the list is not part of the query.
    bool changed = !state.justOpened && takeTyping(canvas.input());
    changed = drawChapters(canvas, room.takeLeft(std::min(kChaptersWidth, room.width / 4), kControlGap)) || changed;
    paintQuery(canvas, room.takeTop(38).inset(8, 2));

    if (changed) listItems();
    state.justOpened = state.justOpened || changed;
    chosen = drawMenuList(canvas, menu_, room, state);
    state.closes = chosen || canvas.input().pressed(Key::Escape);
  });
  if (chosen) menu_.items[*chosen].action();
}

}  // namespace warpwalk::ui

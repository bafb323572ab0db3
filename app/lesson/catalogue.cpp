#include "lesson/catalogue.hpp"

#include <strings.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpwalk::lesson {
namespace {

/// In any case, since some systems save names in capitals.
bool hasExtension(std::string_view name, const char* extension) {
  return strcasecmp(std::filesystem::path(name).extension().c_str(), extension) == 0;
}

namespace fs = std::filesystem;

fs::path lessonFolder() { return dataFolder() / "assets" / "lessons"; }
bool isPlainWord(std::string_view target) { return target.find_first_of("./") == target.npos; }

fs::path savedFoldersFile() { return configFolder() / "lesson_folders.txt"; }

/// Ours first.
std::vector<fs::path> allFolders() {
  std::vector<fs::path> named = savedLessonFolders();
  const char* variable = std::getenv(kFoldersVariable);
  for (const std::string& folder : split(variable != nullptr ? variable : "", ':')) named.emplace_back(folder);
  std::vector<fs::path> folders{lessonFolder()};
  std::error_code ignored;
  for (const fs::path& folder : named) {
    const auto same = [&](const fs::path& other) { return equivalent(folder, other, ignored); };
    if (is_directory(folder, ignored) && std::ranges::none_of(folders, same)) folders.push_back(folder);
  }
  return folders;
}

/// Empty if there is no such lesson.
fs::path fileOfLesson(const std::string& id) {
  std::error_code ignored;
  for (const fs::path& folder : isPlainWord(id) ? allFolders() : std::vector<fs::path>{}) {
    if (exists(folder / (id + ".toml"), ignored)) return folder / (id + ".toml");
  }
  return {};
}

Lesson readLesson(const fs::path& path) {
  Lesson lesson{path.stem().string()};
  lesson.file.title = path.filename().string();
  try {
    if (fileOfLesson(lesson.id) != path) {
      fail("{}: rename the file, since {}", path.string(),
           isPlainWord(lesson.id) ? "another lesson has its name" : "an id cannot have a dot");
    }
    lesson.file = readLaunchFile(path, "");
    for (const std::string& variant : lesson.file.variants) readLaunchFile(path, variant);
  } catch (const Error& error) {
    lesson.mistake = error.what();
  }
  if (lesson.file.chapter.empty()) lesson.file.chapter = (path.parent_path() / "").parent_path().filename().string();
  return lesson;
}

std::vector<Lesson> lessonsIn(const fs::path& folder) {
  std::vector<Lesson> lessons;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const fs::path& path = entry.path();
    if (path.extension() == ".toml" && !path.filename().string().starts_with('.')) lessons.push_back(readLesson(path));
  }
  std::ranges::sort(lessons, {}, [](const Lesson& lesson) { return std::tie(lesson.file.order, lesson.id); });
  return lessons;
}

}  // namespace

std::vector<Lesson> listLessons() {
  std::vector<Lesson> lessons;
  for (const fs::path& folder : allFolders()) std::ranges::move(lessonsIn(folder), std::back_inserter(lessons));
  return lessons;
}

Outlook outlookOf(const std::string& target) {
  Outlook outlook;
  bool after = false;
  for (const Lesson& lesson :
       isLesson(target) ? lessonsIn(fileOfLesson(target).parent_path()) : std::vector<Lesson>{}) {
    if (after && outlook.nextId.empty()) {
      std::tie(outlook.nextId, outlook.nextTitle) = std::tie(lesson.id, lesson.file.title);
    }
    if (after) std::ranges::copy(lesson.file.introduces, std::back_inserter(outlook.laterPanels));
    after = after || lesson.id == target;
    if (!after) outlook.previousId = lesson.id;
  }
  return outlook;
}

std::vector<fs::path> savedLessonFolders() {
  std::error_code ignored;
  if (!is_regular_file(savedFoldersFile(), ignored)) return {};
  const std::vector<std::string> lines = linesOf(readTextFile(savedFoldersFile()));
  return {lines.begin(), lines.end()};
}

void saveLessonFolders(const std::vector<fs::path>& folders) {
  std::string text;
  for (const fs::path& folder : folders) text += folder.string() + '\n';
  if (!tryWriteFile(savedFoldersFile(), text)) fail("cannot write {}", savedFoldersFile().string());
}

bool isLesson(const std::string& target) { return !fileOfLesson(target).empty(); }

bool belongsToALesson(const fs::path& path) {
  std::error_code ignored;
  const fs::path folder = weakly_canonical(absolute(path, ignored), ignored).parent_path();
  const fs::path kernels = weakly_canonical(dataFolder() / "kernels", ignored);
  const bool isAmongKernels = std::ranges::mismatch(kernels, folder).in1 == kernels.end();
  return isAmongKernels || equivalent(folder, lessonFolder(), ignored);
}

bool isLaunchFile(std::string_view target) { return hasExtension(target, ".toml"); }

bool isRecording(std::string_view target) { return hasExtension(target, ".warp"); }

bool isPlaylist(std::string_view target) { return hasExtension(target, ".playlist"); }

LaunchFile openTarget(const std::string& target, const std::optional<std::string>& variant) {
  if (isPlaylist(target)) fail("a playlist is for the window and for render");
  if (isLesson(target)) return readLaunchFile(fileOfLesson(target), variant.value_or(""));
  if (isPlainWord(target) && !fs::exists(target)) {
    fail("'{}' is neither a lesson nor a file; `warpwalk lessons` lists the lessons", target);
  }
  if (isLaunchFile(target)) return readLaunchFile(target, variant.value_or(""));
  if (variant) fail("--variant is for lessons and launch files, and {} is a source file", target);

  LaunchFile file;
  file.title = fs::path(target).filename().string();
  file.source = target;
  return file;
}

}  // namespace warpwalk::lesson

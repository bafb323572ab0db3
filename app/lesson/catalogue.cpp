#include "lesson/catalogue.hpp"

#include <strings.h>

#include <algorithm>
#include <cstring>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpwalk::lesson {
namespace {

namespace fs = std::filesystem;

/// As on Linux, a chain of more symbolic links than this is taken for a loop.
constexpr int kMostLinks = 40;

/// Ignores case, since some systems save names in capitals.
bool hasExtension(std::string_view name, const char* extension) {
  return strcasecmp(fs::path(name).extension().c_str(), extension) == 0;
}

/// Whether a target could be a lesson's id, which has no dot and no slash.
bool isPlainWord(std::string_view target) { return target.find_first_of("./") == target.npos; }

fs::path lessonFolder() { return dataFolder() / "assets" / "lessons"; }
fs::path kernelsFolder() { return dataFolder() / "kernels"; }
fs::path savedFoldersFile() { return configFolder() / "lesson_folders.txt"; }

/// Returns the absolute path with its symbolic links resolved, as far as it exists.
fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return weakly_canonical(absolute(path, ignored), ignored);
}

/// Returns a resolved path relative to our kernels folder, or nothing if it is outside that folder.
std::optional<fs::path> relativeToKernels(const fs::path& path) {
  const fs::path kernels = resolved(kernelsFolder());
  if (std::ranges::mismatch(kernels, path).in1 != kernels.end()) return std::nullopt;
  return path.lexically_relative(kernels);
}

/// Returns the folders of lessons that exist, each once, with ours first.
std::vector<fs::path> allFolders() {
  std::vector<fs::path> named = savedLessonFolders();
  std::ranges::move(foldersInVariable(kFoldersVariable), std::back_inserter(named));

  std::vector<fs::path> folders{lessonFolder()};
  std::error_code ignored;
  for (const fs::path& folder : named) {
    const auto same = [&](const fs::path& other) { return equivalent(folder, other, ignored); };
    if (is_directory(folder, ignored) && std::ranges::none_of(folders, same)) folders.push_back(folder);
  }
  return folders;
}

/// Returns a lesson's file in the first folder that has it, or an empty path if there is no such lesson.
fs::path fileOfLesson(const std::string& id) {
  if (!isPlainWord(id)) return {};
  std::error_code ignored;
  for (const fs::path& folder : allFolders()) {
    if (exists(folder / (id + ".toml"), ignored)) return folder / (id + ".toml");
  }
  return {};
}

/// A lesson with a mistake is still returned, so that lists can name it.
Lesson readLesson(const fs::path& path) {
  Lesson lesson{path.stem().string(), path};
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

  // The default chapter is the name of the lesson's folder. Appending "" gives it exactly one trailing slash to drop.
  if (lesson.file.chapter.empty()) lesson.file.chapter = (path.parent_path() / "").parent_path().filename().string();
  return lesson;
}

/// Returns a folder's lessons in teaching order.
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

bool matches(const Lesson& lesson, std::string_view query) {
  const LaunchFile& file = lesson.file;
  std::string words = fmt::format("{} {} {} {} {}", file.topic, file.title, file.chapter, lesson.id, file.text);
  for (const TourStop& stop : file.tour) words += ' ' + stop.text;
  return std::ranges::all_of(
      split(query, ' '), [&](const std::string& word) { return strcasestr(words.c_str(), word.c_str()) != nullptr; });
}

CoursePosition coursePositionOf(const std::string& target, Path path) {
  if (!isLesson(target)) return {};

  CoursePosition position;
  bool isLater = false;
  for (const Lesson& lesson : lessonsIn(fileOfLesson(target).parent_path())) {
    if (lesson.id == target) {
      isLater = true;
      continue;
    }
    if (isLater) std::ranges::copy(lesson.file.introduces, std::back_inserter(position.laterPanels));
    if (path == Path::Essentials && !lesson.file.essential) continue;

    if (!isLater) {
      position.previousId = lesson.id;
    } else if (position.nextId.empty()) {
      position.nextId = lesson.id;
      position.nextTitle = lesson.file.title;
    }
  }
  return position;
}

fs::path recordingOfProgram(const std::string& id, const std::optional<std::string>& variant) {
  const bool isPlain = !variant || variant->empty() || variant == kDefaultVariant;
  return fs::path("assets/programs") / fmt::format("{}.{}.warp", id, isPlain ? kDefaultVariant : *variant);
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

bool belongsToALesson(const fs::path& path) {
  const fs::path folder = resolved(path).parent_path();
  std::error_code ignored;
  return relativeToKernels(folder).has_value() || equivalent(folder, lessonFolder(), ignored);
}

fs::path followMovedKernel(const fs::path& path) {
  std::error_code ignored;
  if (exists(path, ignored)) return path;

  // The path may itself be a link to the missing file, and resolving stops short of such a link.
  fs::path missing = path;
  for (int links = 0; links < kMostLinks && is_symlink(missing, ignored); ++links) {
    missing = missing.parent_path() / read_symlink(missing, ignored);
  }
  const std::optional<fs::path> relative = relativeToKernels(resolved(missing));
  if (!relative) return path;

  // The chapters are sorted, so that the answer would not depend on the file system if two had the file.
  std::vector<fs::path> chapters(fs::directory_iterator(resolved(kernelsFolder()), ignored), fs::directory_iterator());
  std::ranges::sort(chapters);
  for (const fs::path& chapter : chapters) {
    if (is_regular_file(chapter / *relative, ignored)) return chapter / *relative;
  }
  return path;
}

bool isLesson(const std::string& target) { return !fileOfLesson(target).empty(); }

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

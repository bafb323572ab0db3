#include "lesson/catalogue.hpp"

#include <algorithm>

#include "trace/error.hpp"
#include "trace/files.hpp"

namespace warpwalk::lesson {
namespace {

namespace fs = std::filesystem;

fs::path lessonFolder() { return dataFolder() / "assets" / "lessons"; }
bool isPlainWord(std::string_view target) { return target.find_first_of("./") == target.npos; }

}  // namespace

std::vector<Lesson> listLessons() {
  std::vector<Lesson> lessons;
  for (const fs::directory_entry& entry : fs::directory_iterator(lessonFolder())) {
    const fs::path& path = entry.path();
    if (path.extension() == ".toml") lessons.push_back({path.stem().string(), readLaunchFile(path, "")});
  }
  std::ranges::sort(lessons, {}, [](const Lesson& lesson) { return std::pair(lesson.file.order, lesson.id); });
  return lessons;
}

bool isLesson(const std::string& target) { return isPlainWord(target) && exists(lessonFolder() / (target + ".toml")); }

bool belongsToALesson(const fs::path& path) {
  std::error_code ignored;
  const fs::path folder = weakly_canonical(absolute(path, ignored), ignored).parent_path();
  return equivalent(folder, lessonFolder(), ignored) || equivalent(folder, dataFolder() / "kernels", ignored);
}

bool isRecording(std::string_view target) { return target.ends_with(".warp"); }

LaunchFile openTarget(const std::string& target, const std::string& variant) {
  if (isLesson(target)) return readLaunchFile(lessonFolder() / (target + ".toml"), variant);
  if (isPlainWord(target) && !fs::exists(target)) {
    fail("'{}' is neither a lesson nor a file; `warpwalk lessons` lists the lessons", target);
  }
  if (target.ends_with(".toml")) return readLaunchFile(target, variant);
  if (!variant.empty()) fail("--variant is for lessons and launch files, and {} is a source file", target);
  return {.title = fs::path(target).filename().string(), .source = target};
}

}  // namespace warpwalk::lesson

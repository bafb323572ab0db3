#include "lesson/catalogue.hpp"

#include <algorithm>

#include "trace/error.hpp"
#include "trace/files.hpp"

namespace warpwalk::lesson {
namespace {

namespace fs = std::filesystem;

fs::path lessonFolder() { return dataFolder() / "assets" / "lessons"; }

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

bool isRecording(std::string_view target) { return target.ends_with(".warp"); }

LaunchFile openTarget(const std::string& target, const std::string& variant) {
  const bool plainWord = target.find_first_of("./") == std::string::npos;
  if (const fs::path lesson = lessonFolder() / (target + ".toml"); plainWord && exists(lesson)) {
    return readLaunchFile(lesson, variant);
  }
  if (plainWord && !fs::exists(target)) {
    fail("'{}' is neither a lesson nor a file; `warpwalk lessons` lists the lessons", target);
  }
  if (target.ends_with(".toml")) return readLaunchFile(target, variant);
  if (!variant.empty()) fail("--variant is for lessons and launch files, and {} is a source file", target);
  return {.title = fs::path(target).filename().string(), .source = target};
}

}  // namespace warpwalk::lesson

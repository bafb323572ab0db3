#include "ui/saved_state.hpp"

#include <fmt/ranges.h>

#include <functional>
#include "lesson/catalogue.hpp"
#include "trace/error.hpp"
#include "trace/files.hpp"
#include "trace/text.hpp"
#include "ui/progress.hpp"

namespace warpwalk::ui {
namespace fs = std::filesystem;
namespace {

constexpr const char* kFirstLesson = "first-launch";
constexpr size_t kMostRecentFiles = 8;

fs::path placeFile() { return stateFolder() / "place.json"; }
fs::path recentFile() { return stateFolder() / "recent.txt"; }

bool isFile(const fs::path& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored);
}

}  // namespace

engine::WindowJob savedPlace() {
  try {
    engine::WindowJob place = engine::windowJobFromJson(readFile(placeFile()));
    const engine::Request& request = place.request;
    const fs::path file = lesson::isRecording(request.target)
                              ? fs::path(request.target)
                              : lesson::openTarget(request.target, request.variant).source;
    return isFile(file) || !request.editedSource.empty() ? place : engine::WindowJob{.request = {kFirstLesson}};
  } catch (const std::exception&) {
    return {.request = {kFirstLesson}};
  }
}

void savePlace(engine::WindowJob place) {
  // The next start may be in another folder.
  engine::Request& request = place.request;
  if (request.folder.empty() && engine::isWholeProgram(request)) request.folder = ".";
  request.changePaths([](const fs::path& path) { return absolute(path); });
  tryWriteFile(placeFile(), engine::toJson(place));
}

std::vector<std::string> recentFiles() {
  try {
    std::vector<std::string> paths = linesOf(readFile(recentFile()));
    std::erase_if(paths, std::not_fn(isFile));
    return paths;
  } catch (const Error&) {
    return {};
  }
}

void noteRecentFile(const std::string& path) {
  if (!isFile(path)) return;
  const std::string whole = fs::absolute(path).lexically_normal();
  std::vector<std::string> paths = recentFiles();
  std::erase(paths, whole);
  paths.insert(paths.begin(), whole);
  paths.resize(std::min(paths.size(), kMostRecentFiles));
  tryWriteFile(recentFile(), fmt::format("{}\n", fmt::join(paths, "\n")));
}

void noteOpened(const std::string& target) {
  lesson::isLesson(target) ? addProgress(target, {.opened = true}) : noteRecentFile(target);
}

}  // namespace warpwalk::ui

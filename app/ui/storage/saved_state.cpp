#include "ui/storage/saved_state.hpp"

#include <fmt/ranges.h>

#include <functional>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "lesson/catalogue.hpp"
#include "ui/storage/document.hpp"
#include "ui/storage/drafts.hpp"
#include "ui/storage/progress.hpp"

namespace warpwalk::ui {
namespace fs = std::filesystem;
namespace {

constexpr const char* kFirstLesson = "first-launch";
constexpr size_t kMostRecentFiles = 8;
constexpr int kPlaceFormat = 2;

fs::path placeFile() { return stateFolder() / "place.json"; }
fs::path recentFile() { return stateFolder() / "recent.txt"; }

bool isFile(const fs::path& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored);
}

fs::path sourceOf(const protocol::Request& request) {
  if (request.sourceFile) return *request.sourceFile;
  if (lesson::isRecording(request.target)) return request.target;
  return lesson::openTarget(request.target, request.variant).source;
}

}  // namespace

void migrateSavedPlace() {
  try {
    const std::string text = readFile(placeFile());
    protocol::WindowJob place = protocol::windowJobFromJson(text);
    protocol::Request& request = place.request;
    request.followMovedKernels();
    if (!request.editedSource || nlohmann::json::parse(text).contains("format")) return;

    // Only a place of format 1 has no "format". Its edits move out of the request.
    Draft draft{.text = *request.editedSource};
    request.editedSource.reset();
    draft.place = place;

    Document document;
    document.open(sourceOf(request), false, request.limits.sourceBytes);
    draft.source = document.canonicalPath();
    // Format 1 does not say what the edits came from. A file that is older than they are has not changed since.
    std::error_code missing;
    if (last_write_time(document.path(), missing) <= last_write_time(placeFile())) draft.origin = document.origin();

    // Text that is already saved as an exercise's answer needs no draft.
    const fs::path answer = answerFile(request.target);
    if (!isFile(answer) || readFile(answer) != draft.text) DraftFolder().keep(draft);
    savePlace(place);
  } catch (const std::exception&) {
    return;
  }
}

protocol::WindowJob savedPlace() {
  try {
    protocol::WindowJob place = protocol::windowJobFromJson(readFile(placeFile()));
    place.request.followMovedKernels();

    // The place is of use only if its source is still to be had: from its file, from a draft, or from the place itself.
    const fs::path file = sourceOf(place.request);
    const bool drafted = std::ranges::count(abandonedDrafts(), weakly_canonical(file).string(), &Draft::source) != 0;
    if (isFile(file) || drafted || place.request.editedSource) return place;
  } catch (const std::exception&) {
    return {.request = {kFirstLesson}};
  }
  return {.request = {kFirstLesson}};
}

protocol::WindowJob resumable(protocol::WindowJob place) {
  protocol::Request& request = place.request;
  if (!request.folder && protocol::mayBeWholeProgram(request)) request.folder = ".";
  request.changePaths([](const fs::path& path) { return absolute(path); });
  return place;
}

void savePlace(const protocol::WindowJob& place) {
  nlohmann::json document = nlohmann::json::parse(protocol::toJson(resumable(place)));
  document["format"] = kPlaceFormat;
  tryWriteFile(placeFile(), document.dump());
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
  if (lesson::isLesson(target)) {
    addProgress(target, {.opened = true});
  } else {
    noteRecentFile(target);
  }
}

}  // namespace warpwalk::ui

#include "ui/state/source_actions.hpp"

#include "base/error.hpp"
#include "lesson/users_file.hpp"
#include "ui/storage/saved_state.hpp"

namespace warpwalk::ui {
namespace {

namespace fs = std::filesystem;

void runSavedSource(Session& session) {
  session.autosave.noteSaved();
  noteRecentFile(session.document.path());
  session.navigator.readTarget();
  session.runs.change(session.target.request);
}

}  // namespace

void saveSource(Session& session) {
  session.document.save();
  runSavedSource(session);
}

void saveSourceAs(Session& session, const fs::path& path) {
  protocol::Request& request = session.target.request;
  const fs::path before = session.document.path();
  session.document.saveAs(path);

  // If the target was the source itself, the copy becomes the target. Otherwise the target goes on with the copy as its
  // source.
  if (path != before && fs::path(request.target) == before) {
    request.target = path;
  } else if (path != before) {
    request.sourceFile = path;
  }
  runSavedSource(session);
}

void defineMissingNames(Session& session) {
  std::string definitions;
  for (const source::MissingName& name : session.runs.failure.missingNames) definitions += name.definition();
  session.runs.failure.missingNames.clear();

  session.document.buffer.moveTo(0);
  session.document.buffer.insert(definitions);
  session.runs.change(session.target.request);
}

std::vector<fs::path> filesOfLaunch(const Session& session, const fs::path& path) {
  if (!session.document.needsName()) return {path};
  return {path, fs::path(path).replace_extension(".cu")};
}

void saveLaunch(Session& session, const fs::path& path) {
  lesson::LaunchPlan launch = session.runs.shownPlan();
  if (session.runs.running() || session.runs.failure.happened() || launch.source.empty()) {
    fail("only a launch that has run can be saved");
  }

  const Document& document = session.document;
  if (document.needsName()) {
    saveSourceAs(session, filesOfLaunch(session, path)[1]);
  } else if (document.edited()) {
    saveSource(session);
  }

  // A launch file's paths are relative to its own folder.
  const fs::path folder = absolute(path).parent_path();
  launch.source = proximate(document.path(), folder);
  if (!launch.serialSource.empty()) launch.serialSource = proximate(launch.serialSource, folder);
  for (std::string& include : launch.includeFolders) include = fs::proximate(include, folder);
  for (auto& [name, buffer] : launch.buffers) {
    std::string& setting = buffer.values.setting;
    if (setting.starts_with('@')) setting = "@" + fs::proximate(setting.substr(1), folder).string();
  }
  lesson::saveUsersFile(path, lesson::launchFileText(launch));
  noteRecentFile(path);
}

}  // namespace warpwalk::ui

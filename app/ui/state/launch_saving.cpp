#include "ui/state/launch_saving.hpp"

#include "base/error.hpp"
#include "lesson/users_file.hpp"
#include "ui/storage/saved_state.hpp"

namespace warpwalk::ui {
namespace fs = std::filesystem;

std::vector<fs::path> filesOfLaunch(const Session& session, const fs::path& path) {
  if (!session.document.needsName()) return {path};
  return {path, fs::path(path).replace_extension(".cu")};
}

void saveLaunch(Session& session, const fs::path& path) {
  lesson::LaunchFile launch = session.completed();
  if (session.running() || !session.error().empty() || launch.source.empty()) {
    fail("only a launch that has run can be saved");
  }
  const Document& document = session.document;
  if (document.needsName()) {
    session.saveSourceAs(filesOfLaunch(session, path)[1]);
  } else if (document.edited()) {
    session.saveSource();
  }
  const fs::path folder = absolute(path).parent_path();
  launch.source = proximate(document.path(), folder);
  if (!launch.serialSource.empty()) launch.serialSource = proximate(launch.serialSource, folder);
  for (std::string& include : launch.includeFolders) include = fs::proximate(include, folder);
  lesson::saveUsersFile(path, lesson::launchFileText(launch));
  noteRecentFile(path);
}

}  // namespace warpwalk::ui

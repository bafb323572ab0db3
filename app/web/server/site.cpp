#include "base/files.hpp"
#include "base/text.hpp"
#include "web/page_files.hpp"
#include "web/server/commands.hpp"
#include "web/server/ready_ptx.hpp"

namespace warpwalk::web {
namespace {

namespace fs = std::filesystem;

/// Lists the files that warpwalk wrote, so that it can tell them from the teacher's own.
constexpr const char* kListOfFiles = "warpwalk-files.txt";

std::set<std::string> earlierFilesIn(const fs::path& folder) {
  if (!exists(folder / kListOfFiles)) return {};
  std::set<std::string> names;
  for (const std::string& name : linesOf(readTextFile(folder / kListOfFiles))) {
    const fs::path path = fs::path(name).lexically_normal();
    if (!name.empty() && path.is_relative() && *path.begin() != "..") names.insert(name);
  }
  return names;
}

void requireNotTeachersOwn(const fs::path& folder, const std::set<std::string>& earlier, const Files& files) {
  for (const auto& [name, contents] : files) {
    if (earlier.contains(name) || !exists(folder / name)) continue;
    fail("{} is there already, and warpwalk did not write it. Choose another folder", (folder / name).string());
  }
}

}  // namespace

void writeSite(const fs::path& folder, const std::vector<std::string>& playlists, engine::Engine& engine) {
  // Whatever can be refused is refused before the compiling, which takes a while.
  if (exists(folder) && !is_directory(folder)) fail("{} is not a folder", folder.string());
  const std::set<std::string> earlier = earlierFilesIn(folder);
  Course course = courseOf(Hosting::Site, playlists, engine);
  requireNotTeachersOwn(folder, earlier, pageFilesOf(course.bundle));

  ReadyPtx ready = compileAhead(course, engine.compiler());
  course.bundle.readyValues = std::move(ready.values);
  std::string version;
  for (const auto& [path, pack] : ready.packs) version += digestOf(pack);
  Files files = pageFilesOf(course.bundle, version);
  files.merge(ready.packs);
  files.merge(course.onDemand);
  requireNotTeachersOwn(folder, earlier, files);

  // The list comes first, so that a site that was cut short can be written again.
  std::string list;
  for (const auto& [name, contents] : files) list += name + '\n';
  create_directories(folder);
  writeFile(folder / kListOfFiles, list);

  uint64_t bytes = 0;
  for (const auto& [name, contents] : files) {
    create_directories((folder / name).parent_path());
    writeFile(folder / name, contents);
    bytes += contents.size();
  }
  for (const std::string& name : earlier) {
    if (!files.contains(name)) remove(folder / name);
  }

  for (const std::string& remark : course.remarks) fmt::print(stderr, "{}\n", printable(remark));
  fmt::print("Wrote {} ({}) to {}. Any web server can serve that folder.\n", counted(files.size(), "file"),
             sizeText(static_cast<double>(bytes)), printable(folder.string()));
}

}  // namespace warpwalk::web

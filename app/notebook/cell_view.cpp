#include "notebook/cell_view.hpp"

#include <future>

#include "base/files.hpp"
#include "notebook/cell_picture.hpp"
#include "web/server/course.hpp"

namespace warpwalk::notebook {
namespace {

/// Returns the user's files that the viewer itself reads. Headers and arrays are read only where the code runs.
std::vector<std::filesystem::path> filesOfViewer(const protocol::WindowJob& start) {
  const protocol::Request& request = start.request;
  std::vector<std::filesystem::path> paths(request.moreSources.begin(), request.moreSources.end());
  if (start.pinned) paths.emplace_back(*start.pinned);
  if (request.sourceFile) paths.emplace_back(*request.sourceFile);
  if (lesson::isLesson(request.target)) return paths;

  paths.emplace_back(request.target);
  if (lesson::isLaunchFile(request.target)) {
    std::vector<std::string> variants = lesson::openTarget(request.target).variants;
    variants.emplace_back();
    for (const std::string& variant : variants) {
      const lesson::LaunchFile file = lesson::readLaunchFile(request.target, variant);
      paths.insert(paths.end(), {file.source, file.serialSource});
    }
  }
  return paths;
}

web::Bundle bundleFor(const std::filesystem::path& folder, engine::Engine& engine) {
  const StoredRun run(folder);
  web::Bundle bundle = web::courseOf(web::Hosting::Notebook, {}, engine).bundle;
  bundle.folder = bundle.dropFolder = folder / kDropFolder;
  bundle.start = run.start();
  bundle.startsWithProgram = run.isProgram();
  for (const std::filesystem::path& path : filesOfViewer(*bundle.start)) {
    std::error_code ignored;
    if (is_regular_file(path, ignored)) bundle.files[path.lexically_normal()] = readFile(path);
  }
  return bundle;
}

}  // namespace

void prepareView(const std::filesystem::path& folder, engine::Engine& engine) {
  std::future<std::string> bundle = std::async(std::launch::async, [&] { return packOf(bundleFor(folder, engine)); });
  writeFile(folder / kPictureFile, pictureOf(StoredRun(folder)));
  writeFile(folder / kBundleFile, bundle.get());
}

}  // namespace warpwalk::notebook

#include "web/page_files.hpp"

#include "base/codecs.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpwalk::web {
namespace {

constexpr const char* kPage = "index.html";
constexpr const char* kScript = "viewer.js";

Files viewersFiles() {
  Files files;
  std::error_code missing;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(dataFolder() / "viewer", missing)) {
    files[file.filename()] = readFile(file);
  }
  if (!files.contains(kScript)) fail("the viewer for browsers has not been built. `./run viewer` builds it");
  return files;
}

Files filesWith(const Bundle& bundle) {
  Files files = viewersFiles();
  files["bundle.bin"] = packOf(bundle);
  return files;
}

/// Fills the two gaps in script/index.html. `sources` is what the page may load, as a content security policy says it.
std::string filledIn(const std::string& page, std::string_view sources, std::string_view scripts) {
  return replaced(replaced(page, "@SOURCES@", sources), "<!-- scripts -->", scripts);
}

std::string pageWithin(const Files& files) {
  std::string scripts;
  for (const auto& [name, contents] : files) {
    if (name == kPage || name == kScript) continue;
    scripts += fmt::format("<script type=\"text/plain\" data-file=\"{}\">{}</script>\n", name, base64Of(contents));
  }
  scripts += fmt::format("<script>{}</script>", files.at(kScript));
  return filledIn(files.at(kPage), "script-src 'unsafe-inline' 'wasm-unsafe-eval'", scripts);
}

}  // namespace

Files pageFilesOf(const Bundle& bundle, const std::string& version) {
  Files files = filesWith(bundle);

  // The page asks for each file with the script's query, so that no cache can mix two versions of the site.
  std::string digests = version;
  for (const auto& [name, contents] : files) digests += digestOf(contents);
  files[kPage] = filledIn(files[kPage], "script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'; worker-src 'self'",
                          fmt::format(R"(<script src="{}?v={:.12}"></script>)", kScript, digestOf(digests)));
  return files;
}

std::string singlePageOf(const Bundle& bundle) { return pageWithin(filesWith(bundle)); }
std::string notebooksPage() { return pageWithin(viewersFiles()); }

}  // namespace warpwalk::web

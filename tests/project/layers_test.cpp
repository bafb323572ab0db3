// The folders of app/ are layers, and includes point only downwards.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <regex>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

namespace fs = std::filesystem;

/// Each folder may include the ones listed for it, and whatever those may include. A subfolder that has no entry of its
/// own belongs to its parent.
const std::map<std::string, std::vector<std::string>>& layers() {
  static const std::map<std::string, std::vector<std::string>> kLayers{
      {"base", {}},
      {"export", {"base"}},
      {"trace", {"base"}},
      {"source", {"trace"}},
      {"arrayfile", {"trace"}},
      {"lesson", {"arrayfile"}},
      {"ptx", {"trace"}},
      {"cpu", {"trace"}},
      {"gpu", {"trace"}},
      {"runtime/stand_in", {}},
      {"compile", {"source", "runtime/stand_in"}},
      {"replay", {"arrayfile", "cpu"}},
      {"analysis", {"replay"}},
      {"estimate", {"analysis", "ptx"}},
      {"runtime", {"compile", "estimate"}},
      {"protocol", {"lesson", "source"}},
      {"experiments", {"protocol"}},
      {"setup", {"analysis", "compile", "protocol", "ptx"}},
      {"inference", {"setup"}},
      {"engine", {"inference", "runtime"}},
      {"web", {"protocol"}},
      {"web/compiling", {"compile", "web"}},
      {"web/server", {"engine", "web/compiling"}},
      {"ui/widgets", {"export"}},
      {"ui/editor", {"source", "ui/widgets"}},
      {"ui/storage", {"protocol", "ui/editor"}},
      {"ui/state", {"experiments", "replay", "ui/storage"}},
      {"ui/scene", {"ui/state"}},
      {"ui/timeline", {"trace"}},
      {"ui/closeup", {"ui/scene"}},
      {"ui/views", {"ui/closeup", "ui/timeline"}},
      {"ui/panels", {"ui/views"}},
      {"desktop", {"export", "ui/panels", "web"}},
      {"notebook", {"ui/panels", "web/server"}},
      {"cli", {"gpu", "notebook"}},
      {"web/client", {"engine", "ui/panels", "web/compiling"}},
  };
  return kLayers;
}

/// The layer of a path within app/, or "" if it has none.
std::string layerOf(fs::path path) {
  while (!path.empty() && !layers().contains(path.string())) path = path.parent_path();
  return path.string();
}

bool mayInclude(const std::string& layer, const std::string& other) {
  const auto leadsThere = [&](const std::string& below) { return mayInclude(below, other); };
  return layer == other || std::ranges::any_of(layers().at(layer), leadsThere);
}

/// A complaint for each include that a file with this path within app/ must not have.
std::vector<std::string> wrongIncludes(const std::string& file, const std::string& text) {
  static const std::regex kOurs(R"re(#include "(.+)")re");
  static const std::regex kGraphics(R"re(#include <((imgui|GLFW/|glad/|GL/|EGL/).*)>)re");

  const std::string layer = layerOf(file);
  if (layer.empty()) return {file + " is in a folder that layers() does not list"};

  std::vector<std::string> complaints;
  for (const std::string& line : linesOf(text)) {
    std::smatch match;
    if (!line.starts_with("#include")) continue;
    const bool pointsUp = std::regex_search(line, match, kOurs) && !mayInclude(layer, layerOf(match[1].str()));
    if (pointsUp || (layer != "desktop" && std::regex_search(line, match, kGraphics))) {
      complaints.push_back(file + " includes " + match[1].str());
    }
  }
  return complaints;
}

TEST(Layers, NoIncludePointsTheWrongWay) {
  const fs::path app = inCheckout("app");
  size_t files = 0;
  for (const fs::path& path : fs::recursive_directory_iterator(app)) {
    if (!std::set<fs::path>{".cpp", ".hpp", ".cu"}.contains(path.extension())) continue;
    EXPECT_THAT(wrongIncludes(path.lexically_relative(app), readFile(path)), testing::IsEmpty());
    ++files;
  }
  EXPECT_GT(files, 0U);
}

TEST(Layers, TheCheckSeesAWrongInclude) {
  EXPECT_THAT(wrongIncludes("trace/file/a.cpp", "#include \"base/text.hpp\"\n#include \"cpu/code.hpp\"\n"),
              testing::ElementsAre("trace/file/a.cpp includes cpu/code.hpp"));
  EXPECT_THAT(wrongIncludes("ui/views/a.cpp", "#include <imgui.h>\n"), testing::SizeIs(1));
  EXPECT_THAT(wrongIncludes("desktop/a.cpp", "#include <imgui.h>\n"), testing::IsEmpty());
  EXPECT_THAT(wrongIncludes("unlisted/a.cpp", ""), testing::SizeIs(1));
}

}  // namespace
}  // namespace warpwalk::test

#include "compile/compile.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "compile/cache.hpp"
#include "compile/compilers.hpp"
#include "compile/complaints.hpp"
#include "source/source_scan.hpp"
#include "trace/error.hpp"
#include "trace/files.hpp"
#include "trace/text.hpp"

namespace warpwalk::compile {
namespace fs = std::filesystem;
namespace {

void addWithHeaders(const fs::path& path, SourceFile file, const std::vector<std::string>& folders, uint64_t mostBytes,
                    Unit& unit) {
  unit.files.push_back(std::move(file));
  const source::SourceFacts facts = source::scanSource(unit.files.back().text);
  unit.complete = unit.complete && !facts.computedInclude;
  std::vector<fs::path> places{path.parent_path()};
  places.insert(places.end(), folders.begin(), folders.end());
  for (const std::string& include : facts.includes) {
    if (std::ranges::count(unit.files, include, &SourceFile::name) != 0) continue;
    const auto place =
        std::ranges::find_if(places, [&](const fs::path& folder) { return fs::is_regular_file(folder / include); });
    if (place != places.end()) {
      addWithHeaders(*place / include, {include, readSource(*place / include, mostBytes)}, folders, mostBytes, unit);
    }
  }
}

std::string compileUncached(const Unit& unit, const Options& options) {
  const bool hasHostCode =
      std::ranges::any_of(unit.files, [](const SourceFile& file) { return source::scanSource(file.text).hasHostCode; });
  Unit witnessed = unit;
  bool changed = false;
  for (SourceFile& file : witnessed.files) {
    std::string text = options.optimised ? file.text : source::withSharedTypeWitnesses(file.text);
    changed = changed || text != file.text;
    file.text = std::move(text);
  }
  Outcome outcome = runNvrtc(witnessed, options);
  // Messages must quote the user's own text.
  if (outcome.output.empty() && changed) outcome = runNvrtc(unit, options);
  const bool missingHeader = outcome.messages.find("open source file") != std::string::npos;
  if (outcome.output.empty() && (hasHostCode || missingHeader)) outcome = runNvcc(unit, options);
  if (outcome.output.empty()) failToCompile(unit, outcome.messages);
  return withPortableFileNames(outcome.output, unit.files);
}

}  // namespace

std::vector<std::string> commonFlags(const Unit& unit, const Options& options) {
  std::vector<std::string> flags{"-arch=" + options.arch, "-std=" + options.standard, "-w",
                                 "-I" + unit.path.parent_path().string()};
  if (!options.optimised) flags.emplace_back("-G");
  for (const std::string& folder : options.includeFolders) flags.push_back("-I" + fs::absolute(folder).string());
  for (const std::string& define : options.defines) flags.push_back("-D" + define);
  return flags;
}

Unit readUnit(const fs::path& path, std::string text, const std::vector<std::string>& includeFolders,
              uint64_t mostBytes) {
  Unit unit{.path = fs::absolute(path)};
  addWithHeaders(path, {path.filename().string(), std::move(text)}, includeFolders, mostBytes, unit);
  return unit;
}

const SourceFile* usersFileAt(const fs::path& path, const std::vector<SourceFile>& files) {
  const auto own =
      std::ranges::find(files, path.filename(), [](const SourceFile& file) { return fs::path(file.name).filename(); });
  return own != files.end() && path.string().find("/targets/x86_64-linux/") == std::string::npos ? &*own : nullptr;
}

std::string withPortableFileNames(std::string_view ptx, const std::vector<SourceFile>& files) {
  std::string result;
  for (const std::string& line : split(ptx, '\n')) {
    const size_t open = line.find('"');
    if (!trim(line).starts_with(".file") || open == line.npos) {
      result += line + '\n';
      continue;
    }
    // The compiler writes bytes outside ASCII as octal escapes, and puts a backslash before a quote or another one.
    std::string name;
    for (size_t i = open + 1; i < line.size() && line[i] != '"'; ++i) {
      const bool octal = line[i] == '\\' && i + 3 < line.size() && line.find_first_not_of("01234567", i + 1) > i + 3;
      if (!octal && line[i] == '\\' && i + 1 < line.size()) ++i;
      name += octal ? static_cast<char>(std::stoi(line.substr(i + 1, 3), nullptr, 8)) : line[i];
      if (octal) i += 3;
    }
    const SourceFile* own = usersFileAt(name, files);
    result += fmt::format(
        "{}\"{}\"\n", line.substr(0, open),
        own != nullptr ? replaced(own->name, "\"", "\\042") : "<toolkit>/" + fs::path(name).filename().string());
  }
  return result;
}

std::string toPtx(const Unit& unit, const Options& options) {
  return cached(keyOf(unit, options), ".ptx", unit.complete, [&] { return compileUncached(unit, options); });
}

}  // namespace warpwalk::compile

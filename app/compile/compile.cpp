#include "compile/compile.hpp"

#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>

#include "compile/compilers.hpp"
#include "compile/toolkit.hpp"
#include "source/source_scan.hpp"
#include "trace/error.hpp"
#include "trace/files.hpp"
#include "trace/text.hpp"

namespace warpwalk::compile {
namespace fs = std::filesystem;
namespace {

/// Raise this whenever the same input would now give other PTX.
constexpr int kCacheVersion = 1;

void addWithHeaders(const fs::path& path, SourceFile file, const std::vector<std::string>& folders, Unit& unit) {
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
      addWithHeaders(*place / include, {include, readTextFile(*place / include)}, folders, unit);
    }
  }
}

std::string withPortableFileNames(std::string_view ptx, const Unit& unit) {
  std::string result;
  for (const std::string& line : split(ptx, '\n')) {
    const size_t open = line.find('"');
    if (!trim(line).starts_with(".file") || open == line.npos) {
      result += line + '\n';
      continue;
    }
    // The compiler writes bytes outside ASCII as octal escapes.
    std::string name;
    for (size_t i = open + 1; i < line.size() && line[i] != '"'; ++i) {
      const bool octal = line[i] == '\\' && i + 3 < line.size() && line.find_first_not_of("01234567", i + 1) > i + 3;
      name += octal ? static_cast<char>(std::stoi(line.substr(i + 1, 3), nullptr, 8)) : line[i];
      if (octal) i += 3;
    }
    const fs::path path(name);
    const auto own = std::ranges::find_if(
        unit.files, [&](const SourceFile& file) { return fs::path(file.name).filename() == path.filename(); });
    const bool users = own != unit.files.end() && name.find("/targets/x86_64-linux/") == name.npos;
    result +=
        fmt::format("{}\"{}\"\n", line.substr(0, open), users ? own->name : "<toolkit>/" + path.filename().string());
  }
  return result;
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
  if (outcome.ptx.empty() && changed) outcome = runNvrtc(unit, options);
  const bool missingHeader = outcome.messages.find("open source file") != std::string::npos;
  if (outcome.ptx.empty() && (hasHostCode || missingHeader)) outcome = runNvcc(unit, options);
  if (outcome.ptx.empty()) fail("{} does not compile:\n{}", unit.files[0].name, trim(outcome.messages));
  return withPortableFileNames(outcome.ptx, unit);
}

fs::path cacheEntry(const Unit& unit, const Options& options) {
  std::string key = fmt::format("{} {} {} {} {} {}", kCacheVersion, toolkit().version, options.arch, options.optimised,
                                options.defines, options.instances);
  for (const SourceFile& file : unit.files) key += '\0' + file.name + '\0' + file.text;
  const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
  return cacheFolder() / fmt::format("{:016x}{:016x}.ptx", hash.high64, hash.low64);
}

}  // namespace

std::vector<std::string> commonFlags(const Unit& unit, const Options& options) {
  std::vector<std::string> flags{"-arch=" + options.arch, "-std=c++20", "-w", "-I" + unit.path.parent_path().string()};
  if (!options.optimised) flags.emplace_back("-G");
  for (const std::string& folder : options.includeFolders) flags.push_back("-I" + fs::absolute(folder).string());
  for (const std::string& define : options.defines) flags.push_back("-D" + define);
  return flags;
}

Unit readUnit(const fs::path& path, std::string text, const std::vector<std::string>& includeFolders) {
  Unit unit{.path = fs::absolute(path)};
  addWithHeaders(path, {path.filename().string(), std::move(text)}, includeFolders, unit);
  return unit;
}

std::string toPtx(const Unit& unit, const Options& options) {
  const fs::path entry = cacheEntry(unit, options);
  std::error_code ignored;
  if (unit.complete && fs::file_size(entry, ignored) > 0 && !ignored) return readFile(entry);
  std::string ptx = compileUncached(unit, options);
  tryWriteFile(entry, ptx);
  return ptx;
}

}  // namespace warpwalk::compile

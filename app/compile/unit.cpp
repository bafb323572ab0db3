#include "compile/unit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/platform.hpp"
#include "base/text.hpp"
#include "compile/toolkit.hpp"
#include "source/source_scan.hpp"

namespace warpwalk::compile {

namespace fs = std::filesystem;

namespace {

/// Returns one spelling for all the paths that lead to the same file.
fs::path resolved(const fs::path& path) {
  std::error_code error;
  fs::path real = weakly_canonical(absolute(path), error);
  return error ? absolute(path) : real;
}

bool isInside(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

/// Reads one of the user's headers. One that cannot be read is logged, so that mending it starts a new run.
std::string readHeader(const fs::path& path, const Unit& unit) {
  try {
    return readSource(path, unit.mostHeaderBytes);
  } catch (const Error&) {
    if (unit.log != nullptr) unit.log->add(path);
    throw;
  }
}

/// Fills in the unit's lookups from a file with this text in this folder. It follows every #include, even one that an
/// #if leaves out. `seen` has the headers that have been followed already.
void lookUpIncludes(std::string_view text, const fs::path& folder, Unit& unit, std::set<fs::path>& seen) {
  const source::SourceFacts facts = source::scanSource(text);
  unit.lookupsComplete = unit.lookupsComplete && !facts.computedInclude;
  unit.usesOpenMp = unit.usesOpenMp || std::ranges::count(facts.includes, "omp.h") != 0;

  std::vector<fs::path> places{folder};
  places.insert(places.end(), unit.folders.begin(), unit.folders.end());
  for (const std::string& include : facts.includes) {
    for (const fs::path& place : places) {
      const fs::path path = place / include;
      if (!isUsersHeader(path)) continue;

      std::error_code ignored;
      const bool found = is_regular_file(path, ignored);
      unit.lookups[path] = found;
      if (found && seen.insert(resolved(path)).second) {
        lookUpIncludes(readHeader(path, unit), path.parent_path(), unit, seen);
      }
    }
  }
}

/// Returns the shortest name for a header that none of `files` has.
std::string nameOfHeader(const fs::path& path, const Unit& unit, const std::vector<SourceFile>& files) {
  std::vector<std::string> names{path.lexically_relative(unit.folders[0]), path};
  for (const fs::path& folder : unit.folders) {
    if (isInside(path, folder)) names.push_back(path.lexically_relative(folder));
  }
  std::erase_if(names,
                [&](const std::string& name) { return std::ranges::count(files, name, &SourceFile::name) != 0; });

  // The absolute path is the last resort, since a recording should not give away where its maker keeps things.
  return std::ranges::min(names, {}, [&](const std::string& name) { return std::pair(name == path, name.size()); });
}

/// Decodes the string literal whose opening quote is at `open`. The compiler writes a byte outside ASCII as a backslash
/// and three octal digits, and puts a backslash before a quote or another backslash.
std::string unquoted(const std::string& line, size_t open) {
  std::string text;
  for (size_t i = open + 1; i < line.size() && line[i] != '"'; ++i) {
    const bool isEscape = line[i] == '\\' && i + 1 < line.size();
    const bool isOctal = isEscape && i + 3 < line.size() && line.find_first_not_of("01234567", i + 1) > i + 3;
    if (isOctal) {
      text += static_cast<char>(std::stoi(line.substr(i + 1, 3), nullptr, 8));
      i += 3;
    } else {
      if (isEscape) ++i;
      text += line[i];
    }
  }
  return text;
}

}  // namespace

void FileLog::add(const fs::path& path) {
  const std::scoped_lock lock(mutex_);
  paths_.insert(path);
}

std::set<std::string> FileLog::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(paths_, {});
}

bool Unit::mayHaveHeaders() const {
  return !lookupsComplete || std::ranges::any_of(lookups, [](const auto& lookup) { return lookup.second; });
}

Unit readUnit(const fs::path& path, std::string text, const std::vector<std::string>& includeFolders,
              uint64_t mostBytes, FileLog* log) {
  Unit unit{.path = absolute(path),
            .source = {path.filename().string(), std::move(text)},
            .folders = {resolved(absolute(path).parent_path())},
            .mostHeaderBytes = mostBytes,
            .log = log};

  // As for gcc, an empty entry in CPATH means the current folder.
  for (const std::string& folder : includeFolders) unit.folders.push_back(resolved(folder));
  if (const char* variable = std::getenv("CPATH"); variable != nullptr && *variable != '\0') {
    for (const std::string& folder : split(variable, ':')) {
      unit.folders.push_back(resolved(folder.empty() ? "." : folder));
    }
  }

  std::set<fs::path> seen;
  lookUpIncludes(unit.source.text, unit.folders[0], unit, seen);
  return unit;
}

bool isUsersHeader(const fs::path& path) {
  if constexpr (kInBrowser) return true;

  static const std::vector<fs::path> kSystemFolders = [] {
    std::vector<fs::path> folders = toolkit().includeFolders;
    folders.insert(folders.end(),
                   {"/usr/include", "/usr/lib", "/usr/local/include", runtimeFile(kLibraryHeaders).lexically_normal()});
    for (const char* name : {"targets", "include", "lib", "x86_64-conda-linux-gnu"}) {
      folders.push_back(toolkit().programFolder.parent_path() / name);
    }
    return folders;
  }();
  const fs::path normal = path.lexically_normal();
  return std::ranges::none_of(kSystemFolders, [&](const fs::path& folder) { return isInside(normal, folder); });
}

void addHeaders(std::vector<SourceFile>& files, const Unit& unit, const std::set<std::string>& paths) {
  for (const std::string& spelled : paths) {
    if (!isUsersHeader(spelled)) continue;
    const fs::path path = resolved(spelled);
    if (std::ranges::count(files, path.string(), &SourceFile::path) != 0) continue;

    files.push_back({nameOfHeader(path, unit, files), readSource(path, unit.mostHeaderBytes), path});
  }
}

const SourceFile* usersFileAt(const fs::path& path, const std::vector<SourceFile>& files) {
  // The second test knows a toolkit's headers wherever that toolkit is installed.
  if (!isUsersHeader(path) || path.string().find("/targets/x86_64-linux/") != std::string::npos) return nullptr;

  if (path.is_absolute()) {
    const auto header = std::ranges::find(files, resolved(path).string(), &SourceFile::path);
    if (header != files.end()) return &*header;
  }

  // A source is compiled as a copy, so the compiler knows only its name. Sources are the files that have no path.
  const auto source = std::ranges::find_if(
      files, [&](const SourceFile& file) { return file.path.empty() && file.name == path.filename(); });
  return source != files.end() ? &*source : nullptr;
}

std::string withPortableFileNames(std::string_view ptx, const std::vector<SourceFile>& files) {
  std::string result;
  for (const std::string& line : split(ptx, '\n')) {
    const size_t open = line.find('"');
    if (!trim(line).starts_with(".file") || open == line.npos) {
      result += line + '\n';
      continue;
    }

    const std::string path = unquoted(line, open);
    const SourceFile* own = usersFileAt(path, files);
    const std::string name =
        own != nullptr ? replaced(own->name, "\"", "\\042") : "<toolkit>/" + fs::path(path).filename().string();
    result += fmt::format("{}\"{}\"\n", line.substr(0, open), name);
  }
  return result;
}

}  // namespace warpwalk::compile

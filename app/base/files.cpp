#include "base/files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "base/codecs.hpp"
#include "base/error.hpp"
#include "base/platform.hpp"
#include "base/text.hpp"

namespace warpwalk {
namespace fs = std::filesystem;
namespace {

/// Returns warpwalk's folder in the XDG directory that `variable` names, or else in `belowHome` in the home folder.
fs::path userFolder(const char* variable, std::string_view belowHome) {
  if (const char* folder = std::getenv(variable); folder != nullptr && *folder == '/') {
    return fs::path(folder) / "warpwalk";
  }
  const char* home = std::getenv("HOME");
  return fs::path(home != nullptr ? home : "/nonexistent") / belowHome / "warpwalk";
}

/// Reads a file, but stops as soon as it has more than `mostBytes`. A longer result thus means that the file is too
/// large.
std::string readUpTo(const fs::path& path, uint64_t mostBytes) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot read {}: {}", path.string(), std::strerror(errno));
  if (fs::is_directory(path)) fail("cannot read {}: it is a folder", path.string());

  std::string contents;
  std::array<char, 1 << 16> piece;
  while (file && contents.size() <= mostBytes) {
    contents.append(piece.data(), file.read(piece.data(), piece.size()).gcount());
  }
  return contents;
}

/// Converts text that begins with UTF-16's byte-order mark, as Excel and PowerShell write it, to UTF-8. Returns any
/// other bytes unchanged.
std::string convertedFromUtf16(std::string bytes) {
  std::optional<std::string> text = utf8OfUtf16(bytes);
  return std::move(text ? *text : bytes);
}

/// Removes UTF-8's byte-order mark, and turns line endings of \r alone into \n. Throws an Error for binary data.
std::string asText(std::string text, const fs::path& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.find('\0') != text.npos) fail("{} is not UTF-8 text: save it with the encoding UTF-8", path.string());
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (text.find('\n') == text.npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

std::string scratchPrefixOf(pid_t process) { return fmt::format("warpwalk-{}-", process); }

}  // namespace

std::string readFile(const fs::path& path) { return readUpTo(path, UINT64_MAX); }
std::string readTextFile(const fs::path& path) { return asText(convertedFromUtf16(readFile(path)), path); }

std::string readTableFile(const fs::path& path, uint64_t mostBytes) {
  std::string bytes = readUpTo(path, mostBytes);
  if (bytes.size() > mostBytes) {
    fail("{} is larger than {}, the limit for a file of values. --max-table raises it", path.string(),
         sizeText(static_cast<double>(mostBytes)));
  }
  return asText(convertedFromUtf16(std::move(bytes)), path);
}

std::string readSource(const fs::path& path, uint64_t mostBytes, const std::optional<std::string>& edited) {
  std::string text = edited ? *edited : readUpTo(path, mostBytes);
  if (text.size() > mostBytes) {
    fail("{} is larger than {}, the limit for a source file. --max-source raises it", path.string(),
         sizeText(static_cast<double>(mostBytes)));
  }
  return asText(std::move(text), path);
}

void writeFile(const fs::path& path, std::string_view contents) {
  // Renaming is atomic, so the contents go into a temporary file first.
  const std::string temporary = fmt::format("{}.{}.part", path.string(), getpid());
  std::FILE* file = std::fopen(temporary.c_str(), "wb");
  if (file == nullptr) fail("cannot write {}: {}", path.string(), std::strerror(errno));

  const bool written = std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
  if (std::fclose(file) != 0 || !written || std::rename(temporary.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    std::remove(temporary.c_str());
    fail("cannot write {}: {}", path.string(), std::strerror(cause));
  }
}

bool tryWriteFile(const fs::path& path, std::string_view contents) {
  try {
    fs::create_directories(path.parent_path());
    writeFile(path, contents);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

ScratchFolder::ScratchFolder() {
  std::string name = fs::temp_directory_path() / (scratchPrefixOf(getpid()) + "XXXXXX");
  if (mkdtemp(name.data()) == nullptr) fail("cannot make a temporary folder: {}", std::strerror(errno));
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void ScratchFolder::removeThoseOf(pid_t process) {
  std::error_code error;
  for (fs::directory_iterator entry(fs::temp_directory_path(error), error); entry != fs::directory_iterator();
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with(scratchPrefixOf(process))) fs::remove_all(*entry, error);
  }
}

fs::path programFolder() { return fs::read_symlink("/proc/self/exe").parent_path(); }
fs::path dataFolder() {
  // A page has no executable, so its script says where it has put the files.
  if constexpr (kInBrowser) return std::getenv("WARPWALK_DATA");
  return programFolder().parent_path() / "share" / "warpwalk";
}
fs::path cacheFolder() { return userFolder("XDG_CACHE_HOME", ".cache"); }
fs::path configFolder() { return userFolder("XDG_CONFIG_HOME", ".config"); }
fs::path stateFolder() { return userFolder("XDG_STATE_HOME", ".local/state"); }

}  // namespace warpwalk

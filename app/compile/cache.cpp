#include "compile/cache.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fmt/std.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <ctime>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "compile/missing_headers.hpp"
#include "compile/toolkit.hpp"

namespace warpwalk::compile {

namespace fs = std::filesystem;

namespace {

/// Raise this whenever the same input would give another result than before, or the format of an entry changes.
constexpr int kCacheVersion = 3;
constexpr uint64_t kMostCacheBytes = 512 * kMiB;
/// The number of entries is limited too, since pruning lists them all. A site of the whole course makes about 4,000.
constexpr size_t kMostCacheEntries = 16000;
/// Listing a full cache would hold up a quick compile, such as a slider's, so it is not done for every new entry.
constexpr std::chrono::minutes kBetweenPrunings{5};
/// This file in the cache is written at each pruning.
constexpr const char* kPruningStamp = "pruned";
constexpr size_t kDigestLength = 32;
/// The key under which an entry stores CompileResult::workarounds.
constexpr const char* kWorkaroundsKey = "remedies";
/// The environment variables that can change what nvcc makes, besides CPATH, which Unit::folders covers.
constexpr std::array kCompilerVariables{"CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "NVCC_PREPEND_FLAGS",
                                        "NVCC_APPEND_FLAGS", "NVCC_CCBIN"};

std::string digestOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), kCacheVersion);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// Returns nothing if the entry is missing or damaged, or if a file that it was made from has changed. An entry is the
/// digest of a CBOR document, and then that document.
std::optional<CompileResult> readEntry(const fs::path& path) {
  try {
    const std::string bytes = readFile(path);
    const std::string_view document = std::string_view(bytes).substr(std::min(kDigestLength, bytes.size()));
    if (!bytes.starts_with(digestOf(document))) return std::nullopt;

    nlohmann::json entry = nlohmann::json::from_cbor(document);
    const nlohmann::json::binary_t& output = entry.at("output").get_binary();
    CompileResult result{{output.begin(), output.end()}, entry.at("messages"), {}, entry.at(kWorkaroundsKey)};
    for (const auto& [input, digest] : entry.at("inputs").items()) {
      if (digest != digestOf(readFile(input))) return std::nullopt;
      result.inputs.insert(input);
    }

    // A library may have been installed since.
    for (const std::string& header : missingHeadersOf(result)) {
      if (toolkit().hasHeader(header)) return std::nullopt;
    }
    return result;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Whether the file has changed at or after this time, or is gone.
bool changedSince(const std::string& path, timespec time) {
  struct stat status{};
  return stat(path.c_str(), &status) != 0 ||
         std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >= std::pair(time.tv_sec, time.tv_nsec);
}

/// Stores a result with a digest of each file that it was made from. `begun` is when the compiler was started.
void writeEntry(const fs::path& path, const CompileResult& result, timespec begun) {
  nlohmann::json entry{{"output", nlohmann::json::binary(Bytes(result.output.begin(), result.output.end()))},
                       {"messages", result.messages},
                       {kWorkaroundsKey, result.workarounds},
                       {"inputs", nlohmann::json::object()}};
  try {
    for (const std::string& input : result.inputs) {
      entry["inputs"][input] = digestOf(readFile(input));
      // If the file changed while the compiler ran, the result may be from its older text, and is not stored.
      if (changedSince(input, begun)) return;
    }
  } catch (const Error&) {
    return;
  }

  std::string document;
  nlohmann::json::to_cbor(entry, document);
  tryWriteFile(path, digestOf(document) + document);
}

bool isPruningDue() {
  // A stamp from the future means that the clock has been set back.
  std::error_code missing;
  const fs::file_time_type pruned = last_write_time(cacheFolder() / kPruningStamp, missing);
  return missing || std::chrono::abs(fs::file_time_type::clock::now() - pruned) > kBetweenPrunings;
}

/// Deletes the least recently used entries, until the rest are within the limits.
void prune() {
  struct Entry {
    fs::file_time_type used;
    uint64_t bytes;
    fs::path path;
  };

  tryWriteFile(cacheFolder() / kPruningStamp, "");

  // Another process may delete an entry at any time, so errors are ignored.
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator each(cacheFolder(), error); !error && each != fs::directory_iterator();
       each.increment(error)) {
    std::error_code gone;
    Entry entry{each->last_write_time(gone), each->file_size(gone), each->path()};
    if (!gone) entries.push_back(std::move(entry));
  }

  std::ranges::sort(entries, std::greater(), &Entry::used);
  uint64_t bytes = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    bytes += entries[i].bytes;
    if (bytes > kMostCacheBytes || i >= kMostCacheEntries) fs::remove(entries[i].path, error);
  }
}

/// The cache key for a source. It has all that the result depends on, except the text of the headers, which an entry
/// checks for itself.
std::string keyOf(const Unit& unit, const Options& options, Goal goal) {
  std::string key =
      fmt::format("{} {} {} {} {} {} {} {} {}", toolkit().version(), toolkit().programFolder, static_cast<int>(goal),
                  options.arch, options.optimised, options.defines, options.nvccFlags, options.instances, unit.folders);

  // Which headers exist is part of the key, since a new one may hide the one that was read.
  for (const auto& [path, found] : unit.lookups) {
    if (found) key += path.string() + '\0';
  }
  for (const char* name : kCompilerVariables) {
    const char* value = std::getenv(name);
    key += fmt::format("{:?}", value != nullptr ? value : "");
  }

  if (options.takesHostFunctions) key += "host functions";
  if (goal == Goal::Object) key += readFile(runtimeFile(kRemovedCallsHeader));
  return key + '\0' + unit.source.name + '\0' + unit.source.text;
}

}  // namespace

CompileResult cached(std::string_view key, const std::function<CompileResult()>& make) {
  const fs::path path = cacheFolder() / digestOf(key);
  if (std::optional<CompileResult> known = readEntry(path)) {
    // An entry's modification time says when it was last used.
    std::error_code ignored;
    last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return std::move(*known);
  }

  timespec begun{};
  clock_gettime(CLOCK_REALTIME, &begun);
  CompileResult result = make();
  // Code that needs a missing header is tried on every run, before its kernels run without it.
  const bool needsHeader = !missingHeadersOf(result).empty() && !parseMessages(result.messages, {}).empty();
  if (result.worked() || needsHeader) {
    writeEntry(path, result, begun);
    if (isPruningDue()) prune();
  }
  return result;
}

CompileResult cachedFor(const Unit& unit, const Options& options, Goal goal,
                        const std::function<CompileResult()>& make) {
  // If a macro names a header, nothing can tell whether a new header would hide it, so the result is not cached.
  CompileResult result = unit.lookupsComplete ? cached(keyOf(unit, options, goal), make) : make();
  if (unit.log == nullptr) return result;

  // The result would change with any header that was read, and with a new one wherever a lookup found none.
  for (const std::string& input : result.inputs) {
    if (isUsersHeader(input)) unit.log->add(input);
  }
  for (const auto& [path, found] : unit.lookups) {
    if (!found) unit.log->add(path);
  }
  return result;
}

}  // namespace warpwalk::compile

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
#include "compile/toolkit.hpp"

namespace warpwalk::compile {

namespace fs = std::filesystem;

namespace {

/// Raise this whenever the same input would now give another result, or an entry has another form.
constexpr int kCacheVersion = 3;
constexpr uint64_t kMostCacheBytes = 512 * kMiB;
/// Each write lists them all.
constexpr size_t kMostCacheEntries = 4000;
constexpr size_t kDigestLength = 32;

std::string digestOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), kCacheVersion);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// An entry is the digest of a document, and then that document.
std::optional<Outcome> readEntry(const fs::path& path) {
  try {
    const std::string bytes = readFile(path);
    const std::string_view document = std::string_view(bytes).substr(std::min(kDigestLength, bytes.size()));
    if (!bytes.starts_with(digestOf(document))) return std::nullopt;

    nlohmann::json entry = nlohmann::json::from_cbor(document);
    const nlohmann::json::binary_t& output = entry.at("output").get_binary();
    Outcome outcome{{output.begin(), output.end()}, entry.at("messages"), {}, entry.at("remedies")};
    for (const auto& [input, digest] : entry.at("inputs").items()) {
      if (digest != digestOf(readFile(input))) return std::nullopt;
      outcome.inputs.insert(input);
    }
    return outcome;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool changedSince(const std::string& path, timespec time) {
  struct stat status{};
  return stat(path.c_str(), &status) != 0 ||
         std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >= std::pair(time.tv_sec, time.tv_nsec);
}

void writeEntry(const fs::path& path, const Outcome& outcome, timespec begun) {
  nlohmann::json entry{{"output", nlohmann::json::binary(Bytes(outcome.output.begin(), outcome.output.end()))},
                       {"messages", outcome.messages},
                       {"remedies", outcome.remedies},
                       {"inputs", nlohmann::json::object()}};
  try {
    for (const std::string& input : outcome.inputs) {
      entry["inputs"][input] = digestOf(readFile(input));
      // The compiler may have read it before that change.
      if (changedSince(input, begun)) return;
    }
  } catch (const Error&) {
    return;
  }

  std::string document;
  nlohmann::json::to_cbor(entry, document);
  tryWriteFile(path, digestOf(document) + document);
}

/// Deletes the entries that were used longest ago, until the rest are within the limits.
void prune() {
  struct Entry {
    fs::file_time_type used;
    uint64_t bytes;
    fs::path path;
  };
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

std::string keyOf(const Unit& unit, const Options& options, Goal goal) {
  std::string key =
      fmt::format("{} {} {} {} {} {} {} {} {}", toolkit().version, toolkit().programFolder, static_cast<int>(goal),
                  options.arch, options.optimised, options.defines, options.nvccFlags, options.instances, unit.folders);
  for (const auto& [path, found] : unit.lookups) key += found ? path.string() + '\0' : "";
  for (const char* name :
       {"CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"}) {
    const char* value = std::getenv(name);
    key += fmt::format("{:?}", value != nullptr ? value : "");
  }
  if (options.takesHostFunctions) key += "host functions";
  if (goal == Goal::Object) key += readFile(runtimeFile(kRemovedCallsHeader));
  return key + '\0' + unit.source.name + '\0' + unit.source.text;
}

}  // namespace

Outcome cached(std::string_view key, const std::function<Outcome()>& make) {
  const fs::path path = cacheFolder() / digestOf(key);
  if (std::optional<Outcome> known = readEntry(path)) {
    std::error_code ignored;
    last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return std::move(*known);
  }

  timespec begun{};
  clock_gettime(CLOCK_REALTIME, &begun);
  Outcome outcome = make();
  if (outcome.worked()) {
    writeEntry(path, outcome, begun);
    prune();
  }
  return outcome;
}

Outcome cachedFor(const Unit& unit, const Options& options, Goal goal, const std::function<Outcome()>& make) {
  Outcome outcome = unit.lookupsComplete ? cached(keyOf(unit, options, goal), make) : make();
  if (unit.log == nullptr) return outcome;

  for (const std::string& input : outcome.inputs) {
    if (isUsersHeader(input)) unit.log->add(input);
  }
  for (const auto& [path, found] : unit.lookups) {
    if (!found) unit.log->add(path);
  }
  return outcome;
}

}  // namespace warpwalk::compile

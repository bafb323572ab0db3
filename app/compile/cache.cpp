#include "compile/cache.hpp"

#include <fmt/ranges.h>
#include <xxhash.h>

#include "compile/toolkit.hpp"
#include "trace/files.hpp"

namespace warpwalk::compile {
namespace {

/// Raise this whenever the same input would now give another result.
constexpr int kCacheVersion = 1;

}  // namespace

std::string keyOf(const Unit& unit, const Options& options) {
  std::string key = fmt::format("{} {} {} {} {}", toolkit().version, options.arch, options.optimised, options.defines,
                                options.instances);
  for (const SourceFile& file : unit.files) key += '\0' + file.name + '\0' + file.text;
  return key;
}

std::string cached(std::string_view key, std::string_view extension, bool complete,
                   const std::function<std::string()>& make) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(key.data(), key.size(), kCacheVersion);
  const std::filesystem::path entry =
      cacheFolder() / fmt::format("{:016x}{:016x}{}", hash.high64, hash.low64, extension);
  std::error_code ignored;
  if (complete && file_size(entry, ignored) > 0 && !ignored) return readFile(entry);
  std::string result = make();
  tryWriteFile(entry, result);
  return result;
}

}  // namespace warpwalk::compile

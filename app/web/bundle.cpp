#include "web/bundle.hpp"

#include <xxhash.h>

#include <nlohmann/json.hpp>

#include "base/codecs.hpp"
#include "base/error.hpp"

namespace warpwalk::web {
namespace {

// CBOR's texts may hold any bytes, as this library reads and writes them.
std::string packed(const nlohmann::json& document) {
  std::string bytes;
  nlohmann::json::to_cbor(document, bytes);
  return compressed(bytes, Effort::Thorough);
}

nlohmann::json unpacked(std::string_view pack) {
  const std::optional<std::string> bytes = decompressed(pack, kGiB);
  if (!bytes) fail("a file of this page is damaged or cut short");
  return nlohmann::json::from_cbor(*bytes);
}

}  // namespace

std::string packOf(const Bundle& bundle) {
  return packed({{"hosting", bundle.hosting},
                 {"files", bundle.files},
                 {"folder", bundle.folder},
                 {"dropFolder", bundle.dropFolder},
                 {"environment", bundle.environment},
                 {"readyValues", bundle.readyValues},
                 {"startsWithProgram", bundle.startsWithProgram},
                 {"start", bundle.start ? protocol::toJson(*bundle.start) : ""}});
}

Bundle bundleIn(std::string_view pack) {
  const nlohmann::json document = unpacked(pack);
  Bundle bundle{document.at("hosting"),    document.at("files"),       document.at("folder"),
                document.at("dropFolder"), document.at("environment"), document.at("readyValues")};
  if (const std::string start = document.at("start"); !start.empty()) bundle.start = protocol::windowJobFromJson(start);
  bundle.startsWithProgram = document.at("startsWithProgram");
  return bundle;
}

std::string packOf(const Files& files) { return packed(files); }
Files filesIn(std::string_view pack) { return unpacked(pack); }

std::string digestOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace warpwalk::web

#include "trace/file/packed_bytes.hpp"

#include <nlohmann/json.hpp>

#include "base/codecs.hpp"
#include "base/error.hpp"
#include "base/huge_pages.hpp"

namespace warpwalk {
namespace {

constexpr size_t kPieceBytes = size_t{1} << 20;

std::string_view charactersOf(const Bytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

nlohmann::json packed(const Bytes& bytes) {
  if (bytes.size() <= kPieceBytes) return nlohmann::json::binary(bytes);

  // Pieces often repeat, as the flags of a buffer that is all set or all unset do.
  nlohmann::json pieces = nlohmann::json::array();
  std::string_view previous;
  std::string frame;
  for (size_t first = 0; first < bytes.size(); first += kPieceBytes) {
    const std::string_view piece = charactersOf(bytes).substr(first, kPieceBytes);
    if (piece != previous) frame = compressed(piece);
    previous = piece;
    pieces.push_back(nlohmann::json::binary(Bytes(frame.begin(), frame.end())));
  }
  return pieces;
}

Bytes unpacked(const nlohmann::json& json) {
  if (!json.is_array()) return json.get_binary();

  Bytes bytes = roomFor(json.size() * kPieceBytes);
  std::string_view previous;
  std::optional<std::string> piece;
  for (const nlohmann::json& each : json) {
    const std::string_view frame = charactersOf(each.get_binary());
    if (frame != previous) piece = decompressed(frame, kPieceBytes);
    previous = frame;
    if (!piece) fail("a buffer cannot be decompressed");
    const auto* first = reinterpret_cast<const uint8_t*>(piece->data());
    bytes.insert(bytes.end(), first, first + piece->size());
  }
  return bytes;
}

uint64_t mostUnpackedBytesIn(const nlohmann::json& document) {
  if (!document.is_structured()) return 0;
  uint64_t bytes = 0;
  for (const nlohmann::json& member : document) {
    bytes += document.is_array() && member.is_binary() ? kPieceBytes : mostUnpackedBytesIn(member);
  }
  return bytes;
}

}  // namespace warpwalk

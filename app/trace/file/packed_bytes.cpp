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

/// Returns the list of compressed pieces. `pieceAt(first)` returns a piece in a form that can be compared, and
/// `frameOf(piece)` compresses it.
nlohmann::json packedPieces(uint64_t size, auto pieceAt, auto frameOf) {
  // Pieces often repeat, as the flags of a buffer that is all set or all unset do.
  nlohmann::json pieces = nlohmann::json::array();
  decltype(pieceAt(0)) previous;
  std::string frame;
  for (uint64_t first = 0; first < size; first += kPieceBytes) {
    auto piece = pieceAt(first);
    if (piece != previous) frame = frameOf(piece);
    previous = std::move(piece);
    pieces.push_back(nlohmann::json::binary(Bytes(frame.begin(), frame.end())));
  }
  return pieces;
}

/// Calls `visit(piece, repeats)` for each piece of a list, where `repeats` says that it equals the one before.
void forEachPiece(const nlohmann::json& pieces, const std::function<void(std::span<const uint8_t>, bool)>& visit) {
  std::string_view previous;
  std::optional<std::string> piece;
  for (const nlohmann::json& each : pieces) {
    const std::string_view frame = charactersOf(each.get_binary());
    const bool repeats = frame == std::exchange(previous, frame);
    if (!repeats) piece = decompressed(frame, kPieceBytes);
    if (!piece) fail("a buffer cannot be decompressed");
    visit({reinterpret_cast<const uint8_t*>(piece->data()), piece->size()}, repeats);
  }
}

}  // namespace

nlohmann::json packed(const Bytes& bytes) {
  if (bytes.size() <= kPieceBytes) return nlohmann::json::binary(bytes);
  return packedPieces(
      bytes.size(), [&](uint64_t first) { return charactersOf(bytes).substr(first, kPieceBytes); },
      [](std::string_view piece) { return compressed(piece); });
}

nlohmann::json packed(const DefinedBytes& defined) {
  if (defined.size() <= kPieceBytes) return nlohmann::json::binary(defined.flags(0, defined.size()));
  return packedPieces(
      defined.size(),
      [&](uint64_t first) { return defined.part(first, std::min<uint64_t>(kPieceBytes, defined.size() - first)); },
      [](const DefinedBytes& piece) { return compressed(charactersOf(piece.flags(0, piece.size()))); });
}

Bytes unpacked(const nlohmann::json& json) {
  if (!json.is_array()) return json.get_binary();

  Bytes bytes = roomFor(json.size() * kPieceBytes);
  forEachPiece(json, [&](std::span<const uint8_t> piece, bool /*repeats*/) {
    bytes.insert(bytes.end(), piece.begin(), piece.end());
  });
  return bytes;
}

DefinedBytes unpackedFlags(const nlohmann::json& json) {
  if (!json.is_array()) return DefinedBytes(json.get_binary());

  DefinedBytes defined;
  DefinedBytes latest;
  forEachPiece(json, [&](std::span<const uint8_t> piece, bool repeats) {
    if (!repeats) latest = DefinedBytes(piece);
    defined.append(latest);
  });
  return defined;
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

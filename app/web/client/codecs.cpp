#include "base/codecs.hpp"

#include <xxhash.h>

#include "base/basics.hpp"
#include "web/client/host.hpp"

namespace warpwalk {
namespace {

using web::bytesOver;
using web::val;

// The parts of a Zstandard frame, as RFC 8878 has them.
constexpr std::string_view kFrameMagic = "\x28\xB5\x2F\xFD";
constexpr uint8_t kHasChecksum = 0x04;
constexpr uint8_t kIsSingleSegment = 0x20;
constexpr uint8_t kSizeTakesEightBytes = 0xc0;
constexpr size_t kLargestBlock = size_t{128} << 10;

val codecs() { return web::host()["codecs"]; }

void appendBits(std::string& bytes, uint64_t bits, size_t count) {
  bytes.append(reinterpret_cast<const char*>(&bits), count);
}

uint32_t checksumOf(std::string_view bytes) { return static_cast<uint32_t>(XXH64(bytes.data(), bytes.size(), 0)); }

}  // namespace

bool isUtf8(std::string_view bytes) {
  return !codecs().call<val>("textOf", bytesOver(bytes), val("utf-8")).isUndefined();
}

std::string withValidUtf8(std::string_view bytes) {
  return codecs().call<std::string>("lenientTextOf", bytesOver(bytes));
}

std::string utf8Of(char32_t character) {
  return val::global("String").call<std::string>("fromCodePoint", static_cast<uint32_t>(character));
}

std::optional<std::string> utf8OfUtf16(std::string_view bytes) {
  const bool isLittleEndian = bytes.starts_with("\xFF\xFE");
  if (!isLittleEndian && !bytes.starts_with("\xFE\xFF")) return std::nullopt;
  const val text = codecs().call<val>("textOf", bytesOver(bytes), val(isLittleEndian ? "utf-16le" : "utf-16be"));
  return text.isUndefined() ? std::nullopt : std::optional(text.as<std::string>());
}

std::string base64Of(std::string_view bytes) { return codecs().call<std::string>("base64Of", bytesOver(bytes)); }

// What a page compresses only goes from its worker to its window, so the blocks are stored as they are.
std::string compressed(std::string_view bytes, Effort /*effort*/) {
  std::string frame(kFrameMagic);
  appendBits(frame, kSizeTakesEightBytes | kIsSingleSegment | kHasChecksum, 1);
  appendBits(frame, bytes.size(), 8);
  for (size_t start = 0; start == 0 || start < bytes.size(); start += kLargestBlock) {
    const std::string_view block = bytes.substr(start, kLargestBlock);
    const bool isLast = start + kLargestBlock >= bytes.size();
    appendBits(frame, block.size() << 3 | (isLast ? 1 : 0), 3);
    frame += block;
  }
  appendBits(frame, checksumOf(bytes), 4);
  return frame;
}

std::optional<std::string> decompressed(std::string_view frame, uint64_t mostBytes) {
  const val contents = codecs().call<val>("decompressed", bytesOver(frame));
  if (contents.isUndefined() || contents["length"].as<size_t>() > mostBytes) return std::nullopt;

  // The script's library skips the checksum.
  std::string bytes = web::bytesOf(contents);
  const bool hasChecksum = frame.size() > 8 && (frame[kFrameMagic.size()] & kHasChecksum) != 0;
  if (bytes.empty() || (hasChecksum && loadBits(&frame[frame.size() - 4], 4) != checksumOf(bytes))) return std::nullopt;
  return bytes;
}

}  // namespace warpwalk

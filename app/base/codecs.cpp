#include "base/codecs.hpp"

#include <simdutf.h>
#include <zstd.h>

#include <array>
#include <memory>
#include <span>

#include "base/error.hpp"

namespace warpwalk {

bool isUtf8(std::string_view bytes) { return simdutf::validate_utf8(bytes.data(), bytes.size()); }

std::string withValidUtf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t valid = simdutf::validate_utf8_with_errors(bytes.data(), bytes.size()).count;
    text += bytes.substr(0, valid);
    if (valid == bytes.size()) break;
    text += "\uFFFD";
    bytes.remove_prefix(valid + 1);
  }
  return text;
}

std::string utf8Of(char32_t character) {
  std::array<char, 4> bytes{};
  return {bytes.data(), simdutf::convert_utf32_to_utf8(&character, 1, bytes.data())};
}

std::optional<std::string> utf8OfUtf16(std::string_view bytes) {
  const simdutf::encoding_type encoding = simdutf::BOM::check_bom(bytes.data(), bytes.size());
  if (encoding != simdutf::UTF16_LE && encoding != simdutf::UTF16_BE) return std::nullopt;

  const std::span units(reinterpret_cast<const char16_t*>(bytes.data()), bytes.size() / 2);
  std::string text(3 * units.size(), '\0');
  text.resize(encoding == simdutf::UTF16_LE ? simdutf::convert_utf16le_to_utf8(units, text)
                                            : simdutf::convert_utf16be_to_utf8(units, text));
  return text.empty() ? std::nullopt : std::optional(std::move(text));
}

std::string base64Of(std::string_view bytes) {
  std::string text(simdutf::base64_length_from_binary(bytes.size()), '\0');
  simdutf::binary_to_base64(bytes.data(), bytes.size(), text.data());
  return text;
}

std::string bytesOfBase64(std::string_view text) {
  std::string bytes(simdutf::maximal_binary_length_from_base64(text.data(), text.size()), '\0');
  const simdutf::result decoded = simdutf::base64_to_binary(text.data(), text.size(), bytes.data());
  if (decoded.error != simdutf::SUCCESS) fail("a message was damaged on its way");
  bytes.resize(decoded.count);
  return bytes;
}

std::string compressed(std::string_view bytes, Effort effort) {
  constexpr int kThoroughLevel = 15;
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_checksumFlag, 1);
  if (effort == Effort::Thorough) ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_compressionLevel, kThoroughLevel);

  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size = ZSTD_compress2(zstd.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) fail("cannot compress: {}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

std::optional<std::string> decompressed(std::string_view frame, uint64_t mostBytes) {
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size == 0 || size > mostBytes) return std::nullopt;

  std::string bytes(size, '\0');
  if (ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size()) != size) return std::nullopt;
  return bytes;
}

}  // namespace warpwalk

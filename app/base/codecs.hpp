#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What libraries turn into other bytes. codecs.cpp calls the native ones, and web/client/codecs.cpp the browser's.
namespace warpwalk {

bool isUtf8(std::string_view bytes);
/// Replaces each byte that is not part of a UTF-8 character by U+FFFD.
std::string withValidUtf8(std::string_view bytes);
std::string utf8Of(char32_t character);
/// Converts text that begins with UTF-16's byte-order mark, which stays. Returns nothing for any other bytes.
std::optional<std::string> utf8OfUtf16(std::string_view bytes);

std::string base64Of(std::string_view bytes);
/// Throws an Error if the text is not base64. A browser has no need of this, and lacks it.
std::string bytesOfBase64(std::string_view text);

enum class Effort : uint8_t { Quick, Thorough };

/// Returns one zstd frame, which states the size of its contents.
std::string compressed(std::string_view bytes, Effort effort = Effort::Quick);
/// Returns the contents of such a frame, or nothing if it is damaged or they are larger than `mostBytes`.
std::optional<std::string> decompressed(std::string_view frame, uint64_t mostBytes);

}  // namespace warpwalk

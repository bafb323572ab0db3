#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/basics.hpp"

namespace warpwalk {

std::string_view trim(std::string_view text);
/// For where an empty text means that none was given, as in a text field or a stored file.
inline std::optional<std::string> unlessEmpty(std::string text) {
  if (text.empty()) return std::nullopt;
  return text;
}
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
/// Every piece between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);
/// The lines of a file, without their endings.
std::vector<std::string> linesOf(std::string_view text);

/// A sentence, after a newline, on the first character in it that slides and web pages put into code. Empty for none.
std::string typographicRemark(std::string_view text);
/// With what was meant in the place of each such character.
std::string withPlainLetters(std::string text);

/// With each control character but a tab or a line's end spelled out, as \x1b, so that a terminal shows it and does
/// not obey it.
std::string printable(std::string_view text);

/// "65,536"
std::string grouped(uint64_t number);
/// "9999", "10k" or "3M", for where space is short.
std::string shortCount(uint64_t count);
/// "1 thread", "1,024 threads"
std::string counted(uint64_t count, std::string_view noun);
/// "25%", or "12.5%". Only none is 0%, and only all is 100%.
std::string percentText(double share);
/// "512 bytes", "4 MiB" or "3.64 TiB"
std::string sizeText(double bytes);
/// "12.3 µs" or "4.56 ms"
std::string durationText(double milliseconds);
std::string capitalised(std::string text);
/// "waits here" for "wait here": words that begin with a verb.
std::string inSingular(std::string words);
/// "a", "a and b", "a, b and c"
std::string listed(const std::vector<std::string>& items);

/// "3", "0..15" or "0..3, 8 and 10": numbers that ascend. A long list ends in "...".
std::string runsText(std::span<const uint32_t> numbers);

}  // namespace warpwalk

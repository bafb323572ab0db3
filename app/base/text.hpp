#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/basics.hpp"

namespace warpwalk {

/// Removes spaces, tabs and line endings from both ends.
std::string_view trim(std::string_view text);
/// Returns nothing for an empty text. Use it where empty means "not given", as in a text field or a stored file.
inline std::optional<std::string> unlessEmpty(std::string text) {
  if (text.empty()) return std::nullopt;
  return text;
}
/// Replaces every occurrence of `from`, which must not be empty.
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
/// Returns every piece between separators, including the empty ones.
std::vector<std::string> split(std::string_view text, char separator);
/// Splits a file's text into lines, without their endings.
std::vector<std::string> linesOf(std::string_view text);

/// Looks for characters that slides and web pages put into pasted code, such as typographic quotes. Returns a newline
/// and a sentence about the first one, or an empty string if there is none.
std::string typographicRemark(std::string_view text);
/// Replaces each character that `typographicRemark` looks for by the ASCII that was meant.
std::string withPlainLetters(std::string text);

/// Spells out control characters other than tabs and line endings, as in \x1b, so that a terminal shows them and does
/// not obey them.
std::string printable(std::string_view text);

/// Formats a number with thousands separators: "65,536".
std::string grouped(uint64_t number);
/// Formats a count for where space is short: "9999", "10k" or "3M".
std::string shortCount(uint64_t count);
/// Formats a count with its noun, which is given in the singular: "1 thread" or "1,024 threads".
std::string counted(uint64_t count, std::string_view noun);
/// Formats a fraction as "25%" or "12.5%". Rounding never makes it 0% or 100%.
std::string percentText(double share);
/// Formats a size as "512 bytes", "4 MiB" or "3.64 TiB".
std::string sizeText(double bytes);
/// Formats a time as "12.3 µs", "4.56 ms" or "1.2 s".
std::string durationText(double milliseconds);

/// Puts the first letter in upper case.
std::string capitalised(std::string text);
/// Puts the verb that `words` begin with into the singular: "wait here" becomes "waits here".
std::string inSingular(std::string words);
/// Joins items as in a sentence: "a", "a and b" or "a, b and c".
std::string listed(const std::vector<std::string>& items);

/// Formats ascending numbers as ranges: "3", "0..15" or "0..3, 8 and 10". A long list ends in "...".
std::string runsText(std::span<const uint32_t> numbers);

}  // namespace warpwalk

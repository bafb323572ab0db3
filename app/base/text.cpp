#include "base/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/codecs.hpp"

namespace warpwalk {
namespace {

/// A character that looks like ASCII, or like nothing, but that a compiler rejects.
struct LookAlike {
  std::string_view letter;
  std::string_view plain;   ///< What was meant.
  std::string_view remark;  ///< Completes the sentence "The line has ...".
};

constexpr std::string_view kQuotes =
    "typographic quotes, as slides and word processors make them: type \" in their place";
constexpr std::string_view kApostrophe = "a typographic apostrophe: type ' in its place";
constexpr std::string_view kInvisible = "an invisible character: type the line again";
constexpr std::array<LookAlike, 9> kLookAlikes{{
    {"“", "\"", kQuotes},
    {"”", "\"", kQuotes},
    {"‘", "'", kApostrophe},
    {"’", "'", kApostrophe},
    {"–", "-", "a dash: type - in its place"},
    {"\u2212", "-", "a typographic minus: type - in its place"},
    {"\u00a0", " ", "a non-breaking space, which looks like a plain one: type the spaces again"},
    {"\u200b", "", kInvisible},
    {"\ufeff", "", kInvisible},
}};

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  return first == text.npos ? std::string_view{} : text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = text.find(from); at != text.npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    pieces.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::vector<std::string> linesOf(std::string_view text) {
  std::vector<std::string> lines = split(text, '\n');
  if (lines.back().empty()) lines.pop_back();
  for (std::string& line : lines) {
    if (line.ends_with('\r')) line.pop_back();
  }
  return lines;
}

std::string typographicRemark(std::string_view text) {
  const auto first =
      std::ranges::min_element(kLookAlikes, {}, [&](const auto& each) { return text.find(each.letter); });
  return text.find(first->letter) == text.npos ? "" : fmt::format("\nThe line has {}.", first->remark);
}

std::string withPlainLetters(std::string text) {
  for (const LookAlike& each : kLookAlikes) text = replaced(text, each.letter, each.plain);
  return text;
}

std::string printable(std::string_view text) {
  // Unicode and Latin-1 have a second set of control characters, called C1. UTF-8 writes them after the byte 0xc2.
  const auto isHighControl = [](uint8_t byte) { return byte >= 0x80 && byte < 0xa0; };
  const bool unicode = isUtf8(text);

  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    const auto next = static_cast<uint8_t>(i + 1 < text.size() ? text[i + 1] : 0);
    const bool isLayout = byte == '\n' || byte == '\t' || (byte == '\r' && next == '\n');
    const bool isAsciiControl = (byte < ' ' && !isLayout) || byte == 0x7f;
    if (isAsciiControl || (!unicode && isHighControl(byte))) {
      shown += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xc2 && isHighControl(next)) {
      shown += fmt::format("\\u{:04x}", next);
      ++i;
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string grouped(uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string shortCount(uint64_t count) {
  if (count < 10'000) return fmt::to_string(count);

  constexpr std::string_view kPrefixes = "kMGTPE";
  const auto inThousands = [](uint64_t number) { return (number + 500) / 1000; };
  size_t prefix = 0;
  for (count = inThousands(count); count >= 1000; count = inThousands(count)) ++prefix;
  return fmt::format("{}{}", count, kPrefixes[prefix]);
}

std::string counted(uint64_t count, std::string_view noun) {
  if (count == 1) return fmt::format("1 {}", noun);
  return fmt::format("{} {}{}", grouped(count), noun, noun.ends_with('s') ? "es" : "s");
}

std::string percentText(double share) {
  if (share <= 0 || share >= 1) return fmt::format("{:.3g}%", 100 * share);
  return fmt::format("{:.3g}%", std::clamp(std::round(1000 * share) / 10, 0.1, 99.9));
}

std::string sizeText(double bytes) {
  constexpr std::array kUnits{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"};
  size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

std::string durationText(double milliseconds) {
  // The limits are where three digits would round up to 1000.
  if (milliseconds < 0.9995) return fmt::format("{:.3g} µs", 1000 * milliseconds);
  if (milliseconds < 999.5) return fmt::format("{:.3g} ms", milliseconds);
  return fmt::format("{:.3g} s", milliseconds / 1000);
}

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string inSingular(std::string words) {
  const std::string verb = words.substr(0, words.find(' '));
  if (verb == "are") return words.replace(0, verb.size(), "is");
  if (verb == "have") return words.replace(0, verb.size(), "has");
  return words.insert(verb.size(), verb == "go" ? "es" : "s");
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  return text;
}

std::string runsText(std::span<const uint32_t> numbers) {
  constexpr size_t kMostRuns = 3;
  std::vector<std::string> runs;
  for (size_t first = 0; first < numbers.size();) {
    if (runs.size() == kMostRuns) return fmt::format("{}, ...", fmt::join(runs, ", "));

    size_t last = first;
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    runs.push_back(first == last ? fmt::to_string(numbers[first])
                                 : fmt::format("{}..{}", numbers[first], numbers[last]));
    first = last + 1;
  }
  return listed(runs);
}

}  // namespace warpwalk

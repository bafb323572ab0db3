#include "cli/diagnostic.hpp"

#include <fmt/color.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "source/tokens.hpp"

namespace warpwalk::cli {
namespace {

constexpr size_t kMostQuotedLines = 8;

/// The number of letters in UTF-8 text, which is its bytes without the continuation bytes.
size_t columnsIn(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

/// A part of a line, in bytes.
struct ByteRange {
  size_t first = 0;
  size_t end = 0;
};

/// Where the line names the remark's subject, with its subscripts. If it does not, the range is all the line's code.
/// Several mentions that fit are taken together, since the recording does not say which is meant.
ByteRange rangeOfSubject(std::string_view line, const Remark& remark) {
  const source::Tokens tokens = source::tokenise(line);
  if (tokens.empty()) return {};
  const auto startOf = [&](size_t token) { return static_cast<size_t>(tokens[token].data() - line.data()); };
  const auto endOf = [&](size_t token) { return startOf(token) + tokens[token].size(); };

  std::optional<ByteRange> range;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] != remark.subject) continue;
    size_t last = i;
    while (last + 1 < tokens.size() && tokens[last + 1] == "[") {
      last = std::min(source::closingOf(tokens, last + 1), tokens.size() - 1);
    }

    // A remark about an assignment means the first mention. Any other remark means those that are not assigned to.
    if (remark.assigned) return {startOf(i), endOf(last)};
    const std::string_view rest = trim(line.substr(endOf(last)));
    if (rest.starts_with('=') && !rest.starts_with("==")) continue;
    range = ByteRange{range ? range->first : startOf(i), endOf(last)};
  }
  return range.value_or(ByteRange{startOf(0), endOf(tokens.size() - 1)});
}

/// The styles of a diagnostic's parts. They are all plain unless colours are wanted.
struct DiagnosticStyles {
  fmt::text_style place;
  fmt::text_style alarm;  ///< For the severity and the remarks.
  fmt::text_style hint;
};

DiagnosticStyles colouredStylesFor(const Finding& finding) {
  fmt::terminal_color alarm = fmt::terminal_color::cyan;
  if (finding.isWarning()) alarm = fmt::terminal_color::yellow;
  if (finding.isError()) alarm = fmt::terminal_color::red;
  return {.place = fmt::emphasis::bold,
          .alarm = fmt::emphasis::bold | fg(alarm),
          .hint = fmt::emphasis::bold | fg(fmt::terminal_color::green)};
}

std::string paint(fmt::text_style style, std::string_view text) { return fmt::format(style, "{}", printable(text)); }

/// The first line, as in "sum.cu:7: error: MESSAGE [race]".
std::string headingOf(const Finding& finding, const DiagnosticStyles& styles) {
  std::string place;
  std::string message = finding.message();
  if (!finding.lines.empty()) {
    place = paint(styles.place, fmt::format("{}:{}: ", finding.file, finding.lines[0]));
    // The place has the line's number, so a message that opens with the same line need not repeat it.
    if (finding.guessNote.empty() && finding.leadLine == finding.lines[0]) message = finding.text;
  }
  const std::string severity = paint(styles.alarm, fmt::format("{}:", nameOf(finding.severity())));
  return fmt::format("{}{} {} [{}]\n", place, severity, printable(message), nameOf(finding.kind));
}

/// The line that goes under a quoted one: ^~~~ below the remark's subject, and then the remark.
std::string underlineOf(std::string_view line, const Remark& remark, const DiagnosticStyles& styles) {
  const auto [first, end] = rangeOfSubject(line, remark);
  const size_t width = std::max<size_t>(columnsIn(line.substr(first, end - first)), 1);
  const std::string marked = "^" + std::string(width - 1, '~') + " " + remark.text;
  return fmt::format("      | {:{}}{}\n", "", columnsIn(line.substr(0, first)), paint(styles.alarm, trim(marked)));
}

/// Quotes the finding's first few lines, and every line that has a remark.
std::string quotedLinesOf(const Finding& finding, const std::string& sourceText, const DiagnosticStyles& styles) {
  std::set<uint32_t> quoted(finding.lines.begin(),
                            finding.lines.begin() + std::min(finding.lines.size(), kMostQuotedLines));
  for (const Remark& remark : finding.remarks) quoted.insert(remark.line);

  const std::vector<std::string> lines = linesOf(sourceText);
  std::string text;
  uint32_t previous = 0;
  for (const uint32_t number : quoted) {
    if (number < 1 || number > lines.size()) continue;
    if (previous != 0 && number > previous + 1) text += "  ... |\n";
    previous = number;

    const std::string line = printable(replaced(lines[number - 1], "\t", "    "));
    text += fmt::format("{:5} | {}\n", number, line);
    for (const Remark& remark : finding.remarks) {
      if (remark.line == number) text += underlineOf(line, remark, styles);
    }
  }
  return text;
}

}  // namespace

std::string diagnosticOf(const Recording& recording, const Finding& finding, bool colours) {
  const DiagnosticStyles styles = colours ? colouredStylesFor(finding) : DiagnosticStyles{};
  std::string text = headingOf(finding, styles);
  if (const std::string* sourceText = recording.sourceOf(finding.file)) {
    text += quotedLinesOf(finding, *sourceText, styles);
  }
  if (!finding.hint.empty()) text += fmt::format("  {} {}\n", paint(styles.hint, "hint:"), printable(finding.hint));
  return text;
}

}  // namespace warpwalk::cli

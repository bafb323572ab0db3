#include "cli/diagnostic.hpp"

#include <fmt/color.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "source/tokens.hpp"

namespace warpwalk::cli {
namespace {

constexpr size_t kMostQuotedLines = 8;

/// Letters, not bytes.
size_t columnsIn(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

/// Where the line names the remark's subject, with its subscripts; or else its whole code. Several mentions that fit
/// are taken together, since the recording does not say which is meant.
std::pair<size_t, size_t> spanOf(std::string_view line, const Remark& remark) {
  const source::Tokens tokens = source::tokenise(line);
  if (tokens.empty()) return {0, 0};
  const auto startOf = [&](size_t token) { return static_cast<size_t>(tokens[token].data() - line.data()); };
  const auto endOf = [&](size_t token) { return startOf(token) + tokens[token].size(); };
  std::optional<std::pair<size_t, size_t>> span;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] != remark.subject) continue;
    size_t last = i;
    while (last + 1 < tokens.size() && tokens[last + 1] == "[") {
      last = std::min(source::closingOf(tokens, last + 1), tokens.size() - 1);
    }
    const std::string_view rest = trim(line.substr(endOf(last)));
    if (!remark.assigned && rest.starts_with('=') && !rest.starts_with("==")) continue;
    span = {span ? span->first : startOf(i), endOf(last)};
    if (remark.assigned) break;
  }
  return span.value_or(std::pair(startOf(0), endOf(tokens.size() - 1)));
}

}  // namespace

std::string diagnosticOf(const Recording& recording, const Finding& finding, bool colours) {
  const auto paint = [&](fmt::text_style style, const std::string& text) {
    return fmt::format(colours ? style : fmt::text_style{}, "{}", printable(text));
  };
  const fmt::text_style alarm = fmt::emphasis::bold | fg(finding.isError()     ? fmt::terminal_color::red
                                                         : finding.isWarning() ? fmt::terminal_color::yellow
                                                                               : fmt::terminal_color::cyan);
  std::string text;
  std::string message = finding.message();
  if (!finding.lines.empty()) {
    text = paint(fmt::emphasis::bold, fmt::format("{}:{}: ", finding.file, finding.lines[0]));
    // The place has just been printed, so a message that opens with the same line need not repeat it.
    if (finding.guessNote.empty() && finding.leadLine == finding.lines[0]) message = finding.text;
  }
  text += fmt::format("{} {} [{}]\n", paint(alarm, fmt::format("{}:", nameOf(finding.severity()))), printable(message),
                      nameOf(finding.kind));

  const std::string* source = recording.sourceOf(finding.file);
  const std::vector<std::string> lines = source != nullptr ? linesOf(*source) : std::vector<std::string>{};
  std::set<uint32_t> quoted(finding.lines.begin(),
                            finding.lines.begin() + std::min(finding.lines.size(), kMostQuotedLines));
  for (const Remark& remark : finding.remarks) quoted.insert(remark.line);
  uint32_t previous = 0;
  for (const uint32_t number : quoted) {
    if (number < 1 || number > lines.size()) continue;
    if (previous != 0 && number > previous + 1) text += "  ... |\n";
    previous = number;
    const std::string line = printable(replaced(lines[number - 1], "\t", "    "));
    text += fmt::format("{:5} | {}\n", number, line);
    for (const Remark& remark : finding.remarks) {
      if (remark.line != number) continue;
      const auto [first, end] = spanOf(line, remark);
      const std::string underline =
          "^" + std::string(std::max<size_t>(columnsIn(line.substr(first, end - first)), 1) - 1, '~');
      text += fmt::format("      | {:{}}{}\n", "", columnsIn(line.substr(0, first)),
                          paint(alarm, std::string(trim(underline + " " + remark.text))));
    }
  }
  if (!finding.hint.empty()) {
    text += fmt::format("  {} {}\n", paint(fmt::emphasis::bold | fg(fmt::terminal_color::green), "hint:"),
                        printable(finding.hint));
  }
  return text;
}

}  // namespace warpwalk::cli

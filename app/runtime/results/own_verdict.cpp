#include "runtime/results/own_verdict.hpp"

#include <cctype>
#include <charconv>
#include <cmath>
#include <csignal>

#include "base/text.hpp"
#include "runtime/child.hpp"
#include "source/tokens.hpp"

namespace warpwalk::runtime {
namespace {

using source::isOneOf;

/// A printed error below this is taken for rounding.
constexpr double kTinyError = 1e-3;

/// A word in lower case, a number, or a colon or comma.
struct PrintedWord {
  std::string text;
  std::optional<double> number;
};

std::vector<PrintedWord> printedWordsOf(std::string_view line) {
  const auto isLetter = [&](size_t at) {
    return at < line.size() && std::isalpha(static_cast<uint8_t>(line[at])) != 0;
  };
  const auto isDigit = [&](size_t at) { return at < line.size() && std::isdigit(static_cast<uint8_t>(line[at])) != 0; };

  std::vector<PrintedWord> words;
  for (size_t at = 0; at < line.size();) {
    if (line[at] == '\x1b') {
      // A terminal's colour code ends in a letter, which is no part of the next word.
      while (at < line.size() && !isLetter(at)) ++at;
      ++at;
    } else if (isDigit(at)) {
      double number = 0;
      at = std::from_chars(&line[at], line.data() + line.size(), number).ptr - line.data();
      words.push_back({"", number});
    } else if (isLetter(at)) {
      std::string& word = words.emplace_back().text;
      for (; isLetter(at) || isDigit(at); ++at) word += static_cast<char>(std::tolower(static_cast<uint8_t>(line[at])));
      if (word == "nan" || word == "inf") words.back().number = INFINITY;
    } else {
      if (line[at] == ':' || line[at] == ',') words.push_back({std::string(1, line[at])});
      ++at;
    }
  }
  return words;
}

bool approves(std::string_view word) {
  return word.starts_with("succe") ||
         isOneOf(word, {"pass", "passed", "correct", "correctly", "match", "matches", "matched", "ok", "agree",
                        "agrees", "equal", "identical", "verified"});
}

bool condemns(std::string_view word) {
  return word.starts_with("fail") || word.starts_with("mismatch") ||
         isOneOf(word, {"wrong", "incorrect", "differ", "differs", "errors", "disagree", "disagrees", "unequal"});
}

bool measuresError(std::string_view word) {
  return isOneOf(word, {"error", "err", "diff", "diffs", "difference", "differences", "different", "differing",
                        "deviation", "bad", "maxerr", "maxerror", "maxdiff", "mse", "rmse"});
}

/// Whether one of the two words before this one denies it. The "t" is what is left of "don't".
bool isDenied(std::span<const PrintedWord> words, size_t index) {
  for (size_t back = 1; back <= std::min<size_t>(index, 2); ++back) {
    const size_t before = index - back;
    if (isOneOf(words[before].text, {":", ","})) break;
    if (isOneOf(words[before].text, {"no", "not", "t", "without", "zero", "none"})) return true;
  }
  return false;
}

/// The count or the size that goes with a word, as in "0 of 64 wrong" or "max error: 0.5". An index is not one.
std::optional<double> figureOf(std::span<const PrintedWord> words, size_t index) {
  size_t start = index;
  while (start > 0 && !isOneOf(words[start - 1].text, {":", ",", "found", "with", "has"})) --start;
  if (words[start].number && words[start + 1].text != "failed") return words[start].number;
  if (index > 0 && words[index - 1].number && words[index].text.ends_with('s')) return words[index - 1].number;
  if (start + 1 == index && words[start].number) return words[start].number;

  for (const PrintedWord& word : words.subspan(index + 1)) {
    if (word.number) return word.number;
    if (isOneOf(word.text, {"at", "index", "element", "position", "i", "row", "idx", "test", ","})) break;
  }
  return std::nullopt;
}

/// What the word at `index` says, in its line.
OwnVerdict verdictOfWord(std::span<const PrintedWord> words, size_t index) {
  const std::string& word = words[index].text;
  if (approves(word)) {
    // As in "Results match: no".
    const size_t answer = index + (index + 1 < words.size() && words[index + 1].text == ":" ? 2 : 1);
    const bool isLastButOne = answer + 1 == words.size();
    const bool isAnsweredNo =
        isLastButOne && (isOneOf(words[answer].text, {"no", "false"}) || words[answer].number == 0.0);
    if (isDenied(words, index) || isAnsweredNo) return OwnVerdict::Failed;
    // A count, as in "990 of 1000 match" or "pass 2", is no approval.
    const bool hasCount = (index > 0 && words[index - 1].number && index > 1 && words[index - 2].text != "test") ||
                          (answer < words.size() && words[answer].number);
    return hasCount ? OwnVerdict::Silent : OwnVerdict::Passed;
  }
  if (!condemns(word) && !measuresError(word)) return OwnVerdict::Silent;
  // CUDA's own name for success is "no error".
  if (isDenied(words, index)) return word == "error" ? OwnVerdict::Silent : OwnVerdict::Passed;

  // What follows "FAILED" or "mismatch" is more likely an index than a count.
  const std::optional<double> figure = figureOf(words, index);
  const bool endsInFigure = index + 3 >= words.size() || (index > 0 && words[index - 1].number);
  if (figure && *figure < kTinyError && (endsInFigure || !isOneOf(word, {"failed", "fail", "mismatch"}))) {
    return condemns(word) ? OwnVerdict::Passed : OwnVerdict::Silent;
  }
  return condemns(word) || (word == "error" && !figure) ? OwnVerdict::Failed : OwnVerdict::Doubtful;
}

}  // namespace

OwnVerdict ownVerdictOf(const ProgramRun& run) {
  const bool aborted = run.end == ProgramRun::End::Crashed && run.exitCode == kSignalExitBase + SIGABRT;
  if (aborted || (run.end == ProgramRun::End::Exited && run.exitCode != 0)) return OwnVerdict::Failed;

  bool passed = false;
  bool doubted = false;
  for (const std::string& line : linesOf(run.transcript)) {
    const std::vector<PrintedWord> words = printedWordsOf(line);
    for (size_t index = 0; index < words.size(); ++index) {
      const OwnVerdict verdict = words[index].number ? OwnVerdict::Silent : verdictOfWord(words, index);
      if (verdict == OwnVerdict::Failed) return verdict;
      passed = passed || verdict == OwnVerdict::Passed;
      doubted = doubted || verdict == OwnVerdict::Doubtful;
    }
  }
  if (passed) return OwnVerdict::Passed;
  return doubted ? OwnVerdict::Doubtful : OwnVerdict::Silent;
}

}  // namespace warpwalk::runtime

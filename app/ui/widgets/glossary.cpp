#include "ui/widgets/glossary.hpp"

#include <strings.h>

#include <glossary_table.hpp>

#include "base/text.hpp"

namespace warpwalk::ui {
namespace {

/// Reads a row such as "| [Data race, race](mistakes.md) | Two threads access the same memory. |".
Term termInRow(const std::string& row) {
  const std::vector<std::string> cells = split(row, '|');
  const std::string& link = cells.at(1);
  const size_t first = link.find('[') + 1;

  Term term;
  for (const std::string& spelling : split(link.substr(first, link.find(']') - first), ',')) {
    term.spellings.emplace_back(trim(spelling));
  }
  term.meaning = trim(cells.at(2));
  std::erase_if(term.meaning, [](char c) { return c == '`' || c == '*'; });
  return term;
}

bool continuesWord(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Returns how many bytes at the front of `rest` are a use of this spelling, or 0 if none are.
size_t lengthOfUse(std::string_view rest, const std::string& spelling) {
  size_t length = spelling.size();
  if (rest.size() < length || strncasecmp(rest.data(), spelling.c_str(), length) != 0) return 0;

  if (rest.substr(length).starts_with("es") && spelling.ends_with("ch")) ++length;
  if (rest.substr(length).starts_with('s')) ++length;
  const bool isCode = rest.substr(length).starts_with('[') || rest.substr(length).starts_with('(');
  return length < rest.size() && (continuesWord(rest[length]) || isCode) ? 0 : length;
}

}  // namespace

const std::vector<Term>& glossary() {
  static const std::vector<Term> kTerms = [] {
    std::vector<Term> terms;
    for (const std::string& line : linesOf(kGlossaryTable)) {
      if (line.starts_with("| [")) terms.push_back(termInRow(line));
    }
    return terms;
  }();
  return kTerms;
}

std::vector<TermUse> termsIn(std::string_view text) {
  std::vector<TermUse> uses;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!continuesWord(text[at]) || (at > 0 && continuesWord(text[at - 1]))) continue;

    // "Warp divergence" wins over "warp".
    TermUse longest;
    for (const Term& term : glossary()) {
      for (const std::string& spelling : term.spellings) {
        const size_t length = lengthOfUse(text.substr(at), spelling);
        if (length > longest.words.size()) longest = {text.substr(at, length), &term};
      }
    }
    if (longest.term != nullptr) uses.push_back(longest);
    at += longest.words.size();
  }
  return uses;
}

}  // namespace warpwalk::ui

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpwalk::ui {

/// One of CUDA's terms, as docs/glossary.md explains it.
struct Term {
  std::vector<std::string> spellings;  ///< The first is the term's name.
  std::string meaning;
};

const std::vector<Term>& glossary();

/// A place in a text at which a term is used.
struct TermUse {
  std::string_view words;  ///< A part of that text.
  const Term* term = nullptr;
};

/// Finds the terms in a text, from left to right, in any case and with or without a plural's "s".
std::vector<TermUse> termsIn(std::string_view text);

}  // namespace warpwalk::ui

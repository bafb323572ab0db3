#include "source/tokens.hpp"

#include <cctype>

#include "base/text.hpp"

namespace warpwalk::source {

bool isWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

size_t tokenLength(std::string_view rest) {
  size_t length = 1;
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  if (rest.starts_with("//") || rest[0] == '#') {
    while (length < rest.size() && (rest[length] != '\n' || trim(rest.substr(0, length)).ends_with('\\'))) ++length;
  } else if (rest[0] == '"' || rest[0] == '\'') {
    while (length < rest.size() && rest[length] != rest[0] && rest[length] != '\n') {
      length += rest[length] == '\\' ? 2 : 1;
    }
    if (length < rest.size() && rest[length] != '\n') ++length;
  } else if (isWordCharacter(rest[0])) {
    const auto inNumber = [&](char c) { return !isName(rest) && (c == '\'' || c == '.'); };
    while (length < rest.size() && (isWordCharacter(rest[length]) || inNumber(rest[length]))) ++length;
  } else if (rest.starts_with("<<<")) {
    length = 3;
  }
  return std::min(length, rest.size());
}

Tokens tokenise(std::string_view source) {
  Tokens tokens;
  while (!source.empty()) {
    const std::string_view token = source.substr(0, tokenLength(source));
    source.remove_prefix(token.size());
    if (!trim(token).empty() && !isComment(token)) tokens.push_back(token);
  }
  return tokens;
}

std::string joined(TokenSpan tokens) {
  std::string text;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (i > 0 && tokens[i - 1].end() != tokens[i].begin()) text += ' ';
    text += tokens[i];
  }
  return text;
}

size_t closingOf(TokenSpan tokens, size_t open) {
  const std::string_view close = tokens[open] == "("   ? ")"
                                 : tokens[open] == "[" ? "]"
                                 : tokens[open] == "{" ? "}"
                                                       : ">";
  for (size_t i = open + 1; i < tokens.size(); ++i) {
    if (tokens[i] == close) return i;
    if (tokens[i] == tokens[open] || (close == ">" && tokens[i] == "(")) i = closingOf(tokens, i);
  }
  return tokens.size();
}

std::vector<TokenSpan> splitAtCommas(TokenSpan tokens, bool angles) {
  std::vector<TokenSpan> pieces;
  size_t first = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (isOneOf(tokens[i], {"(", "[", "{"}) || (angles && tokens[i] == "<")) {
      i = closingOf(tokens, i);
    } else if (tokens[i] == ",") {
      pieces.push_back(tokens.subspan(first, i - first));
      first = i + 1;
    }
  }
  if (first < tokens.size()) pieces.push_back(tokens.subspan(first));
  std::erase_if(pieces, [](TokenSpan piece) { return piece.empty(); });
  return pieces;
}

}  // namespace warpwalk::source

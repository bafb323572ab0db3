#include "source/tokens.hpp"

#include <cctype>

#include "base/text.hpp"

namespace warpwalk::source {
namespace {

/// A line that ends in a backslash goes on in the next.
size_t logicalLineLength(std::string_view rest) {
  size_t length = 1;
  while (length < rest.size() && (rest[length] != '\n' || trim(rest.substr(0, length)).ends_with('\\'))) ++length;
  return length;
}

/// A comment that is never closed runs to the end of the source.
size_t blockCommentLength(std::string_view rest) {
  const size_t close = rest.find("*/", 2);
  return close == rest.npos ? rest.size() : close + 2;
}

/// A string or character literal that is never closed runs to the end of its line.
size_t literalLength(std::string_view rest) {
  const char quote = rest[0];
  size_t length = 1;
  while (length < rest.size() && rest[length] != quote && rest[length] != '\n') length += rest[length] == '\\' ? 2 : 1;
  if (length < rest.size() && rest[length] == quote) ++length;
  return std::min(length, rest.size());
}

/// A number may also have a point and digit separators, as in 1'000.5f.
size_t wordLength(std::string_view rest) {
  const bool isNumber = !isName(rest);
  const auto continuesWord = [&](char c) { return isWordCharacter(c) || (isNumber && (c == '\'' || c == '.')); };
  return std::ranges::find_if_not(rest, continuesWord) - rest.begin();
}

std::string_view closerOf(std::string_view opener) {
  if (opener == "(") return ")";
  if (opener == "[") return "]";
  if (opener == "{") return "}";
  return ">";
}

}  // namespace

bool isWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

size_t tokenLength(std::string_view rest) {
  if (rest.starts_with("/*")) return blockCommentLength(rest);
  if (rest.starts_with("//") || rest[0] == '#') return logicalLineLength(rest);
  if (rest[0] == '"' || rest[0] == '\'') return literalLength(rest);
  if (isWordCharacter(rest[0])) return wordLength(rest);
  return rest.starts_with("<<<") ? 3 : 1;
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
    if (i > 0 && !areAdjacent(tokens[i - 1], tokens[i])) text += ' ';
    text += tokens[i];
  }
  return text;
}

size_t closingOf(TokenSpan tokens, size_t open) {
  const std::string_view close = closerOf(tokens[open]);
  for (size_t i = open + 1; i < tokens.size(); ++i) {
    if (tokens[i] == close) return i;
    // Skip nested brackets of the same kind. A > in round brackets is a comparison, as in `array<int, (a > b)>`.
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

std::string withTokenReplaced(std::string_view text, std::string_view token, std::string_view replacement) {
  std::string changed;
  const char* copiedUpTo = text.data();
  for (const std::string_view each : tokenise(text)) {
    if (each != token) continue;
    changed.append(copiedUpTo, each.data()).append(replacement);
    copiedUpTo = each.data() + each.size();
  }
  return changed.append(copiedUpTo, text.data() + text.size());
}

}  // namespace warpwalk::source

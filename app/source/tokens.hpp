#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpwalk::source {

/// Tokens are views into the source, so each also knows its place there. No token is empty.
using Tokens = std::vector<std::string_view>;
using TokenSpan = std::span<const std::string_view>;

/// Whether a character is a letter, a digit or an underscore.
bool isWordCharacter(char c);
/// Whether a token is a name, a keyword or a number.
inline bool isWord(std::string_view token) { return isWordCharacter(token[0]); }
/// Whether a token is a name or a keyword.
inline bool isName(std::string_view token) { return isWord(token) && (token[0] < '0' || token[0] > '9'); }
inline bool isComment(std::string_view token) { return token.starts_with("//") || token.starts_with("/*"); }
/// Whether a token is a line for the preprocessor.
inline bool isDirective(std::string_view token) { return token[0] == '#'; }
inline bool isOneOf(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, token) != choices.end();
}
inline bool has(TokenSpan tokens, std::string_view token) { return std::ranges::find(tokens, token) != tokens.end(); }
/// Whether nothing at all stands between two tokens of one source.
inline bool areAdjacent(std::string_view left, std::string_view right) { return left.end() == right.begin(); }

/// Returns the length of the token, the comment or the single space at the front of `rest`, which must not be empty. A
/// preprocessor line is one token, and so is `<<<`. All other punctuation comes one character at a time.
size_t tokenLength(std::string_view rest);
/// Splits source into tokens, and leaves out its spaces and comments.
Tokens tokenise(std::string_view source);
/// Joins tokens into text, with one space wherever the source has a gap.
std::string joined(TokenSpan tokens);

/// Returns the index of the bracket that closes the one at `open`, or the number of tokens if none does.
size_t closingOf(TokenSpan tokens, size_t open);
/// Splits at the commas that are outside all brackets, and drops empty pieces. With `angles`, < and > count as
/// brackets.
std::vector<TokenSpan> splitAtCommas(TokenSpan tokens, bool angles = false);

/// Returns a text with each token that equals `token` replaced. All else stays as it is.
std::string withTokenReplaced(std::string_view text, std::string_view token, std::string_view replacement);

}  // namespace warpwalk::source

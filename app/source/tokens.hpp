#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpwalk::source {

/// Views into the source, so each token also knows its place.
using Tokens = std::vector<std::string_view>;
using TokenSpan = std::span<const std::string_view>;

bool isWordCharacter(char c);
/// A name, a keyword or a number.
inline bool isWord(std::string_view token) { return isWordCharacter(token[0]); }
inline bool isName(std::string_view token) { return isWord(token) && (token[0] < '0' || token[0] > '9'); }
inline bool isComment(std::string_view token) { return token.starts_with("//") || token.starts_with("/*"); }
inline bool isOneOf(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, token) != choices.end();
}
inline bool has(TokenSpan tokens, std::string_view token) { return std::ranges::find(tokens, token) != tokens.end(); }

/// Of the token, comment or single space at the front. A preprocessor line is one token.
size_t tokenLength(std::string_view rest);
/// Without comments.
Tokens tokenise(std::string_view source);
/// With one space wherever the source has a gap.
std::string joined(TokenSpan tokens);

/// The bracket that closes the one at `open`, or the number of tokens.
size_t closingOf(TokenSpan tokens, size_t open);
/// The pieces between the commas that are outside all brackets. With `angles`, < and > count as brackets.
std::vector<TokenSpan> splitAtCommas(TokenSpan tokens, bool angles = false);

}  // namespace warpwalk::source

#pragma once

#include <string_view>

#include "base/basics.hpp"

namespace warpwalk::ptx {

/// Splits PTX into words (names, directives, mnemonics and numbers), quoted strings and single punctuation marks.
class Lexer {
 public:
  explicit Lexer(std::string_view text);

  [[nodiscard]] bool atEnd() const { return token_.empty(); }
  /// Returns the current token without consuming it.
  [[nodiscard]] std::string_view peek() const { return token_; }
  [[nodiscard]] bool atNumber() const { return !token_.empty() && token_[0] >= '0' && token_[0] <= '9'; }

  /// Consumes and returns the current token. Throws an Error at the end of the text.
  std::string_view next();
  /// Consumes the current token if it is `token`, and returns whether it was.
  bool accept(std::string_view token);
  /// Consumes `token`. Throws an Error if the current token is another.
  void expect(std::string_view token);
  /// Consumes an integer in any of PTX's bases. A negative one is returned in two's complement.
  uint64_t integer();
  /// Consumes tokens up to and including the next `token`.
  void skipPast(std::string_view token);
  /// Drops the current token and the rest of its line.
  void skipLine();

  /// Throws an Error that names the line, what was expected there, and the current token.
  [[noreturn]] void reject(std::string_view expected) const;

 private:
  /// Makes the next token of the text the current one.
  void scan();
  void skipSpaceAndComments();
  /// Returns the position just after the first `mark` at or after `from`, or the end of the text if there is none.
  [[nodiscard]] size_t positionAfter(std::string_view mark, size_t from) const;

  std::string_view text_;
  std::string_view token_;
  size_t position_ = 0;  ///< The position just after the current token.
};

}  // namespace warpwalk::ptx

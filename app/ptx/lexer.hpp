#pragma once

#include <string_view>

#include "base/basics.hpp"

namespace warpwalk::ptx {

/// Splits PTX into words (names, directives, mnemonics and numbers), quoted strings and single punctuation marks.
class Lexer {
 public:
  explicit Lexer(std::string_view text);

  [[nodiscard]] bool atEnd() const { return token_.empty(); }
  [[nodiscard]] std::string_view peek() const { return token_; }
  [[nodiscard]] bool atNumber() const { return !token_.empty() && token_[0] >= '0' && token_[0] <= '9'; }

  std::string_view next();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  /// An integer in any of PTX's bases, possibly negative.
  uint64_t integer();
  /// Moves past the next `token`.
  void skipPast(std::string_view token);
  /// Drops the current token and the rest of its line.
  void skipLine();

  [[noreturn]] void reject(std::string_view expected) const;

 private:
  void scan();

  std::string_view text_;
  std::string_view token_;
  size_t position_ = 0;
};

}  // namespace warpwalk::ptx

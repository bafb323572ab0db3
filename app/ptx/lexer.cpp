#include "ptx/lexer.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/error.hpp"

namespace warpwalk::ptx {
namespace {

bool isWordCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%' || c == '.';
}

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text) { scan(); }

size_t Lexer::positionAfter(std::string_view mark, size_t from) const {
  const size_t found = text_.find(mark, from);
  return found == std::string_view::npos ? text_.size() : found + mark.size();
}

void Lexer::skipSpaceAndComments() {
  while (position_ < text_.size()) {
    const std::string_view rest = text_.substr(position_);
    if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) {
      ++position_;
    } else if (rest.starts_with("//")) {
      position_ = positionAfter("\n", position_);
    } else if (rest.starts_with("/*")) {
      position_ = positionAfter("*/", position_ + 2);
    } else {
      break;
    }
  }
}

void Lexer::scan() {
  skipSpaceAndComments();
  const size_t start = position_;
  if (start < text_.size() && text_[start] == '"') {
    position_ = positionAfter("\"", start + 1);
  } else {
    while (position_ < text_.size()) {
      // A word may contain "::", as in `ld.shared::cta`.
      const bool qualifier = text_.substr(position_).starts_with("::");
      if (!qualifier && !isWordCharacter(text_[position_])) break;
      position_ += qualifier ? 2 : 1;
    }
    // Any other character is a token by itself.
    if (position_ == start && start < text_.size()) ++position_;
  }
  token_ = text_.substr(start, position_ - start);
}

std::string_view Lexer::next() {
  if (atEnd()) reject("more");
  const std::string_view token = token_;
  scan();
  return token;
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  scan();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token)) reject(token);
}

uint64_t Lexer::integer() {
  const bool negative = accept("-");
  std::string_view digits = token_;
  if (digits.ends_with('U')) digits.remove_suffix(1);

  int base = 10;
  if (digits.starts_with("0x") || digits.starts_with("0X")) {
    base = 16;
    digits.remove_prefix(2);
  } else if (digits.starts_with("0b")) {
    base = 2;
    digits.remove_prefix(2);
  } else if (digits.size() > 1 && digits[0] == '0') {
    base = 8;
  }

  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc{} || end != digits.data() + digits.size()) reject("a number");
  scan();
  return negative ? 0 - value : value;
}

void Lexer::skipPast(std::string_view token) {
  while (next() != token) {
  }
}

void Lexer::skipLine() {
  position_ = std::min(text_.find('\n', position_), text_.size());
  scan();
}

void Lexer::reject(std::string_view expected) const {
  const auto line = std::count(text_.begin(), text_.begin() + static_cast<ptrdiff_t>(position_), '\n') + 1;
  fail("cannot read line {} of the PTX: expected {}, found '{}'", line, expected, token_);
}

}  // namespace warpwalk::ptx

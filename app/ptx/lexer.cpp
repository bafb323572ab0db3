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

void Lexer::scan() {
  const auto after = [this](std::string_view mark, size_t from) {
    return std::min(text_.find(mark, from), text_.size() - mark.size()) + mark.size();
  };
  while (position_ < text_.size()) {
    const std::string_view rest = text_.substr(position_);
    if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) {
      ++position_;
    } else if (rest.starts_with("//")) {
      position_ = after("\n", position_);
    } else if (rest.starts_with("/*")) {
      position_ = after("*/", position_ + 2);
    } else {
      break;
    }
  }
  const size_t start = position_;
  if (start < text_.size() && text_[start] == '"') {
    position_ = after("\"", start + 1);
  } else {
    while (position_ < text_.size()) {
      const bool qualifier = text_.substr(position_).starts_with("::");
      if (!qualifier && !isWordCharacter(text_[position_])) break;
      position_ += qualifier ? 2 : 1;
    }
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
  int base = digits.size() > 1 && digits[0] == '0' ? 8 : 10;
  if (digits.starts_with("0x") || digits.starts_with("0X") || digits.starts_with("0b")) {
    base = digits[1] == 'b' ? 2 : 16;
    digits.remove_prefix(2);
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

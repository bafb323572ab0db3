#include "lesson/formula.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/value.hpp"

namespace warpwalk::lesson {
namespace {

class Evaluator {
 public:
  Evaluator(std::string_view formula, const Names& names) : formula_(formula), rest_(formula), names_(names) {}

  int64_t whole() {
    const int64_t value = shifts();
    if (rest_.starts_with(',')) reject("it has a comma. A number with a fraction takes a decimal point");
    if (!trim(rest_).empty()) reject(fmt::format("'{}' makes no sense here", trim(rest_)));
    return value;
  }

 private:
  [[noreturn]] void reject(std::string_view why) const {
    failIn(formula_, "in the formula '{}': {}{}", formula_, why, typographicRemark(formula_));
  }

  bool accept(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) reject(fmt::format("a '{}' is missing", token));
  }

  /// Keeps every value small enough that no operation on two of them overflows unseen.
  [[nodiscard]] int64_t checked(double estimate, uint64_t wrapped) const {
    if (estimate > 0x1p62 || estimate < -0x1p62) reject("the result is too large");
    return static_cast<int64_t>(wrapped);
  }

  int64_t shifts() {
    if (++depth_ > 100) reject("it is nested too deeply");
    int64_t value = sums();
    for (bool left = false; (left = accept("<<")) || accept(">>");) {
      const int64_t amount = sums();
      if (amount < 0 || amount > 62) reject("a shift must be by 0 to 62");
      value = left ? times(value, int64_t{1} << amount) : value >> amount;
    }
    --depth_;
    return value;
  }

  int64_t sums() {
    int64_t value = products();
    for (bool plus = false; (plus = accept("+")) || accept("-");) {
      const int64_t term = times(products(), plus ? 1 : -1);
      value = checked(static_cast<double>(value) + static_cast<double>(term), static_cast<uint64_t>(value) + term);
    }
    return value;
  }

  [[nodiscard]] int64_t times(int64_t a, int64_t b) const {
    return checked(static_cast<double>(a) * static_cast<double>(b), static_cast<uint64_t>(a) * b);
  }

  int64_t products() {
    for (int64_t value = factor();;) {
      if (accept("*")) {
        value = times(value, factor());
        continue;
      }
      const bool divides = accept("/");
      if (!divides && !accept("%")) return value;
      const int64_t divisor = factor();
      if (divisor == 0) reject("it divides by zero");
      value = divides ? value / divisor : value % divisor;
    }
  }

  int64_t sizeOfType() {
    expect("(");
    const std::string_view name = trim(rest_.substr(0, rest_.find(')')));
    rest_.remove_prefix(std::min(rest_.find(')'), rest_.size()));
    expect(")");
    for (auto type = Scalar::Bool; type < Scalar::Pointer; type = static_cast<Scalar>(static_cast<int>(type) + 1)) {
      if (nameOf(type) == name) return sizeOf(type);
    }
    reject(fmt::format("the size of '{}' is not known here: give it in bytes", name));
  }

  int64_t factor() {
    int64_t sign = 1;
    while (accept("-")) sign = -sign;
    return times(unsignedFactor(), sign);
  }

  int64_t unsignedFactor() {
    if (accept("(")) {
      const int64_t value = shifts();
      expect(")");
      return value;
    }
    const auto end =
        std::ranges::find_if_not(rest_, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; });
    const std::string_view word(rest_.begin(), end);
    rest_.remove_prefix(word.size());
    if (word.empty()) reject(rest_.empty() ? "it ends too soon" : fmt::format("'{}' makes no sense here", rest_));
    if (const auto known = names_.find(word); known != names_.end()) return known->second;
    if (word == "sizeof") return sizeOfType();
    if ((word == "min" || word == "max") && accept("(")) {
      const int64_t a = shifts();
      expect(",");
      const int64_t b = shifts();
      expect(")");
      return word == "min" ? std::min(a, b) : std::max(a, b);
    }
    const auto number = word.find('.') == word.npos ? Value::parse(Scalar::I64, word) : std::nullopt;
    if (number) return number->integer();
    if (std::isdigit(static_cast<unsigned char>(word[0])) != 0) reject(fmt::format("'{}' is not a whole number", word));
    reject(names_.empty() ? fmt::format("'{}' is unknown", word)
                          : fmt::format("'{}' is unknown; the names here are {}", word,
                                        fmt::join(std::views::keys(names_), ", ")));
  }

  std::string_view formula_;
  std::string_view rest_;
  const Names& names_;
  int depth_ = 0;
};

}  // namespace

int64_t evaluate(std::string_view formula, const Names& names) { return Evaluator(formula, names).whole(); }

std::optional<int64_t> tryEvaluate(std::string_view formula, const Names& names) {
  try {
    return evaluate(formula, names);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::vector<std::string> splitDimensions(std::string_view text) {
  text = trim(text);
  if (text.starts_with("dim3(") && text.ends_with(')')) text = text.substr(5, text.size() - 6);
  std::vector<std::string> formulas(1);
  int depth = 0;
  for (const char c : text) {
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (c == ',' && depth == 0) {
      formulas.emplace_back();
    } else {
      formulas.back() += c;
    }
  }
  if (formulas.size() > 3) fail("'{}' has {} dimensions, and CUDA has three", text, formulas.size());
  for (std::string& formula : formulas) formula = std::string(trim(formula));
  return formulas;
}

Names namesOf(const std::vector<Setting>& settings, const Launch* launch) {
  Names names;
  for (const auto& [name, value] : settings) {
    if (isInteger(value.type)) names[name] = value.integer();
  }
  for (uint32_t axis = 0; axis < 3 && launch != nullptr; ++axis) {
    names[fmt::format("blockDim.{}", "xyz"[axis])] = launch->block[axis];
    names[fmt::format("gridDim.{}", "xyz"[axis])] = launch->grid[axis];
  }
  return names;
}

}  // namespace warpwalk::lesson

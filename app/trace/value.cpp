#include "trace/value.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "trace/small_float.hpp"

namespace warpwalk {
namespace {

struct ScalarFacts {
  std::string_view name;
  uint32_t size;
};

/// One row for each Scalar, in the order of their numbers.
constexpr std::array<ScalarFacts, 14> kScalars{{{"bool", 1},
                                                {"char", 1},
                                                {"unsigned char", 1},
                                                {"short", 2},
                                                {"unsigned short", 2},
                                                {"int", 4},
                                                {"unsigned int", 4},
                                                {"long long", 8},
                                                {"unsigned long long", 8},
                                                {"half", 2},
                                                {"float", 4},
                                                {"double", 8},
                                                {"pointer", 8},
                                                {"nv_bfloat16", 2}}};

/// Reads a number, which must take up all of `text`.
template <class Number, class... Format>
std::optional<Number> parseAll(std::string_view text, Format... format) {
  Number number{};
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number, format...);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<Value> parseFloat(Scalar type, std::string_view text) {
  auto number = parseAll<double>(text);
  if (!number && text.ends_with('f')) number = parseAll<double>(text.substr(0, text.size() - 1));
  if (!number) return std::nullopt;

  // A number that overflows the type is refused.
  const Value value = Value::of(type, *number);
  if (std::isinf(value.number()) && !std::isinf(*number)) return std::nullopt;
  return value;
}

std::optional<uint64_t> parseMagnitude(std::string_view text) {
  if (text.starts_with("0x")) return parseAll<uint64_t>(text.substr(2), 16);
  if (const auto digits = parseAll<uint64_t>(text)) return digits;

  // Spreadsheets and NumPy write a whole number as 3.0 or 3.000e+00. A long double holds every 64-bit one.
  if (!parseAll<double>(text)) return std::nullopt;
  const long double number = std::strtold(std::string(text).c_str(), nullptr);
  const bool whole = !std::signbit(number) && number < 0x1p64L && number == std::trunc(number);
  return whole ? std::optional(static_cast<uint64_t>(number)) : std::nullopt;
}

std::optional<Value> parseInteger(Scalar type, std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const auto magnitude = parseMagnitude(text);
  if (!magnitude) return std::nullopt;

  const uint64_t allOnes = type == Scalar::Bool ? 1 : lowBytes(~uint64_t{0}, sizeOf(type));
  const uint64_t highest = isSigned(type) ? allOnes / 2 : allOnes;
  const uint64_t mostNegative = isSigned(type) ? highest + 1 : 0;
  if (*magnitude > (negative ? mostNegative : highest)) return std::nullopt;
  return Value{type, lowBytes(negative ? 0 - *magnitude : *magnitude, sizeOf(type))};
}

/// The relative difference up to which two floating-point numbers agree in their leading digits.
double roughToleranceOf(Scalar type) {
  switch (type) {
    case Scalar::F64: return 1e-10;
    case Scalar::F32: return 1e-4;
    default: return 1e-2;
  }
}

}  // namespace

uint32_t sizeOf(Scalar type) { return kScalars.at(static_cast<size_t>(type)).size; }
std::string_view nameOf(Scalar type) { return kScalars.at(static_cast<size_t>(type)).name; }
bool isFloat(Scalar type) {
  return type == Scalar::F16 || type == Scalar::BF16 || type == Scalar::F32 || type == Scalar::F64;
}

bool isInteger(Scalar type) {
  return isSigned(type) || type == Scalar::U8 || type == Scalar::U16 || type == Scalar::U32 || type == Scalar::U64;
}

bool isSigned(Scalar type) {
  return type == Scalar::I8 || type == Scalar::I16 || type == Scalar::I32 || type == Scalar::I64;
}

Scalar likelyDeclaredAs(Scalar accessed) {
  constexpr std::array kSigned{Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64};
  return isFloat(accessed) ? accessed : kSigned[std::countr_zero(sizeOf(accessed))];
}

Value Value::of(Scalar type, double number) {
  switch (type) {
    case Scalar::Bool: return {type, number != 0 ? 1U : 0U};
    case Scalar::F16: return {type, std::bit_cast<uint16_t>(Half(number))};
    case Scalar::BF16: return {type, std::bit_cast<uint16_t>(BFloat16(number))};
    case Scalar::F32: return {type, std::bit_cast<uint32_t>(static_cast<float>(number))};
    case Scalar::F64: return {type, std::bit_cast<uint64_t>(number)};
    default: return {type, lowBytes(static_cast<uint64_t>(static_cast<int64_t>(number)), sizeOf(type))};
  }
}

std::optional<Value> Value::parse(Scalar type, std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (type == Scalar::Bool && (text == "true" || text == "false")) return of(type, text == "true" ? 1 : 0);
  return isFloat(type) ? parseFloat(type, text) : parseInteger(type, text);
}

double Value::number() const {
  switch (type) {
    case Scalar::F16: return std::bit_cast<Half>(static_cast<uint16_t>(bits));
    case Scalar::BF16: return std::bit_cast<float>(static_cast<uint32_t>(bits << 16));
    case Scalar::F32: return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case Scalar::F64: return std::bit_cast<double>(bits);
    default: return isSigned(type) ? static_cast<double>(integer()) : static_cast<double>(lowBytes(bits, sizeOf(type)));
  }
}

int64_t Value::integer() const {
  return isSigned(type) ? signExtend(bits, sizeOf(type)) : static_cast<int64_t>(lowBytes(bits, sizeOf(type)));
}

std::string Value::text() const {
  if (type == Scalar::Bool) return integer() != 0 ? "true" : "false";
  if (type == Scalar::Pointer) return fmt::format("{:#x}", bits);
  if (type == Scalar::U64) return fmt::to_string(bits);
  if (!isFloat(type)) return fmt::to_string(integer());

  if (std::isnan(number())) return "nan";
  if (std::abs(number()) < 1e9 && number() == std::trunc(number())) return fmt::format("{:.0f}", number());
  return type == Scalar::F64 ? fmt::to_string(number()) : fmt::to_string(static_cast<float>(number()));
}

std::string Value::roundedText(int digits) const {
  std::string exact = text();
  if (!isFloat(type) || !std::isfinite(number())) return exact;
  if (std::abs(number()) < 1e7 && number() == std::trunc(number())) return exact;
  std::string rounded = fmt::format("{:.{}g}", number(), digits);
  return rounded.size() < exact.size() ? rounded : exact;
}

bool areEqual(Value actual, Value expected) {
  if (!isFloat(actual.type)) return actual.integer() == expected.integer();
  return actual.number() == expected.number() || (std::isnan(actual.number()) && std::isnan(expected.number()));
}

bool agreeRoughly(Value actual, Value expected, double scale) {
  if (areEqual(actual, expected)) return true;

  const double a = actual.number();
  const double b = expected.number();
  if (!isFloat(actual.type) || !std::isfinite(a) || !std::isfinite(b)) return false;
  return std::abs(a - b) <= roughToleranceOf(actual.type) * std::max({std::abs(a), std::abs(b), scale / 16});
}

Value Field::valueIn(uint64_t stored) const {
  if (!isBitField()) return {type, stored};

  // Shift the field to the top and back down, which extends its sign if it has one.
  const uint32_t unused = 64 - bitCount;
  const uint64_t topmost = stored << (unused - firstBit);
  const uint64_t bits =
      isSigned(type) ? static_cast<uint64_t>(static_cast<int64_t>(topmost) >> unused) : topmost >> unused;
  return {type, lowBytes(bits, sizeOf(type))};
}

uint64_t Field::assigned(uint64_t stored, Value value) const {
  if (!isBitField()) return value.bits;
  const uint64_t mask = ~uint64_t{0} >> (64 - bitCount) << firstBit;
  return (stored & ~mask) | (value.bits << firstBit & mask);
}

ElementType ElementType::of(Scalar type) { return {std::string(nameOf(type)), sizeOf(type), {Field{"", 0, type}}}; }

}  // namespace warpwalk

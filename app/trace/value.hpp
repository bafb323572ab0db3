#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/basics.hpp"

namespace warpwalk {

/// Recordings store these numbers, so new types go at the end.
enum class Scalar : uint8_t { Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64, Pointer };

uint32_t sizeOf(Scalar type);
bool isFloat(Scalar type);
bool isSigned(Scalar type);
bool isInteger(Scalar type);
std::string_view nameOf(Scalar type);
/// What the source most likely says, for the type of an access. The compiler moves every integer as an unsigned one.
Scalar likelyDeclaredAs(Scalar accessed);

/// A number as the device holds it.
struct Value {
  Scalar type = Scalar::I32;
  uint64_t bits = 0;

  /// Converts as a C cast would.
  static Value of(Scalar type, double number);
  /// Nothing if `text` is no number or does not fit the type.
  static std::optional<Value> parse(Scalar type, std::string_view text);

  [[nodiscard]] double number() const;
  [[nodiscard]] int64_t integer() const;
  /// The shortest text that reads back as the same value.
  [[nodiscard]] std::string text() const;
  /// Rounded to `digits` significant digits, for where space is short. Whole numbers stay exact.
  [[nodiscard]] std::string roundedText(int digits) const;
};

/// Whether two values are equal, or are floating-point numbers that agree in their leading digits. `scale` is the size
/// of the results around these two, against which a cancelled sum's error is small.
bool agreeRoughly(Value actual, Value expected, double scale = 0);
/// As numbers, but a NaN equals a NaN.
bool areEqual(Value actual, Value expected);

struct ElementType;

/// One scalar inside an array element.
struct Field {
  std::string name;  ///< Such as ".x" or ".v[2]"; empty when the element is itself a scalar.
  uint32_t offset = 0;
  Scalar type = Scalar::U8;
  uint8_t bitCount = 0;  ///< Of a bit-field, and otherwise 0.
  uint8_t firstBit = 0;  ///< In the byte at `offset`.
  // For typing the buffers that a pointer leads to, while a program runs. Recordings do not store these.
  std::shared_ptr<const ElementType> pointee;
  bool pointsToOwnType = false;

  [[nodiscard]] bool isBitField() const { return bitCount != 0; }
  /// The bytes that hold it. A bit-field may share them with others.
  [[nodiscard]] uint32_t bytes() const {
    return isBitField() ? divideRoundingUp<uint32_t>(firstBit + bitCount, 8) : sizeOf(type);
  }
  /// Its value, given the contents of those bytes.
  [[nodiscard]] Value valueIn(uint64_t stored) const;
  /// The contents of those bytes, once it has been assigned.
  [[nodiscard]] uint64_t assigned(uint64_t stored, Value value) const;
};

struct ElementType {
  std::string name;
  uint32_t size = 1;
  std::vector<Field> fields;  ///< By offset, never empty.

  static ElementType of(Scalar type);
  [[nodiscard]] bool isScalar() const { return fields.size() == 1 && fields[0].name.empty(); }
};

}  // namespace warpwalk

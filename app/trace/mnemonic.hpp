#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/value.hpp"

namespace warpwalk {

/// A PTX type such as `.s32`.
struct PtxType {
  enum class Kind : uint8_t { Bits, Unsigned, Signed, Float, Predicate };

  Kind kind = Kind::Bits;
  uint32_t bytes = 4;
  bool packed = false;  ///< Two values of 16 bits, as in `.f16x2`.
  bool brain = false;   ///< `.bf16` and not `.f16`.

  static std::optional<PtxType> parse(std::string_view name);
  [[nodiscard]] std::string name() const;
  /// A type that the pictures do not have counts as its bits.
  [[nodiscard]] Scalar scalar() const;
  /// One value of a packed type.
  [[nodiscard]] PtxType part() const { return packed ? PtxType{kind, 2, false, brain} : *this; }
  [[nodiscard]] bool isFloat() const { return kind == Kind::Float; }
  [[nodiscard]] bool isSigned() const { return kind == Kind::Signed; }
};

/// An instruction's name, such as `add.rn.f32`, taken apart. A reader takes the modifiers that it understands, and can
/// then see whether any is left that it would otherwise ignore.
class Mnemonic {
 public:
  explicit Mnemonic(std::string_view text);

  [[nodiscard]] const std::string& base() const { return base_; }
  [[nodiscard]] const std::vector<PtxType>& types() const { return types_; }
  [[nodiscard]] bool has(std::string_view modifier) const;
  [[nodiscard]] bool allTaken() const { return modifiers_.empty(); }

  /// Makes every packed type one of its values.
  void unpack();
  bool take(std::string_view modifier);
  /// Returns the first of `choices` that is present, or an empty string.
  std::string_view takeOneOf(std::initializer_list<std::string_view> choices);

 private:
  std::string base_;
  std::vector<std::string> modifiers_;
  std::vector<PtxType> types_;
};

}  // namespace warpwalk

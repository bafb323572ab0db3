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
  bool packed = false;  ///< It holds two values of 16 bits, as `.f16x2` does.
  bool brain = false;   ///< It is bfloat16 (`.bf16`), and not IEEE half precision (`.f16`).

  /// Reads a name without its dot, such as "s32". Returns nothing if that is not a type.
  static std::optional<PtxType> parse(std::string_view name);
  [[nodiscard]] std::string name() const;
  /// Returns the Scalar to show such a value as. A packed type or bfloat16 is shown as an unsigned integer.
  [[nodiscard]] Scalar scalar() const;
  /// Returns the type of one half of a packed type. Any other type is returned unchanged.
  [[nodiscard]] PtxType part() const { return packed ? PtxType{kind, 2, false, brain} : *this; }
  [[nodiscard]] bool isFloat() const { return kind == Kind::Float; }
  [[nodiscard]] bool isSigned() const { return kind == Kind::Signed; }
};

/// An instruction's name, such as `add.rn.f32`, split into its base, its modifiers and its types. A decoder *takes* the
/// modifiers that it understands, and can then check that none is left which it would silently ignore.
class Mnemonic {
 public:
  explicit Mnemonic(std::string_view text);

  [[nodiscard]] const std::string& base() const { return base_; }
  [[nodiscard]] const std::vector<PtxType>& types() const { return types_; }
  [[nodiscard]] bool has(std::string_view modifier) const;
  [[nodiscard]] bool allTaken() const { return modifiers_.empty(); }

  /// Replaces every packed type by the type of its halves.
  void unpack();
  /// Removes a modifier, and returns whether it was present.
  bool take(std::string_view modifier);
  /// Removes and returns the first of `choices` that is present. Returns an empty string if none is.
  std::string_view takeOneOf(std::initializer_list<std::string_view> choices);

 private:
  std::string base_;
  std::vector<std::string> modifiers_;
  std::vector<PtxType> types_;
};

}  // namespace warpwalk

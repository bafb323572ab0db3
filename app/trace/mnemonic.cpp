#include "trace/mnemonic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace warpwalk {

namespace {

struct KindLetter {
  PtxType::Kind kind;
  char letter;
};

/// The letter that the name of each kind of type begins with.
constexpr std::array<KindLetter, 4> kKindLetters{{{PtxType::Kind::Bits, 'b'},
                                                  {PtxType::Kind::Unsigned, 'u'},
                                                  {PtxType::Kind::Signed, 's'},
                                                  {PtxType::Kind::Float, 'f'}}};

std::optional<uint32_t> bytesOfWidth(std::string_view bits) {
  if (bits == "8") return 1;
  if (bits == "16") return 2;
  if (bits == "32") return 4;
  if (bits == "64") return 8;
  return std::nullopt;
}

}  // namespace

std::optional<PtxType> PtxType::parse(std::string_view name) {
  if (name.empty() || name == "f8") return std::nullopt;
  if (name == "pred") return PtxType{Kind::Predicate, 1};
  if (name == "bf16") return PtxType{.kind = Kind::Float, .bytes = 2, .brain = true};
  if (name.ends_with("16x2")) {
    const std::optional<PtxType> half = parse(name.substr(0, name.size() - 2));
    if (half) return PtxType{.kind = half->kind, .bytes = 4, .packed = true, .brain = half->brain};
  }

  const auto row = std::ranges::find(kKindLetters, name[0], &KindLetter::letter);
  const std::optional<uint32_t> width = bytesOfWidth(name.substr(1));
  if (row == kKindLetters.end() || !width) return std::nullopt;
  return PtxType{row->kind, *width};
}

std::string PtxType::name() const {
  if (kind == Kind::Predicate) return "pred";
  const char letter = std::ranges::find(kKindLetters, kind, &KindLetter::kind)->letter;
  return fmt::format("{}{}{}{}", brain ? "b" : "", letter, 8 * part().bytes, packed ? "x2" : "");
}

Scalar PtxType::scalar() const {
  if (packed) return Scalar::U32;
  if (brain) return Scalar::U16;
  if (kind == Kind::Predicate) return Scalar::Bool;
  if (isFloat()) {
    if (bytes == 2) return Scalar::F16;
    return bytes == 4 ? Scalar::F32 : Scalar::F64;
  }
  switch (bytes) {
    case 1: return isSigned() ? Scalar::I8 : Scalar::U8;
    case 2: return isSigned() ? Scalar::I16 : Scalar::U16;
    case 4: return isSigned() ? Scalar::I32 : Scalar::U32;
    default: return isSigned() ? Scalar::I64 : Scalar::U64;
  }
}

Mnemonic::Mnemonic(std::string_view text) {
  std::vector<std::string> parts = split(text, '.');
  base_ = std::move(parts[0]);
  for (size_t i = 1; i < parts.size(); ++i) {
    if (const auto type = PtxType::parse(parts[i])) {
      types_.push_back(*type);
    } else {
      modifiers_.push_back(std::move(parts[i]));
    }
  }
}

bool Mnemonic::has(std::string_view modifier) const {
  return std::ranges::find(modifiers_, modifier) != modifiers_.end();
}

void Mnemonic::unpack() {
  for (PtxType& type : types_) type = type.part();
}

bool Mnemonic::take(std::string_view modifier) { return std::erase(modifiers_, modifier) != 0; }

std::string_view Mnemonic::takeOneOf(std::initializer_list<std::string_view> choices) {
  for (const std::string_view choice : choices) {
    if (take(choice)) return choice;
  }
  return {};
}

}  // namespace warpwalk

#include "trace/mnemonic.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace warpwalk {

std::optional<PtxType> PtxType::parse(std::string_view name) {
  if (name == "pred") return PtxType{Kind::Predicate, 1};
  if (name == "bf16") return PtxType{Kind::Float, 2, false, true};
  if (const auto part = name.ends_with("16x2") ? parse(name.substr(0, name.size() - 2)) : std::nullopt) {
    return PtxType{part->kind, 4, true, part->brain};
  }
  if (name.empty()) return std::nullopt;
  const size_t kind = std::string_view("busf").find(name[0]);
  const std::string_view bits = name.substr(1);
  const uint32_t bytes = bits == "8" ? 1 : bits == "16" ? 2 : bits == "32" ? 4 : bits == "64" ? 8 : 0;
  if (kind == std::string_view::npos || bytes == 0 || name == "f8") return std::nullopt;
  return PtxType{static_cast<Kind>(kind), bytes};
}

std::string PtxType::name() const {
  if (kind == Kind::Predicate) return "pred";
  return fmt::format("{}{}{}{}", brain ? "b" : "", "busf"[static_cast<int>(kind)], 8 * part().bytes,
                     packed ? "x2" : "");
}

Scalar PtxType::scalar() const {
  if (packed || brain) return packed ? Scalar::U32 : Scalar::U16;
  if (kind == Kind::Predicate) return Scalar::Bool;
  if (isFloat()) return bytes == 2 ? Scalar::F16 : bytes == 4 ? Scalar::F32 : Scalar::F64;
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

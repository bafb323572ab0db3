#pragma once

#include <optional>

#include "source/tokens.hpp"

namespace warpwalk::source {

/// A parameter of a function or of a template.
struct Declarator {
  std::string type;  ///< With its `*` or `&`; an array counts as a pointer.
  std::string name;
  std::string defaultValue;

  [[nodiscard]] bool isPointer() const { return type.find('*') != std::string::npos; }
  [[nodiscard]] bool isType() const { return type == "typename" || type == "class"; }
};

/// The head of a function's definition.
struct Signature {
  std::string name;
  std::string returnType;
  bool kernel = false;
  bool device = false;
  std::vector<Declarator> templateParameters;
  std::vector<Declarator> parameters;
  size_t body = 0;  ///< The token that opens it.
};

/// Nothing unless a function's definition begins at the first token.
std::optional<Signature> signatureAt(TokenSpan tokens);

/// Every `__global__` function that the source defines.
std::vector<Signature> kernelsIn(std::string_view source);

}  // namespace warpwalk::source

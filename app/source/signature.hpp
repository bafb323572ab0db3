#pragma once

#include <optional>

#include "source/tokens.hpp"

namespace warpwalk::source {

/// A parameter of a function or of a template.
struct Declarator {
  std::string type;          ///< The type with its `*` or `&`. An array counts as a pointer.
  std::string name;          ///< Empty for a parameter without a name.
  std::string defaultValue;  ///< Empty for a parameter without a default.

  [[nodiscard]] bool isPointer() const { return type.find('*') != std::string::npos; }
  /// Whether it is a template's type parameter.
  [[nodiscard]] bool isType() const { return type == "typename" || type == "class"; }
};

/// The head of a function's definition.
struct Signature {
  std::string name;
  std::string returnType;
  bool kernel = false;  ///< The function is `__global__`.
  bool device = false;  ///< The function is `__device__`.
  std::vector<Declarator> templateParameters;
  std::vector<Declarator> parameters;
  size_t body = 0;  ///< The index of the brace that opens the body, counted from the head's first token.
};

/// Parses the head of the function whose definition begins at the first token. Returns nothing if none begins there.
std::optional<Signature> signatureAt(TokenSpan tokens);

/// Returns every `__global__` function that the source defines.
std::vector<Signature> kernelsIn(std::string_view source);

}  // namespace warpwalk::source

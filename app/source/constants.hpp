#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Finds a source's integer macros and constants, and writes other values in their place.
namespace warpwalk::source {

/// A `#define`, a `const` or `constexpr` integer, or an enumerator with a value.
struct ConstantDefinition {
  std::string_view name;
  std::string_view value;  ///< The text of its value, as a view into the source.
  std::string formula;     ///< That text without comments, casts and suffixes, and with its numbers in decimal.
  uint32_t line = 0;
  bool isUsed = false;    ///< The kernels use it, directly or through functions, types and other constants.
  bool isGlobal = false;  ///< It is a macro, or it stands outside all functions.
};

/// A whole number that a kernel, or a function that it calls, writes out.
struct WrittenNumber {
  std::string_view text;  ///< A view into the source.
  int64_t value = 0;
  uint32_t line = 0;
  bool isModulus = false;  ///< It follows % or &.
};

struct SourceConstants {
  std::vector<ConstantDefinition> definitions;  ///< In the source's order. Some may turn out not to be integers.
  std::vector<WrittenNumber> numbers;
  std::vector<std::string> parameters;        ///< The names of the kernels' parameters.
  std::vector<std::string_view> sharedNames;  ///< The names in the kernels' declarations of shared arrays.
  /// The template arguments that the first launch of one of the kernels writes out.
  std::vector<std::string> templateArguments;
};

/// Reads a source, which must outlive the result. `kernels` are names, which may have template arguments. An empty one
/// stands for every kernel. A kernel that is not in the source is taken to use all its global constants.
SourceConstants constantsOf(std::string_view source, const std::vector<std::string>& kernels);

struct Replacement {
  std::string_view text;  ///< A value or a number, as a view into the source.
  int64_t value = 0;
};

/// Writes other numbers into a source. All else keeps its line. It keeps its column too, unless a number is longer than
/// the text that it replaces, together with the spaces before that.
std::string withValues(std::string_view source, std::vector<Replacement> replacements);

}  // namespace warpwalk::source

#pragma once

#include "lesson/formula.hpp"
#include "source/constants.hpp"

namespace warpwalk::setup {

using GivenValues = std::map<std::string, std::string>;

/// The values of one source's integer macros and constants, and what the source becomes when some are given others.
class ConstantValues {
 public:
  /// Which definitions can be given a value.
  enum class Reach : uint8_t { Kernels, WholeProgram };

  /// The source must outlive this object. `kernels` are as for source::constantsOf, and `defines` as for -D.
  ConstantValues(const SourceFile& source, const std::vector<std::string>& kernels, std::vector<std::string> defines,
                 Reach reach);

  /// Whether a value with this name is one for a constant. For kernels alone, their parameters go first.
  [[nodiscard]] bool has(const std::string& name) const;
  /// The text to compile. It ignores values that are not for its constants, and throws an Error for one that is not a
  /// whole number or a formula of the constants.
  [[nodiscard]] std::string textWith(const GivenValues& given) const;
  /// The macros to compile that text with.
  [[nodiscard]] std::vector<std::string> definesWith(const GivenValues& given) const;
  /// The constants that the kernels use or that are given, in the source's order.
  [[nodiscard]] std::vector<Constant> listWith(const GivenValues& given) const;

  [[nodiscard]] const source::SourceConstants& found() const { return found_; }

 private:
  using Values = std::vector<std::optional<int64_t>>;  ///< One for each definition.

  [[nodiscard]] bool isInReach(const source::ConstantDefinition& definition) const;
  /// The definition that a name stands for, or null if it has none that is an integer.
  [[nodiscard]] const source::ConstantDefinition* definitionOf(std::string_view name) const;
  [[nodiscard]] lesson::Names numbersOf(const GivenValues& given) const;
  [[nodiscard]] Values evaluate(const lesson::Names& given) const;
  /// Whether a value that is given for its name replaces the definition with this index.
  [[nodiscard]] bool takesValue(size_t index) const;

  const SourceFile& source_;
  source::SourceConstants found_;
  std::vector<std::string> defines_;
  Reach reach_;
  lesson::Names defined_;  ///< The integers among `defines_`. They go before the source's own defaults.
  Values written_;         ///< With nothing given.
  std::map<std::string_view, size_t> chosen_;  ///< For each name, the index of the definition that it stands for.
};

}  // namespace warpwalk::setup

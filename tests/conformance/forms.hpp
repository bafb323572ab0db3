#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <filesystem>
#include "ptx/module.hpp"
#include "trace/launch.hpp"

namespace warpwalk::test {

/// As powers of two.
struct AllowedError {
  double relative = 0;
  double absolute = 0;
  double largestOperand = 0;
};

/// One line of forms.txt, with its choices made.
struct Form {
  std::string text;
  std::string resultType;
  std::vector<std::string> operandTypes;
  bool leavesCell = false;  ///< The result is what it leaves in memory.
  std::optional<AllowedError> allowedError;

  /// The same every time: each pair of edge values, then random ones. Whole warps.
  [[nodiscard]] std::vector<std::array<uint64_t, 4>> cases() const;
  /// A module whose kernel runs the form once for each case.
  [[nodiscard]] std::string ptx() const;
};

/// Adds a line to `lines` for each way to choose among the alternatives in it, which are written as `(x|y)`.
void makeChoices(const std::string& line, std::vector<std::string>& lines);
std::vector<Form> readForms();

/// A form's kernel with its operands in place, for either device. The results go to the last buffer.
struct FormRun {
  explicit FormRun(const Form& form);
  [[nodiscard]] std::vector<uint64_t> results() const;

  std::string ptx;
  ptx::Module module;
  Launch launch;
  std::vector<Array> buffers;
  std::vector<std::string> symbols;
  MemoryImage memory;
};

/// By the form's text.
using FormResults = std::map<std::string, std::vector<uint64_t>>;

/// The path of a file in this folder.
std::filesystem::path conformanceFile(std::string_view name);

/// Compressed text, with a line for each form.
std::string encodeResults(const FormResults& results);
FormResults decodeResults(const std::string& file);

}  // namespace warpwalk::test

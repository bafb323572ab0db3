#pragma once

#include "conformance/forms.hpp"

namespace warpwalk::test {

/// The PTX of each form in cooperation_forms.txt, with its choices made.
std::vector<std::string> cooperationForms();

/// A kernel in which every thread runs a form once, with its operands in place. They are the same every time.
struct CooperationRun {
  explicit CooperationRun(const std::string& form);
  /// Returns each thread's cell and result registers, two words to a number.
  [[nodiscard]] std::vector<uint64_t> results() const;

  std::string ptx;
  ptx::Module module;
  Launch launch;
  std::vector<Array> buffers;
  std::vector<std::string> symbols;
  MemoryImage memory;
};

}  // namespace warpwalk::test

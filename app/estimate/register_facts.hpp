#pragma once

#include "ptx/register_uses.hpp"

namespace warpwalk::estimate {

/// What ptxas can prove of a program's values, without running it.
class RegisterFacts {
 public:
  explicit RegisterFacts(const Program& program);

  /// Whether a value is the same in all lanes of a warp.
  [[nodiscard]] bool isUniform(Operand value) const;
  /// Returns the number of low bits that are zero in a value. It counts no more than an aligned access needs.
  [[nodiscard]] uint32_t zeroBitsOf(Operand value) const;
  /// Returns the instruction that gives a value, or null unless there is exactly one.
  [[nodiscard]] const Instruction* definitionOf(Operand value) const;
  /// Whether every instruction that reads a register has a mnemonic that begins like this.
  [[nodiscard]] bool isOnlyReadBy(uint32_t index, std::string_view mnemonic) const;

 private:
  [[nodiscard]] uint32_t zeroBitsOfResult(const Instruction& instruction) const;

  const Program& program_;
  ptx::RegisterUses uses_;
  std::vector<bool> uniform_;
  std::vector<uint32_t> zeroBits_;
};

}  // namespace warpwalk::estimate

#pragma once

#include <span>

#include "cpu/ahead/tape_recorder.hpp"
#include "trace/launch.hpp"

namespace warpwalk::analysis {

/// For each register, the instructions that write it.
class RegisterWrites {
 public:
  explicit RegisterWrites(const Program& program);

  [[nodiscard]] std::span<const uint32_t> of(uint32_t index) const {
    return std::span(instructions_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }

 private:
  std::vector<uint32_t> starts_;  ///< Where each register's writes begin in `instructions_`, and then their end.
  std::vector<uint32_t> instructions_;
};

/// Whether an instruction is one of the user's that can overflow, if its operands are of type int.
bool mayOverflow(const Instruction& instruction);
/// Computes such an instruction in 64 bits.
int64_t exactResultOf(const Instruction& instruction, int64_t left, int64_t right);
/// Whether an instruction of the user's converts an int to a type with a wider range.
bool widensInt(const Instruction& instruction);
/// Whether an instruction of the user's is an integer division or remainder.
bool dividesIntegers(const Instruction& instruction);

/// Whether a value could go bad in this launch with nothing in the events to show it. Then every block has to be
/// followed from its start. Most kernels have no such risk.
bool hasSilentRisks(const Launch& launch);
/// Returns, for each instruction, how a value can go bad there although its inputs are defined.
std::vector<cpu::Hazard> hazardsOf(const Program& program);

}  // namespace warpwalk::analysis

#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// How far one thread's formula holds for the other threads of its step.
enum class Likeness : uint8_t {
  None,      ///< They may have made the value in another way, as after `a ? b : c`.
  Shape,     ///< They did the same operations, but a number in the formula may be that thread's own.
  Verbatim,  ///< They used the same formula, apart from the subscripts of its loads.
};

/// What the code shows to be true of all the threads of a step. A sentence takes its formula and its values from one
/// thread, since running them all again would be too slow, and asks here whether it may say them of the others.
class CodeFacts {
 public:
  explicit CodeFacts(const Replay& replay);

  /// For the value that a store writes, or that a branch tests.
  [[nodiscard]] Likeness likenessAt(uint32_t site) const;
  /// For the value that a line gives a variable.
  [[nodiscard]] Likeness likenessOf(uint32_t variable, SourceLine line) const;
  /// Whether a line gives a variable the same value in every thread, of any block, that is in the same step.
  [[nodiscard]] bool isUniform(uint32_t variable, SourceLine line) const;
  /// Whether a line only adds such a value to a variable, where it adds anything.
  [[nodiscard]] bool addsUniform(uint32_t variable, SourceLine line) const;
  /// Returns the sites of the loads from whose values the address of an access is computed.
  [[nodiscard]] std::vector<uint32_t> loadsBehindAddress(uint32_t site) const;

 private:
  struct Register {
    uint32_t writes = 0;
    uint32_t writer = kNone;  ///< The last instruction that writes it.
    uint32_t firstRead = kNone;
    uint32_t lastRead = 0;
    uint32_t variable = kNone;  ///< A variable that it holds.
    uint32_t binds = 0;         ///< How many instructions in a row say that it holds that variable.
    uint32_t call = kNone;      ///< The Op::Describe that shows it as the result of a library function.
  };

  /// Returns the one instruction that writes a register, or null for any other operand.
  [[nodiscard]] const Instruction* soleWriterOf(Operand operand) const;
  [[nodiscard]] const Meaning& meaningOf(const Instruction& instruction) const;
  /// Returns the instructions that compute what a line assigns to a variable that lives in registers.
  [[nodiscard]] std::vector<Operand> assignedOn(uint32_t variable, SourceLine line) const;
  /// `assigned` is the variable that gets the value. Any other variable ends the formula.
  [[nodiscard]] Likeness likenessOf(Operand operand, uint32_t assigned, int depth) const;

  [[nodiscard]] bool varies(Operand operand) const;
  void findVaryingRegisters() const;
  /// Marks the registers whose values depend on which way a thread takes at a jump. Returns whether any was new.
  bool markMergesAfter(uint32_t jump) const;

  const Program& program_;
  const std::vector<Meaning>& meanings_;
  std::vector<Register> registers_;
  std::vector<uint32_t> instructionOfSite_;
  mutable std::vector<bool> varying_;  ///< For each register. It is empty until it is needed.
};

}  // namespace warpwalk::replay

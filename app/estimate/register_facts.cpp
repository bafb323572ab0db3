#include "estimate/register_facts.hpp"

#include <algorithm>

namespace warpwalk::estimate {
namespace {

/// The widest access has 16 bytes.
constexpr uint32_t kMostZeroBits = 4;

}  // namespace

RegisterFacts::RegisterFacts(const Program& program)
    : program_(program),
      uses_(program),
      uniform_(program.registerBytes.size(), true),
      zeroBits_(program.registerBytes.size(), kMostZeroBits) {
  // Everything is first assumed, and then given up wherever an instruction contradicts it.
  for (bool changed = true; changed;) {
    changed = false;
    for (const Instruction& instruction : program.instructions) {
      const bool differsByItself =
          instruction.op == Op::Atomic || instruction.op == Op::Collective || instruction.op == Op::LoadFrame;
      const bool uniform = !differsByItself &&
                           std::ranges::all_of(instruction.inputs, [this](Operand input) { return isUniform(input); });
      const uint32_t zeroBits = zeroBitsOfResult(instruction);

      for (const uint32_t result : instruction.results) {
        changed = changed || (uniform_[result] && !uniform) || zeroBits < zeroBits_[result];
        uniform_[result] = uniform_[result] && uniform;
        zeroBits_[result] = std::min(zeroBits_[result], zeroBits);
      }
    }
  }
}

bool RegisterFacts::isUniform(Operand value) const {
  if (value.kind != Operand::Kind::Builtin) return !value.isRegister() || uniform_[value.index()];
  const auto builtin = static_cast<Builtin>(value.value);
  return builtin >= Builtin::BlockDimX && builtin <= Builtin::GridDimZ;
}

uint32_t RegisterFacts::zeroBitsOf(Operand value) const {
  if (value.isRegister()) return zeroBits_[value.index()];
  return value.kind == Operand::Kind::Integer ? std::min<uint32_t>(std::countr_zero(value.value), kMostZeroBits) : 0;
}

uint32_t RegisterFacts::zeroBitsOfResult(const Instruction& instruction) const {
  if (instruction.op != Op::Compute || instruction.results.size() != 1) return 0;
  const auto is = [&](std::string_view start) { return instruction.mnemonic.starts_with(start); };
  const auto bits = [&](size_t input) { return zeroBitsOf(instruction.inputs[input]); };

  if (is("mov.") || is("cvt.u") || is("cvt.s")) return bits(0);
  if (is("add.") || is("sub.") || is("or.") || is("xor.") || is("selp.")) return std::min(bits(0), bits(1));
  if (is("and.")) return std::max(bits(0), bits(1));
  if (is("mul.lo") || is("mul.wide")) return bits(0) + bits(1);
  if (is("mad.lo") || is("mad.wide")) return std::min(bits(0) + bits(1), bits(2));
  if (!is("shl.")) return 0;
  return bits(0) + (instruction.inputs[1].isRegister() ? 0 : static_cast<uint32_t>(instruction.inputs[1].value));
}

const Instruction* RegisterFacts::definitionOf(Operand value) const {
  if (!value.isRegister() || uses_.writers[value.index()].size() != 1) return nullptr;
  return &program_.instructions[uses_.writers[value.index()][0]];
}

bool RegisterFacts::isOnlyReadBy(uint32_t index, std::string_view mnemonic) const {
  return std::ranges::all_of(uses_.readers[index], [&](uint32_t reader) {
    return program_.instructions[reader].mnemonic.starts_with(mnemonic);
  });
}

}  // namespace warpwalk::estimate

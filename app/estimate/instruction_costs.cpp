#include "estimate/instruction_costs.hpp"

#include "trace/collective/matrix.hpp"
#include "trace/mnemonic.hpp"

namespace warpwalk::estimate {
namespace {

/// The machine instructions that one PTX instruction usually becomes. The counts were read from ptxas's output for
/// Hopper. A fraction stands for a choice that ptxas makes differently from place to place.
struct Expansion {
  double other = 0;  ///< Those that only need to be issued.
  double floats = 0;
  double logic = 0;
  double multiplies = 0;
  double doubles = 0;
  double specials = 0;
  double branches = 0;  ///< Tests for a rare case, which stop ptxas from overlapping this with its neighbours.
  double flops = 0;
};

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) != 0;
}

Expansion expandInteger(const Mnemonic& mnemonic, PtxType type) {
  const std::string& base = mnemonic.base();
  const bool isWide = type.bytes == 8;
  if (isAmong(base, {"div", "rem"})) {
    // 64-bit division has a short way for numbers that fit 32 bits, as indices do.
    const double signs = type.isSigned() && !isWide ? 4 : 0;
    return {.logic = 7 + signs, .multiplies = 8, .specials = 3, .branches = isWide ? 2.0 : 0};
  }
  if (isAmong(base, {"mul", "mad", "mul24", "mad24", "dp4a", "dp2a"})) return {.multiplies = isWide ? 4.0 : 1};
  if (isAmong(base, {"popc", "clz", "bfind", "brev"})) return {.specials = isWide ? 2.0 : 1};

  // Either unit can add, and the multiplier also adds a scaled index to a pointer in one step.
  if (isAmong(base, {"add", "sub", "neg", "shl"})) {
    return {.logic = isWide ? 0.7 : 0.5, .multiplies = isWide ? 0.6 : 0.5};
  }
  return {.logic = isWide ? 2.0 : 1};
}

Expansion expandDouble(const Mnemonic& mnemonic) {
  const std::string& base = mnemonic.base();
  if (mnemonic.has("approx")) return {.specials = 1, .flops = 1};
  if (isAmong(base, {"div", "rcp", "sqrt"})) {
    return {.other = 5, .doubles = 8, .specials = 1, .branches = 1, .flops = 1};
  }
  if (isAmong(base, {"fma", "mad"})) return {.doubles = 1, .flops = 2};
  if (isAmong(base, {"add", "sub", "mul"})) return {.doubles = 1, .flops = 1};
  if (isAmong(base, {"min", "max"})) return {.logic = 2, .doubles = 1};
  return base == "setp" ? Expansion{.doubles = 1} : Expansion{.logic = 2};
}

Expansion expandFloat(const Mnemonic& mnemonic, PtxType type) {
  const std::string& base = mnemonic.base();
  const double values = type.packed ? 2 : 1;
  if (isAmong(base, {"fma", "mad"})) return {.floats = 1, .flops = 2 * values};
  if (isAmong(base, {"add", "sub", "mul"})) return {.floats = 1, .flops = values};

  // An approximation scales its input or its result, unless it may flush tiny numbers to zero.
  if (mnemonic.has("approx") || mnemonic.has("full")) {
    return {.floats = mnemonic.has("ftz") ? 0 : 1.5, .specials = values, .flops = values};
  }
  if (isAmong(base, {"div", "rcp", "sqrt"})) return {.other = 3, .floats = 5, .specials = 1, .branches = 1, .flops = 1};
  return {.logic = 1};
}

Expansion expandConversion(PtxType to, PtxType from) {
  if (!to.isFloat() && !from.isFloat()) return {.logic = 0.5};
  const bool isQuick =
      to.isFloat() && std::max(to.bytes, from.bytes) <= 4 && (!from.isFloat() || to.bytes != from.bytes);
  return isQuick ? Expansion{.logic = 1} : Expansion{.specials = 1};
}

Expansion expandArithmetic(const Instruction& instruction) {
  const Mnemonic mnemonic(instruction.mnemonic);
  const std::string& base = mnemonic.base();
  const PtxType type = mnemonic.types().back();

  // Copies, signs and logic on predicates mostly become parts of other instructions.
  if (base == "mov") return {.other = instruction.inputs[0].kind == Operand::Kind::Builtin ? 1.0 : 0};
  if (type.kind == PtxType::Kind::Predicate || (type.isFloat() && isAmong(base, {"neg", "abs"}))) return {};

  if (base == "cvt") return expandConversion(mnemonic.types()[0], type);
  if (!type.isFloat()) return expandInteger(mnemonic, type);
  return type.bytes == 8 ? expandDouble(mnemonic) : expandFloat(mnemonic, type);
}

InstructionCost costOfExpansion(const Expansion& made, const CardSpeeds& speeds) {
  const double count = made.other + made.floats + made.logic + made.multiplies + made.doubles + made.specials;
  InstructionCost cost;
  // An instruction on doubles keeps its scheduler for a second cycle.
  cost.load[Unit::Issue] = (count + made.doubles + made.branches) * speeds.cycleNs / kSchedulers;
  cost.load[Unit::Float] = made.floats * speeds.floatNs;
  cost.load[Unit::Logic] = made.logic * speeds.integerNs;
  cost.load[Unit::Multiplier] = made.multiplies * speeds.integerNs;
  cost.load[Unit::Double] = made.doubles * speeds.doubleNs;
  cost.load[Unit::Special] = made.specials * speeds.specialNs;
  (made.doubles > 0 ? cost.flopsPerLane.inDouble : cost.flopsPerLane.single) = made.flops;

  // The instructions of one expansion mostly need each other's results.
  cost.latencyNs = (made.floats + made.logic + made.multiplies) * speeds.arithmeticLatencyNs +
                   made.doubles * speeds.doubleLatencyNs + made.specials * speeds.specialLatencyNs +
                   made.branches * speeds.branchLatencyNs;
  return cost;
}

InstructionCost costOfMatrixProduct(const MatrixProduct& product, const CardSpeeds& speeds) {
  // The rate halves as the elements' size doubles. Doubles go at twice the rate of the ordinary unit for them.
  const double flops = 2.0 * product.shape.m * product.shape.n * product.shape.k;
  const uint32_t elementBytes = sizeOf(product.a.type);
  InstructionCost cost = costOfExpansion({.other = product.isWmma ? 2.0 : 1}, speeds);
  cost.load[Unit::Tensor] =
      elementBytes == 8 ? flops / (4 * kWarpSize) * speeds.doubleNs : flops / speeds.tensorGflops * elementBytes / 2;
  cost.flopsPerLane.tensor = isFloat(product.a.type) ? flops / kWarpSize : 0;
  cost.latencyNs = speeds.tensorLatencyNs;
  return cost;
}

InstructionCost costOfCollective(const Instruction& instruction, const Site& site, const CardSpeeds& speeds) {
  if (site.isMatrixCollective()) {
    // The accesses of a transfer are instructions of their own here.
    const std::optional<MatrixProduct> product = MatrixProduct::parse(instruction.mnemonic);
    return product ? costOfMatrixProduct(*product, speeds) : InstructionCost{};
  }

  InstructionCost cost = costOfExpansion({.logic = 1}, speeds);
  if (site.isShuffle()) cost.load[Unit::L1] = speeds.wavefrontNs;
  if (!site.isSyncWarp()) cost.latencyNs = speeds.shuffleLatencyNs;
  return cost;
}

}  // namespace

InstructionCost costOf(const Instruction& instruction, const Program& program, const CardSpeeds& speeds) {
  if (instruction.added) return {};
  InstructionCost single = costOfExpansion({.other = 1}, speeds);

  switch (instruction.op) {
    case Op::Compute: return costOfExpansion(expandArithmetic(instruction), speeds);
    case Op::Collective: return costOfCollective(instruction, program.sites[instruction.site], speeds);
    // Most jumps with no condition come from the order in which warpwalk lays the code out.
    case Op::Jump: return instruction.inputs.empty() ? InstructionCost{} : single;
    case Op::Barrier: single.load[Unit::Barriers] = speeds.barrierNs; return single;
    case Op::Fence: single.latencyNs = speeds.l2LatencyNs; return single;

    // Local memory is interleaved between the lanes, so the L1 cache serves an access in one pass.
    case Op::LoadFrame:
    case Op::StoreFrame:
      single.load[Unit::L1] = speeds.wavefrontNs;
      single.latencyNs = speeds.l1LatencyNs;
      return single;

    case Op::Load:
    case Op::Store:
    case Op::Atomic: {
      // Constant memory at a fixed address is an operand, as a parameter is.
      const Operand address = instruction.inputs[0];
      const bool isOperand = address.kind == Operand::Kind::Integer && spaceOf(address.value) == Space::Constant;
      return isOperand || program.sites[instruction.site].operation.continuesRequest ? InstructionCost{} : single;
    }

    case Op::LoadParameter:
    case Op::ReadSpecialRegister:
    case Op::Exit: return single;
    default: return {};
  }
}

}  // namespace warpwalk::estimate

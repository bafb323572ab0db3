#include "analysis/values/value_risks.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/values/signedness.hpp"
#include "trace/mnemonic.hpp"

namespace warpwalk::analysis {
namespace {

/// A count that moves in steps up to this size is taken not to overflow, since the launch would take far too long.
constexpr int64_t kLargestHarmlessStep = 1 << 16;

struct Interval {
  int64_t low = 0;
  int64_t high = 0;

  [[nodiscard]] bool isWithin(int64_t least, int64_t most) const { return low >= least && high <= most; }
  [[nodiscard]] bool fitsInt() const { return isWithin(INT32_MIN, INT32_MAX); }
};

/// Bounds the integers that follow from the launch's shape and arguments alone, as long as they fit an int.
class LaunchBounds {
 public:
  LaunchBounds(const Launch& launch, const RegisterWrites& writes)
      : launch_(launch), known_(launch.program.registerBytes.size()) {
    for (const Instruction& instruction : launch.program.instructions) {
      if (instruction.results.size() != 1 || writes.of(instruction.results[0]).size() != 1) continue;
      const std::optional<Interval> bounds = ofResult(instruction);
      if (bounds && bounds->fitsInt()) known_[instruction.results[0]] = bounds;
    }
  }

  [[nodiscard]] std::optional<Interval> of(Operand operand) const {
    if (operand.isRegister()) return known_[operand.index()];
    if (operand.kind == Operand::Kind::Builtin) return ofBuiltin(static_cast<Builtin>(operand.value));
    const Interval constant{static_cast<int64_t>(operand.value), static_cast<int64_t>(operand.value)};
    return operand.kind == Operand::Kind::Integer && constant.fitsInt() ? std::optional(constant) : std::nullopt;
  }

  /// Bounds what an instruction would give if it could not overflow.
  [[nodiscard]] std::optional<Interval> ofResult(const Instruction& instruction) const {
    const std::string& name = instruction.mnemonic;
    if (instruction.op == Op::LoadParameter && (name.ends_with("32") || name.ends_with("64")) && !isFloating(name)) {
      const uint32_t bytes = name.ends_with("32") ? 4 : 8;
      const int64_t value = signExtend(loadBits(&launch_.arguments[instruction.offset], bytes), bytes);
      return Interval{value, value};
    }
    if (instruction.op != Op::Compute || instruction.inputs.empty()) return std::nullopt;

    const std::optional<Interval> left = of(instruction.inputs[0]);
    if (!left || isFloating(name)) return std::nullopt;
    if (instruction.inputs.size() == 1) {
      const bool keepsValue = name == "cvt.s64.s32" || (name == "cvt.u64.u32" && left->low >= 0);
      return keepsValue || name.starts_with("mov.") ? left : std::nullopt;
    }

    const std::optional<Interval> right = of(instruction.inputs[1]);
    if (!right) return std::nullopt;
    const bool shrinks = name.starts_with("div.") || name.starts_with("rem.") || name.starts_with("shr.");
    if (shrinks && left->low >= 0 && right->low > 0) {
      if (name.starts_with("rem.")) return Interval{0, right->high - 1};
      if (name.starts_with("div.")) return Interval{left->low / right->high, left->high / right->low};
      return Interval{left->low >> std::min<int64_t>(right->high, 31), left->high};
    }
    if (!mayOverflow(instruction)) return std::nullopt;

    const auto [low, high] = std::minmax(
        {exactResultOf(instruction, left->low, right->low), exactResultOf(instruction, left->low, right->high),
         exactResultOf(instruction, left->high, right->low), exactResultOf(instruction, left->high, right->high)});
    return Interval{low, high};
  }

 private:
  static bool isFloating(const std::string& mnemonic) { return mnemonic.find(".f") != std::string::npos; }

  [[nodiscard]] std::optional<Interval> ofBuiltin(Builtin builtin) const {
    // Each of these is lowest in the first thread of the launch, and highest in the last.
    constexpr std::array kUnordered{Builtin::Lane,      Builtin::LanesEqual, Builtin::LanesBelow,
                                    Builtin::LanesUpTo, Builtin::LanesAbove, Builtin::LanesFrom};
    if (std::ranges::count(kUnordered, builtin) != 0) return std::nullopt;
    return Interval{launch_.builtinOf(builtin, {0, 0}),
                    launch_.builtinOf(builtin, {launch_.blockCount() - 1, launch_.threadsPerBlock() - 1})};
  }

  const Launch& launch_;
  std::vector<std::optional<Interval>> known_;  ///< By register.
};

/// Whether every cell of a variable in local memory gets a value where the variable is declared.
bool hasInitialiser(const Program& program, const Variable& variable) {
  const Array array = variable.asArray();
  Bytes written(array.bytes);

  // A constructor's stores are on other lines, so follow the code from the declaration up to the next branch.
  bool isDeclaring = false;
  for (const Instruction& instruction : program.instructions) {
    const bool branches = instruction.op == Op::Jump && instruction.site != kNone;
    if (branches && instruction.line == variable.line) break;
    isDeclaring = !branches && (isDeclaring || instruction.line == variable.line);

    const uint64_t offset = static_cast<uint64_t>(instruction.offset) - variable.frameOffset;
    const bool inFrame = instruction.op == Op::StoreFrame || instruction.op == Op::LoadFrame;
    if (!isDeclaring || !inFrame || instruction.inputs[0].isRegister() || offset >= array.bytes) continue;
    if (instruction.op == Op::LoadFrame) {
      if (written[offset] == 0) return false;
      continue;
    }

    const uint64_t bytes = Mnemonic(instruction.mnemonic).types().back().bytes * (instruction.inputs.size() - 1);
    std::fill_n(&written[offset], std::min(bytes, array.bytes - offset), 1);
  }

  for (uint64_t cell = 0; cell < array.cellCount(); ++cell) {
    if (written[array.offsetOfCell(cell)] == 0) return false;
  }
  return true;
}

/// Marks the registers that the pending ones are computed from, and calls `visit` for each instruction on the way.
template <class Visit>
void walkBack(const Program& program, const RegisterWrites& writes, std::vector<Operand> pending, Visit visit) {
  std::vector<bool> seen(program.registerBytes.size());
  while (!pending.empty()) {
    const Operand operand = pending.back();
    pending.pop_back();
    if (!operand.isRegister() || seen[operand.index()]) continue;
    seen[operand.index()] = true;

    for (const uint32_t write : writes.of(operand.index())) {
      const Instruction& instruction = program.instructions[write];
      if (instruction.op != Op::Compute) continue;
      visit(instruction);
      pending.insert(pending.end(), instruction.inputs.begin(), instruction.inputs.end());
    }
  }
}

/// Returns the ints that are widened for any other purpose than an address. An index that has overflowed shows in the
/// events, as an access out of bounds.
std::vector<Operand> widenedValues(const Program& program, const RegisterWrites& writes) {
  std::vector<Operand> values;
  for (const Instruction& instruction : program.instructions) {
    const bool stores = instruction.op == Op::Store || instruction.op == Op::StoreFrame || instruction.op == Op::Atomic;
    if (stores) values.insert(values.end(), instruction.inputs.begin() + 1, instruction.inputs.end());
    const bool decides = instruction.op == Op::Jump && instruction.site != kNone;
    if (decides || instruction.op == Op::Collective) {
      values.insert(values.end(), instruction.inputs.begin(), instruction.inputs.end());
    }
  }

  std::vector<Operand> widened;
  walkBack(program, writes, std::move(values), [&](const Instruction& instruction) {
    if (widensInt(instruction)) widened.push_back(instruction.inputs[0]);
  });
  return widened;
}

bool risksOverflow(const Program& program, const RegisterWrites& writes, const LaunchBounds& bounds) {
  std::vector<const Instruction*> suspects;
  for (const Instruction& instruction : program.instructions) {
    const auto result = mayOverflow(instruction) ? bounds.ofResult(instruction) : std::nullopt;
    if (result && !result->fitsInt()) suspects.push_back(&instruction);
  }

  const auto isSmall = [&](Operand operand) {
    const auto interval = bounds.of(operand);
    return interval && interval->isWithin(-kLargestHarmlessStep, kLargestHarmlessStep);
  };
  walkBack(program, writes, widenedValues(program, writes), [&](const Instruction& instruction) {
    if (!mayOverflow(instruction) || bounds.ofResult(instruction)) return;
    const bool adds = instruction.mnemonic == "add.s32" || instruction.mnemonic == "sub.s32";
    if (!adds || std::ranges::none_of(instruction.inputs, isSmall)) suspects.push_back(&instruction);
  });
  if (suspects.empty()) return false;

  const Signedness signedness(program);
  const auto anyLoadMayBeInt = [](uint32_t /*instruction*/) { return true; };
  return std::ranges::any_of(suspects,
                             [&](const Instruction* each) { return signedness.isOfInts(*each, anyLoadMayBeInt); });
}

}  // namespace

RegisterWrites::RegisterWrites(const Program& program) : starts_(program.registerBytes.size() + 1) {
  for (const Instruction& instruction : program.instructions) {
    for (const uint32_t result : instruction.results) ++starts_[result];
  }

  // Each entry begins as the end of its register's writes, and moves back to their start as they are filled in.
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  instructions_.resize(starts_.back());
  for (uint32_t i = size32(program.instructions); i-- > 0;) {
    for (const uint32_t result : program.instructions[i].results) instructions_[--starts_[result]] = i;
  }
}

bool mayOverflow(const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  return !instruction.library && instruction.inputs.size() == 2 &&
         (name == "add.s32" || name == "sub.s32" || name == "mul.lo.s32" || name == "shl.b32");
}

int64_t exactResultOf(const Instruction& instruction, int64_t left, int64_t right) {
  const std::string_view name = instruction.mnemonic;
  if (name == "add.s32") return left + right;
  if (name == "sub.s32") return left - right;
  return name == "mul.lo.s32" ? left * right : left << std::clamp<int64_t>(right, 0, 32);
}

bool widensInt(const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  return !instruction.library && (name == "cvt.s64.s32" || name == "cvt.rn.f64.s32" || name == "cvt.rn.f32.s32");
}

bool dividesIntegers(const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  const bool divides = name.starts_with("div.s") || name.starts_with("div.u") || name.starts_with("rem.");
  return divides && !instruction.library && instruction.inputs.size() == 2;
}

std::vector<cpu::Hazard> hazardsOf(const Program& program) {
  const auto hazardOf = [](const Instruction& instruction) {
    if (dividesIntegers(instruction)) return cpu::Hazard::ZeroDivisor;
    if (!mayOverflow(instruction)) return cpu::Hazard::None;
    if (instruction.mnemonic == "add.s32") return cpu::Hazard::SumOverflows;
    if (instruction.mnemonic == "sub.s32") return cpu::Hazard::DifferenceOverflows;
    return instruction.mnemonic == "mul.lo.s32" ? cpu::Hazard::ProductOverflows : cpu::Hazard::ShiftOverflows;
  };

  std::vector<cpu::Hazard> hazards;
  std::ranges::transform(program.instructions, std::back_inserter(hazards), hazardOf);
  return hazards;
}

bool hasSilentRisks(const Launch& launch) {
  const Program& program = launch.program;
  const auto startsUnset = [&](const Variable& variable) {
    return variable.frameOffset != kNone && !hasInitialiser(program, variable);
  };
  if (!program.unsetVariables.empty() || std::ranges::any_of(program.variables, startsUnset)) return true;

  const RegisterWrites writes(program);
  const LaunchBounds bounds(launch, writes);
  const auto mayDivideByZero = [&](const Instruction& instruction) {
    if (!dividesIntegers(instruction)) return false;
    const auto divisor = bounds.of(instruction.inputs[1]);
    return !divisor || (divisor->low <= 0 && divisor->high >= 0);
  };
  return std::ranges::any_of(program.instructions, mayDivideByZero) || risksOverflow(program, writes, bounds);
}

}  // namespace warpwalk::analysis

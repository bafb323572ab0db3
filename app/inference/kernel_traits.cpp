#include "inference/kernel_traits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>

#include "trace/mnemonic.hpp"

namespace warpwalk::inference {
namespace {

/// What a value depends on: a bit for each of the first twelve builtins, one for loaded data, and one a parameter.
using Sources = std::bitset<128>;
constexpr size_t kLoaded = 12;
constexpr size_t kFirstParameter = 13;

struct Known {
  Sources sources;
  Sources linear;        ///< The indices that it follows through sums and products alone.
  uint64_t divisor = 1;  ///< As in `warp = i / 32`.
  std::string formula;   ///< If it is made from parameters and constants alone.
  bool written = false;
};

/// Follows values through registers and fixed places in the frame, ignoring control flow.
class Flow {
 public:
  explicit Flow(const Program& program) : program_(program) {
    // Twice, for what loops carry from their ends to their starts.
    for (second_ = false;; second_ = true) {
      for (const Instruction& instruction : program.instructions) visit(instruction);
      if (second_) break;
    }
  }

  Known of(Operand operand) {
    if (operand.isRegister()) return places_[operand.index()];
    Known known;
    if (operand.kind == Operand::Kind::Integer) known.formula = fmt::to_string(static_cast<int64_t>(operand.value));
    if (operand.kind == Operand::Kind::Builtin && operand.value < kLoaded) {
      known.linear = known.sources.set(operand.value);
    }
    return known;
  }

 private:
  void write(int64_t place, const Known& value) {
    Known& known = places_[place];
    if (!second_) known.formula = known.written ? "" : value.formula;
    known.sources |= value.sources;
    known.linear |= value.linear;
    known.divisor = std::max(known.divisor, value.divisor);
    known.written = true;
  }

  Known parameterAt(int64_t offset) {
    Known known;
    const auto parameter = std::ranges::find(program_.parameters, offset, &Parameter::offset);
    const size_t bit = kFirstParameter + (parameter - program_.parameters.begin());
    if (parameter == program_.parameters.end() || bit >= known.sources.size()) return known;
    known.sources.set(bit);
    if (isInteger(parameter->type) && parameter->name.find('[') == std::string::npos) known.formula = parameter->name;
    return known;
  }

  Known computed(const Instruction& instruction) {
    static const std::map<std::string, std::string_view> kSigns{{"add", "+"}, {"sub", "-"},  {"mul", "*"},
                                                                {"div", "/"}, {"shl", "<<"}, {"shr", ">>"}};
    const Mnemonic mnemonic(instruction.mnemonic);
    const std::string& base = mnemonic.base();
    const bool copies = (base == "mov" || base == "cvt") && instruction.inputs.size() == 1;
    if (copies) return of(instruction.inputs[0]);
    Known known;
    const bool divides = (base == "div" || base == "shr") && instruction.inputs.back().kind == Operand::Kind::Integer;
    for (const Operand& operand : instruction.inputs) {
      const Known input = of(operand);
      known.sources |= input.sources;
      if (divides || base == "add" || base == "sub" || base == "mul" || base == "mad" || base == "shl") {
        known.linear |= input.linear;
      }
      known.divisor = std::max(known.divisor, input.divisor);
    }
    if (divides && of(instruction.inputs[0]).linear[0] && !second_) {
      known.divisor = base == "div" ? instruction.inputs[1].value : uint64_t{1} << (instruction.inputs[1].value & 31);
    }
    if (!kSigns.contains(base) || instruction.inputs.size() != 2 || mnemonic.has("hi")) return known;
    const std::string left = of(instruction.inputs[0]).formula;
    const std::string right = of(instruction.inputs[1]).formula;
    if (!left.empty() && !right.empty() && left.size() + right.size() < 80) {
      known.formula = fmt::format("({} {} {})", left, kSigns.at(base), right);
    }
    return known;
  }

  void visit(const Instruction& instruction) {
    const auto offsetOfPart = [&](size_t part) {
      return instruction.offset + static_cast<int64_t>(part * Mnemonic(instruction.mnemonic).types().back().bytes);
    };
    for (size_t i = 1; i < instruction.inputs.size() && instruction.op == Op::StoreFrame; ++i) {
      write(-1 - offsetOfPart(i - 1), of(instruction.inputs[i]));
    }
    for (size_t i = 0; i < instruction.results.size(); ++i) {
      write(instruction.results[i], instruction.op == Op::Compute         ? computed(instruction)
                                    : instruction.op == Op::LoadParameter ? parameterAt(offsetOfPart(i))
                                    : instruction.op == Op::LoadFrame     ? Known(places_[-1 - offsetOfPart(i)])
                                                                          : Known{Sources().set(kLoaded)});
    }
  }

  const Program& program_;
  std::map<int64_t, Known> places_;  ///< Registers, and below 0 the frame.
  bool second_ = false;
};

std::set<std::string> parametersIn(const Program& program, const Sources& sources, bool pointers) {
  std::set<std::string> names;
  for (size_t i = 0; i < program.parameters.size() && kFirstParameter + i < sources.size(); ++i) {
    const Parameter& parameter = program.parameters[i];
    if (sources[kFirstParameter + i] && (pointers ? parameter.type == Scalar::Pointer : isInteger(parameter.type))) {
      names.insert(parameter.name);
    }
  }
  return names;
}

void noteBound(const Known& index, const Known& bound, KernelTraits& traits) {
  // A small constant is an edge, as in `i > 0`, not a size.
  const auto constant = Value::parse(Scalar::I64, bound.formula);
  if (bound.formula.empty() || index.sources[kLoaded] || (constant && constant->integer() < 8)) return;
  const auto follows = [&](size_t axis) {
    return index.linear[axis] || index.linear[static_cast<size_t>(Builtin::BlockX) + axis];
  };
  for (size_t axis = 0; axis < 3; ++axis) {
    if (!follows(axis) || follows((axis + 1) % 3) || follows((axis + 2) % 3)) continue;
    traits.axes[axis].bounds.push_back(
        {index.divisor > 1 ? fmt::format("{} * {}", bound.formula, index.divisor) : bound.formula, index.linear[axis],
         index.linear[static_cast<size_t>(Builtin::BlockX) + axis]});
  }
}

}  // namespace

KernelTraits::KernelTraits(const Program& program) {
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const auto uses = [&](Builtin alongX) {
      return program.uses(static_cast<Builtin>(static_cast<uint32_t>(alongX) + axis), true);
    };
    axes[axis] = {uses(Builtin::ThreadX), uses(Builtin::BlockX), uses(Builtin::BlockDimX), uses(Builtin::GridDimX)};
    if (axes[axis].threadIdx || axes[axis].blockIdx) rank = axis + 1;
  }
  // Toolkit code, such as a cooperative group's rank, reads all three axes and so says nothing about the shape.
  axes[0].threadIdx = program.uses(Builtin::ThreadX);
  axes[0].blockIdx = program.uses(Builtin::BlockX);

  Flow flow(program);
  for (const Instruction& instruction : program.instructions) {
    usesWarps = usesWarps || instruction.op == Op::Collective;
    if (instruction.op == Op::Load || instruction.op == Op::Store || instruction.op == Op::Atomic) {
      const Sources address = flow.of(instruction.inputs[0]).sources;
      const std::set<std::string> integers = parametersIn(program, address, false);
      steering.insert(integers.begin(), integers.end());
      for (const std::string& pointer : parametersIn(program, address, true)) {
        inAddresses[pointer].insert(integers.begin(), integers.end());
      }
    }
    const Mnemonic mnemonic(instruction.mnemonic);
    if (mnemonic.base() != "setp") continue;
    const Known left = flow.of(instruction.inputs[0]);
    const Known right = flow.of(instruction.inputs[1]);
    if (left.sources[kLoaded] || right.sources[kLoaded] || mnemonic.types()[0].isFloat()) continue;
    steering.merge(parametersIn(program, left.sources | right.sources, false));
    if (mnemonic.has("eq") || mnemonic.has("ne")) continue;
    noteBound(left, right, *this);
    noteBound(right, left, *this);
  }
}

}  // namespace warpwalk::inference

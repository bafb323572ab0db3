#include "inference/kernel_traits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>

#include "trace/mnemonic.hpp"

namespace warpwalk::inference {
namespace {

/// A set of things that a value can depend on. The first bits stand for threadIdx, blockDim, blockIdx and gridDim along
/// each axis, numbered as in Builtin. Then come a bit for data loaded from memory, and a bit for each parameter.
using Sources = std::bitset<128>;
constexpr size_t kLoadedBit = static_cast<size_t>(Builtin::GridDimZ) + 1;
constexpr size_t kFirstParameterBit = kLoadedBit + 1;

/// The builtin that is like `alongX`, but for another axis.
Builtin builtinAlong(Builtin alongX, size_t axis) { return static_cast<Builtin>(static_cast<size_t>(alongX) + axis); }

/// What is known of a value without running the kernel.
struct Known {
  Sources sources;       ///< All that the value depends on.
  Sources linear;        ///< The builtins that it follows through sums, products and divisions by a constant alone.
  uint64_t divisor = 1;  ///< The constant by which a thread's index was divided, as in `warp = i / 32`.
  std::string formula;   ///< The value as a formula, if it is made from parameters and constants alone.
  bool written = false;  ///< Whether some instruction has written this place yet.

  [[nodiscard]] bool follows(Builtin builtin) const { return linear[static_cast<size_t>(builtin)]; }
};

/// A flow-insensitive data-flow analysis. It follows values through registers and fixed places in the stack frame, and
/// each place gets the union of all that is ever written to it.
class Flow {
 public:
  explicit Flow(const Program& program) : program_(program) {
    for (const Instruction& instruction : program.instructions) visit(instruction);

    // The second pass adds what loops carry from their ends to their starts.
    secondPass_ = true;
    for (const Instruction& instruction : program.instructions) visit(instruction);
  }

  Known of(Operand operand) {
    if (operand.isRegister()) return places_[operand.index()];

    Known known;
    if (operand.kind == Operand::Kind::Integer) known.formula = fmt::to_string(static_cast<int64_t>(operand.value));
    if (operand.kind == Operand::Kind::Builtin && operand.value < kLoadedBit) {
      known.sources.set(operand.value);
      known.linear.set(operand.value);
    }
    return known;
  }

 private:
  /// The key in `places_` of the frame's bytes at this offset.
  static int64_t placeInFrame(int64_t offset) { return -1 - offset; }

  /// The offset of one component of a vector load or store.
  static int64_t offsetOfPart(const Instruction& instruction, size_t part) {
    return instruction.offset + static_cast<int64_t>(part * Mnemonic(instruction.mnemonic).types().back().bytes);
  }

  void visit(const Instruction& instruction) {
    if (instruction.op == Op::StoreFrame) {
      // The values to store follow the address.
      for (size_t i = 1; i < instruction.inputs.size(); ++i) {
        write(placeInFrame(offsetOfPart(instruction, i - 1)), of(instruction.inputs[i]));
      }
    }
    for (size_t i = 0; i < instruction.results.size(); ++i) write(instruction.results[i], resultOf(instruction, i));
  }

  void write(int64_t place, const Known& value) {
    Known& known = places_[place];
    // Only a place that is written once has a formula.
    if (!secondPass_) known.formula = known.written ? "" : value.formula;
    known.sources |= value.sources;
    known.linear |= value.linear;
    known.divisor = std::max(known.divisor, value.divisor);
    known.written = true;
  }

  Known resultOf(const Instruction& instruction, size_t part) {
    switch (instruction.op) {
      case Op::Compute: return computed(instruction);
      case Op::LoadParameter: return parameterAt(offsetOfPart(instruction, part));
      case Op::LoadFrame: return places_[placeInFrame(offsetOfPart(instruction, part))];
      default: return {.sources = Sources().set(kLoadedBit)};
    }
  }

  Known parameterAt(int64_t offset) {
    Known known;
    const auto parameter = std::ranges::find(program_.parameters, offset, &Parameter::offset);
    const size_t bit = kFirstParameterBit + (parameter - program_.parameters.begin());
    if (parameter == program_.parameters.end() || bit >= known.sources.size()) return known;

    known.sources.set(bit);
    if (isInteger(parameter->type) && parameter->name.find('[') == std::string::npos) known.formula = parameter->name;
    return known;
  }

  Known computed(const Instruction& instruction) {
    const Mnemonic mnemonic(instruction.mnemonic);
    const std::string& base = mnemonic.base();
    const bool copies = (base == "mov" || base == "cvt") && instruction.inputs.size() == 1;
    if (copies) return of(instruction.inputs[0]);

    const bool dividesByConstant =
        (base == "div" || base == "shr") && instruction.inputs.back().kind == Operand::Kind::Integer;
    const bool isLinear =
        dividesByConstant || base == "add" || base == "sub" || base == "mul" || base == "mad" || base == "shl";
    Known known{.formula = formulaOf(instruction, mnemonic)};
    for (const Operand& operand : instruction.inputs) {
      const Known input = of(operand);
      known.sources |= input.sources;
      if (isLinear) known.linear |= input.linear;
      known.divisor = std::max(known.divisor, input.divisor);
    }

    if (dividesByConstant && of(instruction.inputs[0]).follows(Builtin::ThreadX) && !secondPass_) {
      const uint64_t constant = instruction.inputs[1].value;
      known.divisor = base == "div" ? constant : uint64_t{1} << (constant & 31);
    }
    return known;
  }

  /// The formula of a binary operation's result. It is empty unless both inputs have one.
  std::string formulaOf(const Instruction& instruction, const Mnemonic& mnemonic) {
    constexpr size_t kLongestFormula = 80;
    static const std::map<std::string, std::string_view> kSigns{{"add", "+"}, {"sub", "-"},  {"mul", "*"},
                                                                {"div", "/"}, {"shl", "<<"}, {"shr", ">>"}};
    if (!kSigns.contains(mnemonic.base()) || instruction.inputs.size() != 2 || mnemonic.has("hi")) return "";

    const std::string left = of(instruction.inputs[0]).formula;
    const std::string right = of(instruction.inputs[1]).formula;
    if (left.empty() || right.empty() || left.size() + right.size() >= kLongestFormula) return "";
    return fmt::format("({} {} {})", left, kSigns.at(mnemonic.base()), right);
  }

  const Program& program_;
  std::map<int64_t, Known> places_;  ///< A register's key is its index, and the frame has the negative keys.
  bool secondPass_ = false;
};

bool isPointerType(Scalar type) { return type == Scalar::Pointer; }
bool isIntegerType(Scalar type) { return isInteger(type); }

/// The names of the parameters among `sources` that have a wanted type.
std::set<std::string> parametersIn(const Program& program, const Sources& sources, bool (*isWanted)(Scalar)) {
  std::set<std::string> names;
  for (size_t i = 0; i < program.parameters.size() && kFirstParameterBit + i < sources.size(); ++i) {
    const Parameter& parameter = program.parameters[i];
    if (sources[kFirstParameterBit + i] && isWanted(parameter.type)) names.insert(parameter.name);
  }
  return names;
}

/// Notes which builtins the kernel reads along each axis, and so its rank.
void noteBuiltins(const Program& program, KernelTraits& traits) {
  for (uint32_t axis = 0; axis < 3; ++axis) {
    // Toolkit code, such as a cooperative group's rank, reads all three axes and so says nothing about the shape.
    const auto userReads = [&](Builtin alongX) { return program.uses(builtinAlong(alongX, axis), true); };
    traits.axes[axis] = {.threadIdx = userReads(Builtin::ThreadX),
                         .blockIdx = userReads(Builtin::BlockX),
                         .blockDim = userReads(Builtin::BlockDimX),
                         .gridDim = userReads(Builtin::GridDimX)};
    if (traits.axes[axis].threadIdx || traits.axes[axis].blockIdx) traits.rank = axis + 1;
  }

  // Along x, what toolkit code reads does count.
  traits.axes[0].threadIdx = program.uses(Builtin::ThreadX);
  traits.axes[0].blockIdx = program.uses(Builtin::BlockX);
}

/// Notes the parameters that the address of a memory access is computed from.
void noteAddress(const Program& program, const Sources& address, KernelTraits& traits) {
  const std::set<std::string> integers = parametersIn(program, address, isIntegerType);
  traits.steering.insert(integers.begin(), integers.end());
  for (const std::string& pointer : parametersIn(program, address, isPointerType)) {
    traits.inAddresses[pointer].insert(integers.begin(), integers.end());
  }
}

/// Notes a Bound if `index` runs along exactly one axis, and `limit` has a formula.
void noteBound(const Known& index, const Known& limit, KernelTraits& traits) {
  // A constant below this is an edge, as in `i > 0`, and not a size.
  constexpr int64_t kSmallestSize = 8;
  const auto constant = Value::parse(Scalar::I64, limit.formula);
  if (limit.formula.empty() || (constant && constant->integer() < kSmallestSize)) return;

  const auto byThread = [&](size_t axis) { return index.follows(builtinAlong(Builtin::ThreadX, axis)); };
  const auto byBlock = [&](size_t axis) { return index.follows(builtinAlong(Builtin::BlockX, axis)); };
  std::vector<size_t> axes;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (byThread(axis) || byBlock(axis)) axes.push_back(axis);
  }
  if (axes.size() != 1) return;

  // `i / 32 < n` lets `n * 32` threads through.
  const std::string formula = index.divisor > 1 ? fmt::format("{} * {}", limit.formula, index.divisor) : limit.formula;
  traits.axes[axes[0]].bounds.push_back({formula, byThread(axes[0]), byBlock(axes[0])});
}

/// Notes what a comparison says about the sizes. One of floats, or of loaded data, says nothing.
void noteComparison(const Program& program, const Mnemonic& mnemonic, const Known& left, const Known& right,
                    KernelTraits& traits) {
  if (left.sources[kLoadedBit] || right.sources[kLoadedBit] || mnemonic.types()[0].isFloat()) return;
  traits.steering.merge(parametersIn(program, left.sources | right.sources, isIntegerType));

  if (mnemonic.has("eq") || mnemonic.has("ne")) return;
  noteBound(left, right, traits);
  noteBound(right, left, traits);
}

}  // namespace

KernelTraits::KernelTraits(const Program& program) {
  noteBuiltins(program, *this);

  Flow flow(program);
  for (const Instruction& instruction : program.instructions) {
    if (instruction.op == Op::Collective) usesWarps = true;
    if (instruction.op == Op::Load || instruction.op == Op::Store || instruction.op == Op::Atomic) {
      noteAddress(program, flow.of(instruction.inputs[0]).sources, *this);
    }
    if (const Mnemonic mnemonic(instruction.mnemonic); mnemonic.base() == "setp") {
      noteComparison(program, mnemonic, flow.of(instruction.inputs[0]), flow.of(instruction.inputs[1]), *this);
    }
  }
}

}  // namespace warpwalk::inference

#include "inference/index_flow.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "trace/mnemonic.hpp"

namespace warpwalk::inference {
namespace {

using Kind = Atom::Kind;

constexpr uint32_t kLaunchBuiltins = static_cast<uint32_t>(Builtin::GridDimZ) + 1;
/// A polynomial or a formula beyond these sizes is a hash, and not an index.
constexpr size_t kMostTerms = 48;
constexpr size_t kMostFactors = 9;
constexpr size_t kLongestFormula = 100;

/// Whether a formula has one of these signs outside all brackets.
bool hasOuterSign(std::string_view formula, std::string_view signs) {
  int depth = 0;
  for (const char c : formula) {
    depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    if (depth == 0 && signs.find(c) != std::string_view::npos) return true;
  }
  return false;
}

/// The passes through the instructions. One finds the variables that loops change, the next learns by how much, and the
/// last gives such a variable the value `start + step * counter`.
enum class Pass : uint8_t { FindCarried, FindSteps, Last };

class FlowBuilder {
 public:
  FlowBuilder(const Program& program, const lesson::LaunchSpec& spec, IndexFlow& flow)
      : program_(program), spec_(spec), flow_(flow) {
    for (uint32_t builtin = 0; builtin < kLaunchBuiltins; ++builtin) {
      const bool isDimension = builtin / 3 % 2 == 1;
      const std::string name(sourceNameOf(static_cast<Builtin>(builtin)));
      flow.atoms.push_back({.kind = Kind::Builtin, .formula = isDimension ? name : ""});
    }
    findLoops();

    for (const Pass pass : {Pass::FindCarried, Pass::FindSteps, Pass::Last}) {
      pass_ = pass;
      for (auto& [key, place] : places_) place.written = false;
      for (at_ = 0; at_ < program.instructions.size(); ++at_) visit(program.instructions[at_]);
    }
  }

 private:
  /// A register, or a fixed place in the stack frame.
  struct Place {
    Symbolic held;
    bool written = false;
    uint32_t firstWrite = kNone;
    bool carried = false;  ///< A loop that begins after the first write changes it.
    bool irregular = false;
    Polynomial step;
  };

  /// Notes where the innermost loop around each instruction begins.
  void findLoops() {
    loopStart_.assign(program_.instructions.size(), 0);
    for (uint32_t end = 0; end < program_.instructions.size(); ++end) {
      const Instruction& jump = program_.instructions[end];
      if (jump.op != Op::Jump || jump.target > end) continue;
      for (uint32_t i = jump.target; i <= end; ++i) loopStart_[i] = std::max(loopStart_[i], jump.target);
    }
  }

  const Mnemonic& mnemonicOf(const Instruction& instruction) {
    return mnemonics_.try_emplace(instruction.mnemonic, instruction.mnemonic).first->second;
  }

  /// The atom with this key, which is made if it is new.
  Polynomial atom(const std::string& key, Atom made) {
    const auto [entry, added] = atomsByKey_.try_emplace(key, size32(flow_.atoms));
    if (added) flow_.atoms.emplace_back();
    flow_.atoms[entry->second] = std::move(made);
    return Polynomial::ofAtom(entry->second);
  }

  Polynomial unknown() { return atom(fmt::format("@{}", at_), {}); }

  Polynomial formulaAtom(const std::string& formula, const Polynomial& a, const Polynomial& b = {},
                         bool isQuotient = false) {
    if (formula.size() > kLongestFormula) return unknown();
    Atom made{.kind = Kind::Formula, .formula = formula, .parameters = flow_.parametersOf(a)};
    made.parameters.merge(flow_.parametersOf(b));
    made.left = a;
    if (isQuotient) made.right = b;
    return atom(formula, std::move(made));
  }

  Symbolic read(Operand operand, uint32_t bytes = 8) {
    if (operand.isRegister()) return places_[operand.index()].held;
    if (operand.kind == Operand::Kind::Builtin && operand.value < kLaunchBuiltins) {
      Symbolic builtin{Polynomial::ofAtom(static_cast<uint32_t>(operand.value))};
      builtin.sources.hasThreadIndex = operand.value - static_cast<uint32_t>(Builtin::ThreadX) < 3;
      return builtin;
    }
    const bool isFloat = operand.kind == Operand::Kind::Float32 || operand.kind == Operand::Kind::Float64;
    if (operand.kind != Operand::Kind::Integer) return {isFloat && operand.value == 0 ? Polynomial() : unknown()};

    const int64_t number = signExtend(operand.value, bytes);
    const bool isAddress = number > 0 && !isHostAddress(operand.value);
    if (!isAddress) return {Polynomial(number)};
    const bool isShared =
        spaceOf(operand.value) == Space::Shared && arrayIndexOf(operand.value) < program_.sharedArrays.size();
    return {{}, {.sharedArray = isShared ? static_cast<uint32_t>(arrayIndexOf(operand.value)) : kNone}};
  }

  /// Registers have their indices as keys, and the frame has the negative ones.
  void write(int64_t key, const Symbolic& value) {
    Place& place = places_[key];
    place.firstWrite = std::min(place.firstWrite, at_);
    place.held.sources |= value.sources;
    Polynomial& held = place.held.value;

    if (place.firstWrite < loopStart_[at_]) {
      place.carried = true;
      if (pass_ == Pass::FindSteps) noteChange(place, value.value - held);
    } else if (!place.written || key < 0) {
      held = value.value;
      if (place.irregular || (place.carried && pass_ == Pass::FindSteps)) {
        held = atom(fmt::format("~{}", key), {.kind = Kind::Carried});
      } else if (!place.step.isZero()) {
        held = held + place.step * atom(fmt::format("#{}", key), {.kind = Kind::Counter});
      }
    } else if (!place.carried) {
      held = joined(held, value.value);
    }
    place.written = true;
  }

  void noteChange(Place& place, const Polynomial& change) const {
    if (change.isZero()) return;
    if (flow_.isUniform(change)) {
      place.step = change;
    } else {
      place.irregular = true;
    }
  }

  /// One of two values. An index that is clamped or replaced at an edge still mostly is that index.
  Polynomial joined(const Polynomial& a, const Polynomial& b) {
    if (a == b) return a;
    if (flow_.isUniform(a) == flow_.isUniform(b)) return unknown();
    return flow_.isUniform(a) ? b : a;
  }

  int64_t offsetOfPart(const Instruction& instruction, size_t part) {
    return instruction.offset + static_cast<int64_t>(part * mnemonicOf(instruction).types().back().bytes);
  }

  void visit(const Instruction& instruction) {
    const bool onlyNames = instruction.op == Op::Bind || instruction.op == Op::Describe ||
                           (instruction.op == Op::Compute && mnemonicOf(instruction).base() == "mov");
    for (size_t i = 0; i < instruction.inputs.size() && !onlyNames && !flow_.usesThreadIndex; ++i) {
      flow_.usesThreadIndex = read(instruction.inputs[i]).sources.hasThreadIndex;
    }

    if (instruction.op == Op::StoreFrame) {
      for (size_t i = 1; i < instruction.inputs.size(); ++i) {
        write(-1 - offsetOfPart(instruction, i - 1), read(instruction.inputs[i]));
      }
    }
    if (instruction.op == Op::Load || instruction.op == Op::Store || instruction.op == Op::Atomic) {
      return visitAccess(instruction);
    }
    for (size_t i = 0; i < instruction.results.size(); ++i) write(instruction.results[i], resultOf(instruction, i));
  }

  void visitAccess(const Instruction& instruction) {
    Access access{.address = read(instruction.inputs[0])};
    access.address.value = access.address.value + Polynomial(instruction.offset);
    for (size_t i = 0; i < std::min(program_.parameters.size(), access.pointers.size()); ++i) {
      access.pointers[i] = access.address.sources.parameters[i] && program_.parameters[i].type == Scalar::Pointer;
    }

    for (size_t i = 1; i < instruction.inputs.size(); ++i) {
      const Sources stored = read(instruction.inputs[i]).sources;
      flow_.used |= stored.parameters;
      if (access.pointers.none()) flow_.inShared |= stored.buffers;
    }

    // What an atomic returns is the kernel's own count, and not an input.
    const ParameterSet origins = access.pointers.any() ? access.pointers : flow_.inShared;
    const Atom loaded{.kind = instruction.op == Op::Load ? Kind::Loaded : Kind::Unknown,
                      .left = access.address.value,
                      .buffers = access.pointers};
    for (size_t i = 0; i < instruction.results.size(); ++i) {
      write(instruction.results[i], {atom(fmt::format("@{}.{}", at_, i), loaded), {.buffers = origins}});
    }

    if (pass_ != Pass::Last || instruction.site == kNone) return;
    const auto isTested = [&](const DataTest& test) { return test.buffers == access.pointers; };
    if (mnemonicOf(instruction).has("cas") && std::ranges::any_of(flow_.dataTests, isTested)) {
      const Polynomial expected = read(instruction.inputs[1]).value;
      if (flow_.isUniform(expected)) flow_.dataTests.push_back({access.pointers, expected});
    }
    access.kind = program_.sites[instruction.site].kind;
    access.bytes = program_.sites[instruction.site].bytes;
    access.synchronising = program_.sites[instruction.site].synchronising;
    flow_.accesses.push_back(std::move(access));
  }

  Symbolic resultOf(const Instruction& instruction, size_t part) {
    if (instruction.op == Op::LoadParameter) return parameterAt(offsetOfPart(instruction, part));
    if (instruction.op == Op::LoadFrame) return places_[-1 - offsetOfPart(instruction, part)].held;

    const Mnemonic& mnemonic = mnemonicOf(instruction);
    const bool isTyped = instruction.op == Op::Compute && !mnemonic.types().empty();
    std::vector<Symbolic> inputs;
    Symbolic result;
    for (const Operand& operand : instruction.inputs) {
      inputs.push_back(read(operand, isTyped ? std::clamp(mnemonic.types().back().bytes, 1U, 8U) : 8));
      result.sources |= inputs.back().sources;
    }
    if (mnemonic.base() != "mov") flow_.used |= result.sources.parameters;

    if (isTyped && pass_ == Pass::Last) noteDataTest(instruction, mnemonic, inputs);

    const bool isInteger = isTyped && std::ranges::none_of(mnemonic.types(), &PtxType::isFloat);
    if (isInteger && instruction.results.size() == 1 && !inputs.empty()) {
      result.value = computed(mnemonic, inputs, result.sources);
    } else if (mnemonic.base() == "mov" && inputs.size() == 1 && instruction.results.size() == 1) {
      result.value = inputs[0].value;
    } else {
      result.value = unknown();
    }

    const auto isLong = [](const auto& term) { return term.first.size() > kMostFactors; };
    const auto& terms = result.value.terms();
    if (terms.size() > kMostTerms || std::ranges::any_of(terms, isLong)) result.value = unknown();
    return result;
  }

  void noteDataTest(const Instruction& instruction, const Mnemonic& mnemonic, const std::vector<Symbolic>& inputs) {
    if (inputs.size() != 2 || (mnemonic.base() != "setp" && mnemonic.base() != "max")) return;
    const bool isEquality = mnemonic.has("eq") || mnemonic.has("ne") || mnemonic.has("neu");
    for (const size_t side : {0, 1}) {
      const std::optional<uint32_t> loaded = inputs[side].value.soleAtom();
      const Polynomial& other = inputs[1 - side].value;
      if (loaded && flow_.atoms[*loaded].kind == Kind::Parameter && isEquality && other.constant()) {
        flow_.cases[*flow_.atoms[*loaded].parameters.begin()].insert(*other.constant());
      }
      if (!loaded || flow_.atoms[*loaded].buffers.none() || !flow_.isUniform(other)) continue;

      // The maths library has tests of its own, which say nothing about the data that the kernel is for.
      const ParameterSet& buffers = flow_.atoms[*loaded].buffers;
      const bool isOwn = !instruction.library || mnemonic.base() == "max";
      if (mnemonic.types()[0].isFloat() && other.isZero() && !isEquality && isOwn) flow_.dataTests.push_back({buffers});
      if (!mnemonic.types()[0].isFloat() && isEquality && isOwn) flow_.dataTests.push_back({buffers, other});
    }
  }

  Symbolic parameterAt(int64_t offset) {
    const auto parameter = std::ranges::find(program_.parameters, offset, &Parameter::offset);
    const size_t index = parameter - program_.parameters.begin();
    Symbolic result;
    if (parameter == program_.parameters.end() || index >= result.sources.parameters.size()) return {unknown()};

    result.sources.parameters.set(index);
    if (parameter->type == Scalar::Pointer) return result;

    // A formula cannot name an element of an array.
    const std::string& name = spec_.argumentFor(parameter->name);
    if (!isInteger(parameter->type) || name.find('[') != std::string::npos) return {unknown(), result.sources};
    result.value = atom(name, {.kind = Kind::Parameter, .formula = asOperand(name), .parameters = {name}});
    return result;
  }

  Polynomial computed(const Mnemonic& mnemonic, const std::vector<Symbolic>& inputs, Sources& sources) {
    const std::string& base = mnemonic.base();
    const Polynomial& a = inputs[0].value;
    if (inputs.size() == 1) {
      if (base == "mov" || base == "cvt" || base == "cvta") return a;
      return base == "neg" ? Polynomial() - a : unknown();
    }

    const Polynomial& b = inputs[1].value;
    if (base == "add") return a + b;
    if (base == "sub") return difference(a, b, sources);
    if (base == "selp") return joined(a, b);
    if ((base == "mul" || base == "mul24") && !mnemonic.has("hi")) return product(a, b);
    if (base == "mad" && !mnemonic.has("hi")) return product(a, b) + inputs[2].value;
    if (base == "div") return divided(a, b, Kind::Quotient, sources);
    if (base == "rem") return divided(a, b, Kind::Remainder, sources);

    const bool isOrdering = base == "min" || (base == "setp" && !mnemonic.has("eq") && !mnemonic.has("ne"));
    if (isOrdering && pass_ == Pass::Last) {
      flow_.comparisons.push_back(base == "min" ? Comparison{endOfClamp(inputs[0]), endOfClamp(inputs[1])}
                                                : Comparison{inputs[0], inputs[1]});
    }
    if (base == "max" && !flow_.isUniform(a) && !flow_.isUniform(b)) {
      return atom(fmt::format("@{}.max", at_), {.kind = Kind::Maximum, .left = a, .right = b});
    }
    if (base == "min" || base == "max") {
      if (!flow_.isUniform(a) || !flow_.isUniform(b)) return joined(a, b);
      return formulaAtom(fmt::format("{}({}, {})", base, flow_.formulaOf(a), flow_.formulaOf(b)), a, b);
    }

    // Shifts and masks are products, quotients and remainders by powers of two.
    const int64_t constant = b.constant().value_or(-1);
    if ((base == "shl" || base == "shr") && constant >= 0 && constant < 31) {
      const Polynomial power(int64_t{1} << constant);
      return base == "shl" ? product(a, power) : divided(a, power, Kind::Quotient, sources);
    }
    if (base == "and" && constant > 0 && constant < INT32_MAX &&
        std::has_single_bit(static_cast<uint64_t>(constant) + 1)) {
      // A mask also widens a loaded byte.
      const auto sole = a.soleAtom();
      if (sole && flow_.atoms[*sole].kind == Kind::Loaded && constant >= UINT8_MAX) return a;
      return divided(a, Polynomial(constant + 1), Kind::Remainder, sources);
    }
    return unknown();
  }

  /// `min(i, n - 1)` keeps an index below `n`. Any other operand stays as it is.
  [[nodiscard]] Symbolic endOfClamp(Symbolic operand) const {
    const Polynomial end = operand.value + Polynomial(1);
    if (end.soleAtom() && flow_.isUniform(end)) operand.value = end;
    return operand;
  }

  /// `i - i / n * n` is a remainder.
  Polynomial difference(const Polynomial& a, const Polynomial& b, Sources& sources) {
    for (const uint32_t each : b.atoms()) {
      const Atom quotient = flow_.atoms[each];
      if (quotient.kind == Kind::Quotient && quotient.left == a &&
          b == product(Polynomial::ofAtom(each), quotient.right)) {
        return divided(a, quotient.right, Kind::Remainder, sources);
      }
    }
    return a - b;
  }

  /// A sum of parameters stays in one piece, since it may be the length of a row, as in `y * (width - 2)`.
  Polynomial product(const Polynomial& a, const Polynomial& b) {
    const auto whole = [&](const Polynomial& factor, const Polynomial& other) {
      const bool isSum = factor.terms().size() > 1 && flow_.isUniform(factor) && !other.constant();
      return isSum ? formulaAtom(flow_.formulaOf(factor), factor) : factor;
    };
    return whole(a, b) * whole(b, a);
  }

  Polynomial divided(const Polynomial& a, const Polynomial& b, Kind kind, Sources& sources) {
    if (!flow_.isUniform(b) || b.isZero()) return unknown();
    const char sign = kind == Kind::Quotient ? '/' : '%';
    if (a.constant() && b.constant() > 0) {
      return Polynomial(kind == Kind::Quotient ? *a.constant() / *b.constant() : *a.constant() % *b.constant());
    }
    if (flow_.isUniform(a)) {
      const std::string formula =
          fmt::format("{} {} {}", asFactor(flow_.formulaOf(a)), sign, asOperand(flow_.formulaOf(b)));
      return formulaAtom(formula, a, b, kind == Kind::Quotient);
    }

    const auto isCarried = [&](uint32_t each) { return flow_.atoms[each].kind == Kind::Carried; };
    if (kind == Kind::Quotient && b.constant() == 2 && std::ranges::count_if(a.atoms(), isCarried) >= 2) {
      sources.bisects = true;
    }
    return atom(fmt::format("{} {} {}", a.terms(), sign, b.terms()), {.kind = kind, .left = a, .right = b});
  }

  const Program& program_;
  const lesson::LaunchSpec& spec_;
  IndexFlow& flow_;
  std::vector<uint32_t> loopStart_;
  std::unordered_map<int64_t, Place> places_;
  std::unordered_map<std::string, uint32_t> atomsByKey_;
  std::unordered_map<std::string, Mnemonic> mnemonics_;
  uint32_t at_ = 0;  ///< The index of the instruction that is being visited.
  Pass pass_ = Pass::FindCarried;
};

}  // namespace

Sources& Sources::operator|=(const Sources& other) {
  parameters |= other.parameters;
  buffers |= other.buffers;
  hasThreadIndex = hasThreadIndex || other.hasThreadIndex;
  bisects = bisects || other.bisects;
  sharedArray = std::min(sharedArray, other.sharedArray);
  return *this;
}

IndexFlow::IndexFlow(const Program& program, const lesson::LaunchSpec& spec) {
  const FlowBuilder builder(program, spec, *this);
}

bool IndexFlow::isUniform(const Polynomial& value) const {
  return std::ranges::all_of(value.terms(), [&](const auto& term) {
    return std::ranges::none_of(term.first, [&](uint32_t atom) { return atoms[atom].formula.empty(); });
  });
}

std::string IndexFlow::formulaOf(const Polynomial& value) const {
  // What is added comes before what is subtracted, and a constant comes last among each.
  std::vector<std::pair<Polynomial::Product, int64_t>> terms(value.terms().begin(), value.terms().end());
  std::ranges::stable_sort(terms, {}, [](const auto& term) { return std::pair(term.second < 0, term.first.empty()); });

  std::string text;
  for (const auto& [product, coefficient] : terms) {
    const uint64_t magnitude = coefficient < 0 ? 0 - static_cast<uint64_t>(coefficient) : coefficient;
    const bool standsAlone = product.size() == 1 && coefficient == 1;
    std::vector<std::string> factors;
    if (magnitude != 1 || product.empty()) factors.push_back(fmt::to_string(magnitude));
    for (const uint32_t atom : product) {
      factors.push_back(standsAlone ? atoms[atom].formula : asFactor(atoms[atom].formula));
    }

    if (!text.empty()) text += coefficient < 0 ? " - " : " + ";
    if (text.empty() && coefficient < 0) text = "-";
    text += fmt::format("{}", fmt::join(factors, " * "));
  }
  return text.empty() ? "0" : text;
}

std::set<std::string> IndexFlow::parametersOf(const Polynomial& value) const {
  std::set<std::string> names;
  for (const uint32_t atom : value.atoms()) names.insert(atoms[atom].parameters.begin(), atoms[atom].parameters.end());
  return names;
}

std::set<uint32_t> IndexFlow::atomsWithin(const Polynomial& value) const {
  std::set<uint32_t> found;
  for (std::vector<uint32_t> open = value.atoms(); !open.empty();) {
    const uint32_t atom = open.back();
    open.pop_back();
    const Kind kind = atoms[atom].kind;
    if (!found.insert(atom).second || (kind != Kind::Quotient && kind != Kind::Remainder && kind != Kind::Formula)) {
      continue;
    }
    std::ranges::copy(atoms[atom].left.atoms(), std::back_inserter(open));
    std::ranges::copy(atoms[atom].right.atoms(), std::back_inserter(open));
  }
  return found;
}

std::optional<Pace> IndexFlow::paceOf(const Polynomial& index, uint32_t atom) const {
  const auto isRate = [&](const Polynomial& rate) {
    return !rate.isZero() && isUniform(rate) &&
           std::ranges::any_of(rate.terms(), [](const auto& term) { return term.second > 0; });
  };
  if (const Polynomial direct = index.coefficientOf(atom); isRate(direct)) return Pace{direct};

  for (const uint32_t each : index.atoms()) {
    const Polynomial rate = index.coefficientOf(each);
    if (atoms[each].kind != Kind::Quotient || !isRate(rate) || !atomsWithin(atoms[each].left).contains(atom)) continue;
    const std::optional<Pace> inner = paceOf(atoms[each].left, atom);
    return inner ? std::optional(Pace{rate * inner->step, inner->per * atoms[each].right}) : std::nullopt;
  }
  return std::nullopt;
}

std::string asFactor(const std::string& formula) {
  return hasOuterSign(formula, "+-/%<>") ? "(" + formula + ")" : formula;
}

std::string asOperand(const std::string& formula) {
  return hasOuterSign(formula, "+-*/%<>") ? "(" + formula + ")" : formula;
}

}  // namespace warpwalk::inference

#include "replay/sentences/code_facts.hpp"

#include <set>

namespace warpwalk::replay {
namespace {

/// Finding the registers that vary can take quadratic time, so in a longer program they are all taken to vary.
constexpr size_t kMostStudiedInstructions = 8000;
/// A formula is followed this deep. Calls pass a value through many moves, so an operation counts as several of those.
constexpr int kDeepestLikeness = 96;
constexpr int kMovesPerOperation = 8;
/// An address is followed through at most this many operands.
constexpr size_t kMostAddressInputs = 64;

bool isSameForAllThreads(Builtin builtin) {
  switch (builtin) {
    case Builtin::BlockDimX:
    case Builtin::BlockDimY:
    case Builtin::BlockDimZ:
    case Builtin::GridDimX:
    case Builtin::GridDimY:
    case Builtin::GridDimZ:
    case Builtin::DynamicSharedBytes: return true;
    default: return false;
  }
}

}  // namespace

CodeFacts::CodeFacts(const Replay& replay)
    : program_(replay.program()),
      meanings_(replay.code().meanings),
      registers_(program_.registerBytes.size()),
      instructionOfSite_(program_.sites.size(), kNone) {
  for (uint32_t index = 0; index < program_.instructions.size(); ++index) {
    const Instruction& instruction = program_.instructions[index];
    if (instruction.site != kNone) instructionOfSite_[instruction.site] = index;
    for (const uint32_t result : instruction.results) {
      ++registers_[result].writes;
      registers_[result].writer = index;
    }
    for (const Operand& input : instruction.inputs) {
      if (!input.isRegister()) continue;
      Register& read = registers_[input.index()];
      read.firstRead = std::min(read.firstRead, index);
      read.lastRead = index;
    }

    if (instruction.inputs.empty() || !instruction.inputs[0].isRegister()) continue;
    Register& first = registers_[instruction.inputs[0].index()];
    if (instruction.op == Op::Bind) {
      first.binds = first.variable == instruction.target ? first.binds + 1 : 1;
      first.variable = instruction.target;
    }
    if (instruction.op == Op::Describe) first.call = index;
  }
}

const Instruction* CodeFacts::soleWriterOf(Operand operand) const {
  if (!operand.isRegister() || registers_[operand.index()].writes != 1) return nullptr;
  return &program_.instructions[registers_[operand.index()].writer];
}

const Meaning& CodeFacts::meaningOf(const Instruction& instruction) const {
  return meanings_[&instruction - program_.instructions.data()];
}

std::vector<Operand> CodeFacts::assignedOn(uint32_t variable, SourceLine line) const {
  // A register with several writers only carries the variable to where paths meet, and so does a move from it.
  const auto onlyCarries = [&](Operand operand) {
    const Instruction* writer = soleWriterOf(operand);
    if (writer == nullptr) return operand.isRegister();
    const bool movesRegister = meaningOf(*writer).base == "mov" && writer->inputs.at(0).isRegister();
    return movesRegister && registers_[writer->inputs[0].index()].variable == variable;
  };

  std::vector<Operand> values;
  for (const Instruction& instruction : program_.instructions) {
    const bool binds = instruction.op == Op::Bind && instruction.target == variable && instruction.line == line;
    if (binds && !onlyCarries(instruction.inputs.at(0))) values.push_back(instruction.inputs[0]);
  }
  return values;
}

Likeness CodeFacts::likenessOf(Operand operand, uint32_t assigned, int depth) const {
  if (!operand.isRegister()) return Likeness::Verbatim;
  const Register& facts = registers_[operand.index()];
  // The result of `c ? a : b` holds one variable or the other, depending on which of its writers ran.
  const bool isOneVariable = facts.variable != kNone && facts.binds >= facts.writes;
  if (isOneVariable && (depth > 0 || assigned == kNone)) return Likeness::Verbatim;
  if (depth > kDeepestLikeness) return Likeness::None;
  const auto weakestOf = [&](std::span<const Operand> inputs) {
    const int deeper = depth + (inputs.size() > 1 ? kMovesPerOperation : 1);
    Likeness weakest = Likeness::Verbatim;
    for (const Operand& input : inputs) weakest = std::min(weakest, likenessOf(input, assigned, deeper));
    return weakest;
  };

  // These cases follow what ThreadTrace makes of each instruction.
  if (facts.call != kNone) {
    const Instruction& call = program_.instructions[facts.call];
    const bool isShown = call.inputs.size() <= 4 && !call.mnemonic.starts_with("operator");
    return isShown ? weakestOf(std::span(call.inputs).subspan(1)) : Likeness::Shape;
  }
  const Instruction* writer = soleWriterOf(operand);
  if (writer == nullptr) return Likeness::None;
  if (writer->op == Op::Load || writer->op == Op::LoadParameter) return Likeness::Verbatim;
  if (writer->op != Op::Compute || writer->results.size() != 1) return Likeness::Shape;

  const Meaning& meaning = meaningOf(*writer);
  const bool passesOn = writer->inputs.size() == 1 && (meaning.base == "mov" || meaning.base == "cvt");
  const bool isOperator = !writer->library && (!meaning.sign.empty() || meaning.base == "fma");
  return passesOn || isOperator ? weakestOf(writer->inputs) : Likeness::Shape;
}

Likeness CodeFacts::likenessAt(uint32_t site) const {
  if (instructionOfSite_[site] == kNone) return Likeness::None;
  const std::vector<Operand>& inputs = program_.instructions[instructionOfSite_[site]].inputs;
  return inputs.empty() ? Likeness::None : likenessOf(inputs.back(), kNone, 0);
}

Likeness CodeFacts::likenessOf(uint32_t variable, SourceLine line) const {
  const bool isInFrame = program_.variables[variable].frameOffset != kNone;
  std::vector<Operand> values = assignedOn(variable, line);
  for (const Instruction& instruction : program_.instructions) {
    const bool stores = instruction.op == Op::Store || instruction.op == Op::StoreFrame;
    if (isInFrame && stores && instruction.line == line) values.push_back(instruction.inputs.back());
  }

  Likeness weakest = values.empty() ? Likeness::None : Likeness::Verbatim;
  for (const Operand value : values) weakest = std::min(weakest, likenessOf(value, isInFrame ? kNone : variable, 0));
  return weakest;
}

bool CodeFacts::isUniform(uint32_t variable, SourceLine line) const {
  const std::vector<Operand> values = assignedOn(variable, line);
  return !values.empty() && std::ranges::none_of(values, [&](Operand value) { return varies(value); });
}

bool CodeFacts::addsUniform(uint32_t variable, SourceLine line) const {
  const auto isTheVariable = [&](Operand operand) {
    return operand.isRegister() && registers_[operand.index()].variable == variable;
  };

  bool adds = false;
  for (const Operand value : assignedOn(variable, line)) {
    if (!value.isRegister()) continue;
    const Instruction& writer = *soleWriterOf(value);
    if (writer.inputs.size() != 2 || std::ranges::none_of(writer.inputs, isTheVariable)) continue;
    const Operand other = writer.inputs[isTheVariable(writer.inputs[0]) ? 1 : 0];
    if (meaningOf(writer).base != "add" || varies(other)) return false;
    adds = true;
  }
  return adds;
}

std::vector<uint32_t> CodeFacts::loadsBehindAddress(uint32_t site) const {
  if (instructionOfSite_[site] == kNone) return {};
  std::vector<Operand> inputs{program_.instructions[instructionOfSite_[site]].inputs.at(0)};
  std::set<uint32_t> loads;
  for (size_t next = 0; next < std::min(inputs.size(), kMostAddressInputs); ++next) {
    const Instruction* writer = soleWriterOf(inputs[next]);
    if (writer == nullptr) continue;
    if (writer->op == Op::Load && writer->site != kNone) loads.insert(writer->site);
    if (writer->op == Op::Compute) inputs.insert(inputs.end(), writer->inputs.begin(), writer->inputs.end());
  }
  return {loads.begin(), loads.end()};
}

bool CodeFacts::varies(Operand operand) const {
  if (operand.kind == Operand::Kind::Builtin) return !isSameForAllThreads(static_cast<Builtin>(operand.value));
  if (!operand.isRegister()) return false;
  if (varying_.empty()) findVaryingRegisters();
  return varying_[operand.index()];
}

void CodeFacts::findVaryingRegisters() const {
  // A recursive call jumps backwards without being a loop, which the search for merges does not allow for.
  const bool givesUp = program_.instructions.size() > kMostStudiedInstructions || program_.has(SiteKind::Call);
  varying_.assign(registers_.size(), givesUp);

  std::set<uint32_t> partingJumps;
  for (bool changed = !givesUp; changed;) {
    changed = false;
    for (uint32_t index = 0; index < program_.instructions.size(); ++index) {
      const Instruction& instruction = program_.instructions[index];
      const bool inputVaries = std::ranges::any_of(instruction.inputs, [&](Operand input) { return varies(input); });
      if (instruction.op == Op::Jump && inputVaries && partingJumps.insert(index).second) {
        changed = markMergesAfter(index) || changed;
      }

      const bool computes = instruction.op == Op::Compute || instruction.op == Op::LoadParameter;
      if (computes && !inputVaries) continue;
      for (const uint32_t result : instruction.results) {
        changed = changed || !varying_[result];
        varying_[result] = true;
      }
    }
  }
}

bool CodeFacts::markMergesAfter(uint32_t jump) const {
  // Threads that part here may meet again at any target that one of them is heading for. The code up to each such
  // target is a stretch that only some of them run, so what it writes varies if it is read outside the stretch.
  const std::vector<Instruction>& code = program_.instructions;
  std::set<uint32_t> targets{code[jump].target};
  bool marked = false;
  for (uint32_t start = jump + 1; !targets.empty();) {
    const uint32_t end = targets.extract(targets.begin()).value();
    uint32_t first = start;
    for (uint32_t index = start; index < end; ++index) {
      if (code[index].op != Op::Jump) continue;
      if (code[index].target > end) targets.insert(code[index].target);
      // Threads that leave a loop are not in its later passes, so the stretch takes in the whole loop.
      first = std::min(first, code[index].target);
    }

    for (uint32_t index = first; index < end; ++index) {
      for (const uint32_t result : code[index].results) {
        const Register& written = registers_[result];
        if (varying_[result] || (written.firstRead >= first && written.lastRead < end)) continue;
        varying_[result] = true;
        marked = true;
      }
    }
    start = end;
  }
  return marked;
}

}  // namespace warpwalk::replay

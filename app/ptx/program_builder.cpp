#include "ptx/program_builder.hpp"

#include <utility>

#include "base/error.hpp"

namespace warpwalk::ptx {
namespace {

constexpr size_t kMostInstructions = 2'000'000;

/// Whether a site only logs values for replay or for printf, and so does not end a statement.
bool isBookkeeping(SiteKind kind) { return kind == SiteKind::Opaque || kind == SiteKind::PrintArgument; }

}  // namespace

uint32_t ProgramBuilder::newRegister(uint32_t bytes) {
  return append(program_.registerBytes, static_cast<uint8_t>(bytes));
}

void ProgramBuilder::place(Label label) {
  labels_[label] = size32(program_.instructions);
  joinable_ = false;
}

void ProgramBuilder::emit(Instruction instruction) {
  if (program_.instructions.size() >= kMostInstructions) {
    fail("{} has more than {} instructions once its calls are inlined", program_.name, kMostInstructions);
  }
  instruction.line = origin_.line;
  instruction.library = origin_.library;
  program_.instructions.push_back(std::move(instruction));
}

bool ProgramBuilder::joinsLatestStep(const Site& site) const {
  if (program_.sites.empty()) return false;
  const Site& latest = program_.sites.back();
  if (latest.kind != site.kind || latest.loop != site.loop) return false;

  switch (site.kind) {
    case SiteKind::Load:
    case SiteKind::Store: return joinable_ && latest.line == site.line && latest.synchronising == site.synchronising;
    case SiteKind::Branch: return conditionOpen_;
    default: return false;
  }
}

uint32_t ProgramBuilder::addSite(Site site) {
  site.line = origin_.line;
  site.library = origin_.library;
  site.scope = origin_.scope;
  site.loop = loop_;
  site.action = joinsLatestStep(site) ? program_.sites.back().action : size32(program_.sites);

  joinable_ = true;
  conditionOpen_ = false;
  return append(program_.sites, std::move(site));
}

void ProgramBuilder::emit(Instruction instruction, Site site) {
  if (!isBookkeeping(site.kind)) {
    endStatement();
    valueAwaited_ = !instruction.results.empty();
  }
  emitQuiet(std::move(instruction), std::move(site));
}

void ProgramBuilder::emitQuiet(Instruction instruction, Site site) {
  instruction.site = addSite(std::move(site));
  emit(std::move(instruction));
}

Operand ProgramBuilder::compute(std::string mnemonic, uint32_t bytes, std::vector<Operand> inputs) {
  const uint32_t result = newRegister(bytes);
  computeInto(result, std::move(mnemonic), std::move(inputs));
  return Operand::ofRegister(result);
}

void ProgramBuilder::computeInto(uint32_t result, std::string mnemonic, std::vector<Operand> inputs) {
  emit({.mnemonic = std::move(mnemonic), .results = {result}, .inputs = std::move(inputs), .added = true});
}

void ProgramBuilder::copy(uint32_t result, Operand source, Extension extension) {
  const uint32_t toBits = 8 * bytesOf(result);
  const uint32_t fromBits = source.isRegister() ? 8 * bytesOf(source.index()) : toBits;
  // A float constant that goes into a register of another width is just its bits.
  if (source.kind == Operand::Kind::Float32 && toBits != 32) source.kind = Operand::Kind::Integer;

  if (fromBits == toBits) return computeInto(result, fmt::format("mov.b{}", toBits), {source});
  const char sign = extension == Extension::Sign ? 's' : 'u';
  computeInto(result, fmt::format("cvt.{0}{1}.{0}{2}", sign, toBits, fromBits), {source});
}

void ProgramBuilder::jump(Label label) { emit({.op = Op::Jump, .target = label}); }

void ProgramBuilder::jumpIf(Operand predicate, Label label) {
  emit({.op = Op::Jump, .inputs = {predicate}, .target = label});
  joinable_ = false;
}

void ProgramBuilder::compareAndJump(std::string comparison, Operand value, uint64_t constant, Label label) {
  jumpIf(compute(std::move(comparison), kPredicateBytes, {value, Operand::ofInteger(constant)}), label);
}

void ProgramBuilder::branch(Operand predicate, Label label, Site site, Condition condition) {
  emit({.op = Op::Jump, .inputs = {predicate}, .target = label}, std::move(site));
  conditionOpen_ = condition == Condition::Continues;
}

void ProgramBuilder::mark(SiteKind kind, std::string text) {
  emit({.op = Op::Mark}, {.kind = kind, .text = std::move(text)});
}

void ProgramBuilder::stop(SiteKind reason, std::string text) {
  emit({.op = Op::Exit}, {.kind = reason, .text = std::move(text)});
}

void ProgramBuilder::refuse(std::string what) { stop(SiteKind::Unsupported, std::move(what)); }

void ProgramBuilder::beginLoop(bool library) {
  loop_ = append(program_.loops, {loop_, size32(program_.sites), library});
}

void ProgramBuilder::endLoop(Label header) {
  emitQuiet({.op = Op::LoopBackEdge}, {.kind = SiteKind::Stalled});
  jump(header);
  loop_ = program_.loops[loop_].parent;
}

bool ProgramBuilder::noteAssignment() {
  if (!valueAwaited_) pendingAssignment_ = origin_;
  return valueAwaited_;
}

void ProgramBuilder::endStatement() {
  valueAwaited_ = false;
  if (!pendingAssignment_) return;

  // The site belongs to the line of the assignment, which the current origin may already have left.
  const Origin current = origin_;
  origin_ = *pendingAssignment_;
  pendingAssignment_.reset();
  emitQuiet({.op = Op::Mark}, {.kind = SiteKind::Statement});
  origin_ = current;
}

Program ProgramBuilder::finish() {
  // Turn labels into instruction indices, and drop each unlogged jump to the very next instruction.
  std::vector<Instruction> emitted = std::exchange(program_.instructions, {});
  std::vector<uint32_t> newIndex(emitted.size());
  for (uint32_t i = 0; i < emitted.size(); ++i) {
    Instruction& instruction = emitted[i];
    newIndex[i] = size32(program_.instructions);
    if (instruction.op == Op::Jump) instruction.target = labels_[instruction.target];
    const bool needless = instruction.op == Op::Jump && instruction.site == kNone && instruction.target == i + 1;
    if (!needless) program_.instructions.push_back(std::move(instruction));
  }

  // Dropping those jumps has moved the targets of the others.
  for (Instruction& instruction : program_.instructions) {
    if (instruction.op == Op::Jump) instruction.target = newIndex.at(instruction.target);
  }
  return std::move(program_);
}

}  // namespace warpwalk::ptx

#include "ptx/program_builder.hpp"

#include <utility>

#include "base/error.hpp"

namespace warpwalk::ptx {
namespace {

constexpr size_t kMostInstructions = 2'000'000;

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

uint32_t ProgramBuilder::addSite(Site site) {
  site.line = origin_.line;
  site.library = origin_.library;
  site.scope = origin_.scope;
  site.loop = loop_;
  site.action = size32(program_.sites);
  if (!program_.sites.empty()) {
    const Site& previous = program_.sites.back();
    const bool plainAccess = (site.kind == SiteKind::Load || site.kind == SiteKind::Store) && joinable_ &&
                             previous.line == site.line && previous.synchronising == site.synchronising;
    const bool sameCondition = site.kind == SiteKind::Branch && conditionOpen_;
    if (previous.kind == site.kind && previous.loop == site.loop && (plainAccess || sameCondition)) {
      site.action = previous.action;
    }
  }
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
  emit({.mnemonic = std::move(mnemonic), .results = {result}, .inputs = std::move(inputs)});
}

void ProgramBuilder::copy(uint32_t result, Operand source, bool isSigned) {
  const uint32_t to = 8 * bytesOf(result);
  const uint32_t from = source.isRegister() ? 8 * bytesOf(source.index()) : to;
  const bool floatOfOtherWidth = (source.kind == Operand::Kind::Float32 && to != 32);
  if (floatOfOtherWidth) source.kind = Operand::Kind::Integer;
  computeInto(
      result,
      from == to ? fmt::format("mov.b{}", to) : fmt::format("cvt.{0}{1}.{0}{2}", isSigned ? 's' : 'u', to, from),
      {source});
}

void ProgramBuilder::jump(Label label) { emit({.op = Op::Jump, .target = label}); }

void ProgramBuilder::jumpIf(Operand predicate, Label label) {
  emit({.op = Op::Jump, .inputs = {predicate}, .target = label});
  joinable_ = false;
}

void ProgramBuilder::branch(Operand predicate, Label label, Site site, bool continues) {
  emit({.op = Op::Jump, .inputs = {predicate}, .target = label}, std::move(site));
  conditionOpen_ = continues;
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
  emitQuiet({.op = Op::Pass}, {.kind = SiteKind::Stalled});
  jump(header);
  loop_ = program_.loops[loop_].parent;
}

bool ProgramBuilder::noteAssignment() {
  if (!valueAwaited_) assigned_ = origin_;
  return valueAwaited_;
}

void ProgramBuilder::endStatement() {
  valueAwaited_ = false;
  if (!assigned_) return;
  const Origin current = std::exchange(origin_, *std::exchange(assigned_, std::nullopt));
  emitQuiet({.op = Op::Mark}, {.kind = SiteKind::Statement});
  origin_ = current;
}

Program ProgramBuilder::finish() {
  std::vector<Instruction> all = std::exchange(program_.instructions, {});
  std::vector<uint32_t> moved;
  for (Instruction& instruction : all) {
    moved.push_back(size32(program_.instructions));
    if (instruction.op == Op::Jump) instruction.target = labels_[instruction.target];
    const bool jumpsToNext =
        instruction.op == Op::Jump && instruction.site == kNone && instruction.target == moved.size();
    if (!jumpsToNext) program_.instructions.push_back(std::move(instruction));
  }
  for (Instruction& instruction : program_.instructions) {
    if (instruction.op == Op::Jump) instruction.target = moved.at(instruction.target);
  }
  return std::move(program_);
}

}  // namespace warpwalk::ptx

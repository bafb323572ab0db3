#include "estimate/machine_code.hpp"

#include <span>
#include <tuple>
#include <utility>

#include "estimate/register_facts.hpp"

namespace warpwalk::estimate {
namespace {

/// ptxas replaces a branch over at most this many instructions by a predicate on each.
constexpr double kMostPredicated = 7;
/// ptxas unrolls a loop of at most this many instructions.
constexpr double kMostUnrolled = 26;
/// A loop with this many loads has been unrolled once already, so the source does not forbid that.
constexpr int kLoadsOfUnrolledLoop = 4;

bool isConditionalJump(const Instruction& instruction) {
  return instruction.op == Op::Jump && !instruction.inputs.empty();
}

bool makesLanesMeet(const Instruction& instruction) {
  return instruction.op == Op::Barrier || instruction.op == Op::Collective;
}

/// Applies ptxas's changes to the steps and the costs of a program's instructions.
class Assembler {
 public:
  Assembler(const Program& program, const CardSpeeds& speeds)
      : program_(program),
        instructions_(program.instructions),
        speeds_(speeds),
        facts_(program),
        startsBlock_(program.basicBlockStarts()) {
    for (const Instruction& instruction : instructions_) {
      costs.push_back(isFolded(instruction) ? InstructionCost{} : costOf(instruction, program, speeds));
      steps.push_back(stepFor(instruction));
    }

    mergeSharedAccesses();
    for (uint32_t index = 0; index < instructions_.size(); ++index) {
      if (isConditionalJump(instructions_[index])) predicateIfShort(index);
      if (endsLoop(index)) unrollIfCounted(instructions_[index + 1].target, index);
    }

    for (size_t index = 0; index < steps.size(); ++index) {
      steps[index].issueNs = static_cast<float>(costs[index].load.ofOneScheduler());
      steps[index].latencyNs = static_cast<float>(costs[index].latencyNs);
    }
  }

  std::vector<Step> steps;
  std::vector<InstructionCost> costs;

 private:
  [[nodiscard]] double instructionsIn(double issueNs) const { return issueNs * kSchedulers / speeds_.cycleNs; }

  /// A recursive call counts as a pass too, but no jump back follows it.
  [[nodiscard]] bool endsLoop(uint32_t index) const {
    return instructions_[index].op == Op::LoopBackEdge && instructions_[index + 1].op == Op::Jump &&
           instructions_[index + 1].target <= index;
  }

  /// Whether an instruction scales an index by a constant, which the addition that uses the result can do itself.
  [[nodiscard]] bool isFolded(const Instruction& instruction) const {
    const bool scales = instruction.mnemonic.starts_with("shl.") || instruction.mnemonic.starts_with("mul.wide");
    return scales && !instruction.inputs[1].isRegister() && facts_.isOnlyReadBy(instruction.results[0], "add.");
  }

  [[nodiscard]] Step stepFor(const Instruction& instruction) const {
    Step step{.results = instruction.results, .readOnly = instruction.readOnly};
    for (const Operand& input : instruction.inputs) {
      if (input.isRegister()) step.inputs.push_back(input.index());
    }
    if (isConditionalJump(instruction)) step.role = Step::Role::Branch;
    if (instruction.op == Op::Barrier) step.role = Step::Role::Barrier;
    if (instruction.site == kNone || !program_.sites[instruction.site].isAccess()) return step;

    step.role = Step::Role::Access;
    step.site = program_.sites[instruction.site];
    if (instruction.op != Op::Atomic || isFloat(step.site.type)) return step;

    const std::string& operation = step.site.text;
    step.isAggregated = facts_.isUniform(instruction.inputs[0]) && operation != "cas" && operation != "exch";
    step.countsByOne = operation == "add" && !instruction.inputs[1].isRegister() && instruction.inputs[1].value == 1;
    return step;
  }

  /// Returns the register that the PTX has as the base of an access to shared memory, or the constant 0 if its address
  /// is fixed. Returns nothing for any other access.
  [[nodiscard]] std::optional<Operand> sharedBaseOf(const Instruction& access) const {
    Operand base = access.inputs[0];
    if (!base.isRegister()) return spaceOf(base.value) == Space::Shared ? std::optional(Operand{}) : std::nullopt;

    // Lowering has added instructions that widen the address, which has 32 bits only in shared memory.
    for (const Instruction* made = facts_.definitionOf(base);
         program_.registerBytes[base.index()] == 8 && made != nullptr && made->added && made->inputs[0].isRegister();
         made = facts_.definitionOf(base)) {
      base = made->inputs[0];
    }
    return program_.registerBytes[base.index()] == 4 ? std::optional(base) : std::nullopt;
  }

  /// Makes one wide access of narrow ones that fill an aligned piece of shared memory.
  void mergeSharedAccesses() {
    for (const uint32_t pieceBytes : {16U, 8U}) {
      using Piece = std::tuple<Op, bool, uint64_t, int64_t>;
      std::map<Piece, std::map<int64_t, uint32_t>> pieces;

      for (uint32_t index = 0; index < instructions_.size(); ++index) {
        const Instruction& access = instructions_[index];
        const Step& step = steps[index];
        if (startsBlock_[index] || makesLanesMeet(access)) pieces.clear();
        if (step.role != Step::Role::Access || step.isMerged || step.site.synchronising) continue;
        const std::optional<Operand> base = sharedBaseOf(access);
        if (!base || step.site.bytes >= pieceBytes || 1U << facts_.zeroBitsOf(*base) < pieceBytes) continue;

        const int64_t offset = access.offset + (base->isRegister() ? 0 : static_cast<int64_t>(access.inputs[0].value));
        const Piece piece{access.op, base->isRegister(), base->value, offset & -int64_t{pieceBytes}};
        std::map<int64_t, uint32_t>& parts = pieces[piece];
        parts.emplace(offset, index);
        if (parts.size() * step.site.bytes == pieceBytes) mergeParts(std::exchange(parts, {}), pieceBytes);
      }
    }
  }

  void mergeParts(const std::map<int64_t, uint32_t>& parts, uint32_t bytes) {
    uint32_t first = kNone;
    for (const auto& [offset, index] : parts) first = std::min(first, index);
    for (const auto& [offset, index] : parts) {
      steps[index].isMerged = index != first;
      if (index != first) costs[index] = {};
    }
    steps[first].site.bytes = bytes;
  }

  /// With predicates, a warp issues the instructions even if none of its lanes does them.
  void predicateIfShort(uint32_t jump) {
    const uint32_t end = instructions_[jump].target;
    double issueNs = 0;
    for (uint32_t index = jump + 1; index < end; ++index) {
      const Instruction& instruction = instructions_[index];
      const bool leaves = instruction.op == Op::Jump || instruction.op == Op::Exit || makesLanesMeet(instruction);
      issueNs += costs[index].load[Unit::Issue];
      if (leaves || (index > jump + 1 && startsBlock_[index]) || instructionsIn(issueNs) > kMostPredicated) return;
    }
    if (end <= jump + 1) return;

    steps[jump].role = Step::Role::Plain;
    costs[jump].load[Unit::Issue] = issueNs;
    for (uint32_t index = jump + 1; index < end; ++index) {
      costs[index].load[Unit::Issue] = 0;
      // An access takes its first wavefront either way.
      if (steps[index].role != Step::Role::Access || steps[index].isMerged) continue;
      costs[jump].load[Unit::L1] += speeds_.wavefrontNs;
      costs[index].load[Unit::L1] -= speeds_.wavefrontNs;
    }
  }

  /// ptxas unrolls a short loop that has no other branch, and whose counter moves by a constant.
  void unrollIfCounted(uint32_t first, uint32_t end) {
    const auto body = std::span(steps).subspan(first, end - first);
    if (std::ranges::count(body, Step::Role::Branch, &Step::role) != 1) return;
    const auto instructions = std::span(instructions_).subspan(first, end - first);
    double issueNs = 0;
    for (uint32_t index = first; index < end; ++index) issueNs += costs[index].load[Unit::Issue];
    if (instructionsIn(issueNs) > kMostUnrolled) return;

    const auto loads = std::ranges::count(instructions, Op::Load, &Instruction::op);
    if (loads > 0 && loads < kLoadsOfUnrolledLoop) return;

    const auto branch = static_cast<uint32_t>(std::ranges::find(body, Step::Role::Branch, &Step::role) - body.begin());
    const Instruction* test = facts_.definitionOf(instructions[branch].inputs[0]);
    const auto movesByConstant = [&](const Instruction& each) {
      const auto isResult = [&](Operand input) { return input.isRegister() && input.index() == each.results[0]; };
      return each.mnemonic.starts_with("add.") && !each.inputs[1].isRegister() &&
             std::ranges::any_of(test->inputs, isResult);
    };
    if (test == nullptr || std::ranges::none_of(instructions, movesByConstant)) return;

    body[branch].role = Step::Role::UnrolledBranch;
    costs[first + branch] = {};
    costs[test - instructions_.data()] = {};
  }

  const Program& program_;
  const std::vector<Instruction>& instructions_;
  const CardSpeeds& speeds_;
  RegisterFacts facts_;
  std::vector<bool> startsBlock_;
};

}  // namespace

MachineCode::MachineCode(Program& program, const CardSpeeds& speeds) : stepOfSite_(program.sites.size()) {
  Assembler assembled(program, speeds);
  steps_ = std::move(assembled.steps);

  const std::vector<bool> startsBlock = program.basicBlockStarts();
  for (uint32_t index = 0; index < program.instructions.size(); ++index) {
    if (startsBlock[index] || makesLanesMeet(program.instructions[index - 1])) runs_.push_back({index});
    runs_.back().endStep = index + 1;
    runs_.back().load.add(assembled.costs[index].load);
    runs_.back().flopsPerLane.add(assembled.costs[index].flopsPerLane);
    if (const uint32_t site = program.instructions[index].site; site != kNone) stepOfSite_[site] = index;
  }

  // A run that only jumps on needs no event.
  std::erase_if(runs_, [&](const Run& run) {
    const Instruction& first = program.instructions[run.firstStep];
    return first.op == Op::LoopBackEdge || (first.op == Op::Jump && first.inputs.empty());
  });

  std::map<uint32_t, std::vector<Instruction>> marks;
  for (const Run& run : runs_) marks[run.firstStep] = {{.op = Op::Mark, .site = append(program.sites, {})}};
  program.insertBefore(std::move(marks));
}

}  // namespace warpwalk::estimate

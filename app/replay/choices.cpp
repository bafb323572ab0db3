#include "replay/choices.hpp"

#include <algorithm>

namespace warpwalk::replay {
namespace {

/// The first and the last instruction that reads a register.
struct Reads {
  uint32_t first = kNone;
  uint32_t last = 0;
};

std::vector<Reads> readsOf(const Program& program) {
  std::vector<Reads> reads(program.registerBytes.size());
  for (uint32_t index = 0; index < program.instructions.size(); ++index) {
    const Instruction& instruction = program.instructions[index];
    for (const Operand& input : instruction.inputs) {
      if (!input.isRegister() || instruction.op == Op::Bind || instruction.op == Op::Describe) continue;
      reads[input.index()] = {std::min(reads[input.index()].first, index), index};
    }
  }
  return reads;
}

/// Loops are in one piece and all other jumps go forward, so the ways meet where no jump between them leads further.
Choice choiceAt(const Program& program, uint32_t jump, const std::vector<Reads>& reads) {
  const std::vector<Instruction>& instructions = program.instructions;
  Choice choice{std::max(instructions[jump].target, jump + 1)};
  uint32_t first = jump + 1;
  for (uint32_t index = first; index < choice.end; ++index) {
    const Instruction& instruction = instructions[index];
    if (instruction.op != Op::Jump) continue;
    choice.end = std::max(choice.end, instruction.target);
    // A `break` also decides about the passes that it leaves out.
    if (instruction.target < first) {
      first = instruction.target;
      index = first - 1;
    }
  }
  for (uint32_t index = first; index < choice.end; ++index) {
    const Instruction& instruction = instructions[index];
    choice.writesMemory = choice.writesMemory || instruction.op == Op::Store || instruction.op == Op::Atomic;
    choice.writesFrame = choice.writesFrame || instruction.op == Op::StoreFrame;
    std::ranges::copy_if(instruction.results, std::back_inserter(choice.registers), [&](uint32_t result) {
      return reads[result].first < first || reads[result].last >= choice.end;
    });
  }
  std::ranges::sort(choice.registers);
  choice.registers.erase(std::ranges::unique(choice.registers).begin(), choice.registers.end());
  return choice;
}

}  // namespace

Choices::Choices(const Program& program) {
  const std::vector<Reads> reads = readsOf(program);
  std::vector<bool> loaded(program.registerBytes.size());
  bool changed = true;
  const auto mark = [&](const std::vector<uint32_t>& registers) {
    for (const uint32_t index : registers) {
      changed = changed || !loaded[index];
      loaded[index] = true;
    }
  };
  while (changed) {
    changed = false;
    for (uint32_t index = 0; index < program.instructions.size(); ++index) {
      const Instruction& instruction = program.instructions[index];
      const bool takesLoaded = std::ranges::any_of(
          instruction.inputs, [&](const Operand& input) { return input.isRegister() && loaded[input.index()]; });
      const bool own = instruction.op == Op::Compute || instruction.op == Op::LoadParameter;
      if (takesLoaded || !own) mark(instruction.results);
      const bool testsLoop = instruction.site != kNone && program.sites[instruction.site].testsLoop;
      if (instruction.op == Op::Jump && takesLoaded && !testsLoop && !choices_.contains(index)) {
        mark((choices_[index] = choiceAt(program, index, reads)).registers);
      }
    }
  }
}

const Choice* Choices::at(uint32_t instruction) const {
  const auto found = choices_.find(instruction);
  return found == choices_.end() ? nullptr : &found->second;
}

bool Choices::mayAvoidWrites() const {
  return std::ranges::any_of(choices_, [](const auto& entry) { return entry.second.writesMemory; });
}

}  // namespace warpwalk::replay

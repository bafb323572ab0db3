#include "cpu/used_registers.hpp"

namespace warpwalk::cpu {

std::vector<bool> usedRegistersOf(const Program& program) {
  // Any instruction but a plain move counts as a use. For each register, list those that are moved into it.
  std::vector<std::vector<uint32_t>> sources(program.registerBytes.size());
  std::vector<uint32_t> pending;
  for (const Instruction& instruction : program.instructions) {
    if (instruction.op == Op::Bind || instruction.op == Op::Describe) continue;
    const bool logsResults = instruction.site != kNone && program.sites[instruction.site].columns != 0;
    const bool moves = instruction.op == Op::Compute && instruction.mnemonic.starts_with("mov.") &&
                       instruction.results.size() == 1 && !logsResults;
    for (const Operand& input : instruction.inputs) {
      if (input.isRegister()) (moves ? sources[instruction.results[0]] : pending).push_back(input.index());
    }
  }

  std::vector<bool> isUsed(sources.size());
  while (!pending.empty()) {
    const uint32_t index = pending.back();
    pending.pop_back();
    if (isUsed[index]) continue;
    isUsed[index] = true;
    pending.insert(pending.end(), sources[index].begin(), sources[index].end());
  }
  return isUsed;
}

}  // namespace warpwalk::cpu

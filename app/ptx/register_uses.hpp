#pragma once

#include "trace/program.hpp"

namespace warpwalk::ptx {

/// The instructions that write each register, and those that read it, in ascending order.
struct RegisterUses {
  explicit RegisterUses(const Program& program)
      : writers(program.registerBytes.size()), readers(program.registerBytes.size()) {
    for (uint32_t index = 0; index < program.instructions.size(); ++index) {
      for (const uint32_t result : program.instructions[index].results) writers[result].push_back(index);
      for (const Operand& input : program.instructions[index].inputs) {
        if (input.isRegister()) readers[input.index()].push_back(index);
      }
    }
  }

  std::vector<std::vector<uint32_t>> writers;
  std::vector<std::vector<uint32_t>> readers;
};

}  // namespace warpwalk::ptx

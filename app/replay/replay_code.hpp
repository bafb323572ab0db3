#pragma once

#include "cpu/code.hpp"

namespace warpwalk::replay {

/// What an instruction's mnemonic says, parsed once.
struct Meaning {
  std::string base;  ///< The mnemonic without its modifiers, such as "add".
  std::string sign;  ///< The C operator that does the same, or empty if there is none.
  PtxType inputType;
  Scalar resultType = Scalar::I32;
};

/// A program, prepared once for all the threads that replay runs again.
struct ReplayCode {
  explicit ReplayCode(const Program& program);

  cpu::Code decoded;
  std::vector<Meaning> meanings;  ///< One for each instruction.
};

}  // namespace warpwalk::replay

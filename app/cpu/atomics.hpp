#pragma once

#include "cpu/code.hpp"

namespace warpwalk::cpu {

bool decodeAtomic(Mnemonic& mnemonic, Operation& operation);

/// What memory holds after an atomic. For compare-and-swap, `operand` is the value compared and `swap` the new one.
uint64_t combine(AtomicKind kind, PtxType type, uint64_t old, uint64_t operand, uint64_t swap, Space space);

}  // namespace warpwalk::cpu

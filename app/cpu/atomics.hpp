#pragma once

#include "cpu/code.hpp"

namespace warpwalk::cpu {

/// Sets `operation.atomic` from a modifier such as `.add`. Returns false if the interpreter does not support the form.
bool decodeAtomic(Mnemonic& mnemonic, Operation& operation);

/// Returns what memory holds after an atomic, given that it held `old`. For compare-and-swap, `operand` is the value
/// compared and `swap` is the new one. The space matters because global and shared memory add floats differently.
uint64_t applyAtomicOperation(const Operation& operation, uint64_t old, uint64_t operand, uint64_t swap, Space space);

}  // namespace warpwalk::cpu

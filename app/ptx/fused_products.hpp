#pragma once

#include "trace/program.hpp"

// An ordinary build rounds `a * b + c` once, and a build with -G rounds it twice.
namespace warpwalk::ptx {

/// Whether the code has both a product and a sum of floating-point numbers that an optimiser is free to fuse.
bool mayFuseProducts(const Program& program);

/// Makes each such product log what its rounding loses, and returns the site of those events. If they all log zero,
/// fusing changes nothing.
uint32_t logRoundingOfProducts(Program& program);

/// Fuses the products that optimised PTX leaves to ptxas. That fuses one if only sums in its basic block use it.
void fuseProducts(Program& program);

}  // namespace warpwalk::ptx

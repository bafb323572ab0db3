#pragma once

#include "estimate/card_speeds.hpp"
#include "estimate/load.hpp"
#include "trace/program.hpp"

namespace warpwalk::estimate {

/// What one PTX instruction costs once ptxas has assembled it, apart from what depends on its addresses.
struct InstructionCost {
  Load load;
  Flops flopsPerLane;
  double latencyNs = 0;  ///< Until its result can be used.
};

InstructionCost costOf(const Instruction& instruction, const Program& program, const CardSpeeds& speeds);

}  // namespace warpwalk::estimate

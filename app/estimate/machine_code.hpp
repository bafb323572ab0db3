#pragma once

#include "estimate/instruction_costs.hpp"

namespace warpwalk::estimate {

/// One instruction of the optimised Program, as ptxas is likely to assemble it.
struct Step {
  enum class Role : uint8_t {
    Plain,
    Branch,          ///< Nothing after it can begin before it.
    UnrolledBranch,  ///< It ends a pass of a loop that ptxas unrolls, so only some of its executions are branches.
    Barrier,
    Access,  ///< It logs an event, unless its address turns out to be in local memory.
  };

  Role role = Role::Plain;
  float issueNs = 0;  ///< How long it occupies its warp's scheduler.
  float latencyNs = 0;
  std::vector<uint32_t> inputs;  ///< The registers that it reads.
  std::vector<uint32_t> results;

  // These are for an access.
  Site site;                  ///< Its `bytes` are those of all the accesses that were merged into it.
  bool isMerged = false;      ///< An earlier access moves its bytes too.
  bool readOnly = false;      ///< No store can change what it loads, so it may overtake any.
  bool isAggregated = false;  ///< It is an atomic for which the lanes combine their values first.
  bool countsByOne = false;   ///< It is an atomic that adds 1, which shared memory does for many lanes at once.
};

/// Instructions that a warp runs from the first to the last, with no other lanes of the warp in between.
struct Run {
  uint32_t firstStep = 0;
  uint32_t endStep = 0;
  Load load;
  Flops flopsPerLane;
};

/// The model's guess at the machine code for an optimised Program. PTX is not the last word: ptxas merges neighbouring
/// accesses to shared memory, folds index arithmetic, replaces short branches by predicates, and unrolls loops further.
class MachineCode {
 public:
  /// ptxas makes one pass of this many.
  static constexpr uint32_t kUnrolledPasses = 4;

  /// Changes the program so that it logs an event at the start of each Run.
  MachineCode(Program& program, const CardSpeeds& speeds);

  /// Returns the Run that an event at this site starts, or null if it starts none.
  [[nodiscard]] const Run* runAt(uint32_t site) const {
    return site >= stepOfSite_.size() ? &runs_[site - stepOfSite_.size()] : nullptr;
  }
  /// Returns the index of the step that logs at one of the program's own sites.
  [[nodiscard]] uint32_t stepAt(uint32_t site) const { return stepOfSite_[site]; }
  [[nodiscard]] const Step& step(uint32_t index) const { return steps_[index]; }

 private:
  std::vector<Step> steps_;  ///< One for each of the program's own instructions.
  std::vector<Run> runs_;
  std::vector<uint32_t> stepOfSite_;
};

}  // namespace warpwalk::estimate

#pragma once

#include <map>

#include "analysis/races/code_flow.hpp"

namespace warpwalk::analysis {

/// How a site could take a lock.
enum class LockStep : uint8_t {
  None,
  Claim,  ///< An `atomicCAS`, `atomicExch` or `atomicOr` whose result is used.
  Wait,   ///< Any other atomic or volatile read that is repeated until the value is right, as for a ticket's turn.
};

LockStep lockStepAt(const CodeFlow& flow, uint32_t site);

/// What a write to a flag says about that flag.
enum class FlagWrite : uint8_t {
  Attempt,  ///< It tries to take a lock, or is part of a wait.
  Unlock,   ///< It undoes the thread's own claim, or passes on the turn that the thread waited for.
  Signal,   ///< Any other write, which a lock does not get.
};

/// Follows which locks the threads of one block may be holding, to tell locks from other flags.
class HeldLocks {
 public:
  /// Call for each lane's synchronising access. `index` is the lane's within the run.
  FlagWrite follow(uint32_t thread, const Site& site, LockStep step, const AccessRun& run, uint32_t index);

 private:
  /// The value that would give each lock back, by the thread and the address.
  std::map<std::pair<uint32_t, uint64_t>, uint64_t> unlockingValues_;
};

}  // namespace warpwalk::analysis

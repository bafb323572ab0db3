#pragma once

#include <optional>
#include <vector>

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// The large parts of a launch's steps, by which a long launch can be walked in a few moves.
///
/// A *phase* ends at a barrier, or where a loop with no barrier in it begins or ends, and has some access or warp
/// function in it. If that gives too many, the middle passes of each long loop over barriers are one phase.
class Phases {
 public:
  Phases() = default;
  explicit Phases(const Replay& replay);

  /// Returns the last step of each phase, ascending.
  [[nodiscard]] const std::vector<uint32_t>& ends() const { return ends_; }
  /// Returns the index in `ends()` of the phase that has a step, or the number of phases for a step after them all.
  [[nodiscard]] size_t phaseOf(uint32_t step) const;

  [[nodiscard]] bool hasLoops() const { return !visits_.empty(); }
  /// Returns the last step of the innermost loop that goes on after `step`, or else of the next loop.
  [[nodiscard]] std::optional<uint32_t> endOfLoop(uint32_t step) const;
  /// Returns the step before the innermost loop that `step` is in, or else before the latest loop.
  [[nodiscard]] std::optional<uint32_t> beforeLoop(uint32_t step) const;
  /// Whether two steps are in the same visit to a loop that has no barrier.
  [[nodiscard]] bool shareBarrierFreeLoop(uint32_t step, uint32_t later) const;

 private:
  /// The consecutive steps from entering one of the user's loops to leaving it.
  struct Visit {
    uint32_t loop = kNone;
    uint32_t parent = kNone;  ///< The visit around this one.
    uint32_t first = 0;
    uint32_t last = 0;
    bool hasBarrier = false;
    std::vector<uint32_t> passStarts;  ///< The first step of each later pass. Only an outermost visit has them.
  };

  void findVisits(const Replay& replay);
  /// Returns the outermost visit around a step that has no barrier, or kNone.
  [[nodiscard]] uint32_t barrierFreeVisitAt(uint32_t step) const;
  void findEnds(const Replay& replay);
  void joinMiddlePasses(const Visit& visit);

  std::vector<Visit> visits_;        ///< In the order of their first steps.
  std::vector<uint32_t> innermost_;  ///< For each step, the innermost visit that has it, or kNone.
  std::vector<uint32_t> ends_;
};

}  // namespace warpwalk::replay

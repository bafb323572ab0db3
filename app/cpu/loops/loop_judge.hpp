#pragma once

#include <optional>

#include "cpu/block.hpp"
#include "cpu/loops/loop_forecast.hpp"
#include "trace/device/device.hpp"

namespace warpwalk::cpu {

/// Decides what becomes of threads that have used up their loop passes. Those that can never leave a loop are stopped.
/// The others get more passes, as far as the limits allow, and are judged again when they have used those.
class LoopJudge {
 public:
  LoopJudge(Machine& machine, const RunLimits& limits, const Residents& residents);

  /// Judges lanes of the running warp, which are about to run the operation `pc`. Returns those that must stop. If that
  /// is none, the machine's limit on passes has been raised.
  LaneMask judge(Block& block, WarpRunner& warp, uint32_t pc, LaneMask running, LaneMask exhausted);
  /// Call it after each turn of a block's warps, so that it can see whether the block comes back to an earlier state.
  void afterTurn(Block& block) {
    if (&block == watched_) compareWithSnapshot(block);
  }
  /// Call it when no block is resident, so that the next starts with the usual limit.
  void reset();

  /// Why threads were stopped, if any were.
  [[nodiscard]] const Stall& stall() const { return stall_; }

 private:
  /// What the forecasts for all the loops around a thread add up to.
  struct Outlook {
    const LoopSlice* endless = nullptr;   ///< The innermost loop that the thread cannot leave by itself.
    Forecast forecast;                    ///< The forecast for that loop.
    bool needsOthers = false;             ///< Whether another thread could still make that loop end.
    const LoopSlice* doubtful = nullptr;  ///< The innermost loop that is not known to end.
    const LoopSlice* longest = nullptr;   ///< Of the others, the one that surely has the most passes left.
    uint64_t passesLeft = 0;
  };

  /// What a thread that waits in a loop can expect from the others.
  enum class Help : uint8_t {
    None,      ///< They are all stuck too.
    Doubtful,  ///< They are all stuck, except that their loops may write what is waited for.
    Likely,    ///< Some are still at work, or are yet to start.
  };

  Outlook outlookOf(WarpRunner& warp, uint32_t lane, uint32_t pc, uint64_t mostSteps);
  /// Looks at all the resident threads, for one that could end a wait.
  Help findHelp(const WarpRunner& runningWarp, const WarpRunner::Position& running);
  /// Doubles the limit on passes, up to what a thread may have. Returns false if that is not enough.
  bool extendLimit(bool isDoubtful);

  /// Calls `visit(bytes)` for each piece of a block's state and of memory, until it returns false. Returns whether it
  /// never did.
  template <class Visit>
  bool visitState(Block& block, Visit visit);
  /// Starts to compare the block with itself, unless other blocks could change what it does.
  void watch(Block& block);
  void compareWithSnapshot(Block& block);

  Machine& machine_;
  const RunLimits& limits_;
  const Residents& residents_;
  Stall stall_;

  // These two are made when the first thread is judged.
  std::optional<Forecaster> forecaster_;
  std::vector<LoopSlice> slices_;

  Block* watched_ = nullptr;
  uint32_t turnsWatched_ = 0;
  Bytes snapshot_;                    ///< An earlier state of the watched block.
  const Block* repeating_ = nullptr;  ///< A block that has come back to an earlier state, and so will for ever.
};

}  // namespace warpwalk::cpu

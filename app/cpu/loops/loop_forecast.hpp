#pragma once

#include <map>

#include "cpu/loops/counter_comparison.hpp"
#include "cpu/loops/loop_slice.hpp"
#include "cpu/warp_runner.hpp"

namespace warpwalk::cpu {

/// What becomes of one thread in one loop, if no other thread changes the memory that it reads.
struct Forecast {
  enum class Fate : uint8_t {
    Unknown,
    Ends,     ///< It leaves the loop, or a counter is on its way to a value that matters.
    Repeats,  ///< This and the next two are as in Stall::Cause.
    RunsAway,
    LeavesArray,
  };

  Fate fate = Fate::Unknown;
  uint64_t passes = 0;  ///< It makes at least this many more passes.
  ArraySet reads = 0;   ///< The arrays that it shares with other threads, and whose values decide its fate.
  ArraySet writes = 0;  ///< The arrays that it may change meanwhile.

  [[nodiscard]] bool isEndless() const { return fate != Fate::Unknown && fate != Fate::Ends; }
};

/// Makes forecasts by running a loop's slice ahead for one thread. It works on copies, so the launch is not affected.
class Forecaster {
 public:
  explicit Forecaster(const Machine& machine);

  /// The thread is at the operation `pc`, which is in the loop. The work is bounded by `mostSteps` operations.
  Forecast forecast(const LoopSlice& slice, WarpRunner& warp, uint32_t lane, uint32_t pc, uint64_t mostSteps);

 private:
  /// All that the slice can change.
  struct State {
    std::vector<uint64_t> registers;  ///< In the order of `carried_`.
    std::map<uint64_t, uint8_t> changedBytes;

    bool operator==(const State&) const = default;
  };

  /// What one pass did, in enough detail to follow its counters.
  struct Pass {
    std::vector<uint32_t> comparisons;   ///< Each `setp` that it ran, as an index into Program::instructions.
    std::vector<ComparedBits> operands;  ///< The operands of those.
    std::vector<uint64_t> badAddresses;  ///< The addresses of its invalid loads.
    State after;
  };

  void begin(const LoopSlice& slice, WarpRunner& warp, uint32_t lane, uint32_t pc);
  /// Runs to the end of the pass, and describes it in `pass` unless that is null. Returns false if the thread leaves
  /// the loop, or cannot be followed any further.
  bool runPass(Pass* pass);
  /// Runs passes until the state is one that it has been in before. Returns whether that happened.
  bool findRepetition(uint64_t stepsToKeep);
  /// Draws conclusions from three passes in a row, whose states differ.
  void extrapolate(const std::array<Pass, 3>& passes);
  /// Returns, by register, whether its value comes from a counter. Returns nothing if the slice does more with a
  /// counter than to add to it, scale it and compare it.
  [[nodiscard]] std::optional<std::vector<bool>> countersIn(const std::array<Pass, 3>& passes) const;

  void access(const Operation& operation, Pass* pass);
  /// Returns where the bytes of an access really are, or null if the access is invalid.
  const uint8_t* locate(const Operation& operation, uint64_t& address);
  [[nodiscard]] uint64_t load(uint64_t address, const uint8_t* real, uint32_t bytes) const;
  void store(uint64_t address, const uint8_t* real, uint32_t bytes, uint64_t bits);

  [[nodiscard]] uint64_t read(uint32_t row) const {
    return uint64_t{rows_[row].high[lane_]} << 32 | rows_[row].low[lane_];
  }
  void write(uint32_t row, uint64_t bits);
  void takeState(State& state) const;

  const Machine& machine_;
  const Program& program_;
  std::vector<uint32_t> firstOperation_;  ///< By instruction.
  std::vector<bool> isLongLived_;         ///< By row.

  // The forecast that is being made.
  const LoopSlice* slice_ = nullptr;
  WarpRunner* warp_ = nullptr;
  uint32_t lane_ = 0;
  LaneWords active_{};
  uint32_t pc_ = 0;
  uint64_t stepsLeft_ = 0;
  std::vector<Row> rows_;                     ///< Only the thread's own lane is used.
  std::vector<uint32_t> carried_;             ///< The slice's registers that can keep a value from pass to pass.
  std::map<uint64_t, uint8_t> changedBytes_;  ///< By address, the bytes that differ from those in memory.
  Forecast forecast_;
};

}  // namespace warpwalk::cpu

#pragma once

#include <optional>
#include <span>

#include "cpu/warp_state.hpp"
#include "trace/events.hpp"
#include "trace/memory.hpp"

namespace warpwalk::cpu {

/// Runs one thread again, an instruction at a time. Whatever came from outside the thread is taken from its events, so
/// it needs no other thread and no memory but its own. Everything that it computes must equal what was logged, which
/// checks the interpreter against the device that made the recording.
class ThreadRunner {
 public:
  /// What one instruction did.
  struct Executed {
    uint32_t instruction = 0;
    uint32_t event = kNone;               ///< If it logged an event, that event's position among the thread's events.
    std::optional<uint32_t> frameOffset;  ///< If it accessed the thread's local memory, the offset in that memory.
    uint32_t sourceLane = kNone;          ///< If it was a shuffle, the lane whose value the thread received.
  };

  /// A store or an atomic on a path that the thread did not take.
  struct AvoidedWrite {
    uint32_t instruction = 0;
    uint64_t address = 0;
    std::optional<uint32_t> frameOffset;  ///< Set if the write would have gone to the thread's local memory.
  };

  /// `events` are the indices in `log` of the thread's events.
  ThreadRunner(const Launch& launch, const Code& code, const MemoryMap& map, const EventLog& log,
               std::span<const uint32_t> events, ThreadId thread);

  /// Executes one instruction. Returns nothing once the thread's events are used up, or it has departed from them.
  std::optional<Executed> next();
  /// Call this just after a conditional jump. Returns what the path not taken would have written before it reached
  /// instruction `end`. Writes whose address would depend on memory are left out.
  [[nodiscard]] std::vector<AvoidedWrite> writesAvoidedBefore(uint32_t end) const;
  /// Returns the bits of a register. Registers share rows, so this is reliable only for the results of the latest
  /// instruction.
  [[nodiscard]] uint64_t valueOf(uint32_t index) const;
  /// Reads up to eight bytes of the thread's local memory. Returns 0 if they lie outside it.
  [[nodiscard]] uint64_t frameBits(uint32_t offset, uint32_t bytes);
  /// Whether the thread did something other than what was logged.
  [[nodiscard]] bool mismatchesLog() const { return mismatchesLog_; }

 private:
  /// A path that the thread did not take, which is executed on a copy of its state.
  struct UntakenPath {
    WarpState state;
    std::vector<bool> unknown;  ///< For each row, whether its value would have come from outside the thread.
    uint32_t pc;
  };

  void execute(const Operation& operation, Executed& executed);
  void jump(const Operation& operation, Executed& executed);
  /// Carries out a load, a store or an atomic, and checks its address and any stored value against the log.
  void access(const Operation& operation, Executed& executed);
  /// Sets the results of an operation to those in its event.
  void takeResults(const Operation& operation, Executed& executed);
  /// Takes the next event and returns the thread's words in it. If that event is not at this operation's site, the
  /// thread has departed, and this returns null.
  const uint64_t* takeEvent(const Operation& operation, Executed& executed);
  /// Executes an operation other than a jump on an untaken path. A write is added to `writes` instead of being done.
  void speculate(const Operation& operation, UntakenPath& path, std::vector<AvoidedWrite>& writes) const;

  [[nodiscard]] bool isTaken(const Operation& operation, const WarpState& state) const;
  /// For a valid access to the thread's local memory or to the kernel's arguments, returns its offset there.
  [[nodiscard]] std::optional<uint32_t> privateOffsetOf(const Site& site, uint64_t address) const;

  const Launch& launch_;
  const Code& code_;
  const MemoryMap& map_;
  const EventLog& log_;
  std::span<const uint32_t> events_;
  uint32_t lane_;
  WarpState state_;   ///< The state of a whole warp, of which only one lane is used.
  LaneWords active_;  ///< The active mask, which holds only that lane.
  uint32_t pc_ = 0;
  uint32_t untakenPc_ = 0;  ///< Where the latest jump did not go.
  uint32_t eventsTaken_ = 0;
  uint64_t passesSinceEvent_ = 0;
  bool mismatchesLog_ = false;
};

}  // namespace warpwalk::cpu

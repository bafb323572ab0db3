#pragma once

#include <optional>
#include <span>

#include "cpu/warp_state.hpp"
#include "trace/events.hpp"
#include "trace/memory.hpp"

namespace warpwalk::cpu {

/// Runs one thread again, an instruction at a time. Whatever came from outside the thread is taken from its events, so
/// it needs no other thread and no memory but its own. All that it computes must equal what was logged, which checks
/// the interpreter against the device that made the recording.
class ThreadRunner {
 public:
  struct Executed {
    uint32_t instruction = 0;
    uint32_t event = kNone;               ///< Its position among the thread's events, if it logged one.
    std::optional<uint32_t> frameOffset;  ///< Where in the thread's own storage it loaded or stored.
    uint32_t sourceLane = kNone;          ///< Whose value a shuffle gave it.
  };

  /// A store or an atomic on a path that the thread did not take.
  struct AvoidedWrite {
    uint32_t instruction = 0;
    uint64_t address = 0;
    std::optional<uint32_t> frameOffset;
  };

  /// `events` are the indices in `log` of the thread's events.
  ThreadRunner(const Launch& launch, const Code& code, const MemoryMap& map, const EventLog& log,
               std::span<const uint32_t> events, ThreadId thread);

  /// Nothing once the thread's events are used up, or it has departed from them.
  std::optional<Executed> next();
  /// Just after a conditional jump: what the other way would have written before instruction `end`. Writes whose
  /// address would depend on memory are left out.
  [[nodiscard]] std::vector<AvoidedWrite> writesAvoidedBefore(uint32_t end) const;
  /// Good for the results of the latest instruction.
  [[nodiscard]] uint64_t valueOf(uint32_t index) const;
  [[nodiscard]] uint64_t frameBits(uint32_t offset, uint32_t bytes);
  /// Set when the thread did something other than what was logged.
  [[nodiscard]] bool departed() const { return departed_; }

 private:
  /// Takes the next event, which must be at this operation's site. Null if it is not.
  const uint64_t* takeEvent(const Operation& operation, Executed& executed);
  /// Where a good access to the thread's own memory or its arguments is stored.
  [[nodiscard]] std::optional<uint32_t> privateOffsetOf(const Site& site, uint64_t address) const;
  void access(const Operation& operation, Executed& executed);
  void takeResults(const Operation& operation, Executed& executed);

  const Launch& launch_;
  const Code& code_;
  const MemoryMap& map_;
  const EventLog& log_;
  std::span<const uint32_t> events_;
  uint32_t lane_;
  WarpState state_;
  LaneWords active_;
  uint32_t pc_ = 0;
  uint32_t otherWay_ = 0;  ///< Where the latest jump did not go.
  uint32_t eventsTaken_ = 0;
  uint64_t passesSinceEvent_ = 0;
  bool departed_ = false;
};

}  // namespace warpwalk::cpu

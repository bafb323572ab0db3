#pragma once

#include <span>
#include <vector>

#include "trace/basics.hpp"

namespace warpwalk {

/// One warp at one site.
struct Event {
  uint32_t site = 0;
  uint32_t block = 0;
  uint16_t warp = 0;
  uint16_t columns = 0;  ///< Words for each lane; SiteKind says what they hold.
  LaneMask lanes = 0;
  LaneMask flagged = 0;  ///< The lanes that took the branch, or whose access was bad and skipped.
  uint32_t firstWord = 0;

  [[nodiscard]] uint32_t wordCount() const { return laneCount(lanes) * columns; }
  [[nodiscard]] uint32_t wordOffsetOf(uint32_t lane) const { return laneCount(lanes & (laneBit(lane) - 1)) * columns; }
  [[nodiscard]] ThreadId threadOf(uint32_t lane) const { return {block, warp * kWarpSize + lane}; }
};

/// The columns of an access.
inline constexpr uint32_t kAddressColumn = 0;
inline constexpr uint32_t kValueColumn = 1;
inline constexpr uint32_t kAtomicOperandColumn = 2;
inline constexpr uint32_t kAtomicResultColumn = 3;

/// Events in an order that respects happens-before, with what their lanes logged.
struct EventLog {
  std::vector<Event> events;
  std::vector<uint64_t> words;  ///< Lane after lane, for the active lanes only.

  /// Returns the new event's words, zeroed. They stay valid until the next event is added.
  uint64_t* add(Event event);
  void addCopy(const EventLog& from, const Event& event);
  void clear();

  [[nodiscard]] const uint64_t* wordsOf(const Event& event) const { return words.data() + event.firstWord; }
  [[nodiscard]] const uint64_t* wordsOf(const Event& event, uint32_t lane) const {
    return wordsOf(event) + event.wordOffsetOf(lane);
  }
  [[nodiscard]] size_t byteSize() const { return events.size() * sizeof(Event) + words.size() * sizeof(uint64_t); }

  /// Calls `visit(lane, words)` for each active lane.
  template <class Visit>
  void forEachLane(const Event& event, Visit visit) const {
    const uint64_t* next = wordsOf(event);
    for (const uint32_t lane : Lanes{event.lanes}) {
      visit(lane, next);
      next += event.columns;
    }
  }
};

/// Receives a launch's events, a batch at a time.
class EventSink {
 public:
  virtual ~EventSink() = default;
  virtual void consume(const EventLog& batch) = 0;
};

/// Hands every batch to several sinks.
class EventFan final : public EventSink {
 public:
  explicit EventFan(std::vector<EventSink*> sinks) : sinks_(std::move(sinks)) {}
  void consume(const EventLog& batch) override;

 private:
  std::vector<EventSink*> sinks_;
};

}  // namespace warpwalk

#pragma once

#include <span>
#include <vector>

#include "trace/dimensions.hpp"

namespace warpwalk {

/// One execution of one Site by the active lanes of one warp.
struct Event {
  uint32_t site = 0;       ///< An index into Program::sites.
  uint32_t block = 0;      ///< The flat index of the block in the grid.
  uint16_t warp = 0;       ///< The index of the warp in its block.
  uint16_t columns = 0;    ///< How many 64-bit words each lane logged. SiteKind says what they hold.
  LaneMask lanes = 0;      ///< The active mask.
  LaneMask flagged = 0;    ///< The lanes that took the branch, or whose access was invalid and skipped.
  uint32_t firstWord = 0;  ///< Where the event's words begin in EventLog::words.

  [[nodiscard]] uint32_t wordCount() const { return laneCount(lanes) * columns; }
  /// Returns where an active lane's words begin among those of the event.
  [[nodiscard]] uint32_t wordOffsetOf(uint32_t lane) const { return laneCount(lanes & (laneBit(lane) - 1)) * columns; }
  [[nodiscard]] ThreadId threadOf(uint32_t lane) const { return {block, warp * kWarpSize + lane}; }
};

// What each lane logs for an access, by the index of the word.
inline constexpr uint32_t kAddressColumn = 0;
inline constexpr uint32_t kValueColumn = 1;  ///< The value loaded or stored, or an atomic's old value.
inline constexpr uint32_t kAtomicOperandColumn = 2;
inline constexpr uint32_t kAtomicResultColumn = 3;  ///< The value that an atomic leaves in memory.

/// Consecutive lanes whose accesses were carried out, either all at one address or at consecutive ones. A check can
/// handle a run at once, which is faster than lane by lane.
struct AccessRun {
  uint32_t lane = 0;                ///< The first lane of the run.
  uint32_t count = 1;               ///< The number of lanes.
  uint32_t stride = 0;              ///< The distance from one lane's address to the next: 0, or the size of the access.
  uint32_t bytes = 0;               ///< The bytes that the lanes cover together.
  uint64_t start = 0;               ///< The first lane's address.
  const uint8_t* values = nullptr;  ///< What the first lane logged after its address.
  uint32_t pitch = 0;               ///< The distance from one lane's values to the next.

  /// Returns the address of the lane that has this index within the run.
  [[nodiscard]] uint64_t address(uint32_t index = 0) const { return start + uint64_t{index} * stride; }
  /// Returns where that lane has the value of a column.
  [[nodiscard]] const uint8_t* valuesOf(uint32_t index, uint32_t column = kValueColumn) const {
    return values + size_t{index} * pitch + (column - kValueColumn) * sizeof(uint64_t);
  }
};

/// A device passes its events on in batches of about this size, which stay in the processor's cache.
inline constexpr size_t kBatchBytes = size_t{128} << 10;

/// Events in an order that respects happens-before, with the words that their lanes logged.
struct EventLog {
  std::vector<Event> events;
  std::vector<uint64_t> words;  ///< The words of each event, lane after lane, for the active lanes only.

  /// Appends an event, and returns its zeroed words to fill in. The pointer is valid until the next event is added.
  uint64_t* add(const Event& event) {
    const uint32_t first = size32(words);
    events.emplace_back(event).firstWord = first;
    if (event.columns != 0) words.resize(words.size() + event.wordCount());
    return words.data() + first;
  }
  /// Appends an event of another log, with its words.
  void addCopy(const EventLog& from, const Event& event) {
    events.emplace_back(event).firstWord = size32(words);
    if (event.columns != 0) words.insert(words.end(), from.wordsOf(event), from.wordsOf(event) + event.wordCount());
  }
  void clear();

  [[nodiscard]] const uint64_t* wordsOf(const Event& event) const { return words.data() + event.firstWord; }
  /// Returns the words of one active lane.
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

  /// Splits an access of `bytes` for each lane into AccessRuns, and calls `visit(run)` for each, lowest lanes first.
  /// Skipped lanes are left out. Most warps make one or two runs.
  template <class Visit>
  void forEachRun(const Event& event, uint32_t bytes, Visit visit) const {
    const uint64_t* next = wordsOf(event);
    const size_t columns = event.columns;
    const uint32_t pitch = event.columns * sizeof(uint64_t);
    for (LaneMask left = event.lanes; left != 0;) {
      // The run can be at most as long as the consecutive lanes that are active and were not skipped.
      const uint32_t lane = firstLane(left);
      const auto most = static_cast<uint32_t>(std::countr_one((left & ~event.flagged) >> lane));
      const uint32_t stride = most > 1 && next[columns] == next[0] ? 0 : bytes;
      uint32_t count = 1;
      for (uint64_t address = next[0] + stride; count < most && next[count * columns] == address; address += stride) {
        ++count;
      }

      const auto* values = reinterpret_cast<const uint8_t*>(next + kValueColumn);
      if (most != 0) visit(AccessRun{lane, count, stride, (count - 1) * stride + bytes, next[0], values, pitch});
      next += count * columns;
      left &= static_cast<LaneMask>(~uint64_t{0} << (lane + count));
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

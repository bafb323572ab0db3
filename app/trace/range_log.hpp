#pragma once

#include "trace/events.hpp"
#include "trace/lane_links.hpp"

namespace warpwalk {

/// A view of one access in a RangeLog. Its words hold the LaneLinks, then the address of each lane that has no link,
/// and then each lane's values.
class PackedAccess {
 public:
  /// `bytes` is the size of one lane's access.
  PackedAccess(const Event& event, uint32_t bytes, const uint64_t* words)
      : event_(event),
        bytes_(bytes),
        links_(std::bit_cast<LaneLinks>(words[0])),
        addresses_(words + 1, laneCount(links_.unlinkedOf(event.lanes))) {}

  [[nodiscard]] LaneLinks links() const { return links_; }
  /// The addresses of the lanes that have no link. The first lane is always one of them.
  [[nodiscard]] std::span<const uint64_t> addresses() const { return addresses_; }
  /// The words that hold the lanes' values.
  [[nodiscard]] std::span<const uint64_t> valueWords() const {
    return {addresses_.data() + addresses_.size(), divideRoundingUp(laneCount(event_.lanes) * pitch(), 8)};
  }
  [[nodiscard]] uint32_t wordCount() const { return 1 + size32(addresses_) + size32(valueWords()); }

  /// Visits the same AccessRuns as EventLog::forEachRun would.
  template <class Visit>
  void forEachRun(Visit visit) const {
    forEachRunOrSkippedLane([&](const AccessRun& run) {
      if (!hasLane(event_.flagged, run.lane)) visit(run);
    });
  }

  /// Writes each lane's words as an EventLog has them. They must be zero to begin with.
  void unpack(uint64_t* words) const;

 private:
  [[nodiscard]] uint32_t pitch() const { return packedValueBytes(event_.columns, bytes_); }

  template <class Visit>
  void forEachRunOrSkippedLane(Visit visit) const {
    const uint64_t* unlinked = addresses_.data();
    const auto* values = reinterpret_cast<const uint8_t*>(unlinked + addresses_.size());
    uint64_t address = 0;
    for (LaneMask left = event_.lanes; left != 0;) {
      const uint32_t lane = firstLane(left);
      if (hasLane(links_.follows, lane)) {
        address += bytes_;
      } else if (!hasLane(links_.repeats, lane)) {
        address = *unlinked++;
      }

      const LaneMask laterRepeats = links_.repeats >> lane >> 1;
      const bool repeats = hasLane(laterRepeats, 0);
      const uint32_t count = 1 + std::countr_one(repeats ? laterRepeats : links_.follows >> lane >> 1);
      const uint32_t stride = repeats ? 0 : bytes_;
      visit(AccessRun{lane, count, stride, (count - 1) * stride + bytes_, address, values, pitch()});

      address += uint64_t{count - 1} * stride;
      values += size_t{count} * pitch();
      left &= static_cast<LaneMask>(~uint64_t{0} << (lane + count));
    }
  }

  const Event& event_;
  uint32_t bytes_;
  LaneLinks links_;
  std::span<const uint64_t> addresses_;
};

/// Events whose accesses are kept as ranges of addresses. A warp that reads 32 consecutive floats takes 18 words here,
/// and 64 in an EventLog.
///
/// Where a function takes `bytes`, that is Site::bytes of the event, which is 0 unless it is an access.
struct RangeLog {
  /// The words of an access are as PackedAccess says. Those of any other event are as usual.
  EventLog packed;

  /// Appends an access whose lanes are linked in this way. Returns its words after the links, zeroed, to fill in.
  uint64_t* addAccess(const Event& event, uint32_t bytes, LaneLinks links) {
    const uint32_t first = size32(packed.words);
    packed.events.emplace_back(event).firstWord = first;
    packed.words.resize(first + packedWordCount(laneCount(event.lanes), laneCount(links.unlinkedOf(event.lanes)),
                                                packedValueBytes(event.columns, bytes)));
    packed.words[first] = std::bit_cast<uint64_t>(links);
    return packed.words.data() + first + 1;
  }
  /// Appends an event of an EventLog.
  void addCopy(const EventLog& from, const Event& event, uint32_t bytes);
  /// Appends an event of another RangeLog.
  void addCopy(const RangeLog& from, const Event& event, uint32_t bytes) {
    const uint64_t* const words = from.packed.wordsOf(event);
    packed.events.emplace_back(event).firstWord = size32(packed.words);
    packed.words.insert(packed.words.end(), words, words + from.wordCountOf(event, bytes));
  }
  /// Appends one of this log's events to an EventLog.
  void unpackInto(EventLog& log, const Event& event, uint32_t bytes) const;
  void clear() { packed.clear(); }

  [[nodiscard]] std::span<const Event> events() const { return packed.events; }
  [[nodiscard]] size_t byteSize() const { return packed.byteSize(); }
  [[nodiscard]] PackedAccess accessOf(const Event& event, uint32_t bytes) const {
    return {event, bytes, packed.wordsOf(event)};
  }
  [[nodiscard]] uint32_t wordCountOf(const Event& event, uint32_t bytes) const {
    return bytes == 0 ? event.wordCount() : accessOf(event, bytes).wordCount();
  }

  /// As EventLog::forEachRun.
  template <class Visit>
  void forEachRun(const Event& event, uint32_t bytes, Visit visit) const {
    accessOf(event, bytes).forEachRun(visit);
  }
};

/// Receives a block's events as ranges, a batch at a time.
class RangeSink {
 public:
  virtual ~RangeSink() = default;
  virtual void consumeRanges(const RangeLog& batch) = 0;
};

}  // namespace warpwalk

#pragma once

#include "replay/flow/value_tree.hpp"
#include "replay/replay.hpp"

namespace warpwalk::replay {

/// How one cell got its value, as a flat list of the reads that went into it.
struct ValueStory {
  /// One thread at one event.
  struct Moment {
    uint32_t launch = 0;
    ThreadId thread;
    uint32_t event = kNone;
    HostPlace place;
  };

  /// One read whose value went into the arithmetic.
  struct Read {
    Moment moment;
    ValueTree::Node::Kind kind = ValueTree::Node::Kind::Input;
    std::optional<CellId> input;  ///< The buffer's cell that the value is from, if it is from one.
    std::string name;             ///< The name of that cell, or else of what was read.
    std::string copy;             ///< What the thread read, if that was a copy of the input, as in shared memory.
    std::optional<Value> value;

    /// Such as "in[3] = 7", or "tile[0][2], never set".
    [[nodiscard]] std::string text() const;
  };

  CellId cell;
  std::string name;
  std::optional<Value> value;
  std::optional<Moment> write;  ///< Absent if no thread wrote the cell, or the recording does not show it.
  std::optional<ValueTree::UnkeptBlock> unkeptWriter;
  std::vector<Read> reads;
  bool complete = true;  ///< False if more may have flowed in than the recording shows.
};

/// Tells the story of a buffer's cell as it is after a launch. Throws an Error when asked to stop.
ValueStory storyOf(DataFlow& flow, const Recording& recording, uint32_t launch, CellId cell,
                   const std::stop_token& stop);

/// Puts single moments of threads into the terms of the source. It runs those threads again.
class MomentWords {
 public:
  explicit MomentWords(std::shared_ptr<const Recording> recording) : recording_(std::move(recording)) {}

  /// Such as "in[y * width + x] = in[2 * 8 + 3]". Empty unless the access computed a subscript.
  std::string subscriptsAt(const ValueStory::Moment& moment);
  /// What a store stored, such as "2 * 7 + 1". Empty unless the statement computed it.
  std::string arithmeticAt(const ValueStory::Moment& moment);

  /// The first branch that two threads take differently, on their ways to two moments.
  struct Parting {
    ValueStory::Moment moment;  ///< That of the first thread.
    std::string condition;      ///< With the variables' names.
    std::string first;          ///< With the first thread's numbers.
    std::string second;
  };
  std::optional<Parting> partingOf(const ValueStory::Moment& first, const ValueStory::Moment& second);

 private:
  const Replay& replayOf(uint32_t launch);
  const ThreadTrace& traceOf(const ValueStory::Moment& moment);

  std::shared_ptr<const Recording> recording_;
  std::map<uint32_t, Replay> replays_;
  std::map<std::pair<uint32_t, ThreadId>, ThreadTrace> traces_;
};

}  // namespace warpwalk::replay

#pragma once

#include <functional>

#include "replay/replay_code.hpp"
#include "replay/value_graph.hpp"
#include "trace/recording.hpp"

namespace warpwalk::replay {

/// One thread's run in the terms of the source, made by running it again on the interpreter.
struct ThreadTrace {
  struct Assignment {
    uint32_t node = 0;    ///< Named, with the new value.
    uint32_t moment = 0;  ///< The one whose step shows it.
    SourceLine line;
    bool byStatement = true;  ///< False for a parameter or a constant.
  };

  /// One of the thread's events.
  struct Moment {
    uint32_t event = 0;
    uint32_t address = kNone;     ///< Nodes: how an access's address was made,
    uint32_t value = kNone;       ///< and what was stored, loaded or tested.
    uint32_t sourceLane = kNone;  ///< Of a shuffle.
  };

  /// Is given the trace, and how many of its moments are final. Their assignments are all there.
  using Reader = std::function<void(const ThreadTrace& trace, uint32_t finalMoments)>;

  /// Follows at most `limit` events. A `reader` gets the trace in pieces, each of which is then forgotten, so that a
  /// thread of any length takes little memory.
  ThreadTrace(const Launch& launch, const EventLog& log, const ReplayCode& code, const MemoryMap& map,
              std::vector<uint32_t> events, ThreadId thread, size_t limit, const Reader& reader = nullptr);

  ValueGraph graph;
  std::vector<Moment> moments;
  std::vector<Assignment> assignments;
  /// The interpreter computed something other than what the device logged. The trace ends there.
  bool departed = false;

  /// The position in `moments` of an event of the log; nothing if the trace does not reach it.
  [[nodiscard]] std::optional<uint32_t> momentOf(uint32_t event) const;
  [[nodiscard]] std::vector<Assignment> assignedAt(uint32_t moment) const;
  /// The latest assignment to each variable that is in scope at the moment, in the order of their declarations.
  [[nodiscard]] std::vector<Assignment> variablesAt(uint32_t moment, const LaunchRecord& record) const;
};

}  // namespace warpwalk::replay

#pragma once

#include <functional>

#include "replay/replay_code.hpp"
#include "replay/value_graph.hpp"
#include "trace/recording.hpp"

namespace warpwalk::replay {

/// One thread's run in the terms of the source, made by running it again on the interpreter.
struct ThreadTrace {
  /// One time that a variable, or a part of one, got a value.
  struct Assignment {
    uint32_t node = 0;    ///< The graph's Named node, which has the new value.
    uint32_t moment = 0;  ///< The moment whose step shows the assignment.
    SourceLine line;
    bool byStatement = true;  ///< False for a parameter or a constant.
  };

  /// One of the thread's events, with the graph's nodes that explain it. A node that it does not have is kNone.
  struct Moment {
    uint32_t event = 0;           ///< An index into the log.
    uint32_t address = kNone;     ///< The node of an access's address.
    uint32_t value = kNone;       ///< The node of what was stored, loaded, received or tested.
    uint32_t sourceLane = kNone;  ///< The lane from which a shuffle took its value.
  };

  /// Receives a trace chunk by chunk. The first `finalMoments` moments will not change, and have all their assignments.
  using Reader = std::function<void(const ThreadTrace& trace, uint32_t finalMoments)>;

  /// Follows at most `limit` of the thread's `events`. A `reader` gets the trace in chunks, each of which is then
  /// dropped, so that a thread of any length takes little memory.
  ThreadTrace(const Launch& launch, const EventLog& log, const ReplayCode& code, const MemoryMap& map,
              std::vector<uint32_t> events, ThreadId thread, size_t limit, const Reader& reader = nullptr);

  ValueGraph graph;
  std::vector<Moment> moments;
  std::vector<Assignment> assignments;
  /// The interpreter computed something other than what the device logged. The trace ends there.
  bool mismatchesLog = false;

  /// Returns the index in `moments` of an event of the log, or nothing if the trace does not reach it.
  [[nodiscard]] std::optional<uint32_t> momentOf(uint32_t event) const;
  /// Returns the assignments by statements that are shown with a moment.
  [[nodiscard]] std::vector<Assignment> assignedAt(uint32_t moment) const;
  /// Returns the latest assignment to each variable that is in scope at a moment, in the order of their declarations.
  [[nodiscard]] std::vector<Assignment> variablesAt(uint32_t moment, const LaunchRecord& record) const;
};

}  // namespace warpwalk::replay

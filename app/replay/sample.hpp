#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// One thread's trace at one of its events. Sentences and captions take their formulas from it.
struct Sample {
  const ThreadTrace* trace = nullptr;  ///< Null if the thread's trace does not reach the event.
  uint32_t moment = 0;                 ///< The event's index in the trace.

  Sample(const Replay& replay, ThreadId thread, const Piece& piece) {
    const auto found = replay.traceOf(thread).momentOf(piece.event);
    if (!found) return;
    trace = &replay.traceOf(thread);
    moment = *found;
  }

  /// Returns the formula of what the event stored, loaded or tested. It is empty if there is no trace.
  [[nodiscard]] Formula formula() const {
    return trace != nullptr ? trace->graph.formulaOf(trace->moments[moment].value) : Formula{};
  }
  /// Returns the assignments that are shown with the event. There are none if there is no trace.
  [[nodiscard]] std::vector<ThreadTrace::Assignment> assigned() const {
    return trace != nullptr ? trace->assignedAt(moment) : std::vector<ThreadTrace::Assignment>{};
  }
  /// Writes a variable's node as "i=13". There must be a trace.
  [[nodiscard]] std::string nameAndValue(uint32_t node) const {
    return trace->graph[node].name + "=" + trace->graph.textOf(trace->graph[node].value);
  }
};

}  // namespace warpwalk::replay

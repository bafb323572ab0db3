#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// One thread at one step, where its trace reaches that far.
struct Sample {
  const ThreadTrace* trace = nullptr;
  uint32_t moment = 0;

  Sample(const Replay& replay, ThreadId thread, const Piece& piece) {
    const auto found = replay.traceOf(thread).momentOf(piece.event);
    if (!found) return;
    trace = &replay.traceOf(thread);
    moment = *found;
  }

  [[nodiscard]] Formula formula() const {
    return trace != nullptr ? trace->graph.formulaOf(trace->moments[moment].value) : Formula{};
  }
  [[nodiscard]] std::vector<ThreadTrace::Assignment> assigned() const {
    return trace != nullptr ? trace->assignedAt(moment) : std::vector<ThreadTrace::Assignment>{};
  }
  [[nodiscard]] std::string setting(uint32_t node) const {
    return trace->graph[node].name + "=" + trace->graph.textOf(trace->graph[node].value);
  }
};

}  // namespace warpwalk::replay

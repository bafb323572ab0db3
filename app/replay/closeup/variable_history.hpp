#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// What one thread's variables hold at every step, and where in the buffers their values end up. Unlike a cached
/// ThreadTrace, it goes to the thread's end, however long that is.
class VariableHistory {
 public:
  /// A variable, or one element or member of it.
  struct Part {
    uint32_t variable = 0;     ///< An index into Program::variables.
    uint32_t frameOffset = 0;  ///< 0 for a variable that lives in a register.

    auto operator<=>(const Part&) const = default;
  };

  struct Change {
    uint32_t step = 0;
    Value value;
  };

  VariableHistory(const Replay& replay, ThreadId thread);

  /// Returns the latest assignment to a part up to and including a step, or null if there has been none.
  [[nodiscard]] const Change* changeAt(Part part, uint32_t step) const;
  /// Returns the part in which the thread gathers the value that it stores to a cell, if there is one.
  [[nodiscard]] std::optional<Part> gathererOf(CellId cell) const;

 private:
  void noteStore(const Replay& replay, const ThreadTrace& trace, const ThreadTrace::Moment& moment);

  ThreadId thread_;
  std::map<Part, std::vector<Change>> changes_;
  std::map<CellId, Part> gatherers_;
};

}  // namespace warpwalk::replay

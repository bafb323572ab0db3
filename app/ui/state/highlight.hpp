#pragma once

#include <set>
#include <variant>

#include "replay/replay.hpp"

namespace warpwalk::ui {

using replay::CellId;

/// What the pointer is over.
using Hover = std::variant<std::monostate, ThreadId, CellId, SourceLine>;

/// The threads, cells and source lines that are linked by memory accesses to whatever the pointer is over.
struct Highlight {
  std::set<ThreadId> threads;
  std::set<CellId> cells;
  std::set<SourceLine> lines;

  Highlight() = default;
  /// Counts only what has happened up to and including `lastStep`.
  Highlight(const replay::Replay& replay, const Hover& hover, uint32_t lastStep);
};

}  // namespace warpwalk::ui

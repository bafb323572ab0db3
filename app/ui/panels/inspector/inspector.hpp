#pragma once

#include "ui/state/running/run_control.hpp"
#include "ui/views/frame.hpp"

namespace warpwalk::ui {

inline constexpr const char* kFindField = "find";
inline constexpr float kInspectorRow = 21;

inline bool hasSelection(const Walk& walk) { return !std::holds_alternative<std::monostate>(walk.selection()); }

/// Describes the selected thread or cell, or with nothing selected, the launch's indices.
class Inspector {
 public:
  Inspector(const Target& target, RunControl& runs) : target_(target), runs_(runs) {}

  void draw(Frame& frame, Rect rect);
  /// Whether it says why the latest search found nothing.
  [[nodiscard]] bool hasComplaint() const { return !findError_.empty(); }

 private:
  /// Selects what the user has typed into the Find field, after recording its block if need be, or remembers why
  /// that cannot be done.
  void find(Walk& walk, const std::string& typed);
  void followSelection(const Walk& walk);

  void drawFacts(Frame& frame, Rect& room) const;

  const Target& target_;
  RunControl& runs_;

  std::string findError_;

  Selection selection_;                  ///< What is being described.
  uint64_t version_ = 0;                 ///< The Walk::version that `selection_` is from.
  std::vector<replay::Piece> accesses_;  ///< The selected thread's reads and writes.
};

// The inspector's three pages. Each draws from the top of `room`.
void drawLaunchFacts(Frame& frame, const Target& target, Rect& room);
void drawThreadFacts(Frame& frame, const Target& target, Rect& room, ThreadId thread,
                     const std::vector<replay::Piece>& accesses);
void drawCellFacts(Frame& frame, Rect& room, CellId cell);

/// Draws a variable's name and value. A click shows that variable on every thread.
void drawVariableRow(Frame& frame, Rect row, const std::string& name, const std::string& value);

}  // namespace warpwalk::ui

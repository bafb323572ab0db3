#pragma once

#include "ui/views/frame.hpp"

namespace warpwalk::ui {

inline constexpr const char* kFindField = "find";
inline constexpr float kInspectorRow = 21;

/// Says all about the selected thread or cell, or with nothing selected, about the launch's indices.
class Inspector {
 public:
  void draw(Frame& frame, Rect rect);

 private:
  /// What was looked for in a block that the recording does not have.
  struct Unkept {
    std::string block;
    std::string subject;
  };

  void offerToRecord(Frame& frame, Rect row) const;

  std::string complaint_;
  std::optional<Unkept> unkept_;
  std::pair<uint64_t, Selection> shown_;
  std::vector<replay::Piece> accesses_;  ///< Of the selected thread.
};

/// These draw from the top of `room`.
void drawLaunchFacts(Frame& frame, Rect& room);
void drawThreadFacts(Frame& frame, Rect& room, ThreadId thread, const std::vector<replay::Piece>& accesses);
void drawCellFacts(Frame& frame, Rect& room, CellId cell);
/// A name and a value. A click shows that variable on every thread.
void drawVariableRow(Frame& frame, Rect row, const std::string& name, const std::string& value);

}  // namespace warpwalk::ui

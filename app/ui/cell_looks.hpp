#pragma once

#include "ui/scene_layout.hpp"

namespace warpwalk::ui {

/// How one box of an array is drawn at one step.
struct CellLook {
  bool defined = false;
  const replay::Touch* latest = nullptr;  ///< Null if no recorded thread has touched it yet.
  bool now = false;                       ///< `latest` is of this step.
  bool written = false;                   ///< Now if `now`, else at any time so far.
  bool several = false;                   ///< More than one thread touched it in `latest`'s step.
};

/// By slot.
std::vector<CellLook> looksOf(const replay::Replay& replay, const ArrayBox& box, uint32_t step);

/// What a box shows in its cell; nothing for a cell that was never written.
std::optional<Value> valueIn(const replay::Replay& replay, const ArrayBox& box, int64_t cell, uint32_t step);

}  // namespace warpwalk::ui

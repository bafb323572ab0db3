#pragma once

#include "replay/replay.hpp"
#include "ui/scene/scene_boxes.hpp"

namespace warpwalk::ui {

/// How one cell, or one square of cells, is drawn at one step.
struct CellLook {
  bool defined = false;
  const replay::Touch* latest = nullptr;  ///< Null if no recorded thread has touched it yet.
  bool now = false;                       ///< `latest` is of this step.
  bool written = false;                   ///< Now if `now`, else at any time so far.
  bool several = false;                   ///< More than one thread touched it in `latest`'s step.
  bool outside = false;                   ///< `latest` is out of bounds.
  uint32_t accesses = 0;                  ///< So far; for a square, the most that one of its cells has had.
};

/// Remembers the looks of what was in view in the last frame.
class CellLooks {
 public:
  /// Call once a frame.
  void beginFrame(uint64_t version, uint32_t step);
  /// By square.
  const std::vector<CellLook>& of(const replay::Replay& replay, const ArrayBox& box, const Patch& patch);

 private:
  using Known = std::map<std::tuple<replay::ArrayKey, ArrayBox::Shows, uint32_t, Patch>, std::vector<CellLook>>;

  uint64_t version_ = 0;
  uint32_t step_ = 0;
  Known current_;
  Known previous_;
};

/// What a box shows in its cell; nothing for a cell that was never written.
std::optional<Value> valueIn(const replay::Replay& replay, const ArrayBox& box, int64_t cell, uint32_t step);

}  // namespace warpwalk::ui

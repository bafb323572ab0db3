#pragma once

#include "replay/replay.hpp"
#include "ui/scene/scene_boxes.hpp"

namespace warpwalk::ui {

/// How one cell, or one square of cells, is drawn at one step.
struct CellLook {
  bool defined = false;  ///< It has a defined value.
  const replay::Touch* latest =
      nullptr;            ///< The access that colours it, or null if no recorded thread has made one yet.
  bool now = false;       ///< `latest` was made in this step.
  bool written = false;   ///< `latest` is a write. A later read replaces a write only during its own step.
  bool several = false;   ///< More than one thread touched it in `latest`'s step.
  bool outside = false;   ///< `latest` is out of bounds.
  uint32_t accesses = 0;  ///< The accesses so far. For a square, the most that one of its cells has had.
};

/// Caches the looks of the patches in view. A patch is forgotten once a frame has not drawn it, or the step changes.
class CellLooks {
 public:
  /// Call once a frame, with Walk::version and the step whose memory is shown.
  void beginFrame(uint64_t version, uint32_t step);
  /// Returns the look of each square of a patch.
  const std::vector<CellLook>& of(const replay::Replay& replay, const ArrayBox& box, const Patch& patch);

 private:
  struct Key {
    replay::ArrayKey array;
    ArrayBox::Shows shows = ArrayBox::Shows::Now;
    uint32_t columns = 0;
    Patch patch;
    auto operator<=>(const Key&) const = default;
  };
  using Known = std::map<Key, std::vector<CellLook>>;

  uint64_t version_ = 0;
  uint32_t step_ = 0;
  Known current_;   ///< The patches that this frame has asked for.
  Known previous_;  ///< The previous frame's patches that this one has not yet asked for.
};

/// Returns the look that the accesses of one block give a cell up to a step. Other blocks' accesses leave no mark.
CellLook lookInBlock(const replay::Replay& replay, replay::CellId cell, uint32_t block, uint32_t step);

/// Returns the value that a box shows in a cell, or nothing if the cell was never written.
std::optional<Value> valueIn(const replay::Replay& replay, const ArrayBox& box, int64_t cell, uint32_t step);

}  // namespace warpwalk::ui

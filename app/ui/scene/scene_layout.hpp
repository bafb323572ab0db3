#pragma once

#include <optional>
#include <set>
#include <vector>

#include "replay/replay.hpp"
#include "ui/scene/scene_boxes.hpp"

namespace warpwalk::ui {

/// The room that is kept for a reduction's total.
inline constexpr Point kTotalSize{290, 82};

/// A few pixels of an image, large enough for their numbers.
struct Magnifier {
  uint32_t array = 0;  ///< An index into SceneLayout::arrays.
  Rect rect;
};

/// Where everything in the picture goes: inputs above, blocks in the middle, outputs below, as large as fits. Every
/// cell and every thread has its place, however small. Images stand to the left and the right of all that.
struct SceneLayout {
  enum class Detail : uint8_t {
    Full,
    Simple,     ///< Larger, and without the copies of the buffers' final values.
    NoResults,  ///< Without anything that gives away what the launch will do.
  };

  /// `hidden` has the names of the arrays to leave out.
  SceneLayout(const replay::Replay& replay, const replay::Images& images, Point room, Detail detail,
              const std::set<std::string>& hidden = {});

  std::vector<ArrayBox> arrays;  ///< All arrays outside the blocks.
  std::vector<Magnifier> magnifiers;
  Lattice blocks;
  BlockBox block;
  std::optional<Rect> total;      ///< Where a reduction's total goes, if there is one.
  std::optional<Rect> blockNote;  ///< Where a note says that no block runs, or that not all blocks were kept.

  /// Returns the lens that takes the coordinates inside a block to those of the picture.
  [[nodiscard]] Lens lensOf(uint32_t index) const { return {.offset = blocks.boxOf(index).corner()}; }
  [[nodiscard]] Rect rectOf(ThreadId thread) const { return lensOf(thread.block)(block.threads.boxOf(thread.thread)); }
  /// Returns a cell's box, or nothing if its array is not drawn.
  [[nodiscard]] std::optional<Rect> rectOf(replay::CellId cell) const;
  /// Returns the shortest side of any cell or thread.
  [[nodiscard]] float smallestSide() const;
};

}  // namespace warpwalk::ui

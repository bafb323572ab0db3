#pragma once

#include "replay/replay.hpp"
#include "ui/scene/scene_boxes.hpp"

namespace warpwalk::ui {

inline constexpr float kLabelHeight = 24;

/// How large one array is drawn.
struct ArrayScale {
  float unit = 1;        ///< The scale of its cells, where 1 is their usual size.
  float width = 0;       ///< The width that its rows may take.
  float labelScale = 1;  ///< Below 1, its label can be read only by zooming in.
  const Lattice* threads =
      nullptr;  ///< If not null, an array with one cell for each of these threads lines up with them.
};

/// Gives the arrays of one launch their shapes.
class ArrayLayout {
 public:
  /// With `showsResults`, an array shows in advance where a loop's passes and out-of-bounds accesses will fall.
  ArrayLayout(const replay::Replay& replay, bool showsResults) : replay_(replay), showsResults_(showsResults) {}

  /// Lays out an array with its corner at the origin. Returns its box, and the size that it takes with its label.
  std::pair<ArrayBox, Point> boxOf(replay::ArrayKey key, ArrayBox::Shows shows, const ArrayScale& scale);

 private:
  /// What the recording says about an array, whatever the scale.
  struct Facts {
    size_t longestValue = 1;    ///< The length of the longest text in a sample of its values.
    int64_t lowestTouched = 0;  ///< Negative if a thread accessed a cell before the array.
    int64_t highestTouched = -1;
    std::vector<PassBracket> brackets;
  };

  /// Returns an array's facts, which are gathered on first use.
  const Facts& factsOf(replay::ArrayKey key);
  [[nodiscard]] Facts gatherFacts(replay::ArrayKey key) const;
  /// Sets the box's title and note.
  void describe(ArrayBox& box) const;

  const replay::Replay& replay_;
  bool showsResults_;
  std::map<uint32_t, Facts> facts_;  ///< By the array's address range.
};

/// Returns how many things of that pitch fit in the room, but at least one.
uint32_t fitting(float room, float pitch);
/// Returns how many of `count` boxes go in a row that holds at most `most`. If they need several rows, each has a round
/// number of elements, of `fields` boxes each.
uint32_t rowLengthFor(uint32_t count, uint32_t most, uint32_t fields = 1);

}  // namespace warpwalk::ui

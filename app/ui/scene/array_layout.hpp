#pragma once

#include "replay/replay.hpp"
#include "ui/scene/scene_boxes.hpp"

namespace warpwalk::ui {

inline constexpr float kLabelHeight = 24;

/// How large one array is drawn.
struct ArrayScale {
  float unit = 1;
  float width = 0;                   ///< That its rows may take.
  float labelScale = 1;              ///< Below 1, its label can be read only by zooming in.
  const Lattice* threads = nullptr;  ///< To line up with, if it has a cell for each.
};

/// Gives the arrays of one launch their shapes.
class ArrayLayout {
 public:
  /// With `tells`, an array shows in advance where passes and stray accesses will fall.
  ArrayLayout(const replay::Replay& replay, bool tells) : replay_(replay), tells_(tells) {}

  /// At the origin. Returns its size too.
  std::pair<ArrayBox, Point> boxOf(replay::ArrayKey key, ArrayBox::Shows shows, const ArrayScale& scale);

 private:
  /// What the recording says about an array, whatever the scale.
  struct Facts {
    size_t longestValue = 1;
    int64_t lowest = 0;
    int64_t highest = -1;
    std::vector<PassBracket> brackets;
  };

  const Facts& factsOf(replay::ArrayKey key);
  void describe(ArrayBox& box) const;

  const replay::Replay& replay_;
  bool tells_;
  std::map<uint32_t, Facts> facts_;
};

/// How many things of that pitch fit; at least one.
uint32_t fitting(float room, float pitch);
/// One row if it fits, and otherwise a round number of elements of `fields` cells each.
uint32_t rowLengthFor(uint32_t count, uint32_t most, uint32_t fields = 1);

}  // namespace warpwalk::ui

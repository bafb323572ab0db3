#pragma once

#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// Draws where the wrong elements of a result lie: a map of the whole array, and the values around one cell.
class WrongMap {
 public:
  /// Draws both into `room`. Returns the cell that was clicked, if one was. `neighbour` is the right cell that the
  /// selected one is compared with.
  std::optional<uint64_t> draw(Frame& frame, Rect room, const CheckedResult& result, uint64_t selected,
                               std::optional<uint64_t> neighbour);

 private:
  /// How the elements are laid out. A flat array is wrapped into rows.
  struct Grid {
    uint64_t rows = 1;
    uint64_t columns = 1;
    bool operator==(const Grid&) const = default;
  };

  /// Neighbouring squares of the map that are equally full of wrong elements.
  struct Mark {
    Rect rect;
    float strength = 1;
  };

  /// What the marks depend on.
  struct MarksKey {
    uint64_t recording = 0;
    const CheckedResult* result = nullptr;
    Grid grid;
    Point scale;
    Point offset;
    Point size;
    bool operator==(const MarksKey&) const = default;
  };

  static Grid gridFor(const CheckedResult& result, Rect room);
  /// Sorts the wrong elements that are in view into squares. `lens` takes columns and rows to the screen.
  void placeMarks(const CheckedResult& result, Grid grid, const Lens& lens);
  std::optional<uint64_t> drawMap(Frame& frame, Rect room, const CheckedResult& result, uint64_t selected);

  Camera camera_;
  std::string shownArray_;  ///< The zoom lasts for as long as the array's name and size do.
  MarksKey marksFor_;
  std::vector<Mark> marks_;
};

}  // namespace warpwalk::ui

#pragma once

#include "ui/closeup/figure.hpp"
#include "ui/scene/whole_array.hpp"

namespace warpwalk::ui {

/// Small maps of the grid and of the buffers, which say where the block of a close-up is.
class LaunchMaps {
 public:
  /// There are no maps if the launch has only one block. Place them with one of the next two functions.
  LaunchMaps(const replay::BlockStudy& study, const std::set<std::string>& hiddenArrays);

  /// Takes the maps' room from the top of `room` if all are flat, and otherwise from its left.
  void placeBeside(Rect& room);
  /// Puts the maps into a corner that a figure leaves empty.
  void placeWithin(Rect corner);

  /// `closeUp` is the frame around the block. Returns the block that the pointer is over, if any.
  [[nodiscard]] std::optional<uint32_t> paint(const CloseScene& scene, WholeArray& pictures, Rect closeUp) const;

 private:
  struct Map {
    const replay::ArrayUse* use = nullptr;  ///< Null for the map of the grid.
    replay::ArrayForm form;
    Rect label;
    Rect area;

    /// `extent` is in the form of the buffer's use, which the map's need not be.
    [[nodiscard]] Rect rectOf(replay::Extent extent) const;
  };

  [[nodiscard]] Rect rectOfBlock(uint32_t block) const;
  void placeBars(Rect row);
  void placeInTable(Rect column, size_t columns);
  [[nodiscard]] Colour colourOf(const CloseScene& scene, const Map& map) const;
  void paintLabel(const CloseScene& scene, const Map& map) const;
  void paintBuffer(const CloseScene& scene, const Map& map) const;
  void paintImage(const CloseScene& scene, WholeArray& pictures, const Map& map) const;
  [[nodiscard]] std::optional<uint32_t> paintGrid(const CloseScene& scene, const Map& map, Rect closeUp) const;

  const replay::BlockStudy& study_;
  std::vector<Map> maps_;  ///< The grid's comes first.
  bool areBars_ = false;
};

}  // namespace warpwalk::ui

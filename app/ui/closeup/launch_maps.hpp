#pragma once

#include "ui/closeup/figure.hpp"

namespace warpwalk::ui {

/// Small maps of the grid and of the buffers, which say where the block of a close-up is. They are a row of bars above
/// it if all are flat, and otherwise stand at its left.
class LaunchMaps {
 public:
  /// Takes the maps' room from `room`. There are no maps if the block is all that there is, and uses all of each
  /// buffer.
  LaunchMaps(const replay::BlockStudy& study, const std::set<std::string>& hiddenArrays, Rect& room);

  /// `closeUp` is the frame around the block. Returns the block that the pointer is over, if any.
  [[nodiscard]] std::optional<uint32_t> paint(const CloseScene& scene, Rect closeUp) const;
  /// Returns the place of a block in the map of the grid, if there is that map.
  [[nodiscard]] std::optional<Rect> rectOfBlock(uint32_t block) const;

 private:
  struct Map {
    const replay::ArrayUse* use = nullptr;  ///< Null for the map of the grid.
    replay::ArrayForm form;
    Rect label;
    Rect area;

    [[nodiscard]] Rect rectOf(const replay::Extent& extent) const;
  };

  void placeBars(Rect row);
  void placeInTable(Rect column, size_t columns);
  [[nodiscard]] Colour colourOf(const CloseScene& scene, const Map& map) const;
  void paintLabel(const CloseScene& scene, const Map& map) const;
  void paintBuffer(const CloseScene& scene, const Map& map) const;
  [[nodiscard]] std::optional<uint32_t> paintGrid(const CloseScene& scene, const Map& map, Rect closeUp) const;

  const replay::BlockStudy& study_;
  std::vector<Map> maps_;  ///< The grid's comes first.
  bool areBars_ = false;
};

}  // namespace warpwalk::ui

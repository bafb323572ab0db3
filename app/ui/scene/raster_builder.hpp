#pragma once

#include "replay/pictures/image_shape.hpp"
#include "ui/scene/palette.hpp"
#include "ui/widgets/raster.hpp"

namespace warpwalk::ui {

/// An array's cells in rows and columns. A place in the grid is one cell, or one pixel of an image.
struct CellGrid {
  uint32_t columns = 1;
  uint32_t rows = 1;
  int64_t firstCell = 0;  ///< The cell in the top left corner. It is negative if the grid begins before the array.
  uint64_t rowCells = 1;  ///< The cells from one row to the next.
  uint32_t channels = 1;
  uint64_t channelCells = 1;  ///< The cells from one channel to the next.

  static CellGrid of(const replay::ImageShape& image) {
    return {image.width, image.height, 0, image.rowCells, image.channels, image.channelCells()};
  }
  auto operator<=>(const CellGrid&) const = default;
};

/// What a raster is made to show.
struct RasterSubject {
  replay::ArrayKey array;
  CellGrid grid;
  Shading shading = Shading::Marks;
  bool marksReads = false;  ///< Whether a picture of values has a state for each read too.
  // These are for Shading::Colours.
  double black = 0;
  double white = 1;
  bool translucent = false;

  auto operator<=>(const RasterSubject&) const = default;
};

/// A part of a grid, in squares that each take `binColumns` by `binRows` of its places.
struct RasterTile {
  uint32_t binColumns = 1;
  uint32_t binRows = 1;
  uint32_t firstColumn = 0;
  uint32_t endColumn = 0;
  uint32_t firstRow = 0;
  uint32_t endRow = 0;

  auto operator<=>(const RasterTile&) const = default;
};

/// Divides each step of a launch into moments, so that the blocks of one step can be shown to arrive one by one.
class Moments {
 public:
  explicit Moments(const replay::Replay& replay)
      : perStep_(std::min<uint32_t>(UINT32_MAX / (replay.timeline().lastStep() + 2), 256)) {}

  /// Returns the moment that is `part` of the way through a step, from 0 to 1.
  [[nodiscard]] uint32_t of(uint32_t step, double part = 0) const {
    return step * perStep_ + static_cast<uint32_t>(part * (perStep_ - 1));
  }

 private:
  uint32_t perStep_;
};

/// Returns the step at which a picture of values shows what the blocks that were not kept wrote to a buffer. It is the
/// step of the last write by the blocks before them. Returns kNone if all blocks were kept.
uint32_t stepOfUnkeptWrites(const replay::Replay& replay, replay::ArrayKey buffer);

/// Works out the history of each square of a tile. A square shows its latest access, or the mean of its values.
Raster buildRaster(const replay::Replay& replay, const Palette& palette, const RasterSubject& subject,
                   const RasterTile& tile, uint32_t unkeptStep);

}  // namespace warpwalk::ui

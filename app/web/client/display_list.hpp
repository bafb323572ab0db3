#pragma once

#include <bit>
#include <list>

#include "ui/widgets/surface.hpp"
#include "web/client/host.hpp"

namespace warpwalk::web {

/// One frame's drawing, as words that script/painter.ts plays on a canvas. Crossing into the script for each shape
/// would be slower.
class DisplayList {
 public:
  /// painter.ts has the same numbers, and says what follows each.
  enum class Op : uint8_t { Clip, Fill, Outline, Stroke, Triangle, Text, Image };

  /// Begins a frame.
  void clear();

  /// Adds words to the current layer. An Op and its operands may come in several calls.
  void add(auto... words) { (layers_[layer].push_back(wordOf(words)), ...); }
  void addRect(Op op, ui::Rect rect, auto... words) { add(op, rect.x, rect.y, rect.width, rect.height, words...); }
  /// Adds where these bytes are among the frame's texts.
  void addText(std::string_view text);
  /// Adds an id, a size and an address for a raster's pixels. They are worked out again only if the style has changed.
  void addPixels(const std::shared_ptr<const ui::Raster>& raster, const ui::RasterStyle& style);

  /// Has a painter of the script's draw the frame, with this many pixels for each unit.
  void paintWith(const val& painter, float scale) const;

  size_t layer = 0;  ///< A higher one lies above.
  static constexpr size_t kTopLayer = 7;

 private:
  struct Picture {
    std::shared_ptr<const ui::Raster> raster;
    ui::RasterStyle style;
    uint32_t id = 0;
    std::vector<ui::Colour> pixels;
    bool isInFrame = true;
  };

  static uint32_t wordOf(float number) { return std::bit_cast<uint32_t>(number); }
  static uint32_t wordOf(uint32_t number) { return number; }
  static uint32_t wordOf(Op op) { return static_cast<uint32_t>(op); }

  std::array<std::vector<uint32_t>, kTopLayer + 1> layers_;
  std::string texts_;
  std::list<Picture> pictures_;
  uint32_t picturesMade_ = 0;
};

}  // namespace warpwalk::web

#pragma once

#include <functional>
#include <vector>

#include "base/basics.hpp"
#include "ui/widgets/geometry.hpp"

namespace warpwalk::ui {

/// Places boxes from left to right, and wraps them into rows. The gap between rows is half of that between boxes.
class Flow {
 public:
  Flow(float width, float gap, uint32_t mostAcross = kNone) : width_(width), gap_(gap), mostAcross_(mostAcross) {}

  /// Adds a box. `move` is called with the position of its corner once its row is complete.
  void add(Point size, std::function<void(Point)> move) {
    if (!row_.empty() && (x_ + size.x > width_ || row_.size() == mostAcross_)) endRow();
    row_.emplace_back(x_, std::move(move));
    x_ += size.x + gap_;
    rowHeight_ = std::max(rowHeight_, size.y);
  }

  /// Completes the last row, and returns the size of all the rows together.
  Point finish() {
    if (!row_.empty()) endRow();
    return {widest_, std::max(y_ - gap_ / 2, 0.0F)};
  }

  [[nodiscard]] bool hasWrapped() const { return y_ > 0; }

  bool centres = true;  ///< Whether each row is centred in the width.

 private:
  struct Box {
    float x = 0;
    std::function<void(Point)> move;
  };

  void endRow() {
    const float used = x_ - gap_;
    const float margin = centres ? std::max(width_ - used, 0.0F) / 2 : 0;
    for (const Box& box : row_) box.move({box.x + margin, y_});

    widest_ = std::max(widest_, used);
    y_ += rowHeight_ + gap_ / 2;
    x_ = 0;
    rowHeight_ = 0;
    row_.clear();
  }

  float width_;
  float gap_;
  uint32_t mostAcross_;
  std::vector<Box> row_;
  float x_ = 0;
  float y_ = 0;
  float rowHeight_ = 0;
  float widest_ = 0;
};

}  // namespace warpwalk::ui

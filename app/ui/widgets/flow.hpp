#pragma once

#include <functional>
#include <vector>

#include "base/basics.hpp"
#include "ui/widgets/geometry.hpp"

namespace warpwalk::ui {

/// Places boxes left to right, wrapping, with each row centred.
class Flow {
 public:
  Flow(float width, float gap, uint32_t mostAcross = kNone) : width_(width), gap_(gap), mostAcross_(mostAcross) {}

  /// `move` is told the box's place once its row is complete.
  void add(Point size, std::function<void(Point)> move) {
    if (!row_.empty() && (x_ + size.x > width_ || row_.size() == mostAcross_)) endRow();
    row_.emplace_back(x_, std::move(move));
    x_ += size.x + gap_;
    rowHeight_ = std::max(rowHeight_, size.y);
  }

  /// Returns the size of it all.
  Point finish() {
    if (!row_.empty()) endRow();
    return {widest_, std::max(y_ - gap_ / 2, 0.0F)};
  }

  [[nodiscard]] bool hasWrapped() const { return y_ > 0; }

  bool centres = true;

 private:
  void endRow() {
    const float used = x_ - gap_;
    for (const auto& [x, move] : row_) move({x + (centres ? std::max(width_ - used, 0.0F) / 2 : 0), y_});
    widest_ = std::max(widest_, used);
    y_ += rowHeight_ + gap_ / 2;
    x_ = rowHeight_ = 0;
    row_.clear();
  }

  float width_;
  float gap_;
  uint32_t mostAcross_;
  std::vector<std::pair<float, std::function<void(Point)>>> row_;
  float x_ = 0;
  float y_ = 0;
  float rowHeight_ = 0;
  float widest_ = 0;
};

}  // namespace warpwalk::ui

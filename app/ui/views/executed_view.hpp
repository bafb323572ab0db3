#pragma once

#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// Which multiprocessor ran each block, and in what order the blocks began.
class ExecutedView {
 public:
  void draw(Frame& frame, Rect controls, Rect room);

 private:
  void prepare(const LaunchRecord& record);
  /// As many as fit into the row, and then the number of the rest.
  void drawBlocks(Frame& frame, std::span<const uint32_t> blocks, Rect row) const;
  void drawMultiprocessors(Frame& frame, Rect room) const;
  void paintOrder(const Canvas& canvas, Rect room) const;

  uint64_t version_ = 0;
  std::vector<uint32_t> begun_;  ///< The blocks, in that order.
  std::vector<uint32_t> ended_;
  std::vector<uint32_t> places_;                                             ///< By block: where it is in `begun_`.
  std::vector<std::pair<uint32_t, std::vector<uint32_t>>> multiprocessors_;  ///< Each with its part of `begun_`.
};

}  // namespace warpwalk::ui

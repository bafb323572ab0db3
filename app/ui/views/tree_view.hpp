#pragma once

#include "ui/scene/tree_layout.hpp"
#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// How one result was made.
class TreeView {
 public:
  void draw(Frame& frame, Rect room);

  Camera camera;

 private:
  void drawTree(Frame& frame, const replay::ValueTree& tree, Rect room);

  std::optional<TreeLayout> layout_;
  std::tuple<uint64_t, Subject, float> laidOutFor_;
  std::string summary_;
};

}  // namespace warpwalk::ui

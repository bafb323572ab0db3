#pragma once

#include "ui/scene_view.hpp"

namespace warpwalk::ui {

/// The pinned run and the current one, side by side above their costs.
class CompareView {
 public:
  void draw(Frame& frame, Rect controls, Rect room);

 private:
  struct Side {
    void draw(Frame& frame, std::string_view title, Rect room);

    SceneView scene;
    std::string sentence;
    std::pair<uint64_t, uint32_t> sentenceFor;  ///< The version and the step.
  };

  Side pinned_;
  Side current_;
};

}  // namespace warpwalk::ui

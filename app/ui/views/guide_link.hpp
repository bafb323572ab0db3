#pragma once

#include <functional>

#include "ui/state/walk.hpp"

namespace warpwalk::ui {

/// The three things that views need of the Guide. The Guide itself leads to the whole session, so no view gets it.
struct GuideLink {
  /// Whether a prediction is being asked. While it is, whatever would give the answer away must be hidden.
  std::function<bool()> asking;
  /// Takes a click in the picture as the answer to the prediction.
  std::function<void(const Selection&)> answer;
  /// Saves that an exercise was marked, and whether it passed.
  std::function<void(bool)> noteMarks;
};

}  // namespace warpwalk::ui

#pragma once

#include "ui/views/frame.hpp"

// A whole program's terminal: its output, its input, and starting and stopping it.
namespace warpwalk::ui {

/// As a terminal would show it, without its colours.
std::string printable(std::string_view output);

/// What the program has printed, while it runs and afterwards.
class OutputPanel {
 public:
  void draw(Frame& frame, Rect rect);

 private:
  std::pair<uint64_t, float> laidOutFor_;  ///< The version and the width.
  std::string text_;
  std::vector<std::string_view> rows_;
};

/// In place of the transport bar: how the run is going or went, and its controls.
void drawRunBar(Frame& frame, Rect rect);

}  // namespace warpwalk::ui

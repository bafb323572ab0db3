#pragma once

#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// A whole program's allocations, copies and launches, in order.
class ProgramView {
 public:
  void draw(Frame& frame, Rect rect);

 private:
  void drawCall(Frame& frame, const HostCall& call, size_t index, Rect row) const;

  uint64_t version_ = 0;
  std::map<std::string, std::vector<std::string>> lines_;  ///< By file.
};

/// Above a launch's picture: where the program made it, and the way to the others.
void drawHostedLaunch(Frame& frame, Rect row);
/// In place of the picture of a launch whose steps were not kept.
void drawUnkeptLaunch(Frame& frame, Rect room);

}  // namespace warpwalk::ui

#pragma once

#include "lesson/views.hpp"
#include "protocol/request.hpp"

namespace warpwalk::protocol {

/// What `warpwalk` asks of `warpwalk-gui`: a window, or with an `output`, one picture.
struct WindowJob {
  Request request;  ///< With no target, the window opens where it was left.
  std::string output;
  uint32_t launch = 0;  ///< kNone for the last,
  uint32_t step = 0;    ///< and likewise.
  std::string view{lesson::kViewNames[0]};
  std::string colour{lesson::kColourNames[0]};
  std::string thread;  ///< The selection, as `explain` takes it.
  std::string element;
  std::string variable;  ///< Shown on every thread.
  bool oneBlockAtATime = false;
  uint32_t stop = 0;     ///< Of the tour, from 1, in place of all that.
  uint32_t finding = 0;  ///< From 1, in place of the launch, the step and the selection.
  uint32_t width = 1600;
  uint32_t height = 900;
  bool light = false;  ///< With neither, the window takes the saved theme.
  bool dark = false;
  bool presents = false;
  std::string card;    ///< For occupancy.
  std::string blocks;  ///< To sweep, as `pointsOf` takes them.
  std::string grids;
  std::string pinned;  ///< A recording to compare with.
  std::string gutter;  ///< Empty leaves it to the view.

  bool operator==(const WindowJob&) const = default;
};

/// "1600x900". Throws an Error for anything that cannot be drawn.
std::pair<uint32_t, uint32_t> parsePictureSize(std::string_view text);

std::string toJson(const WindowJob& job);
/// Throws an Error for text that toJson did not write.
WindowJob windowJobFromJson(std::string_view text);

}  // namespace warpwalk::protocol

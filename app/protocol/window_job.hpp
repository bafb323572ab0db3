#pragma once

#include "lesson/views.hpp"
#include "protocol/panes.hpp"
#include "protocol/request.hpp"
#include "protocol/sweep.hpp"

namespace warpwalk::protocol {

enum class ThemeChoice : uint8_t { Dark, Light };

/// How far a picture is zoomed in, and on what. It does not depend on the window's size.
struct Zoom {
  float factor = 1;
  /// The point of the picture that is in the middle of the view, as fractions of its width and its height.
  float x = 0.5F;
  float y = 0.5F;

  bool operator==(const Zoom&) const = default;
};

/// What `warpwalk` asks of `warpwalk-gui`: a window, or with an `output`, one picture. Playlists and the window's saved
/// place use it too, to say where in a run they are.
struct WindowJob {
  Request request;                    ///< With no target, the window opens where it was left.
  std::optional<std::string> output;  ///< The path of the file to write.

  // Where in the run.
  uint32_t launch = 0;  ///< kNone means the last launch.
  uint32_t step = 0;    ///< kNone means the last step.
  lesson::ViewKind view = lesson::ViewKind::Threads;
  bool prefersTimeline = false;  ///< Nothing chose a picture to render, so a whole program gets its timeline.
  lesson::Colouring colour = lesson::Colouring::Block;
  std::optional<std::string> thread;    ///< The selected thread, as `explain` takes it.
  std::optional<std::string> element;   ///< The selected element, as `explain` takes it.
  std::optional<std::string> variable;  ///< A variable to show on every thread.
  bool oneBlockAtATime = false;
  uint32_t stop = 0;     ///< A stop of the tour, from 1. Unless it is 0, it replaces everything above.
  uint32_t finding = 0;  ///< A finding, from 1. Unless it is 0, it replaces the launch, the step and the selection.

  /// From --small: the launch to make small once the request has run. All of the above is then about the stand-in.
  std::optional<Focus> madeSmall;

  // How it looks.
  uint32_t width = 1600;
  uint32_t height = 900;
  std::optional<ThemeChoice> theme;  ///< Without one, the window takes the saved theme and a picture the dark one.
  bool presents = false;             ///< Uses the layout for a projector.
  Panes panes;

  // For particular views.
  std::optional<std::string> card;  ///< The card whose occupancy is shown.
  SweepLists swept;
  std::optional<std::string> pinned;     ///< The path of a recording to compare with.
  std::optional<lesson::Gutter> gutter;  ///< Without one, the view chooses.

  // For the close-up of one block or one warp.
  std::optional<lesson::Distance> distance;  ///< Without one, it follows from the launch's size.
  std::optional<std::string> closeUp;        ///< A thread of the block and the warp to show, as `explain` takes it.
  bool prefersRounds = false;                ///< Nothing chose a view, so a kernel that works in rounds gets those.
  std::vector<std::string> hiddenArrays;     ///< The names of the arrays to leave out of the picture.

  // For a stop of a playlist.
  Zoom zoom;
  std::optional<uint32_t> pinnedLaunch;  ///< The launch of `pinned` to compare with. Without one, it is `launch`.

  bool operator==(const WindowJob&) const = default;
};

/// Reads a width and a height from text such as "1600x900". Throws an Error for a size that cannot be drawn.
std::pair<uint32_t, uint32_t> parsePictureSize(std::string_view text);

/// The form in which a job is passed to `warpwalk-gui`, and stored.
std::string toJson(const WindowJob& job);
/// Throws an Error for text that toJson did not write.
WindowJob windowJobFromJson(std::string_view text);

}  // namespace warpwalk::protocol

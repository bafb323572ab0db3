#include "desktop/stills.hpp"

#include <fmt/format.h>

#include <thread>

#include "base/error.hpp"
#include "ui/widgets/svg_surface.hpp"

namespace warpwalk::ui {
namespace {

/// Panels learn their sizes in one frame, and scroll in the next.
constexpr int kFramesToSettle = 4;

}  // namespace

void Stills::draw(Surface& surface, float seconds) {
  window_.drawStill(surface, pixels_, seconds);
  if (held != nullptr && held != session_.comparison.leaderOf(session_.walk).sharedRecording()) {
    fail("the code changed while its steps were being drawn");
  }
}

bool Stills::settle(Surface& surface) {
  if (!host_.progress(done)) return false;
  int quietFrames = 0;
  while (quietFrames < kFramesToSettle) {
    if (session_.busy()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (session_.busy() && !host_.progress(done)) return false;
    draw(surface, 1);
    quietFrames = window_.unfinished() ? 0 : quietFrames + 1;
  }
  return true;
}

std::optional<exporting::Image> Stills::image() {
  if (!settle(host_.surface)) return std::nullopt;
  return host_.capture(pixels_);
}

exporting::Image Stills::imageInMotion() {
  draw(host_.surface, 0);
  return host_.capture(pixels_);
}

std::optional<std::string> Stills::file(ExportFormat format) {
  if (format != ExportFormat::Svg) {
    const auto picture = image();
    return picture ? std::optional(exporting::pngOf(*picture)) : std::nullopt;
  }

  // The panels are scrolled on the window's own surface first, so that the picture shows what a PNG would.
  if (!settle()) return std::nullopt;
  SvgSurface vectors(host_.surface, host_.surface.scrollOffsets());
  if (!settle(vectors)) return std::nullopt;
  return vectors.svg();
}

}  // namespace warpwalk::ui

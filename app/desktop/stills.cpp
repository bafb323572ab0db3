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

void Stills::draw(Surface& surface, MainWindow::Content content, float seconds) {
  window_.drawStill(surface, pixels_, content, seconds);
  if (held != nullptr && held != session_.comparison.leaderOf(session_.walk).sharedRecording()) {
    fail("the code changed while its steps were being drawn");
  }
}

bool Stills::settle(Surface& surface, MainWindow::Content content) {
  if (!host_.progress(done)) return false;
  int quietFrames = 0;
  while (quietFrames < kFramesToSettle) {
    if (session_.busy()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (session_.busy() && !host_.progress(done)) return false;
    draw(surface, content, 1);
    quietFrames = window_.unfinished() ? 0 : quietFrames + 1;
  }
  return true;
}

std::optional<exporting::Image> Stills::image(MainWindow::Content content) {
  if (!settle(host_.surface, content)) return std::nullopt;
  return host_.capture(pixels_);
}

exporting::Image Stills::imageInMotion() {
  draw(host_.surface, MainWindow::Content::All, 0);
  return host_.capture(pixels_);
}

std::optional<std::string> Stills::file(ExportFormat format) {
  if (format != ExportFormat::Svg) {
    const auto picture = image(MainWindow::Content::All);
    return picture ? std::optional(exporting::pngOf(*picture)) : std::nullopt;
  }

  // The panels are scrolled on the window's own surface first, so that the picture shows what a PNG would.
  if (!settle()) return std::nullopt;
  SvgSurface vectors(host_.surface, host_.surface.scrollOffsets());
  if (!settle(vectors, MainWindow::Content::All)) return std::nullopt;
  return vectors.svg();
}

std::optional<exporting::Page::Slide> Stills::slide(size_t firstSource) {
  const auto picture = image(MainWindow::Content::Picture);
  if (!picture) return std::nullopt;
  exporting::Page::Slide slide{.png = exporting::smallPngOf(*picture), .source = firstSource};
  Walk& walk = session_.comparison.leaderOf(session_.walk);
  if (walk.replay() == nullptr || session_.runs.showsProgram()) return slide;

  const Recording& recording = *walk.recording();
  const std::string launch =
      recording.launches.size() > 1 ? fmt::format("launch {}, ", walk.replay()->launchIndex()) : "";
  slide.counter = fmt::format("{}step {} of {}", launch, walk.step(), walk.playback.lastStep());
  slide.sentence = walk.sentence();

  const HostPlace place = walk.replay()->siteOf(walk.step()) != nullptr ? walk.placeInSource() : HostPlace{};
  const auto source = std::ranges::find(recording.sources, place.file, &SourceFile::name);
  if (source != recording.sources.end()) {
    slide.source += source - recording.sources.begin();
    slide.line = place.line;
  }
  return slide;
}

}  // namespace warpwalk::ui

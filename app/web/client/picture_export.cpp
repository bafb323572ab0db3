#include "web/client/picture_export.hpp"

#include "base/text.hpp"
#include "lesson/users_file.hpp"
#include "ui/widgets/svg_surface.hpp"

namespace warpwalk::web {
namespace {

/// Panels learn their sizes in one frame, and scroll and glide in the next few.
void drawAtRest(ui::MainWindow& window, ui::Surface& surface, ui::Point pixels) {
  constexpr int kFrames = 8;
  for (int frame = 0; frame < kFrames; ++frame) window.drawStill(surface, pixels, 1);
}

std::string pictureOf(const ui::ExportRequest& wish, ui::MainWindow& window, CanvasSurface& surface) {
  drawAtRest(window, surface, wish.pixels);
  if (wish.format() == ui::ExportFormat::Svg) {
    ui::SvgSurface vectors(surface, surface.scrollOffsets());
    drawAtRest(window, vectors, wish.pixels);
    return vectors.svg();
  }

  const val painter = host().call<val>("painterOfFile", wish.pixels.x, wish.pixels.y);
  surface.paintWith(painter);
  return bytesOf(painter.call<val>("png"));
}

}  // namespace

void exportPicture(const ui::ExportRequest& wish, ui::MainWindow& window, CanvasSurface& surface) {
  // A picture has the desktop's layout, whatever the browser's zoom is.
  const std::optional<float> pixelsPerUnit = std::exchange(window.pixelsPerUnit, std::nullopt);
  try {
    lesson::saveUsersFile(wish.path, pictureOf(wish, window, surface));
    window.dialogs().tell("Exported " + wish.path.filename().string(), window.dialogs().whereIs(wish.path));
  } catch (const std::runtime_error& error) {
    window.dialogs().tell("It was not exported", capitalised(error.what()) + ".");
  }
  window.pixelsPerUnit = pixelsPerUnit;
}

}  // namespace warpwalk::web

#pragma once

#include "desktop/imgui_surface.hpp"
#include "export/image.hpp"
#include "ui/panels/main_window.hpp"

namespace warpwalk::ui {

/// What an export draws with, and whom it reports to.
struct ExportHost {
  ImGuiSurface& surface;
  /// Renders the surface's latest frame at this size. An export to SVG never calls it.
  std::function<exporting::Image(Point)> capture;
  /// Is told the share that is done, and returns false to give up.
  std::function<bool(float)> progress;
};

/// Writes what the window shows as a PNG or SVG file or an HTML page, or its steps up to `lastStep` as a GIF, and
/// leaves the window where it was. Returns a sentence about the file, or nothing if it gave up. Throws an Error if it
/// cannot. A wish for all of a playlist's stops is met in another session, which leaves this one's work alone.
std::optional<std::string> exportTo(const ExportRequest& wish, uint32_t lastStep, MainWindow& window, Session& session,
                                    const ExportHost& host);

}  // namespace warpwalk::ui

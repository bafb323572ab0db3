#pragma once

#include "ui/panels/main_window.hpp"
#include "web/client/canvas_surface.hpp"

namespace warpwalk::web {

/// Saves what the window shows as a PNG or an SVG file, and tells the user how that went.
void exportPicture(const ui::ExportRequest& wish, ui::MainWindow& window, CanvasSurface& surface);

}  // namespace warpwalk::web

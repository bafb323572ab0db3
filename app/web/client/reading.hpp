#pragma once

#include "ui/panels/main_window.hpp"
#include "web/client/canvas_surface.hpp"

namespace warpwalk::web {

/// Returns what the latest frame says, for screen readers, as the JSON of script/reader.ts's `Reading`. It gives away
/// no answer to a prediction.
std::string readingOf(ui::Session& session, ui::MainWindow& window, const CanvasSurface& surface);

}  // namespace warpwalk::web

#pragma once

#include "desktop/graphics_host.hpp"
#include "ui/panels/main_window.hpp"

namespace warpwalk::ui {

/// Told the share that is done. Returns false to give up.
using ExportProgress = std::function<bool(float)>;

/// Writes what the window shows as a PNG file, or its steps up to `lastStep` as a GIF or an HTML page, and leaves the
/// window where it was. Returns a sentence about the file, or nothing if it gave up. Throws an Error if it cannot.
std::optional<std::string> exportTo(const ExportWish& wish, uint32_t lastStep, MainWindow& window, Session& session,
                                    const ExportProgress& progress);

}  // namespace warpwalk::ui

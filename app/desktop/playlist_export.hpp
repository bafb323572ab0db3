#pragma once

#include "desktop/exporter.hpp"

namespace warpwalk::ui {

/// Goes through all the stops of the session's playlist, and writes them as one GIF or HTML page, or as numbered PNG or
/// SVG files. A whole program is not run. Returns sentences about the files, or nothing if it gave up. Throws an Error
/// if it cannot. Nothing is written until every stop has been drawn.
///
/// It replaces the editor's text without asking, so the session must be one that the user does not work in.
std::optional<std::string> exportPlaylist(const ExportRequest& wish, MainWindow& window, Session& session,
                                          const ExportHost& host);

}  // namespace warpwalk::ui

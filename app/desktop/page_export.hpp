#pragma once

#include "ui/panels/main_window.hpp"
#include "web/recorded_playlist.hpp"

namespace warpwalk::ui {

/// Collects the places that a window shows, and makes one HTML file with the viewer and their recordings.
class PageExport {
 public:
  explicit PageExport(const std::string& title) : playlist_(title) {}

  /// Adds the session's place as a stop. A sweep or the occupancy goes along if it is in view.
  void addShownPlace(Session& session, const std::string& caption);
  /// The page takes the window's theme and layout. Throws an Error if the viewer has not been built.
  [[nodiscard]] std::string html(const MainWindow& window) const;

 private:
  web::RecordedPlaylist playlist_;
};

}  // namespace warpwalk::ui

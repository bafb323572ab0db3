#pragma once

#include "desktop/exporter.hpp"

namespace warpwalk::ui {

/// Draws what a window shows as finished pictures, for one export. Whatever returns nothing or false does so because
/// the user has cancelled.
class Stills {
 public:
  Stills(MainWindow& window, Session& session, const ExportHost& host, Point pixels)
      : window_(window), session_(session), host_(host), pixels_(pixels) {}

  /// Draws frames until the picture is complete and at rest.
  bool settle() { return settle(host_.surface); }
  /// Returns the picture once it is at rest.
  std::optional<exporting::Image> image();
  /// Returns the picture as it is now, in the middle of an animation.
  exporting::Image imageInMotion();
  /// Returns the bytes of a PNG or an SVG file.
  std::optional<std::string> file(ExportFormat format);

  float done = 0;  ///< The share of the export that is done.
  /// If not null, drawing throws an Error once the window shows another recording. That happens when another program
  /// saves the source.
  std::shared_ptr<const Recording> held;

 private:
  void draw(Surface& surface, float seconds);
  bool settle(Surface& surface);

  MainWindow& window_;
  Session& session_;
  const ExportHost& host_;
  Point pixels_;
};

}  // namespace warpwalk::ui

#pragma once

#include "ui/state/navigator.hpp"
#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// Says why the latest run failed, and offers fields for the constants that the code lacks.
class ErrorPanel {
 public:
  /// `defineMissingNames` is called when the user accepts the values in those fields.
  ErrorPanel(const Target& target, RunControl& runs, Navigator& navigator, std::function<void()> defineMissingNames)
      : target_(target), runs_(runs), navigator_(navigator), defineMissingNames_(std::move(defineMissingNames)) {}

  void draw(Frame& frame, Rect rect) const;

 private:
  void drawMissingNames(Frame& frame, Rect& room) const;
  void drawTitleAndButtons(const Canvas& canvas, Rect row) const;

  const Target& target_;
  RunControl& runs_;
  Navigator& navigator_;
  std::function<void()> defineMissingNames_;
};

}  // namespace warpwalk::ui

#pragma once

#include "ui/panels.hpp"

namespace warpwalk::ui {

/// Arranges the panels and takes the keyboard. It needs an ImGui context, but no window and no OpenGL.
class MainWindow {
 public:
  MainWindow(Session& session, bool light) : session_(session), canvas_(themeOf(light)) {}

  /// One whole ImGui frame, ready to be rendered. `pixels` is the size of what it will be rendered to.
  void drawFrame(Point pixels, float seconds, FrameLog* log = nullptr);
  /// Whether the next frame will differ even without input.
  [[nodiscard]] bool animating() const {
    return session_.playback.moving() || session_.running() || topBar_.hasKeyboard();
  }
  /// Whether input has come that no frame has seen yet.
  [[nodiscard]] static bool inputPending();
  [[nodiscard]] const Highlight& highlight() const { return highlight_; }
  [[nodiscard]] std::string title() const;

 private:
  void takeKeys();
  void updateHighlight();
  void drawPanels(Rect room);

  Session& session_;
  Canvas canvas_;
  TopBar topBar_;
  SourcePanel source_;
  SceneView scene_;
  TransportBar transport_;
  Hover hover_;
  Highlight highlight_;
  std::tuple<uint64_t, Hover, uint32_t> highlightFor_;
};

}  // namespace warpwalk::ui

#pragma once

#include "ui/inspector.hpp"
#include "ui/lesson_panel.hpp"
#include "ui/panels.hpp"
#include "ui/source_panel.hpp"
#include "ui/stage.hpp"

namespace warpwalk::ui {

/// Arranges the panels and takes the keyboard. It needs an ImGui context, but no window and no OpenGL.
class MainWindow {
 public:
  MainWindow(Session& session, bool light)
      : session_(session), canvas_(themeOf(light)), dialogs_(session), guide_(session) {}

  /// One whole ImGui frame, ready to be rendered. `pixels` is the size of what it will be rendered to.
  void drawFrame(Point pixels, float seconds, FrameLog* log = nullptr);
  /// Whether something is still being worked out for the picture, or gliding into place.
  [[nodiscard]] bool unfinished() const { return session_.busy() || unsettled_; }
  /// Whether the next frame will differ even without input.
  [[nodiscard]] bool animating() const {
    return unfinished() || session_.comparison.leaderOf(session_.walk).playback.moving() || fields_.hasKeyboard();
  }
  /// Whether input has come that no frame has seen yet.
  [[nodiscard]] static bool inputPending();
  [[nodiscard]] const Highlight& highlight() const { return highlight_; }
  Guide& guide() { return guide_; }
  [[nodiscard]] std::string title() const;

 private:
  void takeFileKeys();
  void takeKeys();
  void updateHighlight();
  void drawLeftColumn(Frame& frame, Rect room);
  void drawProgram(Frame& frame, Rect room, Rect bar);
  void drawPanels(Frame& frame, Rect room);

  Session& session_;
  Canvas canvas_;
  Fields fields_;
  Dialogs dialogs_;
  Guide guide_;
  LessonMenu lessons_;
  LessonPanel lesson_;
  SourcePanel source_;
  Stage stage_;
  Inspector inspector_;
  OutputPanel output_;
  TransportBar transport_;
  bool showsArguments_ = false;
  bool unsettled_ = false;
  Hover hover_;
  std::optional<Point> pointerAtPrediction_;
  Highlight highlight_;
  std::tuple<uint64_t, Hover, uint32_t> highlightFor_;
};

}  // namespace warpwalk::ui

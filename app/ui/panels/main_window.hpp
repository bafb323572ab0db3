#pragma once

#include "ui/panels/inspector.hpp"
#include "ui/panels/lesson_panel.hpp"
#include "ui/panels/panels.hpp"
#include "ui/panels/source_panel.hpp"
#include "ui/storage/settings.hpp"
#include "ui/views/program_console.hpp"
#include "ui/views/stage.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {

/// Arranges the panels and takes the keyboard. Each frame may go to another surface.
class MainWindow {
 public:
  enum class Content : uint8_t { All, Picture };

  MainWindow(Session& session, Settings chosen)
      : settings(chosen), session_(session), dialogs_(session), guide_(session), lessons_(dialogs_) {}

  /// Draws one whole frame, and obeys the surface's input. `pixels` is the size of the surface.
  void drawFrame(Surface& surface, Point pixels, float seconds, FrameLog* log = nullptr);
  /// Draws a frame for an export, which takes no input, and has no dialog and no hint.
  void drawStill(Surface& surface, Point pixels, Content content, float seconds);
  /// Draws a progress bar in place of the window while it exports. Returns false once the user cancels.
  bool drawProgress(Surface& surface, Point pixels, std::string_view words, float share);
  /// Why the stop or the view that is shown could not be worked out.
  [[nodiscard]] std::string mistake() const;
  /// Whether something is still being worked out for the picture, or gliding into place.
  [[nodiscard]] bool unfinished() const { return session_.busy() || unsettled_; }
  /// Whether the next frame will differ even without input.
  [[nodiscard]] bool animating() const {
    return unfinished() || session_.comparison.leaderOf(session_.walk).playback.moving() || fields_.hasKeyboard();
  }
  [[nodiscard]] const Highlight& highlight() const { return highlight_; }
  [[nodiscard]] bool isZoomed() const { return stage_.isZoomed(session_); }
  [[nodiscard]] const Stage& stage() const { return stage_; }
  Guide& guide() { return guide_; }
  Dialogs& dialogs() { return dialogs_; }
  [[nodiscard]] std::string title() const;

  Settings settings;
  bool presenting = false;

 private:
  /// Scales the layout so that `smallest` fits into the setup's pixels.
  void beginFrame(Surface& surface, FrameSetup setup, Point smallest);
  void drawContent(Content content, float seconds, bool live);
  [[nodiscard]] Point smallestSize() const;
  void addStop();
  Menu viewMenu();
  void drawHint(Rect rect);
  void takeWindowKeys(const Input& input);
  void takeCommandKeys(const Input& input);
  void takePlainKeys(const Input& input);
  void takeLaunchKeys(const Input& input);
  void updateHighlight();
  void drawLeftColumn(Frame& frame, Rect room);
  void drawProgram(Frame& frame, Rect room, Rect bar);
  void drawSidePanels(Frame& frame, Rect room, bool clean);
  void drawPanels(Frame& frame, Rect room, bool live);

  Session& session_;
  Canvas canvas_;
  Fields fields_;
  Dialogs dialogs_;
  Guide guide_;
  LessonMenu lessons_;
  LessonPanel lesson_;
  KernelList kernels_;
  SourcePanel source_;
  Stage stage_;
  Inspector inspector_;
  OutputPanel output_;
  bool showsArguments_ = false;
  bool unsettled_ = false;
  Hover hover_;
  std::optional<Point> pointerAtPrediction_;
  Highlight highlight_;
  std::tuple<uint64_t, Hover, uint32_t> highlightFor_;
};

}  // namespace warpwalk::ui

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

/// Arranges the panels and takes the keyboard. It needs an ImGui context, but no window and no OpenGL.
class MainWindow {
 public:
  enum class Content : uint8_t { All, Picture };

  MainWindow(Session& session, Settings chosen)
      : settings(chosen), session_(session), canvas_(themeOf(chosen.light)), dialogs_(session), guide_(session) {}

  /// One whole ImGui frame, ready to be rendered. `pixels` is the size of what it will be rendered to.
  void drawFrame(Point pixels, float seconds, FrameLog* log = nullptr);
  /// The same for an export: it takes no input, and has no dialog and no hint.
  void drawStill(Point pixels, Content content, float seconds);
  /// In place of the window while it exports. Returns false once the user cancels.
  bool drawProgress(Point pixels, std::string_view words, float share);
  /// Why the stop or the view that is shown could not be worked out.
  [[nodiscard]] std::string mistake() const;
  /// Whether something is still being worked out for the picture, or gliding into place.
  [[nodiscard]] bool unfinished() const { return session_.busy() || unsettled_; }
  /// Whether the next frame will differ even without input.
  [[nodiscard]] bool animating() const {
    return unfinished() || session_.comparison.leaderOf(session_.walk).playback.moving() || fields_.hasKeyboard();
  }
  /// Whether input has come that no frame has seen yet.
  [[nodiscard]] static bool inputPending();
  [[nodiscard]] const Highlight& highlight() const { return highlight_; }
  [[nodiscard]] bool isZoomed() { return stage_.isZoomed(session_.walk.view); }
  Guide& guide() { return guide_; }
  Dialogs& dialogs() { return dialogs_; }
  [[nodiscard]] std::string title() const;

  Settings settings;
  bool presenting = false;

 private:
  /// Returns the whole window.
  Rect beginFrame(Point pixels, Point smallest, float seconds);
  void drawContent(Content content, Rect window, float seconds, bool live);
  [[nodiscard]] Point smallestSize() const;
  void addStop();
  std::vector<MenuItem> viewItems();
  void drawHint(Rect rect);
  void takeWindowKeys();
  void takeFileKeys();
  void takeKeys();
  void updateHighlight();
  void drawLeftColumn(Frame& frame, Rect room);
  void drawProgram(Frame& frame, Rect room, Rect bar);
  void drawPanels(Frame& frame, Rect room, bool live);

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
  bool showsArguments_ = false;
  bool unsettled_ = false;
  Hover hover_;
  std::optional<Point> pointerAtPrediction_;
  Highlight highlight_;
  std::tuple<uint64_t, Hover, uint32_t> highlightFor_;
};

}  // namespace warpwalk::ui

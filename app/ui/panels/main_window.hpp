#pragma once

#include "base/platform.hpp"
#include "ui/panels/arguments_panel.hpp"
#include "ui/panels/inspector/inspector.hpp"
#include "ui/panels/lesson_panel.hpp"
#include "ui/panels/pane_controls.hpp"
#include "ui/panels/panels.hpp"
#include "ui/panels/presentation.hpp"
#include "ui/panels/source_panel.hpp"
#include "ui/storage/settings.hpp"
#include "ui/views/error_panel.hpp"
#include "ui/views/guide_link.hpp"
#include "ui/views/program/program_console.hpp"
#include "ui/views/stage.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {

/// Arranges the panels and takes the keyboard. Each frame may go to another surface.
class MainWindow {
 public:
  /// Hands each panel the parts of the session that it uses.
  MainWindow(Session& session, Settings chosen);
  MainWindow(const MainWindow&) = delete;
  MainWindow& operator=(const MainWindow&) = delete;

  /// Draws one whole frame, and obeys the surface's input. `pixels` is the size of the surface.
  void drawFrame(Surface& surface, Point pixels, float seconds, FrameLog* log = nullptr);
  /// Draws a frame for an export, which takes no input, and has no dialog and no hint.
  void drawStill(Surface& surface, Point pixels, float seconds);
  /// Draws a progress bar in place of the window while it exports. Returns false once the user cancels.
  bool drawProgress(Surface& surface, Point pixels, std::string_view words, float share);
  /// Why the stop or the view that is shown could not be worked out. Empty if it could.
  [[nodiscard]] std::string mistake() const;
  /// Whether something is still being worked out for the picture, or gliding into place.
  [[nodiscard]] bool unfinished() const { return session_.busy() || unsettled_; }
  /// Whether the next frame will differ even without input.
  [[nodiscard]] bool animating() const {
    const bool cursorBlinks = fields_.hasKeyboard() && !kInBrowser;
    return unfinished() || session_.comparison.leaderOf(session_.walk).playback.moving() || cursorBlinks;
  }
  /// Whether a run has been going for a while, and nothing but its progress will change without input.
  [[nodiscard]] bool onlyAwaitsRun() const {
    constexpr float kSecondsOfQuickRun = 0.1F;
    const bool moves =
        unsettled_ || session_.walk.busy() || session_.comparison.leaderOf(session_.walk).playback.moving();
    return session_.runs.secondsRunning() > kSecondsOfQuickRun && !moves;
  }
  [[nodiscard]] const Highlight& highlight() const { return highlight_; }
  [[nodiscard]] bool isZoomed() const { return stage_.isZoomed(); }
  [[nodiscard]] const Stage& stage() const { return stage_; }
  [[nodiscard]] bool editorHasKeyboard() const { return source_.hasKeyboard(); }
  Guide& guide() { return guide_; }
  Dialogs& dialogs() { return dialogs_; }
  [[nodiscard]] std::string title() const;

  Settings settings;
  bool presenting = false;
  /// If set, the layout keeps this scale as long as it has room, so that a browser's zoom changes the size of the text.
  /// Otherwise it grows and shrinks with the window.
  std::optional<float> pixelsPerUnit;

 private:
  /// A live frame takes input, and has dialogs and the hint for newcomers. A still, for an export, has none of those.
  enum class Mode : uint8_t { Live, Still };

  /// What the highlight depends on.
  struct HighlightKey {
    uint64_t version = 0;
    Hover subject;
    uint32_t lastStep = 0;
    bool operator==(const HighlightKey&) const = default;
  };

  [[nodiscard]] Point smallestSize(Point pixels) const;
  /// Scales the layout so that `smallest` fits into the setup's pixels.
  void beginFrame(Surface& surface, FrameSetup setup, Point smallest);
  void drawContent(float seconds, Mode mode);

  [[nodiscard]] bool isHovering() const { return !std::holds_alternative<std::monostate>(hover_); }
  /// Keeps what the pointer is over, for the next frame's highlight.
  void keepHover(const Hover& hover);
  void updateHighlight();

  /// Adds the current place to a playlist, with the tour's words if it is at a stop of the tour.
  void addStop();
  Menu viewMenu();

  // These are in window_keys.cpp.
  void takeWindowKeys(const Input& input);
  void takeCommandKeys(const Input& input);
  void takePlainKeys(const Input& input);
  void takeLaunchKeys(const Input& input);

  // These are in window_panes.cpp.
  [[nodiscard]] PaneUse useOfFindings(const Walk& walk) const;
  [[nodiscard]] PaneUse useOfInspector(const Walk& walk) const;
  [[nodiscard]] PaneUse useOfConsole(const Walk& walk) const;
  [[nodiscard]] PaneNeeds needsOfPanes(const Walk& walk, Mode mode) const;
  [[nodiscard]] bool offersArguments(const Walk& walk) const;
  [[nodiscard]] bool showsOnlyPicture() const;
  void drawPanels(Frame& frame, Rect room, Mode mode);
  void drawPanes(Frame& frame, const PaneLayout& layout);
  void drawTabRow(Frame& frame, Rect row, bool remindsOfFindings);
  void drawStage(Frame& frame, Rect rect);
  void drawBottomBar(Frame& frame, Rect bar, Mode mode);
  void drawHint(Rect rect);
  void drawSourcePane(Frame& frame, Rect room);
  void drawSourceTabs(const Walk& walk, Rect& header, bool offersArguments);
  void drawSourceRemark(Frame& frame, Rect header);
  /// Draws the launch's line, the picture and the step's sentence, and no pane.
  void drawPictureAlone(Frame& frame, Rect room, Mode mode);

  Session& session_;
  Canvas canvas_;
  Fields fields_;
  Guide guide_;
  GuideLink guideLink_;

  // Each panel uses only panels that are declared before it.
  Dialogs dialogs_;
  LessonMenu lessons_;
  LaunchFields launchFields_;
  LessonPanel lesson_;
  ArgumentsPanel arguments_;
  SourcePanel source_;
  ErrorPanel errorPanel_;
  Stage stage_;
  Inspector inspector_;
  OutputPanel output_;
  RunBar runBar_;
  PaneControls panes_;
  Presentation presentation_;

  bool showsArguments_ = false;       ///< Whether the Arguments tab is open in place of the source.
  bool unsettled_ = false;            ///< Whether a panel asked for another frame.
  bool showsLaunchControls_ = false;  ///< Whether they are unfolded, in a window so narrow that they fold.
  bool searches_ = false;             ///< The inspector is open for its Find field, whether or not it is hidden.
  bool findingsWereShown_ = true;     ///< False if the previous frame had findings, and no pane for them.
  float columnWidth_ = 468;           ///< The width that the findings had when they were last drawn.

  Hover hover_;
  std::optional<Point> pointerAtPrediction_;  ///< Where the pointer was during a prediction, until it moves afterwards.
  Highlight highlight_;
  HighlightKey highlightFor_;
};

}  // namespace warpwalk::ui

#include "trace/verdict.hpp"
#include "ui/panels/launch_slider.hpp"
#include "ui/panels/panels.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kBarRowHeight = 34;
constexpr float kPadding = 6;
/// In a narrower window, the launch's controls are folded away until they are asked for.
constexpr float kNarrowestFullBar = 980;
/// A run that takes longer than this is announced. For a shorter one, the badge would only flicker.
constexpr float kSecondsBeforeAnnouncing = 0.15F;
/// A run that takes longer than this can be cancelled.
constexpr float kSecondsBeforeCancelling = 1;

void paintBadge(const Canvas& canvas, Rect rect, std::string_view text, Colour colour) {
  canvas.fill(rect, mix(canvas.theme.panel, colour, 0.16F), rect.height / 2);
  canvas.text(rect, text, {Face::Plain, kDetailText, colour, Align::Centre}, kIndexText);
}

/// Names the devices that made a recording, in a word.
const char* devicesOf(const Recording& recording) {
  if (recording.device == DeviceKind::Cpu) return "CPU";
  return std::ranges::any_of(recording.launches, &LaunchRecord::relievedBlocks) ? "Both" : "GPU";
}

/// Says that a run is under way, that it failed, or where it was recorded.
void drawRunBadge(const Frame& frame, RunControl& runs, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const Recording* recording = frame.walk.recording();
  const bool brief = rect.width < 150;

  // A whole program has a button for this beside its output.
  if (runs.showsPreview() || (runs.secondsRunning() > kSecondsBeforeCancelling && !runs.showsProgram())) {
    if (canvas.button(rect, brief ? "Cancel" : "Running… Cancel")) runs.cancel();
    return;
  }

  if (runs.running() && (recording == nullptr || runs.secondsRunning() > kSecondsBeforeAnnouncing)) {
    paintBadge(canvas, rect, "Running…", theme.warning);
  } else if (runs.failure.happened()) {
    paintBadge(canvas, rect, brief ? "Failed" : "Could not run", theme.bad);
  } else if (recording != nullptr && recording->device == DeviceKind::Gpu) {
    const bool usedBoth = std::ranges::any_of(recording->launches, &LaunchRecord::relievedBlocks);
    const char* inFull = usedBoth ? "GPU, and then CPU" : "Recorded on the GPU";
    paintBadge(canvas, rect, brief ? devicesOf(*recording) : inFull, theme.good);
  } else if (recording != nullptr && brief) {
    paintBadge(canvas, rect, "CPU", theme.keyword);
  } else if (recording != nullptr) {
    paintBadge(canvas, rect, recording->schedule ? "CPU, order " + recording->schedule->text() : "Recorded on the CPU",
               theme.keyword);
  }

  if (recording != nullptr && !runs.failure.happened()) {
    canvas.tooltipOver(rect, [&] { return deviceText(*recording) + "."; });
  }
}

/// Draws the title and the controls along `row`, and in further rows if they need them. It takes the bar's height from
/// the top of `room`, and paints the bar's background.
void drawTitleAndControls(Frame& frame, Session& session, bool withControls, Rect row, float padding, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const std::string& title = session.target.file().title;
  const TextStyle titleStyle{Face::Bold, frame.presenting ? kDetailText : kTitleText, canvas.theme.text};
  const float titleWidth = std::clamp(canvas.widthOf(title, titleStyle), frame.presenting ? 0 : 240.0F, 440.0F);
  const Rect titleRect = row.takeLeft(std::min(titleWidth, row.width), frame.presenting ? 16 : 26);

  // The controls are placed before anything is drawn, since they decide how high the background is.
  const std::vector<LaunchControl> controls = withControls ? controlsOf(session) : std::vector<LaunchControl>{};
  std::vector<Rect> places;
  for (const LaunchControl& control : controls) {
    const float width = widthOfControl(canvas, control);
    if (width > row.width) {
      const float left = room.width < kSmallestWindow.x - 1 ? room.x + 10 : titleRect.x;
      row = {left, row.bottom() + padding / 2, room.right() - padding - left, kBarRowHeight};
    }
    places.push_back(row.takeLeft(width, 10));
  }

  canvas.fill(room.takeTop(row.bottom() + padding - room.y), canvas.theme.panel);
  canvas.text(titleRect, title, titleStyle, kIndexText);
  for (size_t index = 0; index < controls.size(); ++index) {
    drawLaunchControl(frame, session.target, session.runs, controls[index], places[index]);
  }
}

}  // namespace

TopBarPlaces drawTopBar(Frame& frame, Session& session, const Guide& guide, Dialogs& dialogs, LessonMenu& lessons,
                        bool& unfolded, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const bool narrow = room.width < kNarrowestFullBar;
  Rect row = room.inset(kPadding).takeTop(kBarRowHeight);
  const Rect withoutButtons = row.inset(kItemGap, 0);
  const Rect lessonsButton = row.takeLeft(90, kControlGap);
  const Rect fileButton = row.takeLeft(56, kControlGap);
  const Rect viewButton = row.takeLeft(60, kControlGap);
  const Rect pasteButton = row.takeLeft(session.target.file().simple && !narrow ? 140 : 0, kGroupGap);
  if (canvas.isExport()) row = withoutButtons;
  const Rect presentButton = row.takeRight(canvas.controlRoom(82), kControlGap);
  const Rect badge = row.takeRight(narrow ? 72 : 172, kControlGap);
  const bool folds = narrow && !guide.asking() && !controlsOf(session).empty();
  const Rect foldButton = folds ? row.takeRight(76, kControlGap) : Rect{};

  drawTitleAndControls(frame, session, !guide.asking() && (unfolded || !folds), row, kPadding, room);
  if (folds && canvas.button(foldButton, "Sliders", unfolded, "Show or hide the launch's controls (Tab)")) {
    unfolded = !unfolded;
  }
  drawRunBadge(frame, session.runs, badge);
  if (pasteButton.width > 0 &&
      canvas.button(pasteButton, "Paste a kernel", false, "See your own code run, or some from a forum (Ctrl+V)")) {
    pasteKernel(canvas.surface(), session.navigator);
  }
  lessons.draw(canvas, lessonsButton);
  drawFileMenu(canvas, session, dialogs, fileButton);
  return {viewButton, presentButton};
}

bool drawPresentingBar(Frame& frame, Session& session, const Guide& guide, LessonMenu& lessons, Rect& room) {
  Rect row = room.inset(10, 3).takeTop(kBarRowHeight);
  const Rect leave = row.takeRight(34, kControlGap).inset(0, 2);
  const Rect device = row.takeRight(50, kControlGap);

  drawTitleAndControls(frame, session, !guide.asking(), row, 3, room);
  if (const Recording* recording = frame.walk.recording()) {
    frame.canvas.text(device, devicesOf(*recording), {Face::Bold, kNoteText, frame.canvas.theme.faint, Align::Right});
  }
  lessons.drawList(frame.canvas, row.takeLeft(90));
  return frame.canvas.button(leave, "×", false, "Stop presenting (F5 or Escape)");
}

}  // namespace warpwalk::ui

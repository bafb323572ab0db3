#include <fmt/format.h>

#include <cmath>

#include "ui/panels/panels.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kKnobRadius = 10;
constexpr float kBarrierLabelWidth = 84;
constexpr float kSkipperWidth = 108;
constexpr float kNarrowestSlider = 160;

/// Draws a bar for each phase above the slider's `track`, and lights the current one. Narrow ones run together.
void paintPhases(const Canvas& canvas, const Walk& walk, Rect track) {
  const std::vector<uint32_t>& ends = walk.phases().ends();
  if (ends.size() < 2) return;
  const float pitch = track.width / real(walk.playback.lastStep());
  const auto firstOf = [&](size_t phase) { return phase == 0 ? 1 : ends[phase - 1] + 1; };
  const auto barOf = [&](size_t phase) {
    const float left = track.x + pitch * real(firstOf(phase) - 1);
    return Rect{left + 1, track.y, std::max(track.x + pitch * real(ends[phase]) - left - 2, 2.0F), 4};
  };

  float nextX = 0;
  for (size_t phase = 0; phase < ends.size(); ++phase) {
    const Rect bar = barOf(phase);
    if (bar.right() < nextX) continue;
    canvas.fill(bar, canvas.theme.faint, kSliverRadius);
    nextX = bar.right() + 2;
  }
  const size_t current = walk.phases().phaseOf(walk.step());
  if (walk.step() > 0 && current < ends.size()) {
    canvas.fill(barOf(current).inset(0, -1), canvas.theme.keyword, kSliverRadius);
  }

  const Rect band{track.x, track.y - 3, track.width, 9};
  canvas.noteTarget("phases", band);
  canvas.tooltipOver(band, [&] {
    const auto step = static_cast<uint32_t>(std::ceil((canvas.input().mouse.position.x - track.x) / pitch));
    const size_t phase = std::min(walk.phases().phaseOf(step), ends.size() - 1);
    return fmt::format("Phase {} of {}: steps {} to {}", phase + 1, ends.size(), firstOf(phase), ends[phase]);
  });
}

/// Draws the slider over all the steps, with a tick at each barrier. Ticks and labels that would overlap are left out.
void drawTimeline(const Canvas& canvas, Walk& walk, Rect rect) {
  Playback& playback = walk.playback;
  const auto last = static_cast<float>(std::max(playback.lastStep(), 1U));
  const Rect track = rect.inset(kKnobRadius, 0);
  paintPhases(canvas, walk, track);

  float nextTickX = track.x - 1;
  float nextLabelX = rect.x;
  for (const uint32_t step : playback.barrierSteps()) {
    const float x = track.x + track.width * static_cast<float>(step) / last;
    if (x < nextTickX) continue;
    canvas.line({x, rect.y + 7}, {x, rect.bottom() - 7}, canvas.theme.faint, 2);
    nextTickX = x + 5;

    const Rect label{x - kBarrierLabelWidth / 2, rect.bottom() - 6, kBarrierLabelWidth, 15};
    if (label.x < nextLabelX) continue;
    canvas.text(label, "block barrier", {Face::Plain, kLabelText, canvas.theme.faint, Align::Centre});
    nextLabelX = label.right() + 6;
  }

  if (const auto moved = canvas.slider(rect, "timeline", static_cast<float>(playback.step()) / last)) {
    playback.seek(static_cast<uint32_t>(std::lround(*moved * last)));
  }
}

void drawStrideChoice(Frame& frame, Rect& row) {
  static const std::vector<std::string> kStrides{"by action",  "by access", "by line",
                                                 "by barrier", "by loop",   "by phase"};
  Walk& walk = frame.walk;
  const auto stride = static_cast<size_t>(walk.stride());
  if (const auto picked = drawChoice(frame.canvas, row.takeLeft(112, kControlGap), "stride", kStrides[stride], kStrides,
                                     stride, "How far a step goes")) {
    walk.setStride(static_cast<Stride>(*picked));
  }
}

/// Lets the user choose the order in which the blocks are played, if more than one suits the launch.
void drawBlockOrderChoice(Frame& frame, Rect& row) {
  Walk& walk = frame.walk;
  static constexpr std::array kOrderNames{"all blocks together", "one block at a time", "as the GPU began them",
                                          "as it ran"};
  const std::vector<replay::BlockOrder> orders = replay::ordersFor(*walk.recording(), walk.replay()->launchIndex());
  if (orders.size() < 2) return;

  const auto labelOf = [&](replay::BlockOrder order) { return kOrderNames.at(static_cast<size_t>(order)); };
  const auto list = [&] {
    Menu menu{.current = static_cast<size_t>(std::ranges::find(orders, walk.replay()->order()) - orders.begin())};
    for (const replay::BlockOrder order : orders) menu.items.push_back({labelOf(order)});
    return menu;
  };
  if (const auto picked =
          drawChoice(frame.canvas, row.takeLeft(180, kControlGap), "order", labelOf(walk.replay()->order()), list,
                     "A GPU may run the blocks in any order. All of these are possible.")) {
    walk.setOrder(orders[*picked]);
  }
}

/// Stands in for the controls while a prediction is asked.
void paintPredictionPrompt(const Canvas& canvas, const lesson::Prediction& prediction, Rect rect) {
  const char* wanted = "answer";
  if (prediction.choices.empty()) wanted = prediction.asksForThread() ? "thread" : "element";
  canvas.text(rect, fmt::format("Nothing has run yet. Click the {} that you predict, and then it plays.", wanted),
              {Face::Plain, kTitleText, canvas.theme.text, Align::Centre});
}

void paintStepSentence(const Canvas& canvas, Walk& walk, Rect row) {
  row.takeLeft(canvas.text(row, walk.sentence(), {Face::Plain, kTitleText, canvas.theme.text}, kLabelText),
               kSectionGap);

  const LaunchRecord& record = walk.replay()->record();
  const bool awaitsFirstStep = walk.step() == 0 && !walk.playback.playing() && !record.refused && record.isKept();
  if (awaitsFirstStep && !canvas.isExport()) {
    canvas.text(row, "Press Step.", {Face::Bold, kTitleText, canvas.theme.keyword});
  }
}

/// Draws a word between two arrows, as one control. Returns the way that was clicked: the word goes forward too.
std::optional<SkipDirection> drawSkipper(const Canvas& canvas, Rect rect, const std::string& word, const char* backHelp,
                                         const char* forwardHelp) {
  constexpr float kArrowRoom = 26;
  std::optional<SkipDirection> clicked;
  const auto drawHalf = [&](Rect half, SkipDirection direction, const char* help) {
    const bool forward = direction == SkipDirection::Forward;
    const Interaction use = canvas.control(half, word + (forward ? " forward" : " back"));
    canvas.fill(half, use.hovered ? canvas.theme.controlHover : canvas.theme.control, kButtonRadius);
    if (use.hovered && !use.held) canvas.tooltip(help);
    if (use.clicked) clicked = direction;

    // The arrow ends at a bar, as on a player's button for the next track.
    const Point centre = half.takeRight(kArrowRoom).centre();
    const float way = forward ? 1.0F : -1.0F;
    canvas.triangle(centre + Point{-5 * way, -5 * way}, centre + Point{3 * way, 0}, centre + Point{-5 * way, 5 * way},
                    canvas.theme.text);
    canvas.line(centre + Point{4 * way, -5}, centre + Point{4 * way, 5}, canvas.theme.text, 2);
    if (forward) canvas.text(half, word, {Face::Plain, kBodyText, canvas.theme.text, Align::Right}, kIndexText);
  };
  drawHalf(rect.takeLeft(kArrowRoom, 1), SkipDirection::Back, backHelp);
  drawHalf(rect, SkipDirection::Forward, forwardHelp);
  return clicked;
}

/// Draws the controls that the slider can spare the room for. Each has a key too.
void drawFurtherControls(Frame& frame, bool simple, Rect& row) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  Playback& playback = walk.playback;
  const auto fits = [&](float width) { return row.width - width >= kNarrowestSlider; };

  if (walk.phases().ends().size() > 1 && fits(kSkipperWidth)) {
    const auto way = drawSkipper(canvas, row.takeLeft(kSkipperWidth, kControlGap), "Phase",
                                 "Back to the end of the phase before (Shift+E)", "To the end of the phase (E)");
    if (way) walk.skipPhase(*way);
  }
  if (!simple && walk.phases().hasLoops() && fits(kSkipperWidth)) {
    const auto way = drawSkipper(canvas, row.takeLeft(kSkipperWidth, kControlGap), "Loop",
                                 "Back to before the loop (Shift+S)", "Skip to the end of the loop (S)");
    if (way) walk.skipLoop(*way);
  }
  if (fits(96) && canvas.button(row.takeLeft(96, kControlGap), fmt::format("Speed {}×", playback.speed()), false,
                                "How fast it plays (+ and -)")) {
    playback.cycleSpeed();
  }
}

}  // namespace

void drawTransportBar(Frame& frame, const Target& target, const Guide& guide, Rect rect) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  Playback& playback = walk.playback;
  canvas.panel(rect);
  if (walk.replay() == nullptr) return;
  if (guide.asking()) return paintPredictionPrompt(canvas, *target.file().prediction, rect.inset(16, 0));

  // An export has no row of controls, so its counter is beside the sentence.
  Rect room = rect.inset(16, 8);
  Rect sentenceRow = room.takeTop(34, kTightGap);
  Rect row = room.takeTop(36);
  const Rect counter = (canvas.isExport() ? sentenceRow : row).takeRight(130, kItemGap);
  paintStepSentence(canvas, walk, sentenceRow);

  if (!canvas.isExport()) {
    if (canvas.button(row.takeLeft(62, kControlGap), "Back", false, "One step back (Left arrow)")) walk.back();
    if (canvas.button(row.takeLeft(68, kControlGap), playback.playing() ? "Pause" : "Play", playback.playing(),
                      "Play or pause (Space)")) {
      playback.togglePlaying();
    }
    if (canvas.button(row.takeLeft(62, kControlGap), "Step", !playback.playing(), "One step forward (Right arrow)")) {
      walk.forward();
    }
    if (!target.file().simple) {
      drawStrideChoice(frame, row);
      drawBlockOrderChoice(frame, row);
    }
    drawFurtherControls(frame, target.file().simple, row);
    drawTimeline(canvas, walk, row);
  }
  canvas.text(counter, fmt::format("step {} of {}", playback.step(), playback.lastStep()),
              {Face::Plain, kDetailText, canvas.theme.faint, Align::Right}, kShrunkDigits);
}

}  // namespace warpwalk::ui

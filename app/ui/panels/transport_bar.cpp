#include <fmt/format.h>

#include <cmath>

#include "ui/panels/panels.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kKnobRadius = 10;
constexpr float kBarrierLabelWidth = 84;

/// Draws the slider over all the steps, with a tick at each barrier. Ticks and labels that would overlap are left out.
void drawTimeline(const Canvas& canvas, Playback& playback, Rect rect) {
  const auto last = static_cast<float>(std::max(playback.lastStep(), 1U));
  const Rect track = rect.inset(kKnobRadius, 0);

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
  static const std::vector<std::string> kStrides{"by action", "by access", "by line", "by barrier"};
  Walk& walk = frame.walk;
  const auto stride = static_cast<size_t>(walk.stride());
  if (const auto picked = drawChoice(frame.canvas, row.takeLeft(112, kItemGap), "stride", kStrides[stride], kStrides,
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
          drawChoice(frame.canvas, row.takeLeft(180, kItemGap), "order", labelOf(walk.replay()->order()), list,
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
  if (awaitsFirstStep) canvas.text(row, "Press Step.", {Face::Bold, kTitleText, canvas.theme.keyword});
}

}  // namespace

void drawTransportBar(Frame& frame, const Target& target, const Guide& guide, Rect rect) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  Playback& playback = walk.playback;
  canvas.panel(rect);
  if (walk.replay() == nullptr) return;
  if (guide.asking()) return paintPredictionPrompt(canvas, *target.file().prediction, rect.inset(16, 0));

  Rect room = rect.inset(16, 8);
  paintStepSentence(canvas, walk, room.takeTop(34, kTightGap));

  Rect row = room.takeTop(36);
  if (canvas.button(row.takeLeft(70, kItemGap), "Back", false, "One step back (Left arrow)")) walk.back();
  if (canvas.button(row.takeLeft(78, kItemGap), playback.playing() ? "Pause" : "Play", playback.playing(),
                    "Play or pause (Space)")) {
    playback.togglePlaying();
  }
  if (canvas.button(row.takeLeft(70, kItemGap), "Step", !playback.playing(), "One step forward (Right arrow)")) {
    walk.forward();
  }

  if (!target.file().simple) {
    drawStrideChoice(frame, row);
    drawBlockOrderChoice(frame, row);
  }
  if (!playback.barrierSteps().empty() && canvas.button(row.takeLeft(120, kItemGap), "Next barrier", false,
                                                        "To the next barrier (B; with Shift, the one before)")) {
    playback.nextBarrier();
  }
  if (canvas.button(row.takeLeft(110, 16), fmt::format("Speed {}×", playback.speed()), false,
                    "How fast it plays (+ and -)")) {
    playback.cycleSpeed();
  }

  const std::string counter = fmt::format("step {} of {}", playback.step(), playback.lastStep());
  canvas.text(row.takeRight(140, kItemGap), counter, {Face::Plain, kDetailText, canvas.theme.faint, Align::Right},
              kShrunkDigits);
  drawTimeline(canvas, playback, row);
}

}  // namespace warpwalk::ui

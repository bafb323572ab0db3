#include <fmt/format.h>

#include <cmath>

#include "ui/panels/panels.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kKnobRadius = 10;

void drawTimeline(const Canvas& canvas, Playback& playback, Rect rect) {
  const auto last = static_cast<float>(std::max(playback.lastStep(), 1U));
  const Rect track = rect.inset(kKnobRadius, 0);
  float tickFree = track.x - 1;
  float labelFree = rect.x;
  for (const uint32_t step : playback.barrierSteps()) {
    const float x = track.x + track.width * static_cast<float>(step) / last;
    if (x < tickFree) continue;
    tickFree = x + 5;
    canvas.line({x, rect.y + 7}, {x, rect.bottom() - 7}, canvas.theme.faint, 2);
    if (x - 42 < labelFree) continue;
    canvas.text({x - 42, rect.bottom() - 6, 84, 15}, "block barrier",
                {Face::Plain, kLabelText, canvas.theme.faint, Align::Centre});
    labelFree = x + 48;
  }
  if (const auto moved = canvas.slider(rect, "timeline", static_cast<float>(playback.step()) / last)) {
    playback.seek(static_cast<uint32_t>(std::lround(*moved * last)));
  }
}

void drawSteppingChoices(Frame& frame, Rect& row) {
  static const std::vector<std::string> kStrides{"by action", "by access", "by line", "by barrier"};
  Walk& walk = frame.walk;
  const auto stride = static_cast<size_t>(walk.stride());
  if (const auto picked = drawChoice(frame.canvas, row.takeLeft(112, kItemGap), "stride", kStrides[stride], kStrides,
                                     stride, "How far a step goes")) {
    walk.setStride(static_cast<Stride>(*picked));
  }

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

}  // namespace

void drawTransportBar(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Session& session = frame.session;
  Walk& walk = frame.walk;
  Playback& playback = walk.playback;
  canvas.panel(rect);
  if (session.walk.replay() == nullptr) return;
  if (frame.guide.asking()) {
    const lesson::Prediction& prediction = *session.target.file().prediction;
    return void(canvas.text(rect.inset(16, 0),
                            fmt::format("Nothing has run yet. Click the {} that you predict, and then it plays.",
                                        !prediction.choices.empty()  ? "answer"
                                        : prediction.asksForThread() ? "thread"
                                                                     : "element"),
                            {Face::Plain, kTitleText, canvas.theme.text, Align::Centre}));
  }
  const replay::Replay& replay = *walk.replay();

  Rect room = rect.inset(16, 8);
  Rect words = room.takeTop(34, kTightGap);
  const bool atStart =
      playback.step() == 0 && !playback.playing() && !replay.record().refused && replay.record().isKept();
  words.takeLeft(canvas.text(words, walk.sentence(), {Face::Plain, kTitleText, canvas.theme.text}, kLabelText),
                 kSectionGap);
  if (atStart) canvas.text(words, "Press Step.", {Face::Bold, kTitleText, canvas.theme.keyword});

  Rect row = room.takeTop(36);
  if (canvas.button(row.takeLeft(70, kItemGap), "Back", false, "One step back (Left arrow)")) walk.back();
  if (canvas.button(row.takeLeft(78, kItemGap), playback.playing() ? "Pause" : "Play", playback.playing(),
                    "Play or pause (Space)")) {
    playback.togglePlaying();
  }
  if (canvas.button(row.takeLeft(70, kItemGap), "Step", !playback.playing(), "One step forward (Right arrow)")) {
    walk.forward();
  }
  if (!session.target.file().simple) drawSteppingChoices(frame, row);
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

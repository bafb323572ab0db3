#include <fmt/format.h>

#include <utility>
#include "base/text.hpp"
#include "replay/lane_states.hpp"
#include "trace/dimensions.hpp"
#include "ui/scene/scene_boxes.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

using replay::LaneState;

constexpr float kLabelWidth = 150;
constexpr float kLaneRowHeight = 21;
constexpr float kShuffleHeight = 62;
constexpr float kLeastWideLane = 8;
constexpr std::array<const char*, 6> kStateNames{"active",       "masked by a branch", "warp is elsewhere",
                                                 "at a barrier", "finished",           "no thread"};

/// Each state has a shape of its own, besides its colour.
void paintLanes(const Canvas& canvas, Rect rect, LaneState state, Colour own, float opacity) {
  const Theme& theme = canvas.theme;
  const auto shade = [&](Colour colour) { return mix(theme.panel, colour, opacity); };
  const Rect middle = rect.inset(0, rect.height / 2 - 2.5F);
  if (state == LaneState::Absent) canvas.fill(rect, shade(theme.well));
  if (state == LaneState::Active) canvas.fill(rect, shade(own));
  if (state == LaneState::Masked) {
    canvas.fill(rect, shade(theme.controlHover));
    if (rect.width >= 6 && rect.width < 30) {
      canvas.line({rect.x + 1, rect.bottom() - 2}, {rect.right() - 1, rect.y + 2}, shade(theme.faint));
    }
  }
  if (state == LaneState::Elsewhere) canvas.outline(rect, shade(theme.line));
  if (state == LaneState::AtBarrier) canvas.fill(middle.inset(-0.5F, 0), shade(theme.text));
  if (state == LaneState::Finished) {
    canvas.fill(middle.inset(rect.width >= 6 && rect.width < 30 ? rect.width / 2 - 1.5F : 0, 1.2F), shade(theme.faint));
  }
}

void paintLegend(const Canvas& canvas, Rect rect, Colour own) {
  for (size_t state = 0; state < kStateNames.size(); ++state) {
    canvas.key(rect, kStateNames[state],
               [&](Rect box) { paintLanes(canvas, box, static_cast<LaneState>(state), own, 1); });
  }
}

std::string describeCut(const Launch& launch) {
  const uint32_t last = laneCount(launch.lanesOf(launch.warpsPerBlock() - 1));
  const char* order = launch.block.rank() == 1   ? ""
                      : launch.block.rank() == 2 ? ", x first and then y"
                                                 : ", x first, then y, then z";
  return fmt::format("{} {} {} of 32 lanes{}.{}", counted(launch.threadsPerBlock(), "thread"),
                     launch.threadsPerBlock() == 1 ? "makes" : "make", counted(launch.warpsPerBlock(), "warp"), order,
                     last == kWarpSize
                         ? ""
                         : fmt::format(" In {}, {} no thread.", launch.warpsPerBlock() == 1 ? "it" : "the last",
                                       last == 31 ? "1 lane has" : fmt::format("{} lanes have", kWarpSize - last)));
}

void pointAt(Frame& frame, ThreadId thread, const std::string& more) {
  const Launch& launch = frame.walk.replay()->launch();
  frame.canvas.tooltip(fmt::format("thread {}: warp {}, lane {}{}", pointText(launch.block, thread.thread),
                                   thread.thread / kWarpSize, thread.thread % kWarpSize, more));
  if (frame.canvas.input().mouse.pressed) frame.walk.select(thread);
}

/// Shows one block's lanes against its steps. The selected thread's warp is wide, and the others share what is left.
class WarpsView final : public View {
 public:
  WarpsView()
      : View({.kind = ViewKind::Warps,
              .title = "Warps",
              .hint = "What each lane does in each step (3)",
              .panel = lesson::Panel::Warps,
              .digit = '3',
              .needs = ViewNeeds::Steps}) {}

  void draw(Frame& frame, const ViewRoom& room) override;

 private:
  struct Strip {
    float x = 0;
    float lanePitch = 0;
  };

  void prepare(const Frame& frame, Rect lanes);
  void drawBlock(Frame& frame, Rect rect) const;
  void drawHeads(Frame& frame, Rect rect) const;
  void drawRow(Frame& frame, uint32_t step, Rect rect) const;
  void drawShuffles(const Frame& frame, uint32_t step, uint32_t warp, Rect rect) const;

  std::optional<replay::LaneStates> states_;
  std::pair<uint64_t, uint32_t> statesFor_;  ///< The version and the block.
  std::vector<float> rowTops_;               ///< And the bottom of the last.
  std::vector<Strip> strips_;                ///< By warp.
  std::pair<uint64_t, uint32_t> followed_;   ///< The version and the step that it last scrolled to.
};

void WarpsView::prepare(const Frame& frame, Rect lanes) {
  const replay::Replay& replay = *frame.walk.replay();
  const ThreadId thread = frame.walk.latestThread();
  const std::pair wanted{frame.walk.version(), thread.block};
  if (std::exchange(statesFor_, wanted) != wanted) {
    states_.emplace(replay, thread.block);
    rowTops_ = {0};
    for (const uint32_t step : states_->steps()) {
      rowTops_.push_back(rowTops_.back() + (replay.siteOf(step)->isShuffle() ? kShuffleHeight : kLaneRowHeight));
    }
  }
  const uint32_t warps = replay.launch().warpsPerBlock();
  const float gap = warps > 8 ? 2 : 7;
  const float shared = (lanes.width - gap * real(warps - 1)) / kWarpSize;
  const float wide = shared / real(warps) >= kLeastWideLane ? shared / real(warps) : shared * 0.56F;
  strips_.clear();
  for (uint32_t warp = 0; warp < warps; ++warp) {
    const float pitch = warp == thread.thread / kWarpSize ? wide : (shared - wide) / real(warps - 1);
    strips_.push_back({lanes.takeLeft(pitch * kWarpSize, gap).x, pitch});
  }
}

void WarpsView::drawBlock(Frame& frame, Rect rect) const {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const Launch& launch = frame.walk.replay()->launch();
  const ThreadId chosen = frame.walk.latestThread();
  Rect side = rect.takeLeft(rect.width * 0.34F, kSectionGap);
  Rect title = side.takeTop(26, kTightGap);
  const std::vector<uint32_t>& kept = frame.walk.replay()->record().keptBlocks;
  const auto place = std::ranges::lower_bound(kept, chosen.block);
  if (kept.size() > 1 && canvas.button(title.takeRight(28, kTightGap), "›", false, "The next block")) {
    frame.walk.select(ThreadId{place + 1 == kept.end() ? kept[0] : place[1], chosen.thread});
  }
  if (kept.size() > 1 && canvas.button(title.takeRight(28, kTightGap), "‹", false, "The block before")) {
    frame.walk.select(ThreadId{place == kept.begin() ? kept.back() : place[-1], chosen.thread});
  }
  canvas.text(title, "Block " + pointText(launch.grid, chosen.block),
              {Face::Bold, kSubtitleText, theme.ofBlock(chosen.block)}, kShrunkText);
  canvas.paragraph(side, describeCut(launch), {Face::Plain, kNoteText, theme.soft});

  const Dim3 block = launch.block;
  Lattice tiles{.count = launch.threadsPerBlock(),
                .columns = block.rank() > 1 ? block.x : std::min(block.x, kWarpSize)};
  tiles.rows = block.rank() > 1 ? block.y : divideRoundingUp(block.x, tiles.columns);
  tiles.slicesAcross = std::min(block.z, 8U);
  tiles.box = {0.9F, 0.9F};
  tiles.pitch = {1, 1};
  tiles.sliceGap = {0.6F, 0.6F};
  const float across = std::min(rect.width / tiles.size().x, 34.0F);
  const float down = std::min({rect.height / tiles.size().y, across * 1.4F, 30.0F});
  tiles = tiles.through({{std::min(across, 2.6F * down), down}, rect.corner()});
  for (uint32_t thread = 0; thread < tiles.count; ++thread) {
    const Rect tile = tiles.boxOf(thread);
    const uint32_t warp = thread / kWarpSize;
    const bool own = warp == chosen.thread / kWarpSize;
    canvas.fill(tile, mix(theme.well, theme.ofBlock(chosen.block), own ? 1 : warp % 2 == 0 ? 0.5F : 0.25F));
    if (frame.walk.selectedThread() != nullptr && thread == chosen.thread) {
      canvas.outline(tile.inset(-1), theme.text, 0, 2);
    }
    if (canvas.log != nullptr) canvas.noteTarget(fmt::format("tile {}", thread), tile);
    canvas.textIfFits(tile, fmt::to_string(thread % kWarpSize),
                      {Face::Code, std::min(tile.height, kNoteText), own ? theme.ink : theme.text, Align::Centre},
                      kShrunkDigits);
  }
  const auto pointer = canvas.pointer();
  if (const auto thread = pointer ? tiles.slotAt(*pointer) : std::nullopt) pointAt(frame, {chosen.block, *thread}, "");
}

void WarpsView::drawHeads(Frame& frame, Rect rect) const {
  const Canvas& canvas = frame.canvas;
  const TextStyle style{Face::Code, kIndexText, canvas.theme.faint, Align::Centre};
  canvas.text(Rect(rect).takeBottom(16).takeLeft(kLabelWidth - 8), "lane",
              {Face::Plain, kLabelText, canvas.theme.faint, Align::Right});
  for (uint32_t warp = 0; warp < strips_.size(); ++warp) {
    const auto [x, pitch] = strips_[warp];
    const bool own = warp == frame.walk.latestThread().thread / kWarpSize;
    const Rect head{x, rect.y, pitch * kWarpSize, 18};
    const TextStyle name{Face::Bold, kNoteText, own ? canvas.theme.text : canvas.theme.faint, Align::Centre};
    if (!canvas.textIfFits(head, fmt::format("warp {}", warp), name, kIndexText)) {
      canvas.textIfFits(head, fmt::to_string(warp), name, kShrunkDigits);
    }
    const uint32_t every = pitch >= 14 ? 1 : 4;
    for (uint32_t lane = 0; lane < kWarpSize && pitch >= kLeastWideLane; lane += every) {
      canvas.textIfFits({x + (real(lane) + 0.5F - real(every) / 2) * pitch, head.bottom(), real(every) * pitch, 16},
                        fmt::to_string(lane), style, kShrunkDigits);
    }
  }
}

void WarpsView::drawShuffles(const Frame& frame, uint32_t step, uint32_t warp, Rect rect) const {
  const replay::Replay& replay = *frame.walk.replay();
  const auto [x, pitch] = strips_[warp];
  const ThreadId* selected = frame.walk.selectedThread();
  for (const uint32_t lane : Lanes{replay.launch().lanesOf(warp)}) {
    const ThreadId thread{statesFor_.second, warp * kWarpSize + lane};
    const replay::Piece* piece = replay.timeline().latestPiece(thread, step);
    const auto moment =
        piece != nullptr && piece->step == step ? replay.traceOf(thread).momentOf(piece->event) : std::nullopt;
    const uint32_t source = moment ? replay.traceOf(thread).moments[*moment].sourceLane : lane;
    if (source == lane || source == kNone) continue;
    const Point from{x + (real(source) + 0.5F) * pitch, rect.y};
    const Point to{x + (real(lane) + 0.5F) * pitch, rect.bottom()};
    const bool lit = selected != nullptr && *selected == thread;
    const float opacity = lit ? 1 : step == frame.walk.step() ? 0.8F : step < frame.walk.step() ? 0.5F : 0.25F;
    frame.canvas.arrow({from, from + Point{0, 14}, to - Point{0, 22}, to},
                       step == frame.walk.step() ? frame.walk.playback.progress() : 1,
                       faded(frame.canvas.theme.text, opacity), lit ? 2.4F : 1.1F, 5);
    if (frame.canvas.log != nullptr) {
      frame.canvas.noteTarget(fmt::format("shuffle {} to {} in step {}", source, lane, step), {to.x, to.y, 1, 1});
    }
  }
}

void WarpsView::drawRow(Frame& frame, uint32_t step, Rect rect) const {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const Site& site = *frame.walk.replay()->siteOf(step);
  const uint32_t now = frame.walk.step();
  const Rect above{rect.x, rect.y, rect.width, rect.height - kLaneRowHeight + 2};
  rect = rect.takeBottom(kLaneRowHeight);
  if (canvas.link(rect, fmt::format("row {}", step), step == now).clicked) frame.walk.playback.playTo(step);
  Rect label = Rect(rect).takeLeft(kLabelWidth - 8);
  const Colour ink = step == now ? theme.text : step < now ? theme.soft : theme.faint;
  canvas.text(label.takeLeft(34, kItemGap), fmt::to_string(step), {Face::Code, kCaptionText, theme.faint, Align::Right},
              kMarginDigits);
  canvas.text(label, fmt::format("line {} {}", site.line.line, actionOf(site)), {Face::Plain, kNoteText, ink},
              kShrunkDigits);

  const auto pointer = canvas.pointer();
  for (uint32_t warp = 0; warp < strips_.size(); ++warp) {
    const auto [x, pitch] = strips_[warp];
    const std::array<LaneState, kWarpSize> states = states_->at(warp, step);
    for (uint32_t first = 0, end = 0; first < kWarpSize; first = end) {
      end = first + 1;
      while (end < kWarpSize && pitch < kLeastWideLane && states[end] == states[first]) ++end;
      const Rect lanes{x + real(first) * pitch, rect.y + 2,
                       std::max(real(end - first) * pitch - (pitch < kLeastWideLane ? 0 : 1.5F), 1.0F),
                       rect.height - 4};
      paintLanes(canvas, lanes, states[first], theme.ofBlock(statesFor_.second),
                 step == now  ? 1
                 : step < now ? 0.72F
                              : 0.34F);
      if (canvas.log != nullptr && end == first + 1) {
        canvas.noteTarget(fmt::format("lane {} in step {}", warp * kWarpSize + first, step), lanes);
      }
    }
    if (site.isShuffle() && pitch >= kLeastWideLane) drawShuffles(frame, step, warp, above);
    if (!pointer || !Rect{x, rect.y, pitch * kWarpSize, rect.height}.contains(*pointer)) continue;
    const uint32_t lane = std::min(static_cast<uint32_t>((pointer->x - x) / pitch), kWarpSize - 1);
    if (states[lane] == LaneState::Absent) continue;
    pointAt(frame, {statesFor_.second, warp * kWarpSize + lane},
            fmt::format("\n{} in step {}", kStateNames[static_cast<size_t>(states[lane])], step));
  }
}

void WarpsView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  const Canvas& canvas = frame.canvas;
  const replay::Replay& replay = *frame.walk.replay();
  if (replay.record().keptBlocks.empty()) return canvas.notice(body, "No block runs, so there are no warps.");
  paintLegend(canvas, body.takeBottom(26), canvas.theme.ofBlock(frame.walk.latestThread().block));
  const Launch& launch = replay.launch();
  const uint32_t tileRows = launch.block.rank() > 1 ? launch.block.y : launch.warpsPerBlock();
  drawBlock(frame, body.takeTop(std::clamp(18 * real(tileRows), 96.0F, 160.0F), kControlGap));
  prepare(frame, {body.x + kLabelWidth, 0, body.width - kLabelWidth - 4, 0});
  drawHeads(frame, body.takeTop(26));
  const std::vector<uint32_t>& steps = states_->steps();
  canvas.scrolling(body.inset(-16, 0).moved({0, 4}).takeTop(body.height - 4), "steps", [&](Rect& inside) {
    const Rect all = inside.takeTop(rowTops_.back());
    const auto rectOf = [&](size_t row) {
      return Rect{all.x, all.y + rowTops_[row], all.width, rowTops_[row + 1] - rowTops_[row]};
    };
    const std::pair followed{frame.walk.version(), frame.walk.step()};
    if (std::exchange(followed_, followed) != followed && !steps.empty()) {
      canvas.scrollIntoView(rectOf(
          std::min<size_t>(std::ranges::lower_bound(steps, frame.walk.step()) - steps.begin(), steps.size() - 1)));
    }
    const Rect view = canvas.clipRect();
    size_t row = std::max<ptrdiff_t>(std::ranges::upper_bound(rowTops_, view.y - all.y) - rowTops_.begin() - 1, 0);
    for (; row < steps.size() && rectOf(row).y < view.bottom(); ++row) drawRow(frame, steps[row], rectOf(row));
  });
}

}  // namespace

std::unique_ptr<View> makeWarpsView() { return std::make_unique<WarpsView>(); }

}  // namespace warpwalk::ui

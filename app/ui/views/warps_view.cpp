#include <fmt/format.h>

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
/// Narrower lanes have no numbers, no gaps between them, and no arrows for shuffles.
constexpr float kLeastWideLane = 8;
/// When the warps cannot all be wide, the selected one gets this share of the width.
constexpr float kShareOfSelectedWarp = 0.56F;

/// The names are in the order of LaneState.
constexpr std::array<const char*, 6> kStateNames{"active",       "masked by a branch", "warp is elsewhere",
                                                 "at a barrier", "finished",           "no thread"};

/// Picks one of three values by whether `step` is before, at or after the current step.
template <typename T>
T byTense(uint32_t step, uint32_t current, T past, T present, T future) {
  if (step == current) return present;
  return step < current ? past : future;
}

/// Paints one lane, or a run of narrow lanes in the same state. Each state has a shape of its own, besides its colour.
void paintLanes(const Canvas& canvas, Rect rect, LaneState state, Colour blockColour, float opacity) {
  const Theme& theme = canvas.theme;
  const auto shade = [&](Colour colour) { return mix(theme.panel, colour, opacity); };
  const Rect middle = rect.inset(0, rect.height / 2 - 2.5F);
  const bool looksLikeOneLane = rect.width >= 6 && rect.width < 30;

  switch (state) {
    case LaneState::Absent: canvas.fill(rect, shade(theme.well)); break;
    case LaneState::Active: canvas.fill(rect, shade(blockColour)); break;
    case LaneState::Masked:
      canvas.fill(rect, shade(theme.controlHover));
      if (looksLikeOneLane) {
        canvas.line({rect.x + 1, rect.bottom() - 2}, {rect.right() - 1, rect.y + 2}, shade(theme.faint));
      }
      break;
    case LaneState::Elsewhere: canvas.outline(rect, shade(theme.line)); break;
    case LaneState::AtBarrier: canvas.fill(middle.inset(-0.5F, 0), shade(theme.text)); break;
    case LaneState::Finished:
      canvas.fill(middle.inset(looksLikeOneLane ? rect.width / 2 - 1.5F : 0, 1.2F), shade(theme.faint));
      break;
  }
}

void paintLegend(const Canvas& canvas, Rect rect, Colour blockColour) {
  for (size_t state = 0; state < kStateNames.size(); ++state) {
    canvas.legendEntry(rect, kStateNames[state],
                       [&](Rect box) { paintLanes(canvas, box, static_cast<LaneState>(state), blockColour, 1); });
  }
}

/// Says how a block's threads are divided into warps.
std::string describeWarps(const Launch& launch) {
  const char* order = "";
  if (launch.block.rank() == 2) order = ", x first and then y";
  if (launch.block.rank() == 3) order = ", x first, then y, then z";
  std::string text =
      fmt::format("{} {} {} of 32 lanes{}.", counted(launch.threadsPerBlock(), "thread"),
                  launch.threadsPerBlock() == 1 ? "makes" : "make", counted(launch.warpsPerBlock(), "warp"), order);

  const uint32_t emptyLanes = kWarpSize - laneCount(launch.lanesOf(launch.warpsPerBlock() - 1));
  if (emptyLanes > 0) {
    text += fmt::format(" In {}, {} {} no thread.", launch.warpsPerBlock() == 1 ? "it" : "the last",
                        counted(emptyLanes, "lane"), emptyLanes == 1 ? "has" : "have");
  }
  return text;
}

/// Describes the thread under the pointer, followed by `more`, and selects it on a click.
void pointAt(Frame& frame, ThreadId thread, const std::string& more) {
  const Launch& launch = frame.walk.replay()->launch();
  frame.canvas.tooltip(fmt::format("thread {}: warp {}, lane {}{}", pointText(launch.block, thread.thread),
                                   thread.thread / kWarpSize, thread.thread % kWarpSize, more));
  if (frame.canvas.input().mouse.pressed) frame.walk.select(thread);
}

/// Draws the block's name with buttons to its neighbours, which wrap around, and says how it is divided into warps.
void drawBlockTitle(const Frame& frame, ThreadId chosen, Rect room) {
  const Canvas& canvas = frame.canvas;
  const Launch& launch = frame.walk.replay()->launch();
  const std::vector<uint32_t>& kept = frame.walk.replay()->record().keptBlocks;
  Rect title = room.takeTop(26, kTightGap);

  if (kept.size() > 1) {
    const size_t index = std::ranges::lower_bound(kept, chosen.block) - kept.begin();
    if (canvas.button(title.takeRight(28, kTightGap), "›", false, "The next block")) {
      frame.walk.select(ThreadId{kept[(index + 1) % kept.size()], chosen.thread});
    }
    if (canvas.button(title.takeRight(28, kTightGap), "‹", false, "The block before")) {
      frame.walk.select(ThreadId{kept[(index + kept.size() - 1) % kept.size()], chosen.thread});
    }
  }

  canvas.text(title, "Block " + pointText(launch.grid, chosen.block),
              {Face::Bold, kSubtitleText, canvas.theme.ofBlock(chosen.block)}, kShrunkText);
  canvas.paragraph(room, describeWarps(launch), {Face::Plain, kNoteText, canvas.theme.soft});
}

/// Lays out a tile for each thread in the block's own shape, or with a row for each warp if it has one dimension.
Lattice threadTilesIn(const Launch& launch, Rect room) {
  const Dim3 block = launch.block;
  Lattice tiles{.count = launch.threadsPerBlock(),
                .columns = block.rank() > 1 ? block.x : std::min(block.x, kWarpSize)};
  tiles.rows = block.rank() > 1 ? block.y : divideRoundingUp(block.x, tiles.columns);
  tiles.slicesAcross = std::min(block.z, 8U);
  tiles.box = {0.9F, 0.9F};
  tiles.pitch = {1, 1};
  tiles.sliceGap = {0.6F, 0.6F};

  // Scale them to fit the room, but keep each tile from getting large or far from square.
  const float across = std::min(room.width / tiles.size().x, 34.0F);
  const float down = std::min({room.height / tiles.size().y, across * 1.4F, 30.0F});
  return tiles.through({{std::min(across, 2.6F * down), down}, room.corner()});
}

/// Draws the block's threads with their lane numbers. The chosen thread's warp is bright, and the others alternate.
void drawThreadTiles(Frame& frame, ThreadId chosen, Rect room) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const Lattice tiles = threadTilesIn(frame.walk.replay()->launch(), room);
  for (uint32_t thread = 0; thread < tiles.count; ++thread) {
    const Rect tile = tiles.boxOf(thread);
    const uint32_t warp = thread / kWarpSize;
    const bool inChosenWarp = warp == chosen.thread / kWarpSize;
    const float stripe = warp % 2 == 0 ? 0.5F : 0.25F;
    canvas.fill(tile, mix(theme.well, theme.ofBlock(chosen.block), inChosenWarp ? 1 : stripe));
    if (frame.walk.selectedThread() != nullptr && thread == chosen.thread) {
      canvas.outline(tile.inset(-1), theme.text, 0, 2);
    }

    if (canvas.log != nullptr) canvas.noteTarget(fmt::format("tile {}", thread), tile);
    canvas.textIfFits(
        tile, fmt::to_string(thread % kWarpSize),
        {Face::Code, std::min(tile.height, kNoteText), inChosenWarp ? theme.ink : theme.text, Align::Centre},
        kShrunkDigits);
  }

  const auto pointer = canvas.pointer();
  if (const auto thread = pointer ? tiles.slotAt(*pointer) : std::nullopt) pointAt(frame, {chosen.block, *thread}, "");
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
  /// The columns of one warp's 32 lanes.
  struct Strip {
    float x = 0;
    float lanePitch = 0;
  };

  void findLaneStates(const Walk& walk);
  void layOutStrips(const Walk& walk, Rect room);
  /// Writes the numbers of the warps and their lanes above the strips.
  void drawHeads(Frame& frame, Rect rect) const;
  /// Draws the rows that are in view, and scrolls to the current step's row when the step changes.
  void drawRows(Frame& frame, Rect& room);
  void drawRow(Frame& frame, uint32_t step, Rect rect) const;
  void drawWarpInRow(Frame& frame, uint32_t step, uint32_t warp, Rect row) const;
  /// Draws an arrow to each lane from the lane whose value it gets.
  void drawShuffles(const Frame& frame, uint32_t step, uint32_t warp, Rect rect) const;

  std::optional<replay::LaneStates> states_;
  std::vector<float> rowTops_;  ///< The top of each step's row, and then the bottom of the last row.
  uint64_t version_ = 0;        ///< The Walk::version that `states_` is for.
  uint32_t block_ = 0;          ///< The block that `states_` is for.

  std::vector<Strip> strips_;  ///< There is one for each warp.

  // What the rows were last scrolled to.
  uint64_t scrolledVersion_ = 0;
  uint32_t scrolledStep_ = 0;
};

void WarpsView::findLaneStates(const Walk& walk) {
  if (version_ == walk.version() && block_ == walk.latestThread().block) return;
  version_ = walk.version();
  block_ = walk.latestThread().block;

  const replay::Replay& replay = *walk.replay();
  states_.emplace(replay, block_);
  rowTops_ = {0};
  for (const uint32_t step : states_->steps()) {
    rowTops_.push_back(rowTops_.back() + (replay.siteOf(step)->isShuffle() ? kShuffleHeight : kLaneRowHeight));
  }
}

void WarpsView::layOutStrips(const Walk& walk, Rect room) {
  const uint32_t warps = walk.replay()->launch().warpsPerBlock();
  const uint32_t selected = walk.latestThread().thread / kWarpSize;
  const float gap = warps > 8 ? 2 : 7;
  const float sumOfPitches = (room.width - gap * real(warps - 1)) / kWarpSize;
  const float evenPitch = sumOfPitches / real(warps);
  const float selectedPitch = evenPitch >= kLeastWideLane ? evenPitch : sumOfPitches * kShareOfSelectedWarp;

  strips_.clear();
  for (uint32_t warp = 0; warp < warps; ++warp) {
    const float pitch = warp == selected ? selectedPitch : (sumOfPitches - selectedPitch) / real(warps - 1);
    strips_.push_back({room.takeLeft(pitch * kWarpSize, gap).x, pitch});
  }
}

void WarpsView::drawHeads(Frame& frame, Rect rect) const {
  const Canvas& canvas = frame.canvas;
  const TextStyle style{Face::Code, kIndexText, canvas.theme.faint, Align::Centre};
  canvas.text(Rect(rect).takeBottom(16).takeLeft(kLabelWidth - 8), "lane",
              {Face::Plain, kLabelText, canvas.theme.faint, Align::Right});

  for (uint32_t warp = 0; warp < strips_.size(); ++warp) {
    const auto [x, pitch] = strips_[warp];
    const bool selected = warp == frame.walk.latestThread().thread / kWarpSize;
    const Rect head{x, rect.y, pitch * kWarpSize, 18};
    const TextStyle name{Face::Bold, kNoteText, selected ? canvas.theme.text : canvas.theme.faint, Align::Centre};
    if (!canvas.textIfFits(head, fmt::format("warp {}", warp), name, kIndexText)) {
      canvas.textIfFits(head, fmt::to_string(warp), name, kShrunkDigits);
    }

    if (pitch < kLeastWideLane) continue;
    const uint32_t every = pitch >= 14 ? 1 : 4;
    for (uint32_t lane = 0; lane < kWarpSize; lane += every) {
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
    const ThreadId thread{block_, warp * kWarpSize + lane};
    const replay::Piece* piece = replay.timeline().latestPiece(thread, step);
    const auto moment =
        piece != nullptr && piece->step == step ? replay.traceOf(thread).momentOf(piece->event) : std::nullopt;
    const uint32_t source = moment ? replay.traceOf(thread).moments[*moment].sourceLane : lane;
    if (source == lane || source == kNone) continue;

    const Point from{x + (real(source) + 0.5F) * pitch, rect.y};
    const Point to{x + (real(lane) + 0.5F) * pitch, rect.bottom()};
    const bool lit = selected != nullptr && *selected == thread;
    const float opacity = lit ? 1 : byTense(step, frame.walk.step(), 0.5F, 0.8F, 0.25F);
    frame.canvas.arrow({from, from + Point{0, 14}, to - Point{0, 22}, to},
                       step == frame.walk.step() ? frame.walk.playback.progress() : 1,
                       faded(frame.canvas.theme.text, opacity), lit ? 2.4F : 1.1F, 5);
    if (frame.canvas.log != nullptr) {
      frame.canvas.noteTarget(fmt::format("shuffle {} to {} in step {}", source, lane, step), {to.x, to.y, 1, 1});
    }
  }
}

void WarpsView::drawWarpInRow(Frame& frame, uint32_t step, uint32_t warp, Rect row) const {
  const Canvas& canvas = frame.canvas;
  const auto [x, pitch] = strips_[warp];
  const bool narrow = pitch < kLeastWideLane;
  const float opacity = byTense(step, frame.walk.step(), 0.72F, 1.0F, 0.34F);
  const std::array<LaneState, kWarpSize> states = states_->at(warp, step);

  // Narrow lanes in the same state are painted as one run.
  for (uint32_t first = 0, end = 0; first < kWarpSize; first = end) {
    end = first + 1;
    while (narrow && end < kWarpSize && states[end] == states[first]) ++end;
    const float width = std::max(real(end - first) * pitch - (narrow ? 0 : 1.5F), 1.0F);
    const Rect lanes{x + real(first) * pitch, row.y + 2, width, row.height - 4};
    paintLanes(canvas, lanes, states[first], canvas.theme.ofBlock(block_), opacity);
    if (canvas.log != nullptr && end == first + 1) {
      canvas.noteTarget(fmt::format("lane {} in step {}", warp * kWarpSize + first, step), lanes);
    }
  }

  const auto pointer = canvas.pointer();
  if (!pointer || !Rect{x, row.y, pitch * kWarpSize, row.height}.contains(*pointer)) return;
  const uint32_t lane = std::min(static_cast<uint32_t>((pointer->x - x) / pitch), kWarpSize - 1);
  if (states[lane] == LaneState::Absent) return;
  pointAt(frame, {block_, warp * kWarpSize + lane},
          fmt::format("\n{} in step {}", kStateNames[static_cast<size_t>(states[lane])], step));
}

void WarpsView::drawRow(Frame& frame, uint32_t step, Rect rect) const {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const Site& site = *frame.walk.replay()->siteOf(step);
  const uint32_t current = frame.walk.step();

  // A shuffle's row is higher, with its arrows above its lanes.
  const Rect arrows{rect.x, rect.y, rect.width, rect.height - kLaneRowHeight + 2};
  const Rect row = rect.takeBottom(kLaneRowHeight);
  if (canvas.link(row, fmt::format("row {}", step), step == current).clicked) frame.walk.playback.playTo(step);

  Rect label = Rect(row).takeLeft(kLabelWidth - 8);
  canvas.text(label.takeLeft(34, kItemGap), fmt::to_string(step), {Face::Code, kCaptionText, theme.faint, Align::Right},
              kMarginDigits);
  canvas.text(label, fmt::format("line {} {}", site.line.line, actionOf(site)),
              {Face::Plain, kNoteText, byTense(step, current, theme.soft, theme.text, theme.faint)}, kShrunkDigits);

  for (uint32_t warp = 0; warp < strips_.size(); ++warp) {
    drawWarpInRow(frame, step, warp, row);
    if (site.isShuffle() && strips_[warp].lanePitch >= kLeastWideLane) drawShuffles(frame, step, warp, arrows);
  }
}

void WarpsView::drawRows(Frame& frame, Rect& room) {
  const Walk& walk = frame.walk;
  const std::vector<uint32_t>& steps = states_->steps();
  const Rect all = room.takeTop(rowTops_.back());
  const auto rectOf = [&](size_t index) {
    return Rect{all.x, all.y + rowTops_[index], all.width, rowTops_[index + 1] - rowTops_[index]};
  };

  const bool stepChanged = scrolledVersion_ != walk.version() || scrolledStep_ != walk.step();
  scrolledVersion_ = walk.version();
  scrolledStep_ = walk.step();
  if (stepChanged && !steps.empty()) {
    const size_t current = std::ranges::lower_bound(steps, walk.step()) - steps.begin();
    frame.canvas.scrollIntoView(rectOf(std::min(current, steps.size() - 1)));
  }

  const Rect visible = frame.canvas.clipRect();
  const ptrdiff_t firstVisible = std::ranges::upper_bound(rowTops_, visible.y - all.y) - rowTops_.begin() - 1;
  for (size_t row = std::max<ptrdiff_t>(firstVisible, 0); row < steps.size() && rectOf(row).y < visible.bottom();
       ++row) {
    drawRow(frame, steps[row], rectOf(row));
  }
}

void WarpsView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  const Canvas& canvas = frame.canvas;
  const replay::Replay& replay = *frame.walk.replay();
  if (replay.record().keptBlocks.empty()) return canvas.notice(body, "No block runs, so there are no warps.");

  const ThreadId chosen = frame.walk.latestThread();
  paintLegend(canvas, body.takeBottom(26), canvas.theme.ofBlock(chosen.block));

  // The top shows the block in its own shape.
  const Launch& launch = replay.launch();
  const uint32_t tileRows = launch.block.rank() > 1 ? launch.block.y : launch.warpsPerBlock();
  Rect top = body.takeTop(std::clamp(18 * real(tileRows), 96.0F, 160.0F), kControlGap);
  drawBlockTitle(frame, chosen, top.takeLeft(top.width * 0.34F, kSectionGap));
  drawThreadTiles(frame, chosen, top);

  // The rest has a row for each step, and a column for each lane.
  findLaneStates(frame.walk);
  layOutStrips(frame.walk, {body.x + kLabelWidth, 0, body.width - kLabelWidth - 4, 0});
  drawHeads(frame, body.takeTop(26));
  canvas.scrolling(body.inset(-16, 0).moved({0, 4}).takeTop(body.height - 4), "steps",
                   [&](Rect& inside) { drawRows(frame, inside); });
}

}  // namespace

std::unique_ptr<View> makeWarpsView(const ViewParts& /*parts*/) { return std::make_unique<WarpsView>(); }

}  // namespace warpwalk::ui

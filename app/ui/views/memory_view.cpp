#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "ui/scene/access_painter.hpp"
#include "ui/views/cost_gutter.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

/// Goes round all the warps of the blocks that were kept.
void selectWarp(Walk& walk, bool next) {
  const std::vector<uint32_t>& kept = walk.replay()->record().keptBlocks;
  const size_t warps = walk.replay()->launch().warpsPerBlock();
  const size_t all = kept.size() * warps;
  const ThreadId thread = walk.latestThread();
  const size_t current =
      (std::ranges::lower_bound(kept, thread.block) - kept.begin()) * warps + thread.thread / kWarpSize;
  const size_t wanted = (current + (next ? 1 : all - 1)) % all;
  walk.select(ThreadId{kept[wanted / warps], static_cast<uint32_t>(wanted % warps * kWarpSize)});
}

/// Shows the banks and sectors that the latest thread's warp asks for in the step, or else in the latest step in which
/// it asks for any. Before and after the launch, it shows the warp's costliest request.
class MemoryView final : public View {
 public:
  MemoryView()
      : View({.kind = ViewKind::Memory,
              .title = "Banks and sectors",
              .hint = "What a warp's reads and writes cost (4)",
              .panel = lesson::Panel::Memory,
              .digit = '4',
              .needs = ViewNeeds::Steps}) {}

  void draw(Frame& frame, const ViewRoom& room) override;

 private:
  [[nodiscard]] uint32_t shownStep(const Walk& walk) const;
  void drawControls(Frame& frame, Rect row) const;

  std::vector<uint32_t> steps_;  ///< In which the warp makes requests.
  uint32_t costliest_ = 0;
  std::pair<uint64_t, ThreadId> stepsFor_;  ///< The version and the thread.
};

uint32_t MemoryView::shownStep(const Walk& walk) const {
  if (steps_.empty() || (costliest_ != 0 && walk.replay()->siteOf(walk.step()) == nullptr)) return costliest_;
  const auto after = std::ranges::upper_bound(steps_, walk.step());
  return after == steps_.begin() ? *after : after[-1];
}

void MemoryView::drawControls(Frame& frame, Rect row) const {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const Launch& launch = walk.replay()->launch();
  const ThreadId thread = walk.latestThread();
  const auto after = std::ranges::upper_bound(steps_, walk.step());
  const auto from = std::ranges::lower_bound(steps_, walk.step());
  if (!steps_.empty()) {
    if (canvas.button(row.takeRight(110, kControlGap), "Next access", false, "This warp's next read or write")) {
      walk.playback.playTo(after != steps_.end() ? *after : steps_[0]);
    }
    if (canvas.button(row.takeRight(120, kControlGap), "Access before")) {
      walk.playback.seek(from != steps_.begin() ? from[-1] : steps_.back());
    }
  }
  if (walk.replay()->record().keptBlocks.size() * launch.warpsPerBlock() > 1) {
    if (canvas.button(row.takeLeft(28, kTightGap), "‹", false, "The warp before")) selectWarp(walk, false);
    if (canvas.button(row.takeLeft(28, kGroupGap), "›", false, "The next warp")) selectWarp(walk, true);
  }
  row.takeLeft(
      canvas.text(row,
                  fmt::format("Block {}, warp {}", pointText(launch.grid, thread.block), thread.thread / kWarpSize),
                  {Face::Bold, kSubtitleText, canvas.theme.ofBlock(thread.block)}, kIndexText),
      kSectionGap);
  const uint32_t shown = shownStep(walk);
  if (shown == walk.step() || steps_.empty()) return;
  const char* which = shown == costliest_ && walk.replay()->siteOf(walk.step()) == nullptr ? "costliest"
                      : shown > walk.step()                                                ? "first"
                                                                                           : "latest";
  canvas.text(
      row, frame.presenting ? fmt::format("in step {}", shown) : fmt::format("its {} access, in step {}", which, shown),
      {Face::Plain, kSecondaryText, canvas.theme.warning}, kShrunkText);
}

void MemoryView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const replay::Replay& replay = *walk.replay();
  if (replay.record().keptBlocks.empty()) return canvas.notice(body, "No block runs, so nothing is read or written.");
  const std::pair wanted{walk.version(), walk.latestThread()};
  if (std::exchange(stepsFor_, wanted) != wanted) {
    steps_ = replay::stepsWithAccesses(replay, wanted.second);
    costliest_ = replay::stepOfCostliestAccess(replay, wanted.second);
  }
  drawControls(frame, body.takeTop(28, kLineGap).moved({0, 2}));
  // A button may have chosen another warp, whose steps the next frame will have.
  if (walk.latestThread() != wanted.second) return void(frame.unsettled = true);

  const std::vector<replay::AccessPicture> pictures = replay::accessesAt(replay, wanted.second, shownStep(walk));
  if (pictures.empty()) return canvas.notice(body, "This warp reads and writes no global or shared memory here.");
  walk.gutterOfMemoryView = pictures[0].space == Space::Shared ? Gutter::Wavefronts : Gutter::Sectors;

  Rect foot = body.takeBottom(frame.presenting ? 0 : 44);
  paintAccessLegend(canvas, pictures, body.takeBottom(24));
  const SourceLine line = pictures[0].site->line;
  if (const Cost* cost = replay.record().costOf(line); cost != nullptr && !frame.presenting) {
    canvas.text(foot.takeTop(22), fmt::format("Line {} in the whole launch: {}.", line.line, costText(*cost)),
                {Face::Plain, kSecondaryText, canvas.theme.soft}, kShrunkText);
    canvas.text(foot.takeTop(20), kAsWritten, {Face::Plain, kCaptionText, canvas.theme.faint});
  }
  canvas.scrolling(body.inset(-16, 0), "accesses", [&](Rect& rest) {
    // The tall pictures get what the others leave.
    const auto isTall = [](const replay::AccessPicture& picture) { return picture.groupOfRow.size() > 4; };
    const float all = body.height - 24;
    const float tall = real(std::ranges::count_if(pictures, isTall));
    const float low = tall == 0 ? all / real(pictures.size()) : 170;
    for (const replay::AccessPicture& picture : pictures) {
      drawAccess(canvas, walk, picture, isTall(picture) ? (all - low * (real(pictures.size()) - tall)) / tall : low,
                 rest);
    }
  });
}

}  // namespace

std::unique_ptr<View> makeMemoryView() { return std::make_unique<MemoryView>(); }

}  // namespace warpwalk::ui

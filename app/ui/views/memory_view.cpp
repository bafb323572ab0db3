#include <fmt/format.h>

#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "ui/scene/access_painter.hpp"
#include "ui/views/cost_gutter.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

/// A picture with more rows than this is tall, and gets more room.
constexpr size_t kMostRowsOfLowPicture = 4;
constexpr float kLowPictureHeight = 170;

enum class Neighbour : uint8_t { Previous, Next };

/// Selects the first thread of another warp among the blocks that were kept. It wraps around at both ends.
void selectWarp(Walk& walk, Neighbour neighbour) {
  const std::vector<uint32_t>& kept = walk.replay()->record().keptBlocks;
  const size_t perBlock = walk.replay()->launch().warpsPerBlock();
  const size_t total = kept.size() * perBlock;

  const ThreadId thread = walk.latestThread();
  const size_t keptIndex = std::ranges::lower_bound(kept, thread.block) - kept.begin();
  const size_t current = keptIndex * perBlock + thread.thread / kWarpSize;
  const size_t wanted = (current + (neighbour == Neighbour::Next ? 1 : total - 1)) % total;
  walk.select(ThreadId{kept[wanted / perBlock], static_cast<uint32_t>(wanted % perBlock * kWarpSize)});
}

bool isBeforeOrAfterLaunch(const Walk& walk) { return walk.replay()->siteOf(walk.step()) == nullptr; }

/// Stacks the pictures. The tall ones share what the low ones leave, and without any, all get the same height.
void drawAccessPictures(Frame& frame, const std::vector<replay::AccessPicture>& pictures, Rect room) {
  const auto isTall = [](const replay::AccessPicture& picture) {
    return picture.groupOfRow.size() > kMostRowsOfLowPicture;
  };
  const float total = room.height - 24;
  const float count = real(pictures.size());
  const float tallCount = real(std::ranges::count_if(pictures, isTall));
  const float lowHeight = tallCount == 0 ? total / count : kLowPictureHeight;

  frame.canvas.scrolling(room.inset(-16, 0), "accesses", [&](Rect& rest) {
    for (const replay::AccessPicture& picture : pictures) {
      const float height = isTall(picture) ? (total - lowHeight * (count - tallCount)) / tallCount : lowHeight;
      drawAccess(frame.canvas, frame.walk, picture, height, rest);
    }
  });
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
  void findAccesses(const Walk& walk);
  /// Returns the step whose accesses are pictured.
  [[nodiscard]] uint32_t shownStep(const Walk& walk) const;
  /// Says which step is pictured, for when that is not the current one.
  [[nodiscard]] std::string otherStepText(const Frame& frame) const;
  void drawAccessButtons(const Frame& frame, Rect& row) const;
  void drawControls(const Frame& frame, Rect row) const;

  std::vector<uint32_t> steps_;  ///< The steps in which the warp reads or writes memory, ascending.
  uint32_t costliest_ = 0;       ///< The step of its costliest request, or 0 if there is none.

  // What those were found for.
  uint64_t version_ = 0;
  ThreadId thread_;
};

void MemoryView::findAccesses(const Walk& walk) {
  if (version_ == walk.version() && thread_ == walk.latestThread()) return;
  version_ = walk.version();
  thread_ = walk.latestThread();
  steps_ = replay::stepsWithAccesses(*walk.replay(), thread_);
  costliest_ = replay::stepOfCostliestAccess(*walk.replay(), thread_);
}

uint32_t MemoryView::shownStep(const Walk& walk) const {
  if (steps_.empty() || (costliest_ != 0 && isBeforeOrAfterLaunch(walk))) return costliest_;
  const auto after = std::ranges::upper_bound(steps_, walk.step());
  return after == steps_.begin() ? *after : *std::prev(after);
}

std::string MemoryView::otherStepText(const Frame& frame) const {
  const uint32_t shown = shownStep(frame.walk);
  if (frame.presenting) return fmt::format("in step {}", shown);

  const char* which = shown > frame.walk.step() ? "first" : "latest";
  if (shown == costliest_ && isBeforeOrAfterLaunch(frame.walk)) which = "costliest";
  return fmt::format("its {} access, in step {}", which, shown);
}

/// Both buttons wrap around at the ends of the launch.
void MemoryView::drawAccessButtons(const Frame& frame, Rect& row) const {
  Playback& playback = frame.walk.playback;
  if (frame.canvas.button(row.takeRight(110, kControlGap), "Next access", false, "This warp's next read or write")) {
    const auto after = std::ranges::upper_bound(steps_, playback.step());
    playback.playTo(after != steps_.end() ? *after : steps_.front());
  }
  if (frame.canvas.button(row.takeRight(120, kControlGap), "Access before")) {
    const auto notBefore = std::ranges::lower_bound(steps_, playback.step());
    playback.seek(notBefore != steps_.begin() ? *std::prev(notBefore) : steps_.back());
  }
}

void MemoryView::drawControls(const Frame& frame, Rect row) const {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const Launch& launch = walk.replay()->launch();
  if (!steps_.empty()) drawAccessButtons(frame, row);
  if (walk.replay()->record().keptBlocks.size() * launch.warpsPerBlock() > 1) {
    if (canvas.button(row.takeLeft(28, kTightGap), "‹", false, "The warp before")) {
      selectWarp(walk, Neighbour::Previous);
    }
    if (canvas.button(row.takeLeft(28, kGroupGap), "›", false, "The next warp")) selectWarp(walk, Neighbour::Next);
  }

  const std::string title =
      fmt::format("Block {}, warp {}", pointText(launch.grid, thread_.block), thread_.thread / kWarpSize);
  row.takeLeft(canvas.text(row, title, {Face::Bold, kSubtitleText, canvas.theme.ofBlock(thread_.block)}, kIndexText),
               kSectionGap);
  if (steps_.empty() || shownStep(walk) == walk.step()) return;
  canvas.text(row, otherStepText(frame), {Face::Plain, kSecondaryText, canvas.theme.warning}, kShrunkText);
}

void MemoryView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const replay::Replay& replay = *walk.replay();
  if (replay.record().keptBlocks.empty()) return canvas.notice(body, "No block runs, so nothing is read or written.");

  findAccesses(walk);
  drawControls(frame, body.takeTop(28, kLineGap).moved({0, 2}));
  // A button may have chosen another warp, whose steps the next frame will have.
  if (walk.latestThread() != thread_) {
    frame.unsettled = true;
    return;
  }

  const std::vector<replay::AccessPicture> pictures = replay::accessesAt(replay, thread_, shownStep(walk));
  if (pictures.empty()) return canvas.notice(body, "This warp reads and writes no global or shared memory here.");
  walk.gutterOfMemoryView = pictures[0].space == Space::Shared ? Gutter::Wavefronts : Gutter::Sectors;

  Rect foot = body.takeBottom(frame.presenting ? 0 : 44);
  paintAccessLegend(canvas, pictures, body.takeBottom(24));
  const SourceLine line = pictures[0].site->line;
  if (const Cost* cost = replay.record().costOf(line); cost != nullptr && !frame.presenting) {
    const char* extent = replay.record().end == RunEnd::Cancelled ? "so far" : "in the whole launch";
    canvas.text(foot.takeTop(22), fmt::format("Line {} {}: {}.", line.line, extent, costText(*cost)),
                {Face::Plain, kSecondaryText, canvas.theme.soft}, kShrunkText);
    canvas.text(foot.takeTop(20), kAsWritten, {Face::Plain, kCaptionText, canvas.theme.faint});
  }

  drawAccessPictures(frame, pictures, body);
}

}  // namespace

std::unique_ptr<View> makeMemoryView(const ViewParts& /*parts*/) { return std::make_unique<MemoryView>(); }

}  // namespace warpwalk::ui

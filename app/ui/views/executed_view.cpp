#include <fmt/format.h>

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

constexpr size_t kMostDots = 4000;

float chipWidthFor(size_t blocks) { return 12 + 9 * real(fmt::formatted_size("{}", blocks - 1)); }

/// Shows which multiprocessor ran each block, and in what order the blocks began.
class ExecutedView final : public View {
 public:
  ExecutedView()
      : View({.kind = ViewKind::Executed,
              .title = "As executed",
              .hint = "Where and in what order a GPU ran the blocks",
              .tabRow = TabRow::Configurations,
              .panel = lesson::Panel::Configurations,
              .wide = true,
              .presentsCaption = true}) {}

  void draw(Frame& frame, const ViewRoom& room) override;

  void requireRenderable(const protocol::WindowJob& /*job*/, const Session& session) const override {
    if (session.walk.replay()->record().blockRuns.empty()) {
      fail("--view executed needs a launch that a GPU ran in one piece");
    }
  }

 private:
  void prepare(const LaunchRecord& record);
  /// As many as fit into the row, and then the number of the rest.
  void drawBlocks(Frame& frame, std::span<const uint32_t> blocks, Rect row) const;
  void drawMultiprocessors(Frame& frame, Rect room) const;
  void paintOrder(const Canvas& canvas, Rect room) const;

  uint64_t version_ = 0;
  std::vector<uint32_t> begun_;  ///< The blocks, in that order.
  std::vector<uint32_t> ended_;
  std::vector<uint32_t> places_;                                             ///< By block: where it is in `begun_`.
  std::vector<std::pair<uint32_t, std::vector<uint32_t>>> multiprocessors_;  ///< Each with its part of `begun_`.
};

void ExecutedView::prepare(const LaunchRecord& record) {
  const std::vector<BlockRun>& runs = record.blockRuns;
  begun_.clear();
  for (uint32_t block = 0; block < runs.size(); ++block) {
    if (runs[block].multiprocessor != kNone) begun_.push_back(block);
  }
  ended_ = begun_;
  std::ranges::sort(begun_, {}, [&](uint32_t block) { return runs[block].firstEvent; });
  std::ranges::sort(ended_, {}, [&](uint32_t block) { return runs[block].lastEvent; });
  places_.assign(runs.size(), kNone);
  std::map<uint32_t, std::vector<uint32_t>> blocksOn;
  for (uint32_t place = 0; place < begun_.size(); ++place) {
    places_[begun_[place]] = place;
    blocksOn[runs[begun_[place]].multiprocessor].push_back(begun_[place]);
  }
  multiprocessors_.assign(blocksOn.begin(), blocksOn.end());
}

void ExecutedView::drawBlocks(Frame& frame, std::span<const uint32_t> blocks, Rect row) const {
  const Canvas& canvas = frame.canvas;
  const LaunchRecord& record = frame.walk.replay()->record();
  const float width = chipWidthFor(places_.size());
  const bool all = real(blocks.size()) * (width + 3) <= row.width + 3;
  const size_t shown = all ? blocks.size() : static_cast<size_t>(std::max(row.width - 64, 0.0F) / (width + 3));
  for (const uint32_t block : blocks.first(shown)) {
    const Rect chip = row.takeLeft(width, 3);
    canvas.fill(chip, canvas.theme.ofBlock(block), kChipRadius);
    canvas.text(chip, fmt::to_string(block), {Face::BoldCode, kNoteText, canvas.theme.ink, Align::Centre}, kShrunkText);
    if (frame.walk.selectedThread() != nullptr && frame.walk.selectedThread()->block == block) {
      canvas.outline(chip.inset(-1), canvas.theme.text, kChipRadius, 2);
    }
    const bool pointed = canvas.explain(chip, [&] {
      return fmt::format("Block {} ran on multiprocessor {}, and began after {}.", pointText(record.launch.grid, block),
                         record.blockRuns[block].multiprocessor, counted(places_[block], "other block"));
    });
    if (pointed && canvas.input().mouse.pressed && record.keeps(block)) {
      frame.walk.select(ThreadId{block});
    }
  }
  if (!all)
    canvas.text(row, "+" + grouped(blocks.size() - shown), {Face::Plain, kNoteText, canvas.theme.faint}, kShrunkDigits);
}

void ExecutedView::drawMultiprocessors(Frame& frame, Rect room) const {
  const Canvas& canvas = frame.canvas;
  canvas.heading(room, "EACH MULTIPROCESSOR, AND ITS BLOCKS AS THEY BEGAN");
  size_t most = 0;
  for (const auto& [number, blocks] : multiprocessors_) most = std::max(most, blocks.size());
  const size_t columns =
      std::max<size_t>(static_cast<size_t>(room.width / (84 + real(most) * (chipWidthFor(places_.size()) + 3))), 1);
  canvas.scrolling(room.inset(-16, 0), "multiprocessors", [&](Rect& rest) {
    canvas.rows(rest, divideRoundingUp(multiprocessors_.size(), columns), 26, [&](size_t index, Rect row) {
      const float width = row.width / real(columns);
      for (size_t i = index * columns; i < std::min((index + 1) * columns, multiprocessors_.size()); ++i) {
        Rect cell = row.takeLeft(width).inset(0, 2);
        canvas.text(cell.takeLeft(58, kControlGap), fmt::format("SM {}", multiprocessors_[i].first),
                    {Face::Plain, kNoteText, canvas.theme.soft, Align::Right}, kShrunkText);
        drawBlocks(frame, multiprocessors_[i].second, cell);
      }
    });
  });
}

void ExecutedView::paintOrder(const Canvas& canvas, Rect room) const {
  const Theme& theme = canvas.theme;
  canvas.heading(room, "IN ORDER, THE BLOCKS WOULD LIE ON THE LINE");
  const TextStyle style{Face::Plain, kCaptionText, theme.faint};
  Rect axis = room.takeBottom(22);
  Rect scale = room.takeLeft(46, kTightGap);
  axis.takeLeft(50);
  canvas.text(scale.takeTop(18), "last", {Face::Plain, kCaptionText, theme.faint, Align::Right});
  canvas.text(scale.takeBottom(18), "first", {Face::Plain, kCaptionText, theme.faint, Align::Right});
  canvas.text(scale, "began", {Face::Plain, kCaptionText, theme.soft, Align::Right});
  canvas.text(axis, "block 0", style);
  canvas.text(axis, "block " + grouped(places_.size() - 1), {Face::Plain, kCaptionText, theme.faint, Align::Right});
  canvas.fill(room, theme.well, kRowRadius);
  room = room.inset(10);
  canvas.line({room.x, room.bottom()}, {room.right(), room.y}, theme.line);
  const float radius = begun_.size() > 200 ? 1.5F : 5;
  const float last = real(std::max<size_t>(places_.size() - 1, 1));
  for (size_t place = 0; place < begun_.size(); place += divideRoundingUp(begun_.size(), kMostDots)) {
    const Rect dot{room.x + room.width * real(begun_[place]) / last, room.bottom() - room.height * real(place) / last};
    canvas.fill(dot.inset(-radius), begun_.size() > 200 ? theme.blocks[0] : theme.ofBlock(begun_[place]),
                radius > 2 ? radius : 0);
  }
}

void ExecutedView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  Rect controls = room.controls;
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const LaunchRecord& record = walk.replay()->record();
  if (std::exchange(version_, walk.version()) != walk.version()) prepare(record);
  if (begun_.empty()) {
    return canvas.notice(body, record.refused ? "CUDA refuses this launch, so no block ran."
                               : walk.recording()->device != DeviceKind::Gpu
                                   ? "This run is from the CPU, which has no multiprocessors. Run it on a GPU, or open "
                                     "a recording from one, to see where and in what order the blocks ran."
                                   : "This launch was too large to record in one piece, so the order of its blocks was "
                                     "not the GPU's own. Try a smaller one.");
  }
  if (controls.width > 0 && record.isKept() && record.keptBlocks.size() > 1 &&
      canvas.button(controls.takeRight(180), "Play in this order", false, "One block at a time, as they began")) {
    walk.setOrder(replay::BlockOrder::AsExecuted);
    walk.playback.seek(0);
    walk.view = kDefaultView;
  }
  body.takeTop(kTightGap);
  canvas.text(body.takeTop(28),
              fmt::format("The {} ran {} on {}{}.", walk.recording()->deviceName, counted(begun_.size(), "block"),
                          counted(multiprocessors_.size(), "multiprocessor"),
                          begun_.size() == 1               ? ""
                          : std::ranges::is_sorted(begun_) ? ", and this time they began in order"
                                                           : ", and not in order"),
              {Face::Bold, kLeadText, canvas.theme.text}, kLabelText);
  canvas.paragraph(body,
                   "CUDA promises no order, and the next run may have another. This one is the instrumented kernel's, "
                   "from each block's first and last event.",
                   {Face::Plain, kSecondaryText, canvas.theme.soft}, kItemGap);
  for (const auto& [label, blocks] : {std::pair("began", &begun_), {"ended", &ended_}}) {
    Rect row = body.takeTop(24, 5);
    canvas.text(row.takeLeft(58, kControlGap), label, {Face::Plain, kSecondaryText, canvas.theme.soft, Align::Right});
    drawBlocks(frame, *blocks, row);
  }
  body.takeTop(kGroupGap);
  paintOrder(canvas, body.takeRight(400, 36));
  drawMultiprocessors(frame, body);
}

}  // namespace

std::unique_ptr<View> makeExecutedView() { return std::make_unique<ExecutedView>(); }

}  // namespace warpwalk::ui

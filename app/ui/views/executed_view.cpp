#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

constexpr size_t kMostDots = 4000;
/// With more blocks than this, the plot's dots are small, and all of one colour.
constexpr size_t kMostLargeDots = 200;
constexpr float kChipGap = 3;

/// Returns the width of a chip that has room for the largest block number.
float chipWidthFor(size_t blocks) { return 12 + 9 * real(fmt::formatted_size("{}", blocks - 1)); }

const char* whyNoOrder(const Recording& recording, const LaunchRecord& record) {
  if (record.refused) return "CUDA refuses this launch, so no block ran.";
  if (recording.device != DeviceKind::Gpu) {
    return "This run is from the CPU, which has no multiprocessors. Run it on a GPU, or open "
           "a recording from one, to see where and in what order the blocks ran.";
  }
  return "This launch was too large to record in one piece, so the order of its blocks was "
         "not the GPU's own. Try a smaller one.";
}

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

  void requireRenderable(const protocol::WindowJob& /*job*/, const Walk& walk) const override {
    if (walk.replay()->record().blockRuns.empty()) {
      fail("--view executed needs a launch that a GPU ran in one piece");
    }
  }

 private:
  struct Multiprocessor {
    uint32_t number = 0;
    std::vector<uint32_t> blocks;  ///< The blocks that it ran, in the order in which they began.
  };

  void prepare(const LaunchRecord& record);
  [[nodiscard]] std::string headline(const Recording& recording) const;
  /// Draws a chip for as many of the blocks as fit into the row, and then the number of the rest.
  void drawBlocks(Frame& frame, std::span<const uint32_t> blocks, Rect row) const;
  void drawMultiprocessors(Frame& frame, Rect room) const;
  /// Plots when each block began against its index.
  void paintOrder(const Canvas& canvas, Rect room) const;

  uint64_t version_ = 0;         ///< The Walk::version that the members below are for.
  std::vector<uint32_t> begun_;  ///< The blocks, in the order in which they began.
  std::vector<uint32_t> ended_;  ///< The blocks, in the order in which they ended.
  std::vector<uint32_t> ranks_;  ///< For each block of the grid, its index in `begun_`.
  std::vector<Multiprocessor> multiprocessors_;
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

  ranks_.assign(runs.size(), kNone);
  std::map<uint32_t, std::vector<uint32_t>> blocksOn;
  for (uint32_t rank = 0; rank < begun_.size(); ++rank) {
    const uint32_t block = begun_[rank];
    ranks_[block] = rank;
    blocksOn[runs[block].multiprocessor].push_back(block);
  }

  multiprocessors_.clear();
  for (auto& [number, blocks] : blocksOn) multiprocessors_.push_back({number, std::move(blocks)});
}

std::string ExecutedView::headline(const Recording& recording) const {
  const char* order = std::ranges::is_sorted(begun_) ? ", and this time they began in order" : ", and not in order";
  return fmt::format("The {} ran {} on {}{}.", recording.deviceName, counted(begun_.size(), "block"),
                     counted(multiprocessors_.size(), "multiprocessor"), begun_.size() == 1 ? "" : order);
}

void ExecutedView::drawBlocks(Frame& frame, std::span<const uint32_t> blocks, Rect row) const {
  const Canvas& canvas = frame.canvas;
  const LaunchRecord& record = frame.walk.replay()->record();
  const float width = chipWidthFor(ranks_.size());
  const float pitch = width + kChipGap;
  const bool allFit = real(blocks.size()) * pitch <= row.width + kChipGap;
  const size_t shown = allFit ? blocks.size() : static_cast<size_t>(std::max(row.width - 64, 0.0F) / pitch);

  for (const uint32_t block : blocks.first(shown)) {
    const Rect chip = row.takeLeft(width, kChipGap);
    canvas.fill(chip, canvas.theme.ofBlock(block), kChipRadius);
    canvas.text(chip, fmt::to_string(block), {Face::BoldCode, kNoteText, canvas.theme.ink, Align::Centre}, kShrunkText);
    if (frame.walk.selectedThread() != nullptr && frame.walk.selectedThread()->block == block) {
      canvas.outline(chip.inset(-1), canvas.theme.text, kChipRadius, 2);
    }

    const bool pointed = canvas.tooltipOver(chip, [&] {
      return fmt::format("Block {} ran on multiprocessor {}, and began after {}.", pointText(record.launch.grid, block),
                         record.blockRuns[block].multiprocessor, counted(ranks_[block], "other block"));
    });
    if (pointed && canvas.input().mouse.pressed && record.keeps(block)) {
      frame.walk.select(ThreadId{block});
    }
  }

  if (!allFit) {
    canvas.text(row, "+" + grouped(blocks.size() - shown), {Face::Plain, kNoteText, canvas.theme.faint}, kShrunkDigits);
  }
}

void ExecutedView::drawMultiprocessors(Frame& frame, Rect room) const {
  const Canvas& canvas = frame.canvas;
  canvas.heading(room, "EACH MULTIPROCESSOR, AND ITS BLOCKS AS THEY BEGAN");

  // There are as many columns as fit, if each is as wide as the busiest SM needs.
  size_t mostBlocks = 0;
  for (const Multiprocessor& sm : multiprocessors_) mostBlocks = std::max(mostBlocks, sm.blocks.size());
  const float neededWidth = 84 + real(mostBlocks) * (chipWidthFor(ranks_.size()) + kChipGap);
  const size_t columns = std::max<size_t>(static_cast<size_t>(room.width / neededWidth), 1);

  canvas.scrolling(room.inset(-16, 0), "multiprocessors", [&](Rect& rest) {
    canvas.rows(rest, divideRoundingUp(multiprocessors_.size(), columns), 26, [&](size_t index, Rect row) {
      const float width = row.width / real(columns);
      for (size_t i = index * columns; i < std::min((index + 1) * columns, multiprocessors_.size()); ++i) {
        Rect cell = row.takeLeft(width).inset(0, 2);
        canvas.text(cell.takeLeft(58, kControlGap), fmt::format("SM {}", multiprocessors_[i].number),
                    {Face::Plain, kNoteText, canvas.theme.soft, Align::Right}, kShrunkText);
        drawBlocks(frame, multiprocessors_[i].blocks, cell);
      }
    });
  });
}

void ExecutedView::paintOrder(const Canvas& canvas, Rect room) const {
  const Theme& theme = canvas.theme;
  canvas.heading(room, "IN ORDER, THE BLOCKS WOULD LIE ON THE LINE");

  Rect xAxis = room.takeBottom(22);
  Rect yAxis = room.takeLeft(46, kTightGap);
  xAxis.takeLeft(50);
  const TextStyle rightAligned{Face::Plain, kCaptionText, theme.faint, Align::Right};
  canvas.text(yAxis.takeTop(18), "last", rightAligned);
  canvas.text(yAxis.takeBottom(18), "first", rightAligned);
  canvas.text(yAxis, "began", {Face::Plain, kCaptionText, theme.soft, Align::Right});
  canvas.text(xAxis, "block 0", {Face::Plain, kCaptionText, theme.faint});
  canvas.text(xAxis, "block " + grouped(ranks_.size() - 1), rightAligned);

  canvas.fill(room, theme.well, kRowRadius);
  room = room.inset(10);
  canvas.line({room.x, room.bottom()}, {room.right(), room.y}, theme.line);

  const float lastBlock = real(std::max<size_t>(ranks_.size() - 1, 1));
  for (size_t rank = 0; rank < begun_.size(); rank += divideRoundingUp(begun_.size(), kMostDots)) {
    const uint32_t block = begun_[rank];
    const Rect centre{room.x + room.width * real(block) / lastBlock,
                      room.bottom() - room.height * real(rank) / lastBlock};
    if (begun_.size() > kMostLargeDots) {
      canvas.fill(centre.inset(-1.5F), theme.blocks[0], 0);
    } else {
      canvas.fill(centre.inset(-5), theme.ofBlock(block), 5);
    }
  }
}

void ExecutedView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  Rect controls = room.controls;
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const LaunchRecord& record = walk.replay()->record();
  if (version_ != walk.version()) {
    version_ = walk.version();
    prepare(record);
  }
  if (begun_.empty()) return canvas.notice(body, whyNoOrder(*walk.recording(), record));

  const bool offersToPlay = controls.width > 0 && record.isKept() && record.keptBlocks.size() > 1;
  if (offersToPlay &&
      canvas.button(controls.takeRight(180), "Play in this order", false, "One block at a time, as they began")) {
    walk.setOrder(replay::BlockOrder::AsExecuted);
    walk.playback.seek(0);
    walk.view = kDefaultView;
  }

  body.takeTop(kTightGap);
  canvas.text(body.takeTop(28), headline(*walk.recording()), {Face::Bold, kLeadText, canvas.theme.text}, kLabelText);
  canvas.paragraph(body,
                   "CUDA promises no order, and the next run may have another. This one is the instrumented kernel's, "
                   "from each block's first and last event.",
                   {Face::Plain, kSecondaryText, canvas.theme.soft}, kItemGap);

  const auto drawSequence = [&](const char* label, std::span<const uint32_t> blocks) {
    Rect row = body.takeTop(24, 5);
    canvas.text(row.takeLeft(58, kControlGap), label, {Face::Plain, kSecondaryText, canvas.theme.soft, Align::Right});
    drawBlocks(frame, blocks, row);
  };
  drawSequence("began", begun_);
  drawSequence("ended", ended_);

  body.takeTop(kGroupGap);
  paintOrder(canvas, body.takeRight(400, 36));
  drawMultiprocessors(frame, body);
}

}  // namespace

std::unique_ptr<View> makeExecutedView(const ViewParts& /*parts*/) { return std::make_unique<ExecutedView>(); }

}  // namespace warpwalk::ui

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "replay/occupancy.hpp"
#include "ui/state/explorer.hpp"
#include "ui/views/card_choice.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

using replay::Occupancy;

constexpr uint64_t kMostWaveRows = 4;
/// Where the card's own limit on blocks is in Occupancy::limits.
constexpr size_t kBlockLimitIndex = 3;
/// Blocks that would be lower than this are painted as one bar.
constexpr float kLeastBlockHeight = 5;

/// Paints a box for each warp that an SM can hold, and fills those that this launch keeps resident.
void paintWarpSlots(const Canvas& canvas, const Occupancy& occupancy, Rect& room) {
  constexpr uint32_t kAcross = 16;
  canvas.heading(room, fmt::format("ONE MULTIPROCESSOR'S {} WARPS, COLOURED BY BLOCK", occupancy.mostWarps));
  const Rect all = room.takeTop(84, kGroupGap);
  const Point pitch{all.width / kAcross, all.height / 4};
  for (uint32_t warp = 0; warp < occupancy.mostWarps; ++warp) {
    const Rect slot{all.x + pitch.x * real(warp % kAcross), all.y + pitch.y * real(warp / kAcross), pitch.x - 3,
                    pitch.y - 3};
    if (warp < occupancy.warps) {
      const uint32_t warpsPerBlock = occupancy.warps / occupancy.blocks;
      canvas.fill(slot, canvas.theme.ofBlock(warp / warpsPerBlock), kChipRadius);
    } else {
      canvas.outline(slot, canvas.theme.line, kChipRadius);
    }
  }
}

/// Paints a bar for each resource of an SM, and marks those that limit the occupancy.
void paintLimits(const Canvas& canvas, const KernelOnCard& kernel, const Launch& launch, const Occupancy& occupancy,
                 Rect& room) {
  const Theme& theme = canvas.theme;
  canvas.heading(room, "HOW MANY BLOCKS EACH RESOURCE HAS ROOM FOR");

  // What one block needs of each resource, in the order of Occupancy::limits.
  const auto takes = [](uint64_t part, uint64_t whole) {
    return fmt::format("{} of {} each", grouped(part), grouped(whole));
  };
  const std::array needs{
      takes(launch.warpsPerBlock(), occupancy.mostWarps), takes(occupancy.blockRegisters, kernel.card.registers),
      takes(occupancy.blockSharedBytes, kernel.card.sharedBytes), std::string("the card's own limit"), std::string()};

  // Bars end at twice the card's own limit, so that the short ones can still be told apart.
  const float full = 2 * real(occupancy.limits[kBlockLimitIndex].blocks);
  for (size_t i = 0; i < occupancy.limits.size(); ++i) {
    const auto& [resource, blocks] = occupancy.limits[i];
    const bool isLimiting = blocks == occupancy.blocks;
    Rect row = room.takeTop(24, 3);
    canvas.text(row.takeLeft(128), resource,
                {isLimiting ? Face::Bold : Face::Plain, kSecondaryText, isLimiting ? theme.warning : theme.soft},
                kIndexText);
    canvas.text(row.takeRight(172, kItemGap), needs.at(i), {Face::Plain, kNoteText, theme.faint}, kShrunkText);

    canvas.fill(row, theme.well, kChipRadius);
    canvas.fill(Rect(row).takeLeft(row.width * std::min(real(blocks) / full, 1.0F)),
                mix(theme.well, isLimiting ? theme.warning : theme.line, 0.55F), kChipRadius);
    canvas.text(row.inset(6, 0), blocks == kNone ? "any number" : grouped(blocks),
                {Face::BoldCode, kSecondaryText, theme.text});
  }
}

/// Paints a bar chart of the occupancy for each block size from 1 to 32 warps.
void paintCurve(const Canvas& canvas, const KernelOnCard& kernel, const Launch& launch, Rect room) {
  const Theme& theme = canvas.theme;
  canvas.heading(room, "OCCUPANCY BY BLOCK SIZE, WITH THE SAME SHARED MEMORY");
  room.takeTop(kItemGap);

  const Rect axis = room.takeBottom(20);
  const Rect scale = room.takeLeft(42, kTightGap);
  for (const float share : {0.0F, 0.5F, 1.0F}) {
    const float y = room.bottom() - share * room.height;
    canvas.line({room.x, y}, {room.right(), y}, theme.control);
    canvas.text({scale.x, y - 8, scale.width, 16}, percentText(share),
                {Face::Plain, kLabelText, theme.faint, Align::Right});
  }

  constexpr uint32_t kMostWarpsInBlock = 32;
  const float pitch = room.width / kMostWarpsInBlock;
  for (uint32_t warps = 1; warps <= kMostWarpsInBlock; ++warps) {
    const Occupancy occupancy(kernel, warps * kWarpSize, launch.sharedBytes);
    Rect column = room.takeLeft(pitch);
    const bool hovered =
        canvas.tooltipOver(column, [&] { return fmt::format("{} threads: {}.", warps * kWarpSize, occupancy.text()); });

    Colour colour = hovered ? theme.soft : theme.line;
    if (warps == launch.warpsPerBlock()) colour = theme.blocks[0];
    canvas.fill(column.takeBottom(std::max(column.height * static_cast<float>(occupancy.share()), 1.0F)).inset(1.5F, 0),
                colour);
    if (warps == 1 || warps % 4 == 0) {
      canvas.text({column.centre().x - 20, axis.y, 40, axis.height}, fmt::to_string(warps * kWarpSize),
                  {Face::Plain, kLabelText, theme.faint, Align::Centre});
    }
  }
}

std::string wavesText(const Card& card, const Occupancy& occupancy, uint64_t blocks) {
  const uint64_t waves = divideRoundingUp(blocks, occupancy.blocksPerWave);
  const uint64_t inLastWave = blocks - (waves - 1) * occupancy.blocksPerWave;
  const std::string capacity =
      fmt::format("{} multiprocessors hold {} blocks at once.", card.multiprocessors, grouped(occupancy.blocksPerWave));

  if (blocks < card.multiprocessors) {
    return fmt::format("{} This grid has {}, so {} of them stand idle.", capacity, blocks,
                       card.multiprocessors - blocks);
  }
  if (waves == 1) {
    return fmt::format("{} This grid's {} fit in one wave, and fill {} of it.", capacity, grouped(blocks),
                       percentText(shareOf(inLastWave, occupancy.blocksPerWave)));
  }
  return fmt::format("{} If they last equally long, this grid's {} take {} waves, and the last is {} full.", capacity,
                     grouped(blocks), grouped(waves), percentText(shareOf(inLastWave, occupancy.blocksPerWave)));
}

/// Paints a column for each SM, filled with its share of the wave's `running` blocks.
void paintWave(const Canvas& canvas, const Card& card, const Occupancy& occupancy, uint64_t running, Rect row) {
  const float pitch = row.width / real(card.multiprocessors);
  const float blockHeight = row.height / real(occupancy.blocks);
  for (uint32_t sm = 0; sm < card.multiprocessors; ++sm) {
    Rect column = row.takeLeft(pitch - 1.5F, 1.5F);
    canvas.fill(column, canvas.theme.control);

    const uint64_t resident = running / card.multiprocessors + (sm < running % card.multiprocessors ? 1 : 0);
    if (blockHeight < kLeastBlockHeight) {
      canvas.fill(column.takeBottom(blockHeight * real(resident)), canvas.theme.blocks[0]);
      continue;
    }
    for (uint64_t block = 0; block < resident; ++block) {
      canvas.fill(column.takeBottom(blockHeight - 1, 1), canvas.theme.blocks[0]);
    }
  }
}

/// Paints a row for each wave. If there are too many, the last row but one stands for all that are left out.
void paintWaves(const Canvas& canvas, const Card& card, const Occupancy& occupancy, uint64_t blocks, Rect room) {
  const Theme& theme = canvas.theme;
  canvas.heading(room, "HOW THE GRID FILLS THE CARD, WITH A COLUMN FOR EACH MULTIPROCESSOR");
  canvas.paragraph(room, wavesText(card, occupancy, blocks), {Face::Plain, kDetailText, theme.text}, kTightGap);

  const uint64_t waves = divideRoundingUp(blocks, occupancy.blocksPerWave);
  const uint64_t rows = std::min(waves, kMostWaveRows);
  const float height = std::min(room.height / real(rows), 96.0F);
  for (uint64_t row = 0; row < rows; ++row) {
    const uint64_t wave = row + 1 == rows ? waves - 1 : row;
    Rect line = room.takeTop(height - 4, kTightGap);
    const bool standsForSeveral = row + 2 == rows && waves > rows;
    const std::string label =
        standsForSeveral ? fmt::format("waves {} to {}", row + 1, grouped(waves - 1)) : "wave " + grouped(wave + 1);
    canvas.text(line.takeLeft(112, kItemGap), label, {Face::Plain, kNoteText, theme.soft, Align::Right}, kCrampedText);

    const uint64_t running = std::min<uint64_t>(blocks - wave * occupancy.blocksPerWave, occupancy.blocksPerWave);
    paintWave(canvas, card, occupancy, running, line);
  }
}

std::string resourcesText(const KernelOnCard& kernel, const Launch& launch) {
  const auto reserved = kernel.card.reservedSharedBytes;
  return fmt::format(
      "Optimised for the {}, the kernel takes {} for each thread, and {} of shared memory for each block{}.",
      kernel.card.name, counted(kernel.resources.registers, "register"),
      counted(kernel.resources.sharedBytes + launch.sharedBytes, "byte"),
      reserved == 0 ? "" : ", to which the driver adds " + grouped(reserved));
}

void paintOccupancy(const Canvas& canvas, const KernelOnCard& kernel, const Launch& launch, Rect room) {
  const Theme& theme = canvas.theme;
  const Occupancy occupancy(kernel, launch.threadsPerBlock(), launch.sharedBytes);
  canvas.text(room.takeTop(28), capitalised(occupancy.text()) + ".",
              {Face::Bold, kLeadText, occupancy.blocks == 0 ? theme.bad : theme.text}, kLabelText);
  canvas.paragraph(room, resourcesText(kernel, launch), {Face::Plain, kSecondaryText, theme.soft}, kGroupGap);

  // The upper part is about one SM, and grows by a row for each limit. The lower part is about the whole card.
  Rect upper = room.takeTop(226 + 27 * real(occupancy.limits.size() - 3), kItemGap);
  Rect left = upper.takeLeft(upper.width / 2 - 14, 28);
  paintWarpSlots(canvas, occupancy, left);
  paintLimits(canvas, kernel, launch, occupancy, left);
  paintCurve(canvas, kernel, launch, upper);
  if (occupancy.blocks > 0) paintWaves(canvas, kernel.card, occupancy, launch.blockCount(), room);
}

/// Shows how many blocks fit on a multiprocessor, what limits them, and how the grid fills the card.
class OccupancyView final : public View {
 public:
  OccupancyView(const Target& target, Explorer& explorer)
      : View({.kind = ViewKind::Occupancy,
              .title = "Occupancy",
              .hint = "How many blocks fit on a multiprocessor at once",
              .tabRow = TabRow::Configurations,
              .panel = lesson::Panel::Configurations,
              .wide = true,
              .presentsCaption = true}),
        target_(target),
        explorer_(explorer) {}

  void draw(Frame& frame, const ViewRoom& room) override;

  void requireRenderable(const protocol::WindowJob& job, const Walk& walk) const override {
    const auto& onCard = walk.replay()->record().onCard;
    const bool hasCard = onCard && (!job.card || job.card == onCard->card.name);
    if (target_.isRecording() && !hasCard) {
      fail("a recording has the occupancy only for the card that it was made for: give its source");
    }
  }

 private:
  const Target& target_;
  Explorer& explorer_;
};

void OccupancyView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  Rect controls = room.controls;
  const Canvas& canvas = frame.canvas;
  if (frame.walk.replay()->record().refused) {
    return canvas.notice(body, "CUDA refuses this launch, so it occupies nothing.");
  }

  if (!target_.isRecording() && controls.width > 0) {
    drawCardChoice(frame, explorer_, controls.takeRight(kCardChoiceWidth));
  }
  body.takeTop(kTightGap);

  if (const KernelOnCard* kernel = explorer_.kernelOnCard()) {
    paintOccupancy(canvas, *kernel, frame.walk.replay()->launch(), body);
  } else if (target_.isRecording()) {
    canvas.notice(body, "This recording does not say how its kernel is built for a card. Open its source to see that.");
  } else if (explorer_.cardError().empty()) {
    canvas.notice(body, "Building the optimised kernel for this card…");
  } else {
    canvas.paragraph(body, capitalised(explorer_.cardError()), {Face::Plain, kDetailText, canvas.theme.bad});
  }
}

}  // namespace

std::unique_ptr<View> makeOccupancyView(const ViewParts& parts) {
  return std::make_unique<OccupancyView>(parts.target, parts.explorer);
}

}  // namespace warpwalk::ui

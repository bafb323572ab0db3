#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "replay/occupancy.hpp"
#include "ui/views/view_list.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

using replay::Occupancy;

constexpr uint64_t kMostWaveRows = 4;

void drawCardChoice(Frame& frame, Rect rect) {
  const Recording& recording = *frame.walk.recording();
  const std::string current = frame.session.explorer.card();
  const auto labelOf = [](const std::string& name) { return name == kPresentCard ? "this GPU" : name; };
  const auto list = [&] {
    Menu menu;
    const auto add = [&](const std::string& name) {
      if (name == current) menu.current = menu.items.size();
      menu.items.push_back(
          {.label = labelOf(name), .action = [&frame, name] { frame.session.explorer.options.card = name; }});
    };
    if (recording.device == DeviceKind::Gpu || current == kPresentCard) add(std::string(kPresentCard));
    for (const Card& card : knownCards()) add(card.name);
    return menu;
  };

  const bool known = current == kPresentCard || std::ranges::count(knownCards(), current, &Card::name) != 0;
  drawChoice(frame.canvas, rect, "card", "card: " + (known ? labelOf(current) : knownCards().back().name), list);
}

void paintWarpSlots(const Canvas& canvas, const Occupancy& occupancy, Rect& room) {
  constexpr uint32_t kAcross = 16;
  canvas.heading(room, fmt::format("ONE MULTIPROCESSOR'S {} WARPS, COLOURED BY BLOCK", occupancy.mostWarps));
  const Rect all = room.takeTop(84, kGroupGap);
  const Point pitch{all.width / kAcross, all.height / 4};
  for (uint32_t warp = 0; warp < occupancy.mostWarps; ++warp) {
    const Rect slot{all.x + pitch.x * real(warp % kAcross), all.y + pitch.y * real(warp / kAcross), pitch.x - 3,
                    pitch.y - 3};
    warp < occupancy.warps
        ? canvas.fill(slot, canvas.theme.ofBlock(warp / (occupancy.warps / occupancy.blocks)), kChipRadius)
        : canvas.outline(slot, canvas.theme.line, kChipRadius);
  }
}

void paintLimits(const Canvas& canvas, const KernelOnCard& kernel, const Launch& launch, const Occupancy& occupancy,
                 Rect& room) {
  const Theme& theme = canvas.theme;
  canvas.heading(room, "HOW MANY BLOCKS EACH RESOURCE HAS ROOM FOR");
  const auto takes = [](uint64_t part, uint64_t whole) {
    return fmt::format("{} of {} each", grouped(part), grouped(whole));
  };
  const std::array needs{
      takes(launch.warpsPerBlock(), occupancy.mostWarps), takes(occupancy.blockRegisters, kernel.card.registers),
      takes(occupancy.blockSharedBytes, kernel.card.sharedBytes), std::string("the card's own limit"), std::string()};
  // Bars end at twice the card's own limit, so that the short ones can still be told apart.
  const float full = 2 * real(occupancy.limits[3].blocks);
  for (size_t i = 0; i < occupancy.limits.size(); ++i) {
    const auto& [resource, blocks] = occupancy.limits[i];
    const bool binds = blocks == occupancy.blocks;
    Rect row = room.takeTop(24, 3);
    canvas.text(row.takeLeft(128), resource,
                {binds ? Face::Bold : Face::Plain, kSecondaryText, binds ? theme.warning : theme.soft}, kIndexText);
    canvas.text(row.takeRight(172, kItemGap), needs.at(i), {Face::Plain, kNoteText, theme.faint}, kShrunkText);
    canvas.fill(row, theme.well, kChipRadius);
    canvas.fill(Rect(row).takeLeft(row.width * std::min(real(blocks) / full, 1.0F)),
                mix(theme.well, binds ? theme.warning : theme.line, 0.55F), kChipRadius);
    canvas.text(row.inset(6, 0), blocks == kNone ? "any number" : grouped(blocks),
                {Face::BoldCode, kSecondaryText, theme.text});
  }
}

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
  const float pitch = room.width / kWarpSize;
  for (uint32_t warps = 1; warps <= kWarpSize; ++warps) {
    const Occupancy occupancy(kernel, warps * kWarpSize, launch.sharedBytes);
    Rect column = room.takeLeft(pitch);
    const bool hovered =
        canvas.explain(column, [&] { return fmt::format("{} threads: {}.", warps * kWarpSize, occupancy.text()); });
    const Colour colour = warps == launch.warpsPerBlock() ? theme.blocks[0] : hovered ? theme.soft : theme.line;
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
  const uint64_t last = blocks - (waves - 1) * occupancy.blocksPerWave;
  const std::string room =
      fmt::format("{} multiprocessors hold {} blocks at once.", card.multiprocessors, grouped(occupancy.blocksPerWave));
  if (blocks < card.multiprocessors) {
    return fmt::format("{} This grid has {}, so {} of them stand idle.", room, blocks, card.multiprocessors - blocks);
  }
  if (waves == 1) {
    return fmt::format("{} This grid's {} fit in one wave, and fill {} of it.", room, grouped(blocks),
                       percentText(shareOf(last, occupancy.blocksPerWave)));
  }
  return fmt::format("{} If they last equally long, this grid's {} take {} waves, and the last is {} full.", room,
                     grouped(blocks), grouped(waves), percentText(shareOf(last, occupancy.blocksPerWave)));
}

/// A row for each wave, in which each multiprocessor is a column that fills with blocks.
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
    canvas.text(line.takeLeft(112, kItemGap),
                row + 2 == rows && waves > rows ? fmt::format("waves {} to {}", row + 1, grouped(waves - 1))
                                                : "wave " + grouped(wave + 1),
                {Face::Plain, kNoteText, theme.soft, Align::Right}, kCrampedText);
    const uint64_t running = std::min<uint64_t>(blocks - wave * occupancy.blocksPerWave, occupancy.blocksPerWave);
    const float pitch = line.width / real(card.multiprocessors);
    const float each = line.height / real(occupancy.blocks);
    for (uint32_t unit = 0; unit < card.multiprocessors; ++unit) {
      Rect column = line.takeLeft(pitch - 1.5F, 1.5F);
      canvas.fill(column, theme.control);
      const uint64_t held = running / card.multiprocessors + (unit < running % card.multiprocessors ? 1 : 0);
      if (each < 5) canvas.fill(column.takeBottom(each * real(held)), theme.blocks[0]);
      for (uint64_t block = 0; block < held && each >= 5; ++block) {
        canvas.fill(column.takeBottom(each - 1, 1), theme.blocks[0]);
      }
    }
  }
}

/// Shows how many blocks fit on a multiprocessor, what limits them, and how the grid fills the card.
class OccupancyView final : public View {
 public:
  OccupancyView()
      : View({.kind = ViewKind::Occupancy,
              .title = "Occupancy",
              .hint = "How many blocks fit on a multiprocessor at once",
              .tabRow = TabRow::Configurations,
              .panel = lesson::Panel::Configurations,
              .wide = true,
              .presentsCaption = true}) {}

  void draw(Frame& frame, const ViewRoom& room) override;

  void requireRenderable(const protocol::WindowJob& job, const Session& session) const override {
    const auto& onCard = session.walk.replay()->record().onCard;
    const bool hasCard = onCard && (!job.card || job.card == onCard->card.name);
    if (session.target.isRecording() && !hasCard) {
      fail("a recording has the occupancy only for the card that it was made for: give its source");
    }
  }
};

void OccupancyView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  Rect controls = room.controls;
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  Session& session = frame.session;
  if (frame.walk.replay()->record().refused) {
    return canvas.notice(body, "CUDA refuses this launch, so it occupies nothing.");
  }
  if (!session.target.isRecording() && controls.width > 0) drawCardChoice(frame, controls.takeRight(190));
  const KernelOnCard* kernel = session.explorer.kernelOnCard();
  body.takeTop(kTightGap);
  if (kernel == nullptr && session.target.isRecording()) {
    return canvas.notice(
        body, "This recording does not say how its kernel is built for a card. Open its source to see that.");
  }
  if (kernel == nullptr) {
    const std::string& error = session.explorer.cardError();
    return error.empty() ? canvas.notice(body, "Building the optimised kernel for this card…")
                         : canvas.paragraph(body, capitalised(error), {Face::Plain, kDetailText, theme.bad});
  }
  const Launch& launch = frame.walk.replay()->launch();
  const Occupancy occupancy(*kernel, launch.threadsPerBlock(), launch.sharedBytes);
  canvas.text(body.takeTop(28), capitalised(occupancy.text()) + ".",
              {Face::Bold, kLeadText, occupancy.blocks == 0 ? theme.bad : theme.text}, kLabelText);
  canvas.paragraph(
      body,
      fmt::format(
          "Optimised for the {}, the kernel takes {} for each thread, and {} of shared memory for each block{}.",
          kernel->card.name, counted(kernel->resources.registers, "register"),
          counted(kernel->resources.sharedBytes + launch.sharedBytes, "byte"),
          kernel->card.reservedSharedBytes == 0
              ? ""
              : ", to which the driver adds " + grouped(kernel->card.reservedSharedBytes)),
      {Face::Plain, kSecondaryText, theme.soft}, kGroupGap);
  Rect upper = body.takeTop(226 + 27 * real(occupancy.limits.size() - 3), kItemGap);
  Rect left = upper.takeLeft(upper.width / 2 - 14, 28);
  paintWarpSlots(canvas, occupancy, left);
  paintLimits(canvas, *kernel, launch, occupancy, left);
  paintCurve(canvas, *kernel, launch, upper);
  if (occupancy.blocks > 0) paintWaves(canvas, kernel->card, occupancy, launch.blockCount(), body);
}

}  // namespace

std::unique_ptr<View> makeOccupancyView() { return std::make_unique<OccupancyView>(); }

}  // namespace warpwalk::ui

#include "ui/scene/access_painter.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"

namespace warpwalk::ui {
namespace {

using replay::AccessPicture;

constexpr float kAccessLabelWidth = 74;

Colour servedColour(const Theme& theme) { return theme.blocks[0]; }
Colour unusedColour(const Theme& theme) { return theme.controlHover; }

/// The pieces that share a cell of the picture, as do the bytes of one word in a bank.
struct Spot {
  const AccessPicture::Piece* first = nullptr;
  LaneMask lanes = 0;
  Rect rect;

  [[nodiscard]] Colour colour(const Theme& theme) const {
    return first->waits ? theme.blocks[1] : laneCount(lanes) > 1 ? theme.blocks[2] : servedColour(theme);
  }
};

std::string sectorSentence(const AccessPicture& picture) {
  const uint64_t used = picture.pieces.size() * picture.site->bytes;
  const uint64_t moved = picture.sectors.size() * kSectorBytes;
  return fmt::format("{}: {} of the {} bytes that are moved are used ({}).", counted(picture.sectors.size(), "sector"),
                     used, grouped(moved), percentText(shareOf(used, moved)));
}

std::string bankSentence(const AccessPicture& picture) {
  const size_t rows = picture.groupOfRow.size();
  const size_t groups = std::set(picture.groupOfRow.begin(), picture.groupOfRow.end()).size();
  std::string text =
      rows == groups
          ? counted(rows, "wavefront") + ", with no bank conflict."
          : fmt::format("{} wavefronts where {} would do: different words of one bank take turns.", rows, groups);
  if (picture.lanesPerGroup < kWarpSize) {
    text +=
        fmt::format(" At {} bytes each, {} lanes are served at a time.", picture.site->bytes, picture.lanesPerGroup);
  }
  return text;
}

std::string sentenceOn(const AccessPicture& picture) {
  const size_t addresses = picture.pieces.size();
  if (picture.site->kind == SiteKind::Atomic) {
    return fmt::format("{} on {} {}. Those with the same address take turns. The counts leave atomics out.",
                       counted(laneCount(picture.lanes), "lane"), addresses, addresses == 1 ? "address" : "addresses");
  }
  if (picture.space == Space::Constant) {
    return addresses == 1
               ? "All the lanes read one address, which constant memory serves at once."
               : fmt::format("The lanes read {} addresses, and constant memory serves them one after another.",
                             addresses);
  }
  return picture.space == Space::Shared ? bankSentence(picture) : sectorSentence(picture);
}

/// Of a lane or a bank. Where they would run into each other, only every fourth is there.
void paintNumber(const Canvas& canvas, Rect box, uint32_t number, Colour colour) {
  const TextStyle style{Face::Code, kLabelText, colour, Align::Centre};
  if (canvas.widthOf("00", style) + 1 <= box.width || number % 4 == 0) {
    canvas.text(box.inset(-4, 0), fmt::to_string(number), style);
  }
}

void paintRowLabel(const Canvas& canvas, Rect row, std::string_view words) {
  canvas.textIfFits({row.x - kAccessLabelWidth, row.y, kAccessLabelWidth - 6, row.height}, words,
                    {Face::Plain, std::min(row.height, kCaptionText), canvas.theme.faint, Align::Right}, kCrampedText);
}

void paintWavefront(const Canvas& canvas, Rect row, size_t number) {
  paintRowLabel(canvas, row, fmt::format("{} {}", canvas.smallestText > 0 ? "turn" : "wavefront", number));
}

std::vector<Spot> paintSectors(const Canvas& canvas, const MemoryMap& map, const AccessPicture& picture, Rect row) {
  const std::vector<uint64_t>& sectors = picture.sectors;
  const float pitch = std::min(row.width / real(sectors.size()), 230.0F);
  const Rect labels = row.takeBottom(18);
  paintRowLabel(canvas, row, "sectors");
  std::vector<Rect> boxes;
  float labelFree = 0;
  for (size_t i = 0; i < sectors.size(); ++i) {
    const bool gapAfter = i + 1 < sectors.size() && sectors[i + 1] != sectors[i] + kSectorBytes;
    const Rect box = boxes.emplace_back(row.x + real(i) * pitch, row.y, pitch - (pitch > 60 ? 12 : 4), row.height);
    canvas.fill(box, unusedColour(canvas.theme));
    canvas.outline(box.inset(-1), canvas.theme.soft);
    canvas.noteTarget(fmt::format("sector {}", i), box);
    for (int dot = 0; dot < 3 && gapAfter && pitch > 60; ++dot) {
      canvas.fill({box.right() + 2.2F + 3 * real(dot), box.centre().y, 1.6F, 1.6F}, canvas.theme.soft);
    }
    const Array& array = *map.arrayAt(sectors[i]);
    const std::string name = fmt::format("{}[{}]", array.name, offsetOf(sectors[i]) / array.element.size);
    const TextStyle style{Face::Code, kLabelText, canvas.theme.faint};
    if (box.x < labelFree || box.x + canvas.widthOf(name, style) > labels.right()) continue;
    canvas.line({box.x - 1, box.bottom()}, {box.x - 1, labels.bottom()}, canvas.theme.line);
    labelFree =
        box.x + canvas.text({box.x + 2, labels.y + 2, labels.right() - box.x + 4, labels.height}, name, style) + 10;
  }
  std::vector<Spot> spots;
  for (const AccessPicture::Piece& piece : picture.pieces) {
    const Rect box = boxes[piece.column];
    const float byte = box.width / kSectorBytes;
    const float width = byte * real(picture.site->bytes);
    spots.push_back({&piece,
                     piece.lanes,
                     {box.x + byte * real(piece.address % kSectorBytes), box.y,
                      std::max(width - (width > 6 ? 1 : 0), 1.0F), box.height}});
  }
  return spots;
}

std::vector<Spot> paintBanks(const Canvas& canvas, const AccessPicture& picture, Rect room) {
  const float pitch = room.width / kBanks;
  const Rect heads = room.takeTop(18);
  paintRowLabel(canvas, heads, "banks");
  const float height = room.height / real(picture.groupOfRow.size());
  for (uint32_t bank = 0; bank < kBanks; ++bank) {
    const float x = room.x + real(bank) * pitch;
    paintNumber(canvas, {x, heads.y, pitch - 2, heads.height}, bank, canvas.theme.soft);
    canvas.fill({x, room.y, pitch - 2, room.height}, canvas.theme.well, kSliverRadius);
  }
  for (size_t row = 0; row < picture.groupOfRow.size(); ++row) {
    const Rect line{room.x, room.y + real(row) * height, room.width - 2, height};
    if (height >= 15) paintWavefront(canvas, line, row + 1);
    if (height < 15 && (row + 1) % (height < 9 ? 8 : 4) == 0) {
      paintWavefront(canvas, line.inset(0, height / 2 - 7.5F), row + 1);
    }
    if (row > 0 && picture.groupOfRow[row] != picture.groupOfRow[row - 1]) {
      canvas.line(line.corner(), {line.right(), line.y}, canvas.theme.faint);
    }
  }
  std::vector<Spot> spots;
  const float width = pitch * real(divideRoundingUp(picture.site->bytes, kBankBytes)) - 2;
  for (const AccessPicture::Piece& piece : picture.pieces) {
    const auto same = std::ranges::find_if(
        spots, [&](const Spot& spot) { return spot.first->row == piece.row && spot.first->column == piece.column; });
    if (same != spots.end()) {
      same->lanes |= piece.lanes;
    } else {
      spots.push_back(
          {&piece,
           piece.lanes,
           {room.x + real(piece.column) * pitch, room.y + real(piece.row) * height + 1, width, height - 2}});
    }
  }
  return spots;
}

std::string describeLanes(const MemoryMap& map, const AccessPicture& picture, LaneMask lanes) {
  std::string text;
  for (const AccessPicture::Piece& piece : picture.pieces) {
    std::vector<uint32_t> numbers;
    for (const uint32_t lane : Lanes{piece.lanes & lanes}) numbers.push_back(lane);
    if (numbers.empty()) continue;
    text += fmt::format("{} {}: {}{}\n", numbers.size() == 1 ? "lane" : "lanes", runsText(numbers),
                        map.nameAt(piece.address, picture.site->bytes),
                        picture.space == Space::Shared ? fmt::format(", in bank {}", piece.column) : "");
  }
  return std::string(trim(text));
}

/// The lanes, the spots, and a line from each lane down to `linesEnd` above its spot.
void drawLanesAndSpots(const Canvas& canvas, Walk& walk, const AccessPicture& picture, const std::vector<Spot>& spots,
                       Rect row, float linesEnd) {
  const Theme& theme = canvas.theme;
  const MemoryMap& map = walk.replay()->map();
  const ThreadId latest = walk.latestThread();
  const float pitch = row.width / kWarpSize;
  const auto boxOf = [&](uint32_t lane) { return Rect{row.x + real(lane) * pitch, row.y, pitch - 2, row.height}; };
  paintRowLabel(canvas, row, "lanes");
  for (const uint32_t lane : Lanes{~picture.lanes}) {
    canvas.fill(boxOf(lane), theme.well, kChipRadius);
    paintNumber(canvas, boxOf(lane), lane, theme.line);
  }
  for (const Spot& spot : spots) {
    const Colour colour = spot.colour(theme);
    const bool hovered = canvas.explain(spot.rect, [&] { return describeLanes(map, picture, spot.lanes); });
    canvas.fill(spot.rect, colour, picture.space == Space::Shared ? 2 : 0);
    if (canvas.log != nullptr) {
      canvas.noteTarget(fmt::format("spot {} in row {}", spot.first->column, spot.first->row), spot.rect);
    }
    canvas.textIfFits(
        spot.rect,
        laneCount(spot.lanes) > 1 ? fmt::format("×{}", laneCount(spot.lanes)) : fmt::to_string(firstLane(spot.lanes)),
        {Face::Code, std::min(spot.rect.height + 2, kLabelText), theme.ink, Align::Centre}, kCrampedText);
    for (const uint32_t lane : Lanes{spot.lanes}) {
      const Rect box = boxOf(lane);
      const ThreadId thread{latest.block, latest.thread / kWarpSize * kWarpSize + lane};
      const bool pointed = canvas.explain(box, [&] { return describeLanes(map, picture, laneBit(lane)); });
      if (pointed && canvas.input().mouse.pressed) walk.select(thread);
      const bool lit = hovered || pointed || (walk.selectedThread() != nullptr && thread == latest);
      canvas.fill(box, colour, kChipRadius);
      paintNumber(canvas, box, lane, theme.ink);
      canvas.noteTarget(fmt::format("lane {}", lane), box);
      const Point from{box.centre().x, box.bottom()};
      const Point to{spot.rect.centre().x, linesEnd};
      const Point bend{0, (to.y - from.y) / 2};
      canvas.arrow({from, from + bend, to - bend, to}, 1, lit ? theme.text : faded(colour, 0.75F), lit ? 2.2F : 1.2F,
                   0);
      if (!lit) continue;
      canvas.outline(box.inset(-1), theme.text, kChipRadius, 2);
      canvas.outline(spot.rect.inset(-1), theme.text, 0, 2);
    }
  }
}

}  // namespace

void drawAccess(const Canvas& canvas, Walk& walk, const AccessPicture& picture, float height, Rect& room) {
  const Theme& theme = canvas.theme;
  const MemoryMap& map = walk.replay()->map();
  const float top = room.y;
  const bool shared = picture.space == Space::Shared;
  Rect title = room.takeTop(26);
  title.takeLeft(canvas.text(title,
                             fmt::format("Line {} {} {}", picture.site->line.line, verbOf(*picture.site),
                                         map.arrayAt(picture.pieces[0].address)->name),
                             {Face::Bold, kSubtitleText, theme.text}, kLabelText),
                 kSectionGap);
  canvas.text(title,
              fmt::format("{} memory · {} × {}",
                          shared                           ? "shared"
                          : picture.space == Space::Global ? "global"
                                                           : "constant",
                          counted(laneCount(picture.lanes), "lane"), counted(picture.site->bytes, "byte")),
              {Face::Plain, kNoteText, theme.faint}, kShrunkText);
  canvas.paragraph(room, sentenceOn(picture), {Face::Plain, kDetailText, theme.text}, kControlGap);

  const auto take = [&](float size) { return room.takeTop(size).takeRight(room.width - kAccessLabelWidth); };
  const Rect lanes = take(24);
  const float rows = real(picture.groupOfRow.size());
  const float left = height - (room.y - top) - 14;
  take(std::clamp(left - (shared ? 18 + 26 * rows : 52), 28.0F, 84.0F));
  const Rect below = take(shared ? 18 + rows * std::clamp((height - (room.y - top) - 32) / rows, 6.0F, 26.0F) : 52);
  drawLanesAndSpots(canvas, walk, picture,
                    shared ? paintBanks(canvas, picture, below) : paintSectors(canvas, map, picture, below), lanes,
                    below.y);
  room.takeTop(14);
}

void paintAccessLegend(const Canvas& canvas, std::span<const AccessPicture> pictures, Rect row) {
  const auto any = [&](const auto& test) { return std::ranges::any_of(pictures, test); };
  canvas.key(row, servedColour(canvas.theme), "used by one lane");
  const bool reads = !any([](const AccessPicture& picture) { return picture.site->kind != SiteKind::Load; });
  canvas.key(row, canvas.theme.blocks[2], reads ? "broadcast to several" : "used by several");
  if (any([](const AccessPicture& picture) { return picture.space == Space::Shared; })) {
    canvas.key(row, canvas.theme.blocks[1], "waits for its bank");
  }
  if (any([](const AccessPicture& picture) { return picture.space != Space::Shared; })) {
    canvas.key(row, unusedColour(canvas.theme), "moved, but not used");
  }
  canvas.textIfFits(row, "numbers are lanes", {Face::Plain, kCaptionText, canvas.theme.faint, Align::Right},
                    kCaptionText);
}

}  // namespace warpwalk::ui

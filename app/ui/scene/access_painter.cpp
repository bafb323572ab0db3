#include "ui/scene/access_painter.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"

namespace warpwalk::ui {
namespace {

using replay::AccessPicture;

constexpr float kAccessLabelWidth = 74;
constexpr float kLaneRowHeight = 24;
constexpr float kWidestSector = 230;
/// The height of a row of sectors with the names below them.
constexpr float kSectorRowHeight = 52;
constexpr float kBankNumbersHeight = 18;
constexpr float kTallestWavefront = 26;
constexpr float kLowestWavefront = 6;
constexpr float kGapAfterAccess = 14;

Colour servedColour(const Theme& theme) { return theme.blocks[0]; }
Colour waitingColour(const Theme& theme) { return theme.blocks[1]; }
Colour broadcastColour(const Theme& theme) { return theme.blocks[2]; }
Colour unusedColour(const Theme& theme) { return theme.controlHover; }

/// A box in a sector or a bank, and the lanes that access it. Several pieces may share one, as the bytes of one word in
/// a bank do.
struct Spot {
  const AccessPicture::Piece* first = nullptr;
  LaneMask lanes = 0;
  Rect rect;

  [[nodiscard]] Colour colour(const Theme& theme) const {
    if (first->waits) return waitingColour(theme);
    return laneCount(lanes) > 1 ? broadcastColour(theme) : servedColour(theme);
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
    if (addresses == 1) return "All the lanes read one address, which constant memory serves at once.";
    return fmt::format("The lanes read {} addresses, and constant memory serves them one after another.", addresses);
  }
  return picture.space == Space::Shared ? bankSentence(picture) : sectorSentence(picture);
}

/// Draws the number of a lane or a bank. Where the numbers would run into each other, only every fourth is drawn.
void paintNumber(const Canvas& canvas, Rect box, uint32_t number, Colour colour) {
  const TextStyle style{Face::Code, kLabelText, colour, Align::Centre};
  if (canvas.widthOf("00", style) + 1 <= box.width || number % 4 == 0) {
    canvas.text(box.inset(-4, 0), fmt::to_string(number), style);
  }
}

/// Draws a label in the margin to the left of a row.
void paintRowLabel(const Canvas& canvas, Rect row, std::string_view words) {
  canvas.textIfFits({row.x - kAccessLabelWidth, row.y, kAccessLabelWidth - 6, row.height}, words,
                    {Face::Plain, std::min(row.height, kCaptionText), canvas.theme.faint, Align::Right}, kCrampedText);
}

void paintWavefrontLabel(const Canvas& canvas, Rect row, size_t number) {
  paintRowLabel(canvas, row, fmt::format("{} {}", canvas.smallestText > 0 ? "turn" : "wavefront", number));
}

/// Draws three dots to the right of a sector, to show that the next one does not follow it in memory.
void paintEllipsisAfter(const Canvas& canvas, Rect sector) {
  for (int dot = 0; dot < 3; ++dot) {
    canvas.fill({sector.right() + 2.2F + 3 * real(dot), sector.centre().y, 1.6F, 1.6F}, canvas.theme.soft);
  }
}

/// Draws a box for each sector that is moved, with the name of its first element below. Returns the boxes.
std::vector<Rect> paintSectorBoxes(const Canvas& canvas, const MemoryMap& map, const std::vector<uint64_t>& sectors,
                                   Rect row) {
  const float pitch = std::min(row.width / real(sectors.size()), kWidestSector);
  const bool roomy = pitch > 60;
  const Rect labels = row.takeBottom(18);
  paintRowLabel(canvas, row, "sectors");

  std::vector<Rect> boxes;
  float nextLabelX = 0;
  for (size_t i = 0; i < sectors.size(); ++i) {
    const Rect box = boxes.emplace_back(row.x + real(i) * pitch, row.y, pitch - (roomy ? 12 : 4), row.height);
    canvas.fill(box, unusedColour(canvas.theme));
    canvas.outline(box.inset(-1), canvas.theme.soft);
    canvas.noteTarget(fmt::format("sector {}", i), box);
    const bool gapAfter = i + 1 < sectors.size() && sectors[i + 1] != sectors[i] + kSectorBytes;
    if (gapAfter && roomy) paintEllipsisAfter(canvas, box);

    // A name is left out if it would overlap the previous one, or run past the row's end.
    const Array& array = *map.arrayAt(sectors[i]);
    const std::string name = fmt::format("{}[{}]", array.name, offsetOf(sectors[i]) / array.element.size);
    const TextStyle style{Face::Code, kLabelText, canvas.theme.faint};
    if (box.x < nextLabelX || box.x + canvas.widthOf(name, style) > labels.right()) continue;
    canvas.line({box.x - 1, box.bottom()}, {box.x - 1, labels.bottom()}, canvas.theme.line);
    const Rect nameRoom{box.x + 2, labels.y + 2, labels.right() - box.x + 4, labels.height};
    nextLabelX = box.x + canvas.text(nameRoom, name, style) + 10;
  }
  return boxes;
}

/// Draws the sectors of a request to global or constant memory. Returns where in them the lanes' bytes are.
std::vector<Spot> paintSectors(const Canvas& canvas, const MemoryMap& map, const AccessPicture& picture, Rect row) {
  const std::vector<Rect> boxes = paintSectorBoxes(canvas, map, picture.sectors, row);
  std::vector<Spot> spots;
  for (const AccessPicture::Piece& piece : picture.pieces) {
    const Rect box = boxes[piece.column];
    const float byteWidth = box.width / kSectorBytes;
    const float x = box.x + byteWidth * real(piece.address % kSectorBytes);
    const float width = byteWidth * real(picture.site->bytes);
    const float gap = width > 6 ? 1 : 0;
    spots.push_back({&piece, piece.lanes, {x, box.y, std::max(width - gap, 1.0F), box.height}});
  }
  return spots;
}

/// Labels the wavefronts, and draws a line between the groups of lanes that are served separately.
void paintWavefronts(const Canvas& canvas, const AccessPicture& picture, Rect room, float rowHeight) {
  constexpr float kLabelledHeight = 15;
  for (size_t row = 0; row < picture.groupOfRow.size(); ++row) {
    const Rect line{room.x, room.y + real(row) * rowHeight, room.width - 2, rowHeight};
    // Where the rows are lower than a label, only every fourth or eighth has one.
    if (rowHeight >= kLabelledHeight) {
      paintWavefrontLabel(canvas, line, row + 1);
    } else if ((row + 1) % (rowHeight < 9 ? 8 : 4) == 0) {
      paintWavefrontLabel(canvas, line.inset(0, rowHeight / 2 - kLabelledHeight / 2), row + 1);
    }
    if (row > 0 && picture.groupOfRow[row] != picture.groupOfRow[row - 1]) {
      canvas.line(line.corner(), {line.right(), line.y}, canvas.theme.faint);
    }
  }
}

/// Draws a column for each bank of shared memory and a row for each wavefront. Returns where the lanes' words are.
std::vector<Spot> paintBanks(const Canvas& canvas, const AccessPicture& picture, Rect room) {
  const float pitch = room.width / kBanks;
  const Rect numbers = room.takeTop(kBankNumbersHeight);
  paintRowLabel(canvas, numbers, "banks");
  for (uint32_t bank = 0; bank < kBanks; ++bank) {
    const float x = room.x + real(bank) * pitch;
    paintNumber(canvas, {x, numbers.y, pitch - 2, numbers.height}, bank, canvas.theme.soft);
    canvas.fill({x, room.y, pitch - 2, room.height}, canvas.theme.well, kSliverRadius);
  }

  const float rowHeight = room.height / real(picture.groupOfRow.size());
  paintWavefronts(canvas, picture, room, rowHeight);

  std::vector<Spot> spots;
  const float width = pitch * real(divideRoundingUp(picture.site->bytes, kBankBytes)) - 2;
  for (const AccessPicture::Piece& piece : picture.pieces) {
    const auto same = std::ranges::find_if(
        spots, [&](const Spot& spot) { return spot.first->row == piece.row && spot.first->column == piece.column; });
    if (same != spots.end()) {
      same->lanes |= piece.lanes;
      continue;
    }
    const Rect rect{room.x + real(piece.column) * pitch, room.y + real(piece.row) * rowHeight + 1, width,
                    rowHeight - 2};
    spots.push_back({&piece, piece.lanes, rect});
  }
  return spots;
}

/// Returns a tooltip that says which address each of these lanes accesses.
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

/// Draws a spot with its lane's number, or with the count of its lanes if it has several.
void paintSpot(const Canvas& canvas, const AccessPicture& picture, const Spot& spot) {
  canvas.fill(spot.rect, spot.colour(canvas.theme), picture.space == Space::Shared ? 2 : 0);
  if (canvas.log != nullptr) {
    canvas.noteTarget(fmt::format("spot {} in row {}", spot.first->column, spot.first->row), spot.rect);
  }

  const auto lanes = laneCount(spot.lanes);
  const std::string text = lanes > 1 ? fmt::format("×{}", lanes) : fmt::to_string(firstLane(spot.lanes));
  const TextStyle style{Face::Code, std::min(spot.rect.height + 2, kLabelText), canvas.theme.ink, Align::Centre};
  canvas.textIfFits(spot.rect, text, style, kCrampedText);
}

/// Draws the curve from a lane's box down to the height `endY`, above its spot. A lit curve outlines both ends too.
void paintLaneLink(const Canvas& canvas, Rect laneBox, const Spot& spot, float endY, bool lit) {
  const Theme& theme = canvas.theme;
  const Point from{laneBox.centre().x, laneBox.bottom()};
  const Point to{spot.rect.centre().x, endY};
  const Point bend{0, (to.y - from.y) / 2};
  const Colour colour = lit ? theme.text : faded(spot.colour(theme), 0.75F);
  canvas.arrow({from, from + bend, to - bend, to}, 1, colour, lit ? 2.2F : 1.2F, 0);

  if (!lit) return;
  canvas.outline(laneBox.inset(-1), theme.text, kChipRadius, 2);
  canvas.outline(spot.rect.inset(-1), theme.text, 0, 2);
}

/// Draws the warp's lanes in `row`, and links each active lane to its spot. A click on a lane selects its thread.
void drawLanesAndSpots(const Canvas& canvas, Walk& walk, const AccessPicture& picture, const std::vector<Spot>& spots,
                       Rect row, float linksEndY) {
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
    const bool spotHovered = canvas.tooltipOver(spot.rect, [&] { return describeLanes(map, picture, spot.lanes); });
    paintSpot(canvas, picture, spot);

    for (const uint32_t lane : Lanes{spot.lanes}) {
      const Rect box = boxOf(lane);
      const ThreadId thread{latest.block, latest.thread / kWarpSize * kWarpSize + lane};
      const bool laneHovered = canvas.tooltipOver(box, [&] { return describeLanes(map, picture, laneBit(lane)); });
      if (laneHovered && canvas.input().mouse.pressed) walk.select(thread);

      canvas.fill(box, spot.colour(theme), kChipRadius);
      paintNumber(canvas, box, lane, theme.ink);
      canvas.noteTarget(fmt::format("lane {}", lane), box);
      const bool selected = walk.selectedThread() != nullptr && thread == latest;
      paintLaneLink(canvas, box, spot, linksEndY, spotHovered || laneHovered || selected);
    }
  }
}

const char* spaceInTitle(Space space) {
  if (space == Space::Shared) return "shared";
  return space == Space::Global ? "global" : "constant";
}

void paintAccessTitle(const Canvas& canvas, const MemoryMap& map, const AccessPicture& picture, Rect row) {
  const std::string title = fmt::format("Line {} {} {}", picture.site->line.line, verbOf(*picture.site),
                                        map.arrayAt(picture.pieces[0].address)->name);
  row.takeLeft(canvas.text(row, title, {Face::Bold, kSubtitleText, canvas.theme.text}, kLabelText), kSectionGap);

  const std::string details =
      fmt::format("{} memory · {} × {}", spaceInTitle(picture.space), counted(laneCount(picture.lanes), "lane"),
                  counted(picture.site->bytes, "byte"));
  canvas.text(row, details, {Face::Plain, kNoteText, canvas.theme.faint}, kShrunkText);
}

}  // namespace

void drawAccess(const Canvas& canvas, Walk& walk, const AccessPicture& picture, float height, Rect& room) {
  const MemoryMap& map = walk.replay()->map();
  const float top = room.y;
  const auto heightLeft = [&] { return height - (room.y - top); };
  const auto takeRow = [&](float size) { return room.takeTop(size).takeRight(room.width - kAccessLabelWidth); };

  paintAccessTitle(canvas, map, picture, room.takeTop(26));
  canvas.paragraph(room, sentenceOn(picture), {Face::Plain, kDetailText, canvas.theme.text}, kControlGap);
  const Rect lanes = takeRow(kLaneRowHeight);

  // The links get the height that the memory below them does not need, within limits.
  const bool shared = picture.space == Space::Shared;
  const float wavefronts = real(picture.groupOfRow.size());
  const float wantedByMemory = shared ? kBankNumbersHeight + kTallestWavefront * wavefronts : kSectorRowHeight;
  takeRow(std::clamp(heightLeft() - kGapAfterAccess - wantedByMemory, 28.0F, 84.0F));

  if (shared) {
    const float forWavefronts = heightLeft() - (kBankNumbersHeight + kGapAfterAccess);
    const float rowHeight = std::clamp(forWavefronts / wavefronts, kLowestWavefront, kTallestWavefront);
    const Rect banks = takeRow(kBankNumbersHeight + wavefronts * rowHeight);
    drawLanesAndSpots(canvas, walk, picture, paintBanks(canvas, picture, banks), lanes, banks.y);
  } else {
    const Rect sectors = takeRow(kSectorRowHeight);
    drawLanesAndSpots(canvas, walk, picture, paintSectors(canvas, map, picture, sectors), lanes, sectors.y);
  }
  room.takeTop(kGapAfterAccess);
}

void paintAccessLegend(const Canvas& canvas, std::span<const AccessPicture> pictures, Rect row) {
  const auto isLoad = [](const AccessPicture& picture) { return picture.site->kind == SiteKind::Load; };
  const auto isShared = [](const AccessPicture& picture) { return picture.space == Space::Shared; };

  canvas.legendEntry(row, servedColour(canvas.theme), "used by one lane");
  canvas.legendEntry(row, broadcastColour(canvas.theme),
                     std::ranges::all_of(pictures, isLoad) ? "broadcast to several" : "used by several");
  if (std::ranges::any_of(pictures, isShared)) {
    canvas.legendEntry(row, waitingColour(canvas.theme), "waits for its bank");
  }
  if (!std::ranges::all_of(pictures, isShared)) {
    canvas.legendEntry(row, unusedColour(canvas.theme), "moved, but not used");
  }
  canvas.textIfFits(row, "numbers are lanes", {Face::Plain, kCaptionText, canvas.theme.faint, Align::Right},
                    kCaptionText);
}

}  // namespace warpwalk::ui

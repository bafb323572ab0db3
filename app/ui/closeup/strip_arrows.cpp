// The arrows between a strip of threads and the strips of cells above and below it.
#include "ui/closeup/sheet_layout.hpp"
#include "ui/closeup/sheet_painter.hpp"

namespace warpwalk::ui {
namespace {

/// The arrows of one thread end this far apart.
constexpr float kArrowSpacing = 9;
constexpr float kStripArrowHead = 7;
/// A thread that accesses more cells than this in one step gets arrows for only the first.
constexpr size_t kMostArrowsOfThread = 5;

using Curve = std::array<Point, 4>;

Curve reversed(Curve curve) {
  std::ranges::reverse(curve);
  return curve;
}

/// How an arrow is drawn.
struct ArrowLook {
  Colour colour;
  float thickness;
  float progress;
};

/// Returns the y at which arrows from a strip have passed all the strips between it and the threads.
float edgeFacing(const Sheet& threads, std::span<const Sheet> sheets, bool fromAbove) {
  float edge = fromAbove ? 0 : std::numeric_limits<float>::max();
  for (const Sheet& sheet : sheets) {
    if (&sheet == &threads || (sheet.origin.y < threads.origin.y) != fromAbove) continue;
    edge = fromAbove ? std::max(edge, sheet.bounds().bottom()) : std::min(edge, sheet.origin.y);
  }
  return edge;
}

void paintStripArrow(const Canvas& canvas, Rect cell, Point atThread, float edge, AccessKind kind, ArrowLook look) {
  const bool isAbove = cell.y < atThread.y;
  const float down = isAbove ? 1 : -1;
  const Point atCell{cell.centre().x, isAbove ? cell.bottom() : cell.y};

  // An arrow from a farther strip leaves by the cell's corner, and passes the nearer strips between their cells.
  const bool passesOthers = std::abs(edge - atCell.y) > kCellGap.y;
  const Point start = passesOthers ? Point{cell.right() + kCellGap.x / 2, edge} : atCell;
  const Point bend{start.x, atCell.y + down * 12};
  const Curve lane{Point{cell.right() - 10, atCell.y}, bend, bend, start};
  const Curve curve = verticalCurve(start, atThread);

  const auto draw = [&](const Curve& part, float progress, bool hasHead) {
    canvas.arrow(part, progress, look.colour, look.thickness, hasHead ? kStripArrowHead : 0);
  };
  if (kind == AccessKind::Read) {
    if (passesOthers) draw(lane, 1, false);
    draw(curve, look.progress, true);
  } else {
    draw(reversed(curve), look.progress, !passesOthers);
    if (passesOthers && look.progress == 1) draw(reversed(lane), 1, true);
  }
}

}  // namespace

std::array<Point, 4> verticalCurve(Point from, Point to) {
  const float middle = (from.y + to.y) / 2;
  return {from, {from.x, middle}, {to.x, middle}, to};
}

void paintStripArrows(const CloseScene& scene, std::span<const Sheet> sheets, const Sheet& threads) {
  // Between accesses, the latest ones stay faintly in view.
  uint32_t latestStep = 0;
  threads.forEachCell([&](int64_t thread, Rect) {
    const auto accesses = latestAccessesOf(scene.study, static_cast<uint32_t>(thread), scene.step);
    if (!accesses.empty()) latestStep = std::max(latestStep, accesses[0].step);
  });
  const bool now = latestStep == scene.step;

  threads.forEachCell([&](int64_t index, Rect tile) {
    const auto thread = static_cast<uint32_t>(index);
    std::span<const replay::Access> accesses = latestAccessesOf(scene.study, thread, scene.step);
    if (accesses.empty() || accesses[0].step != latestStep) return;
    accesses = accesses.first(std::min(accesses.size(), kMostArrowsOfThread));

    const bool featured = thread == scene.framing.featured;
    const float opacity = (featured ? 1 : 0.7F) * (now ? 1 : 0.5F);
    std::array<std::vector<std::pair<const replay::Access*, Rect>>, 2> sides;
    for (const replay::Access& access : accesses) {
      const auto sheet = std::ranges::find_if(sheets, [&](const Sheet& each) {
        return each.shows == Sheet::Shows::Array && each.key.range == access.range && each.isStrip();
      });
      const auto cell = sheet != sheets.end() ? sheet->rectOf(access.cell) : std::nullopt;
      if (cell) sides[cell->y < tile.y ? 0 : 1].emplace_back(&access, *cell);
    }

    // The arrows on each side end next to each other, in the order of their cells, so that they do not cross.
    for (auto& side : sides) {
      std::ranges::stable_sort(
          side, {}, [&](const auto& arrow) { return std::pair(arrow.second.x, std::abs(arrow.second.y - tile.y)); });
      float x = tile.centre().x - (real(side.size()) + 1) / 2 * kArrowSpacing;
      for (const auto& [access, cell] : side) {
        x += kArrowSpacing;
        const bool isAbove = cell.y < tile.y;
        const Point atThread{x, isAbove ? tile.y - 2 : tile.bottom() + kThreadCaptionHeight + 2};
        const bool isInside = scene.replay.map().arrayInRange(access->range)->hasCell(access->cell);
        const Colour colour = isInside ? scene.palette.ofThread(scene.idOf(thread)) : scene.canvas.theme.bad;
        paintStripArrow(
            scene.canvas, cell, atThread, edgeFacing(threads, sheets, isAbove), access->kind,
            {mix(scene.canvas.theme.well, colour, opacity), featured ? 2.4F : 1.4F, now ? scene.progress : 1});
      }
    }
  });
}

}  // namespace warpwalk::ui

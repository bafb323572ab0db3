#include "ui/scene/array_rasters.hpp"

#include <cmath>

namespace warpwalk::ui {
namespace {

/// A tile has at most this many squares along each side.
constexpr uint32_t kTileSquares = 256;

/// One axis of a grid as it lies on the screen.
struct GridAxis {
  double start = 0;
  double pitch = 0;
  uint32_t count = 0;
  uint32_t bin = 1;

  GridAxis(float from, float length, uint32_t places, float leastSquare)
      : start(from), pitch(double{length} / places), count(places) {
    while (bin * pitch < leastSquare && bin < count / 2) bin *= 2;
  }

  [[nodiscard]] float at(uint64_t place) const {
    return static_cast<float>(start + static_cast<double>(place) * pitch);
  }

  /// Returns the first and the end place of each tile between two positions on the screen.
  [[nodiscard]] std::vector<std::pair<uint32_t, uint32_t>> tilesBetween(float from, float to) const {
    const uint64_t side = uint64_t{bin} * kTileSquares;
    std::vector<std::pair<uint32_t, uint32_t>> tiles;
    uint64_t first = static_cast<uint64_t>(std::max((from - start) / pitch, 0.0)) / side * side;
    for (; first < count && at(first) < to; first += side) {
      tiles.emplace_back(first, std::min<uint64_t>(first + side, count));
    }
    return tiles;
  }
};

}  // namespace

void ArrayRasters::prepare(uint64_t version, const Theme& theme, Colouring colouring) {
  if (version == version_ && theme.panel == panel_ && colouring == colouring_) return;
  *this = {};
  version_ = version;
  panel_ = theme.panel;
  colouring_ = colouring;
}

void ArrayRasters::trim() {
  constexpr size_t kMostStates = size_t{8} << 20;
  constexpr uint64_t kRecentPaintings = 16;
  if (stateCount_ <= kMostStates) return;
  std::erase_if(rasters_, [&](const auto& each) {
    const Entry& entry = each.second;
    const bool isStale = entry.lastUse + kRecentPaintings < paintings_;
    if (isStale) stateCount_ -= entry.raster->states.size();
    return isStale;
  });
}

void ArrayRasters::paint(const Canvas& canvas, const replay::Replay& replay, const Palette& palette,
                         const RasterSubject& subject, const RasterStyle& style, Rect rect, float leastSquare) {
  const Rect visible = rect.intersection(canvas.clipRect());
  if (visible.isEmpty() || subject.grid.columns == 0 || subject.grid.rows == 0) return;
  const GridAxis across(rect.x, rect.width, subject.grid.columns, leastSquare);
  const GridAxis down(rect.y, rect.height, subject.grid.rows, leastSquare);
  ++paintings_;

  const size_t statesBefore = stateCount_;
  for (const auto& [top, bottom] : down.tilesBetween(visible.y, visible.bottom())) {
    for (const auto& [left, right] : across.tilesBetween(visible.x, visible.right())) {
      const RasterTile tile{across.bin, down.bin, left, right, top, bottom};
      Entry& entry = rasters_[{subject, tile}];
      entry.lastUse = paintings_;
      if (!entry.raster) {
        const uint32_t unkeptStep = subject.shading == Shading::Marks ? kNone : unkeptStepOf(replay, subject.array);
        entry.raster = std::make_shared<const Raster>(buildRaster(replay, palette, subject, tile, unkeptStep));
        stateCount_ += entry.raster->states.size();
      }

      const Point corner{across.at(left), down.at(top)};
      canvas.surface().raster({corner.x, corner.y, across.at(right) - corner.x, down.at(bottom) - corner.y},
                              entry.raster, style);
    }
  }
  if (stateCount_ != statesBefore) trim();
}

void ArrayRasters::paintImage(const Canvas& canvas, const replay::Replay& replay, const Palette& palette,
                              replay::ArrayKey buffer, const replay::ImageShape& image, RasterStyle style, Rect rect) {
  constexpr float kLeastPixel = 0.7F;
  style.shading = image.channels == 1 ? Shading::ColourMap : Shading::Colours;
  style.stops = {rgb(0x000000), rgb(0x404040), rgb(0x808080), rgb(0xbfbfbf), rgb(0xffffff)};
  style.lowest = static_cast<float>(image.black);
  style.highest = static_cast<float>(image.white);
  style.freshTint = 0.3F;
  style.notANumber = style.bad;
  // Any plain colour could be that of a pixel, so the hatching shows through where there is none.
  if (style.unset != style.bad) style.unset = 0;

  paintHatching(canvas, rect);
  paint(canvas, replay, palette,
        {buffer, CellGrid::of(image), style.shading, true, image.black, image.white, image.translucent}, style, rect,
        kLeastPixel);
}

uint32_t ArrayRasters::unkeptStepOf(const replay::Replay& replay, replay::ArrayKey buffer) {
  const auto [entry, added] = unkeptSteps_.try_emplace(buffer);
  if (added) entry->second = stepOfUnkeptWrites(replay, buffer);
  return entry->second;
}

std::optional<Value> ArrayRasters::shownValue(const replay::Replay& replay, CellId cell, uint32_t step) {
  if (step >= unkeptStepOf(replay, cell.array)) {
    const replay::CellState last = replay.memory().cellAt(cell.array, cell.cell, replay.timeline().lastStep());
    const auto isRead = [](const replay::Touch& touch) { return touch.kind == AccessKind::Read; };
    if (std::ranges::all_of(last.touches, isRead)) return last.value;
  }
  return replay.memory().cellAt(cell.array, cell.cell, step).value;
}

const std::vector<ArrayRasters::Stray>& ArrayRasters::straysOf(const replay::Replay& replay, replay::ArrayKey array,
                                                               int64_t reach) {
  const auto [entry, added] = strays_.try_emplace({array, reach});
  std::vector<Stray>& strays = entry->second;
  if (!added) return strays;

  const auto count = static_cast<int64_t>(replay.map().arrayInRange(array.range)->cellCount());
  for (const replay::Touch& touch : replay.memory().touchesOf(array)) {
    if (touch.cell >= 0 && touch.cell < count) continue;
    const int64_t cell = std::clamp(touch.cell, -reach, count + reach - 1);
    if (strays.empty() || strays.back().cell != cell) strays.push_back({cell, touch.step});
    strays.back().step = std::min(strays.back().step, touch.step);
  }
  return strays;
}

RasterStyle rasterStyleAt(const replay::Replay& replay, const Theme& theme, uint32_t step, float progress) {
  const Moments moments(replay);
  return {.moment = moments.of(step, progress),
          .freshFrom = moments.of(step),
          .stops = kRampStops,
          .backdrop = theme.well,
          .untouched = theme.line,
          .unset = theme.control,
          .notANumber = theme.faint,
          .bad = theme.bad};
}

void paintHatching(const Canvas& canvas, Rect rect) {
  constexpr float kSpacing = 9;
  const Rect visible = rect.intersection(canvas.clipRect());
  if (visible.isEmpty()) return;
  canvas.fill(visible, canvas.theme.well);

  // The lines end a little inside the edge, so that none of them shows around an image that covers them.
  const Rect inner = visible.inset(1);
  const int lines = inner.isEmpty() ? 0 : static_cast<int>((inner.width + inner.height) / kSpacing);
  for (int line = 1; line <= lines; ++line) {
    const float reach = real(line) * kSpacing;
    const Point upper{std::min(reach, inner.width), std::max(reach - inner.width, 0.0F)};
    const Point lower{std::max(reach - inner.height, 0.0F), std::min(reach, inner.height)};
    canvas.line(inner.corner() + upper, inner.corner() + lower, canvas.theme.controlHover);
  }
}

}  // namespace warpwalk::ui

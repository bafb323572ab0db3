#include "ui/closeup/launch_maps.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpwalk::ui {
namespace {

constexpr size_t kMostMaps = 4;
constexpr float kBarHeight = 18;
/// The room between the bars and the close-up, in which a funnel leads from the one to the other.
constexpr float kFunnelHeight = 12;
constexpr float kMapSide = 132;
constexpr float kLeastMapSide = 36;
constexpr float kMapLabelHeight = 20;
/// A close-up that is narrower than this cannot spare the room for maps at its left.
constexpr float kLeastWidthBesideMaps = 620;
constexpr float kSmallestMark = 4;
/// Up to this many blocks along an axis are told apart by lines.
constexpr int64_t kMostRuledBlocks = 32;
constexpr size_t kMostMarkedVisits = 256;

/// Returns the use of the buffer that a factor of a product is, or is loaded from.
size_t bufferOf(const replay::Product::Factor& factor) { return factor.origin.value_or(factor.use); }

/// Returns where the block was last in a buffer: in its latest step there, and in the steps that load the same tile.
replay::Extent latestPartOf(const replay::ArrayUse& use, const replay::Replay& replay, uint32_t step) {
  auto visit = std::ranges::upper_bound(use.visits, step, {}, &replay::ArrayUse::Visit::step);
  if (visit == use.visits.begin()) return {};

  const std::vector<uint32_t>& barriers = replay.timeline().barrierSteps();
  uint32_t since = std::prev(visit)->step;
  if (!barriers.empty() && use.form.rows > 1) {
    const auto next = std::ranges::upper_bound(barriers, since);
    since = next == barriers.begin() ? 0 : *std::prev(next);
  }

  replay::Extent extent;
  for (; visit != use.visits.begin() && std::prev(visit)->step >= since; --visit) {
    const auto& [rows, columns] = std::prev(visit)->extent;
    extent.add({rows.first, columns.first});
    extent.add({rows.last, columns.last});
  }
  return extent;
}

/// Draws lines across a map through a mark that would be hard to find.
void paintGuides(const Canvas& canvas, Rect map, Rect mark, Colour colour) {
  if (std::max(mark.width, mark.height) > 2 * kSmallestMark) return;
  canvas.line({map.x, mark.centre().y}, {map.right(), mark.centre().y}, colour);
  canvas.line({mark.centre().x, map.y}, {mark.centre().x, map.bottom()}, colour);
}

}  // namespace

Rect LaunchMaps::Map::rectOf(replay::Extent extent) const {
  if (use != nullptr && form.rows != use->form.rows) {
    const auto& [rows, columns] = extent;
    extent = {{0, 0}, {use->form.cellAt({rows.first, columns.first}), use->form.cellAt({rows.last, columns.last})}};
  }
  const Point scale{area.width / real(form.columns), area.height / real(form.rows)};
  const Rect exact{area.x + real(extent.columns.first) * scale.x, area.y + real(extent.rows.first) * scale.y,
                   real(extent.columns.size()) * scale.x, real(extent.rows.size()) * scale.y};
  return exact.atLeast(kSmallestMark);
}

LaunchMaps::LaunchMaps(const replay::BlockStudy& study, const std::set<std::string>& hiddenArrays) : study_(study) {
  const Launch& launch = study.replay.launch();
  if (launch.blockCount() == 1) return;
  maps_.push_back({.form = replay::ArrayForm::of(launch.grid)});

  // A product's maps stand as its matrices do, around the grid's.
  std::vector<size_t> order;
  if (const auto& product = study.product) order = {bufferOf(product->top), bufferOf(product->left), product->output};
  for (size_t index = 0; index < study.uses.size() && !study.product; ++index) order.push_back(index);
  for (const size_t index : order) {
    const replay::ArrayUse& use = study.uses[index];
    const bool isPartOfBuffer =
        !use.isShared() && use.cells > 0 && (study.product || use.cells < use.array->cellCount());
    if (isPartOfBuffer && !hiddenArrays.contains(use.array->name) && maps_.size() < kMostMaps) {
      // Where each block has one row of a matrix, a bar says as much as the matrix would.
      const bool isOneRow = launch.grid.rank() == 1 && use.extent.rows.size() == 1;
      maps_.push_back({&use, isOneRow ? replay::ArrayForm::flat(use.array->cellCount()) : use.form});
    }
  }
}

void LaunchMaps::placeBeside(Rect& room) {
  if (maps_.empty()) return;
  areBars_ = std::ranges::all_of(maps_, [](const Map& map) { return map.form.rows == 1; });
  if (areBars_) {
    room.takeTop(kTightGap);
    placeBars(room.takeTop(kBarHeight, kFunnelHeight));
  } else if (room.width - kMapSide >= kLeastWidthBesideMaps) {
    placeInTable(room.takeLeft(kMapSide, kSectionGap), 1);
  } else {
    maps_.clear();
  }
}

void LaunchMaps::placeWithin(Rect corner) {
  // In a low corner, they stand in one row.
  const bool isLow = corner.height < 2 * (kMapLabelHeight + kSectionGap) + kLeastMapSide * 2;
  const size_t columns = isLow ? maps_.size() : 2;
  if (corner.height < kMapLabelHeight + kLeastMapSide || corner.width < real(columns) * kLeastMapSide * 1.5F) {
    maps_.clear();
  }
  if (!maps_.empty()) {
    placeInTable(corner.takeLeft(std::min(corner.width, real(columns) * (kMapSide + kSectionGap))), columns);
  }
}

void LaunchMaps::placeBars(Rect row) {
  // The grid's bar is the one to click on, and is twice as wide.
  const float unit = (row.width + 2 * kSectionGap) / real(maps_.size() + 1);
  for (Map& map : maps_) {
    map.area = row.takeLeft((map.use == nullptr ? 2 * unit : unit) - 2 * kSectionGap, 2 * kSectionGap);
    const size_t letters = map.use == nullptr ? 6 : std::min<size_t>(map.use->array->name.size(), 10);
    map.label = map.area.takeLeft(real(letters) * 8.6F, kItemGap);
  }
}

void LaunchMaps::placeInTable(Rect column, size_t columns) {
  const float width = (column.width + kSectionGap) / real(columns) - kSectionGap;
  const size_t rows = divideRoundingUp(maps_.size(), columns);
  const float mostHeight = std::min((column.height + kSectionGap) / real(rows) - kMapLabelHeight - kSectionGap, width);

  for (size_t first = 0; first < maps_.size(); first += columns) {
    float height = 0;
    for (size_t index = first; index < std::min(first + columns, maps_.size()); ++index) {
      // A map keeps its matrix's proportions, unless it would be too thin to show anything.
      Map& map = maps_[index];
      const float scale = std::min(width / real(map.form.columns), mostHeight / real(map.form.rows));
      map.label = {column.x + real(index - first) * (width + kSectionGap), column.y, width, kMapLabelHeight};
      map.area = {map.label.x, map.label.bottom(), std::max(real(map.form.columns) * scale, kBarHeight),
                  std::max(real(map.form.rows) * scale, kBarHeight)};
      if (map.form.rowsPerSlice != 0) map.area.width = width;
      height = std::max(height, map.area.height);
    }
    column.takeTop(kMapLabelHeight + height, kSectionGap);
  }
}

Rect LaunchMaps::rectOfBlock(uint32_t block) const {
  replay::Extent extent;
  extent.add(maps_[0].form.spotOf(block));
  return maps_[0].rectOf(extent);
}

Colour LaunchMaps::colourOf(const CloseScene& scene, const Map& map) const {
  if (const auto& product = study_.product) {
    if (map.use == &study_.uses[bufferOf(product->left)]) return colourOfLeftFactor(scene.canvas.theme, study_.block());
    if (map.use == &study_.uses[bufferOf(product->top)]) return colourOfTopFactor(scene.canvas.theme, study_.block());
  }
  return scene.blockColour();
}

void LaunchMaps::paintLabel(const CloseScene& scene, const Map& map) const {
  const Canvas& canvas = scene.canvas;
  Rect room = map.label;
  const TextStyle style{map.use != nullptr ? Face::BoldCode : Face::Bold, kLabelText, canvas.theme.soft};
  room.takeLeft(canvas.text(room, map.use != nullptr ? map.use->array->name : "blocks", style, kShrunkText),
                kControlGap);
  if (areBars_) return;

  std::string size = extentText(scene.replay.launch().grid);
  if (map.use != nullptr) {
    const int64_t columns = map.form.columns / std::ssize(map.use->array->element.fields);
    size = map.form.rows == 1 ? grouped(columns) : fmt::format("{} x {}", map.form.rows, columns);
    if (map.form.rowsPerSlice != 0) size = grouped(map.use->array->length());
  }
  canvas.textIfFits(room, size, {Face::Plain, kIndexText, canvas.theme.faint}, kShrunkText);
}

void LaunchMaps::paintBuffer(const CloseScene& scene, const Map& map) const {
  const Canvas& canvas = scene.canvas;
  const replay::ArrayUse& use = *map.use;
  const Colour colour = colourOf(scene, map);
  const Colour tint = mix(canvas.theme.control, colour, 0.4F);
  canvas.fill(map.area, canvas.theme.control, kSliverRadius);

  // The parts of a flat buffer that a block uses may lie far apart.
  if (map.form.rows > 1) {
    paintGuides(canvas, map.area, map.rectOf(use.extent), tint);
    canvas.fill(map.rectOf(use.extent), tint);
  } else {
    for (size_t visit = 0; visit < use.visits.size(); visit += use.visits.size() / kMostMarkedVisits + 1) {
      canvas.fill(map.rectOf(use.visits[visit].extent), tint);
    }
  }
  if (const replay::Extent latest = latestPartOf(use, scene.replay, scene.step); !latest.rows.isEmpty()) {
    canvas.fill(map.rectOf(latest), colour);
  }

  if (!scene.pointsAt(map.area)) return;
  scene.pointed.words = fmt::format("{} has {}. This block uses {}.", use.array->name,
                                    counted(use.array->length(), "element"), replay::usedPartText(use));
}

void LaunchMaps::paintImage(const CloseScene& scene, WholeArray& pictures, const Map& map) const {
  // The map has a column for each channel, and the image only one for each pixel.
  const replay::ArrayUse& use = *map.use;
  const replay::ImageShape& image = *pictures.imageOf(scene.walk, use.key);
  const float scale = std::min(map.area.width / real(image.width), map.area.height / real(image.height));
  const Rect area{map.area.x, map.area.y, real(image.width) * scale, real(image.height) * scale};
  pictures.paint(scene.canvas, scene.walk, use.key, scene.memoryStep, area);

  const auto& [rows, columns] = use.extent;
  const Rect first = pictures.rectOf(scene.walk, {use.key, use.form.cellAt({rows.first, columns.first})}, area);
  const Rect last = pictures.rectOf(scene.walk, {use.key, use.form.cellAt({rows.last, columns.last})}, area);
  const Rect part{first.x, first.y, last.right() - first.x, last.bottom() - first.y};
  scene.canvas.outline(part.atLeast(2 * kSmallestMark), colourOf(scene, map), 0, 2);
}

std::optional<uint32_t> LaunchMaps::paintGrid(const CloseScene& scene, const Map& map, Rect closeUp) const {
  const Canvas& canvas = scene.canvas;
  const Rect area = map.area;
  canvas.fill(area, canvas.theme.control, kSliverRadius);
  for (int64_t column = 1; map.form.columns <= kMostRuledBlocks && column < map.form.columns; ++column) {
    const float x = area.x + area.width * real(column) / real(map.form.columns);
    canvas.line({x, area.y}, {x, area.bottom()}, canvas.theme.panel);
  }
  for (int64_t row = 1; map.form.rows <= kMostRuledBlocks && row < map.form.rows; ++row) {
    const float y = area.y + area.height * real(row) / real(map.form.rows);
    canvas.line({area.x, y}, {area.right(), y}, canvas.theme.panel);
  }

  const Rect own = rectOfBlock(study_.block());
  if (!areBars_) paintGuides(canvas, area, own, mix(canvas.theme.control, scene.blockColour(), 0.4F));
  canvas.fill(areBars_ ? own.inset(0, -2) : own, scene.blockColour(), 1);
  if (areBars_) {
    const Colour funnel = faded(scene.blockColour(), 0.16F);
    const float y = own.bottom() + 2;
    canvas.triangle({own.x, y}, {own.right(), y}, {closeUp.right() - kPanelRadius, closeUp.y}, funnel);
    canvas.triangle({own.x, y}, {closeUp.right() - kPanelRadius, closeUp.y}, {closeUp.x + kPanelRadius, closeUp.y},
                    funnel);
  }

  canvas.noteTarget("map of blocks", area);
  if (!scene.pointsAt(area)) return std::nullopt;
  const auto along = [](float part, int64_t count) {
    return std::min(static_cast<int64_t>(part * real(count)), count - 1);
  };
  const replay::Spot spot{along((scene.pointer->y - area.y) / area.height, map.form.rows),
                          along((scene.pointer->x - area.x) / area.width, map.form.columns)};
  const auto block = static_cast<uint32_t>(map.form.cellAt(spot));
  canvas.outline(rectOfBlock(block).inset(-1), canvas.theme.text, 1, 1.5F);
  return block;
}

std::optional<uint32_t> LaunchMaps::paint(const CloseScene& scene, WholeArray& pictures, Rect closeUp) const {
  std::optional<uint32_t> pointed;
  for (const Map& map : maps_) {
    paintLabel(scene, map);
    if (map.use != nullptr && map.form.rows > 1 && pictures.imageOf(scene.walk, map.use->key) != nullptr) {
      paintImage(scene, pictures, map);
    } else if (map.use != nullptr) {
      paintBuffer(scene, map);
    } else {
      pointed = paintGrid(scene, map, closeUp);
    }
  }
  return pointed;
}

}  // namespace warpwalk::ui

#include "ui/views/wrong/wrong_map.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <utility>

#include "base/text.hpp"

namespace warpwalk::ui {
namespace {

/// Smaller elements are gathered into squares of this side.
constexpr float kMapSquare = 1.25F;
/// While the wrong elements are few, each is drawn at least this large.
constexpr float kLoneMark = 5;
constexpr double kMostLoneShare = 0.01;
constexpr float kLargestMapCell = 34;
/// From this size on, the map shows the lines between its elements.
constexpr float kLeastRuledCell = 7;
/// A matrix that is more slender than this is stretched to fill its room.
constexpr float kMostSlenderness = 6;
/// A click this near to a wrong element means that one.
constexpr float kClickReach = 7;

constexpr float kMapCaption = 20;
constexpr float kNearCellHeight = 42;
constexpr float kNearLabelHeight = 18;
constexpr uint64_t kMostNearRows = 5;
constexpr uint64_t kMostNearColumns = 8;
constexpr int kNearDigits = 5;

std::string valueTextIn(const Contents& contents, const Array& array, uint64_t cell, int digits) {
  const std::optional<Value> value = contents.cell(array, cell);
  return value ? value->roundedText(digits) : "?";
}

/// Returns the first wrong cell of an element, or else its first cell.
uint64_t cellOfElement(const CheckedResult& result, uint64_t element) {
  const uint64_t first = element * result.array.element.fields.size();
  const auto wrong = std::ranges::lower_bound(result.wrongCells, first);
  return wrong != result.wrongCells.end() && result.array.elementOf(*wrong) == element ? *wrong : first;
}

std::string describeCell(const CheckedResult& result, uint64_t cell) {
  std::string text = cellName(result.array, static_cast<int64_t>(cell));
  const uint64_t element = result.array.elementOf(cell);
  if (result.hasRows()) {
    text += fmt::format(", row {}, column {},", element / result.columns(), element % result.columns());
  }

  const std::optional<Value> value = result.actual.cell(result.array, cell);
  if (!value) return text + " was not compared";
  if (!result.isWrong(cell)) {
    return fmt::format("{} is {}{}", text, value->text(), result.isRight(cell) ? ", which is correct" : "");
  }
  return fmt::format("{} is {}, and should be {}. Click to see how it was made.", text, value->text(),
                     result.expected.cell(result.array, cell).value_or(Value{}).text());
}

/// The first of `count` positions around `middle` that stay below `length`.
uint64_t windowAround(uint64_t middle, uint64_t count, uint64_t length) {
  return std::min(middle - std::min(middle, count / 2), length - count);
}

/// Draws the values around the selected cell. A wrong one has its expected value below it.
class NearValues {
 public:
  NearValues(const Canvas& canvas, const CheckedResult& result, uint64_t selected, std::optional<uint64_t> neighbour)
      : canvas_(canvas), result_(result), selected_(selected), neighbour_(neighbour) {}

  /// Takes the height that it needs, up to `mostHeight`, from the bottom of `room`. Returns the clicked cell.
  std::optional<uint64_t> draw(Rect& room, float mostHeight) const;

 private:
  [[nodiscard]] uint64_t cellOf(uint64_t element) const {
    const uint64_t fields = result_.array.element.fields.size();
    return element * fields + selected_ % fields;
  }
  /// The width that the values of the elements near the selected one need.
  [[nodiscard]] float cellWidth() const;
  /// Returns whether it was clicked.
  [[nodiscard]] bool drawCell(Rect rect, uint64_t cell) const;

  const Canvas& canvas_;
  const CheckedResult& result_;
  uint64_t selected_;
  std::optional<uint64_t> neighbour_;
};

float NearValues::cellWidth() const {
  const uint64_t length = result_.array.length();
  const uint64_t middle = result_.array.elementOf(selected_);
  const uint64_t reach = kMostNearRows * (result_.hasRows() ? 1 : kMostNearColumns);
  float widest = canvas_.widthOf(fmt::to_string(result_.hasRows() ? result_.columns() : 0), {Face::Code, kLabelText});
  const uint64_t rowsAround = result_.hasRows() ? kMostNearRows : 0;
  for (uint64_t row = 0; row <= 2 * rowsAround; ++row) {
    for (uint64_t column = 0; column <= 2 * reach; ++column) {
      // An element before the first wraps round, and so is beyond the last.
      const uint64_t element = middle + (row - rowsAround) * result_.columns() + column - reach;
      if (element >= length) continue;
      for (const Contents* contents : {&result_.actual, &result_.expected}) {
        const std::string text = valueTextIn(*contents, result_.array, cellOf(element), kNearDigits);
        widest = std::max(widest, canvas_.widthOf(text, {Face::Code, kSecondaryText}));
      }
    }
  }
  return std::max(widest + 14, 46.0F);
}

bool NearValues::drawCell(Rect rect, uint64_t cell) const {
  const Theme& theme = canvas_.theme;
  const bool isWrong = result_.isWrong(cell);
  const Interaction use = canvas_.control(rect, "near " + cellName(result_.array, static_cast<int64_t>(cell)));
  if (use.hovered) canvas_.tooltip(describeCell(result_, cell));

  canvas_.fill(rect, isWrong ? mix(theme.well, theme.bad, 0.35F) : theme.control, kRowRadius);
  if (cell == selected_) canvas_.outline(rect, theme.text, kRowRadius, 2.5F);
  if (cell == neighbour_) canvas_.outline(rect, theme.good, kRowRadius, 2.5F);

  Rect text = rect.inset(3, 2);
  const TextStyle style{Face::Code, kSecondaryText, theme.text, Align::Centre, TextRole::CellValue};
  if (isWrong) {
    canvas_.text(text.takeBottom(text.height / 2), valueTextIn(result_.expected, result_.array, cell, kNearDigits),
                 {Face::Code, kCaptionText, theme.good, Align::Centre, TextRole::CellValue}, kLabelText);
  }
  canvas_.text(text, valueTextIn(result_.actual, result_.array, cell, kNearDigits), style, kLabelText);
  return use.clicked;
}

std::optional<uint64_t> NearValues::draw(Rect& room, float mostHeight) const {
  const uint64_t length = result_.array.length();
  const uint64_t middle = result_.array.elementOf(selected_);
  const TextStyle label{Face::Code, kLabelText, canvas_.theme.faint, Align::Right};
  const float labelWidth =
      canvas_.widthOf(fmt::to_string(result_.hasRows() ? length / result_.columns() : length), label) + kItemGap;

  // A flat array is wrapped, and each of its rows is labelled with its first index.
  const auto across =
      std::clamp<uint64_t>(static_cast<uint64_t>(std::max((room.width - labelWidth) / cellWidth(), 1.0F)), 1,
                           std::min(kMostNearColumns, result_.columns()));
  const uint64_t columns = result_.hasRows() ? result_.columns() : across;
  const uint64_t rows = divideRoundingUp(length, columns);
  const auto fitting = static_cast<uint64_t>(std::max((mostHeight - kNearLabelHeight) / kNearCellHeight, 1.0F));
  const uint64_t down = std::min({fitting, kMostNearRows, rows});
  const uint64_t firstRow = windowAround(middle / columns, down, rows);
  const uint64_t firstColumn = windowAround(middle % columns, across, columns);

  Rect grid = room.takeBottom(kNearLabelHeight + real(down) * kNearCellHeight, kControlGap);
  const float width = (grid.width - labelWidth) / real(across);
  Rect heads = grid.takeTop(kNearLabelHeight);
  heads.takeLeft(labelWidth);
  for (uint64_t column = firstColumn; column < firstColumn + across; ++column) {
    canvas_.text(heads.takeLeft(width), fmt::format("{}{}", result_.hasRows() ? "" : "+", column),
                 {Face::Code, kLabelText, canvas_.theme.faint, Align::Centre});
  }

  std::optional<uint64_t> clicked;
  for (uint64_t row = firstRow; row < firstRow + down; ++row) {
    Rect line = grid.takeTop(kNearCellHeight);
    canvas_.text(line.takeLeft(labelWidth - kControlGap, kControlGap),
                 fmt::to_string(result_.hasRows() ? row : row * columns), label);
    for (uint64_t column = firstColumn; column < firstColumn + across && row * columns + column < length; ++column) {
      const uint64_t cell = cellOf(row * columns + column);
      if (drawCell(line.takeLeft(width).inset(1.5F), cell)) clicked = cell;
    }
  }
  return clicked;
}

/// Returns the wrong cell that is nearest to a place on the screen if one is within reach, or else the cell there.
std::optional<uint64_t> cellNear(const CheckedResult& result, uint64_t columns, const Lens& lens, Point place) {
  const uint64_t length = result.array.length();
  const uint64_t fields = result.array.element.fields.size();
  const auto indexAt = [](float position, uint64_t end) {
    return std::min(static_cast<uint64_t>(std::max(position, 0.0F)), end - 1);
  };
  const uint64_t rows = divideRoundingUp(length, columns);
  const Point at = lens.back(place);
  const uint64_t column = indexAt(at.x, columns);

  // Elements that are large enough to aim at need no help.
  const float reach = std::min(lens.scale.x, lens.scale.y) < kClickReach ? kClickReach : 0;
  std::optional<uint64_t> nearest;
  float least = reach;
  for (uint64_t row = indexAt(at.y - reach / lens.scale.y, rows); row <= indexAt(at.y + reach / lens.scale.y, rows);
       ++row) {
    const auto after = std::ranges::lower_bound(result.wrongCells, (row * columns + column) * fields);
    for (auto cell = after - (after != result.wrongCells.begin() ? 1 : 0);
         cell <= after && cell != result.wrongCells.end(); ++cell) {
      const uint64_t element = *cell / fields;
      const Point way = lens(Point{real(element % columns) + 0.5F, real(element / columns) + 0.5F}) - place;
      if (std::hypot(way.x, way.y) >= least) continue;
      least = std::hypot(way.x, way.y);
      nearest = *cell;
    }
  }

  const uint64_t element = indexAt(at.y, rows) * columns + column;
  if (!nearest && element < length) return cellOfElement(result, element);
  return nearest;
}

}  // namespace

WrongMap::Grid WrongMap::gridFor(const CheckedResult& result, Rect room) {
  const uint64_t length = result.array.length();
  if (result.hasRows()) return {divideRoundingUp(length, result.columns()), result.columns()};

  // If each row holds whole blocks, a mistake that every block makes shows as a column.
  const auto square =
      static_cast<uint64_t>(std::ceil(std::sqrt(real(length) * room.width / std::max(room.height, 1.0F))));
  uint64_t columns = std::bit_floor(std::max<uint64_t>(square * 3 / 2, 1));
  if (result.tileColumns > 1 && result.tileColumns <= 4 * square) {
    columns = std::max<uint64_t>(square / result.tileColumns, 1) * result.tileColumns;
  }
  if (real(length) * kLargestMapCell / 2 <= room.width) columns = length;
  columns = std::min(columns, length);
  return {divideRoundingUp(length, columns), columns};
}

void WrongMap::placeMarks(const CheckedResult& result, Grid grid, const Lens& lens) {
  // Along each axis, a square is one element if that is large enough to see, and otherwise a whole number of them.
  const Rect view = camera_.viewport();
  const auto elementsIn = [](float scale) {
    return static_cast<uint64_t>(std::max(std::round(kMapSquare / scale), 1.0F));
  };
  const uint64_t wide = elementsIn(lens.scale.x);
  const uint64_t high = elementsIn(lens.scale.y);
  const Point first = lens.back(view.corner());
  const Point last = lens.back({view.right(), view.bottom()});
  const uint64_t left = static_cast<uint64_t>(std::max(first.x, 0.0F)) / wide;
  const uint64_t top = static_cast<uint64_t>(std::max(first.y, 0.0F)) / high;
  const uint64_t across = std::min(static_cast<uint64_t>(std::max(last.x, 0.0F)), grid.columns - 1) / wide + 1 - left;
  const uint64_t down = std::min(static_cast<uint64_t>(std::max(last.y, 0.0F)), grid.rows - 1) / high + 1 - top;

  const uint64_t fields = result.array.element.fields.size();
  std::vector<uint32_t> counts(across * down);
  const auto end = std::ranges::lower_bound(result.wrongCells, (top + down) * high * grid.columns * fields);
  for (auto cell = std::ranges::lower_bound(result.wrongCells, top * high * grid.columns * fields); cell != end;
       ++cell) {
    const uint64_t element = *cell / fields;
    const uint64_t column = element % grid.columns / wide - left;
    if (column < across) ++counts[(element / grid.columns / high - top) * across + column];
  }

  // Three strengths keep the runs long, and even the weakest stands out.
  const bool areFew = 1 - shareOf(std::ranges::count(counts, 0), counts.size()) < kMostLoneShare;
  const uint32_t fullest = std::ranges::max(counts);
  const auto strengthOf = [&](uint32_t count) {
    if (count == 0) return 0.0F;
    return areFew || 4 * count > 3 * fullest ? 1 : 0.55F + (3 * count > fullest ? 0.2F : 0);
  };

  marks_.clear();
  for (uint64_t row = 0; row < down; ++row) {
    for (uint64_t start = 0, stop = 0; start < across; start = stop) {
      const float strength = strengthOf(counts[row * across + start]);
      while (stop < across && strengthOf(counts[row * across + stop]) == strength) ++stop;
      if (strength == 0) continue;
      const Rect rect =
          lens(Rect{real((left + start) * wide), real((top + row) * high), real((stop - start) * wide), real(high)});
      marks_.push_back({areFew ? rect.atLeast(kLoneMark) : rect, strength});
    }
  }
}

std::optional<uint64_t> WrongMap::drawMap(Frame& frame, Rect room, const CheckedResult& result, uint64_t selected) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  Rect caption = room.takeTop(kMapCaption, kTightGap);
  const Grid grid = gridFor(result, room);

  // Elements are square, unless the map would then be a sliver.
  Point cell{std::min(room.width / real(grid.columns), kLargestMapCell),
             std::min(room.height / real(grid.rows), kLargestMapCell)};
  const float side = std::min(cell.x, cell.y);
  if (std::max(cell.x, cell.y) < kMostSlenderness * side || side >= kLeastRuledCell) cell = {side, side};
  const Point size{cell.x * real(grid.columns), cell.y * real(grid.rows)};
  const Rect view{room.centre().x - size.x / 2, room.y, size.x, size.y};

  const std::string array = fmt::format("{} {}", result.array.name, result.array.bytes);
  if (std::exchange(shownArray_, array) != array) camera_ = {};
  camera_.setViewport(view, {kLargestMapCell / cell.x, kLargestMapCell / cell.y});
  const PicturePointer pointer = frame.steerCamera(camera_);
  const Lens lens = camera_.lens().after({cell, {}});

  if (camera_.zoom() > 1 &&
      canvas.button(caption.takeRight(48, kControlGap).inset(0, -2), "Fit", true, "Show it all")) {
    camera_.fit();
  }
  const std::string shape = result.hasRows() ? fmt::format("{} × {}", grouped(grid.rows), grouped(grid.columns))
                            : grid.rows > 1  ? fmt::format("in rows of {}", grouped(grid.columns))
                                             : counted(grid.columns, "element");
  caption.takeLeft(canvas.text(Rect(caption).takeLeft(caption.width / 2), result.array.name,
                               {Face::BoldCode, kSecondaryText, theme.text}, kLabelText),
                   kItemGap);
  canvas.text(caption, shape, {Face::Plain, kCaptionText, theme.soft}, kLabelText);

  const MarksKey key{frame.walk.recordings(), &result, grid, lens.scale, lens.offset, size};
  if (std::exchange(marksFor_, key) != key) placeMarks(result, grid, lens);

  const uint64_t length = result.array.length();
  canvas.clipped(view.inset(camera_.zoom() > 1 ? 0 : -kLoneMark / 2), [&] {
    canvas.fill(lens(Rect{0, 0, real(grid.columns), real(length / grid.columns)}).intersection(view), theme.control);
    canvas.fill(lens(Rect{0, real(length / grid.columns), real(length % grid.columns), 1}).intersection(view),
                theme.control);
    for (const Mark& mark : marks_) canvas.fill(mark.rect, mix(theme.control, theme.bad, mark.strength));
    if (std::min(lens.scale.x, lens.scale.y) < kLeastRuledCell) return;

    const Point corner = lens.back(view.corner());
    const Point first = lens(Point{std::ceil(corner.x), std::ceil(corner.y)});
    for (int i = 0; first.x + real(i) * lens.scale.x < view.right(); ++i) {
      canvas.fill({first.x + real(i) * lens.scale.x - 0.5F, view.y, 1, view.height}, theme.panel);
    }
    for (int i = 0; first.y + real(i) * lens.scale.y < view.bottom(); ++i) {
      canvas.fill({view.x, first.y + real(i) * lens.scale.y - 0.5F, view.width, 1}, theme.panel);
    }
  });

  const uint64_t element = result.array.elementOf(selected);
  const Rect chosen = lens(Rect{real(element % grid.columns), real(element / grid.columns), 1, 1});
  if (view.inset(-1).contains(chosen.centre())) {
    canvas.outline(chosen.atLeast(2 * kLoneMark), theme.text, kSliverRadius, 2);
  }

  const std::optional<uint64_t> pointed =
      pointer.place ? cellNear(result, grid.columns, lens, *pointer.place) : std::nullopt;
  if (pointed) canvas.tooltip(describeCell(result, *pointed));
  return pointer.clicked ? pointed : std::nullopt;
}

std::optional<uint64_t> WrongMap::draw(Frame& frame, Rect room, const CheckedResult& result, uint64_t selected,
                                       std::optional<uint64_t> neighbour) {
  const Canvas& canvas = frame.canvas;
  canvas.text(room.takeBottom(kMapCaption), "Red is wrong, with the expected value in green below.",
              {Face::Plain, kCaptionText, canvas.theme.faint}, kLabelText);
  const std::optional<uint64_t> near = NearValues(canvas, result, selected, neighbour).draw(room, room.height * 0.42F);
  const std::optional<uint64_t> far =
      room.height > 3 * kMapCaption ? drawMap(frame, room, result, selected) : std::nullopt;
  return near ? near : far;
}

}  // namespace warpwalk::ui

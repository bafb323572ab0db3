#include "analysis/expected/wrong_pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::analysis {
namespace {

using PatternKind = WrongPattern::Kind;
using Indices = std::vector<uint64_t>;

/// At least this share of a part must be wrong. The rest may be right by coincidence.
constexpr double kLeastCoverage = 0.5;
/// A part is named only if wrong elements that fell at random would keep to it with less than this probability.
constexpr double kMostChance = 1e-3;
/// A part replaces a simpler one only if it has at most this share of its size, or has nothing but wrong elements.
constexpr double kClearlySmaller = 0.9;

/// A set of elements, rows or columns that holds all the wrong ones.
struct Part {
  uint64_t size = 0;
  std::string words;
  PatternKind kind = PatternKind::Region;
};

std::string ordinalText(uint64_t number) {
  constexpr std::array kEndings{"th", "st", "nd", "rd"};
  const bool isRegular = number % 10 >= kEndings.size() || number % 100 / 10 == 1;
  return grouped(number) + kEndings[isRegular ? 0 : number % 10];
}

/// Such as "the last row" or "the first 3 columns".
std::string endText(std::string_view end, uint64_t count, std::string_view noun) {
  return fmt::format("the {} {}", end, count == 1 ? std::string(noun) : counted(count, noun));
}

/// Names the first `head` and the last `tail` of an axis. One of them may be 0.
std::string endsText(uint64_t head, uint64_t tail, std::string_view noun) {
  if (head == 0 || tail == 0) return endText(head != 0 ? "first" : "last", head + tail, noun);
  return head == tail ? endText("first and the last", head, noun)
                      : endText("first", head, noun) + " and " + endText("last", tail, noun);
}

/// The smallest range that holds the indices, which are ascending and below `length`.
Part rangeHolding(const Indices& indices, uint64_t length, std::string_view noun) {
  const uint64_t before = indices.front();
  const uint64_t after = length - 1 - indices.back();
  const uint64_t size = length - before - after;
  if (size == length) return {size, ""};
  if (size > length / 2 && (before == 0 || after == 0 || before == after)) {
    return {size, "all but " + endsText(before, after, noun)};
  }
  if (before == 0 || after == 0) return {size, endText(before == 0 ? "first" : "last", size, noun)};
  if (size == 1) return {size, fmt::format("{} {}", noun, grouped(before))};
  return {size, fmt::format("{}s {} to {}", noun, grouped(before), grouped(indices.back()))};
}

/// The two ends of the axis that the widest gap between the indices leaves.
Part endsHolding(const Indices& indices, uint64_t length, std::string_view noun) {
  size_t widest = 0;
  for (size_t i = 1; i < indices.size(); ++i) {
    if (widest == 0 || indices[i] - indices[i - 1] > indices[widest] - indices[widest - 1]) widest = i;
  }
  if (widest == 0) return {length, ""};

  const uint64_t head = indices[widest - 1] + 1;
  const uint64_t tail = length - indices[widest];
  return {head + tail, endsText(head, tail, noun), PatternKind::Border};
}

/// The places within each period that hold the indices. It is the whole axis unless they repeat.
Part periodHolding(const Indices& indices, uint64_t length, uint64_t period, std::string_view noun) {
  if (period < 2 || indices.back() - indices.front() < period) return {length, ""};
  std::vector<bool> isTaken(period);
  for (const uint64_t index : indices) isTaken[index % period] = true;
  Indices places;
  for (uint64_t place = 0; place < period; ++place) {
    if (isTaken[place]) places.push_back(place);
  }

  // The last period may be cut short.
  const auto countOf = [&](uint64_t first, uint64_t end) {
    return length / period * (end - first) + std::clamp(length % period, first, end) - first;
  };
  if (places.size() == 1) {
    const std::string every = period == 2 ? "other" : ordinalText(period);
    return {countOf(places[0], places[0] + 1),
            fmt::format("every {} {}, from {} {}", every, noun, noun, grouped(places[0])), PatternKind::Repeating};
  }

  Part part = rangeHolding(places, period, noun);
  uint64_t size = countOf(places.front(), places.back() + 1);
  if (const Part ends = endsHolding(places, period, noun); ends.size < part.size) {
    const auto gap =
        std::ranges::adjacent_find(places, [&](uint64_t a, uint64_t b) { return b - a == period - ends.size + 1; });
    size = countOf(0, gap[0] + 1) + countOf(gap[1], period);
    part = ends;
  }
  return {size, fmt::format("{} of every {}", part.words, grouped(period)), PatternKind::Repeating};
}

/// The greatest common divisor of the distances between the starts of the indices' runs.
uint64_t periodOfRuns(const Indices& indices) {
  // A run at the very start may be the second half of one that wraps round.
  uint64_t period = 0;
  std::optional<uint64_t> previous;
  for (size_t i = 0; i < indices.size(); ++i) {
    const bool startsRun = i == 0 ? indices[0] != 0 : indices[i] != indices[i - 1] + 1;
    if (!startsRun) continue;
    if (previous) period = std::gcd(period, indices[i] - *previous);
    previous = indices[i];
  }
  return period;
}

/// Chooses among parts, which are offered from the simplest to the most intricate.
class PartChoice {
 public:
  PartChoice(uint64_t wrong, uint64_t all) : wrong_(wrong), all_(all) {}

  void offer(Part part) {
    const double coverage = shareOf(wrong_, part.size);
    if (part.size >= all_ || coverage < kLeastCoverage) return;

    // Both a few elements in a wide part, and many that spare only a few, may have fallen so by chance.
    const bool isExact = part.size == wrong_;
    const double chance = std::max(std::pow(1 - coverage, static_cast<double>(all_ - part.size)),
                                   std::pow(shareOf(part.size, all_), static_cast<double>(wrong_)));
    if (!isExact && chance > kMostChance) return;

    const bool isBetter =
        !best || shareOf(part.size, best->size) < kClearlySmaller || (isExact && best->size != wrong_);
    if (isBetter) best = std::move(part);
  }

  std::optional<Part> best;

 private:
  uint64_t wrong_;
  uint64_t all_;
};

/// The parts of one axis that hold the indices. `tile` is a block's extent along it, or 0.
std::vector<Part> partsOfAxis(const Indices& indices, uint64_t length, uint64_t tile, std::string_view noun) {
  std::vector<Part> parts{rangeHolding(indices, length, noun), endsHolding(indices, length, noun),
                          periodHolding(indices, length, tile, noun)};
  // Any two places are some distance apart, so a period that only they show needs three.
  const uint64_t own = periodOfRuns(indices);
  for (const uint64_t period : {own, uint64_t{2}, uint64_t{3}, uint64_t{4}, uint64_t{kWarpSize}}) {
    if (indices.back() - indices.front() >= 2 * period) parts.push_back(periodHolding(indices, length, period, noun));
  }
  std::erase_if(parts, [&](const Part& part) { return part.size >= length; });
  return parts;
}

/// Finds the patterns of wrong elements in an array of rows.
class MatrixPatterns {
 public:
  MatrixPatterns(const Indices& elements, uint64_t rows, uint64_t columns, PartChoice& choice)
      : elements_(elements), rows_(rows), columns_(columns), choice_(choice) {}

  /// Offers the edges of the tiles of this size. The whole matrix may be the one tile.
  void offerEdges(uint64_t height, uint64_t width) const;
  void offerRowsAndColumns(Tile tile) const;
  void offerDiagonals() const;

 private:
  const Indices& elements_;
  uint64_t rows_;
  uint64_t columns_;
  PartChoice& choice_;
};

void MatrixPatterns::offerEdges(uint64_t height, uint64_t width) const {
  // The top and the bottom edge are the rows of a tile that are mostly wrong.
  Indices wrongInRow(height);
  for (const uint64_t element : elements_) ++wrongInRow[element / columns_ % height];
  const auto isEdge = [&](uint64_t row) {
    const uint64_t all = (rows_ / height + (row < rows_ % height ? 1 : 0)) * columns_;
    return shareOf(wrongInRow[row], all) > kLeastCoverage;
  };
  uint64_t top = 0;
  uint64_t bottom = 0;
  while (top < height && isEdge(top)) ++top;
  while (top + bottom < height && isEdge(height - 1 - bottom)) ++bottom;

  // The left and the right edge are as wide as it takes to hold the rest.
  uint64_t left = 0;
  uint64_t right = 0;
  for (const uint64_t element : elements_) {
    const uint64_t row = element / columns_ % height;
    const uint64_t column = element % columns_ % width;
    if (row < top || row >= height - bottom) continue;
    if (column < width / 2) {
      left = std::max(left, column + 1);
    } else {
      right = std::max(right, width - column);
    }
  }

  const auto innerCount = [](uint64_t length, uint64_t period, uint64_t first, uint64_t end) {
    return length / period * (end - first) + std::clamp(length % period, first, end) - first;
  };
  const uint64_t inner =
      innerCount(rows_, height, top, height - bottom) * innerCount(columns_, width, left, width - right);

  std::vector<std::string> edges;
  if (top + bottom != 0) edges.push_back(endsText(top, bottom, "row"));
  if (left + right != 0) edges.push_back(endsText(left, right, "column"));
  std::string words = listed(edges);
  const bool isFrame = top == bottom && top == left && top == right;

  if (height == rows_ && width == columns_) {
    if (isFrame) words = top == 1 ? "the border" : fmt::format("the border, {} elements deep", top);
    const bool isBorder = (top != 0 && bottom != 0) || (left != 0 && right != 0);
    return choice_.offer({rows_ * columns_ - inner, words, isBorder ? PatternKind::Border : PatternKind::Region});
  }
  if (isFrame) words = top == 1 ? "the edges" : fmt::format("the edges, {} elements deep,", top);
  choice_.offer(
      {rows_ * columns_ - inner, fmt::format("{} of each {} × {} tile", words, height, width), PatternKind::Repeating});
}

void MatrixPatterns::offerRowsAndColumns(Tile tile) const {
  Indices rows;
  std::vector<bool> hasWrong(columns_);
  for (const uint64_t element : elements_) {
    if (rows.empty() || rows.back() != element / columns_) rows.push_back(element / columns_);
    hasWrong[element % columns_] = true;
  }
  Indices columns;
  for (uint64_t column = 0; column < columns_; ++column) {
    if (hasWrong[column]) columns.push_back(column);
  }

  const std::vector<Part> ofRows = partsOfAxis(rows, rows_, tile.rows, "row");
  const std::vector<Part> ofColumns = partsOfAxis(columns, columns_, tile.columns, "column");
  for (const Part& part : ofRows) choice_.offer({part.size * columns_, part.words, part.kind});
  for (const Part& part : ofColumns) choice_.offer({part.size * rows_, part.words, part.kind});
  for (const Part& down : ofRows) {
    for (const Part& across : ofColumns) {
      choice_.offer({down.size * across.size, fmt::format("the places in {} that are in {}", down.words, across.words),
                     down.kind == across.kind ? down.kind : PatternKind::Region});
    }
  }
}

void MatrixPatterns::offerDiagonals() const {
  if (rows_ != columns_) return;
  uint64_t on = 0;
  uint64_t above = 0;
  for (const uint64_t element : elements_) {
    if (element / columns_ == element % columns_) ++on;
    if (element / columns_ < element % columns_) ++above;
  }

  const uint64_t triangle = rows_ * (rows_ - 1) / 2;
  if (on == elements_.size()) choice_.offer({rows_, "the diagonal"});
  if (on != 0) return;
  choice_.offer({2 * triangle, "all but the diagonal"});
  if (above == elements_.size()) choice_.offer({triangle, "the elements above the diagonal"});
  if (above == 0) choice_.offer({triangle, "the elements below the diagonal"});
}

/// Offers what one block writes, or all else. `which` is "first" or "last".
void offerBlock(const Array& array, const Indices& elements, const Patch& patch, const char* which,
                PartChoice& choice) {
  const uint64_t size = array.element.size;
  if (patch.runs == 0 || patch.start % size != 0 || patch.bytes % size != 0 || patch.pitch % size != 0) return;

  uint64_t inside = 0;
  for (uint64_t run = 0; run < patch.runs; ++run) {
    const uint64_t first = (patch.start + run * patch.pitch) / size;
    inside +=
        std::ranges::lower_bound(elements, first + patch.bytes / size) - std::ranges::lower_bound(elements, first);
  }

  const uint64_t count = patch.runs * patch.bytes / size;
  const std::string words =
      fmt::format("the {} that the {} block writes", count == 1 ? "element" : counted(count, "element"), which);
  if (inside == elements.size()) choice.offer({count, words});
  if (inside == 0 && count <= array.length() / 2) choice.offer({array.length() - count, "all but " + words});
}

/// Returns a sentence if the wrong cells are all the same member of their structs.
std::string onlyMemberText(const Array& array, std::span<const uint64_t> cells) {
  const Field& field = array.fieldOf(cells[0]);
  const bool isOne = std::ranges::all_of(cells, [&](uint64_t cell) { return &array.fieldOf(cell) == &field; });
  return isOne && array.element.fields.size() > 1 ? fmt::format("Only the member {} is wrong.", field.name) : "";
}

}  // namespace

Tile tileOf(const Array& array, const Patch& patch) {
  const uint64_t size = array.element.size;
  if (patch.runs == 0 || patch.bytes % size != 0) return {};
  const uint64_t first = patch.start / size;
  const uint64_t width = patch.bytes / size;
  if (array.shape.size() < 2) return {width, 1, first % width == 0};

  const uint64_t columns = array.shape.back();
  Tile tile;
  if (patch.runs == 1 && width % columns == 0) tile = {columns, width / columns};
  if (width < columns && (patch.runs == 1 || patch.pitch == columns * size)) tile = {width, patch.runs};
  tile.aligned = tile.columns != 0 && first % columns % tile.columns == 0 && first / columns % tile.rows == 0;
  return tile;
}

WrongPattern patternOf(const Array& array, std::span<const uint64_t> wrongCells, const WriteLayout& layout) {
  if (wrongCells.size() < 2) return {};
  Indices elements;
  for (const uint64_t cell : wrongCells) {
    if (elements.empty() || elements.back() != array.elementOf(cell)) elements.push_back(array.elementOf(cell));
  }

  PartChoice choice(elements.size(), array.length());
  const Tile tile = tileOf(array, layout.usual);
  const uint64_t columns = array.shape.size() > 1 ? array.shape.back() : 0;
  const bool hasRows = columns != 0 && array.length() % columns == 0;
  const MatrixPatterns matrix(elements, hasRows ? array.length() / columns : 0, columns, choice);
  if (hasRows) matrix.offerEdges(array.length() / columns, columns);
  offerBlock(array, elements, layout.first, "first", choice);
  offerBlock(array, elements, layout.last, "last", choice);
  if (hasRows) {
    if (tile.aligned && tile.rows > 1 && tile.columns < columns) matrix.offerEdges(tile.rows, tile.columns);
    matrix.offerRowsAndColumns(tile);
    matrix.offerDiagonals();
  }
  const uint64_t flatTile = layout.usual.runs != 0 ? layout.usual.bytes / array.element.size : 0;
  for (Part& part : partsOfAxis(elements, array.length(), flatTile, "element")) choice.offer(std::move(part));

  std::string sentence = onlyMemberText(array, wrongCells);
  if (!choice.best) return {PatternKind::None, sentence};
  const Part& part = *choice.best;
  if (!sentence.empty()) sentence += ' ';
  const std::string share = percentText(shareOf(elements.size(), part.size));
  sentence += part.size == elements.size()
                  ? fmt::format("They are exactly {}.", part.words)
                  : fmt::format("They are confined to {}, where {} are wrong.", part.words, share);
  return {part.kind, sentence};
}

}  // namespace warpwalk::analysis

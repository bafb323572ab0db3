#include "replay/wrong/neighbours.hpp"

namespace warpwalk::replay {
namespace {

constexpr size_t kNeighboursInLine = 3;
/// How many wrong cells are tried as the one to begin with.
constexpr size_t kMostTriedCells = 20'000;
/// An element counts as inside if it is this far from the array's edges.
constexpr uint64_t kEdgeDepth = 2;

/// A way from a cell to the same member of other elements.
struct Direction {
  int64_t cells = 0;  ///< The length of one step.
  uint64_t room = 0;  ///< How many steps there are to the array's edge.
};

std::vector<Direction> directionsFrom(const CheckedResult& result, uint64_t cell) {
  const auto fields = std::ssize(result.array.element.fields);
  const uint64_t columns = result.columns();
  const uint64_t element = result.array.elementOf(cell);
  const int64_t row = fields * static_cast<int64_t>(columns);
  return {{fields, columns - 1 - element % columns},
          {-fields, element % columns},
          {row, (result.array.length() - 1 - element) / columns},
          {-row, element / columns}};
}

/// Returns the first right cells that lie within `mostSteps` in one direction.
RightNeighbours neighboursTowards(const CheckedResult& result, uint64_t cell, Direction direction, uint64_t mostSteps) {
  RightNeighbours best;
  RightNeighbours line;
  for (uint64_t step = 1; step <= std::min(direction.room, mostSteps); ++step) {
    const uint64_t other = cell + direction.cells * step;
    if (!result.isRight(other)) {
      line = {};
      continue;
    }
    if (line.cells.empty()) line.steps = step;
    line.cells.push_back(other);
    if (line.cells.size() > best.cells.size()) best = line;
    if (best.cells.size() == kNeighboursInLine) break;
  }
  return best;
}

RightNeighbours neighboursWithin(const CheckedResult& result, uint64_t cell, const std::vector<Direction>& directions,
                                 uint64_t mostSteps) {
  RightNeighbours best;
  for (const Direction& direction : directions) {
    RightNeighbours found = neighboursTowards(result, cell, direction, mostSteps);
    const bool isLonger = found.cells.size() > best.cells.size();
    if (isLonger || (found.cells.size() == best.cells.size() && found.steps < best.steps)) best = std::move(found);
  }
  return best;
}

}  // namespace

RightNeighbours rightNeighboursOf(const CheckedResult& result, uint64_t wrongCell) {
  RightNeighbours found = neighboursWithin(result, wrongCell, directionsFrom(result, wrongCell), UINT64_MAX);
  if (!found.cells.empty() || !result.hasRows()) return found;

  // Going on from row to row is no straight line, so only the nearest cell is of use.
  const auto fields = std::ssize(result.array.element.fields);
  const uint64_t element = result.array.elementOf(wrongCell);
  found = neighboursWithin(result, wrongCell, {{fields, result.array.length() - 1 - element}, {-fields, element}},
                           UINT64_MAX);
  found.cells.resize(std::min<size_t>(found.cells.size(), 1));
  return found;
}

uint64_t tellingWrongCell(const CheckedResult& result, const std::function<bool(uint64_t)>& isAtHand) {
  constexpr int kBestMerit = 7;
  uint64_t best = result.wrongCells[0];
  int bestMerit = -1;
  for (size_t index = 0; index < std::min(result.wrongCells.size(), kMostTriedCells) && bestMerit < kBestMerit;
       ++index) {
    const uint64_t cell = result.wrongCells[index];
    std::vector<Direction> directions = directionsFrom(result, cell);
    if (!result.hasRows()) directions.resize(2);

    const bool hasNeighbours =
        neighboursWithin(result, cell, directions, kNeighboursInLine).cells.size() == kNeighboursInLine;
    const bool isInside = std::ranges::min(directions, {}, &Direction::room).room >= kEdgeDepth;
    const int merit = (!isAtHand || isAtHand(cell) ? 4 : 0) + (hasNeighbours ? 2 : 0) + (isInside ? 1 : 0);
    if (merit <= bestMerit) continue;
    best = cell;
    bestMerit = merit;
  }
  return best;
}

}  // namespace warpwalk::replay

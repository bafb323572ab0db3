#include "replay/sentences/places.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpwalk::replay {
namespace {

/// In a buffer, a cell that is further than this from a thread's own is not told as its neighbour.
constexpr int64_t kFurthestNeighbour = 4;

bool areAllEqual(std::span<const int64_t> elements) {
  return std::ranges::adjacent_find(elements, std::not_equal_to{}) == elements.end();
}

std::vector<int64_t> distinctOf(std::span<const int64_t> elements) {
  std::vector<int64_t> sorted(elements.begin(), elements.end());
  if (!std::ranges::is_sorted(sorted)) std::ranges::sort(sorted);
  sorted.erase(std::ranges::unique(sorted).begin(), sorted.end());
  return sorted;
}

bool isSpacedBy(std::span<const int64_t> elements, int64_t spacing) {
  return std::ranges::adjacent_find(elements, [&](int64_t a, int64_t b) { return b - a != spacing; }) == elements.end();
}

/// Returns the length of a row of an array that has several rows, and otherwise 0.
int64_t rowLengthOf(const Array& array) {
  return array.shape.size() >= 2 && array.shape.back() < array.length() ? static_cast<int64_t>(array.shape.back()) : 0;
}

/// Returns the column, the row and the layer of an element. The array must have rows.
std::array<int64_t, 3> spotIn(const Array& array, int64_t element) {
  const int64_t row = element / rowLengthOf(array);
  const auto rows = std::max(static_cast<int64_t>(array.shape[array.shape.size() - 2]), int64_t{1});
  return {element % rowLengthOf(array), row % rows, row / rows};
}

/// A cell is one number, so the words for an array of structs speak of elements.
std::string_view nounOf(const Reach& reach) { return reach.array->element.isScalar() ? "cell" : "element"; }

std::string sidewaysWords(int64_t distance, std::string_view whose) {
  return fmt::format("{} to {} {}", counted(std::abs(distance), "place"), whose, distance > 0 ? "right" : "left");
}

/// One of the two distances must be 0.
std::string verticalWords(int64_t rows, int64_t slices) {
  if (rows != 0) return counted(std::abs(rows), "row") + (rows > 0 ? " below" : " above");
  return counted(std::abs(slices), "slice") + (slices > 0 ? " after" : " before");
}

/// Returns the article for a size such as "8 × 8".
std::string_view articleBefore(int64_t number) {
  return fmt::to_string(number).starts_with('8') || number == 11 || number == 18 ? "an" : "a";
}

}  // namespace

std::optional<Reach> Reach::of(const Replay& replay, const Cast& cast, uint32_t step, uint32_t site) {
  const Site& access = replay.program().sites[site];
  Reach reach{.bytes = access.bytes,
              .isRead = access.kind == SiteKind::Load,
              .elements = std::vector<int64_t>(cast.threads().size(), -1),
              .values = std::vector<uint64_t>(cast.threads().size())};
  bool isRegular = true;
  cast.forEachEvent(step, site, [&](size_t index, const Event& event, const uint64_t* words) {
    const uint64_t address = words[kAddressColumn];
    const Array* array = replay.map().arrayAt(address);
    if (reach.array == nullptr) {
      reach.array = array;
      reach.base = address - offsetOf(address);
    }
    const bool isBad = array == nullptr || hasLane(event.flagged, cast.threads()[index].thread % kWarpSize);
    if (isBad || array != reach.array || reach.elements[index] >= 0) isRegular = false;
    if (!isRegular) return;
    reach.elements[index] = array->elementAt(offsetOf(address));
    reach.values[index] = lowBytes(words[kValueColumn], access.bytes);
  });

  if (!isRegular || std::ranges::min(reach.elements) < 0) return std::nullopt;
  return reach;
}

bool Reach::isOneElement() const { return areAllEqual(elements); }

std::optional<int64_t> Reach::distanceFrom(const Reach& other) const {
  const int64_t distance = elements[0] - other.elements[0];
  const auto isAsFar = [&](int64_t here, int64_t there) { return here - there == distance; };
  if (array != other.array || !std::ranges::equal(elements, other.elements, isAsFar)) return std::nullopt;
  return distance;
}

bool Places::isGridded(const Reach& reach) const {
  const Launch& launch = replay_.launch();
  const uint32_t rank = std::max(launch.block.rank(), reach.isShared() ? 1 : launch.grid.rank());
  return rank > 1 && rowLengthOf(*reach.array) != 0;
}

bool Places::holdsForAll(const Reach& reach, const std::function<bool(const Spot&, const Spot&)>& holds) const {
  const Launch& launch = replay_.launch();
  const bool gridded = isGridded(reach);
  for (size_t i = 0; i < reach.elements.size(); ++i) {
    const uint32_t block = reach.isShared() ? 0 : cast_.threads()[i].block;
    const uint32_t thread = cast_.threads()[i].thread;
    if (!gridded) {
      if (!holds({reach.elements[i]}, {int64_t{block} * launch.threadsPerBlock() + thread})) return false;
      continue;
    }

    const Dim3 inGrid = launch.grid.pointAt(block);
    const Dim3 inBlock = launch.block.pointAt(thread);
    Spot own{};
    for (uint32_t axis = 0; axis < own.size(); ++axis) {
      own[axis] = int64_t{inGrid[axis]} * launch.block[axis] + inBlock[axis];
    }
    if (!holds(spotIn(*reach.array, reach.elements[i]), own)) return false;
  }
  return true;
}

std::optional<Places::Spot> Places::offsetFromOwn(const Reach& reach) const {
  std::optional<Spot> offset;
  const bool isSame = holdsForAll(reach, [&](const Spot& cell, const Spot& own) {
    const Spot distance{cell[0] - own[0], cell[1] - own[1], cell[2] - own[2]};
    if (!offset) offset = distance;
    return offset == distance;
  });
  return isSame ? offset : std::nullopt;
}

bool Places::isOwn(const Reach& reach) const { return offsetFromOwn(reach) == Spot{}; }

std::vector<std::span<const int64_t>> Places::byBlock(const Reach& reach) const {
  const std::vector<size_t>& starts = cast_.blockStarts();
  std::vector<std::span<const int64_t>> blocks;
  for (size_t i = 0; i + 1 < starts.size(); ++i) {
    blocks.push_back(std::span(reach.elements).subspan(starts[i], starts[i + 1] - starts[i]));
  }
  return blocks;
}

std::span<const int64_t> Places::nameable(const Reach& reach) const {
  const std::vector<std::span<const int64_t>> blocks = byBlock(reach);
  const auto isLikeFirst = [&](std::span<const int64_t> block) { return std::ranges::equal(block, blocks[0]); };
  if (std::ranges::all_of(blocks, isLikeFirst)) return blocks[0];
  return cast_.scope() == Cast::Scope::Launch ? std::span(reach.elements) : std::span<const int64_t>{};
}

std::optional<Places::Tile> Places::tileOf(const Reach& reach, int64_t rowLength) const {
  std::optional<Tile> common;
  for (const std::span<const int64_t> block : byBlock(reach)) {
    const std::vector<int64_t> cells = distinctOf(block);
    const int64_t left = cells.front() % rowLength;
    const int64_t right = cells.back() % rowLength;
    const Tile tile{cells.back() / rowLength - cells.front() / rowLength + 1, right - left + 1};
    const auto isInside = [&](int64_t cell) { return cell % rowLength >= left && cell % rowLength <= right; };
    const bool isFull = tile.rows * tile.columns == std::ssize(cells) && std::ranges::all_of(cells, isInside);
    if (!isFull || common.value_or(tile) != tile) return std::nullopt;
    common = tile;
  }
  return common;
}

std::string Places::elementName(const Reach& reach, int64_t element) const {
  const uint32_t size = reach.array->element.size;
  return replay_.map().describeAccess(reach.base + element * size, size).element;
}

std::string Places::rangeWords(const Reach& reach) const {
  const std::vector<int64_t> cells = distinctOf(nameable(reach));
  if (cells.size() < 2 || rowLengthOf(*reach.array) != 0 || !isSpacedBy(cells, 1)) return reach.array->name;
  return fmt::format("{}[{}..{}]", reach.array->name, cells.front(), cells.back());
}

std::optional<std::string> Places::directionWords(const Reach& reach) const {
  const std::optional<Spot> offset = offsetFromOwn(reach);
  if (!offset || std::ranges::count(*offset, 0) != 2) return std::nullopt;
  const auto [across, down, deep] = *offset;
  if (across != 0) {
    // In an array that has rows, a flat distance could lead round the end of a row.
    if (!isGridded(reach) && rowLengthOf(*reach.array) != 0) return std::nullopt;
    return sidewaysWords(across, cast_.their());
  }

  return fmt::format("{} {} own", verticalWords(down, deep), cast_.their());
}

std::optional<std::string> Places::besideWords(const Reach& reach, const Reach& anchor) const {
  const std::optional<int64_t> distance = reach.distanceFrom(anchor);
  if (distance.value_or(0) == 0 || reach.isOneElement()) return std::nullopt;
  if (rowLengthOf(*reach.array) == 0) {
    return fmt::format("the {} {} of it", nounOf(reach), sidewaysWords(*distance, "the"));
  }

  // In a matrix, a flat distance could lead round the end of a row, so only the threads' own cells serve as an anchor.
  if (!isGridded(reach) || !isOwn(anchor) || !directionWords(reach)) return std::nullopt;
  const auto [across, down, deep] = *offsetFromOwn(reach);
  return fmt::format("the {} {} it", nounOf(reach),
                     across != 0 ? sidewaysWords(across, "the") + " of" : verticalWords(down, deep));
}

std::optional<std::string> Places::wordsByOwnCell(const Reach& reach) const {
  const std::string& name = reach.array->name;
  const std::string_view their = cast_.their();
  if (const std::optional<Spot> offset = offsetFromOwn(reach)) {
    if (offset == Spot{}) return fmt::format("{} own {} of {}", their, nounOf(reach), rangeWords(reach));

    // The later passes of a loop are at a fixed distance too, of a block or more, but they are not about neighbours.
    const auto axis = static_cast<uint32_t>(std::ranges::find_if(*offset, std::identity{}) - offset->begin());
    const int64_t distance = std::abs((*offset)[axis]);
    const Launch& launch = replay_.launch();
    const bool isInBlock = distance < (isGridded(reach) ? launch.block[axis] : launch.threadsPerBlock());
    const bool isNear = reach.isShared() ? isInBlock || reach.isRead : isInBlock && distance <= kFurthestNeighbour;
    if (const std::optional<std::string> direction = isNear ? directionWords(reach) : std::nullopt) {
      return fmt::format("the {} of {} that is {}", nounOf(reach), name, *direction);
    }
  }
  if (!isGridded(reach) || reach.array->shape.size() != 2) return std::nullopt;

  const Spot first = spotIn(*reach.array, reach.elements[0]);
  const auto isAlways = [&](const std::function<Spot(const Spot&)>& expected) {
    return holdsForAll(reach, [&](const Spot& cell, const Spot& own) { return cell == expected(own); });
  };
  if (isAlways([&](const Spot& own) { return Spot{first[0], own[1]}; })) {
    return fmt::format("{} {} of {} row of {}", nounOf(reach), first[0], their, name);
  }
  if (isAlways([&](const Spot& own) { return Spot{own[0], first[1]}; })) {
    return fmt::format("{} {} of {} column of {}", nounOf(reach), first[1], their, name);
  }
  if (isAlways([](const Spot& own) { return Spot{own[1], own[0]}; })) {
    return fmt::format("the {} of {} across the diagonal from {} own", nounOf(reach), name, their);
  }
  return std::nullopt;
}

std::optional<std::string> Places::wordsByBlock(const Reach& reach) const {
  if (!std::ranges::all_of(byBlock(reach), areAllEqual)) return std::nullopt;
  const auto isBlocksIndex = [](int64_t element, ThreadId thread) { return element == thread.block; };
  if (std::ranges::equal(reach.elements, cast_.threads(), isBlocksIndex)) {
    return fmt::format("{} block's {} of {}", cast_.their(), nounOf(reach), rangeWords(reach));
  }
  if (reach.elements.size() == byBlock(reach).size()) return std::nullopt;
  return fmt::format("one {} of {}, the same within a block", nounOf(reach), reach.array->name);
}

std::optional<std::string> Places::wordsByTile(const Reach& reach) const {
  const Array& array = *reach.array;
  const int64_t rowLength = array.shape.size() == 2 ? rowLengthOf(array) : 0;
  if (rowLength == 0 || cast_.isOneThread()) return std::nullopt;

  // A row or a column has a number if all the blocks are in the same one.
  const std::string lead = fmt::format("one {} of", nounOf(reach));
  const auto lineWords = [&](std::string_view line, size_t axis) -> std::optional<std::string> {
    std::vector<int64_t> numbers;
    for (const int64_t element : reach.elements) numbers.push_back(spotIn(array, element)[axis]);
    if (areAllEqual(numbers)) return fmt::format("{} {} {} of {}", lead, line, numbers[0], array.name);
    if (!std::ranges::all_of(byBlock({.elements = numbers}), areAllEqual)) return std::nullopt;
    return fmt::format("{} {} block's {} of {}", lead, cast_.their(), line, array.name);
  };
  if (const auto row = lineWords("row", 1)) return row;
  if (const auto column = lineWords("column", 0)) return column;

  const std::optional<Tile> tile = tileOf(reach, rowLength);
  if (!tile || static_cast<uint64_t>(tile->rows * tile->columns) == array.length()) return std::nullopt;
  return fmt::format("{} {} block's {} × {} tile of {}", lead, cast_.their(), tile->rows, tile->columns, array.name);
}

std::optional<std::string> Places::wordsBySpacing(const Reach& reach) const {
  const std::string& name = reach.array->name;
  const std::string_view noun = nounOf(reach);
  if (const std::span<const int64_t> all = nameable(reach); all.size() > 1 && isSpacedBy(all, all[1] - all[0])) {
    const int64_t spacing = all[1] - all[0];
    if (std::abs(spacing) == 1) {
      return fmt::format("one {} of {}{}", noun, rangeWords(reach), spacing < 0 ? " (in reverse order)" : "");
    }
    const std::string first = elementName(reach, all[0]);
    const std::string last = elementName(reach, all.back());
    if (all.size() == 2) return fmt::format("one of {} and {}", first, last);
    return fmt::format("one of {}, {}{} {}", first, elementName(reach, all[1]), all.size() == 3 ? " and" : " …", last);
  }

  // Each block may have a stretch of its own.
  const std::vector<std::span<const int64_t>> blocks = byBlock(reach);
  if (blocks[0].size() < 2 || !cast_.blocksAreAlike()) return std::nullopt;
  const int64_t spacing = blocks[0][1] - blocks[0][0];
  if (!std::ranges::all_of(blocks, [&](auto block) { return isSpacedBy(block, spacing); })) return std::nullopt;
  const std::string lead = fmt::format("one of {} block's {}", cast_.their(), grouped(blocks[0].size()));
  if (std::abs(spacing) != 1) return fmt::format("{} {}s of {} ({} apart)", lead, noun, name, std::abs(spacing));
  return fmt::format("{} consecutive {}s of {}{}", lead, noun, name, spacing < 0 ? " (in reverse order)" : "");
}

std::string Places::wordsFor(const Reach& reach) const {
  const Array& array = *reach.array;
  if (const uint32_t width = reach.bytes / array.element.size; width > 1) {
    return fmt::format("{} consecutive {}s of {}", width, nounOf(reach), array.name);
  }
  if (reach.isOneElement()) return elementName(reach, reach.elements[0]);
  if (reach.picker != nullptr) {
    return fmt::format("the {} of {} that {} value from {} picks", nounOf(reach), array.name, cast_.their(),
                       reach.picker->name);
  }

  if (const auto words = wordsByOwnCell(reach)) return *words;
  if (const auto words = wordsByBlock(reach)) return *words;
  if (const auto words = wordsByTile(reach)) return *words;
  if (const auto words = wordsBySpacing(reach)) return *words;

  // All that is left to say is how many cells the threads share.
  const std::string range = rangeWords(reach);
  const size_t cells = distinctOf(nameable(reach)).size();
  if (range == array.name && cells > 1 && cells < nameable(reach).size() && cells < array.length()) {
    return fmt::format("one of {} of {}", counted(cells, nounOf(reach)), array.name);
  }
  return fmt::format("one {} of {}", nounOf(reach), range);
}

std::string Places::wordsForOneArray(std::vector<const Reach*> reaches) const {
  // The members of a struct are separate accesses to one element.
  for (size_t i = reaches.size(); i-- > 1;) {
    const auto isRepeated = [&](const Reach* earlier) { return earlier->elements == reaches[i]->elements; };
    if (std::ranges::any_of(std::span(reaches).first(i), isRepeated)) {
      reaches.erase(reaches.begin() + static_cast<ptrdiff_t>(i));
    }
  }
  const size_t own =
      std::ranges::stable_partition(reaches, [&](const Reach* each) { return isOwn(*each); }).begin() - reaches.begin();
  const Reach& first = *reaches[0];
  const std::string_view noun = nounOf(first);
  if (reaches.size() == 1) return wordsFor(first);

  const auto isAdjacent = [&](const Reach* reach) {
    const std::optional<Spot> offset = offsetFromOwn(*reach);
    return offset && std::abs((*offset)[0]) + std::abs((*offset)[1]) + std::abs((*offset)[2]) <= 1;
  };
  const size_t others = reaches.size() - own;
  if (others > 1 && !first.isOneElement() && std::ranges::all_of(reaches, isAdjacent)) {
    if (own != 0) return fmt::format("{} and the {} next to it", wordsFor(first), counted(others, noun));
    return fmt::format("the {} next to {} own in {}", counted(others, noun), cast_.their(), first.array->name);
  }
  if (reaches.size() == 2) {
    const std::string second = besideWords(*reaches[1], first).value_or(wordsFor(*reaches[1]));
    if (second != wordsFor(first)) return fmt::format("{} and {}", wordsFor(first), second);
  }

  // The cells are counted only if they are sure to be different ones for each thread.
  std::vector<int64_t> distances;
  for (const Reach* reach : reaches) {
    const std::optional<int64_t> distance = reach->distanceFrom(first);
    if (!distance || reach->bytes > reach->array->element.size) {
      return fmt::format("{}s of {}", noun, first.array->name);
    }
    distances.push_back(*distance);
  }
  return fmt::format("{} {}{}s of {}", reaches.size(), isSpacedBy(distinctOf(distances), 1) ? "consecutive " : "", noun,
                     first.array->name);
}

std::string Places::wordsFor(const std::vector<Reach>& reaches) const {
  std::vector<std::vector<const Reach*>> byArray;
  for (const Reach& reach : reaches) {
    auto group = std::ranges::find(byArray, reach.array, [](const auto& each) { return each[0]->array; });
    if (group == byArray.end()) group = byArray.emplace(group);
    group->push_back(&reach);
  }

  std::vector<std::string> parts;
  const auto isJustOwn = [&](const Reach& reach) {
    return reach.isOfWholeCells() && reach.picker == nullptr && !reach.isOneElement() && isOwn(reach);
  };
  if (byArray.size() > 1 && std::ranges::all_of(reaches, isJustOwn)) {
    for (const auto& group : byArray) parts.push_back(rangeWords(*group[0]));
    return fmt::format("{} own cells of {}", cast_.their(), listed(parts));
  }
  for (const auto& group : byArray) parts.push_back(wordsForOneArray(group));
  return listed(parts);
}

std::optional<std::string> Places::regionWords(const Reach& reach) const {
  const Array& array = *reach.array;
  const std::vector<std::span<const int64_t>> blocks = byBlock(reach);
  const std::vector<int64_t> cells = distinctOf(blocks[0]);
  const auto isAsLarge = [&](std::span<const int64_t> block) {
    return block.size() == cells.size() && distinctOf(block).size() == cells.size();
  };
  if (cells.size() < 2 || reach.picker != nullptr || !std::ranges::all_of(blocks, isAsLarge)) return std::nullopt;

  // In a flat buffer, the gap between two stretches of cells shows the length of a row.
  int64_t rowLength = array.shape.size() == 2 ? rowLengthOf(array) : 0;
  const auto gap = std::ranges::adjacent_find(cells, [](int64_t a, int64_t b) { return b != a + 1; });
  if (array.shape.size() < 2 && gap != cells.end() && gap != cells.begin()) rowLength = *(gap + 1) - cells[0];
  if (const auto tile = rowLength != 0 ? tileOf(reach, rowLength) : std::nullopt) {
    if (cells.size() == array.length()) return "all of " + array.name;
    if (tile->rows > 1) {
      return fmt::format("{} {} × {} tile of {}", articleBefore(tile->rows), tile->rows, tile->columns, array.name);
    }
  }

  if (!std::ranges::all_of(blocks, [](auto block) { return isSpacedBy(distinctOf(block), 1); })) return std::nullopt;
  if (blocks.size() == 1 && rowLengthOf(array) == 0) return rangeWords(reach);
  return fmt::format("{} consecutive {}s of {}", grouped(cells.size()), nounOf(reach), array.name);
}

bool Places::isTransposeOf(const Reach& reach, const Reach& other) const {
  const auto isMatrix = [](const Array& array) { return array.shape.size() == 2 && rowLengthOf(array) != 0; };
  if (!isMatrix(*reach.array) || !isMatrix(*other.array) || cast_.isOneThread()) return false;

  const std::vector<size_t>& starts = cast_.blockStarts();
  for (size_t block = 0; block + 1 < starts.size(); ++block) {
    const Spot origin = spotIn(*reach.array, reach.elements[starts[block]]);
    const Spot otherOrigin = spotIn(*other.array, other.elements[starts[block]]);
    for (size_t i = starts[block]; i < starts[block + 1]; ++i) {
      const Spot here = spotIn(*reach.array, reach.elements[i]);
      const Spot there = spotIn(*other.array, other.elements[i]);
      if (here[0] - origin[0] != there[1] - otherOrigin[1]) return false;
      if (here[1] - origin[1] != there[0] - otherOrigin[0]) return false;
    }
  }
  return std::ranges::none_of(byBlock(reach), areAllEqual);
}

}  // namespace warpwalk::replay

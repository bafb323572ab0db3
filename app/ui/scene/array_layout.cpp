#include "ui/scene/array_layout.hpp"

#include <fmt/ranges.h>

#include <set>

#include "base/text.hpp"
#include "replay/narration.hpp"
#include "trace/dimensions.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::ui {
namespace {

using Shows = ArrayBox::Shows;

constexpr float kIndexHeight = 17;
constexpr float kBracketHeight = 24;
/// The approximate width of a letter in a title.
constexpr float kTitleLetter = 10.2F;
/// The approximate width of a letter in a note.
constexpr float kNoteLetter = 6.9F;
constexpr uint32_t kMostGhosts = 8;
constexpr uint64_t kMostSlices = 4096;
/// The cells' width is chosen from about this many values of an array, in each of this many blocks.
constexpr uint64_t kSampledValues = 512;
constexpr uint32_t kSampledBlocks = 16;

/// Returns a bracket for each pass of the loop that made these accesses, which are sorted by cell. Returns none unless
/// each pass has one stretch of the array to itself.
std::vector<PassBracket> bracketsOf(const replay::Replay& replay, std::span<const replay::Touch> touches) {
  std::vector<PassBracket> brackets;
  std::set<uint32_t> seen;
  for (const replay::Touch& touch : touches) {
    const uint32_t pass = replay.timeline().steps()[touch.step].pass;
    const bool continues = !brackets.empty() && brackets.back().pass == pass && touch.cell <= brackets.back().last + 1;
    if (continues) {
      brackets.back().last = touch.cell;
      continue;
    }

    const bool passIsSplit = !seen.insert(pass).second;
    const bool cellIsShared = !brackets.empty() && brackets.back().last == touch.cell;
    if (pass == kNone || passIsSplit || cellIsShared) {
      return {};
    }
    brackets.push_back({pass, touch.cell, touch.cell});
  }
  return brackets;
}

/// Whether an array is drawn in rows of its own shape, and not as one line that wraps.
bool drawnAsMatrix(const Array& array) {
  return array.shape.size() >= 2 && array.cellCount() > 0 && array.shape.back() > 1;
}

/// Whether an array is drawn as several matrices, one for each value of its first index.
bool drawnInSlices(const Array& array) {
  return drawnAsMatrix(array) && array.shape.size() == 3 && array.shape[0] <= kMostSlices;
}

/// The sizes from which an array's lattice is made.
struct CellSizes {
  Point box;
  float gap = 0;
  float textWidth = 0;  ///< The width that the longest value needs.
};

CellSizes cellSizesFor(const Array& array, size_t longestValue, float unit) {
  constexpr size_t kMostLetters = 7;
  const float height = (drawnAsMatrix(array) ? 38 : 42) * unit;
  const float textWidth = real(std::min(longestValue, kMostLetters)) * std::clamp(11 * unit, 7.0F, 12.0F) + 7;
  if (height < kLeastNumberedHeight) return {{height, height}, height / 9, textWidth};

  const float width = std::max(std::min(36 * unit, height), textWidth);
  return {{width, height}, std::min(3 * unit + 0.4F, 4.0F), textWidth};
}

/// Returns the number of ghosts at an end of an array that accesses overshoot by `overshoot` cells. A matrix gets a
/// whole row or slice of them, so that it keeps its shape.
uint32_t ghostsFor(const ArrayBox& box, int64_t overshoot) {
  if (overshoot <= 0) return 0;
  if (drawnAsMatrix(*box.array)) return box.cells.columns * box.cells.rows;
  return static_cast<uint32_t>(std::min<int64_t>(overshoot, kMostGhosts));
}

/// Chooses the columns of an array that is not a matrix.
void wrapIntoRows(Lattice& cells, const CellSizes& sizes, const ArrayScale& scale, uint32_t fields) {
  // Narrower cells are better than a second row, as long as their values fit.
  const float oneRowPitch = (scale.width + sizes.gap) / real(std::max(cells.count, 1U));
  const float leastWidth = std::max(sizes.textWidth, 0.55F * sizes.box.y);
  if (oneRowPitch < cells.pitch.x && oneRowPitch - sizes.gap >= leastWidth) {
    // A little is taken off, so that rounding cannot push the last cell into a second row.
    cells.pitch.x = oneRowPitch - 0.01F;
    cells.box.x = cells.pitch.x - sizes.gap;
  }
  cells.columns = rowLengthFor(cells.count, fitting(scale.width + sizes.gap, cells.pitch.x), fields);

  // A shared array with a cell for each thread lines up with the threads.
  const Lattice* threads = scale.threads;
  if (threads != nullptr && cells.count == threads->count && threads->box.x >= cells.box.x) {
    cells.box.x = threads->box.x;
    cells.pitch.x = threads->pitch.x;
    cells.columns = threads->columns;
  }
}

/// Puts as many slices side by side as fit in the width, with room for their labels if they can be read.
void arrangeSlices(Lattice& cells, float width) {
  const float height = cells.box.y;
  const float labelRoom = height >= kLeastNumberedHeight ? kIndexHeight - height / 3 : 0;
  cells.sliceGap = {height / 2, height / 2 + labelRoom};
  cells.slicesAcross = fitting(width + cells.sliceGap.x, real(cells.columns) * cells.pitch.x + cells.sliceGap.x);
}

float estimatedLabelWidth(const ArrayBox& box) {
  return real(box.title.size()) * kTitleLetter + (box.title.empty() ? 0 : 8) + real(box.note.size()) * kNoteLetter;
}

/// Puts the label above the cells, which need `aboveRow` for indices and brackets. Returns the size of the whole.
Point placeLabel(ArrayBox& box, float aboveRow, float labelScale) {
  const Array& array = *box.array;
  Lattice& cells = box.cells;

  // Matrices stand side by side, where a long label would cost the cells their numbers.
  if (drawnAsMatrix(array) && !box.title.empty() && estimatedLabelWidth(box) * labelScale > cells.size().x) {
    box.note = array.space == Space::Shared ? "" : fmt::format("{}", fmt::join(array.shape, " x "));
  }

  const float labelHeight = kLabelHeight * labelScale;
  const float sliceLabelHeight = drawnInSlices(array) && cells.box.y >= kLeastNumberedHeight ? 14 : 0;
  cells.origin = {0, labelHeight + aboveRow + sliceLabelHeight};
  const Point size{std::max(cells.size().x, estimatedLabelWidth(box) * labelScale), cells.origin.y + cells.size().y};
  box.label = {0, 0, size.x, labelHeight};
  return size;
}

/// Returns the number of elements of which a row's length should be a multiple, if at most `elements` fit.
uint32_t roundRowStep(uint32_t elements) {
  if (elements >= 256) return std::bit_floor(elements) / 2;
  if (elements >= kWarpSize) return kWarpSize;
  return std::min(std::bit_floor(elements), 8U);
}

}  // namespace

uint32_t fitting(float room, float pitch) { return static_cast<uint32_t>(std::clamp(room / pitch, 1.0F, 1e9F)); }

uint32_t rowLengthFor(uint32_t count, uint32_t most, uint32_t fields) {
  if (count <= most) return std::max(count, 1U);
  if (most < fields) return most;
  const uint32_t elements = most / fields;
  const uint32_t step = roundRowStep(elements);
  return elements / step * step * fields;
}

const ArrayLayout::Facts& ArrayLayout::factsOf(replay::ArrayKey key) {
  const auto [entry, added] = facts_.try_emplace(key.range);
  if (added) entry->second = gatherFacts(key);
  return entry->second;
}

ArrayLayout::Facts ArrayLayout::gatherFacts(replay::ArrayKey key) const {
  const Array& array = *replay_.map().arrayInRange(key.range);
  Facts facts;
  const auto measure = [&](const std::optional<Value>& value) {
    if (value) facts.longestValue = std::max(facts.longestValue, value->roundedText(3).size());
  };

  // Every block's copy of a shared array gets the same box, so the accesses of all blocks count.
  const bool shared = key.block != kNone;
  for (const uint32_t block : shared ? replay_.record().keptBlocks : std::vector{kNone}) {
    const auto touches = replay_.memory().touchesOf({key.range, block});
    if (touches.empty()) continue;
    facts.lowestTouched = std::min(facts.lowestTouched, touches.front().cell);
    facts.highestTouched = std::max(facts.highestTouched, touches.back().cell);

    if (shared && block >= kSampledBlocks) continue;
    for (size_t i = 0; i < touches.size(); i += 1 + touches.size() / kSampledValues) {
      if (touches[i].defined) measure(Value{array.fieldOf(touches[i].cell).type, touches[i].bits});
    }
  }
  if (shared) return facts;

  // The values of all launches count, so that a buffer keeps its size from one launch of a sequence to the next.
  for (uint64_t cell = 0; cell < std::min<uint64_t>(array.cellCount(), kSampledValues); ++cell) {
    if (const auto* run = std::get_if<KernelRun>(&replay_.recording().run)) {
      for (const MemoryImage& image : run->memory) measure(image[key.index()].cell(array, cell));
    }
    for (const uint32_t step : {0U, replay_.timeline().lastStep()}) {
      measure(replay_.memory().snapshotAt(key, step).cell(array, cell));
    }
  }
  facts.brackets = bracketsOf(replay_, replay_.memory().touchesOf(key));
  return facts;
}

std::pair<ArrayBox, Point> ArrayLayout::boxOf(replay::ArrayKey key, Shows shows, const ArrayScale& scale) {
  const Array& array = *replay_.map().arrayInRange(key.range);
  const Facts& facts = factsOf(key);
  const CellSizes sizes = cellSizesFor(array, facts.longestValue, scale.unit);
  const auto fields = size32(array.element.fields);
  const bool matrix = drawnAsMatrix(array);
  const bool showsAccesses = shows == Shows::Now && showsResults_;
  ArrayBox box{key, &array, shows};

  // Large cells have their indices or their members' names above them, and perhaps brackets above those.
  const bool needsIndices = fields > 1 || (!matrix && !array.shape.empty());
  box.indexed = needsIndices && sizes.box.y >= 24 && scale.labelScale == 1;
  if (box.indexed && showsAccesses && !matrix) box.brackets = facts.brackets;
  const float aboveRow = (box.indexed ? kIndexHeight : 0) + (box.brackets.empty() ? 0 : kBracketHeight);

  // The lattice has a slot for each cell, and ghosts where threads go out of bounds.
  Lattice& cells = box.cells;
  cells.box = sizes.box;
  cells.pitch = {sizes.box.x + sizes.gap, sizes.box.y + sizes.gap + aboveRow};
  cells.count = static_cast<uint32_t>(array.cellCount());
  if (matrix) cells.columns = static_cast<uint32_t>(array.shape.back()) * fields;
  if (drawnInSlices(array)) cells.rows = static_cast<uint32_t>(array.shape[1]);
  if (showsAccesses) {
    box.ghostsBefore = ghostsFor(box, -facts.lowestTouched);
    box.ghostsAfter = ghostsFor(box, facts.highestTouched + 1 - cells.count);
    cells.count += box.ghostsBefore + box.ghostsAfter;
  }

  if (!matrix) wrapIntoRows(cells, sizes, scale, fields);
  if (drawnInSlices(array)) {
    arrangeSlices(cells, scale.width);
  } else {
    cells.rows = std::max(divideRoundingUp(cells.count, cells.columns), 1U);
  }

  describe(box);
  Point size = placeLabel(box, aboveRow, scale.labelScale);

  // In the narrow room between two images, a buffer's label is cut short, since no size of cells would make it fit.
  if (key.block == kNone) size.x = box.label.width = std::max(cells.size().x, std::min(size.x, scale.width));
  return {std::move(box), size};
}

void ArrayLayout::describe(ArrayBox& box) const {
  const Array& array = *box.array;
  if (box.shows == Shows::Expected) {
    box.note = "expected " + array.name;
    return;
  }
  if (box.shows == Shows::Final) {
    const std::string whose =
        box.key.block == kNone ? "" : " of block " + pointText(replay_.launch().grid, box.key.block);
    box.note = array.name + whose + " " + replay::lastMomentOf(replay_);
    return;
  }

  box.title = array.name;
  if (array.space == Space::Shared) {
    box.note = "shared";
  } else if (array.space == Space::Constant) {
    box.note = "constant · " + typeText(array);
  } else {
    box.note = (array.shape.size() < 2 ? "global · " : "") + typeText(array);
  }
  if (replay_.recording().isGuessed(array.dynamic ? "shared" : array.name)) box.note += " (guessed)";
}

}  // namespace warpwalk::ui

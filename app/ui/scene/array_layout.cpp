#include "ui/scene/array_layout.hpp"

#include <fmt/ranges.h>

#include <set>

#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::ui {
namespace {

using Shows = ArrayBox::Shows;

constexpr float kIndexHeight = 17;
constexpr float kBracketHeight = 24;
/// About the widths of a letter in a title and in a note.
constexpr float kTitleLetter = 10.2F;
constexpr float kNoteLetter = 6.9F;
constexpr uint32_t kMostGhosts = 8;
constexpr uint64_t kMostSlices = 4096;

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
    // Brackets make sense only where each pass has one stretch of the array to itself.
    if (pass == kNone || !seen.insert(pass).second || (!brackets.empty() && brackets.back().last == touch.cell)) {
      return {};
    }
    brackets.push_back({pass, touch.cell, touch.cell});
  }
  return brackets;
}

}  // namespace

uint32_t fitting(float room, float pitch) { return static_cast<uint32_t>(std::clamp(room / pitch, 1.0F, 1e9F)); }

uint32_t rowLengthFor(uint32_t count, uint32_t most, uint32_t fields) {
  if (count <= most) return std::max(count, 1U);
  if (most < fields) return most;
  const uint32_t elements = most / fields;
  const uint32_t round = elements >= 256  ? std::bit_floor(elements) / 2
                         : elements >= 32 ? 32
                                          : std::min(std::bit_floor(elements), 8U);
  return elements / round * round * fields;
}

const ArrayLayout::Facts& ArrayLayout::factsOf(replay::ArrayKey key) {
  const auto [entry, added] = facts_.try_emplace(key.range);
  Facts& facts = entry->second;
  if (!added) return facts;
  const Array& array = *replay_.map().arrayInRange(key.range);
  const auto measure = [&](const std::optional<Value>& value) {
    if (value) facts.longestValue = std::max(facts.longestValue, value->roundedText(3).size());
  };
  // Every block's copy of a shared array gets the same box.
  for (const uint32_t block : key.block == kNone ? std::vector{kNone} : replay_.record().keptBlocks) {
    const auto touches = replay_.memory().touchesOf({key.range, block});
    if (touches.empty()) continue;
    facts.lowest = std::min(facts.lowest, touches.front().cell);
    facts.highest = std::max(facts.highest, touches.back().cell);
    for (size_t i = 0; i < touches.size() && (block == kNone || block < 16); i += 1 + touches.size() / 512) {
      if (touches[i].defined) measure(Value{array.fieldOf(touches[i].cell).type, touches[i].bits});
    }
  }
  if (key.block != kNone) return facts;
  for (uint64_t cell = 0; cell < std::min<uint64_t>(array.cellCount(), 512); ++cell) {
    // A buffer keeps its size from one launch of a sequence to the next.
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
  const auto fields = size32(array.element.fields);
  const auto cellCount = static_cast<uint32_t>(array.cellCount());
  const bool matrix = array.shape.size() >= 2 && cellCount > 0 && array.shape.back() > 1;
  const bool sliced = matrix && array.shape.size() == 3 && array.shape[0] <= kMostSlices;
  ArrayBox box{key, &array, shows};

  Lattice& cells = box.cells;
  const float height = (matrix ? 38 : 42) * scale.unit;
  const float textWidth = real(std::min<size_t>(facts.longestValue, 7)) * std::clamp(11 * scale.unit, 7.0F, 12.0F) + 7;
  cells.box = {height < 13 ? height : std::max(std::min(36 * scale.unit, height), textWidth), height};
  const float gap = height < 13 ? height / 9 : std::min(3 * scale.unit + 0.4F, 4.0F);
  box.indexed =
      (!matrix || fields > 1) && height >= 24 && (!array.shape.empty() || fields > 1) && scale.labelScale == 1;
  if (box.indexed && shows == Shows::Now && !matrix && tells_) box.brackets = facts.brackets;
  const float above = (box.indexed ? kIndexHeight : 0) + (box.brackets.empty() ? 0 : kBracketHeight);
  cells.pitch = {cells.box.x + gap, height + gap + above};
  cells.count = cellCount;
  if (matrix) cells.columns = static_cast<uint32_t>(array.shape.back()) * fields;
  if (sliced) cells.rows = static_cast<uint32_t>(array.shape[1]);
  if (shows == Shows::Now && tells_) {
    const auto ghosts = [&](int64_t beyond) {
      return beyond <= 0 ? 0
             : matrix    ? cells.columns * cells.rows
                         : static_cast<uint32_t>(std::min<int64_t>(beyond, kMostGhosts));
    };
    box.ghostsBefore = ghosts(-facts.lowest);
    box.ghostsAfter = ghosts(facts.highest + 1 - cellCount);
    cells.count += box.ghostsBefore + box.ghostsAfter;
  }

  // Narrower cells are better than a second row, and a shared array with a cell for each thread lines up with them.
  const float oneRowPitch = (scale.width + gap) / real(std::max(cells.count, 1U));
  if (!matrix && oneRowPitch < cells.pitch.x && oneRowPitch - gap >= std::max(textWidth, 0.55F * height)) {
    cells.pitch.x = oneRowPitch - 0.01F;
    cells.box.x = cells.pitch.x - gap;
  }
  if (!matrix) cells.columns = rowLengthFor(cells.count, fitting(scale.width + gap, cells.pitch.x), fields);
  if (const Lattice* threads = scale.threads;
      threads != nullptr && !matrix && cells.count == threads->count && threads->box.x >= cells.box.x) {
    cells.box.x = threads->box.x;
    cells.pitch.x = threads->pitch.x;
    cells.columns = threads->columns;
  }
  if (sliced) {
    cells.sliceGap = {height / 2, height / 2 + (height >= 13 ? kIndexHeight - height / 3 : 0)};
    cells.slicesAcross =
        fitting(scale.width + cells.sliceGap.x, real(cells.columns) * cells.pitch.x + cells.sliceGap.x);
  } else {
    cells.rows = std::max(divideRoundingUp(cells.count, cells.columns), 1U);
  }

  describe(box);
  const auto widthOfLabel = [&] {
    return real(box.title.size()) * kTitleLetter + (box.title.empty() ? 0 : 8) + real(box.note.size()) * kNoteLetter;
  };
  // Matrices stand side by side, where a long label would cost the cells their numbers.
  if (matrix && !box.title.empty() && widthOfLabel() * scale.labelScale > cells.size().x) {
    box.note = array.space == Space::Shared ? "" : fmt::format("{}", fmt::join(array.shape, " x "));
  }
  const float labelWidth = widthOfLabel();
  const float labelHeight = kLabelHeight * scale.labelScale;
  cells.origin = {0, labelHeight + above + (sliced && height >= 13 ? 14 : 0)};
  const Point size{std::max(cells.size().x, labelWidth * scale.labelScale), cells.origin.y + cells.size().y};
  box.label = {0, 0, size.x, labelHeight};
  return {std::move(box), size};
}

void ArrayLayout::describe(ArrayBox& box) const {
  const Array& array = *box.array;
  if (box.shows != Shows::Now) {
    const std::string whose =
        box.key.block == kNone ? "" : " of block " + pointText(replay_.launch().grid, box.key.block);
    box.note = box.shows == Shows::Final ? array.name + whose + " at the end" : "expected " + array.name;
    return;
  }
  box.title = array.name;
  const char* space = array.space == Space::Constant ? "constant · " : array.shape.size() < 2 ? "global · " : "";
  box.note = array.space == Space::Shared ? "shared" : space + typeText(array);
  if (replay_.recording().isGuessed(array.dynamic ? "shared" : array.name)) box.note += " (guessed)";
}

}  // namespace warpwalk::ui

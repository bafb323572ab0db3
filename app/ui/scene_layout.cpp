#include "ui/scene_layout.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "trace/text.hpp"
#include "trace/verdict.hpp"
#include "ui/flow.hpp"

namespace warpwalk::ui {
namespace {

using replay::ArrayKey;
using Shows = ArrayBox::Shows;

constexpr float kLabelHeight = 24;
constexpr float kIndexHeight = 17;
constexpr float kBracketHeight = 24;
constexpr float kGap = 22;
/// About the widths of a letter in a title and in a note.
constexpr float kTitleLetter = 10.2F;
constexpr float kNoteLetter = 6.9F;
/// Below this, a thread's tile has no room for its caption.
constexpr float kCaptionedUnit = 0.78F;
constexpr float kOneRowUnit = 0.42F;
constexpr float kSmallestUnit = 0.11F;
constexpr uint32_t kMostGhosts = 8;
constexpr uint32_t kMostBlocks = 256;

uint32_t fitting(float room, float pitch) { return static_cast<uint32_t>(std::max(room / pitch, 1.0F)); }

/// How large things are drawn, and how much is left out.
struct Zoom {
  float unit = 1;
  uint32_t blocks = 0;
  uint32_t mostBoxes = kNone;  ///< For each array.
  bool outputsAbove = false;   ///< Beside the inputs, which leaves more height for matrices.
  float leastBufferUnit = 0;   ///< Buffers need not shrink with a crowded row of blocks.
};

void move(ArrayBox& box, Point by) {
  box.label = box.label.moved(by);
  box.cells.origin = box.cells.origin + by;
}

void move(BlockBox& box, Point by) {
  for (Rect* rect : {&box.frame, &box.label, &box.gate}) *rect = rect->moved(by);
  box.threads.origin = box.threads.origin + by;
}

/// What the recording says about an array's box, whatever the zoom.
struct ArrayFacts {
  size_t longestValue = 1;
  int64_t lowest = 0;
  int64_t highest = 0;
  std::vector<PassBracket> brackets;
};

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

class Arranger {
 public:
  Arranger(const replay::Replay& replay, Point room, bool simple, SceneLayout& layout)
      : replay_(replay),
        recording_(replay.recording()),
        launch_(replay.launch()),
        room_(room),
        simple_(simple),
        layout_(layout) {}

  /// Tries ever smaller pictures, and keeps the first that fits.
  void arrange() {
    const uint32_t all = std::min(size32(replay_.record().keptBlocks), kMostBlocks);
    const float largest = simple_ ? 1.7F : 1.35F;
    const auto unitAt = [&](int notch) { return largest * std::pow(0.96F, static_cast<float>(notch)); };
    // Arrows are clearest when they cross no other block, so a single row is worth some size.
    for (int notch = 0; unitAt(notch) >= kOneRowUnit && all > 0 && launch_.grid.y == 1; ++notch) {
      if (place({unitAt(notch), all, kNone, false, std::min(0.95F, 1.8F * unitAt(notch))}, 0) &&
          layout_.blocks.front().frame.y == layout_.blocks.back().frame.y) {
        return spread();
      }
    }
    for (int notch = 0; unitAt(notch) > kSmallestUnit; ++notch) {
      if (place({unitAt(notch), all}, 0)) return spread();
      if (launch_.block.rank() > 1 && unitAt(notch) < kCaptionedUnit && place({unitAt(notch), all, kNone, true}, 0)) {
        return spread();
      }
    }
    for (Zoom zoom{kSmallestUnit, all, 1 << 14}; zoom.mostBoxes >= 256; zoom.mostBoxes /= 2) {
      for (zoom.blocks = all; zoom.blocks > 4 && zoom.blocks > all / (65536 / zoom.mostBoxes) / 4; zoom.blocks /= 2) {
        if (place(zoom, 0)) return spread();
      }
      if (place(zoom, 0)) return spread();
    }
  }

 private:
  /// Gives spare height to the arrows.
  void spread() { place(zoom_, std::min((room_.y - layout_.size.y) / 3, 45.0F)); }

  const ArrayFacts& factsOf(ArrayKey key) {
    const auto [entry, added] = facts_.try_emplace(key.range);
    ArrayFacts& facts = entry->second;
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
      for (const MemoryImage& image : recording_.memory) measure(image[key.range / kRangesPerIndex].cell(array, cell));
    }
    facts.brackets = bracketsOf(replay_, replay_.memory().touchesOf(key));
    return facts;
  }

  /// At the origin. Returns its size too.
  std::pair<ArrayBox, Point> arrayBox(ArrayKey key, Shows shows, float width) {
    const Array& array = *replay_.map().arrayInRange(key.range);
    const ArrayFacts& facts = factsOf(key);
    const auto fields = static_cast<uint32_t>(array.element.fields.size());
    const auto cellCount = static_cast<uint32_t>(array.cellCount());
    ArrayBox box{key, &array, shows};
    const bool matrix = array.shape.size() >= 2 && cellCount > 0 && array.shape.back() > 1;
    if (matrix) box.rowLength = static_cast<uint32_t>(array.shape.back()) * fields;
    while (cellCount / (matrix ? box.bin * box.bin : box.bin) > zoom_.mostBoxes) box.bin *= 2;

    Lattice& cells = box.cells;
    const float unit = key.block == kNone ? std::max(zoom_.unit, zoom_.leastBufferUnit) : zoom_.unit;
    const float height = std::max((matrix ? 38 : 42) * unit, 3.0F);
    const float textWidth = real(std::min<size_t>(facts.longestValue, 7)) * std::clamp(11 * unit, 7.0F, 12.0F) + 7;
    cells.box = {height < 13 ? height : std::max(std::min(36 * unit, height), textWidth), height};
    const float gap = height < 8 ? 1 : std::min(3 * unit + 0.4F, 4.0F);
    box.indexed = !matrix && height >= 24 && !array.shape.empty();
    if (box.indexed && shows == Shows::Now) box.brackets = facts.brackets;
    const float above = (box.indexed ? kIndexHeight : 0) + (box.brackets.empty() ? 0 : kBracketHeight);
    cells.pitch = {cells.box.x + gap, height + gap + above};

    if (matrix) {
      cells.columns = divideRoundingUp(box.rowLength, box.bin);
      cells.count = cells.columns * divideRoundingUp(cellCount / box.rowLength, box.bin);
    } else {
      cells.count = divideRoundingUp(cellCount, box.bin);
    }
    if (shows == Shows::Now) {
      const auto ghosts = [&](int64_t beyond) {
        return beyond <= 0 ? 0 : matrix ? cells.columns : static_cast<uint32_t>(std::min<int64_t>(beyond, kMostGhosts));
      };
      box.ghostsBefore = ghosts(-facts.lowest);
      box.ghostsAfter =
          ghosts(replay_.memory().touchesOf(key).empty() && facts.highest == 0 ? 0 : facts.highest + 1 - cellCount);
      cells.count += box.ghostsBefore + box.ghostsAfter;
    }
    // Narrower cells are better than a second row, and a shared array with a cell for each thread lines up with them.
    const float oneRowPitch = (width + gap) / real(std::max(cells.count, 1U));
    if (!matrix && oneRowPitch < cells.pitch.x && oneRowPitch - gap >= std::max(textWidth, 0.55F * height)) {
      cells.pitch.x = oneRowPitch - 0.01F;
      cells.box.x = cells.pitch.x - gap;
    }
    if (const Lattice threads = threadLattice(room_.x); key.block != kNone && !matrix && cells.count == threads.count &&
                                                        threads.rows == 1 && threads.box.x >= cells.box.x) {
      cells.box.x = threads.box.x;
      cells.pitch.x = threads.pitch.x;
      width += cells.pitch.x;
    }
    if (!matrix) cells.columns = rowLengthFor(cells.count, fitting(width + gap, cells.pitch.x), fields);
    cells.rows = std::max(divideRoundingUp(cells.count, cells.columns), 1U);
    if (array.shape.size() == 3 && matrix && box.bin == 1 && cells.count == cellCount) {
      cells.rows = static_cast<uint32_t>(array.shape[1]);
      cells.slicesAcross =
          fitting(width + Lattice::kSliceGap, real(cells.columns) * cells.pitch.x + Lattice::kSliceGap);
    }

    describe(box);
    box.label = {
        0, 0, real(box.title.size()) * kTitleLetter + (box.title.empty() ? 0 : 8) + real(box.note.size()) * kNoteLetter,
        kLabelHeight};
    cells.origin = {0, kLabelHeight + above};
    const Point size{std::max(cells.size().x, box.label.width), cells.origin.y + cells.size().y};
    box.label.width = size.x;
    return {std::move(box), size};
  }

  /// One row if it fits, and otherwise a round number of elements.
  static uint32_t rowLengthFor(uint32_t count, uint32_t most, uint32_t fields) {
    if (count <= most) return std::max(count, 1U);
    if (most < fields) return most;
    const uint32_t elements = most / fields;
    return fields * (elements >= 32 ? elements / 32 * 32 : elements >= 8 ? elements / 8 * 8 : std::bit_floor(elements));
  }

  void describe(ArrayBox& box) const {
    const Array& array = *box.array;
    if (box.shows != Shows::Now) {
      box.note = box.shows == Shows::Final ? array.name + " at the end" : "expected " + array.name;
      return;
    }
    box.title = array.name;
    box.note = array.space == Space::Shared ? "shared"
                                            : (array.space == Space::Constant ? "constant · "
                                               : box.rowLength == 0           ? "global · "
                                                                              : "") +
                                                  typeText(array);
    if (recording_.isGuessed(array.dynamic ? "shared" : array.name)) box.note += " (guessed)";
    if (box.bin > 1) {
      box.note += box.rowLength != 0 ? fmt::format(" · {0} x {0} in a square", box.bin)
                                     : fmt::format(" · {} in a square", box.bin);
    }
  }

  void addArray(Flow& flow, ArrayKey key, Shows shows, float width) {
    auto [box, size] = arrayBox(key, shows, width);
    flow.add(size,
             [this, index = append(layout_.arrays, std::move(box))](Point by) { move(layout_.arrays[index], by); });
  }

  /// Finishes a flow whose arrays begin at `first`, and puts it below what is there.
  void stack(Flow& flow, size_t firstArray, size_t firstBlock, float gapBefore) {
    const Point size = flow.finish();
    if (size.y == 0) return;
    const Point by{0, layout_.size.y + (layout_.size.y > 0 ? gapBefore : 0)};
    for (size_t i = firstArray; i < layout_.arrays.size(); ++i) move(layout_.arrays[i], by);
    for (size_t i = firstBlock; i < layout_.blocks.size(); ++i) move(layout_.blocks[i], by);
    for (std::optional<Rect>* rect : pending_) *rect = (*rect)->moved(by);
    pending_.clear();
    layout_.size = {std::max(layout_.size.x, size.x), by.y + size.y};
  }

  void addRect(Flow& flow, std::optional<Rect>& rect, Point size) {
    rect = Rect{0, 0, size.x, size.y};
    pending_.push_back(&rect);
    flow.add(size, [&rect](Point by) { rect = rect->moved(by); });
  }

  [[nodiscard]] bool isOutput(uint32_t buffer) const {
    const auto touches = replay_.memory().touchesOf(keyOf(buffer));
    const auto [known, added] = written_.try_emplace(buffer);
    if (added) {
      known->second =
          std::ranges::any_of(touches, [](const replay::Touch& touch) { return touch.kind != AccessKind::Read; });
    }
    return known->second || (recording_.roles[buffer].output && touches.empty());
  }

  [[nodiscard]] ArrayKey keyOf(uint32_t buffer) const { return ArrayKey::of(recording_.buffers[buffer].space, buffer); }

  void addBuffers(Flow& flow, bool outputs) {
    for (uint32_t i = 0; i < recording_.buffers.size(); ++i) {
      const Array& buffer = recording_.buffers[i];
      const bool used = launch_.takes(i) || launch_.program.mentions(baseOf(buffer.space, i));
      if (buffer.hidden || !used || isOutput(i) != outputs) continue;
      addArray(flow, keyOf(i), Shows::Now, room_.x);
      if (!outputs || replay_.record().refused) continue;
      // A copy is of no use where its numbers cannot be read.
      const bool readable = layout_.arrays.back().cells.box.y >= 13;
      const bool isLast = replay_.launchIndex() + 1 == recording_.launches.size();
      const bool expected = readable && isLast && recording_.roles[i].expected;
      // Beside an expected copy, the final one is kept only where it costs no height.
      const bool small = buffer.cellCount() <= (expected ? 8 : 32);
      if (!simple_ && readable && (small || (!expected && buffer.shape.size() == 2))) {
        addArray(flow, keyOf(i), Shows::Final, room_.x);
      }
      if (expected) addArray(flow, keyOf(i), Shows::Expected, room_.x);
      if (isLast && recording_.total && recording_.total->buffer == i) addRect(flow, layout_.total, {290, 82});
    }
  }

  [[nodiscard]] Lattice threadLattice(float width) const {
    const float unit = zoom_.unit;
    const Dim3 block = launch_.block;
    Lattice threads{.count = launch_.threadsPerBlock()};
    // Too small for captions, a tile may as well be as small as a cell.
    threads.box = unit >= kCaptionedUnit
                      ? Point{70 * unit, 74 * unit}
                      : Point{std::max((block.rank() > 1 ? 48 : 44) * unit, 3.0F), std::max(40 * unit, 3.0F)};
    const float gap = threads.box.y < 8 ? 1 : std::min(threads.box.y / 9, 9.0F);
    threads.pitch = threads.box + Point{gap, gap};
    threads.columns = block.rank() > 1
                          ? block.x
                          : rowLengthFor(block.x, std::min(fitting(width + gap, threads.pitch.x), kWarpSize), 1);
    threads.rows = block.rank() > 1 ? block.y : divideRoundingUp(block.x, threads.columns);
    threads.slicesAcross = block.z;
    return threads;
  }

  void addBlock(Flow& flow, uint32_t block) {
    const float padding = std::clamp(16 * zoom_.unit, 4.0F, 18.0F);
    const size_t firstArray = layout_.arrays.size();
    BlockBox box{.block = block, .threads = threadLattice(room_.x - 2 * padding)};
    const Point threads = box.threads.size();
    const bool beside = launch_.block.rank() > 1;
    const float gateHeight = replay_.timeline().barrierSteps().empty() ? 0 : zoom_.unit >= kCaptionedUnit ? 26 : 8;
    const float arrayRoom = beside ? room_.x / real(std::min(launch_.grid.x, 2U)) - threads.x - 4 * padding
                                   : std::min(std::max(threads.x * 1.35F, 330 * zoom_.unit), room_.x - 2 * padding);

    Flow shared(arrayRoom, padding);
    shared.centres = false;
    for (uint32_t i = 0; i < launch_.program.sharedArrays.size(); ++i) {
      addArray(shared, ArrayKey::of(Space::Shared, i, block), Shows::Now, arrayRoom);
    }
    const Point arrays = shared.finish();
    const bool hasArrays = arrays.y > 0;
    box.threads.origin = {padding, padding + (beside && hasArrays ? kLabelHeight : 0)};
    box.gate = {padding, box.threads.origin.y + threads.y, threads.x, gateHeight};
    const Point arrayOrigin = beside ? Point{threads.x + 2 * padding, padding}
                                     : Point{padding, box.gate.bottom() + (gateHeight > 0 ? 0 : padding)};
    const float labelWidth = real(6 + pointText(launch_.grid, launch_.blockCount() - 1).size()) * 8.4F;
    const float right = std::max({padding + threads.x, hasArrays ? arrayOrigin.x + arrays.x : 0, padding + labelWidth});
    const float bottom = std::max(box.gate.bottom(), hasArrays ? arrayOrigin.y + arrays.y : 0);
    box.label = {padding, bottom + padding / 4, right - padding, 22};
    box.frame = {0, 0, right + padding, box.label.bottom() + padding / 4};

    const Point size{box.frame.width, box.frame.height};
    flow.add(size, [=, this, index = append(layout_.blocks, box), lastArray = layout_.arrays.size()](Point by) {
      move(layout_.blocks[index], by);
      for (size_t i = firstArray; i < lastArray; ++i) move(layout_.arrays[i], by + arrayOrigin);
    });
  }

  void addBlocks(float gapBefore) {
    const size_t firstArray = layout_.arrays.size();
    const std::vector<uint32_t>& kept = replay_.record().keptBlocks;
    const bool all = zoom_.blocks == launch_.grid.volume() && zoom_.blocks > 0;
    // A row is a row of the grid, or in three dimensions a whole slice.
    const uint32_t across = launch_.grid.x * (launch_.grid.z > 1 ? launch_.grid.y : 1);
    Flow flow(room_.x, std::clamp(36 * zoom_.unit, 12.0F, 40.0F), all && launch_.grid.rank() > 1 ? across : kNone);
    // The last blocks are where the edge cases are.
    const uint32_t fromEnd = zoom_.blocks < kept.size() ? zoom_.blocks / 4 : 0;
    for (uint32_t i = 0; i < zoom_.blocks; ++i) {
      addBlock(flow, kept[i < zoom_.blocks - fromEnd ? i : kept.size() - (zoom_.blocks - i)]);
    }
    if (!all) addRect(flow, layout_.blockNote, {room_.x, kept.empty() ? 70 : kLabelHeight});
    stack(flow, firstArray, 0, gapBefore);
  }

  bool place(Zoom zoom, float extraGap) {
    zoom_ = zoom;
    layout_.arrays.clear();
    layout_.blocks.clear();
    layout_.total = layout_.blockNote = std::nullopt;
    layout_.size = {};
    const float gap = std::clamp(44 * std::max(zoom.unit, zoom.leastBufferUnit), 14.0F, 60.0F) + extraGap;
    Flow above(room_.x, kGap);
    addBuffers(above, false);
    if (zoom.outputsAbove) addBuffers(above, true);
    stack(above, 0, 0, 0);
    addBlocks(gap);
    const size_t firstOutput = layout_.arrays.size();
    Flow below(room_.x, kGap, simple_ ? 1 : kNone);
    if (!zoom.outputsAbove) addBuffers(below, true);
    stack(below, firstOutput, layout_.blocks.size(), gap * (simple_ ? 1 : 0.6F));
    return layout_.size.x <= room_.x && layout_.size.y <= room_.y;
  }

  const replay::Replay& replay_;
  const Recording& recording_;
  const Launch& launch_;
  Point room_;
  bool simple_;
  SceneLayout& layout_;
  Zoom zoom_;
  std::map<uint32_t, ArrayFacts> facts_;
  mutable std::map<uint32_t, bool> written_;
  std::vector<std::optional<Rect>*> pending_;
};

}  // namespace

SceneLayout::SceneLayout(const replay::Replay& replay, Point room, bool simple) {
  Arranger(replay, room, simple, *this).arrange();
}

const ArrayBox* SceneLayout::boxOf(ArrayKey key) const {
  const auto found = std::ranges::find(arrays, key, &ArrayBox::key);
  return found == arrays.end() ? nullptr : &*found;
}

const BlockBox* SceneLayout::boxOf(uint32_t block) const {
  const auto found = std::ranges::find(blocks, block, &BlockBox::block);
  return found == blocks.end() ? nullptr : &*found;
}

}  // namespace warpwalk::ui

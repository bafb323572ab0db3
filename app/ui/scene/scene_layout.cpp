#include "ui/scene/scene_layout.hpp"

#include <cmath>

#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "ui/scene/array_layout.hpp"
#include "ui/scene/image_layout.hpp"
#include "ui/widgets/flow.hpp"

namespace warpwalk::ui {
namespace {

using replay::ArrayKey;
using Shows = ArrayBox::Shows;

/// A linked list would otherwise fill the picture with its nodes.
constexpr size_t kMostLinkedBuffers = 16;

constexpr float kGap = 22;

// A unit is a scale for cells and tiles, where 1 is their usual size.
/// Buffers that are drawn larger than the threads grow no further than this.
constexpr float kLargestBufferUnit = 0.95F;
/// Below this, it is better to leave out or move the outputs' copies than to shrink further.
constexpr float kComfortableUnit = 0.9F;
/// Below this, a thread's tile has no room for its caption.
constexpr float kCaptionedUnit = 0.78F;
/// The picture shrinks no further than this in order to keep all threads in one row.
constexpr float kOneRowUnit = 0.42F;
/// Below this no number can be read, so the blocks and each buffer get sizes of their own.
constexpr float kCommonUnit = 0.3F;
constexpr float kTiniestUnit = 1e-4F;
/// The search for a size that fits multiplies it by this in each attempt.
constexpr float kShrinkFactor = 0.96F;

/// The threads of a block larger than this may wrap, even when the blocks stand in one row.
constexpr uint32_t kMostThreadsInOneRow = 16;
/// About the distance between two cells or tiles at a unit of 1, for estimates of their area.
constexpr float kUsualPitch = 46;

/// Which copies stand beside an output, to show its final and its expected values.
enum class Copies : uint8_t {
  None,
  Expected,  ///< An output that has an expected copy gets no final one.
  All,
};

/// The choices that make up one attempt at a layout.
struct Sizes {
  float unit = 1;
  bool outputsAbove = false;  ///< The outputs stand beside the inputs, which leaves more height for matrices.
  float leastBufferUnit = 0;  ///< Buffers need not shrink with a crowded row of blocks.
  float bufferArea = 0;       ///< If not 0, each buffer gets the unit at which it covers about this area.
  Copies copies = Copies::All;
  bool narrowTiles = false;

  [[nodiscard]] float bufferUnit() const { return std::max(unit, leastBufferUnit); }
  [[nodiscard]] bool sizesBuffersByArea() const { return bufferArea != 0; }
};

/// Calls `fits` with ever smaller sizes until it returns true. Returns false if no size down to `smallest` fits.
template <class Fits>
bool shrinkUntil(float largest, float smallest, Fits fits) {
  for (int attempt = 0;; ++attempt) {
    const float size = largest * std::pow(kShrinkFactor, static_cast<float>(attempt));
    if (size < smallest) return false;
    if (fits(size)) return true;
  }
}

/// Searches for the largest layout that fits the room. Each call of `place` fills the SceneLayout anew, so it ends up
/// with the last attempt.
class Arranger {
 public:
  Arranger(const replay::Replay& replay, Point room, SceneLayout::Detail detail, const std::set<std::string>& hidden,
           SceneLayout& layout)
      : replay_(replay),
        recording_(replay.recording()),
        launch_(replay.launch()),
        room_(room),
        simple_(detail == SceneLayout::Detail::Simple),
        showsResults_(detail != SceneLayout::Detail::NoResults),
        hidden_(hidden),
        layout_(layout),
        arrays_(replay, showsResults_) {
    findInputsAndOutputs();
  }

  void arrange() {
    if (!fitInOneRow() && !fitWithCommonUnit()) fitByArea();

    // Spare height goes to the arrows first, and then a third of what is left goes above the picture.
    const float extraGap = std::clamp((room_.y - size_.y) / 3, 0.0F, 45.0F);
    place(sizes_, extraGap);
    place(sizes_, extraGap, std::max(room_.y - size_.y, 0.0F) / 3);
  }

  /// Gives most of the room to the images: inputs on the left, and outputs on the right. The rest goes between them.
  void arrangeBetween(const replay::Images& images) {
    const auto takeImages = [&](std::vector<uint32_t>& buffers) {
      replay::Images taken;
      for (const uint32_t buffer : buffers) {
        if (images.contains(buffer)) taken[buffer] = images.at(buffer);
      }
      std::erase_if(buffers, [&](uint32_t buffer) { return images.contains(buffer); });
      return taken;
    };
    const replay::Images left = takeImages(inputs_);
    const replay::Images right = takeImages(outputs_);
    if (left.empty() && right.empty()) return arrange();

    // A note about the blocks needs the whole width.
    Rect middle{0, 0, room_.x, room_.y};
    const bool hasNote = replay_.record().keptBlocks.size() != launch_.blockCount();
    const Rect note = middle.takeBottom(hasNote ? kLabelHeight : 0);
    const bool hasMore = !inputs_.empty() || !outputs_.empty() || !launch_.program.sharedArrays.empty();
    const float share = left.empty() || right.empty() ? 0.6F : hasMore ? 0.36F : 0.41F;
    const Rect leftRoom = left.empty() ? Rect{} : middle.takeLeft(room_.x * share, kGap);
    const Rect rightRoom = right.empty() ? Rect{} : middle.takeRight(room_.x * share, kGap);

    // The blocks get a heading, for which there must be room above them.
    middle.takeTop(kLabelHeight);
    leastGap_ = kLabelHeight + 4;
    room_ = {middle.width, middle.height};
    hasOutputElsewhere_ = hasOutputElsewhere_ || !right.empty();
    arrange();
    const Lens shift{.offset = middle.corner()};
    for (ArrayBox& box : layout_.arrays) box = box.through(shift);
    layout_.blocks = layout_.blocks.through(shift);
    if (layout_.total) layout_.total = shift(*layout_.total);
    if (layout_.blockNote) layout_.blockNote = note;

    addImages(layout_, replay_, left, leftRoom, showsResults_);
    addImages(layout_, replay_, right, rightRoom, showsResults_);
  }

 private:
  [[nodiscard]] float largestUnit() const { return simple_ ? 1.7F : 1.35F; }
  [[nodiscard]] bool hasFlatBlocks() const { return launch_.block.rank() == 1; }

  void findInputsAndOutputs() {
    for (uint32_t i = 0; i < replay_.buffers().size(); ++i) {
      const Array& buffer = replay_.buffers()[i];
      if (buffer.hidden) continue;

      // A buffer that the kernel can reach only through a pointer in memory is drawn only if it is accessed.
      const auto touches = replay_.memory().touchesOf(ArrayKey::of(buffer.space, i));
      const bool named = launch_.takes(buffer, i) || launch_.program.mentions(baseOf(buffer.space, i));
      if (!named && (touches.empty() || inputs_.size() + outputs_.size() >= kMostLinkedBuffers)) continue;

      const bool written =
          std::ranges::any_of(touches, [](const auto& touch) { return touch.kind != AccessKind::Read; });
      const bool isOutput = written || (recording_.roleOf(i).output && touches.empty());
      if (hidden_.contains(buffer.name)) {
        hasOutputElsewhere_ = hasOutputElsewhere_ || isOutput;
      } else if (isOutput) {
        outputs_.push_back(i);
      } else {
        inputs_.push_back(i);
      }
    }
  }

  /// Tries to put all threads in one row. Arrows are clearest when they cross no other thread, which is worth some
  /// size.
  bool fitInOneRow() {
    if (launch_.grid.rank() != 1 || !hasFlatBlocks() || replay_.record().refused) return false;

    const auto fitsInOneRow = [&](const Sizes& sizes) {
      if (!place(sizes) || layout_.blocks.rows != 1) return false;
      return layout_.block.threads.rows == 1 || launch_.block.x > kMostThreadsInOneRow;
    };
    return shrinkUntil(largestUnit(), kOneRowUnit, [&](float unit) {
      const Sizes plain{.unit = unit, .leastBufferUnit = std::min(kLargestBufferUnit, 1.8F * unit)};
      if (fitsInOneRow(plain)) return true;

      Sizes fewerCopies = plain;
      fewerCopies.copies = Copies::Expected;
      if (unit < kComfortableUnit && fitsInOneRow(fewerCopies)) return true;

      // Narrow tiles are tried from the last size at which they still have their captions.
      Sizes narrow = plain;
      narrow.narrowTiles = unit < kCaptionedUnit / kShrinkFactor;
      return fitsInOneRow(narrow);
    });
  }

  /// Tries one unit for the threads and the buffers, at which their numbers can be read.
  bool fitWithCommonUnit() {
    const bool fits = shrinkUntil(largestUnit(), kCommonUnit, [&](float unit) {
      if (place({.unit = unit})) return true;
      if (hasFlatBlocks() || unit >= kComfortableUnit) return false;
      return place({.unit = unit, .outputsAbove = true}) ||
             place({.unit = unit, .outputsAbove = true, .copies = Copies::None});
    });
    if (!fits) return false;

    // Small buffers need not be as small as the threads of a large block.
    const Sizes common = sizes_;
    const bool buffersGrew = shrinkUntil(kLargestBufferUnit, common.unit, [&](float unit) {
      Sizes grown = common;
      grown.leastBufferUnit = unit;
      return place(grown);
    });
    if (!buffersGrew) place(common);
    return true;
  }

  /// Fits a launch of any size, with a unit for the blocks and another for each buffer.
  void fitByArea() {
    const auto fits = [&](float unit, float area) {
      return place({.unit = unit, .outputsAbove = !hasFlatBlocks(), .bufferArea = area});
    };
    const float wholeArea = room_.x * room_.y;

    // First the buffers get a little over half of the height at most.
    shrinkUntil(wholeArea, 1, [&](float area) { return fits(kTiniestUnit, area) && size_.y <= room_.y * 0.58F; });
    // Then the blocks get what they can use of the rest.
    const float firstArea = sizes_.bufferArea;
    shrinkUntil(1, kTiniestUnit, [&](float unit) { return fits(unit, firstArea); });
    // Then the buffers grow into what is left.
    const float blocksUnit = sizes_.unit;
    shrinkUntil(wholeArea, 1, [&](float area) { return fits(blocksUnit, area); });
  }

  [[nodiscard]] float unitFor(const Array& array) const {
    if (!sizes_.sizesBuffersByArea()) return sizes_.bufferUnit();

    const float byArea = std::sqrt(sizes_.bufferArea / real(array.cellCount() + 1)) / kUsualPitch;
    const float unit = std::min(byArea, kComfortableUnit);
    if (array.shape.size() != 2) return unit;
    // A long, thin matrix must not hold the others back, so its sides are limited too.
    return std::min({unit, room_.y / real(array.shape[0] + 1) / 100, room_.x / real(array.shape[1] + 1) / 60});
  }

  void addArray(Flow& flow, ArrayKey key, Shows shows) {
    const Array& array = *replay_.map().arrayInRange(key.range);
    auto [box, size] = arrays_.boxOf(key, shows, {.unit = unitFor(array), .width = room_.x});
    flow.add(size, [this, index = append(layout_.arrays, std::move(box))](Point by) {
      layout_.arrays[index] = layout_.arrays[index].through({.offset = by + Point{0, top_}});
    });
  }

  [[nodiscard]] ArrayKey keyOfBuffer(uint32_t index) const {
    return ArrayKey::of(replay_.buffers()[index].space, index);
  }

  /// Whether an output is small enough for a copy with its final values.
  [[nodiscard]] bool hasRoomForFinalCopy(const Array& buffer, bool hasExpectedCopy) const {
    if (!hasExpectedCopy) return buffer.cellCount() <= 32 || buffer.shape.size() == 2;
    // Beside an expected copy, the final one is kept only where it costs no height.
    return buffer.cellCount() <= (sizes_.copies == Copies::All ? 8 : 0);
  }

  /// Adds an output, and after it its copies and its total.
  void addOutput(Flow& flow, uint32_t index) {
    const ArrayKey key = keyOfBuffer(index);
    addArray(flow, key, Shows::Now);
    if (replay_.record().refused || !showsResults_) return;

    // A copy is of no use where its numbers cannot be read.
    const bool isLastLaunch = replay_.launchIndex() + 1 == recording_.launches.size();
    if (layout_.arrays.back().cells.box.y >= kLeastNumberedHeight && sizes_.copies != Copies::None) {
      const bool hasExpectedCopy = isLastLaunch && recording_.roleOf(index).expected;
      if (!simple_ && hasRoomForFinalCopy(replay_.buffers()[index], hasExpectedCopy)) addArray(flow, key, Shows::Final);
      if (hasExpectedCopy) addArray(flow, key, Shows::Expected);
    }

    if (isLastLaunch && recording_.total() != nullptr && recording_.total()->buffer == index) {
      flow.add(kTotalSize, [this](Point by) { layout_.total = Rect{by.x, by.y + top_, kTotalSize.x, kTotalSize.y}; });
    }
  }

  void addOutputs(Flow& flow) {
    for (const uint32_t index : outputs_) addOutput(flow, index);

    // With no other result, what the first block leaves in shared memory is the kernel's result.
    const std::vector<uint32_t>& kept = replay_.record().keptBlocks;
    if (!outputs_.empty() || hasOutputElsewhere_ || kept.empty() || !showsResults_) return;
    for (uint32_t i = 0; i < launch_.program.sharedArrays.size(); ++i) {
      if (hidden_.contains(launch_.program.sharedArrays[i].name)) continue;
      addArray(flow, ArrayKey::of(Space::Shared, i, kept[0]), Shows::Final);
    }
  }

  [[nodiscard]] Point tileSize() const {
    const float unit = sizes_.unit;
    if (unit >= kCaptionedUnit) return Point{sizes_.narrowTiles ? 56.0F : 70.0F, 74} * unit;
    // A tile that is too small for a caption may as well be as small as a cell.
    if (unit >= kCommonUnit) return Point{hasFlatBlocks() ? 44.0F : 48.0F, 40} * unit;
    return Point{42, 42} * unit;
  }

  /// Returns the lattice of one block's threads. A one-dimensional block wraps to fit the width, after a warp at the
  /// latest.
  [[nodiscard]] Lattice threadLattice(float width) const {
    const Dim3 block = launch_.block;
    Lattice threads{.box = tileSize(), .count = launch_.threadsPerBlock()};
    const float gap = std::min(threads.box.y / (sizes_.narrowTiles ? 16 : 9), 9.0F);
    threads.pitch = threads.box + Point{gap, gap};
    threads.slicesAcross = std::min(block.z, 4U);
    threads.sliceGap = threads.box * 0.4F;

    if (hasFlatBlocks()) {
      threads.columns = rowLengthFor(block.x, std::min(fitting(width + gap, threads.pitch.x), kWarpSize));
      threads.rows = divideRoundingUp(block.x, threads.columns);
    } else {
      threads.columns = block.x;
      threads.rows = block.y;
    }
    return threads;
  }

  /// Returns the scale of the labels in a block. They shrink with it only in a launch that is fitted by area.
  [[nodiscard]] float blockLabelScale() const {
    if (!sizes_.sizesBuffersByArea()) return 1;
    const float side = std::sqrt(real(launch_.threadsPerBlock())) * kUsualPitch * sizes_.unit;
    return std::min(std::max(side / 110, sizes_.unit), 1.0F);
  }

  [[nodiscard]] float gateHeight(float labelScale) const {
    if (replay_.timeline().barrierSteps().empty()) return 0;
    return sizes_.unit >= kCaptionedUnit ? 26 : 8 * labelScale;
  }

  /// Whether a block's shared arrays stand to the right of its threads, and not below them.
  [[nodiscard]] bool sharedArraysStandBeside() const {
    return !hasFlatBlocks() || (launch_.block.x > 4 * kWarpSize && launch_.blockCount() == 1);
  }

  /// Returns the width that a block's shared arrays may take.
  [[nodiscard]] float widthForSharedArrays(float threadsWidth, float padding) const {
    if (!sharedArraysStandBeside()) {
      return std::min(std::max(threadsWidth * 1.35F, 330 * sizes_.unit), room_.x - 2 * padding);
    }

    // Two blocks should fit side by side.
    const float spare = room_.x / real(std::min(launch_.grid.x, 2U)) - threadsWidth - 4 * padding;
    return sizes_.sizesBuffersByArea() ? std::min(spare, 2.4F * threadsWidth) : spare;
  }

  /// Lays out the shared arrays from the origin, and returns their size.
  Point addSharedArrays(float padding, float labelScale) {
    BlockBox& box = layout_.block;
    const ArrayScale scale{.unit = sizes_.unit,
                           .width = widthForSharedArrays(box.threads.size().x, padding),
                           .labelScale = labelScale,
                           .threads = hasFlatBlocks() ? &box.threads : nullptr};
    Flow flow(scale.width, padding);
    flow.centres = false;
    for (uint32_t i = 0; i < launch_.program.sharedArrays.size(); ++i) {
      if (hidden_.contains(launch_.program.sharedArrays[i].name)) continue;
      auto [array, size] = arrays_.boxOf(ArrayKey::of(Space::Shared, i, 0), Shows::Now, scale);
      flow.add(size, [&box, index = append(box.shared, std::move(array))](Point by) {
        box.shared[index] = box.shared[index].through({.offset = by});
      });
    }
    return flow.finish();
  }

  /// Lays out the inside of a block, and returns the block's size.
  Point shapeBlock() {
    layout_.block = {};
    BlockBox& box = layout_.block;
    const float labelScale = blockLabelScale();
    const float padding = std::max(5 * labelScale, std::min(16 * sizes_.unit, 18.0F));
    box.threads = threadLattice(room_.x - 2 * padding);
    const Point threads = box.threads.size();
    const Point arrays = addSharedArrays(padding, labelScale);
    const bool hasArrays = arrays.y > 0;
    const bool beside = sharedArraysStandBeside();

    // The threads leave room above for their slices' labels, or begin level with the cells of the arrays beside them.
    const float sliceLabelHeight = launch_.block.z > 1 && sizes_.unit >= kCommonUnit ? 12 : 0;
    box.threads.origin = {padding, padding + (beside && hasArrays ? kLabelHeight * labelScale : sliceLabelHeight)};
    box.gate = {padding, box.threads.origin.y + threads.y, threads.x, gateHeight(labelScale)};

    const Point rightOfThreads{threads.x + 2 * padding, padding};
    const Point belowGate{padding, box.gate.bottom() + (box.gate.height > 0 ? 0 : padding)};
    const Point arraysOrigin = beside ? rightOfThreads : belowGate;
    for (ArrayBox& array : box.shared) array = array.through({.offset = arraysOrigin});
    const Point arraysEnd = hasArrays ? arraysOrigin + arrays : Point{};

    // The label goes below all that, and the block is wide enough for the longest label.
    const std::string longestLabel = "block " + pointText(launch_.grid, launch_.blockCount() - 1);
    const float labelWidth = real(longestLabel.size()) * 8 * labelScale;
    const float right = std::max({padding + threads.x, arraysEnd.x, padding + labelWidth});
    const float bottom = std::max(box.gate.bottom(), arraysEnd.y);
    box.label = {padding, bottom + padding / 4, right - padding, 22 * labelScale};
    return {right + padding, box.label.bottom() + padding / 4};
  }

  /// Returns the lattice of all blocks, centred in the room.
  [[nodiscard]] Lattice blockLattice(Point blockSize) const {
    const Dim3 grid = launch_.grid;
    const float gap = std::min(std::clamp(36 * sizes_.unit, 12.0F, 40.0F), blockSize.y / 6);
    Lattice blocks{.box = blockSize, .count = launch_.blockCount()};
    blocks.pitch = blockSize + Point{gap, std::max(gap / 2, std::min(gap, 6.0F))};

    if (grid.rank() > 1) {
      blocks.columns = grid.x;
      blocks.rows = grid.y;
    } else {
      // A one-dimensional grid wraps into as few rows as it can, of about equal length.
      const uint32_t fewestRows = divideRoundingUp(grid.x, fitting(room_.x + gap, blocks.pitch.x));
      blocks.columns = divideRoundingUp(grid.x, fewestRows);
      blocks.rows = divideRoundingUp(grid.x, blocks.columns);
    }

    blocks.sliceGap = {2 * gap, 1.5F * gap};
    blocks.slicesAcross = fitting(room_.x + 3 * gap, real(grid.x) * blocks.pitch.x + 2 * gap);
    blocks.origin = {(room_.x - blocks.size().x) / 2, top_};
    return blocks;
  }

  /// Adds the blocks, with room for a note below them unless all were recorded. Returns the size of both.
  Point addBlocks() {
    const LaunchRecord& record = replay_.record();
    layout_.blocks = record.refused ? Lattice{} : blockLattice(shapeBlock());
    const Point size = layout_.blocks.size();
    if (!record.refused && record.keptBlocks.size() == layout_.blocks.count) return size;

    layout_.blockNote = {0, top_ + size.y, room_.x, record.refused ? 70 : kLabelHeight};
    return size + Point{0, layout_.blockNote->height};
  }

  /// Moves down past a part that has just been placed, unless it is empty.
  void moveBelow(Point partSize, float gapAfter) {
    if (partSize.y == 0) return;
    size_ = {std::max(size_.x, partSize.x), top_ + partSize.y};
    top_ = size_.y + gapAfter;
  }

  /// Lays out the whole picture with these sizes, and returns whether it fits the room.
  bool place(Sizes sizes, float extraGap = 0, float topMargin = 0) {
    sizes_ = sizes;
    layout_.arrays.clear();
    layout_.total.reset();
    layout_.blockNote.reset();
    size_ = {};
    top_ = topMargin;
    const float gap = std::clamp(44 * sizes.bufferUnit(), leastGap_, 60.0F) + extraGap;

    Flow above(room_.x, kGap);
    for (const uint32_t index : inputs_) addArray(above, keyOfBuffer(index), Shows::Now);
    if (sizes.outputsAbove) addOutputs(above);
    // Arrows would have to cross an output that stood between the inputs and the blocks.
    const bool outputInTheWay = sizes.outputsAbove && !sizes.sizesBuffersByArea() && above.hasWrapped();
    moveBelow(above.finish(), gap);

    moveBelow(addBlocks(), gap * (simple_ ? 1 : 0.5F));

    Flow below(room_.x, kGap, simple_ ? 1 : kNone);
    if (!sizes.outputsAbove) addOutputs(below);
    moveBelow(below.finish(), 0);
    return size_.x <= room_.x && size_.y <= room_.y && !outputInTheWay;
  }

  const replay::Replay& replay_;
  const Recording& recording_;
  const Launch& launch_;
  Point room_;
  bool simple_;
  bool showsResults_;
  const std::set<std::string>& hidden_;
  SceneLayout& layout_;
  ArrayLayout arrays_;
  std::vector<uint32_t> inputs_;     ///< The indices of the buffers that are drawn as inputs.
  std::vector<uint32_t> outputs_;    ///< The indices of the buffers that are drawn as outputs.
  float leastGap_ = 14;              ///< Between the inputs and the blocks.
  bool hasOutputElsewhere_ = false;  ///< Whether there is an output that is hidden, or is an image.

  // The latest attempt.
  Sizes sizes_;
  Point size_;     ///< The size of what has been placed so far.
  float top_ = 0;  ///< The height at which the next part begins.
};

}  // namespace

SceneLayout::SceneLayout(const replay::Replay& replay, const replay::Images& images, Point room, Detail detail,
                         const std::set<std::string>& hidden) {
  Arranger(replay, room, detail, hidden, *this).arrangeBetween(images);
}

std::optional<Rect> SceneLayout::rectOf(replay::CellId cell) const {
  const bool shared = cell.array.block != kNone;
  for (const ArrayBox& box : shared ? block.shared : arrays) {
    if (box.key.range != cell.array.range || box.cells.count == 0) continue;
    const Rect rect = box.cells.boxOf(box.slotOf(cell.cell));
    return shared ? lensOf(cell.array.block)(rect) : rect;
  }
  return std::nullopt;
}

float SceneLayout::smallestSide() const {
  float side = blocks.count > 0 ? block.threads.box.y : 100;
  for (const std::vector<ArrayBox>* boxes : {&arrays, &block.shared}) {
    for (const ArrayBox& box : *boxes) side = std::min({side, box.cells.box.x, box.cells.box.y});
  }
  return side;
}

}  // namespace warpwalk::ui

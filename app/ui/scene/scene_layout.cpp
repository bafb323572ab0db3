#include "ui/scene/scene_layout.hpp"

#include <cmath>

#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "ui/scene/array_layout.hpp"
#include "ui/widgets/flow.hpp"

namespace warpwalk::ui {
namespace {

using replay::ArrayKey;
using Shows = ArrayBox::Shows;

/// A linked list would otherwise fill the picture with its nodes.
constexpr size_t kMostLinkedBuffers = 16;

constexpr float kGap = 22;
/// Below this, a thread's tile has no room for its caption.
constexpr float kCaptionedUnit = 0.78F;
constexpr float kOneRowUnit = 0.42F;
/// Below this no number can be read, so the blocks and each buffer get sizes of their own.
constexpr float kCommonUnit = 0.3F;
constexpr float kTiniest = 1e-4F;
constexpr float kNotch = 0.96F;
constexpr uint32_t kMostInARow = 16;

/// Of the outputs, with their final and their expected values.
enum class Copies : uint8_t { None, Expected, All };

/// How large things are drawn.
struct Sizes {
  float unit = 1;
  bool outputsAbove = false;  ///< Beside the inputs, which leaves more height for matrices.
  float leastBufferUnit = 0;  ///< Buffers need not shrink with a crowded row of blocks.
  float bufferArea = 0;       ///< If not 0, what each buffer may cover.
  Copies copies = Copies::All;
  bool narrowTiles = false;
};

class Arranger {
 public:
  Arranger(const replay::Replay& replay, Point room, SceneLayout::Detail detail, SceneLayout& layout)
      : replay_(replay),
        recording_(replay.recording()),
        launch_(replay.launch()),
        room_(room),
        simple_(detail == SceneLayout::Detail::Simple),
        tells_(detail != SceneLayout::Detail::NoResults),
        layout_(layout),
        arrays_(replay, tells_) {
    for (uint32_t i = 0; i < replay_.buffers().size(); ++i) {
      const Array& buffer = replay_.buffers()[i];
      if (buffer.hidden) continue;
      const auto touches = replay_.memory().touchesOf(ArrayKey::of(buffer.space, i));
      const bool named = launch_.takes(buffer, i) || launch_.program.mentions(baseOf(buffer.space, i));
      if (!named && (touches.empty() || inputs_.size() + outputs_.size() >= kMostLinkedBuffers)) continue;
      const bool written =
          std::ranges::any_of(touches, [](const auto& touch) { return touch.kind != AccessKind::Read; });
      (written || (recording_.roleOf(i).output && touches.empty()) ? outputs_ : inputs_).push_back(i);
    }
  }

  /// Tries ever smaller pictures, and keeps the first that fits.
  void arrange() {
    const float largest = simple_ ? 1.7F : 1.35F;
    const bool matrices = launch_.block.rank() > 1;
    // Arrows are clearest when they cross no other thread, so a single row is worth some size.
    const auto inOneRow = [&](const Sizes& sizes) {
      return place(sizes) && layout_.blocks.rows == 1 &&
             (layout_.block.threads.rows == 1 || launch_.block.x > kMostInARow);
    };
    const bool flat = launch_.grid.rank() == 1 && !matrices && !replay_.record().refused;
    if (flat && shrink(largest, kOneRowUnit, [&](float unit) {
          const Sizes plain{unit, false, std::min(0.95F, 1.8F * unit)};
          Sizes tight = plain;
          tight.copies = Copies::Expected;
          Sizes narrow = plain;
          narrow.narrowTiles = unit < kCaptionedUnit / kNotch;
          return inOneRow(plain) || (unit < 0.9F && inOneRow(tight)) || inOneRow(narrow);
        })) {
      return spread();
    }
    if (shrink(largest, kCommonUnit, [&](float unit) {
          const bool pressed = matrices && unit < 0.9F;
          return place({unit}) || (pressed && (place({unit, true}) ||
                                               place({.unit = unit, .outputsAbove = true, .copies = Copies::None})));
        })) {
      // Small buffers need not be as small as the threads of a large block.
      Sizes sizes = sizes_;
      if (!shrink(0.95F, sizes.unit, [&](float unit) {
            sizes.leastBufferUnit = unit;
            return place(sizes);
          })) {
        sizes.leastBufferUnit = 0;
        place(sizes);
      }
      return spread();
    }
    // The buffers get up to half of the height, the blocks what they can use of the rest, and the buffers what is left.
    const float whole = room_.x * room_.y;
    shrink(whole, 1, [&](float area) { return place({kTiniest, matrices, 0, area}) && size_.y <= room_.y * 0.58F; });
    shrink(1, kTiniest, [&, area = sizes_.bufferArea](float unit) { return place({unit, matrices, 0, area}); });
    shrink(whole, 1, [&, unit = sizes_.unit](float area) { return place({unit, matrices, 0, area}); });
    spread();
  }

 private:
  template <class Fits>
  static bool shrink(float from, float to, Fits fits) {
    for (int notch = 0;; ++notch) {
      const float size = from * std::pow(kNotch, static_cast<float>(notch));
      if (size < to) return false;
      if (fits(size)) return true;
    }
  }

  /// Gives spare height to the arrows, and centres what is left.
  void spread() {
    const float extraGap = std::clamp((room_.y - size_.y) / 3, 0.0F, 45.0F);
    place(sizes_, extraGap);
    place(sizes_, extraGap, std::max(room_.y - size_.y, 0.0F) / 3);
  }

  void addArray(Flow& flow, ArrayKey key, Shows shows) {
    const Array& array = *replay_.map().arrayInRange(key.range);
    float unit = std::max(sizes_.unit, sizes_.leastBufferUnit);
    if (sizes_.bufferArea != 0) {
      // A long, thin matrix must not hold the others back.
      const bool matrix = array.shape.size() == 2;
      unit = std::min({std::sqrt(sizes_.bufferArea / real(array.cellCount() + 1)) / 46, 0.9F,
                       matrix ? room_.y / real(array.shape[0] + 1) / 100 : 1,
                       matrix ? room_.x / real(array.shape[1] + 1) / 60 : 1});
    }
    auto [box, size] = arrays_.boxOf(key, shows, {unit, room_.x});
    flow.add(size, [this, index = append(layout_.arrays, std::move(box))](Point by) {
      layout_.arrays[index] = layout_.arrays[index].through({.offset = by + Point{0, top_}});
    });
  }

  void addBuffers(Flow& flow, const std::vector<uint32_t>& buffers) {
    for (const uint32_t i : buffers) {
      const Array& buffer = replay_.buffers()[i];
      const ArrayKey key = ArrayKey::of(buffer.space, i);
      addArray(flow, key, Shows::Now);
      if (&buffers == &inputs_ || replay_.record().refused || !tells_) continue;
      // A copy is of no use where its numbers cannot be read.
      const bool readable = layout_.arrays.back().cells.box.y >= 13 && sizes_.copies != Copies::None;
      const bool isLast = replay_.launchIndex() + 1 == recording_.launches.size();
      const bool expected = readable && isLast && recording_.roleOf(i).expected;
      // Beside an expected copy, the final one is kept only where it costs no height.
      const bool small = buffer.cellCount() <= (!expected ? 32 : sizes_.copies == Copies::All ? 8 : 0);
      if (!simple_ && readable && (small || (!expected && buffer.shape.size() == 2))) addArray(flow, key, Shows::Final);
      if (expected) addArray(flow, key, Shows::Expected);
      if (isLast && recording_.total() != nullptr && recording_.total()->buffer == i) {
        flow.add({290, 82}, [this](Point by) { layout_.total = Rect{by.x, by.y + top_, 290, 82}; });
      }
    }
  }

  void addOutputs(Flow& flow) {
    addBuffers(flow, outputs_);
    // With no other result, what the kernel leaves in shared memory is its result.
    const std::vector<uint32_t>& kept = replay_.record().keptBlocks;
    for (uint32_t i = 0; i < launch_.program.sharedArrays.size() && outputs_.empty() && !kept.empty() && tells_; ++i) {
      addArray(flow, ArrayKey::of(Space::Shared, i, kept[0]), Shows::Final);
    }
  }

  [[nodiscard]] Lattice threadLattice(float width) const {
    const float unit = sizes_.unit;
    const Dim3 block = launch_.block;
    Lattice threads{.count = launch_.threadsPerBlock()};
    // Too small for captions, a tile may as well be as small as a cell.
    threads.box = unit >= kCaptionedUnit ? Point{sizes_.narrowTiles ? 56.0F : 70.0F, 74} * unit
                  : unit < kCommonUnit   ? Point{42, 42} * unit
                                         : Point{block.rank() > 1 ? 48.0F : 44.0F, 40} * unit;
    const float gap = std::min(threads.box.y / (sizes_.narrowTiles ? 16 : 9), 9.0F);
    threads.pitch = threads.box + Point{gap, gap};
    threads.columns =
        block.rank() > 1 ? block.x : rowLengthFor(block.x, std::min(fitting(width + gap, threads.pitch.x), kWarpSize));
    threads.rows = block.rank() > 1 ? block.y : divideRoundingUp(block.x, threads.columns);
    threads.slicesAcross = std::min(block.z, 4U);
    threads.sliceGap = threads.box * 0.4F;
    return threads;
  }

  /// Returns its size.
  Point shapeBlock() {
    BlockBox& box = layout_.block = {};
    const float side = std::sqrt(real(launch_.threadsPerBlock())) * 46 * sizes_.unit;
    const float labelScale = sizes_.bufferArea == 0 ? 1 : std::min(std::max(side / 110, sizes_.unit), 1.0F);
    const float padding = std::max(5 * labelScale, std::min(16 * sizes_.unit, 18.0F));
    box.threads = threadLattice(room_.x - 2 * padding);
    const Point threads = box.threads.size();
    const bool flat = launch_.block.rank() == 1;
    const bool beside = !flat || (launch_.block.x > 4 * kWarpSize && launch_.blockCount() == 1);
    const float gateHeight = replay_.timeline().barrierSteps().empty() ? 0
                             : sizes_.unit >= kCaptionedUnit           ? 26
                                                                       : 8 * labelScale;
    const float across = room_.x / real(std::min(launch_.grid.x, 2U)) - threads.x - 4 * padding;
    const float arrayRoom = !beside ? std::min(std::max(threads.x * 1.35F, 330 * sizes_.unit), room_.x - 2 * padding)
                            : sizes_.bufferArea == 0 ? across
                                                     : std::min(across, 2.4F * threads.x);

    Flow shared(arrayRoom, padding);
    shared.centres = false;
    for (uint32_t i = 0; i < launch_.program.sharedArrays.size(); ++i) {
      auto [array, size] = arrays_.boxOf(ArrayKey::of(Space::Shared, i, 0), Shows::Now,
                                         {sizes_.unit, arrayRoom, labelScale, flat ? &box.threads : nullptr});
      shared.add(size, [&box, index = append(box.shared, std::move(array))](Point by) {
        box.shared[index] = box.shared[index].through({.offset = by});
      });
    }
    const Point arrays = shared.finish();
    const bool hasArrays = arrays.y > 0;
    const float captions = launch_.block.z > 1 && sizes_.unit >= kCommonUnit ? 12 : 0;
    box.threads.origin = {padding, padding + (beside && hasArrays ? kLabelHeight * labelScale : captions)};
    box.gate = {padding, box.threads.origin.y + threads.y, threads.x, gateHeight};
    const Point arrayOrigin = beside ? Point{threads.x + 2 * padding, padding}
                                     : Point{padding, box.gate.bottom() + (gateHeight > 0 ? 0 : padding)};
    for (ArrayBox& array : box.shared) array = array.through({.offset = arrayOrigin});
    const float labelWidth = real(6 + pointText(launch_.grid, launch_.blockCount() - 1).size()) * 8 * labelScale;
    const float right = std::max({padding + threads.x, hasArrays ? arrayOrigin.x + arrays.x : 0, padding + labelWidth});
    const float bottom = std::max(box.gate.bottom(), hasArrays ? arrayOrigin.y + arrays.y : 0);
    box.label = {padding, bottom + padding / 4, right - padding, 22 * labelScale};
    return {right + padding, box.label.bottom() + padding / 4};
  }

  /// Returns their size.
  Point addBlocks() {
    const LaunchRecord& record = replay_.record();
    Lattice& blocks = layout_.blocks = {};
    if (!record.refused) {
      const Dim3 grid = launch_.grid;
      blocks.box = shapeBlock();
      const float gap = std::min(std::clamp(36 * sizes_.unit, 12.0F, 40.0F), blocks.box.y / 6);
      blocks.pitch = blocks.box + Point{gap, std::max(gap / 2, std::min(gap, 6.0F))};
      blocks.count = launch_.blockCount();
      const uint32_t most = fitting(room_.x + gap, blocks.pitch.x);
      blocks.columns = grid.rank() > 1 ? grid.x : divideRoundingUp(grid.x, divideRoundingUp(grid.x, most));
      blocks.rows = grid.rank() > 1 ? grid.y : divideRoundingUp(grid.x, blocks.columns);
      blocks.sliceGap = {2 * gap, 1.5F * gap};
      blocks.slicesAcross = fitting(room_.x + 3 * gap, real(grid.x) * blocks.pitch.x + 2 * gap);
      blocks.origin = {(room_.x - blocks.size().x) / 2, top_};
    }
    if (!record.refused && record.keptBlocks.size() == blocks.count) return blocks.size();
    layout_.blockNote = {0, top_ + blocks.size().y, room_.x, record.refused ? 70 : kLabelHeight};
    return blocks.size() + Point{0, layout_.blockNote->height};
  }

  bool place(Sizes sizes, float extraGap = 0, float margin = 0) {
    sizes_ = sizes;
    layout_.arrays.clear();
    layout_.total = layout_.blockNote = std::nullopt;
    size_ = {};
    top_ = margin;
    const float gap = std::clamp(44 * std::max(sizes.unit, sizes.leastBufferUnit), 14.0F, 60.0F) + extraGap;
    const auto stack = [&](Point size, float gapAfter) {
      if (size.y == 0) return;
      size_ = {std::max(size_.x, size.x), top_ + size.y};
      top_ = size_.y + gapAfter;
    };
    Flow above(room_.x, kGap);
    addBuffers(above, inputs_);
    if (sizes.outputsAbove) addOutputs(above);
    // Arrows would have to cross an output that stood between the inputs and the blocks.
    const bool inTheWay = sizes.outputsAbove && sizes.bufferArea == 0 && above.hasWrapped();
    stack(above.finish(), gap);
    stack(addBlocks(), gap * (simple_ ? 1 : 0.5F));
    Flow below(room_.x, kGap, simple_ ? 1 : kNone);
    if (!sizes.outputsAbove) addOutputs(below);
    stack(below.finish(), 0);
    return size_.x <= room_.x && size_.y <= room_.y && !inTheWay;
  }

  const replay::Replay& replay_;
  const Recording& recording_;
  const Launch& launch_;
  Point room_;
  bool simple_;
  bool tells_;
  SceneLayout& layout_;
  ArrayLayout arrays_;
  std::vector<uint32_t> inputs_;
  std::vector<uint32_t> outputs_;
  Sizes sizes_;
  Point size_;     ///< Of what has been placed.
  float top_ = 0;  ///< Where the next part goes.
};

}  // namespace

SceneLayout::SceneLayout(const replay::Replay& replay, Point room, Detail detail) {
  Arranger(replay, room, detail, *this).arrange();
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

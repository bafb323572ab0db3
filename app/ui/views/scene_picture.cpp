#include "ui/views/scene_picture.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "base/text.hpp"
#include "replay/captions.hpp"

namespace warpwalk::ui {
namespace {

constexpr Point kMargin{8, 4};
/// Zooming in ends when the smallest box is this large.
constexpr float kLargestBox = 110;
/// Going to a thread or a cell makes it this large.
constexpr float kReadableBox = 62;

std::string describeCell(const replay::Replay& replay, const ArrayBox& box, int64_t cell, uint32_t step) {
  const Array& array = *box.array;
  if (!array.hasCell(cell)) {
    return fmt::format("Outside {}, which has {}. An access here is skipped.", array.name,
                       counted(array.length(), "element"));
  }

  const auto value = valueIn(replay, box, cell, step);
  std::string text = cellName(array, cell) + (value ? " = " + value->text() : ": never written");
  if (box.shows != ArrayBox::Shows::Now) return fmt::format("{} ({})", text, box.note);

  const auto touches = replay.memory().cellAt(box.key, cell, step).touches;
  if (touches.empty()) return text;
  const replay::Touch& last = touches.back();
  return fmt::format("{}\nLast {} by {}, in step {}.", text, last.kind == AccessKind::Read ? "read" : "written",
                     replay.launch().nameOf(last.thread), last.step);
}

std::string describePixel(const replay::Replay& replay, ArrayRasters& rasters, const ArrayBox& box, int64_t cell,
                          uint32_t step) {
  const replay::ImageShape& image = *box.image;
  std::vector<std::string> values;
  for (uint32_t channel = 0; channel < image.channels; ++channel) {
    const auto value = rasters.shownValue(replay, {box.key, cell + image.cellOf(0, 0, channel)}, step);
    values.push_back(value ? value->text() : "not written");
  }
  const int64_t pixel = image.pixelOf(cell);
  const std::string text =
      fmt::format("x {}, y {}: {}", pixel % image.width, pixel / image.width, fmt::join(values, ", "));

  const bool isKept = !replay.memory().cellAt(box.key, cell, replay.timeline().lastStep()).touches.empty();
  if (isKept || replay.record().hasAllEvents()) return text + "\n" + describeCell(replay, box, cell, step);
  return fmt::format("{}\nNo block whose steps were kept touches {}.", text, cellName(*box.array, cell));
}

/// Returns the step at which the last output takes the values of the blocks that were not kept, or kNone if the picture
/// does not show those early.
uint32_t stepOfUnkeptValues(const Scene& scene) {
  const bool showsValues = scene.palette.showsImages || scene.palette.colouring == Colouring::Value;
  if (!showsValues || scene.layout.arrays.empty()) return kNone;
  const uint32_t step = scene.rasters.unkeptStepOf(scene.replay, scene.layout.arrays.back().key);
  return step == scene.replay.timeline().lastStep() ? kNone : step;
}

/// Says why some or all of the blocks are missing from the picture.
void paintBlockNote(const Scene& scene, Rect rect, bool canRecord) {
  const Canvas& canvas = scene.canvas;
  const LaunchRecord& record = scene.replay.record();
  if (record.refused) {
    canvas.text(rect, "No block runs: CUDA refuses this launch.",
                {Face::Bold, kFigureText, canvas.theme.bad, Align::Centre}, kShrunkText);
    return;
  }

  const std::string kept =
      fmt::format("{} of {}", grouped(record.keptBlocks.size()), counted(scene.replay.launch().blockCount(), "block"));
  const uint32_t step = stepOfUnkeptValues(scene);
  const std::string note =
      step == kNone ? fmt::format("The steps and colours cover the {} whose events were kept.", kept)
                    : fmt::format("Only {} have steps. The others' final values all appear in step {}.", kept, step);
  const TextStyle style{Face::Plain, kNoteText, canvas.theme.warning, Align::Centre};
  if (canRecord && canvas.textIfFits(rect, note + " Double-click another to record it.", style, kShrunkText)) return;
  canvas.text(rect, note, style, kShrunkText);
}

/// Names the blocks between two images, where they are too small for labels of their own.
void paintGridHeading(const Scene& scene) {
  const Lattice blocks = scene.layout.blocks.through(scene.lens);
  if (blocks.count < 2 || scene.lens(scene.layout.block.label).height >= kLeastNumberedHeight) return;
  const Rect bounds = blocks.bounds();
  scene.canvas.text({bounds.centre().x - 75, bounds.y - 22, 150, 20},
                    extentText(scene.replay.launch().grid) + " blocks",
                    {Face::Plain, kNoteText, scene.canvas.theme.soft, Align::Centre}, kShrunkText);
}

std::optional<Rect> rectOfSelection(const SceneLayout& layout, const Walk& walk) {
  if (const ThreadId* thread = walk.selectedThread()) return layout.rectOf(*thread);
  if (const CellId* cell = walk.selectedCell()) return layout.rectOf(*cell);
  return std::nullopt;
}

}  // namespace

SceneLayout::Detail ScenePicture::wantedDetail() const {
  if (guide_.asking()) return SceneLayout::Detail::NoResults;
  return target_.file().simple ? SceneLayout::Detail::Simple : SceneLayout::Detail::Full;
}

void ScenePicture::prepare(const Frame& frame, Rect room) {
  const Walk& walk = frame.walk;
  const replay::Replay& replay = *walk.replay();
  const bool newReplay = version_ != walk.version();
  version_ = walk.version();
  if (newReplay) images_ = replay::imagesOf(replay);

  const Point size = Point{room.width, std::floor(room.height)} - kMargin * 2;
  const SceneLayout::Detail detail = wantedDetail();
  if (newReplay || size_ != size || detail_ != detail || hidden_ != walk.hiddenArrays) {
    hidden_ = walk.hiddenArrays;
    size_ = size;
    detail_ = detail;
    layout_.emplace(replay, images_, size, detail, hidden_);
    tiles_.emplace(replay, *layout_);
  }

  if (newReplay || palette_->colouring != walk.colouring) palette_.emplace(replay, frame.canvas.theme, walk.colouring);
  palette_->showsImages =
      std::ranges::any_of(layout_->arrays, [](const ArrayBox& box) { return box.image.has_value(); });
  rasters_.prepare(version_, frame.canvas.theme, walk.colouring);
  if (newReplay || step_ != walk.step()) {
    step_ = walk.step();
    activities_.emplace(replay, step_);
  }
}

void ScenePicture::aimCamera(const Walk& walk, Rect room) {
  const float largestZoom = std::max(kLargestBox / layout_->smallestSide(), 2.0F);
  camera.setViewport(room, {largestZoom, largestZoom});

  if (findingVisits_ != walk.findingVisits() && walk.shownFinding() != nullptr) {
    if (const std::optional<Rect> extent = extentOfFinding(walk, *layout_)) {
      camera.frame(extent->moved(kMargin), kReadableBox / 2 / layout_->smallestSide());
    } else {
      camera.fit();
    }
  }
  findingVisits_ = walk.findingVisits();

  if (revealRequests_ != walk.revealRequests()) {
    if (const auto rect = rectOfSelection(*layout_, walk)) camera.reveal(rect->moved(kMargin), kReadableBox);
  }
  revealRequests_ = walk.revealRequests();
}

void ScenePicture::draw(Frame& frame, Rect room) {
  const Canvas& canvas = frame.canvas;
  const Walk& walk = frame.walk;
  const replay::Replay& replay = *walk.replay();
  prepare(frame, room);
  aimCamera(walk, room);
  const PicturePointer pointer = frame.steerCamera(camera, instance_);

  const uint32_t memoryStep = memoryStepOf(walk);
  looks_.beginFrame(walk.version(), memoryStep);

  TraceBudget budget;
  const Scene scene{canvas,
                    walk,
                    replay,
                    *layout_,
                    frame.highlight,
                    *palette_,
                    *activities_,
                    looks_,
                    rasters_,
                    budget,
                    camera.lens().after({.offset = kMargin}),
                    room,
                    walk.step(),
                    memoryStep,
                    walk.playback.progress()};
  canvas.clipped(room, [&] { paint(scene); });
  frame.unsettled = frame.unsettled || budget.exceeded;

  pointedBlock_ = pointer.place ? layout_->blocks.slotAt(scene.lens.back(*pointer.place)) : std::nullopt;
  if (pointer.place) followPointer(frame, {scene.lens.back(*pointer.place), pointer.clicked});
}

void ScenePicture::paint(const Scene& scene) const {
  // A first lesson shows the expected results only at its last step.
  const bool hidesExpected = target_.file().simple && scene.step != scene.replay.timeline().lastStep();
  std::vector<ArrayBox> arrays;
  for (const ArrayBox& box : layout_->arrays) {
    if (!hidesExpected || box.shows != ArrayBox::Shows::Expected) arrays.push_back(box.through(scene.lens));
  }

  paintBlocks(scene);
  if (scene.palette.showsImages) paintGridHeading(scene);
  for (const ArrayBox& box : arrays) paintArray(scene, box);
  for (const Magnifier& magnifier : layout_->magnifiers) paintMagnifier(scene, magnifier);
  if (layout_->total) paintTotal(scene, scene.lens(*layout_->total));
  if (layout_->blockNote) paintBlockNote(scene, scene.lens(*layout_->blockNote), !target_.isRecording());

  // These lie on top of the boxes.
  paintTileFrames(scene);
  paintArrows(scene);
  paintFinding(scene);
  paintBlockLabels(scene);
  for (const ArrayBox& box : arrays) paintArrayLabel(scene, box);
}

void ScenePicture::paintTileFrames(const Scene& scene) const {
  if (scene.step == scene.replay.timeline().lastStep()) return;

  // Blocks share tiles, so the frames of more than a few would hide each other.
  const bool showsAll = scene.walk.selectedThread() == nullptr && scene.replay.launch().blockCount() <= 4;
  for (const auto& [block, place] : tiles_->at(scene.step, scene.progress)) {
    if (!showsAll && block != scene.walk.latestThread().block) continue;
    // In a 2x2 grid, the blocks that share a tile get different margins, so that both frames show.
    const float margin = showsAll ? 1.5F + 2.5F * real((block + block / 2) % 2) : 2;
    const Rect rect = scene.lens(place).inset(-margin);
    scene.canvas.outline(rect, scene.canvas.theme.ofBlock(block), kChipRadius, showsAll ? 2 : 3);
    if (scene.canvas.log != nullptr) scene.canvas.noteTarget(fmt::format("tile of block {}", block), rect);
  }
}

void ScenePicture::followPointer(Frame& frame, const PicturePointer& pointer) {
  const replay::Replay& replay = *frame.walk.replay();
  Selection pointed;
  const auto lookIn = [&](const ArrayBox& box) {
    const auto slot = box.cells.slotAt(*pointer.place);
    if (!slot) return;
    frame.hover = pointed.emplace<CellId>(box.key, box.cellOf(*slot));
    const bool isPixel = box.image && !box.isGhost(*slot);
    frame.canvas.tooltip(isPixel ? describePixel(replay, rasters_, box, box.cellOf(*slot), frame.walk.step())
                                 : describeCell(replay, box, box.cellOf(*slot), frame.walk.step()));
  };
  std::ranges::for_each(layout_->arrays, lookIn);

  // The threads and shared arrays of a block are laid out in the block's own coordinates.
  if (const auto block = layout_->blocks.slotAt(*pointer.place); block && !activities_->ofBlock(*block).empty()) {
    const Lens lens = layout_->lensOf(*block);
    for (const ArrayBox& shape : layout_->block.shared) lookIn(shape.inBlock(*block, lens));
    if (const auto thread = layout_->block.threads.slotAt(lens.back(*pointer.place))) {
      frame.hover = pointed.emplace<ThreadId>(*block, *thread);
      // A small tile has no room for its caption.
      const auto [first, second] = replay::captionOf(replay, {*block, *thread}, frame.walk.step());
      frame.canvas.tooltip(trim(fmt::format("{}\n{} {}", replay.launch().nameOf({*block, *thread}), first, second)));
    }
  }

  if (!pointer.clicked) return;
  if (guide_.asking()) {
    guide_.answer(pointed);
  } else {
    frame.walk.select(pointed);
  }
}

}  // namespace warpwalk::ui

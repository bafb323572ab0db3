#include "ui/views/scene_picture.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "replay/captions.hpp"

namespace warpwalk::ui {
namespace {

/// A written value shows in its cell when its arrow has come this far.
constexpr float kArrival = 0.85F;
constexpr Point kMargin{8, 4};
/// Zooming in ends when the smallest box is this large,
constexpr float kLargestBox = 110;
/// and going to a thread or a cell makes it this large.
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

void paintBlockNote(const Scene& scene, Rect rect, bool canRecord) {
  const Canvas& canvas = scene.canvas;
  if (scene.replay.record().refused) {
    return void(canvas.text(rect, "No block runs: CUDA refuses this launch.",
                            {Face::Bold, kFigureText, canvas.theme.bad, Align::Centre}, kShrunkText));
  }
  canvas.text(
      rect,
      fmt::format("The steps and colours cover the {} of {} whose events were kept.{}",
                  grouped(scene.replay.record().keptBlocks.size()),
                  counted(scene.replay.launch().blockCount(), "block"), canRecord ? " Find another to record it." : ""),
      {Face::Plain, kNoteText, canvas.theme.warning, Align::Centre}, kShrunkText);
}

}  // namespace

void ScenePicture::prepare(Frame& frame, Rect room) {
  const Walk& walk = frame.walk;
  const replay::Replay& replay = *walk.replay();
  const Point size = Point{room.width, std::floor(room.height)} - kMargin * 2;
  const bool fresh = std::exchange(version_, walk.version()) != walk.version();
  using Detail = SceneLayout::Detail;
  const Detail detail = frame.guide.asking()                 ? Detail::NoResults
                        : frame.session.target.file().simple ? Detail::Simple
                                                             : Detail::Full;
  if (fresh || room_ != size || detail_ != detail) {
    layout_.emplace(replay, room_ = size, detail_ = detail);
    tiles_.emplace(replay, *layout_);
  }
  if (fresh || palette_->colouring != walk.colouring) palette_.emplace(replay, frame.canvas.theme, walk.colouring);
  if (std::exchange(step_, walk.step()) != walk.step() || fresh) activities_.emplace(replay, walk.step());
  const float most = std::max(kLargestBox / layout_->smallestSide(), 2.0F);
  camera.setViewport(room, {most, most});
  if (std::exchange(findingVisits_, walk.findingVisits()) != walk.findingVisits() && walk.shownFinding() != nullptr) {
    const std::optional<Rect> extent = extentOfFinding(walk, *layout_);
    extent ? camera.frame(extent->moved(kMargin), kReadableBox / 2 / layout_->smallestSide()) : camera.fit();
  }
  if (std::exchange(revealRequests_, walk.revealRequests()) == walk.revealRequests()) return;
  const auto rect = walk.selectedThread() != nullptr ? layout_->rectOf(*walk.selectedThread())
                    : walk.selectedCell() != nullptr ? layout_->rectOf(*walk.selectedCell())
                                                     : std::nullopt;
  if (rect) camera.reveal(rect->moved(kMargin), kReadableBox);
}

void ScenePicture::draw(Frame& frame, Rect room) {
  const Canvas& canvas = frame.canvas;
  const Walk& walk = frame.walk;
  const replay::Replay& replay = *walk.replay();
  prepare(frame, room);
  const PicturePointer pointer = frame.steerCamera(camera, instance_);
  const Site* site = replay.siteOf(walk.step());
  const float progress = walk.playback.progress();
  const bool onItsWay = site != nullptr && site->isAccess() && site->kind != SiteKind::Load && progress < kArrival;
  const uint32_t memoryStep = walk.step() - (onItsWay ? 1 : 0);
  looks_.beginFrame(walk.version(), memoryStep);
  TraceBudget budget;
  const Scene scene{canvas,    walk,         replay,     *layout_, frame.highlight,
                    *palette_, *activities_, looks_,     budget,   camera.lens().after({.offset = kMargin}),
                    room,      walk.step(),  memoryStep, progress};
  canvas.clipped(room, [&] { paint(scene, frame.session); });
  frame.unsettled = frame.unsettled || budget.exceeded;
  if (pointer.place) followPointer(frame, {scene.lens.back(*pointer.place), pointer.clicked});
}

void ScenePicture::paint(const Scene& scene, const Session& session) const {
  const bool simple = session.target.file().simple;
  std::vector<ArrayBox> arrays;
  for (const ArrayBox& box : layout_->arrays) {
    // A first lesson gives nothing away before its end.
    if (!simple || box.shows != ArrayBox::Shows::Expected || scene.step == scene.replay.timeline().lastStep()) {
      arrays.push_back(box.through(scene.lens));
    }
  }
  paintBlocks(scene);
  for (const ArrayBox& box : arrays) paintArray(scene, box);
  if (layout_->total) paintTotal(scene, scene.lens(*layout_->total));
  if (layout_->blockNote) paintBlockNote(scene, scene.lens(*layout_->blockNote), !session.target.isRecording());
  paintTileFrames(scene);
  paintArrows(scene);
  paintFinding(scene);
  paintBlockLabels(scene);
  for (const ArrayBox& box : arrays) paintArrayLabel(scene, box);
}

void ScenePicture::paintTileFrames(const Scene& scene) const {
  if (scene.step == scene.replay.timeline().lastStep()) return;
  // Blocks share tiles, so the frames of more than a few would hide each other.
  const bool all = scene.walk.selectedThread() == nullptr && scene.replay.launch().blockCount() <= 4;
  for (const auto& [block, place] : tiles_->at(scene.step, scene.progress)) {
    if (!all && block != scene.walk.latestThread().block) continue;
    const Rect rect = scene.lens(place).inset(all ? -1.5F - 2.5F * real((block + block / 2) % 2) : -2);
    scene.canvas.outline(rect, scene.canvas.theme.ofBlock(block), kChipRadius, all ? 2 : 3);
    if (scene.canvas.log != nullptr) scene.canvas.noteTarget(fmt::format("tile of block {}", block), rect);
  }
}

void ScenePicture::followPointer(Frame& frame, const PicturePointer& pointer) const {
  const replay::Replay& replay = *frame.walk.replay();
  Selection under;
  const auto look = [&](const ArrayBox& box) {
    const auto slot = box.cells.slotAt(*pointer.place);
    if (!slot) return;
    frame.hover = under.emplace<CellId>(box.key, box.cellOf(*slot));
    frame.canvas.tooltip(describeCell(replay, box, box.cellOf(*slot), frame.walk.step()));
  };
  std::ranges::for_each(layout_->arrays, look);
  if (const auto block = layout_->blocks.slotAt(*pointer.place); block && !activities_->ofBlock(*block).empty()) {
    const Lens lens = layout_->lensOf(*block);
    for (const ArrayBox& shape : layout_->block.shared) look(shape.inBlock(*block, lens));
    if (const auto thread = layout_->block.threads.slotAt(lens.back(*pointer.place))) {
      frame.hover = under.emplace<ThreadId>(*block, *thread);
      // A small tile has no room for its caption.
      const auto [first, second] = replay::captionOf(replay, {*block, *thread}, frame.walk.step());
      frame.canvas.tooltip(trim(fmt::format("{}\n{} {}", replay.launch().nameOf({*block, *thread}), first, second)));
    }
  }
  if (pointer.clicked) frame.guide.asking() ? frame.guide.answer(under) : frame.walk.select(under);
}

}  // namespace warpwalk::ui

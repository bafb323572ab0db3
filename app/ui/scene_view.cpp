#include <fmt/format.h>
#include <imgui.h>

#include <cmath>
#include <utility>

#include "replay/narration.hpp"
#include "trace/text.hpp"
#include "ui/panels.hpp"
#include "ui/scene_painters.hpp"

namespace warpwalk::ui {
namespace {

/// A written value shows in its cell when its arrow has come this far.
constexpr float kArrival = 0.85F;

std::string describeCell(const replay::Replay& replay, const ArrayBox& box, int64_t cell, uint32_t step) {
  const Array& array = *box.array;
  if (cell < 0 || static_cast<uint64_t>(cell) >= array.cellCount()) {
    return fmt::format("Outside {}, which has {}. An access here is skipped.", array.name,
                       counted(array.length(), "element"));
  }
  const auto value = valueIn(replay, box, cell, step);
  std::string text = cellName(array, cell) + (value ? " = " + value->text() : ": never written");
  if (box.shows != ArrayBox::Shows::Now) return fmt::format("{} ({})", text, box.note);
  const auto touches = replay.memory().cellAt(box.key, cell, step).touches;
  if (touches.empty()) return text;
  const replay::Touch& last = touches.back();
  return fmt::format("{}\nLast {} by block {}, thread {}, in step {}.", text,
                     last.kind == AccessKind::Read ? "read" : "written",
                     pointText(replay.launch().grid, last.thread.block),
                     pointText(replay.launch().block, last.thread.thread), last.step);
}

std::string describeMissingBlocks(const replay::Replay& replay, size_t drawn) {
  const size_t kept = replay.record().keptBlocks.size();
  if (replay.record().refused) return "No block runs: CUDA refuses this launch.";
  const std::string shown =
      fmt::format("{} of {} drawn", grouped(drawn), counted(replay.launch().blockCount(), "block"));
  return kept == replay.launch().blockCount()
             ? shown + "."
             : fmt::format("{}. The steps and colours cover the {} whose events were kept.", shown, grouped(kept));
}

void drawError(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  canvas.scrolling(rect, "error", [&](Rect& room) {
    canvas.paragraph(room, "This could not run", {Face::Bold, 23, canvas.theme.bad});
    canvas.paragraph(room, frame.session.error(), {Face::Code, 18, canvas.theme.text}, 16);
    Rect buttons = room.takeTop(36);
    const engine::Request request = frame.session.request();
    if (canvas.button(buttons.takeLeft(130, 10), "Run again", true, "After you have changed the file (R)")) {
      frame.session.change(request);
    }
    const engine::Request plain{.target = request.target,
                                .device = request.device,
                                .includeFolders = request.includeFolders,
                                .defines = request.defines};
    if (request != plain && canvas.button(buttons.takeLeft(190), "Reset the launch")) frame.session.change(plain);
  });
}

}  // namespace

void SceneView::draw(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Session& session = frame.session;
  if (!session.error().empty()) return drawError(frame, rect);
  canvas.panel(rect);
  if (session.replay() == nullptr) {
    return void(canvas.text(rect, "Compiling and running…", {Face::Plain, 22, canvas.theme.faint, Align::Centre}));
  }

  Rect room = rect.inset(20, 8);
  drawHeader(frame, room);
  const replay::Replay& replay = *session.replay();
  const bool reads = std::ranges::count(replay.program().sites, SiteKind::Load, &Site::kind) != 0;
  paintLegend(canvas, room.takeBottom(24), reads, replay.recording().has(FindingKind::OutOfBounds));
  canvas.scrolling(room.inset(-18, 0), "picture", [&](Rect& inside) { drawPicture(frame, inside); });
}

void SceneView::drawHeader(Frame& frame, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const uint32_t launch = frame.session.replay()->launchIndex();
  const uint32_t launches = size32(frame.session.replay()->recording().launches);
  if (launches > 1) {
    Rect row = room.takeTop(32, 2);
    for (uint32_t index = 0; index < launches && row.width > 110; ++index) {
      if (canvas.button(row.takeLeft(110, 8), fmt::format("Launch {}", index), index == launch)) {
        frame.session.showLaunch(index);
      }
    }
  }
  const replay::Replay& replay = *frame.session.replay();
  const std::string call = launchText(replay.recording(), replay.launchIndex());
  const std::string summary = replay::describeLaunch(replay);
  TextStyle callStyle{Face::BoldCode, 22, replay.record().refused ? canvas.theme.bad : canvas.theme.text};
  const TextStyle summaryStyle{Face::Plain, 18, canvas.theme.faint};
  if (canvas.widthOf(call, callStyle) + 22 + canvas.widthOf(summary, summaryStyle) <= room.width) {
    Rect row = room.takeTop(32);
    row.takeLeft(canvas.text(row, call, callStyle), 22);
    canvas.text(row, summary, summaryStyle);
    return;
  }
  callStyle.size = 18;
  room.takeTop(4);
  canvas.paragraph(room, call, callStyle, 0);
  canvas.text(room.takeTop(20), summary, summaryStyle);
}

void SceneView::drawPicture(Frame& frame, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const Session& session = frame.session;
  const replay::Replay& replay = *session.replay();
  const std::pair wanted{session.version(), Point{room.width, std::floor(room.height) - 2}};
  if (!layout_ || laidOutFor_ != wanted) {
    layout_.emplace(replay, wanted.second, session.file().simple);
    laidOutFor_ = wanted;
    looksStep_ = kNone;
  }
  const uint32_t step = session.playback.step();
  const Site* site = replay.siteOf(step);
  const bool onItsWay =
      site != nullptr && site->isAccess() && site->kind != SiteKind::Load && session.playback.progress() < kArrival;
  const uint32_t memoryStep = onItsWay ? step - 1 : step;
  if (std::exchange(looksStep_, memoryStep) != memoryStep) {
    looks_.clear();
    for (const ArrayBox& box : layout_->arrays) looks_.push_back(looksOf(replay, box, memoryStep));
  }

  const Rect all = room;
  const Point origin = room.corner() + Point{0, std::max(room.height - layout_->size.y, 0.0F) / 3};
  room.takeTop(layout_->size.y);
  const Scene scene{canvas, replay, *layout_, frame.highlight, origin, step, session.playback.progress()};
  for (const BlockBox& box : layout_->blocks) paintBlock(scene, box);
  // A first lesson gives nothing away before its end.
  const auto shown = [&](const ArrayBox& box) {
    return !session.file().simple || box.shows != ArrayBox::Shows::Expected || step == session.playback.lastStep();
  };
  for (size_t i = 0; i < layout_->arrays.size(); ++i) {
    if (shown(layout_->arrays[i])) paintArray(scene, layout_->arrays[i], looks_[i], memoryStep);
  }
  if (layout_->total) paintTotal(scene, layout_->total->moved(origin));
  if (layout_->blockNote) {
    const bool refused = replay.record().refused;
    canvas.text(layout_->blockNote->moved(origin), describeMissingBlocks(replay, layout_->blocks.size()),
                {refused ? Face::Bold : Face::Plain, refused ? 22.0F : 16.0F,
                 refused ? canvas.theme.bad : canvas.theme.warning, Align::Centre},
                12);
  }
  paintArrows(scene);
  for (const BlockBox& box : layout_->blocks) paintBlockLabel(scene, box);
  for (const ArrayBox& box : layout_->arrays) {
    if (shown(box)) paintArrayLabel(scene, box);
  }
  if (const auto pointer = Canvas::pointer()) followPointer(frame, *pointer - origin);
  if (session.secondsRunning() > 0.15F) Canvas::fill(all.inset(-14, 0), faded(canvas.theme.panel, 0.7F));
}

void SceneView::followPointer(Frame& frame, Point point) {
  const replay::Replay& replay = *frame.session.replay();
  for (const ArrayBox& box : layout_->arrays) {
    const auto slot = box.cells.slotAt(point);
    if (!slot) continue;
    frame.hover = CellId{box.key, box.cellOf(*slot)};
    frame.canvas.tooltip(describeCell(replay, box, box.cellOf(*slot), frame.session.playback.step()));
  }
  for (const BlockBox& box : layout_->blocks) {
    const auto thread = box.threads.slotAt(point);
    if (!thread) continue;
    frame.hover = ThreadId{box.block, *thread};
    // A small tile has no room for its caption.
    const auto [first, second] = replay::captionOf(replay, {box.block, *thread}, frame.session.playback.step());
    frame.canvas.tooltip(trim(fmt::format("block {}, thread {}\n{} {}", pointText(replay.launch().grid, box.block),
                                          pointText(replay.launch().block, *thread), first, second)));
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) frame.session.selected = {box.block, *thread};
  }
}

}  // namespace warpwalk::ui

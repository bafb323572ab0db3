#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/captions.hpp"
#include "trace/dimensions.hpp"
#include "ui/scene/scene_painters.hpp"

namespace warpwalk::ui {
namespace {

using replay::Activity;

constexpr float kCaptionedHeight = 55;
/// A smaller block is one patch of colour.
constexpr float kSmallestFrame = 12;

/// A long equation goes on in the next line if that is free, or else gives way to its result.
void paintCaption(const Canvas& canvas, Rect room, const replay::ThreadCaption& caption, Colour ink) {
  const TextStyle style{Face::Code, std::min(room.height / 2 - 1, kLeadText), ink, Align::Centre};
  const Rect first = room.takeTop(room.height / 2);
  const size_t equals = caption.second.rfind('=');
  if (!canvas.textIfFits(room, caption.second, style, kShrunkDigits) && equals != std::string::npos) {
    canvas.textIfFits(room, caption.second.substr(equals), style, kShrunkDigits);
    if (canvas.textIfFits(first, caption.second.substr(0, equals), style, kShrunkDigits)) return;
  }
  if (!canvas.textIfFits(first, caption.first, style, kShrunkDigits)) {
    canvas.textIfFits(first, caption.first.substr(0, caption.first.find(' ')), style, kShrunkDigits);
  }
}

struct TileColours {
  Colour fill;
  Colour ink;
};

TileColours coloursOf(const Scene& scene, ThreadId thread, Activity activity) {
  const Theme& theme = scene.canvas.theme;
  const bool aside = scene.walk.following() && thread != scene.walk.latestThread();
  const Colour own = activity == Activity::Faulting ? theme.bad : scene.palette.ofThread(thread);
  if (activity >= Activity::Acting && !aside) return {own, theme.ink};
  if (scene.step == 0 || activity >= Activity::FailingTest) {
    return {mix(theme.well, own, aside ? 0.2F : 0.4F), aside ? theme.faint : theme.text};
  }
  return {activity == Activity::Waiting ? theme.controlHover : theme.control,
          scene.walk.tileVariable.empty() ? theme.faint : theme.soft};
}

void paintTileText(const Scene& scene, ThreadId thread, Rect rect, Colour ink) {
  const Canvas& canvas = scene.canvas;
  if (canvas.log != nullptr) canvas.noteTarget(fmt::format("thread {}:{}", thread.block, thread.thread), rect);
  const std::string& variable = scene.walk.tileVariable;
  const std::string name = threadName(scene.replay.launch().block, thread.thread);
  Rect room = rect.inset(2, rect.height >= kCaptionedHeight ? 4 : 0);
  if (!variable.empty()) {
    if (rect.height >= 34) {
      canvas.textIfFits(room.takeTop(room.height * 0.4F), name,
                        {Face::Code, std::min(rect.height * 0.36F, kSubtitleText), ink, Align::Centre}, kShrunkDigits);
    }
    if (!scene.budget.allows(scene.replay, thread)) return;
    const std::string value = replay::variableText(scene.replay, thread, scene.step, variable).value_or("·");
    const TextStyle style{Face::BoldCode, std::min(room.height - 1, kFigureText), ink, Align::Centre};
    if (value == "·" || !canvas.textIfFits(room, variable + "=" + value, style, kCaptionText)) {
      canvas.textIfFits(room, value, style, kShrunkDigits);
    }
    return;
  }
  const bool captioned = rect.height >= kCaptionedHeight && scene.step > 0 &&
                         (!scene.walk.following() || thread == scene.walk.latestThread());
  const Rect top = captioned ? room.takeTop(room.height * 0.38F) : room;
  canvas.textIfFits(
      top, name,
      {Face::BoldCode, std::min({top.height - 1, rect.height / 4 + 9, kLargestTileText}), ink, Align::Centre},
      kShrunkDigits);
  if (captioned && scene.budget.allows(scene.replay, thread)) {
    paintCaption(canvas, room, replay::captionOf(scene.replay, thread, scene.step), ink);
  }
}

void paintThreads(const Scene& scene, uint32_t block, const Lattice& threads) {
  const std::span<const Activity> activities = scene.activities.ofBlock(block);
  for (const Patch& patch : threads.patchesIn(scene.view)) {
    threads.forEachSquare(patch, [&](uint32_t, uint32_t slot, Rect rect) {
      Activity busiest = Activity::Finished;
      const uint32_t across = std::min(patch.bin, threads.columns - slot % threads.columns);
      for (uint32_t row = 0; row < std::min(patch.bin, threads.rows - slot / threads.columns % threads.rows); ++row) {
        const uint32_t first = slot + row * threads.columns;
        for (uint32_t i = first; i < std::min(first + across, threads.count); ++i) {
          busiest = std::max(busiest, activities[i]);
        }
      }
      const auto [fill, ink] = coloursOf(scene, {block, slot}, busiest);
      if (rect.height < 7 && patch.bin == 1) rect = {rect.x, rect.y, threads.pitch.x, threads.pitch.y};
      scene.canvas.fill(rect, fill, rect.height < 10 ? 0 : std::min(rect.height / 9, 7.0F));
      if (rect.height >= 13) paintTileText(scene, {block, slot}, rect, ink);
    });
  }
}

/// A barrier holds only its own block, so each block has its own gate.
void paintGate(const Scene& scene, Rect gate) {
  const Canvas& canvas = scene.canvas;
  const bool labelled = gate.height > 20;
  const Rect bar{gate.x, gate.y + (labelled ? 6 : gate.height * 0.3F), gate.width,
                 labelled ? 17.0F : std::max(gate.height * 0.4F, 1.0F)};
  const float open = bar.width / 2 * (1 - scene.progress);
  canvas.fill({bar.x, bar.y, bar.width / 2 - open + 1, bar.height}, canvas.theme.text, kSliverRadius);
  canvas.fill({bar.centre().x + open - 1, bar.y, bar.width / 2 - open + 1, bar.height}, canvas.theme.text,
              kSliverRadius);
  if (labelled && scene.progress >= 1) {
    canvas.textIfFits(bar, "barrier", {Face::Bold, kCaptionText, canvas.theme.panel, Align::Centre}, kShrunkDigits);
  }
}

void paintBlock(const Scene& scene, uint32_t block, Rect frame) {
  const Theme& theme = scene.canvas.theme;
  const bool kept = !scene.activities.ofBlock(block).empty();
  if (std::min(frame.width, frame.height) < kSmallestFrame) {
    return scene.canvas.fill(frame,
                             kept ? coloursOf(scene, {block}, scene.activities.busiestOf(block)).fill : theme.well);
  }
  const float rounding = std::min(frame.height / 12, 9.0F);
  scene.canvas.fill(frame, theme.well, rounding);
  scene.canvas.outline(frame, kept ? theme.ofBlock(block) : theme.line, rounding, frame.height < 50 ? 1 : 1.5F);
  if (!kept) {
    return void(scene.canvas.textIfFits(
        frame.inset(4), "not kept", {Face::Plain, std::min(frame.height / 3, kDetailText), theme.faint, Align::Centre},
        kShrunkText));
  }
  const Lens lens = scene.lens.after(scene.layout.lensOf(block));
  paintThreads(scene, block, scene.layout.block.threads.through(lens));
  const Site* site = scene.replay.siteOf(scene.step);
  if (site != nullptr && site->kind == SiteKind::Barrier && scene.activities.busiestOf(block) == Activity::Acting) {
    paintGate(scene, lens(scene.layout.block.gate));
  }
  for (const ArrayBox& shape : scene.layout.block.shared) paintArray(scene, shape.inBlock(block, lens));
}

template <class Visit>
void forEachBlockInView(const Scene& scene, Visit visit) {
  const Lattice blocks = scene.layout.blocks.through(scene.lens);
  for (const Patch& patch : blocks.patchesIn(scene.view)) {
    blocks.forEachSquare(patch, [&](uint32_t, uint32_t block, Rect frame) { visit(block, frame); });
  }
}

}  // namespace

void paintBlocks(const Scene& scene) {
  forEachBlockInView(scene, [&](uint32_t block, Rect frame) { paintBlock(scene, block, frame); });
  Rect latest;
  for (const ThreadId thread : scene.highlight.threads) {
    const Rect rect = scene.lens(scene.layout.rectOf(thread));
    if (!rect.overlaps(scene.view) || (rect.height < 5 && rect.overlaps(latest))) continue;
    latest = rect.atLeast(6);
    scene.canvas.outline(latest.inset(-1), scene.canvas.theme.text, std::min(rect.height / 9, 7.0F),
                         rect.height < 14 ? 1.5F : 3);
  }
}

void paintBlockLabels(const Scene& scene) {
  const Theme& theme = scene.canvas.theme;
  const BlockBox& shape = scene.layout.block;
  if (scene.lens(shape.label).height < 13) return;
  forEachBlockInView(scene, [&](uint32_t block, Rect) {
    const Lens lens = scene.lens.after(scene.layout.lensOf(block));
    const Rect label = lens(shape.label);
    const float size =
        std::min(label.height * 0.9F, lens.scaled(shape.threads.box).y >= kCaptionedHeight ? kDetailText : kNoteText);
    scene.canvas.label(label, "block " + pointText(scene.replay.launch().grid, block),
                       {Face::Bold, size, theme.ofBlock(block)}, theme.well);
    if (scene.activities.ofBlock(block).empty()) return;
    paintSliceLabels(scene, shape.threads.through(lens), 0, "z = {}");
    for (const ArrayBox& array : shape.shared) paintArrayLabel(scene, array.inBlock(block, lens));
  });
}

}  // namespace warpwalk::ui

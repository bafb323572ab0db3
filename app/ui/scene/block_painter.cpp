#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/captions.hpp"
#include "trace/dimensions.hpp"
#include "ui/scene/scene_painters.hpp"

namespace warpwalk::ui {
namespace {

using replay::Activity;

/// From this height on, a thread's tile has a caption that says what the thread does.
constexpr float kCaptionedHeight = 55;
/// A smaller block is one patch of colour.
constexpr float kSmallestFrame = 12;

/// Draws a thread's caption in two lines. If the second is an equation that is too long, it keeps only the result, and
/// the left side takes the first line if it fits there.
void paintCaption(const Canvas& canvas, Rect room, const replay::ThreadCaption& caption, Colour ink) {
  const TextStyle style{Face::Code, std::min(room.height / 2 - 1, kLeadText), ink, Align::Centre};
  const Rect firstLine = room.takeTop(room.height / 2);
  const Rect secondLine = room;

  const size_t equals = caption.second.rfind('=');
  if (!canvas.textIfFits(secondLine, caption.second, style, kShrunkDigits) && equals != std::string::npos) {
    canvas.textIfFits(secondLine, caption.second.substr(equals), style, kShrunkDigits);
    if (canvas.textIfFits(firstLine, caption.second.substr(0, equals), style, kShrunkDigits)) return;
  }

  // A first line that is too long is cut to its first word.
  if (!canvas.textIfFits(firstLine, caption.first, style, kShrunkDigits)) {
    canvas.textIfFits(firstLine, caption.first.substr(0, caption.first.find(' ')), style, kShrunkDigits);
  }
}

/// Whether the user follows another thread, so that this one should recede.
bool isSetAside(const Walk& walk, ThreadId thread) { return walk.following() && thread != walk.latestThread(); }

struct TileColours {
  Colour fill;
  Colour ink;
};

/// A thread has its full colour while it acts, a tint of it while it takes part in the step or has not begun, and grey
/// otherwise.
TileColours coloursOf(const Scene& scene, ThreadId thread, Activity activity) {
  const Theme& theme = scene.canvas.theme;
  const bool aside = isSetAside(scene.walk, thread);
  const Colour own = activity == Activity::Faulting ? theme.bad : scene.palette.ofThread(thread);
  if (activity >= Activity::Acting && !aside) return {own, theme.ink};

  if (scene.step == 0 || activity >= Activity::FailingTest) {
    if (aside) return {mix(theme.well, own, 0.2F), theme.faint};
    return {mix(theme.well, own, 0.4F), theme.text};
  }
  return {.fill = activity == Activity::Waiting ? theme.controlHover : theme.control,
          .ink = scene.walk.tileVariable.empty() ? theme.faint : theme.soft};
}

Rect textRoomIn(Rect tile) { return tile.inset(2, tile.height >= kCaptionedHeight ? 4 : 0); }

/// Draws the value of the chosen variable on a thread's tile, below the thread's name if there is room for both.
void paintTileVariable(const Scene& scene, ThreadId thread, Rect tile, Colour ink) {
  const Canvas& canvas = scene.canvas;
  Rect room = textRoomIn(tile);
  if (tile.height >= kLeastTwoLineHeight) {
    const TextStyle nameStyle{Face::Code, std::min(tile.height * 0.36F, kSubtitleText), ink, Align::Centre};
    canvas.textIfFits(room.takeTop(room.height * 0.4F), threadName(scene.replay.launch().block, thread.thread),
                      nameStyle, kShrunkDigits);
  }

  if (!scene.budget.allows(scene.replay, thread)) return;
  const std::string& variable = scene.walk.tileVariable;
  const std::optional<std::string> value = replay::variableText(scene.replay, thread, scene.step, variable);
  const TextStyle style{Face::BoldCode, std::min(room.height - 1, kFigureText), ink, Align::Centre};
  if (value && canvas.textIfFits(room, variable + "=" + *value, style, kCaptionText)) return;
  canvas.textIfFits(room, value.value_or("·"), style, kShrunkDigits);
}

/// Draws a thread's name on its tile, and below it what the thread does, or else the chosen variable.
void paintTileText(const Scene& scene, ThreadId thread, Rect tile, Colour ink) {
  const Canvas& canvas = scene.canvas;
  if (canvas.log != nullptr) canvas.noteTarget(fmt::format("thread {}:{}", thread.block, thread.thread), tile);
  if (!scene.walk.tileVariable.empty()) return paintTileVariable(scene, thread, tile, ink);

  Rect room = textRoomIn(tile);
  const bool captioned = tile.height >= kCaptionedHeight && scene.step > 0 && !isSetAside(scene.walk, thread);
  const Rect top = captioned ? room.takeTop(room.height * 0.38F) : room;
  const float size = std::min({top.height - 1, tile.height / 4 + 9, kLargestTileText});
  canvas.textIfFits(top, threadName(scene.replay.launch().block, thread.thread),
                    {Face::BoldCode, size, ink, Align::Centre}, kShrunkDigits);

  if (captioned && scene.budget.allows(scene.replay, thread)) {
    paintCaption(canvas, room, replay::captionOf(scene.replay, thread, scene.step), ink);
  }
}

/// Returns the greatest activity among the `bin` by `bin` threads of the square that begins at `slot`.
Activity busiestInSquare(std::span<const Activity> activities, const Lattice& threads, uint32_t slot, uint32_t bin) {
  const uint32_t across = std::min(bin, threads.columns - slot % threads.columns);
  const uint32_t down = std::min(bin, threads.rows - slot / threads.columns % threads.rows);
  Activity busiest = Activity::Finished;
  for (uint32_t row = 0; row < down; ++row) {
    const uint32_t first = slot + row * threads.columns;
    const uint32_t end = std::min(first + across, threads.count);
    for (uint32_t thread = first; thread < end; ++thread) busiest = std::max(busiest, activities[thread]);
  }
  return busiest;
}

void paintThreads(const Scene& scene, uint32_t block, const Lattice& threads) {
  const std::span<const Activity> activities = scene.activities.ofBlock(block);
  for (const Patch& patch : threads.patchesIn(scene.view)) {
    threads.forEachSquare(patch, [&](uint32_t, uint32_t slot, Rect rect) {
      const auto [fill, ink] = coloursOf(scene, {block, slot}, busiestInSquare(activities, threads, slot, patch.bin));
      if (rect.height < kLeastGappedHeight && patch.bin == 1) rect = {rect.x, rect.y, threads.pitch.x, threads.pitch.y};
      scene.canvas.fill(rect, fill, rect.height < kLeastMarkedHeight ? 0 : tileRounding(rect));
      if (rect.height >= kLeastNumberedHeight) paintTileText(scene, {block, slot}, rect, ink);
    });
  }
}

/// Draws a barrier as a gate whose two halves close during the step. Each block has its own, since a barrier holds only
/// its own block.
void paintGate(const Scene& scene, Rect gate) {
  const Canvas& canvas = scene.canvas;
  const bool labelled = gate.height > 20;
  const Rect bar = labelled ? Rect{gate.x, gate.y + 6, gate.width, 17}
                            : Rect{gate.x, gate.y + gate.height * 0.3F, gate.width, std::max(gate.height * 0.4F, 1.0F)};

  const float halfOpening = bar.width / 2 * (1 - scene.progress);
  const float halfWidth = bar.width / 2 - halfOpening + 1;
  canvas.fill({bar.x, bar.y, halfWidth, bar.height}, canvas.theme.text, kSliverRadius);
  canvas.fill({bar.centre().x + halfOpening - 1, bar.y, halfWidth, bar.height}, canvas.theme.text, kSliverRadius);
  if (labelled && scene.progress >= 1) {
    canvas.textIfFits(bar, "barrier", {Face::Bold, kCaptionText, canvas.theme.panel, Align::Centre}, kShrunkDigits);
  }
}

void paintBlock(const Scene& scene, uint32_t block, Rect frame) {
  const Theme& theme = scene.canvas.theme;
  const bool kept = !scene.activities.ofBlock(block).empty();
  if (std::min(frame.width, frame.height) < kSmallestFrame) {
    const Colour colour = kept ? coloursOf(scene, {block}, scene.activities.busiestOf(block)).fill : theme.well;
    return scene.canvas.fill(frame, colour);
  }

  const float rounding = std::min(frame.height / 12, 9.0F);
  scene.canvas.fill(frame, theme.well, rounding);
  scene.canvas.outline(frame, kept ? theme.ofBlock(block) : theme.line, rounding, frame.height < 50 ? 1 : 1.5F);
  if (!kept) {
    const TextStyle style{Face::Plain, std::min(frame.height / 3, kDetailText), theme.faint, Align::Centre};
    scene.canvas.textIfFits(frame.inset(4), "not kept", style, kShrunkText);
    return;
  }

  const Lens lens = scene.lens.after(scene.layout.lensOf(block));
  paintThreads(scene, block, scene.layout.block.threads.through(lens));
  const Site* site = scene.replay.siteOf(scene.step);
  if (site != nullptr && site->kind == SiteKind::Barrier && scene.activities.busiestOf(block) == Activity::Acting) {
    paintGate(scene, lens(scene.layout.block.gate));
  }
  for (const ArrayBox& array : scene.layout.block.shared) paintArray(scene, array.inBlock(block, lens));
}

/// Calls `visit(block, frame)` for each block in view, with its frame on the screen.
template <class Visit>
void forEachBlockInView(const Scene& scene, Visit visit) {
  const Lattice blocks = scene.layout.blocks.through(scene.lens);
  for (const Patch& patch : blocks.patchesIn(scene.view)) {
    blocks.forEachSquare(patch, [&](uint32_t, uint32_t block, Rect frame) { visit(block, frame); });
  }
}

void outlineHighlightedThreads(const Scene& scene) {
  Rect previous;
  for (const ThreadId thread : scene.highlight.threads) {
    const Rect tile = scene.lens(scene.layout.rectOf(thread));
    // A tiny tile gets an enlarged outline, which stands for its neighbours too.
    if (!tile.overlaps(scene.view) || (tile.height < 5 && tile.overlaps(previous))) continue;
    previous = tile.atLeast(6);
    scene.canvas.outline(previous.inset(-1), scene.canvas.theme.text, tileRounding(tile), tile.height < 14 ? 1.5F : 3);
  }
}

}  // namespace

void paintBlocks(const Scene& scene) {
  forEachBlockInView(scene, [&](uint32_t block, Rect frame) { paintBlock(scene, block, frame); });
  outlineHighlightedThreads(scene);
}

void paintBlockLabels(const Scene& scene) {
  const Theme& theme = scene.canvas.theme;
  const BlockBox& shape = scene.layout.block;
  if (scene.lens(shape.label).height < kLeastNumberedHeight) return;

  forEachBlockInView(scene, [&](uint32_t block, Rect) {
    const Lens lens = scene.lens.after(scene.layout.lensOf(block));
    const Rect label = lens(shape.label);
    const bool captioned = lens.scaled(shape.threads.box).y >= kCaptionedHeight;
    const float size = std::min(label.height * 0.9F, captioned ? kDetailText : kNoteText);
    scene.canvas.label(label, "block " + pointText(scene.replay.launch().grid, block),
                       {Face::Bold, size, theme.ofBlock(block)}, theme.well);

    if (scene.activities.ofBlock(block).empty()) return;
    paintSliceLabels(scene, shape.threads.through(lens), 0, "z = {}");
    for (const ArrayBox& array : shape.shared) paintArrayLabel(scene, array.inBlock(block, lens));
  });
}

}  // namespace warpwalk::ui

#include <fmt/format.h>

#include "replay/narration.hpp"
#include "trace/text.hpp"
#include "ui/scene_painters.hpp"

namespace warpwalk::ui {
namespace {

using replay::Activity;

constexpr float kCaptionedHeight = 55;

std::string tileName(Dim3 block, uint32_t thread) {
  std::string name = pointText(block, thread);
  std::erase_if(name, [](char c) { return c == '(' || c == ')' || c == ' '; });
  return block.rank() == 1 ? "t" + name : name;
}

/// A long equation goes on in the next line if that is free, or else gives way to its result.
void paintCaption(const Canvas& canvas, Rect room, const replay::ThreadCaption& caption, Colour ink) {
  const TextStyle style{Face::Code, std::min(room.height / 2 - 1, 21.0F), ink, Align::Centre};
  const Rect first = room.takeTop(room.height / 2);
  const size_t equals = caption.second.rfind('=');
  if (!canvas.textIfFits(room, caption.second, style, 11) && equals != std::string::npos) {
    canvas.textIfFits(room, caption.second.substr(equals), style, 11);
    if (canvas.textIfFits(first, caption.second.substr(0, equals), style, 11)) return;
  }
  if (!canvas.textIfFits(first, caption.first, style, 11)) {
    canvas.textIfFits(first, caption.first.substr(0, caption.first.find(' ')), style, 11);
  }
}

void paintThread(const Scene& scene, ThreadId thread, Rect rect) {
  const Canvas& canvas = scene.canvas;
  const Theme& theme = canvas.theme;
  const Activity activity = replay::activityOf(scene.replay, thread, scene.step);
  const Colour owner = theme.ofBlock(thread.block);
  const bool acts = activity == Activity::Acting || activity == Activity::Faulting;
  const bool ready = scene.step == 0;
  const bool tinted = ready || activity == Activity::FailingTest;
  const float rounding = rect.height < 10 ? 0 : std::min(rect.height / 9, 7.0F);
  Canvas::fill(rect,
               activity == Activity::Faulting  ? theme.bad
               : acts                          ? owner
               : tinted                        ? mix(theme.well, owner, 0.4F)
               : activity == Activity::Waiting ? theme.controlHover
                                               : theme.control,
               rounding);
  if (scene.highlight.threads.contains(thread)) {
    Canvas::outline(rect.inset(-1), theme.text, rounding, rect.height < 14 ? 1.5F : 3);
  }
  if (rect.height < 13) return;

  const Colour ink = acts ? theme.ink : tinted ? theme.text : theme.faint;
  if (canvas.log != nullptr) canvas.noteTarget(fmt::format("thread {}:{}", thread.block, thread.thread), rect);
  Rect room = rect.inset(2, rect.height >= kCaptionedHeight ? 4 : 0);
  const bool captioned = rect.height >= kCaptionedHeight && !ready;
  const Rect name = captioned ? room.takeTop(room.height * 0.38F) : room;
  canvas.textIfFits(
      name, tileName(scene.replay.launch().block, thread.thread),
      {Face::BoldCode, std::min(name.height - 1, captioned ? 24.0F : rect.height / 4 + 9), ink, Align::Centre}, 11);
  if (captioned) paintCaption(canvas, room, replay::captionOf(scene.replay, thread, scene.step), ink);
}

/// A barrier holds only its own block, so each block has its own gate.
void paintGate(const Scene& scene, const BlockBox& box) {
  const Site* site = scene.replay.siteOf(scene.step);
  const auto inBlock = [&](const replay::Piece& piece) { return scene.replay.eventOf(piece).block == box.block; };
  if (site == nullptr || site->kind != SiteKind::Barrier ||
      std::ranges::none_of(scene.replay.timeline().piecesOf(scene.step), inBlock)) {
    return;
  }
  const Canvas& canvas = scene.canvas;
  const Rect gate = box.gate.moved(scene.origin);
  const bool labelled = gate.height > 20;
  const Rect bar{gate.x, gate.y + (labelled ? 6 : 3), gate.width, labelled ? 17.0F : 3.0F};
  const float open = bar.width / 2 * (1 - scene.progress);
  Canvas::fill({bar.x, bar.y, bar.width / 2 - open + 1, bar.height}, canvas.theme.text, 2);
  Canvas::fill({bar.centre().x + open - 1, bar.y, bar.width / 2 - open + 1, bar.height}, canvas.theme.text, 2);
  if (labelled && scene.progress >= 1) {
    canvas.textIfFits(bar, "barrier", {Face::Bold, 15, canvas.theme.panel, Align::Centre}, 11);
  }
}

}  // namespace

void paintBlock(const Scene& scene, const BlockBox& box) {
  const Canvas& canvas = scene.canvas;
  const Colour colour = canvas.theme.ofBlock(box.block);
  const Rect frame = box.frame.moved(scene.origin);
  Canvas::fill(frame, canvas.theme.well, 9);
  Canvas::outline(frame, colour, 9, 1.5F);
  for (uint32_t thread = 0; thread < box.threads.count; ++thread) {
    paintThread(scene, {box.block, thread}, box.threads.boxOf(thread).moved(scene.origin));
  }
  paintGate(scene, box);
}

void paintBlockLabel(const Scene& scene, const BlockBox& box) {
  const Theme& theme = scene.canvas.theme;
  scene.canvas.label(box.label.moved(scene.origin), "block " + pointText(scene.replay.launch().grid, box.block),
                     {Face::Bold, box.threads.box.y >= kCaptionedHeight ? 18.0F : 16.0F, theme.ofBlock(box.block)},
                     theme.well);
}

}  // namespace warpwalk::ui

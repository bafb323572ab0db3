#include <cmath>

#include "ui/scene_painters.hpp"

namespace warpwalk::ui {
namespace {

/// With more, only the highlighted threads' arrows are drawn in full; the cells' colours show the rest.
constexpr size_t kMostArrows = 48;
constexpr size_t kMostFaintArrows = 256;
constexpr int kSegments = 24;

struct Arrow {
  Rect from;
  Rect to;
  Value value;
  Colour colour = 0;
  bool lit = false;
};

/// A curve between the facing sides of two boxes.
std::array<Point, 4> curveOf(const Arrow& arrow) {
  const Point a = arrow.from.centre();
  const Point b = arrow.to.centre();
  const bool sideways = arrow.from.y < arrow.to.bottom() + 8 && arrow.to.y < arrow.from.bottom() + 8 &&
                        std::abs(a.x - b.x) > arrow.from.width;
  const Point way = sideways ? Point{b.x > a.x ? 1.0F : -1.0F, 0} : Point{0, b.y > a.y ? 1.0F : -1.0F};
  const Point start = a + Point{way.x * arrow.from.width, way.y * arrow.from.height} * 0.5F;
  const Point end = b - Point{way.x * (arrow.to.width + 2), way.y * (arrow.to.height + 2)} * 0.5F;
  const float bend = std::abs(sideways ? end.x - start.x : end.y - start.y) * 0.55F;
  return {start, start + way * bend, end - way * bend, end};
}

Point pointOn(const std::array<Point, 4>& curve, float t) {
  const float s = 1 - t;
  return curve[0] * (s * s * s) + curve[1] * (3 * s * s * t) + curve[2] * (3 * s * t * t) + curve[3] * (t * t * t);
}

void paintArrow(const Scene& scene, const Arrow& arrow, bool faint) {
  const std::array<Point, 4> curve = curveOf(arrow);
  const float eased = scene.progress * scene.progress * (3 - 2 * scene.progress);
  std::array<Point, kSegments + 1> points;
  for (int i = 0; i <= kSegments; ++i) points[i] = pointOn(curve, eased * static_cast<float>(i) / kSegments);
  const Colour colour = arrow.lit ? scene.canvas.theme.text : faded(arrow.colour, faint ? 0.22F : 0.9F);
  const float head = std::clamp(std::min(arrow.to.width, arrow.to.height) / 4, 5.0F, 10.0F);
  Canvas::stroke(points, colour, arrow.lit ? 2.6F : faint ? 1 : 1.7F);

  const Point tip = points.back();
  Point back = points[kSegments - 1] - tip;
  const float length = std::hypot(back.x, back.y);
  if (length < 0.01F || faint) return;
  back = back * (head / length);
  const Point side = Point{-back.y, back.x} * 0.6F;
  Canvas::triangle(tip - back * 0.15F, tip + back + side, tip + back - side, colour);

  if (scene.progress >= 1 || std::min(arrow.from.height, arrow.to.height) < 20) return;
  const std::string text = arrow.value.roundedText(3);
  const TextStyle style{Face::BoldCode, 19, scene.canvas.theme.ink, Align::Centre};
  const float width = scene.canvas.widthOf(text, style) + 14;
  const Rect pill{tip.x - width / 2, tip.y - 12, width, 24};
  Canvas::fill(pill, arrow.colour, 12);
  Canvas::outline(pill, scene.canvas.theme.ink, 12);
  scene.canvas.text(pill, text, style);
}

}  // namespace

void paintArrows(const Scene& scene) {
  const replay::Replay& replay = scene.replay;
  const Site* site = replay.siteOf(scene.step);
  if (site == nullptr || !site->isAccess()) return;
  std::vector<Arrow> arrows;
  size_t count = 0;
  replay.forEachLane(scene.step, [&](const Event& event, uint32_t lane, const uint64_t* words) {
    const bool lit =
        scene.highlight.threads.size() <= kWarpSize && scene.highlight.threads.contains(event.threadOf(lane));
    if (++count > kMostFaintArrows && !lit) return;
    const uint64_t address = words[kAddressColumn];
    const BlockBox* block = scene.layout.boxOf(event.block);
    const ArrayBox* array = replay.map().arrayAt(address) != nullptr
                                ? scene.layout.boxOf(replay::ArrayKey::at(address, event.block))
                                : nullptr;
    if (block == nullptr || array == nullptr || array->cells.count == 0) return;
    Arrow arrow{array->cells.boxOf(array->slotOf(replay::cellAtAddress(*array->array, address))).moved(scene.origin),
                block->threads.boxOf(event.threadOf(lane).thread).moved(scene.origin),
                replay::valueOfAccess(replay.program(), replay.map(), event, words,
                                      site->kind == SiteKind::Atomic ? kAtomicOperandColumn : kValueColumn),
                hasLane(event.flagged, lane) ? scene.canvas.theme.bad : scene.canvas.theme.ofBlock(event.block), lit};
    if (site->kind != SiteKind::Load) std::swap(arrow.from, arrow.to);
    arrows.push_back(arrow);
  });
  for (const bool lit : {false, true}) {
    for (const Arrow& arrow : arrows) {
      if (arrow.lit == lit && (lit || count <= kMostFaintArrows)) paintArrow(scene, arrow, !lit && count > kMostArrows);
    }
  }
}

}  // namespace warpwalk::ui

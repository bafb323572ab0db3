#include <cmath>

#include "ui/scene/scene_painters.hpp"

namespace warpwalk::ui {
namespace {

/// With more, only the highlighted threads' arrows are drawn in full; the cells' colours show the rest.
constexpr size_t kMostArrows = 48;
/// In two dimensions they run over other threads and cells, whose numbers must stay readable.
constexpr size_t kMostArrowsOverTiles = 4;
constexpr size_t kMostFaintArrows = 256;

struct Arrow {
  Rect from;
  Rect to;
  Value value;
  Colour colour = 0;
  bool lit = false;
};

void paintArrow(const Scene& scene, const Arrow& arrow, bool faint) {
  const Colour colour = arrow.lit ? scene.canvas.theme.text : faded(arrow.colour, faint ? 0.3F : 0.9F);
  const float head = std::clamp(std::min(arrow.to.width, arrow.to.height) / 4, 5.0F, 10.0F);
  const Point tip = scene.canvas.arrow(curveBetween(arrow.from, arrow.to), scene.progress, colour,
                                       arrow.lit ? 2.6F
                                       : faint   ? 1
                                                 : 1.7F,
                                       faint ? 0 : head);
  if (faint || scene.progress >= 1 || std::min(arrow.from.height, arrow.to.height) < 20) return;
  const std::string text = arrow.value.roundedText(3);
  const TextStyle style{Face::BoldCode, kBodyText, scene.canvas.theme.ink, Align::Centre};
  const float width = scene.canvas.widthOf(text, style) + 14;
  const Rect pill{tip.x - width / 2, tip.y - 12, width, 24};
  scene.canvas.fill(pill, arrow.colour, 12);
  scene.canvas.outline(pill, scene.canvas.theme.ink, 12);
  scene.canvas.text(pill, text, style);
}

}  // namespace

std::array<Point, 4> curveBetween(Rect from, Rect to) {
  const Point a = from.centre();
  const Point b = to.centre();
  const bool sideways = from.y < to.bottom() + 8 && to.y < from.bottom() + 8 && std::abs(a.x - b.x) > from.width;
  const Point way = sideways ? Point{b.x > a.x ? 1.0F : -1.0F, 0} : Point{0, b.y > a.y ? 1.0F : -1.0F};
  const Point start = a + Point{way.x * from.width, way.y * from.height} * 0.5F;
  const Point end = b - Point{way.x * (to.width + 2), way.y * (to.height + 2)} * 0.5F;
  const float bend = std::abs(sideways ? end.x - start.x : end.y - start.y) * 0.55F;
  return {start, start + way * bend, end - way * bend, end};
}

void paintArrows(const Scene& scene) {
  const replay::Replay& replay = scene.replay;
  const Site* site = replay.siteOf(scene.step);
  if (site == nullptr || !site->isAccess()) return;
  const Theme& theme = scene.canvas.theme;
  const bool tilesShow = scene.lens.scaled(scene.layout.block.threads.box).y >= 7;
  std::vector<Arrow> arrows;
  size_t count = 0;
  for (const replay::Piece& piece : replay.timeline().piecesOf(scene.step)) {
    const Event& event = replay.eventOf(piece);
    const bool blockShows = tilesShow && scene.lens(scene.layout.blocks.boxOf(event.block)).overlaps(scene.view);
    const auto firstLit = scene.highlight.threads.lower_bound(event.threadOf(0));
    const bool anyLit = scene.highlight.threads.size() <= kWarpSize && firstLit != scene.highlight.threads.end() &&
                        *firstLit <= event.threadOf(kWarpSize - 1);
    for (const uint32_t lane : Lanes{anyLit || (blockShows && !scene.walk.following()) ? piece.lanes : 0}) {
      const ThreadId thread = event.threadOf(lane);
      const bool lit = anyLit && scene.highlight.threads.contains(thread);
      const Rect tile = scene.lens(scene.layout.rectOf(thread));
      if (!lit && (scene.walk.following() || !blockShows || !tile.overlaps(scene.view) || ++count > kMostFaintArrows)) {
        continue;
      }
      const uint64_t* words = replay.record().log.wordsOf(event, lane);
      const uint64_t address = words[kAddressColumn];
      const Array* array = replay.map().arrayAt(address);
      const auto cell = array == nullptr ? std::nullopt
                                         : scene.layout.rectOf(CellId{replay::ArrayKey::at(address, event.block),
                                                                      replay::cellAtAddress(*array, address)});
      if (!cell) continue;
      Arrow arrow{scene.lens(*cell), tile,
                  replay::valueOfAccess(replay.program(), replay.map(), event, words,
                                        site->kind == SiteKind::Atomic ? kAtomicOperandColumn : kValueColumn),
                  hasLane(event.flagged, lane) ? theme.bad : scene.palette.ofThread(thread), lit};
      // Lines that leave the view for good would only cover the numbers.
      if (!lit && !arrow.from.overlaps(scene.view)) continue;
      if (site->kind != SiteKind::Load) std::swap(arrow.from, arrow.to);
      arrows.push_back(arrow);
    }
  }
  for (const bool lit : {false, true}) {
    for (const Arrow& arrow : arrows) {
      if (arrow.lit == lit && (lit || count <= kMostFaintArrows)) {
        paintArrow(scene, arrow,
                   !lit && count > (replay.launch().block.rank() > 1 ? kMostArrowsOverTiles : kMostArrows));
      }
    }
  }
}

}  // namespace warpwalk::ui

#include <cmath>

#include "ui/scene/scene_painters.hpp"

namespace warpwalk::ui {
namespace {

/// With more arrows than this, all but the highlighted threads' are drawn faintly.
constexpr size_t kMostArrows = 48;
/// The limit is lower for blocks of two dimensions, where arrows run over other threads and cells and hide their
/// numbers.
constexpr size_t kMostArrowsOverTiles = 4;
/// With more arrows than this, only the highlighted threads' are drawn. The cells' colours show the rest.
constexpr size_t kMostFaintArrows = 256;
/// An arrow carries its value only between boxes that are at least this high.
constexpr float kLeastHeightForValue = 20;

struct Arrow {
  Rect from;
  Rect to;
  Value value;
  Colour colour = 0;
  bool highlighted = false;
};

/// The arrows of one step.
struct StepArrows {
  std::vector<Arrow> arrows;
  size_t plainThreadsInView = 0;  ///< The threads in view that access memory and are not highlighted.
};

/// Draws the value that travels at an arrow's tip.
void paintCarriedValue(const Canvas& canvas, const Arrow& arrow, Point tip) {
  const std::string text = arrow.value.roundedText(3);
  const TextStyle style{Face::BoldCode, kBodyText, canvas.theme.ink, Align::Centre};
  const float width = canvas.widthOf(text, style) + 14;
  const Rect pill{tip.x - width / 2, tip.y - 12, width, 24};
  canvas.fill(pill, arrow.colour, 12);
  canvas.outline(pill, canvas.theme.ink, 12);
  canvas.text(pill, text, style);
}

void paintFaintArrow(const Scene& scene, const Arrow& arrow) {
  scene.canvas.arrow(curveBetween(arrow.from, arrow.to), scene.progress, faded(arrow.colour, 0.3F), 1, 0);
}

void paintArrow(const Scene& scene, const Arrow& arrow) {
  const Colour colour = arrow.highlighted ? scene.canvas.theme.text : faded(arrow.colour, 0.9F);
  const float thickness = arrow.highlighted ? 2.6F : 1.7F;
  const float head = std::clamp(std::min(arrow.to.width, arrow.to.height) / 4, 5.0F, 10.0F);
  const Point tip = scene.canvas.arrow(curveBetween(arrow.from, arrow.to), scene.progress, colour, thickness, head);

  if (scene.progress < 1 && std::min(arrow.from.height, arrow.to.height) >= kLeastHeightForValue) {
    paintCarriedValue(scene.canvas, arrow, tip);
  }
}

/// Returns the arrow for one lane's access, or nothing if it is not to be drawn. `tile` is the thread's box on the
/// screen.
std::optional<Arrow> arrowOf(const Scene& scene, const Event& event, uint32_t lane, Rect tile, bool highlighted) {
  const replay::Replay& replay = scene.replay;
  const uint64_t* words = replay.record().log.wordsOf(event, lane);
  const uint64_t address = words[kAddressColumn];
  const Array* array = replay.map().arrayAt(address);
  if (array == nullptr) return std::nullopt;
  const CellId id{replay::ArrayKey::at(address, event.block), replay::cellAtAddress(*array, address)};
  const std::optional<Rect> inLayout = scene.layout.rectOf(id);
  if (!inLayout) return std::nullopt;

  // An arrow to a cell that is out of view would only cover the numbers.
  const Rect cell = scene.lens(*inLayout);
  if (!highlighted && !cell.overlaps(scene.view)) return std::nullopt;

  const SiteKind kind = replay.siteOf(scene.step)->kind;
  const auto column = kind == SiteKind::Atomic ? kAtomicOperandColumn : kValueColumn;
  return Arrow{
      .from = kind == SiteKind::Load ? cell : tile,
      .to = kind == SiteKind::Load ? tile : cell,
      .value = replay::valueOfAccess(replay.program(), replay.map(), event, words, column),
      .colour = hasLane(event.flagged, lane) ? scene.canvas.theme.bad : scene.palette.ofThread(event.threadOf(lane)),
      .highlighted = highlighted};
}

/// Whether an event's warp has a highlighted thread. A highlight of more threads than one warp has does not count.
bool hasHighlightedThread(const Highlight& highlight, const Event& event) {
  if (highlight.threads.size() > kWarpSize) return false;
  const auto first = highlight.threads.lower_bound(event.threadOf(0));
  return first != highlight.threads.end() && *first <= event.threadOf(kWarpSize - 1);
}

StepArrows arrowsOfStep(const Scene& scene) {
  // Threads that are not highlighted have arrows only if their tiles can be seen, and no thread is being followed.
  const bool tilesShow = scene.lens.scaled(scene.layout.block.threads.box).y >= kLeastGappedHeight;
  const bool wantsPlainArrows = tilesShow && !scene.walk.following();

  StepArrows found;
  for (const replay::Piece& piece : scene.replay.timeline().piecesOf(scene.step)) {
    const Event& event = scene.replay.eventOf(piece);
    const bool plainArrowsInBlock =
        wantsPlainArrows && scene.lens(scene.layout.blocks.boxOf(event.block)).overlaps(scene.view);
    const bool anyHighlighted = hasHighlightedThread(scene.highlight, event);
    if (!plainArrowsInBlock && !anyHighlighted) continue;

    for (const uint32_t lane : Lanes{piece.lanes}) {
      const ThreadId thread = event.threadOf(lane);
      const bool highlighted = anyHighlighted && scene.highlight.threads.contains(thread);
      const Rect tile = scene.lens(scene.layout.rectOf(thread));
      if (!highlighted) {
        if (!plainArrowsInBlock || !tile.overlaps(scene.view)) continue;
        ++found.plainThreadsInView;
        if (found.plainThreadsInView > kMostFaintArrows) continue;
      }
      if (const auto arrow = arrowOf(scene, event, lane, tile, highlighted)) found.arrows.push_back(*arrow);
    }
  }
  return found;
}

}  // namespace

std::array<Point, 4> curveBetween(Rect from, Rect to) {
  // The curve leaves sideways if the boxes stand next to each other, and otherwise up or down.
  const Point a = from.centre();
  const Point b = to.centre();
  const bool level = from.y < to.bottom() + 8 && to.y < from.bottom() + 8;
  const bool sideways = level && std::abs(a.x - b.x) > from.width;
  const Point horizontal{b.x > a.x ? 1.0F : -1.0F, 0};
  const Point vertical{0, b.y > a.y ? 1.0F : -1.0F};
  const Point way = sideways ? horizontal : vertical;

  const Point start = a + Point{way.x * from.width, way.y * from.height} * 0.5F;
  const Point end = b - Point{way.x * (to.width + 2), way.y * (to.height + 2)} * 0.5F;
  const float bend = std::abs(sideways ? end.x - start.x : end.y - start.y) * 0.55F;
  return {start, start + way * bend, end - way * bend, end};
}

void paintArrows(const Scene& scene) {
  const Site* site = scene.replay.siteOf(scene.step);
  if (site == nullptr || !site->isAccess()) return;
  const StepArrows found = arrowsOfStep(scene);

  if (found.plainThreadsInView <= kMostFaintArrows) {
    const size_t mostInFull = scene.replay.launch().block.rank() > 1 ? kMostArrowsOverTiles : kMostArrows;
    for (const Arrow& arrow : found.arrows) {
      if (arrow.highlighted) continue;
      if (found.plainThreadsInView > mostInFull) {
        paintFaintArrow(scene, arrow);
      } else {
        paintArrow(scene, arrow);
      }
    }
  }

  // Highlighted arrows come last, so that they are on top.
  for (const Arrow& arrow : found.arrows) {
    if (arrow.highlighted) paintArrow(scene, arrow);
  }
}

}  // namespace warpwalk::ui

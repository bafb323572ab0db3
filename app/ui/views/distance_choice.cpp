#include "ui/views/distance_choice.hpp"

#include "ui/scene/scene_layout.hpp"

namespace warpwalk::ui {
namespace {

/// The whole launch is judged in a picture of this size, so that the choice does not change with the window's.
constexpr Point kUsualPictureSize{1100, 600};
/// Below this, the cells of a whole launch have numbers that are too small, or none.
constexpr float kLeastReadableSide = 22;
/// No launch with more threads than this can be read as a whole.
constexpr uint64_t kMostReadableThreads = 256;
/// In a narrower row, the buttons have one word each.
constexpr float kLeastRowForLongNames = 1000;

/// The rounds are always those of one block.
Distance shownDistance(const Walk& walk) { return walk.view == ViewKind::Rounds ? Distance::Block : walk.distance(); }

void goToDistance(Walk& walk, Distance distance) {
  if (distance == shownDistance(walk)) return;
  walk.view = ViewKind::Threads;
  walk.chosenDistance = distance;
}

}  // namespace

Distance distanceThatSuits(const replay::Replay& replay) {
  if (replay.record().keptBlocks.empty()) return Distance::Launch;
  // Images are shown large, with magnifiers for their numbers.
  if (!replay::imagesOf(replay).empty()) return Distance::Launch;
  if (replay.launch().threadCount() > kMostReadableThreads) return Distance::Block;
  const SceneLayout whole(replay, {}, kUsualPictureSize, SceneLayout::Detail::Full);
  const auto isReadable = [](const ArrayBox& box) {
    return std::min(box.cells.box.x, box.cells.box.y) >= kLeastReadableSide;
  };
  const bool allAre =
      std::ranges::all_of(whole.arrays, isReadable) && std::ranges::all_of(whole.block.shared, isReadable);
  // Where a row of threads wraps, its arrows cross the rows below.
  const bool threadsWrap = replay.launch().block.rank() == 1 && whole.block.threads.columns < replay.launch().block.x;
  return allAre && !threadsWrap ? Distance::Launch : Distance::Block;
}

void drawDistanceChoice(Frame& frame, Rect& row) {
  struct Choice {
    Distance distance;
    const char* name;
    const char* shortName;
    const char* help;
  };
  static constexpr std::array<Choice, 3> kFromTheRight{{
      {Distance::Warp, "One warp", "Warp", "The lanes of one warp (Z goes closer)"},
      {Distance::Block, "One block", "Block", "One block, with dots for what is left out (Z, Shift+Z)"},
      {Distance::Launch, "Whole launch", "Launch", "Every thread and every cell (Shift+Z goes farther away)"},
  }};

  Walk& walk = frame.walk;
  const bool isSmall = walk.usualDistance == Distance::Launch && walk.replay()->launch().threadCount() <= kWarpSize;
  if (walk.replay()->record().keptBlocks.empty() || (isSmall && shownDistance(walk) == Distance::Launch)) return;

  const bool hasRoom = row.width >= kLeastRowForLongNames;
  for (const Choice& choice : kFromTheRight) {
    if (choice.distance == Distance::Warp && walk.replay()->launch().warpsPerBlock() == 1) continue;
    const char* name = hasRoom ? choice.name : choice.shortName;
    const float width = frame.canvas.widthOf(name, {Face::Plain, Canvas::labelSizeFor(row)}) + 20;
    if (frame.canvas.button(row.takeRight(width, kTightGap), name, choice.distance == shownDistance(walk),
                            choice.help)) {
      goToDistance(walk, choice.distance);
    }
  }
  row.takeRight(kItemGap);
}

void changeDistance(Walk& walk, int closer) {
  if (walk.replay()->record().keptBlocks.empty()) return;
  const bool hasWarps = walk.replay()->launch().warpsPerBlock() > 1;
  switch (shownDistance(walk)) {
    case Distance::Launch: return goToDistance(walk, closer > 0 ? Distance::Block : Distance::Launch);
    case Distance::Warp: return goToDistance(walk, closer > 0 ? Distance::Warp : Distance::Block);
    case Distance::Block:
      if (closer < 0 || hasWarps) goToDistance(walk, closer > 0 ? Distance::Warp : Distance::Launch);
  }
}

void takeDistanceKeys(const Input& input, Walk& walk) {
  if (input.pressedAfresh(Key::Z)) changeDistance(walk, input.holds(Modifier::Shift) ? -1 : 1);
}

}  // namespace warpwalk::ui

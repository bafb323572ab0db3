#include "ui/views/close_up.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "base/text.hpp"
#include "replay/closeup/worked_step.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kCloseUpHeaderHeight = 28;
constexpr float kCloseUpFooterHeight = 24;
constexpr const char* kBlockField = "block's name";
constexpr Point kCloseUpPadding{14, 6};
/// An axis remembers this many of the indices that clicks have opened.
constexpr size_t kMostOpenedIndices = 48;

std::string blockText(const Launch& launch, uint32_t block) { return withoutBrackets(pointText(launch.grid, block)); }

/// Draws a title between two arrows. Returns -1 or 1 if an arrow was clicked, and otherwise 0. `drawTitle` takes its
/// width from the row.
int drawPager(const Canvas& canvas, Rect& row, const char* noun, Colour colour,
              const std::function<void()>& drawTitle) {
  int direction = 0;
  const auto drawArrow = [&](const char* sign, const char* name, const char* key, int way) {
    if (canvas.isExport()) return;
    const Rect rect = row.takeLeft(22);
    const Interaction use = canvas.control(rect, fmt::format("{} {}", name, noun));
    if (use.hovered) canvas.fill(rect, canvas.theme.control, kRowRadius);
    if (use.hovered) canvas.tooltip(fmt::format("The {} {} ({})", name, noun, key));
    canvas.text(rect, sign, {Face::Bold, kSubtitleText, colour, Align::Centre});
    if (use.clicked) direction = way;
  };
  drawArrow("‹", "previous", "comma", -1);
  drawTitle();
  drawArrow("›", "next", "full stop", 1);
  row.takeLeft(kSectionGap);
  return direction;
}

/// Says which parts of the buffers a block uses, as far as that fits.
void paintFootprint(const Canvas& canvas, Rect row, const replay::BlockStudy& study) {
  std::vector<std::string> read;
  std::vector<std::string> written;
  for (const replay::ArrayUse& use : study.uses) {
    if (!use.isShared() && use.array->cellCount() > 1) {
      (use.writes ? written : read).push_back(replay::usedPartText(use));
    }
  }

  std::vector<std::string> sentences;
  if (!read.empty() && !written.empty()) {
    sentences.push_back(fmt::format("It reads {}, and writes {}", listed(read), listed(written)));
  }
  if (!written.empty()) sentences.push_back("It writes " + listed(written));
  if (!read.empty()) sentences.push_back("It reads " + listed(read));
  for (const std::string& sentence : sentences) {
    if (canvas.textIfFits(row, sentence, {Face::Plain, kCaptionText, canvas.theme.soft, Align::Right}, kLabelText)) {
      return;
    }
  }
}

}  // namespace

void CloseUp::followSelectedCell(Walk& walk) {
  const CellId* cell = walk.selectedCell();
  const auto selected = cell != nullptr ? std::optional(*cell) : std::nullopt;
  if (std::exchange(followedCell_, selected) == selected || !selected) return;

  const auto touches = walk.replay()->memory().cellAt(cell->array, cell->cell, kNone).touches;
  const auto isOwn = [&](const replay::Touch& touch) { return touch.thread.block == walk.latestThread().block; };
  if (touches.empty() || std::ranges::any_of(touches, isOwn)) return;
  walk.moveCloseUp(touches.back().thread);
  walk.select(*selected);
}

Framing CloseUp::framingFor(const Walk& walk, Of of) const {
  Framing framing{.threads = of == Of::Warp ? study_->warpOf(walk.latestThread().thread) : study_->allThreads(),
                  .opened = opened_,
                  .hiddenArrays = walk.hiddenArrays,
                  .colouring = walk.colouring};
  framing.featured = study_->accesses.typicalThread(framing.threads);

  const auto require = [&](ThreadId thread) {
    if (thread.block == study_->block() && framing.threads.holds(thread.thread)) {
      framing.requiredThreads.push_back(thread.thread);
    }
  };
  if (const ThreadId* thread = walk.selectedThread()) {
    framing.featured = thread->thread;
    require(*thread);
  }
  if (const CellId* cell = walk.selectedCell()) framing.requiredCells.push_back(*cell);

  if (walk.shownFinding() != nullptr) {
    for (const replay::Evidence::Act& act : walk.evidence().acts) require(act.where.thread);
    if (walk.evidence().cell) framing.requiredCells.push_back(*walk.evidence().cell);
  }
  return framing;
}

void CloseUp::prepare(const Frame& frame, Rect room, Of of) {
  const Walk& walk = frame.walk;
  const Theme& theme = frame.canvas.theme;
  const std::shared_ptr<const replay::BlockStudy> earlier = std::exchange(study_, walk.study());
  if (study_ != earlier) opened_.clear();
  if (study_ != earlier || palette_->colouring != walk.colouring) {
    palette_.emplace(*walk.replay(), theme, walk.colouring);
  }

  LayoutKey key{study_.get(), of, framingFor(walk, of), room.corner(), {room.width, room.height}, theme.well};
  if (key != laidOutFor_) {
    laidOutFor_ = std::move(key);
    const Framing& framing = laidOutFor_.framing;
    const bool isProduct = of == Of::Block && suitsProductFigure(*study_, framing);
    maps_.emplace(*study_, framing.hiddenArrays);
    if (!isProduct) maps_->placeBeside(room);
    frame_ = room;

    room = room.inset(kCloseUpPadding.x, kCloseUpPadding.y);
    room.takeTop(kCloseUpHeaderHeight, kTightGap);
    room.takeBottom(kCloseUpFooterHeight, kTightGap);
    if (of == Of::Rounds) {
      figure_ = makeRoundsFigure(*study_, framing, room);
    } else if (isProduct) {
      figure_ = makeProductFigure(*study_, framing, room, theme);
      maps_->placeWithin(figure_->spareRoom());
    } else {
      figure_ = makeBlockFigure(*study_, framing, room);
    }
    foldedFor_.reset();
  }
  if (std::exchange(foldedFor_, walk.step()) != walk.step()) figure_->foldFor(walk.step());
}

void CloseUp::draw(Frame& frame, Rect room, Of of) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  followSelectedCell(walk);
  prepare(frame, room, of);

  const Colour colour = canvas.theme.ofBlock(study_->block());
  canvas.fill(frame_, canvas.theme.well, kPanelRadius);
  canvas.outline(frame_, colour, kPanelRadius, 1.5F);
  Rect inner = frame_.inset(kCloseUpPadding.x, kCloseUpPadding.y);
  drawHeader(frame, inner.takeTop(kCloseUpHeaderHeight), of);
  const Rect footer = inner.takeBottom(kCloseUpFooterHeight);
  if (!opened_.empty() && canvas.button(Rect(footer).takeRight(110), "Fold again", false, "Close the dots (F)")) {
    opened_.clear();
  }

  // The controls above lie within the picture, and so must be drawn before it to get the mouse.
  const Interaction use = canvas.control(room, "close-up");
  TraceBudget budget;
  Pointed pointed;
  const CloseScene scene{canvas,
                         walk,
                         *walk.replay(),
                         *study_,
                         laidOutFor_.framing,
                         frame.highlight,
                         *palette_,
                         budget,
                         walk.step(),
                         memoryStepOf(walk),
                         walk.playback.progress(),
                         use.hovered ? canvas.pointer() : std::nullopt,
                         pointed};
  canvas.clipped(frame_, [&] { figure_->paint(scene); });
  const std::optional<uint32_t> pointedBlock = maps_->paint(scene, pictures_, frame_);
  drawFooter(scene, footer);

  frame.unsettled = frame.unsettled || budget.exceeded;
  if (use.hovered) followPointer(frame, pointed, pointedBlock, use.clicked);
}

void CloseUp::drawHeader(Frame& frame, Rect row, Of of) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const Launch& launch = walk.replay()->launch();
  const TextStyle style{Face::Bold, kSecondaryText, canvas.theme.ofBlock(study_->block())};
  const auto drawWords = [&](const std::string& words) { row.takeLeft(canvas.text(row, words, style, kShrunkText)); };

  // A click on the block's name turns it into a field for another's.
  const auto drawBlockName = [&] {
    if (frame.fields.isEditing(kBlockField)) {
      const auto typed = frame.fields.edit(canvas, row.takeLeft(150), blockText(launch, study_->block()));
      const std::optional<Dim3> point = typed ? parsePoint(withoutBrackets(*typed)) : std::nullopt;
      if (point && launch.grid.contains(*point)) return goToBlock(walk, launch.grid.indexOf(*point));
      if (typed) {
        complaint_ =
            fmt::format("There is no block {}: the grid has {}, counted from 0.", *typed, extentText(launch.grid));
      }
      return;
    }
    const std::string name =
        fmt::format("block {} of {}", pointText(launch.grid, study_->block()),
                    launch.grid.rank() == 1 ? grouped(launch.blockCount()) : extentText(launch.grid));
    const Interaction use = canvas.control(Rect(row).takeLeft(canvas.widthOf(name, style)), kBlockField);
    if (use.hovered) canvas.tooltip("Click to type another block");
    if (use.clicked) frame.fields.begin(kBlockField);
    drawWords(name);
  };

  if (launch.blockCount() == 1) {
    drawWords("the only block");
    row.takeLeft(kSectionGap);
  } else if (const int direction = drawPager(canvas, row, "block", style.colour, drawBlockName)) {
    goToNeighbour(walk, Of::Block, direction);
  }

  if (of == Of::Warp) {
    const std::string name =
        fmt::format("warp {} of {}", laidOutFor_.framing.threads.first / kWarpSize, launch.warpsPerBlock());
    if (const int direction = drawPager(canvas, row, "warp", style.colour, [&] { drawWords(name); })) {
      goToNeighbour(walk, of, direction);
    }
  }

  if (!complaint_.empty()) {
    canvas.text(row, complaint_, {Face::Plain, kCaptionText, canvas.theme.warning, Align::Right}, kShrunkText);
  } else if (walk.replay()->record().truncated) {
    canvas.text(row, "Only the first part of its steps was kept.",
                {Face::Plain, kCaptionText, canvas.theme.warning, Align::Right}, kShrunkText);
  } else if (of != Of::Warp) {
    paintFootprint(canvas, row, *study_);
  }
}

/// Works out the featured thread's part in the step.
void CloseUp::drawFooter(const CloseScene& scene, Rect row) {
  const Canvas& canvas = scene.canvas;
  if (!opened_.empty()) row.takeRight(110, kItemGap);
  // Unless the user has chosen one, any thread that has a part in the step will do.
  uint32_t featured = scene.framing.featured;
  const auto isIdle = [&](uint32_t thread) {
    return replay::activityOf(scene.replay, scene.idOf(thread), scene.step) <= replay::Activity::Waiting;
  };
  const replay::ThreadRange threads = scene.framing.threads;
  for (uint32_t other = threads.first;
       other < threads.end && scene.walk.selectedThread() == nullptr && isIdle(featured); ++other) {
    featured = other;
  }

  std::vector<std::string> parts = replay::workedStep(scene.replay, scene.idOf(featured), scene.step);
  if (parts.empty()) return;

  const std::string name = "thread " + pointText(scene.replay.launch().block, featured);
  row.takeLeft(canvas.text(row, name, {Face::Bold, kCaptionText, scene.blockColour()}), kSectionGap);
  if (scene.pointsAt(row)) scene.pointed.words = fmt::format("{}", fmt::join(parts, "\n"));

  // The parts that do not fit are only in the tooltip.
  const TextStyle style{Face::Code, kNoteText, canvas.theme.text};
  for (; parts.size() > 1; parts.pop_back()) {
    if (canvas.textIfFits(row, fmt::format("{}", fmt::join(parts, ";  ")), style, kShrunkText)) return;
  }
  canvas.text(row, parts[0], style, kShrunkText);
}

void CloseUp::followPointer(Frame& frame, const Pointed& pointed, std::optional<uint32_t> block, bool clicked) {
  Walk& walk = frame.walk;
  if (block) {
    frame.canvas.tooltip("Go to block " + pointText(walk.replay()->launch().grid, *block));
    if (clicked) goToBlock(walk, *block);
    return;
  }

  if (!pointed.words.empty()) frame.canvas.tooltip(pointed.words);
  std::visit([&](const auto& thing) { frame.hover = thing; }, pointed.thing);
  if (!clicked) return;
  complaint_.clear();
  if (pointed.dots) return open(*pointed.dots);
  walk.select(pointed.thing);
}

void CloseUp::open(const Dots& dots) {
  // Dots that stand for too much open in the middle, so that a few clicks lead anywhere.
  const int64_t count = std::min(std::max<int64_t>(static_cast<int64_t>(dots.room / 2), 1), dots.indices.size());
  const int64_t first = dots.indices.first + (dots.indices.size() - count) / 2;
  std::vector<int64_t>& opened = opened_[dots.axis];
  for (int64_t index = first + count; index-- > first;) opened.insert(opened.begin(), index);
  opened.resize(std::min(opened.size(), kMostOpenedIndices));
}

void CloseUp::goToBlock(Walk& walk, uint32_t block) {
  const replay::Replay& replay = *walk.replay();
  complaint_.clear();
  if (replay.record().keeps(block)) return walk.moveCloseUp({block, walk.latestThread().thread});

  const std::string name = blockText(replay.launch(), block);
  if (target_.isRecording()) {
    complaint_ = fmt::format("This recording does not have block {}. It keeps {}.", name,
                             counted(replay.record().keptBlocks.size(), "block"));
    return;
  }
  if (runs_.showsPreview()) {
    complaint_ = fmt::format("You can go to block {} once the run has ended.", name);
    return;
  }
  runs_.recordBlock(name);
}

void CloseUp::goToNeighbour(Walk& walk, Of of, int direction) {
  const Launch& launch = walk.replay()->launch();
  const ThreadId from = walk.latestThread();
  const auto around = [&](int64_t index, int64_t count) {
    return static_cast<uint32_t>((index + direction + count) % count);
  };
  if (of == Of::Warp) {
    return walk.moveCloseUp({from.block, around(from.thread / kWarpSize, launch.warpsPerBlock()) * kWarpSize});
  }
  if (!target_.isRecording()) return goToBlock(walk, around(from.block, launch.blockCount()));

  // A recording cannot run again, so the blocks that it lacks are passed over.
  const std::vector<uint32_t>& kept = walk.replay()->record().keptBlocks;
  goToBlock(walk, kept[around(std::ranges::lower_bound(kept, from.block) - kept.begin(), std::ssize(kept))]);
}

void CloseUp::takeKeys(const Input& input, Walk& walk, Of of) {
  if (input.pressed(Key::F)) opened_.clear();
  for (const char32_t character : input.typed) {
    if (character == ',') goToNeighbour(walk, of, -1);
    if (character == '.') goToNeighbour(walk, of, 1);
  }
}

}  // namespace warpwalk::ui

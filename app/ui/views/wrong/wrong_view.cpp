#include <fmt/format.h>

#include <utility>

#include "base/error.hpp"
#include "replay/addressing.hpp"
#include "ui/state/running/block_recorder.hpp"
#include "ui/views/view_list.hpp"
#include "ui/views/wrong/contrast_panel.hpp"
#include "ui/views/wrong/wrong_map.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

using replay::Contrast;

constexpr float kMapShare = 0.39F;
constexpr float kWrongButtonHeight = 30;

bool hasWrongResults(const Walk& walk) { return walk.replay() != nullptr && walk.recording()->hasWrongCells(); }

CellId cellIdIn(const CheckedResult& result, uint64_t cell) {
  return {replay::ArrayKey::of(result.array.space, result.buffer), static_cast<int64_t>(cell)};
}

/// Whether a launch knows the result's buffer with the same cells, so that they can be selected and followed back.
bool hasCellsOf(const Recording& recording, uint32_t launch, const CheckedResult& result) {
  const std::vector<Array>& buffers = recording.buffersOf(launch);
  return result.buffer < buffers.size() && buffers[result.buffer].bytes == result.array.bytes &&
         buffers[result.buffer].cellCount() == result.array.cellCount() && !buffers[result.buffer].hidden;
}

/// Shows where a result differs from its expected values, and how one wrong element was made.
class WrongView final : public View {
 public:
  WrongView(const Target& target, RunControl& runs)
      : View({.kind = ViewKind::Wrong,
              .title = "Wrong results",
              .hint = "Which elements are wrong, and how each was made",
              .wide = true,
              .exportsLaterLaunches = false}),
        recorder_(target, runs) {}

  void draw(Frame& frame, const ViewRoom& room) override;
  [[nodiscard]] bool isOffered(const Walk& walk) const override { return hasWrongResults(walk); }
  [[nodiscard]] bool isShown(const Walk& walk) const override {
    return walk.view == traits.kind && hasWrongResults(walk);
  }
  [[nodiscard]] LaunchLine launchLine(const Frame& /*frame*/) const override { return LaunchLine::None; }
  void requireRenderable(const protocol::WindowJob& job, const Walk& walk) const override {
    if (!hasWrongResults(walk) && !job.element) {
      fail("--view wrong needs a result that differs from its expected values");
    }
  }

 private:
  /// A cell of a result, in terms that outlast a recording.
  struct Choice {
    uint32_t launch = 0;
    uint32_t buffer = 0;
    uint64_t cell = 0;
    bool operator==(const Choice&) const = default;
  };
  struct ContrastKey {
    uint64_t recording = 0;
    Choice choice;
    bool operator==(const ContrastKey&) const = default;
  };

  /// Follows the finding, the selection or the launch that the user has picked elsewhere. Returns the chosen result.
  const CheckedResult& followWalk(Walk& walk);
  /// Chooses a cell, or with none, the one that shows the mistake best.
  void choose(Walk& walk, const CheckedResult& result, std::optional<uint64_t> cell);
  void drawHeadline(Frame& frame, Rect& room, const CheckedResult& result);
  void drawButtons(Frame& frame, Rect row, const CheckedResult& result, const Contrast* contrast);
  /// Returns the chosen cell's contrast, or null after saying in `room` why there is none yet.
  const Contrast* contrastFor(Frame& frame, Rect room, const CheckedResult& result);

  BlockRecorder recorder_;
  WrongMap map_;
  Background<ContrastKey, Contrast> contrast_;

  std::optional<Choice> choice_;
  bool listsAllInputs_ = false;
  std::optional<ContrastKey> steppedFor_;  ///< The contrast whose cause the step was last moved to.

  // What the walk was like when this view last saw it.
  Selection seenSelection_;
  uint32_t seenLaunch_ = 0;
  uint32_t seenFindings_ = 0;
  uint32_t seenVisits_ = 0;
};

/// Goes to the step of a moment, in its launch.
void seekMoment(Walk& walk, const replay::ValueStory::Moment& moment) {
  walk.showLaunch(moment.launch);
  walk.playback.seek(walk.replay()->timeline().stepOf(moment.thread, moment.event));
}

void showMoment(Walk& walk, const replay::ValueStory::Moment& moment) {
  walk.hideFinding();
  walk.view = ViewKind::Threads;
  seekMoment(walk, moment);
  walk.selectByName(replay::threadText(walk.replay()->launch(), moment.thread));
}

void WrongView::choose(Walk& walk, const CheckedResult& result, std::optional<uint64_t> cell) {
  const Recording& recording = *walk.recording();
  const auto isRecorded = [&](uint64_t each) {
    const LaunchRecord& record = recording.launches[result.writeOf(each).launch];
    const uint32_t block = record.writerOf(result.buffer, result.array.offsetOfCell(each));
    return block == kNone || record.keeps(block);
  };
  const Choice choice{result.launch(), result.buffer, cell ? *cell : replay::tellingWrongCell(result, isRecorded)};
  if (std::exchange(choice_, choice) != choice) listsAllInputs_ = false;

  const uint32_t launch = result.writeOf(choice.cell).launch;
  walk.showLaunch(launch);
  walk.select(hasCellsOf(recording, launch, result) ? Selection(cellIdIn(result, choice.cell)) : Selection());
  seenSelection_ = walk.selection();
  seenLaunch_ = launch;
}

const CheckedResult& WrongView::followWalk(Walk& walk) {
  const Recording& recording = *walk.recording();
  const uint32_t launch = walk.replay()->launchIndex();
  const bool findingIsNew = std::exchange(seenFindings_, walk.findingVisits()) != walk.findingVisits();
  const bool placeIsNew = std::exchange(seenVisits_, walk.visits()) != walk.visits();
  const bool launchIsNew = std::exchange(seenLaunch_, launch) != launch;
  const bool selectionIsNew = std::exchange(seenSelection_, walk.selection()) != walk.selection();

  const CellId* cell = walk.selectedCell();
  if (cell != nullptr && cell->array.block == kNone && (selectionIsNew || placeIsNew || !choice_)) {
    const CheckedResult* result = recording.wrongResultIn(launch, cell->array.index());
    if (result != nullptr && result->array.hasCell(cell->cell)) {
      choose(walk, *result, cell->cell);
      return *result;
    }
  }
  if (const Finding* finding = walk.shownFinding(); findingIsNew && finding != nullptr) {
    if (const CheckedResult* result = recording.wrongResultOf(*finding)) {
      choose(walk, *result, std::nullopt);
      return *result;
    }
  }

  // Stay with the chosen cell while it exists, unless the user has gone to a launch with another wrong result.
  const auto isWrong = [](const CheckedResult& result) { return !result.wrongCells.empty(); };
  const auto ofLaunch = std::ranges::find_if(
      recording.results, [&](const CheckedResult& result) { return isWrong(result) && result.launch() == launch; });
  const CheckedResult* chosen = choice_ ? recording.wrongResultIn(choice_->launch, choice_->buffer) : nullptr;
  const bool movedOn =
      launchIsNew && recording.isProgram() && ofLaunch != recording.results.end() && &*ofLaunch != chosen;
  if (chosen != nullptr && choice_->cell < chosen->array.cellCount() && !movedOn) return *chosen;

  const CheckedResult& result =
      ofLaunch != recording.results.end() ? *ofLaunch : *std::ranges::find_if(recording.results, isWrong);
  choose(walk, result, std::nullopt);
  return result;
}

void WrongView::drawHeadline(Frame& frame, Rect& room, const CheckedResult& result) {
  const Canvas& canvas = frame.canvas;
  const Recording& recording = *frame.walk.recording();
  room.takeTop(kTightGap);

  std::vector<const CheckedResult*> wrong;
  std::vector<std::string> names;
  for (const CheckedResult& each : recording.results) {
    if (each.wrongCells.empty()) continue;
    wrong.push_back(&each);
    names.push_back(each.array.name + (recording.isProgram() ? fmt::format(", launch {}", each.launch()) : ""));
  }
  Rect words = room;
  if (wrong.size() > 1) {
    const size_t current = std::ranges::find(wrong, &result) - wrong.begin();
    const Rect button = words.takeRight(std::min(canvas.buttonWidth(names[current]), room.width / 3), kGroupGap)
                            .takeTop(kWrongButtonHeight);
    if (const auto picked = drawChoice(canvas, button, "wrong result", names[current], names, current)) {
      choose(frame.walk, *wrong[*picked], std::nullopt);
      frame.unsettled = true;
    }
  }

  canvas.paragraph(words, result.summary(), {Face::Plain, kDetailText, canvas.theme.text}, 0);
  canvas.paragraph(words, result.pattern, {Face::Bold, kDetailText, canvas.theme.warning}, kGroupGap);
  room.takeTop(std::max(words.y - room.y, kWrongButtonHeight + kControlGap));
}

void WrongView::drawButtons(Frame& frame, Rect row, const CheckedResult& result, const Contrast* contrast) {
  const Canvas& canvas = frame.canvas;
  const auto button = [&](const std::string& caption, bool primary, const char* help) {
    const float width = canvas.widthOf(caption, {Face::Plain, Canvas::labelSizeFor(row)}) + 24;
    return width <= row.width && canvas.button(row.takeLeft(width, kControlGap), caption, primary, help);
  };
  if (contrast != nullptr && contrast->cause &&
      button("Go to this thread and step", true, "Shows the threads at that step")) {
    return showMoment(frame.walk, *contrast->cause);
  }

  // Both buttons wrap round at the array's ends.
  const std::vector<uint64_t>& cells = result.wrongCells;
  if (cells.size() == 1 && cells[0] == choice_->cell) return;
  if (button("‹ Previous", false, "The wrong element before this one")) {
    const auto current = std::ranges::lower_bound(cells, choice_->cell);
    choose(frame.walk, result, current != cells.begin() ? current[-1] : cells.back());
  }
  if (button("Next wrong ›", false, "The wrong element after this one")) {
    const auto next = std::ranges::upper_bound(cells, choice_->cell);
    choose(frame.walk, result, next != cells.end() ? *next : cells.front());
  }
}

const Contrast* WrongView::contrastFor(Frame& frame, Rect room, const CheckedResult& result) {
  Walk& walk = frame.walk;
  const Recording& recording = *walk.recording();
  const uint64_t cell = choice_->cell;
  const ContrastKey key{walk.recordings(), *choice_};

  // Without a neighbour's block, there is still the cell's own story to tell.
  if (!contrast_.isAbout(key)) {
    const ResultWrite& write = result.writeOf(cell);
    BlockRecorder::Need need{write.launch, write.repeat};
    const bool hasLaunch = hasLaunchOf(recording, need);
    if (hasLaunch && !hasCellsOf(recording, write.launch, result)) {
      frame.canvas.notice(room, "The launch that wrote this element takes the buffer as another type.");
      return nullptr;
    }
    if (hasLaunch) need.blocks = replay::blocksBehind(recording, result, cell);

    const Array& array = hasLaunch ? recording.buffersOf(write.launch)[result.buffer] : result.array;
    const BlockRecorder::Status status =
        recorder_.require(recording, need, cellName(array, static_cast<int64_t>(cell)));
    const LaunchRecord& record = recording.launches[write.launch];
    const uint32_t own = record.writerOf(result.buffer, result.array.offsetOfCell(cell));
    if (status == BlockRecorder::Status::UnderWay || !hasLaunch || (own != kNone && !record.keeps(own))) {
      frame.canvas.notice(room, recorder_.remark());
      return nullptr;
    }
  }

  const Contrast* contrast =
      contrast_.get(key, [whole = walk.sharedRecording(), &result, cell](const std::stop_token& stop) {
        return replay::contrastOf(whole, result, cell, stop);
      });
  if (contrast == nullptr) {
    frame.canvas.notice(room, contrast_.busy() ? "Following the value back." : contrast_.error());
  }
  frame.unsettled = frame.unsettled || contrast_.busy();

  // The source shows the step's line, so that goes to the cause.
  if (contrast != nullptr && contrast->cause && std::exchange(steppedFor_, key) != key) {
    seekMoment(walk, *contrast->cause);
    seenLaunch_ = contrast->cause->launch;
    frame.unsettled = true;
  }
  return contrast;
}

void WrongView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  const CheckedResult& result = followWalk(frame.walk);
  const Choice shown = *choice_;
  drawHeadline(frame, body, result);
  if (choice_ != shown) return;

  const Rect mapRoom = body.takeLeft(body.width * kMapShare, 2 * kSectionGap);
  const Rect buttons = frame.presenting ? Rect{} : body.takeBottom(kWrongButtonHeight, kSectionGap);
  const Contrast* contrast = contrastFor(frame, body, result);
  if (contrast != nullptr) {
    if (const auto moment = drawContrast(frame, body, result, *contrast, listsAllInputs_)) {
      return showMoment(frame.walk, *moment);
    }
  }

  std::optional<uint64_t> neighbour;
  if (contrast != nullptr && contrast->right) neighbour = contrast->right->cell.cell;
  if (const auto clicked = map_.draw(frame, mapRoom, result, choice_->cell, neighbour)) {
    choose(frame.walk, result, clicked);
  }
  drawButtons(frame, buttons, result, contrast);
  frame.unsettled = frame.unsettled || choice_ != shown;
}

}  // namespace

std::unique_ptr<View> makeWrongView(const ViewParts& parts) {
  return std::make_unique<WrongView>(parts.target, parts.runs);
}

}  // namespace warpwalk::ui

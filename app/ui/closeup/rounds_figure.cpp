#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/closeup/worked_step.hpp"
#include "ui/closeup/sheet_folder.hpp"
#include "ui/closeup/sheet_layout.hpp"
#include "ui/closeup/sheet_painter.hpp"

namespace warpwalk::ui {
namespace {

using replay::Rounds;

// The distances between columns, and between rows.
constexpr float kLeastNetworkPitch = 36;
constexpr float kUsualNetworkPitch = 54;
constexpr float kMostNetworkPitch = 84;
constexpr float kLeastRoundPitch = 52;
/// Where rounds are left out anyway, those that are shown get more room for their arrows.
constexpr float kFoldedRoundPitch = 88;
constexpr float kMostRoundPitch = 104;
/// The threads of the current round stand in a band between two rows: their tiles, their sums, and their arrows.
constexpr float kThreadTileHeight = 36;
constexpr float kSumHeight = 20;
constexpr float kThreadBandHeight = kThreadTileHeight + kSumHeight + 26;
constexpr float kLaterRoundsHeight = 24;
/// This many neighbouring results of a round are in view with all that they are made from.
constexpr size_t kLeadingResults = 4;
/// The second operand's arrow ends this far from the first's, so that both heads show.
constexpr float kOperandSpacing = 9;

/// Whether a value that a row only carries over is used later, so that it still matters.
bool isStillNeeded(const replay::BlockStudy& study, uint32_t row, int64_t column) {
  const Rounds::Row& own = study.rounds->rows[row];
  if (own.holder.isRegister) return true;
  const replay::ArrayKey key = study.accesses.keyOf(own.holder.id);
  const auto touches = study.replay.memory().cellAt(key, own.firstCell + column, kNone).touches;
  const auto next = std::ranges::upper_bound(touches, own.lastStep, {}, &replay::Touch::step);
  return next == touches.end() ? key.block == kNone : next->kind != AccessKind::Write;
}

/// An array once for each round, in index order, with arrows between the rows and the current round's threads.
class RoundsFigure final : public Figure {
 public:
  RoundsFigure(const replay::BlockStudy& study, Framing framing, Rect room)
      : study_(study), rounds_(*study.rounds), framing_(std::move(framing)), room_(room) {
    float least = kLeastNetworkPitch;
    for (uint32_t index = 0; index < rounds_.rows.size(); ++index) {
      const Rounds::Row& row = rounds_.rows[index];
      columnCount_ = std::max(columnCount_, row.columns);
      if (row.results.empty()) continue;
      for (const int64_t column : {row.results.begin()->first, row.results.rbegin()->first}) {
        if (const auto value = rounds_.valueAt(study.replay, study.block(), index, column)) {
          least = std::max(least, pitchForValue(*value));
        }
      }
    }

    // A network is worth a tighter fit if all of it can then be seen.
    const float width = room.width - kStripLabelWidth + kCellGap.x;
    const float wholePitch = width / real(columnCount_);
    columnPitch_ =
        wholePitch >= least ? std::min(wholePitch, kMostNetworkPitch) : std::max(least + 2, kUsualNetworkPitch);
    columnRoom_ = {width / columnPitch_, kDotsInMatrix};
  }

  void foldFor(uint32_t step) override {
    current_ = rounds_.rowAt(step);
    isOver_ = step > rounds_.rows.back().endStep;
    columns_ = {wishesForColumns(), columnRoom_};

    const float height = room_.height - kIndexRowHeight - (isOver_ ? 0 : kThreadBandHeight);
    const auto last = std::ssize(rounds_.rows) - 1;
    // Arrows that pass folded columns are long and flat, and need more room than those of a whole network.
    const float leastPitch = real(columnCount_) <= columnRoom_.cells + 0.01F ? kLeastRoundPitch : kFoldedRoundPitch;
    const bool showsAll = (real(rounds_.rows.size()) - 0.4F) * leastPitch <= height;
    const float cells = showsAll ? real(rounds_.rows.size()) : (height - kLaterRoundsHeight) / kFoldedRoundPitch + 0.4F;
    rows_ = {{.wanted = {bandRow(), bandRow() - 1, std::max<int64_t>(bandRow() - 2, 0), 0}, .neighbours = {0, last}},
             {std::max(cells, 2.0F), kDotsInMatrix}};

    const float forRows = height - (rows_.shows(last) ? 0 : kLaterRoundsHeight);
    rowPitch_ = std::min(forRows / (rows_.length() - 0.5F), kMostRoundPitch);
    top_ = room_.y + kIndexRowHeight + std::max(forRows - (rows_.length() - 0.5F) * rowPitch_, 0.0F) / 2;
  }

  void paint(const CloseScene& scene) const override {
    for (const FoldedAxis::Slot& slot : rows_.slots()) {
      if (slot.isDots()) {
        paintFoldedRows(scene, slot);
      } else if (isOver_ || slot.indices.first != bandRow()) {
        paintLinks(scene, static_cast<uint32_t>(slot.indices.first));
      }
    }
    if (!isOver_) paintThreads(scene);
    paintLaterRounds(scene);

    for (const FoldedAxis::Slot& slot : rows_.slots()) {
      if (!slot.isDots()) paintRow(scene, static_cast<uint32_t>(slot.indices.first), &slot == rows_.slots().data());
    }
  }

 private:
  /// The row above which the threads stand. While the first row is loaded, they stand below that.
  [[nodiscard]] int64_t bandRow() const { return std::max(current_, 1U); }

  [[nodiscard]] FoldedAxis::Wishes wishesForColumns() const {
    FoldedAxis::Wishes wishes{.neighbours = {0, columnCount_ - 1}};
    const auto want = [&](const std::pair<const int64_t, Rounds::Result>& entry) {
      wishes.wanted.push_back(entry.first);
      for (const Rounds::Link& link : entry.second.links) wishes.wanted.push_back(link.column);
    };

    // First come the ends, and a few results around the featured thread's, with their operands.
    const std::map<int64_t, Rounds::Result>& results = rounds_.rows[bandRow()].results;
    auto lead = std::ranges::find(results, framing_.featured, [](const auto& entry) { return entry.second.thread; });
    if (lead == results.end()) lead = results.begin();
    if (lead != results.end()) want(*lead);
    wishes.wanted.insert(wishes.wanted.end(), {0, columnCount_ - 1});
    std::ranges::advance(lead, -2, results.begin());
    for (size_t count = 0; count < kLeadingResults && lead != results.end(); ++count) want(*lead++);
    const std::vector<int64_t> leading = wishes.wanted;

    // Then come the place where the threads stop working, and what the operands were made from.
    if (!results.empty()) want(*results.rbegin());
    for (const int64_t column : leading) {
      const std::map<int64_t, Rounds::Result>& earlier = rounds_.rows[bandRow() - 1].results;
      if (const auto result = earlier.find(column); result != earlier.end()) want(*result);
    }

    for (const CellId& cell : framing_.requiredCells) {
      const auto row = std::ranges::find(rounds_.rows, replay::Holder{false, cell.array.range}, &Rounds::Row::holder);
      if (row != rounds_.rows.end()) wishes.required.push_back(cell.cell - row->firstCell);
    }
    addOpenedIndices(wishes, framing_, {}, columnRoom_);
    std::erase_if(wishes.wanted, [&](int64_t column) { return !wishes.neighbours.holds(column); });
    std::erase_if(wishes.required, [&](int64_t column) { return !wishes.neighbours.holds(column); });
    return wishes;
  }

  [[nodiscard]] float topOf(const FoldedAxis::Slot& slot) const {
    return top_ + slot.start * rowPitch_ + (!isOver_ && slot.indices.first >= bandRow() ? kThreadBandHeight : 0);
  }

  /// Returns a strip at some height, with the figure's columns and no contents.
  [[nodiscard]] Sheet stripAt(float y, float height) const {
    Sheet strip{.form = replay::ArrayForm::flat(columnCount_), .extent = {{0, 0}, {0, columnCount_ - 1}}};
    strip.label = {room_.x, y, kStripLabelWidth - kCellGap.x, height + kCellGap.y};
    strip.origin = {room_.x + kStripLabelWidth, y};
    strip.pitch = {columnPitch_, height + kCellGap.y};
    strip.columnRoom = columnRoom_;
    strip.rows = {{.wanted = {0}}, {1}};
    strip.columns = columns_;
    return strip;
  }

  [[nodiscard]] Sheet stripOf(uint32_t row) const {
    return stripAt(topOf(*rows_.slotOf(row)), std::clamp(rowPitch_ * 0.42F, 28.0F, 40.0F));
  }

  [[nodiscard]] static std::string noteOf(const Rounds::Row& row) {
    if (row.round != 0) {
      return row.condition.empty() ? fmt::format("after round {}", row.round) : "after " + row.condition;
    }
    if (row.results.empty()) return "at the start";
    return row.holder.isRegister ? "in each thread" : "loaded";
  }

  void paintRow(const CloseScene& scene, uint32_t index, bool hasIndices) const {
    const Rounds::Row& row = rounds_.rows[index];
    Sheet strip = stripOf(index);
    strip.title = row.name;
    strip.note = noteOf(row);
    if (index > current_) strip.colour = scene.canvas.theme.faint;
    paintSheetLabel(scene, strip);
    paintDots(scene, strip);

    strip.forEachCell([&](int64_t column, Rect rect) {
      if (column < row.columns) paintCell(scene, index, column, rect);
      if (!hasIndices) return;
      scene.canvas.textIfFits({rect.x - 2, rect.y - kIndexRowHeight, rect.width + 4, kIndexRowHeight - 1},
                              fmt::to_string(row.firstCell + column),
                              {Face::Code, kIndexText, scene.canvas.theme.faint, Align::Centre}, kShrunkText);
    });
  }

  void paintCell(const CloseScene& scene, uint32_t index, int64_t column, Rect rect) const {
    const Canvas& canvas = scene.canvas;
    const Rounds::Row& row = rounds_.rows[index];
    const auto result = row.results.find(column);
    const bool isResult = result != row.results.end();
    const auto value = rounds_.valueAt(scene.replay, study_.block(), index, column);
    const bool isToCome = isResult ? result->second.step > scene.memoryStep : index > current_;

    // A value that is still to come is faint, and one that nothing needs any more is left out.
    if (!isResult && !isStillNeeded(study_, index, column)) {
      canvas.outline(rect, mix(canvas.theme.well, canvas.theme.line, 0.55F), kRowRadius);
    } else if (isToCome) {
      canvas.outline(rect, canvas.theme.line, kRowRadius);
      paintValueIn(canvas, rect, value, mix(canvas.theme.well, canvas.theme.faint, 0.75F));
    } else {
      const bool changes = isResult ? !result->second.kept : row.results.empty();
      const bool bright = changes && (index == current_ || isOperand(index, column));
      const auto colour = changes || isOperand(index, column) ? std::optional(scene.blockColour()) : std::nullopt;
      paintValueIn(canvas, rect, value, paintCellBox(canvas, rect, {.defined = value.has_value()}, colour, bright),
                   bright);
    }

    if (!row.holder.isRegister) {
      const replay::ArrayKey key = study_.accesses.keyOf(row.holder.id);
      const Array& array = *scene.replay.map().arrayInRange(key.range);
      if (index == current_ || scene.pointsAt(rect)) markCell(scene, array, {key, row.firstCell + column}, rect, value);
    } else if (scene.pointsAt(rect)) {
      scene.pointed = {scene.idOf(static_cast<uint32_t>(column))};
      scene.pointed.words = fmt::format("{} of thread {}: {}", row.name, column, value ? value->text() : "not set");
    }
    if (scene.pointsAt(rect)) {
      scene.pointed.words +=
          fmt::format("\n{}{}", capitalised(noteOf(row)), isToCome ? ", which is still to come" : "");
    }
  }

  /// Whether the current round reads this value.
  [[nodiscard]] bool isOperand(uint32_t row, int64_t column) const {
    if (isOver_ || row + 1 != current_) return false;
    return std::ranges::any_of(rounds_.rows[current_].results, [&](const auto& entry) {
      return std::ranges::any_of(entry.second.links,
                                 [&](const Rounds::Link& link) { return link.row == row && link.column == column; });
    });
  }

  /// Draws the arrows from the row above to a result, or to the thread that makes it. An operand that is folded away
  /// comes from its dots.
  void paintLinksTo(const CloseScene& scene, uint32_t row, const std::pair<const int64_t, Rounds::Result>& entry,
                    Point end, Colour colour, float thickness) const {
    const auto& [column, result] = entry;
    const Sheet above = stripOf(row - 1);
    for (const Rounds::Link& link : result.links) {
      const auto from = link.row + 1 == row ? above.rectOf(link.column) : std::nullopt;
      if (!from) continue;
      const float side =
          link.column == column ? 0 : std::copysign(kOperandSpacing, static_cast<float>(link.column - column));
      const bool isFaint = link.onlyCompared || !columns_.shows(link.column);
      scene.canvas.arrow(verticalCurve({from->centre().x, from->bottom()}, end + Point{side, 0}), 1,
                         isFaint ? mix(scene.canvas.theme.well, colour, 0.55F) : colour, isFaint ? 1 : thickness,
                         link.onlyCompared ? 0 : 6);
    }
  }

  void paintLinks(const CloseScene& scene, uint32_t row) const {
    if (row == 0 || !rows_.shows(row - 1)) return;
    const Theme& theme = scene.canvas.theme;
    const Sheet strip = stripOf(row);
    for (const auto& entry : rounds_.rows[row].results) {
      if (!columns_.shows(entry.first)) continue;
      const Rect cell = *strip.rectOf(entry.first);
      paintLinksTo(scene, row, entry, {cell.centre().x, cell.y - 1}, row > current_ ? theme.line : theme.faint, 1.2F);
    }
  }

  [[nodiscard]] uint64_t roundsIn(Interval rows) const {
    const auto isRound = [](const Rounds::Row& row) { return row.round != 0; };
    return std::ranges::count_if(std::span(rounds_.rows).subspan(rows.first, rows.size()), isRound);
  }

  void paintFoldedRows(const CloseScene& scene, const FoldedAxis::Slot& slot) const {
    const Rect place{room_.x + kStripLabelWidth, topOf(slot) - rowPitch_ / 2, room_.width - kStripLabelWidth,
                     rowPitch_ * (slot.size + 0.5F)};
    scene.canvas.text(place, fmt::format("… {} in between …", counted(roundsIn(slot.indices), "round")),
                      {Face::Plain, kCaptionText, scene.canvas.theme.faint, Align::Centre});
  }

  void paintLaterRounds(const CloseScene& scene) const {
    const int64_t lastShown = rows_.slots().back().indices.last;
    const uint64_t count = roundsIn({lastShown + 1, std::ssize(rounds_.rows) - 1});
    if (count == 0) return;
    const Rect last = stripOf(static_cast<uint32_t>(lastShown)).bounds();
    scene.canvas.text({last.x, last.bottom() + kTightGap, last.width, kLaterRoundsHeight - kTightGap},
                      fmt::format("{} to come", counted(count, "more round")),
                      {Face::Plain, kCaptionText, scene.canvas.theme.faint});
  }

  /// Each thread of the current round stands above the cell that it writes.
  void paintThreads(const CloseScene& scene) const {
    const Rounds::Row& row = rounds_.rows[current_];
    const Sheet own = stripOf(current_);
    Sheet band = stripAt(topOf(*rows_.slotOf(bandRow())) - kThreadBandHeight, kThreadTileHeight);

    std::set<uint32_t> working;
    bool isOneEach = true;
    for (const auto& [column, result] : row.results) {
      working.insert(result.thread);
      isOneEach = isOneEach && result.thread == column;
    }
    band.shows = Sheet::Shows::Threads;
    band.title = "threads";
    band.note =
        fmt::format("{} of {} work{}", working.size(), study_.allThreads().size(), working.size() == 1 ? "s" : "");
    paintSheetLabel(scene, band);

    band.forEachCell([&](int64_t column, Rect rect) {
      const auto entry = row.results.find(column);
      if (entry != row.results.end()) {
        paintWorker(scene, *entry, rect, *own.rectOf(column));
      } else if (isOneEach && column < study_.allThreads().end) {
        paintThread(scene, static_cast<uint32_t>(column), rect, replay::Activity::Waiting);
      }
    });
  }

  void paintWorker(const CloseScene& scene, const std::pair<const int64_t, Rounds::Result>& entry, Rect rect,
                   Rect cell) const {
    const Canvas& canvas = scene.canvas;
    const Rounds::Result& result = entry.second;
    const bool featured = result.thread == framing_.featured;
    const Colour colour = mix(canvas.theme.well, scene.blockColour(), featured ? 1 : 0.7F);
    const float thickness = featured ? 2.4F : 1.4F;
    const float x = rect.centre().x;
    const float progress = result.step == scene.step ? scene.progress : 1;
    paintThread(scene, result.thread, rect, replay::Activity::Acting);

    if (current_ == 0) {
      if (result.step <= scene.step) {
        canvas.arrow(verticalCurve({x, rect.y - 3}, {x, cell.bottom() + 1}), progress, colour, thickness, 7);
      }
      return;
    }
    paintLinksTo(scene, current_, entry, {x, rect.y - 3}, colour, thickness);

    const Rect sum{rect.x - 2, rect.bottom() + 2, rect.width + 4, kSumHeight};
    if (rounds_.rows[current_].round != 0 && scene.budget.allows(scene.replay, scene.idOf(result.thread))) {
      const ThreadId thread = scene.idOf(result.thread);
      std::string words = result.kept ? "stays" : replay::sumAt(scene.replay, thread, result.event);
      if (words.empty() && result.fetch != kNone) words = replay::sumAt(scene.replay, thread, result.fetch);
      canvas.textIfFits(sum, words, {Face::Code, kCaptionText, canvas.theme.text, Align::Centre}, kShrunkText);
    }
    const Colour ofWrite = result.step <= scene.step && !result.kept ? colour : canvas.theme.line;
    canvas.arrow(verticalCurve({x, sum.bottom()}, {x, cell.y - 1}), progress, ofWrite, thickness, 7);
  }

  const replay::BlockStudy& study_;
  const Rounds& rounds_;
  const Framing framing_;
  Rect room_;
  int64_t columnCount_ = 1;
  float columnPitch_ = 0;
  AxisRoom columnRoom_;

  // These hold for one step.
  uint32_t current_ = 0;  ///< The row that is being made.
  bool isOver_ = false;   ///< All rows have been made.
  FoldedAxis rows_;
  FoldedAxis columns_;
  float rowPitch_ = 0;
  float top_ = 0;
};

}  // namespace

std::unique_ptr<Figure> makeRoundsFigure(const replay::BlockStudy& study, const Framing& framing, Rect room) {
  return std::make_unique<RoundsFigure>(study, framing, room);
}

}  // namespace warpwalk::ui

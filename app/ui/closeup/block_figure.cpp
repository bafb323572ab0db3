#include <fmt/ranges.h>

#include "base/text.hpp"
#include "replay/narration.hpp"
#include "ui/closeup/sheet_folder.hpp"
#include "ui/closeup/sheet_layout.hpp"
#include "ui/closeup/sheet_painter.hpp"

namespace warpwalk::ui {
namespace {

/// With more arrays than this, there is no room for the outputs' final values too.
constexpr size_t kMostStripsBesideFinalValues = 4;
/// A strip of threads is cut down to no fewer slots than this, to let all their cells be seen.
constexpr float kLeastThreadSlots = 7;
constexpr float kRemarkHeight = 22;
/// A picture with room for fewer values than this gets further lines of its longest input, if there is room for those.
constexpr float kLeastValuesInView = 27;

/// The order of the sheets from the top. Values flow downwards.
enum class Stratum : uint8_t { Inputs, Shared, Own, Threads, Outputs };

Stratum stratumOf(const replay::ArrayUse& use) {
  if (use.isShared()) return Stratum::Shared;
  return use.writes ? Stratum::Outputs : Stratum::Inputs;
}

/// The inputs, the shared arrays, the threads and the outputs of a block or a warp.
class BlockFigure final : public Figure {
 public:
  BlockFigure(const replay::BlockStudy& study, Framing framing, Rect room)
      : study_(study), framing_(std::move(framing)) {
    const bool isWarp = framing_.threads != study.allThreads();
    gatherSheets(isWarp ? replay::usesOf(study.replay, study.accesses, framing_.threads) : study.uses);

    // Arrays are given up, the least important first, until the rest can be read.
    Rect rest;
    for (bool placed = false; !placed;) {
      rest = room;
      if (!constants_.empty() || !leftOut_.empty()) remark_ = rest.takeTop(kRemarkHeight, kTightGap);
      placed = placeSheets(sheets_, rest, isWarp) || !giveUpASheet();
    }
    while (addLineOfCells(rest, isWarp)) {
    }
    planFolds(isWarp);
  }

  void foldFor(uint32_t step) override {
    for (const auto& [index, folder] : folders_) folder.fold(sheets_[index], framing_, step);

    // Each further line stands above the one that it continues.
    for (size_t index = sheets_.size() - 1; index-- > 0;) {
      if (sheets_[index].shows == Sheet::Shows::MoreCells) foldAsContinuation(sheets_[index], sheets_[index + 1]);
    }
  }

  void paint(const CloseScene& scene) const override {
    const Sheet& threads = *std::ranges::find(sheets_, Sheet::Shows::Threads, &Sheet::shows);
    if (threads.isStrip()) paintStripArrows(scene, sheets_, threads);
    for (const Sheet& sheet : sheets_) paintSheet(scene, sheet);
    paintRemark(scene);
  }

 private:
  void gatherSheets(const std::vector<replay::ArrayUse>& uses) {
    std::vector<std::pair<Stratum, Sheet>> all;
    for (const replay::ArrayUse& use : uses) {
      if (framing_.hiddenArrays.contains(use.array->name)) continue;
      if (use.array->cellCount() == 1 && !use.writes && !use.firstStray) {
        constants_.push_back(use.key);
        continue;
      }
      all.emplace_back(stratumOf(use), sheetOfArray(study_, use));
      visits_[use.key.range] = use.visits.size();
      if (stratumOf(use) == Stratum::Inputs) inputs_.insert(use.key);
    }
    addFinalValues(all);
    addLocalArrays(all);
    all.emplace_back(Stratum::Threads, sheetOfThreads(study_, framing_.threads));

    // Sheets of the threads' own kind stand next to them: strips for their arrows, and matrices to share a shelf.
    const bool threadsAreStrip = all.back().second.isStrip();
    std::ranges::stable_sort(all, {}, [&](const auto& entry) {
      const int side = entry.first == Stratum::Outputs ? 1 : -1;
      return std::pair(entry.second.isStrip() == threadsAreStrip ? 0 : side, entry.first);
    });
    for (auto& [stratum, sheet] : all) sheets_.push_back(std::move(sheet));
  }

  /// An output has no values until late, so where there is room, a copy shows what they will be.
  void addFinalValues(std::vector<std::pair<Stratum, Sheet>>& all) const {
    const size_t count = all.size();
    const bool hasMatrix = std::ranges::any_of(all, [](const auto& entry) { return !entry.second.isStrip(); });
    const auto output = std::ranges::find(all, Stratum::Outputs, [](const auto& entry) { return entry.first; });
    if (output == all.end() || count > (hasMatrix ? 2 : kMostStripsBesideFinalValues)) return;

    Sheet copy = output->second;
    copy.shows = Sheet::Shows::FinalValues;
    copy.note = replay::lastMomentOf(study_.replay);
    all.insert(output + 1, {Stratum::Outputs, std::move(copy)});
  }

  void addLocalArrays(std::vector<std::pair<Stratum, Sheet>>& all) const {
    const std::vector<Variable>& variables = study_.replay.program().variables;
    for (uint32_t index = 0; index < variables.size(); ++index) {
      const Variable& variable = variables[index];
      if (variable.length < 2 || variable.frameOffset == kNone || framing_.hiddenArrays.contains(variable.name)) {
        continue;
      }
      all.emplace_back(Stratum::Own, sheetOfLocalArray(study_, index, framing_.featured));
    }
  }

  /// Returns false if only the threads and one array are left.
  bool giveUpASheet() {
    if (sheets_.size() <= 2) return false;
    const auto importanceOf = [&](const Sheet& sheet) -> size_t {
      const auto isRequired = [&](const CellId& cell) { return cell.array == sheet.key; };
      if (sheet.shows == Sheet::Shows::Threads) return SIZE_MAX;
      if (sheet.shows != Sheet::Shows::Array) return sheet.shows == Sheet::Shows::LocalArray ? 1 : 0;
      if (sheet.stray || std::ranges::any_of(framing_.requiredCells, isRequired)) return SIZE_MAX - 1;
      return 1 + visits_.at(sheet.key.range);
    };
    const auto least = std::ranges::min_element(sheets_, {}, importanceOf);
    if (least->shows != Sheet::Shows::FinalValues) leftOut_.push_back(least->title);
    sheets_.erase(least);
    return true;
  }

  /// Returns whether a line was needed, and added.
  bool addLineOfCells(Rect room, bool isWarp) {
    // Shared arrays and outputs may have no values yet.
    const auto isInput = [&](const Sheet& sheet) {
      return (sheet.shows == Sheet::Shows::Array || sheet.shows == Sheet::Shows::MoreCells) &&
             inputs_.contains(sheet.key);
    };
    const auto valuesIn = [&](const Sheet& sheet) {
      if (!isInput(sheet) && sheet.shows != Sheet::Shows::FinalValues) return 0.0F;
      return std::min(sheet.columnRoom.cells, real(sheet.extent.columns.size())) *
             std::min(sheet.rowRoom.cells, real(sheet.extent.rows.size()));
    };
    float values = 0;
    for (const Sheet& sheet : sheets_) values += valuesIn(sheet);

    const auto longest = std::ranges::find_if(sheets_, [&](const Sheet& sheet) {
      const auto lines =
          std::ranges::count_if(sheets_, [&](const Sheet& other) { return isInput(other) && other.key == sheet.key; });
      return isInput(sheet) && sheet.isStrip() &&
             real(sheet.extent.columns.size()) > sheet.columnRoom.cells * real(lines);
    });
    if (values >= kLeastValuesInView || longest == sheets_.end()) return false;

    std::vector<Sheet> more = sheets_;
    Sheet& line = *more.insert(more.begin() + (longest - sheets_.begin()), *longest);
    line.shows = Sheet::Shows::MoreCells;
    line.note = "further on";
    if (!placeSheets(more, room, isWarp) || line.columnRoom.cells < longest->columnRoom.cells / 2) return false;
    sheets_ = std::move(more);
    return true;
  }

  /// Fills a line with the cells that follow the first run of cells in another.
  static void foldAsContinuation(Sheet& line, const Sheet& before) {
    const std::vector<FoldedAxis::Slot>& slots = before.columns.slots();
    const auto dots = std::ranges::find_if(slots, &FoldedAxis::Slot::isDots);
    Interval rest =
        dots != slots.end() ? dots->indices : Interval{slots.back().indices.last + 1, line.extent.columns.last};
    if (rest.isEmpty()) rest = {line.extent.columns.first, slots.front().indices.first - 1};
    line.rows = before.rows;
    line.columns = {{.neighbours = rest}, line.columnRoom};
  }

  /// Returns the threads that are in view in a strip, with the featured one and its neighbours first.
  [[nodiscard]] std::vector<uint32_t> threadsIn(const Sheet& strip) const {
    std::vector<uint32_t> threads;
    strip.forEachCell([&](int64_t thread, Rect) { threads.push_back(static_cast<uint32_t>(thread)); });
    std::ranges::sort(threads, {}, [&](uint32_t thread) { return std::abs(int64_t{thread} - framing_.featured); });
    return threads;
  }

  /// Returns whether the cells of all the threads in view fit into their strips.
  bool planFoldsFor(const Sheet& threads) {
    const std::vector<uint32_t> inView = threads.isStrip() ? threadsIn(threads) : std::vector{framing_.featured};
    bool fits = true;
    folders_.clear();
    for (size_t index = 0; index < sheets_.size(); ++index) {
      const Sheet& sheet = sheets_[index];
      if (&sheet == &threads || sheet.shows == Sheet::Shows::MoreCells) continue;
      const auto followed = sheet.isStrip() ? std::span(inView) : std::span(&framing_.featured, 1);
      const SheetFolder& folder = folders_.try_emplace(index, sheet, study_, followed).first->second;
      fits = fits && !(sheet.isStrip() && folder.overflows());
    }
    return fits;
  }

  /// Where each thread touches several cells, or cells that lie far apart, fewer threads are shown, and spread out.
  void planFolds(bool showsAllThreads) {
    Sheet& threads = *std::ranges::find(sheets_, Sheet::Shows::Threads, &Sheet::shows);
    const float width = threads.columnRoom.cells * threads.pitch.x;
    for (;;) {
      foldThreads(threads, study_, framing_);
      const float slots = threads.columns.length();
      if (planFoldsFor(threads) || !threads.isStrip() || showsAllThreads || slots <= kLeastThreadSlots) break;
      threads.columnRoom.cells = std::max(std::floor(slots * 0.8F), kLeastThreadSlots);
      threads.pitch.x = width / threads.columnRoom.cells;
    }

    // A few threads are spread below a longer array, so that their arrows are short.
    for (const Sheet& sheet : sheets_) {
      if (!threads.isStrip() || !sheet.isStrip()) continue;
      const float length = std::min(real(sheet.extent.columns.size()), sheet.columnRoom.cells) * sheet.pitch.x;
      threads.pitch.x = std::max(threads.pitch.x, length / threads.columns.length());
    }
  }

  /// A constant takes a few words, and so does an array for which there is no room.
  void paintRemark(const CloseScene& scene) const {
    const Canvas& canvas = scene.canvas;
    Rect row = remark_;
    for (const replay::ArrayKey key : constants_) {
      const auto value = scene.replay.memory().cellAt(key, 0, scene.memoryStep).value;
      const std::string words = fmt::format("{} = {}", cellName(*scene.replay.map().arrayInRange(key.range), 0),
                                            value ? value->roundedText(4) : "?");
      const bool isRead = lookInBlock(scene.replay, {key, 0}, study_.block(), scene.step).now;
      const TextStyle style{Face::Code, kNoteText, isRead ? scene.blockColour() : canvas.theme.soft};
      if (canvas.textIfFits(row, words, style, kNoteText)) row.takeLeft(canvas.widthOf(words, style), 24);
    }
    if (leftOut_.empty()) return;
    canvas.text(row, fmt::format("No room for {}. Hide other arrays to see them.", listed(leftOut_)),
                {Face::Plain, kLabelText, canvas.theme.faint, Align::Right}, kShrunkText);
  }

  const replay::BlockStudy& study_;
  const Framing framing_;
  std::vector<Sheet> sheets_;
  std::map<size_t, SheetFolder> folders_;  ///< One for each sheet but the threads', by its index.
  std::map<uint32_t, size_t> visits_;      ///< In how many steps each array is accessed, by its range of addresses.
  std::set<replay::ArrayKey> inputs_;
  std::vector<replay::ArrayKey> constants_;
  std::vector<std::string> leftOut_;
  Rect remark_;
};

}  // namespace

std::unique_ptr<Figure> makeBlockFigure(const replay::BlockStudy& study, const Framing& framing, Rect room) {
  return std::make_unique<BlockFigure>(study, framing, room);
}

}  // namespace warpwalk::ui

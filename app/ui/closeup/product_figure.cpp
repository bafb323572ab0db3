#include <fmt/format.h>

#include "ui/closeup/sheet_folder.hpp"
#include "ui/closeup/sheet_layout.hpp"
#include "ui/closeup/sheet_painter.hpp"

namespace warpwalk::ui {
namespace {

/// The results get room for no more rows or columns than this, and the side that the factors share for fewer.
constexpr int64_t kMostProductSide = 12;
constexpr int64_t kMostProductDepth = 8;
constexpr float kGapBesideResults = 14;
constexpr float kWidestProductPitch = 72;

/// Returns the axis of a factor that stands in line with an axis of the results.
FoldedAxis axisInLine(const FoldedAxis& ofResults, int64_t offset, AxisRoom room) {
  FoldedAxis::Wishes wishes;
  for (const FoldedAxis::Slot& slot : ofResults.slots()) {
    if (!slot.isDots()) wishes.wanted.push_back(slot.indices.first + offset);
  }
  // All of them fit in the end, though the first few with their dots may not.
  room.cells *= 2;
  return {wishes, room};
}

/// The textbook's picture of a product: each result stands where a row of the left factor meets a column of the top
/// one.
class ProductFigure final : public Figure {
 public:
  ProductFigure(const replay::BlockStudy& study, Framing framing, Rect room, const Theme& theme)
      : study_(study),
        product_(*study.product),
        framing_(std::move(framing)),
        left_(sheetOfArray(study, study.uses[product_.left.use], product_.left.form)),
        top_(sheetOfArray(study, study.uses[product_.top.use], product_.top.form)),
        results_(sheetOfArray(study, study.uses[product_.output])) {
    left_.colour = colourOfLeftFactor(theme, study.block());
    top_.colour = colourOfTopFactor(theme, study.block());
    results_.colour = theme.ofBlock(study.block());
    results_.extent = study.uses[product_.output].extent;
    for (const auto& [cell, thread] : product_.writers) {
      if (thread == framing_.featured) own_.push_back(cell);
    }

    nameResults();
    place(room);
    const std::span<const uint32_t> featured(&framing_.featured, 1);
    leftFolder_.emplace(left_, study, featured);
    topFolder_.emplace(top_, study, featured);
    foldResults();
  }

  void foldFor(uint32_t step) override {
    leftFolder_->fold(left_, framing_, step);
    topFolder_->fold(top_, framing_, step);
    left_.rows = axisInLine(results_.rows, product_.left.offset, results_.rowRoom);
    top_.columns = axisInLine(results_.columns, product_.top.offset, results_.columnRoom);
  }

  void paint(const CloseScene& scene) const override {
    for (const Sheet* factor : {&left_, &top_}) {
      paintFactor(scene, *factor);
      ringFeaturedCells(scene, *factor);
    }

    paintSheetLabel(scene, results_);
    paintDots(scene, results_);
    paintColumnIndices(scene, results_);
    paintRowIndices(scene, results_);
    results_.forEachCell([&](int64_t cell, Rect rect) { paintResult(scene, cell, rect); });
    ringOwnResults(scene);

    // The dots of a factor that stand in line with the results' open those.
    if (!scene.pointed.dots) return;
    Dots& dots = *scene.pointed.dots;
    const int64_t offset = dots.axis.isRows ? product_.left.offset : product_.top.offset;
    if (dots.axis != left_.idOf(true) && dots.axis != top_.idOf(false)) return;
    dots.axis = results_.idOf(dots.axis.isRows);
    dots.indices = {dots.indices.first - offset, dots.indices.last - offset};
  }

  [[nodiscard]] Rect spareRoom() const override { return corner_; }

 private:
  /// The results are drawn as the variable that gathers them, if there is one.
  void nameResults() {
    const auto part =
        own_.empty() ? std::nullopt : study_.historyOf(framing_.featured).gathererOf({results_.key, own_[0]});
    if (!part) return;
    results_.title = study_.replay.program().variables[part->variable].name;
    results_.note = fmt::format("each thread's {}, where {} up in {}", own_.size() > 1 ? "registers" : "register",
                                own_.size() > 1 ? "they end" : "it ends", results_.array.name);
  }

  void place(Rect room) {
    const auto claimOf = [](Interval extent) { return real(std::min(extent.size(), kMostProductSide)); };
    const auto depthOf = [](Interval extent) { return real(std::min(extent.size(), kMostProductDepth)); };
    const float leftPitch = std::max(left_.leastPitch, 42.0F);
    const float pitch = std::max({top_.leastPitch, results_.leastPitch, 42.0F});
    const float head = kMatrixLabelHeight + kIndexRowHeight;
    const float gutter = std::max(results_.gutterWidth(), top_.gutterWidth()) + kGapBesideResults;

    // Each of the two columns and the two rows of the figure gets its share, and then all grow if there is room.
    const Point size{room.width - left_.gutterWidth() - gutter, room.height - 2 * head - kItemGap};
    const std::vector<float> widths =
        shareOut({depthOf(left_.extent.columns) * leftPitch, claimOf(results_.extent.columns) * pitch}, size.x);
    const std::vector<float> heights =
        shareOut({depthOf(top_.extent.rows) * kLeastRowPitch, claimOf(results_.extent.rows) * kLeastRowPitch}, size.y);
    const Point growth{std::clamp(size.x / (widths[0] + widths[1]), 1.0F, std::max(kWidestProductPitch / pitch, 1.0F)),
                       std::clamp(size.y / (heights[0] + heights[1]), 1.0F, kMostRowPitch / kLeastRowPitch)};
    const Point margin{(size.x - (widths[0] + widths[1]) * growth.x) / 2,
                       (size.y - (heights[0] + heights[1]) * growth.y) / 2};

    left_.pitch = {leftPitch * growth.x, kLeastRowPitch * growth.y};
    top_.pitch = results_.pitch = {pitch * growth.x, left_.pitch.y};
    left_.columnRoom = {widths[0] / leftPitch, kDotsInMatrix};
    top_.columnRoom = results_.columnRoom = {widths[1] / pitch, kDotsInMatrix};
    top_.rowRoom = {heights[0] / kLeastRowPitch, kDotsInMatrix};
    left_.rowRoom = results_.rowRoom = {heights[1] / kLeastRowPitch, kDotsInMatrix};

    // If there are maps, most of the margin goes to the empty corner where they stand.
    const bool hasMaps = study_.replay.launch().blockCount() > 1;
    const Point corner = room.corner() + margin * (hasMaps ? 1.5F : 1) + Point{left_.gutterWidth(), head};
    results_.origin = corner + Point{widths[0] * growth.x + gutter, heights[0] * growth.y + kItemGap + head};
    left_.origin = {corner.x, results_.origin.y};
    top_.origin = {results_.origin.x, corner.y};
    corner_ = {room.x, room.y, results_.origin.x - gutter - room.x - kSectionGap,
               results_.origin.y - head - room.y - kTightGap};
    for (Sheet* sheet : {&left_, &top_, &results_}) {
      const float right = sheet == &left_ ? results_.origin.x - kGapBesideResults : room.right();
      sheet->label = {sheet->origin.x, sheet->origin.y - head, right - sheet->origin.x, kMatrixLabelHeight};
    }
  }

  /// The featured thread's results and the ends stay in view for the whole launch.
  void foldResults() {
    for (const bool isRows : {true, false}) {
      const auto line = isRows ? &replay::Spot::row : &replay::Spot::column;
      const AxisRoom room = isRows ? results_.rowRoom : results_.columnRoom;
      FoldedAxis::Wishes wishes{.neighbours = isRows ? results_.extent.rows : results_.extent.columns};
      for (const int64_t cell : own_) wishes.wanted.push_back(results_.form.spotOf(cell).*line);
      wishes.wanted.insert(wishes.wanted.end(), {wishes.neighbours.first, wishes.neighbours.last});
      for (const CellId& cell : framing_.requiredCells) {
        if (cell.array == results_.key) wishes.required.push_back(results_.form.spotOf(cell.cell).*line);
      }
      addOpenedIndices(wishes, framing_, results_.idOf(isRows), room);
      (isRows ? results_.rows : results_.columns) = {wishes, room};
    }
  }

  /// Every thread reads in each step, so only the featured thread's cells are bright, and its lines are tinted.
  void paintFactor(const CloseScene& scene, const Sheet& factor) const {
    const Canvas& canvas = scene.canvas;
    paintSheetLabel(scene, factor);
    paintDots(scene, factor);
    paintColumnIndices(scene, factor);
    paintRowIndices(scene, factor);

    const auto line = &factor == &left_ ? &replay::Spot::row : &replay::Spot::column;
    const int64_t offset = &factor == &left_ ? product_.left.offset : product_.top.offset;
    std::set<int64_t> ownLines;
    for (const int64_t cell : own_) ownLines.insert(results_.form.spotOf(cell).*line + offset);
    const std::span<const replay::Access> latest = latestAccessesOf(study_, framing_.featured, scene.step);

    factor.forEachCell([&](int64_t cell, Rect rect) {
      const CellLook look = lookInBlock(scene.replay, {factor.key, cell}, study_.block(), scene.memoryStep);
      if (!look.defined || (look.now && look.written)) {
        return paintArrayCell(scene, factor, cell, rect);
      }

      const auto isThisCell = [&](const replay::Access& access) {
        return access.range == factor.key.range && access.cell == cell;
      };
      const bool bright = std::ranges::any_of(latest, isThisCell);
      const float tint = (ownLines.contains(factor.form.spotOf(cell).*line) ? 0.36F : 0.13F) + (look.now ? 0.1F : 0);
      canvas.fill(rect, bright ? *factor.colour : mix(canvas.theme.well, *factor.colour, tint), kRowRadius);

      const auto value = scene.replay.memory().cellAt(factor.key, cell, scene.memoryStep).value;
      paintValueIn(canvas, rect, value, bright ? canvas.theme.ink : canvas.theme.text, bright);
      markCell(scene, factor.array, {factor.key, cell}, rect, value);
    });
  }

  /// Draws what a result's thread has gathered so far, until the thread stores it.
  void paintResult(const CloseScene& scene, int64_t cell, Rect rect) const {
    const Canvas& canvas = scene.canvas;
    const CellId id{results_.key, cell};
    const auto writer = product_.writers.find(cell);
    const bool isStored = lookInBlock(scene.replay, id, study_.block(), scene.memoryStep).written;
    if (writer == product_.writers.end() || isStored) return paintArrayCell(scene, results_, cell, rect);

    // Running a thread again takes time, so the cells may fill in over a few frames.
    const uint32_t thread = writer->second;
    if (!study_.hasHistoryOf(thread) && !scene.budget.allowsAnother()) {
      return canvas.outline(rect, canvas.theme.line, kRowRadius);
    }
    const replay::VariableHistory& history = study_.historyOf(thread);
    const auto part = history.gathererOf(id);
    if (!part) return paintArrayCell(scene, results_, cell, rect);

    const replay::VariableHistory::Change* change = history.changeAt(*part, scene.step);
    const auto value = change != nullptr ? std::optional(change->value) : std::nullopt;
    const bool isOwn = thread == framing_.featured && value;
    const bool now = change != nullptr && change->step == scene.step;
    const Colour ink = paintCellBox(canvas, rect, {.defined = value.has_value()},
                                    isOwn || now ? results_.colour : std::nullopt, isOwn && (now || own_.size() == 1));
    paintValueIn(canvas, rect, value, ink, isOwn && now);

    const ThreadId owner = scene.idOf(thread);
    if (canvas.log != nullptr) canvas.noteTarget(fmt::format("thread {}:{}", owner.block, thread), rect);
    if (!scene.pointsAt(rect)) return;
    scene.pointed = {owner};
    scene.pointed.words = fmt::format("{}\nIt has {} so far for {}.", scene.replay.launch().nameOf(owner),
                                      value ? value->text() : "nothing", cellName(results_.array, cell));
  }

  /// Draws one ring around the featured thread's results if they form a rectangle, and otherwise one around each.
  void ringOwnResults(const CloseScene& scene) const {
    const auto ring = [&](Rect first, Rect last) {
      const Rect around{first.x, first.y, last.right() - first.x, last.bottom() - first.y};
      scene.canvas.outline(around.inset(-3, -2), scene.canvas.theme.text, kButtonRadius, 2.5F);
    };

    replay::Extent extent;
    std::vector<Rect> rects;
    for (const int64_t cell : own_) {
      extent.add(results_.form.spotOf(cell));
      if (results_.showsCell(cell)) rects.push_back(*results_.rectOf(cell));
    }
    if (!rects.empty() && extent.rows.size() * extent.columns.size() == std::ssize(own_)) {
      return ring(rects[0], rects.back());
    }
    for (const Rect rect : rects) ring(rect, rect);
  }

  const replay::BlockStudy& study_;
  const replay::Product& product_;
  const Framing framing_;
  Sheet left_;
  Sheet top_;
  Sheet results_;
  std::vector<int64_t> own_;  ///< The cells of the output that the featured thread writes, ascending.
  Rect corner_;
  std::optional<SheetFolder> leftFolder_;
  std::optional<SheetFolder> topFolder_;
};

}  // namespace

bool suitsProductFigure(const replay::BlockStudy& study, const Framing& framing) {
  if (!study.product || study.accesses.firstFaultingThread() || framing.colouring != Colouring::Block) return false;
  std::set<replay::ArrayKey> drawn;
  for (const size_t index : {study.product->left.use, study.product->top.use, study.product->output}) {
    if (framing.hiddenArrays.contains(study.uses[index].array->name)) return false;
    drawn.insert(study.uses[index].key);
  }
  return std::ranges::all_of(framing.requiredCells, [&](const CellId& cell) { return drawn.contains(cell.array); });
}

std::unique_ptr<Figure> makeProductFigure(const replay::BlockStudy& study, const Framing& framing, Rect room,
                                          const Theme& theme) {
  return std::make_unique<ProductFigure>(study, framing, room, theme);
}

}  // namespace warpwalk::ui

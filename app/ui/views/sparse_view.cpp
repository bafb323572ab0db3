#include <fmt/format.h>

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ui/scene/sparse_painter.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

/// Returns the row that the selection belongs to: that of a cell, or the first whose entries a thread reads.
std::optional<uint32_t> rowOfSelection(const Walk& walk, const replay::SparseMatrix& matrix) {
  if (const CellId* selected = walk.selectedCell(); selected != nullptr && selected->cell >= 0) {
    const auto index = static_cast<uint32_t>(std::min<int64_t>(selected->cell, INT32_MAX));
    const bool isEntry = selected->array == matrix.columns || selected->array == matrix.values;
    if (isEntry && index < matrix.starts.back()) return matrix.rowOf(index);
    const bool isRow = selected->array == matrix.offsets || selected->array == matrix.result;
    if (isRow && index < matrix.rowCount()) return index;
  }

  if (const ThreadId* thread = walk.selectedThread()) {
    const auto touches = walk.replay()->memory().touchesOf(matrix.columns);
    const auto read = std::ranges::find(touches, *thread, &replay::Touch::thread);
    if (read != touches.end() && read->cell >= 0 && read->cell < matrix.starts.back()) {
      return matrix.rowOf(static_cast<uint32_t>(read->cell));
    }
  }
  return std::nullopt;
}

std::string describeSparse(const SparseScene& scene, bool asGraph) {
  const replay::SparseMatrix& matrix = scene.matrix;
  const std::string names = fmt::format("{} and {}", scene.nameOf(matrix.offsets), scene.nameOf(matrix.columns));
  if (asGraph) {
    const std::string beside =
        matrix.gatheredCells == 1 ? fmt::format(" Beside each node is its {}.", scene.nameOf(matrix.gathered)) : "";
    return fmt::format("{} describe {} and {}.{}", names, counted(matrix.rowCount(), "node"),
                       counted(matrix.starts.back(), "edge"), beside);
  }
  const std::string values = matrix.values ? fmt::format(", whose values are in {}", scene.nameOf(*matrix.values)) : "";
  return fmt::format("{} describe a {} x {} matrix with {} entries{}.", names, grouped(matrix.rowCount()),
                     grouped(matrix.columnCount), grouped(matrix.starts.back()), values);
}

/// Shows row offsets and column indices as the matrix that they describe, or as its graph.
class SparseView final : public View {
 public:
  explicit SparseView(ViewKind kind)
      : View({.kind = kind,
              .title = kind == ViewKind::Graph ? "Graph" : "Sparse matrix",
              .hint = "What the row offsets and the column indices describe",
              .needs = ViewNeeds::Steps}) {}

  void draw(Frame& frame, const ViewRoom& room) override;
  Camera* camera() override { return asGraph() ? nullptr : &camera_; }

  /// The two pictures share one tab, and a button leads from one to the other.
  [[nodiscard]] bool isOffered(const Walk& walk) const override {
    const bool graphIsShown = walk.view == ViewKind::Graph && matrixOf(walk) != nullptr && matrixOf(walk)->isGraph();
    return asGraph() ? graphIsShown : !graphIsShown && matrixOf(walk) != nullptr;
  }
  [[nodiscard]] bool isShown(const Walk& walk) const override { return walk.view == traits.kind && isOffered(walk); }
  void requireRenderable(const protocol::WindowJob& /*job*/, const Walk& walk) const override {
    if (matrixOf(walk) == nullptr) {
      fail("--view {} needs a kernel that follows row offsets to column indices", nameOf(traits.kind));
    }
    if (asGraph() && !matrixOf(walk)->isGraph()) fail("the matrix has more columns than rows, so it is no graph");
  }

 private:
  [[nodiscard]] bool asGraph() const { return traits.kind == ViewKind::Graph; }
  /// Returns null if the shown launch has none.
  const replay::SparseMatrix* matrixOf(const Walk& walk) const;
  void drawMatrix(Frame& frame, const SparseScene& scene, Rect room);

  Camera camera_;
  SparseMatrixPainter painter_;
  std::pair<uint64_t, Colour> painterFor_;  ///< The walk's version, and a colour that tells the themes apart.

  mutable std::optional<uint64_t> version_;  ///< The version of the walk in which `matrix_` was looked for.
  mutable std::optional<replay::SparseMatrix> matrix_;
};

const replay::SparseMatrix* SparseView::matrixOf(const Walk& walk) const {
  if (version_ != walk.version()) {
    version_ = walk.version();
    matrix_ = walk.replay() != nullptr ? replay::sparseMatrixOf(*walk.replay()) : std::nullopt;
  }
  return matrix_ ? &*matrix_ : nullptr;
}

void SparseView::drawMatrix(Frame& frame, const SparseScene& scene, Rect room) {
  const replay::SparseMatrix& matrix = scene.matrix;
  const std::pair wanted(frame.walk.version(), frame.canvas.theme.panel);
  if (std::exchange(painterFor_, wanted) != wanted) painter_ = {};

  const Rect viewport = SparseMatrixPainter::viewportIn(room, matrix);
  if (viewport.isEmpty()) return;
  const Point pitch{viewport.width / real(matrix.columnCount), viewport.height / real(matrix.rowCount())};
  camera_.setViewport(viewport, {64 / pitch.x, 44 / pitch.y});
  const PicturePointer pointer = frame.steerCamera(camera_);
  painter_.paint(scene, viewport, camera_.lens()(Rect{0, 0, viewport.width, viewport.height}));
  if (!pointer.place) return;

  // The pointer is over an entry, or else over its row.
  const Point place = camera_.lens().back(*pointer.place);
  const auto row = static_cast<uint32_t>(std::clamp<double>(place.y / pitch.y, 0, matrix.rowCount() - 1));
  const auto column = static_cast<uint32_t>(std::clamp<double>(place.x / pitch.x, 0, matrix.columnCount - 1));
  CellId cell{matrix.offsets, row};
  std::string words = fmt::format("Row {}, column {}", row, column);
  for (uint32_t entry = matrix.starts[row]; entry < matrix.starts[row + 1]; ++entry) {
    if (matrix.columnOf[entry] != column) continue;
    cell = {matrix.values.value_or(matrix.columns), entry};
    words += fmt::format("\n{}[{}] = {}", scene.nameOf(matrix.columns), entry, column);
    if (matrix.values) words += fmt::format(", {}[{}] = {}", scene.nameOf(cell.array), entry, scene.textOf(cell));
  }
  frame.canvas.tooltip(cell.array == matrix.offsets ? words + " is not stored." : words);
  frame.hover = cell;
  if (pointer.clicked) frame.walk.select(cell);
}

void SparseView::draw(Frame& frame, const ViewRoom& room) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const replay::SparseMatrix& matrix = *matrixOf(walk);
  const SparseScene scene{canvas, *walk.replay(), matrix, walk.step(), rowOfSelection(walk, matrix)};

  Rect body = room.body;
  Rect top = body.takeTop(28, kItemGap).moved({0, 2});
  if (matrix.isGraph() && !frame.presenting && !frame.withoutMenus) {
    if (canvas.button(top.takeRight(130, kGroupGap), asGraph() ? "As a matrix" : "As a graph")) {
      walk.view = asGraph() ? ViewKind::Sparse : ViewKind::Graph;
    }
  }
  canvas.text(top, describeSparse(scene, asGraph()), {Face::Plain, kDetailText, canvas.theme.text}, kShrunkText);

  Rect legend = body.takeBottom(26, kLineGap);
  canvas.legendEntry(legend, canvas.theme.blocks[0], "accessed in this step");
  canvas.legendEntry(legend, mix(canvas.theme.well, canvas.theme.blocks[0], 0.4F), "earlier");
  canvas.legendEntry(legend, canvas.theme.controlHover,
                     scene.replay.record().hasAllEvents() ? "not yet" : "not yet, or by a block that was not kept");

  if (!asGraph()) return drawMatrix(frame, scene, body);
  if (const auto node = drawSparseGraph(scene, body)) walk.select(CellId{matrix.offsets, *node});
}

}  // namespace

std::unique_ptr<View> makeSparseView(const ViewParts& /*parts*/) {
  return std::make_unique<SparseView>(ViewKind::Sparse);
}

std::unique_ptr<View> makeGraphView(const ViewParts& /*parts*/) {
  return std::make_unique<SparseView>(ViewKind::Graph);
}

}  // namespace warpwalk::ui

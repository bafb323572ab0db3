#pragma once

#include <memory>

#include "ui/closeup/sheet.hpp"
#include "ui/scene/scene_painters.hpp"

namespace warpwalk::ui {

/// What the user has asked a close-up to show. A figure is laid out for one value of this.
struct Framing {
  replay::ThreadRange threads;
  uint32_t featured = 0;  ///< The thread whose work is followed: the selected one, or else a typical one.
  std::vector<uint32_t> requiredThreads;  ///< The selected thread, and those of the shown finding.
  std::vector<CellId> requiredCells;      ///< The selected cell, and that of the shown finding.
  /// The indices that clicks on dots have opened along each axis, the latest first.
  std::map<AxisId, std::vector<int64_t>> opened;
  std::set<std::string> hiddenArrays;
  Colouring colouring = Colouring::Block;

  bool operator==(const Framing&) const = default;
};

/// A group of dots in a sheet.
struct Dots {
  AxisId axis;
  Interval indices;
  float room = 0;  ///< How many cells the axis can show.
};

/// What is under the pointer in a close-up.
struct Pointed {
  Selection thing;
  std::optional<Dots> dots;
  std::string words;  ///< For a tooltip.
};

/// Everything that the painters of a close-up need for one frame.
struct CloseScene {
  const Canvas& canvas;
  const Walk& walk;
  const replay::Replay& replay;
  const replay::BlockStudy& study;
  const Framing& framing;
  const Highlight& highlight;
  const Palette& palette;
  TraceBudget& budget;
  uint32_t step;
  uint32_t memoryStep;  ///< The step whose values the cells show. It lags while a written value is on its way.
  float progress;       ///< How far the step's animation has come, from 0 to 1.
  std::optional<Point> pointer;
  Pointed& pointed;  ///< The painters fill this in.

  [[nodiscard]] bool pointsAt(Rect rect) const { return pointer && rect.contains(*pointer); }
  [[nodiscard]] ThreadId idOf(uint32_t thread) const { return {study.block(), thread}; }
  [[nodiscard]] Colour blockColour() const { return canvas.theme.ofBlock(study.block()); }
};

/// One way to draw a block or a warp within a rectangle. It holds on to the study that it is made from.
class Figure {
 public:
  Figure() = default;
  virtual ~Figure() = default;
  Figure(const Figure&) = delete;
  Figure& operator=(const Figure&) = delete;

  /// Chooses what is in view at a step. Call it before `paint` whenever the step has changed.
  virtual void foldFor(uint32_t step) = 0;
  virtual void paint(const CloseScene& scene) const = 0;
  /// Returns a part of its rectangle that the figure leaves empty, which may have no size.
  [[nodiscard]] virtual Rect spareRoom() const { return {}; }
};

/// The inputs, the shared arrays, the threads and the outputs, one after the other. It suits any kernel.
std::unique_ptr<Figure> makeBlockFigure(const replay::BlockStudy& study, const Framing& framing, Rect room);
/// Whether the study has a product, and its figure would show all that the framing asks for.
bool suitsProductFigure(const replay::BlockStudy& study, const Framing& framing);
/// The two factors beside and above the results. The study must have a product.
std::unique_ptr<Figure> makeProductFigure(const replay::BlockStudy& study, const Framing& framing, Rect room,
                                          const Theme& theme);
/// An array once for each round. The study must have rounds.
std::unique_ptr<Figure> makeRoundsFigure(const replay::BlockStudy& study, const Framing& framing, Rect room);

/// The colours of a product's factors differ from each other, and from that of the block, which its results have.
inline Colour colourOfLeftFactor(const Theme& theme, uint32_t block) { return theme.ofBlock(block + 2); }
inline Colour colourOfTopFactor(const Theme& theme, uint32_t block) { return theme.ofBlock(block + 1); }

}  // namespace warpwalk::ui

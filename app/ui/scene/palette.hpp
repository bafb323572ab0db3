#pragma once

#include "ui/scene/cell_looks.hpp"
#include "ui/state/walk.hpp"
#include "ui/widgets/theme.hpp"

namespace warpwalk::ui {

/// What colours stand for in the picture of one launch.
class Palette {
 public:
  Palette(const replay::Replay& replay, const Theme& theme, Colouring colouring);

  const Colouring colouring;

  /// For its tile and its arrows.
  [[nodiscard]] Colour ofThread(ThreadId thread) const;
  /// Nothing for a cell that stays plain. `value` is needed only when colouring by value.
  [[nodiscard]] std::optional<Colour> ofCell(const CellLook& look, uint32_t range,
                                             const std::optional<Value>& value) const;
  /// The cell's small second line, which says in words what its colour says.
  [[nodiscard]] std::string captionOf(const CellLook& look) const;
  /// What the two ends of the ramp stand for.
  [[nodiscard]] std::pair<std::string, std::string> ends() const;
  /// Whether a cell keeps its full colour after its step.
  [[nodiscard]] bool lasts() const { return colouring == Colouring::Accesses || colouring == Colouring::Value; }

 private:
  const replay::Replay& replay_;
  const Theme& theme_;
  uint32_t mostAccesses_ = 0;
  std::map<uint32_t, std::pair<double, double>> values_;  ///< By range: the lowest and highest value, or pass.
};

/// From blue at 0 to yellow at 1, ever lighter, and light enough throughout for dark text.
Colour rampAt(float position);

/// The colour of a run's headline, which is green only if the run is clean.
Colour verdictColour(const Theme& theme, const Recording& recording);

}  // namespace warpwalk::ui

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

  /// Returns the colour of a thread's tile and its arrows.
  [[nodiscard]] Colour ofThread(ThreadId thread) const;
  /// Returns a cell's colour, or nothing if it stays plain. `range` is its array's address range, and `value` is needed
  /// only when colouring by value.
  [[nodiscard]] std::optional<Colour> ofCell(const CellLook& look, uint32_t range,
                                             const std::optional<Value>& value) const;
  /// Returns the cell's small second line, which says in words what its colour says.
  [[nodiscard]] std::string captionOf(const CellLook& look) const;
  /// Returns the words for the low end and the high end of the ramp.
  [[nodiscard]] std::pair<std::string, std::string> ends() const;
  /// Whether a cell keeps its full colour after its step.
  [[nodiscard]] bool lasts() const { return colouring == Colouring::Accesses || colouring == Colouring::Value; }

 private:
  /// The numbers that the two ends of the ramp stand for in one array.
  struct Limits {
    double lowest = 0;
    double highest = 0;
  };

  /// Widens an array's limits to include a value, if that is a finite number.
  void include(uint32_t range, const std::optional<Value>& value);
  void measureTouches();
  void measureBuffers();
  /// Returns the colour of a number within its array's limits.
  [[nodiscard]] Colour rampIn(uint32_t range, double number) const;
  [[nodiscard]] uint32_t passOf(const replay::Touch& touch) const {
    return replay_.timeline().steps()[touch.step].pass;
  }

  const replay::Replay& replay_;
  const Theme& theme_;
  uint32_t mostAccesses_ = 0;
  std::map<uint32_t, Limits> limits_;  ///< The limits of each array's values or passes, by its address range.
};

/// Returns a colour from blue at 0 to yellow at 1. The ramp gets steadily lighter, and all of it is light enough for
/// dark text.
Colour rampAt(float position);

/// The colour of a run's headline, which is green only if the run is clean.
Colour verdictColour(const Theme& theme, const Recording& recording);

}  // namespace warpwalk::ui

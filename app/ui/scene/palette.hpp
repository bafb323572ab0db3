#pragma once

#include "replay/pictures/cell_numbers.hpp"
#include "ui/scene/cell_looks.hpp"
#include "ui/state/walk.hpp"
#include "ui/widgets/raster.hpp"

namespace warpwalk::ui {

/// What colours stand for in the picture of one launch.
class Palette {
 public:
  Palette(const replay::Replay& replay, const Theme& theme, Colouring colouring);

  const Colouring colouring;
  bool showsImages = false;  ///< Whether the picture has images, which the legend must then explain.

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
  /// The numbers that the two ends of the ramp stand for in one array.
  struct Scale {
    const Array* array = nullptr;
    replay::NumberRange range;
  };
  /// Returns the scale of each array that has one, when colouring by value.
  [[nodiscard]] std::vector<Scale> scales() const;
  /// Returns the scale of the array in an address range. It is empty if the array has no finite values.
  [[nodiscard]] replay::NumberRange scaleOf(uint32_t range) const;
  /// Whether a cell keeps its full colour after its step.
  [[nodiscard]] bool lasts() const { return colouring == Colouring::Accesses || colouring == Colouring::Value; }

 private:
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
  /// The limits of each array's values or passes, by its address range.
  std::map<uint32_t, replay::NumberRange> limits_;
};

/// The ramp runs from blue to yellow. It gets steadily lighter, and all of it is light enough for dark text.
inline constexpr ColourStops kRampStops{rgb(0x7a72e0), rgb(0x3d9bd0), rgb(0x35bf9a), rgb(0x9bd94a), rgb(0xfde725)};
/// Returns the ramp's colour at a position from 0 to 1.
inline Colour rampAt(float position) { return colourAlong(kRampStops, position); }

/// Returns the range of the values that an array has before the launch, after it, and in the kept steps.
replay::NumberRange rangeOfValues(const replay::Replay& replay, replay::ArrayKey key);
/// Makes a raster show values on the ramp.
void setColourMap(RasterStyle& style, const replay::NumberRange& range);

/// The colour of a run's headline, which is green only if the run is clean.
Colour verdictColour(const Theme& theme, const Recording& recording);

}  // namespace warpwalk::ui

#pragma once

#include "ui/state/session.hpp"

namespace warpwalk::ui {

/// One editable part of the launch: the grid, the block, the shared size, a parameter or one of the source's constants.
struct LaunchControl {
  enum class Kind : uint8_t { Grid, Block, Shared, Parameter, Constant };

  Kind kind = Kind::Parameter;
  std::string label;
  std::vector<std::string> formulas;         ///< The formula for each dimension, as it was typed.
  std::vector<std::string> values;           ///< The number that each formula comes to.
  std::optional<lesson::SliderRange> range;  ///< The slider's range. Without one, there is no slider.
  bool guessed = false;
  std::vector<int64_t> stops;  ///< The values that the slider offers, ascending. If empty, it offers its whole range.
  std::optional<int64_t> inSource;  ///< For a constant that has been changed, the source's value.

  /// Where a value is on the slider, from 0 to 1. The control must have a range.
  [[nodiscard]] float positionOf(int64_t value) const;
  /// The value at such a position.
  [[nodiscard]] int64_t valueAt(float position) const;
  /// Returns the formulas, separated by commas.
  [[nodiscard]] std::string text() const;
  /// The request with this part set to what the user typed.
  [[nodiscard]] protocol::Request with(protocol::Request request, const std::string& typed) const;
  /// The request with one dimension of this part set to a slider's value.
  [[nodiscard]] protocol::Request with(protocol::Request request, size_t axis, int64_t value) const;
};

/// Returns the top bar's controls for the shown launch. There are none before anything has run, nor for a recording. A
/// whole program makes its own launches, so it has only constants.
std::vector<LaunchControl> controlsOf(const Session& session);
/// Returns a control for each of the run's constants, of which the top bar has only a few.
std::vector<LaunchControl> constantControlsOf(const Target& target, const Recording& recording);

}  // namespace warpwalk::ui

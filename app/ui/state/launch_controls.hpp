#pragma once

#include "ui/state/session.hpp"

namespace warpwalk::ui {

/// One editable part of the launch: the grid, the block, the shared size or a parameter.
struct LaunchControl {
  enum class Kind : uint8_t { Grid, Block, Shared, Parameter };

  Kind kind = Kind::Parameter;
  std::string label;
  std::vector<std::string> formulas;         ///< The formula for each dimension, as it was typed.
  std::vector<std::string> values;           ///< The number that each formula comes to.
  std::optional<lesson::SliderRange> range;  ///< The slider's range. Without one, there is no slider.
  bool guessed = false;

  /// Returns the formulas, separated by commas.
  [[nodiscard]] std::string text() const;
  /// The request with this part set to what the user typed.
  [[nodiscard]] protocol::Request with(protocol::Request request, const std::string& typed) const;
  /// The request with one dimension of this part set to a slider's value.
  [[nodiscard]] protocol::Request with(protocol::Request request, size_t axis, int64_t value) const;
};

/// Returns the controls for the shown launch. There are none before anything has run, nor for a recording or a whole
/// program, whose launches cannot be changed.
std::vector<LaunchControl> controlsOf(const Session& session);

}  // namespace warpwalk::ui

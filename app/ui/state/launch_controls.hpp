#pragma once

#include "ui/state/session.hpp"

namespace warpwalk::ui {

/// One editable part of the launch: the grid, the block, the shared size or a parameter.
struct LaunchControl {
  enum class Kind : uint8_t { Grid, Block, Shared, Parameter };

  Kind kind = Kind::Parameter;
  std::string label;
  std::vector<std::string> formulas;  ///< For each dimension, as typed.
  std::vector<std::string> values;    ///< What they come to.
  std::optional<lesson::SliderRange> range;
  bool guessed = false;

  [[nodiscard]] std::string text() const;
  /// The request with this part set to what the user typed.
  [[nodiscard]] protocol::Request with(protocol::Request request, const std::string& typed) const;
  [[nodiscard]] protocol::Request with(protocol::Request request, size_t axis, int64_t value) const;
};

/// Empty for a recording, which cannot be changed, and before anything has run.
std::vector<LaunchControl> controlsOf(const Session& session);

}  // namespace warpwalk::ui

#pragma once

#include "protocol/panes.hpp"

namespace warpwalk::ui {

/// The user's preferences, which are kept between runs.
struct Settings {
  bool light = false;  ///< Whether the theme is light.
  int textPercent = 100;
  bool reducedMotion = false;
  bool hintSeen = false;  ///< Whether the hint for a first start has been dismissed.
  protocol::Panes panes;  ///< As the user last arranged them. A playlist's stops do not change this.

  /// Makes the text larger by that many notches, or smaller if `notches` is negative, within limits.
  void changeTextSize(int notches);

  bool operator==(const Settings&) const = default;
};

/// Reads the settings. Any that is missing or damaged takes its default.
Settings savedSettings();
void saveSettings(const Settings& settings);

}  // namespace warpwalk::ui

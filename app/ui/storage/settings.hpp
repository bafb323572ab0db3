#pragma once

namespace warpwalk::ui {

struct Settings {
  bool light = false;
  int textPercent = 100;
  bool reducedMotion = false;
  bool hintSeen = false;

  /// One notch up or down.
  void changeTextSize(int notches);

  bool operator==(const Settings&) const = default;
};

/// Whatever is missing or damaged takes its default.
Settings savedSettings();
void saveSettings(const Settings& settings);

}  // namespace warpwalk::ui

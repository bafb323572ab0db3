#pragma once

#include <cmath>
#include <optional>

#include "ui/widgets/surface.hpp"

// How Dear ImGui rounds and scrolls, for the surfaces that must show the same picture without it.
namespace warpwalk::ui {

/// A corner's radius is limited by the shorter side.
inline float radiusWithin(Rect rect, float radius) {
  const float limited = std::min(radius, std::min(rect.width, rect.height) / 2 - 1);
  return limited < 0.5F ? 0 : limited;
}

/// Returns where a text's baseline begins, which is on a whole unit.
inline Point baselineOf(Rect place, const TextStyle& style) {
  const Typeface& typeface = kTypefaces.at(static_cast<size_t>(style.face));
  return {std::trunc(place.x), std::trunc(place.y) + std::ceil(typeface.emFor(style.size) * typeface.ascender)};
}

/// What lasts of a scrolling region from frame to frame.
struct ScrollRegion {
  float offset = 0;
  float wantedOffset = 0;
  std::optional<float> contentHeight;  ///< As measured in the previous frame.

  /// Scrolls as far towards `wantedOffset` as the contents allow. Returns the region's rectangle in whole units.
  Rect beginFrame(Rect rect) {
    const Rect view{std::trunc(rect.x), std::trunc(rect.y), std::trunc(rect.width), std::trunc(rect.height)};
    if (contentHeight) wantedOffset = std::clamp(std::round(wantedOffset), 0.0F, hiddenIn(view));
    offset = wantedOffset;
    return view;
  }

  /// How much of the contents does not fit.
  [[nodiscard]] float hiddenIn(Rect view) const { return std::max(contentHeight.value_or(0) - view.height, 0.0F); }

  /// Returns the thumb of the scrollbar, for contents that do not fit. It is empty if there is no room for one.
  [[nodiscard]] Rect thumbIn(Rect scrollbar) const {
    constexpr float kShortestThumb = 12;
    const Rect track = scrollbar.inset(2);
    if (track.height < kShortestThumb) return {};
    const float length = std::max(track.height * (scrollbar.height / *contentHeight), kShortestThumb);
    return {track.x, track.y + offset / hiddenIn(scrollbar) * (track.height - length), track.width, length};
  }
};

}  // namespace warpwalk::ui

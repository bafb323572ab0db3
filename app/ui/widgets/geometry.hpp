#pragma once

#include <algorithm>
#include <cstdint>

// In layout units: the window has a smallest size in them, and is scaled to its real one.
namespace warpwalk::ui {

struct Point {
  float x = 0;
  float y = 0;

  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  Point operator*(float factor) const { return {x * factor, y * factor}; }
  bool operator==(const Point&) const = default;
};

struct Rect {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;

  [[nodiscard]] float right() const { return x + width; }
  [[nodiscard]] float bottom() const { return y + height; }
  [[nodiscard]] Point corner() const { return {x, y}; }
  [[nodiscard]] Point centre() const { return {x + width / 2, y + height / 2}; }
  [[nodiscard]] Rect inset(float across, float down) const {
    return {x + across, y + down, width - 2 * across, height - 2 * down};
  }
  [[nodiscard]] Rect inset(float margin) const { return inset(margin, margin); }
  /// Grown about its centre until it can be seen.
  [[nodiscard]] Rect atLeast(float side) const {
    return inset(std::min(width - side, 0.0F) / 2, std::min(height - side, 0.0F) / 2);
  }
  [[nodiscard]] Rect moved(Point by) const { return {x + by.x, y + by.y, width, height}; }
  [[nodiscard]] bool contains(Point point) const {
    return point.x >= x && point.x < right() && point.y >= y && point.y < bottom();
  }
  [[nodiscard]] bool overlaps(const Rect& other) const {
    return x < other.right() && other.x < right() && y < other.bottom() && other.y < bottom();
  }

  [[nodiscard]] bool isEmpty() const { return !(width > 0 && height > 0); }
  /// The part that both have, which is empty if they do not overlap.
  [[nodiscard]] Rect intersection(const Rect& other) const {
    const Point first{std::max(x, other.x), std::max(y, other.y)};
    const Point last{std::min(right(), other.right()), std::min(bottom(), other.bottom())};
    return {first.x, first.y, std::max(last.x - first.x, 0.0F), std::max(last.y - first.y, 0.0F)};
  }

  /// Each cuts a strip off this rectangle, with a gap after it, and returns the strip.
  Rect takeTop(float size, float gap = 0) {
    const Rect strip{x, y, width, size};
    y += size + gap;
    height -= size + gap;
    return strip;
  }
  Rect takeLeft(float size, float gap = 0) {
    const Rect strip{x, y, size, height};
    x += size + gap;
    width -= size + gap;
    return strip;
  }
  Rect takeBottom(float size, float gap = 0) {
    height -= size + gap;
    return {x, bottom() + gap, width, size};
  }
  Rect takeRight(float size, float gap = 0) {
    width -= size + gap;
    return {right() + gap, y, size, height};
  }
};

/// Scales, and then moves.
struct Lens {
  Point scale{1, 1};
  Point offset;

  [[nodiscard]] Point scaled(Point size) const { return {size.x * scale.x, size.y * scale.y}; }
  Point operator()(Point point) const { return scaled(point) + offset; }
  Rect operator()(Rect rect) const {
    return {rect.x * scale.x + offset.x, rect.y * scale.y + offset.y, rect.width * scale.x, rect.height * scale.y};
  }
  [[nodiscard]] Point back(Point point) const {
    return {(point.x - offset.x) / scale.x, (point.y - offset.y) / scale.y};
  }
  [[nodiscard]] Lens after(const Lens& first) const { return {scaled(first.scale), (*this)(first.offset)}; }
};

constexpr float real(uint64_t count) { return static_cast<float>(count); }

inline constexpr Point kSmallestWindow{1600, 900};

/// Pixels for each layout unit.
inline float scaleFor(Point pixels, Point smallest = kSmallestWindow) {
  return std::min(pixels.x / smallest.x, pixels.y / smallest.y);
}

}  // namespace warpwalk::ui

#pragma once

#include <algorithm>
#include <cstdint>

// Lengths are in layout units. The window has a smallest size in these units, and is scaled to its size in pixels.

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
  /// Returns the rectangle with a margin taken off each side. A negative margin makes it larger.
  [[nodiscard]] Rect inset(float across, float down) const {
    return {x + across, y + down, width - 2 * across, height - 2 * down};
  }
  [[nodiscard]] Rect inset(float margin) const { return inset(margin, margin); }
  /// Returns the rectangle grown about its centre until no side is shorter than `side`.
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

  // Each of these cuts a strip and a gap off one side of this rectangle, and returns the strip.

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

/// A transformation that scales along each axis, and then moves.
struct Lens {
  Point scale{1, 1};
  Point offset;

  [[nodiscard]] Point scaled(Point size) const { return {size.x * scale.x, size.y * scale.y}; }
  Point operator()(Point point) const { return scaled(point) + offset; }
  Rect operator()(Rect rect) const {
    return {rect.x * scale.x + offset.x, rect.y * scale.y + offset.y, rect.width * scale.x, rect.height * scale.y};
  }
  /// Applies the inverse transformation.
  [[nodiscard]] Point back(Point point) const {
    return {(point.x - offset.x) / scale.x, (point.y - offset.y) / scale.y};
  }
  /// Returns the lens that applies `first`, and then this one.
  [[nodiscard]] Lens after(const Lens& first) const { return {scaled(first.scale), (*this)(first.offset)}; }
};

/// Converts a count for use in geometry.
constexpr float real(uint64_t count) { return static_cast<float>(count); }

inline constexpr Point kSmallestWindow{1600, 900};

/// Returns the pixels for each layout unit at which an output of this size is at least `smallest` units large.
inline float scaleFor(Point pixels, Point smallest = kSmallestWindow) {
  return std::min(pixels.x / smallest.x, pixels.y / smallest.y);
}

}  // namespace warpwalk::ui

#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ui/widgets/geometry.hpp"
#include "ui/widgets/theme.hpp"

struct ImFont;

namespace warpwalk::ui {

enum class Face : uint8_t { Plain, Bold, Code, BoldCode };
enum class Align : uint8_t { Left, Centre, Right };

struct TextStyle {
  Face face = Face::Plain;
  float size = 19;
  Colour colour = 0;
  Align align = Align::Left;
};

/// What a frame showed and where, for tests.
struct FrameLog {
  struct Item {
    std::string name;
    Rect rect;
    Rect clip;
  };

  std::vector<Item> texts;
  std::vector<Item> targets;  ///< Controls, threads and cells.
};

/// Drawing and the few controls that the window needs, on top of ImGui.
class Canvas {
 public:
  /// Needs a current ImGui context, into which it loads the fonts.
  explicit Canvas(const Theme& colours);

  /// Also for ImGui's own parts.
  void setTheme(const Theme& colours);

  Theme theme;
  float smallestText = 0;  ///< Smaller text is drawn at this size, or where it need not be, left out.
  FrameLog* log = nullptr;

  static void fill(Rect rect, Colour colour, float rounding = 0);
  static void outline(Rect rect, Colour colour, float rounding = 0, float thickness = 1);
  static void dashedOutline(Rect rect, Colour colour);
  static void stroke(std::span<const Point> points, Colour colour, float thickness = 1);
  static void line(Point from, Point to, Colour colour, float thickness = 1);
  /// The first `part` of a Bézier curve, with a head of that length. Returns where it ends.
  static Point arrow(const std::array<Point, 4>& curve, float part, Colour colour, float thickness, float head);
  static void triangle(Point a, Point b, Point c, Colour colour);
  void panel(Rect rect) const { fill(rect, theme.panel, 7); }

  [[nodiscard]] float widthOf(std::string_view text, const TextStyle& style) const;
  /// One line, centred in the rectangle's height. It shrinks to `smallest` if it must, and beyond that ends in "…".
  /// Returns its width.
  float text(Rect rect, std::string_view words, TextStyle style, float smallest = 0) const;
  /// Left-aligned text on a patch of the colour that is behind it, which hides lines that cross there.
  float label(Rect rect, std::string_view words, const TextStyle& style, Colour behind) const;
  /// As `text`, but draws nothing where it would have to be cut. Returns whether it drew.
  bool textIfFits(Rect rect, std::string_view words, const TextStyle& style, float smallest) const;
  [[nodiscard]] std::vector<std::string_view> wrap(std::string_view words, const TextStyle& style, float width) const;
  /// Wrapped lines from the top of `room`, which is then what is left.
  void paragraph(Rect& room, std::string_view words, const TextStyle& style, float gapAfter = 8) const;
  /// A small heading in capitals, from the top of `room`.
  void heading(Rect& room, std::string_view words) const {
    text(room.takeTop(20, 4), words, {Face::Bold, 14, theme.faint});
  }

  /// An invisible control. Returns whether it was clicked.
  bool clickable(Rect rect, const std::string& name) const;
  bool button(Rect rect, const std::string& label, bool primary = false, const char* help = nullptr) const;
  [[nodiscard]] float buttonWidth(std::string_view label) const { return widthOf(label, {}) + 36; }
  static float labelSizeFor(Rect control) { return std::clamp(control.height * 0.58F, 15.0F, 19.0F); }
  /// A row of a list that leads somewhere. Returns whether it was clicked.
  bool link(Rect row, const std::string& name, bool current) const;
  /// Returns the new position, from 0 to 1, while it is dragged.
  std::optional<float> slider(Rect rect, const std::string& name, float position) const;
  void tooltip(std::string_view words) const;
  /// Shows a tooltip if the pointer is over the rectangle, and returns whether it is. `words` is called only then.
  bool explain(Rect rect, const std::function<std::string()>& words) const;
  /// Faint words in the middle of a view that has no picture.
  void notice(Rect room, std::string_view words) const;
  /// A swatch and its meaning, from the left of `row`. One that does not fit is left out.
  void key(Rect& row, std::string_view meaning, const std::function<void(Rect)>& paint) const;
  void key(Rect& row, Colour colour, std::string_view meaning) const;
  void noteTarget(const std::string& name, Rect rect) const;

  /// A panel whose contents scroll. `draw` takes from the top of the room that it is given.
  void scrolling(Rect rect, const char* name, const std::function<void(Rect&)>& draw) const;
  /// From within `scrolling`.
  static void scrollIntoView(Rect rect, bool centre = true);
  /// Takes the room for `count` rows, and calls `draw(index, rect)` for those that are in view.
  static void rows(Rect& room, size_t count, float height, const std::function<void(size_t, Rect)>& draw);
  static void clipped(Rect rect, const std::function<void()>& draw);
  /// What is drawn outside this does not show.
  static Rect clipRect();

  /// Nothing while the pointer is over something else, such as a menu.
  [[nodiscard]] static std::optional<Point> pointer();
  [[nodiscard]] ImFont* fontOf(Face face) const { return fonts_[static_cast<size_t>(face)]; }

 private:
  std::array<ImFont*, 4> fonts_{};
};

inline constexpr float kLineSpacing = 1.3F;

}  // namespace warpwalk::ui

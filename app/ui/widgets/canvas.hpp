#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ui/widgets/glossary.hpp"
#include "ui/widgets/surface.hpp"

namespace warpwalk::ui {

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

/// Where `scrollIntoView` puts a rectangle that is out of view.
enum class ScrollTarget : uint8_t { Centre, NearestEdge };

/// Text layout, compound shapes and the few controls that the window needs, built from a Surface's primitives.
class Canvas {
 public:
  /// Everything up to `endFrame` goes to `target`, which may be another surface in each frame.
  void beginFrame(Surface& target, const FrameSetup& setup, const Theme& colours);
  void endFrame();

  [[nodiscard]] Surface& surface() const { return *surface_; }
  /// The whole frame.
  [[nodiscard]] Rect bounds() const { return bounds_; }
  /// Whether the frame goes into a file. Buttons and sliders then draw nothing, and menus and fields only their values.
  [[nodiscard]] bool isExport() const { return isExport_; }
  /// Returns the room to leave for a button, a slider or a row of them: `size`, or in an export none.
  [[nodiscard]] float controlRoom(float size) const { return isExport_ ? 0 : size; }

  Theme theme{};
  float smallestText = 0;   ///< Smaller text is drawn at this size, or left out if it is optional.
  FrameLog* log = nullptr;  ///< If not null, the frame's texts and targets are entered here.

  // Shapes.

  void fill(Rect rect, Colour colour, float radius = 0) const { surface_->fill(rect, colour, radius); }
  void outline(Rect rect, Colour colour, float radius = 0, float thickness = 1) const {
    surface_->outline(rect, colour, radius, thickness);
  }
  void dashedOutline(Rect rect, Colour colour) const;
  void stroke(std::span<const Point> points, Colour colour, float thickness = 1) const {
    surface_->stroke(points, colour, thickness);
  }
  void line(Point from, Point to, Colour colour, float thickness = 1) const;
  /// Draws the first `part` of a Bézier curve, with an arrowhead of length `head`. Returns where it ends.
  Point arrow(const std::array<Point, 4>& curve, float part, Colour colour, float thickness, float head) const;
  void triangle(Point a, Point b, Point c, Colour colour) const { surface_->triangle(a, b, c, colour); }
  void panel(Rect rect) const { fill(rect, theme.panel, kPanelRadius); }

  // Text.

  [[nodiscard]] float widthOf(std::string_view words, const TextStyle& style) const;
  /// Draws one line, centred in the rectangle's height, and returns its width. Text that is too wide shrinks as far as
  /// `smallest`, and beyond that ends in "…".
  float text(Rect rect, std::string_view words, TextStyle style, float smallest = 0) const;
  /// Draws left-aligned text on a patch of the colour that is behind it, which hides lines that cross there.
  float label(Rect rect, std::string_view words, const TextStyle& style, Colour behind) const;
  /// As `text`, but draws nothing if the words would have to be cut. Returns whether it drew.
  bool textIfFits(Rect rect, std::string_view words, const TextStyle& style, float smallest) const;
  /// Breaks text into lines that fit the width, at its own line ends and at spaces.
  [[nodiscard]] std::vector<std::string_view> wrap(std::string_view words, const TextStyle& style, float width) const;
  /// Draws wrapped lines, and takes their height from the top of `room`.
  void paragraph(Rect& room, std::string_view words, const TextStyle& style, float gapAfter = kItemGap) const;
  /// Draws a paragraph that teaches. The first use of each term is underlined, to show that it can be pointed at.
  void lessonText(Rect& room, std::string_view words, const TextStyle& style, float gapAfter = kItemGap) const;
  /// Draws a small heading, which callers write in capitals, and takes its height from the top of `room`.
  void heading(Rect& room, std::string_view words) const;
  /// Draws faint words in the middle of a view that has no picture.
  void notice(Rect room, std::string_view words) const;
  /// Draws one entry of a legend, and takes its width from the left of `row`. An entry that does not fit is left out.
  void legendEntry(Rect& row, std::string_view meaning, const std::function<void(Rect)>& paintSwatch) const;
  /// Draws an entry of a legend whose swatch is a plain colour.
  void legendEntry(Rect& row, Colour colour, std::string_view meaning) const;

  // Controls.

  [[nodiscard]] const Input& input() const { return surface_->input(); }
  /// Where the mouse is, or nothing while it is over something else, such as a menu.
  [[nodiscard]] std::optional<Point> pointer() const;
  /// An invisible control. `instance` tells apart controls that have the same name.
  Interaction control(Rect rect, const std::string& name, int instance = 0) const;
  /// Draws a button, with `help` as its tooltip. Returns whether it was clicked.
  bool button(Rect rect, const std::string& caption, bool primary = false, const char* help = nullptr) const;
  /// Draws a button whose caption is part of what the picture says, such as a column's title. An export has its text.
  bool labelButton(Rect rect, const std::string& caption, bool primary = false, const char* help = nullptr) const;
  [[nodiscard]] float buttonWidth(std::string_view caption) const { return widthOf(caption, {}) + 36; }
  /// Returns the size of text that suits a control of this height.
  static float labelSizeFor(Rect rect) { return std::clamp(rect.height * 0.58F, kCaptionText, kBodyText); }
  /// Makes a row of a list clickable, and draws its highlight.
  Interaction link(Rect row, const std::string& name, bool current) const;
  /// Draws a slider. While it is dragged, this returns its new position, from 0 to 1.
  std::optional<float> slider(Rect rect, const std::string& name, float position) const;
  void tooltip(std::string_view words) const;
  /// Shows a tooltip if the pointer is over the rectangle, and returns whether it is. `words` is called only then.
  bool tooltipOver(Rect rect, const std::function<std::string()>& words) const;
  /// Enters something that can be pointed at in the log, if there is one.
  void noteTarget(const std::string& name, Rect rect) const;

  // Clipping and scrolling.

  /// Draws a panel whose contents scroll. `draw` takes what it needs from the top of the room that it is given.
  void scrolling(Rect rect, const char* name, const std::function<void(Rect&)>& draw) const;
  /// Call it from within `scrolling`. It takes effect in the next frame.
  void scrollIntoView(Rect rect, ScrollTarget target = ScrollTarget::Centre) const;
  /// Takes the room for `count` rows, and calls `draw(index, rect)` for those that are in view.
  void rows(Rect& room, size_t count, float height, const std::function<void(size_t, Rect)>& draw) const;
  void clipped(Rect rect, const std::function<void()>& draw) const { surface_->clipped(rect, draw); }
  /// What is drawn outside this does not show.
  [[nodiscard]] Rect clipRect() const { return surface_->clipRect(); }

 private:
  [[nodiscard]] Font fontOf(const TextStyle& style) const { return {style.face, std::max(style.size, smallestText)}; }
  /// Returns where a part of a line of text is, if the whole line is at `place`.
  [[nodiscard]] Rect placeOfPart(Rect place, std::string_view line, std::string_view part,
                                 const TextStyle& style) const;
  /// If the pointer is on a term in this line of text, has `endFrame` explain it.
  void noticeTerm(Rect place, std::string_view line, const TextStyle& style) const;

  Surface* surface_ = nullptr;
  Rect bounds_;
  bool isExport_ = false;

  /// Terms are explained only once the mouse has moved. After a click, any text may have come to lie under it.
  bool explainsTerms_ = false;
  mutable const Term* pointedTerm_ = nullptr;
  mutable bool hasTooltip_ = false;  ///< Whether this frame has a tooltip, which goes before a term's meaning.
};

}  // namespace warpwalk::ui

#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "ui/widgets/fonts.hpp"
#include "ui/widgets/input.hpp"
#include "ui/widgets/metrics.hpp"
#include "ui/widgets/raster.hpp"
#include "ui/widgets/theme.hpp"

namespace warpwalk::ui {

enum class Align : uint8_t { Left, Centre, Right };

/// What a text is, for a surface that can tell its readers. It does not change the look.
enum class TextRole : uint8_t { Words, CellValue };

struct TextStyle {
  Face face = Face::Plain;
  float size = kBodyText;
  Colour colour = 0;
  Align align = Align::Left;
  TextRole role = TextRole::Words;
};

struct FrameSetup {
  Point pixels;            ///< The size of the output.
  float scale = 1;         ///< Pixels for each layout unit.
  float seconds = 0;       ///< The time since the previous frame.
  bool takesInput = true;  ///< False for an exported picture, which must not show the pointer or obey keys.

  /// The whole frame, in layout units.
  [[nodiscard]] Rect bounds() const { return {0, 0, pixels.x / scale, pixels.y / scale}; }
};

/// What the mouse is doing to one control.
struct Interaction {
  bool hovered = false;
  bool held = false;     ///< The button went down on the control and is still down, wherever the mouse is.
  bool clicked = false;  ///< The button went down on the control, and came up on it in this frame.
};

enum class PopupKind : uint8_t {
  Menu,   ///< A click elsewhere closes it.
  Dialog  ///< It dims the rest of the frame, and only its own code closes it.
};

/// What a surface keeps for an open pop-up, on behalf of the code that draws it.
struct PopupState {
  bool justOpened = false;  ///< True in the pop-up's first frame.
  bool closes = false;      ///< The drawing code sets this to close the pop-up.
  int highlightedRow = -1;  ///< The drawing code keeps a menu's highlight here from frame to frame.
};

struct TextField {
  Rect rect;
  Font font;
  Point padding;
  bool manyLines = false;  ///< Enter begins a new line, and Ctrl+Enter ends the editing.
  bool starts = false;     ///< The field takes the keyboard in this frame, with all of its text selected.
};

/// How far down each scrolling region is, by its name.
using ScrollOffsets = std::map<std::string, float, std::less<>>;

/// All that the interface asks of its host: a place to draw, and the user's input.
///
/// The whole picture is drawn anew in each frame, between `beginFrame` and `endFrame`, from back to front and in layout
/// units. What must last between frames, such as a held control, a scroll offset or an open pop-up, is kept by the
/// surface under the name that the caller gives. A name need be unique only within its scrolling region or pop-up.
class Surface : public TextMeasurer {
 public:
  /// Clears the picture to the theme's window colour. The surface's own parts, such as scrollbars, follow the theme.
  virtual void beginFrame(const FrameSetup& setup, const Theme& theme) = 0;
  virtual void endFrame() = 0;

  // Shapes and text.

  virtual void fill(Rect rect, Colour colour, float radius) = 0;
  /// The middle of the line runs half a unit inside the rectangle.
  virtual void outline(Rect rect, Colour colour, float radius, float thickness) = 0;
  /// Draws an open line through the points.
  virtual void stroke(std::span<const Point> points, Colour colour, float thickness) = 0;
  virtual void triangle(Point a, Point b, Point c, Colour colour) = 0;
  virtual void circle(Point centre, float radius, Colour colour) = 0;
  /// Stretches a raster's squares over a rectangle. The surface may keep a copy for as long as the raster lives.
  virtual void raster(Rect rect, const std::shared_ptr<const Raster>& raster, const RasterStyle& style) = 0;
  /// Draws one line of text, which need not be valid UTF-8. `place` is as wide as the text measures, and as high as its
  /// size, so the alignment only says which end must stay put if the text is shown in another font.
  virtual void text(Rect place, std::string_view words, const TextStyle& style) = 0;

  // Clipping and scrolling.

  /// Calls `draw` with the clip rectangle narrowed to `rect`.
  virtual void clipped(Rect rect, const std::function<void()>& draw) = 0;
  [[nodiscard]] virtual Rect clipRect() const = 0;
  /// Calls `draw` within a clipped region that scrolls vertically. `draw` moves its contents up by `scrollOffset`
  /// itself, and returns the y at which they end.
  virtual void scrolling(const char* name, Rect rect, const std::function<float()>& draw) = 0;
  /// The offset of the region that is being drawn, or 0 outside any.
  [[nodiscard]] virtual float scrollOffset() const = 0;
  /// Scrolls the region that is being drawn, from the next frame on, as far as its contents allow.
  virtual void scrollTo(float offset) = 0;

  // Input.

  [[nodiscard]] virtual const Input& input() const = 0;
  /// Whether the mouse is over the region or pop-up that is being drawn, with no other one in between.
  [[nodiscard]] virtual bool hasMouse() const = 0;
  /// An invisible control. Where controls overlap, the first gets the mouse. `instance` tells apart controls that have
  /// the same name.
  virtual Interaction control(const std::string& name, int instance, Rect rect) = 0;
  /// Draws a field and lets the user edit `contents` in it. Returns false once it has lost the keyboard, as it does on
  /// Enter, on Escape and on a click elsewhere. Its keys show in `input` too.
  virtual bool textField(const std::string& name, const TextField& field, std::string& contents) = 0;
  [[nodiscard]] virtual std::string clipboard() = 0;
  virtual void setClipboard(const std::string& contents) = 0;
  /// Says where the editor's cursor is, for an input method.
  virtual void noteCaret(Rect /*caret*/) {}

  // Pop-ups, which lie above all else and are not clipped.

  virtual void openPopup(const std::string& name) = 0;
  [[nodiscard]] virtual bool isPopupOpen(const std::string& name) const = 0;
  [[nodiscard]] virtual bool anyPopupOpen() const = 0;
  /// If the pop-up is open, draws its background and calls `draw`.
  virtual void popup(const std::string& name, PopupKind kind, Rect rect,
                     const std::function<void(PopupState&)>& draw) = 0;
  /// Finds a place of this size near the mouse, for this frame only, and calls `draw` with it.
  virtual void tooltip(Point size, const std::function<void(Rect)>& draw) = 0;
};

}  // namespace warpwalk::ui

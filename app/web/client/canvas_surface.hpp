#pragma once

#include "ui/widgets/advance_measurer.hpp"
#include "ui/widgets/surface_geometry.hpp"
#include "web/client/display_list.hpp"
#include "web/client/input_queue.hpp"

namespace warpwalk::web {

/// The Surface of a page. It behaves as the desktop's does, draws on a canvas with the browser's fonts, and lets the
/// browser edit its text fields.
class CanvasSurface final : public ui::Surface {
 public:
  using Colour = ui::Colour;
  using Point = ui::Point;
  using Rect = ui::Rect;

  /// A scrolling region or a pop-up, as the latest frame had it.
  struct Area {
    std::string id;
    std::string name;
    Rect rect;
    size_t layer = 0;
    std::string text;  ///< All the words that were drawn in it.
  };

  /// A control that was in view in the latest frame.
  struct Control {
    std::string name;
    Rect rect;
    size_t layer = 0;
  };

  [[nodiscard]] const std::vector<Area>& areas() const { return areas_; }
  [[nodiscard]] const std::vector<Control>& controls() const { return controls_; }
  /// The layer that takes input, which is that of the uppermost pop-up.
  [[nodiscard]] size_t activeLayer() const { return popups_.size(); }
  /// The CSS pixels for each layout unit.
  [[nodiscard]] float scale() const { return setup_.scale; }
  [[nodiscard]] std::optional<Rect> caret() const { return caret_; }
  [[nodiscard]] ui::ScrollOffsets scrollOffsets() const;
  void paintWith(const val& painter) const { list_.paintWith(painter, setup_.scale); }

  InputQueue events;
  std::string clipboardText;  ///< What was last pasted into the page, or copied in it.

  [[nodiscard]] float widthOf(std::string_view words, ui::Font font) const override;
  [[nodiscard]] size_t bytesThatFit(std::string_view words, ui::Font font, float width) const override;

  void beginFrame(const ui::FrameSetup& setup, const ui::Theme& theme) override;
  void endFrame() override;

  void fill(Rect rect, Colour colour, float radius) override;
  void outline(Rect rect, Colour colour, float radius, float thickness) override;
  void stroke(std::span<const Point> points, Colour colour, float thickness) override;
  void triangle(Point a, Point b, Point c, Colour colour) override;
  void circle(Point centre, float radius, Colour colour) override;
  void raster(Rect rect, const std::shared_ptr<const ui::Raster>& raster, const ui::RasterStyle& style) override;
  void text(Rect place, std::string_view words, const ui::TextStyle& style) override;

  void clipped(Rect rect, const std::function<void()>& draw) override;
  [[nodiscard]] Rect clipRect() const override { return clip_; }
  void scrolling(const char* name, Rect rect, const std::function<float()>& draw) override;
  [[nodiscard]] float scrollOffset() const override { return region_ != nullptr ? region_->offset : 0; }
  void scrollTo(float offset) override;

  [[nodiscard]] const ui::Input& input() const override { return input_; }
  [[nodiscard]] bool hasMouse() const override { return hoveredArea_ == areas_[area_].id; }
  ui::Interaction control(const std::string& name, int instance, Rect rect) override;
  bool textField(const std::string& name, const ui::TextField& field, std::string& contents) override;
  [[nodiscard]] std::string clipboard() override { return clipboardText; }
  void setClipboard(const std::string& contents) override;
  void noteCaret(Rect caret) override { caret_ = caret; }

  void openPopup(const std::string& name) override;
  [[nodiscard]] bool isPopupOpen(const std::string& name) const override;
  [[nodiscard]] bool anyPopupOpen() const override { return !popups_.empty(); }
  void popup(const std::string& name, ui::PopupKind kind, Rect rect,
             const std::function<void(ui::PopupState&)>& draw) override;
  void tooltip(Point size, const std::function<void(Rect)>& draw) override;

 private:
  struct Popup {
    std::string id;
    ui::PopupKind kind = ui::PopupKind::Menu;
    ui::PopupState state{.justOpened = true};
    bool isInFrame = true;
  };

  static float emsOf(std::string_view character, ui::Face face);
  [[nodiscard]] std::string idOf(std::string_view name) const { return areas_[area_].id + '/' + std::string(name); }

  void setClip(Rect rect);
  /// Finds which of the previous frame's areas the mouse is over, and closes a menu on a click outside it.
  void findHoveredArea();
  /// Calls `draw` within a new area, with `region` as the one that scrolls.
  void drawArea(const std::string& name, Rect rect, ui::ScrollRegion* region, const std::function<void()>& draw);
  /// Calls `draw` on another layer, where nothing is clipped.
  void drawOnLayer(size_t layer, const std::function<void()>& draw);
  void scrollByInput(ui::ScrollRegion& region);
  void drawScrollbar(Rect scrollbar, ui::ScrollRegion& region);
  ui::Interaction interact(const std::string& id, Rect rect);

  DisplayList list_;
  ui::FrameSetup setup_;
  ui::Theme theme_{};
  ui::Input input_;
  Rect clip_;
  ui::AdvanceMeasurer measurer_{emsOf};

  // This frame.
  std::vector<Area> areas_;  ///< The first is the whole page.
  size_t area_ = 0;          ///< The one that is being drawn.
  ui::ScrollRegion* region_ = nullptr;
  std::vector<Control> controls_;
  std::optional<std::string> hoveredArea_;
  bool hoverIsTaken_ = false;
  bool hasTextField_ = false;
  std::optional<Rect> caret_;

  // What lasts.
  std::map<std::string, ui::ScrollRegion> regions_;  ///< By their areas' ids.
  std::vector<Popup> popups_;                        ///< From the lowest up. Each has the layer after its index.
  std::string heldControl_;
};

}  // namespace warpwalk::web

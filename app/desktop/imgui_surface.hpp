#pragma once

#include <deque>
#include <memory>

#include "ui/widgets/surface.hpp"

struct ImFont;
struct ImGuiContext;

namespace warpwalk::ui {

/// One raster of a frame, in layout units.
struct RasterCall {
  std::shared_ptr<const Raster> raster;
  RasterStyle style;
  Rect rect;
  Rect visible;  ///< The part of `rect` that is not clipped.
};

/// Draws with Dear ImGui, and owns its context. There is one at a time.
///
/// A frame ends as ImGui's draw lists, so this needs no window and no OpenGL. A GraphicsHost renders the lists, and
/// feeds ImGui's queue of input.
class ImGuiSurface final : public Surface {
 public:
  /// Throws an Error if a font is missing.
  ImGuiSurface();

  /// The context that a back end attaches itself to.
  [[nodiscard]] ImGuiContext* context() const { return context_.get(); }
  /// Whether input has come that no frame has seen yet.
  [[nodiscard]] bool inputPending() const;
  /// Where each scrolling region was when it was last drawn.
  [[nodiscard]] const ScrollOffsets& scrollOffsets() const { return scrollOffsets_; }

  /// The rasters of the latest frame, from back to front.
  [[nodiscard]] const std::deque<RasterCall>& rasterCalls() const { return rasterCalls_; }

  /// ImGui cannot draw a raster, so its back end calls this when it comes to one. A host that renders must set it.
  std::function<void(const RasterCall&)> renderRaster;

  [[nodiscard]] float widthOf(std::string_view words, Font font) const override;
  [[nodiscard]] size_t bytesThatFit(std::string_view words, Font font, float width) const override;

  void beginFrame(const FrameSetup& setup, const Theme& theme) override;
  void endFrame() override;

  void fill(Rect rect, Colour colour, float radius) override;
  void outline(Rect rect, Colour colour, float radius, float thickness) override;
  void stroke(std::span<const Point> points, Colour colour, float thickness) override;
  void triangle(Point a, Point b, Point c, Colour colour) override;
  void circle(Point centre, float radius, Colour colour) override;
  void raster(Rect rect, const std::shared_ptr<const Raster>& raster, const RasterStyle& style) override;
  void text(Rect place, std::string_view words, const TextStyle& style) override;

  void clipped(Rect rect, const std::function<void()>& draw) override;
  [[nodiscard]] Rect clipRect() const override;
  void scrolling(const char* name, Rect rect, const std::function<float()>& draw) override;
  [[nodiscard]] float scrollOffset() const override;
  void scrollTo(float offset) override;

  [[nodiscard]] const Input& input() const override { return input_; }
  [[nodiscard]] bool hasMouse() const override;
  Interaction control(const std::string& name, int instance, Rect rect) override;
  bool textField(const std::string& name, const TextField& field, std::string& contents) override;
  [[nodiscard]] std::string clipboard() override;
  void setClipboard(const std::string& contents) override;

  void openPopup(const std::string& name) override;
  [[nodiscard]] bool isPopupOpen(const std::string& name) const override;
  [[nodiscard]] bool anyPopupOpen() const override;
  void popup(const std::string& name, PopupKind kind, Rect rect, const std::function<void(PopupState&)>& draw) override;
  void tooltip(Point size, const std::function<void(Rect)>& draw) override;

 private:
  [[nodiscard]] ImFont* fontOf(Face face) const { return fonts_[static_cast<size_t>(face)]; }

  std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> context_;
  std::array<ImFont*, kTypefaces.size()> fonts_{};
  Input input_;
  ScrollOffsets scrollOffsets_;
  std::deque<RasterCall> rasterCalls_;  ///< The draw lists point into this.
  uint32_t framesOfTextField_ = 0;      ///< Counted since a text field last asked for the keyboard.
};

}  // namespace warpwalk::ui

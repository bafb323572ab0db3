#pragma once

#include <vector>

#include "ui/widgets/drawing.hpp"
#include "ui/widgets/surface_geometry.hpp"

namespace warpwalk::ui {

/// Draws each frame into a Drawing. Nobody can point or type at it, so it has no input and no pop-ups.
///
/// It scrolls and rounds positions as the window does, so that both show the same picture.
class StillSurface : public Surface {
 public:
  /// `drawing` and `measurer` must outlive this. The scrolling regions begin at `offsets`.
  StillSurface(Drawing& drawing, const TextMeasurer& measurer, const ScrollOffsets& offsets = {});

  [[nodiscard]] float widthOf(std::string_view words, Font font) const override;
  [[nodiscard]] size_t bytesThatFit(std::string_view words, Font font, float width) const override;

  void beginFrame(const FrameSetup& setup, const Theme& theme) override;
  void endFrame() override {}

  void fill(Rect rect, Colour colour, float radius) override;
  void outline(Rect rect, Colour colour, float radius, float thickness) override;
  void stroke(std::span<const Point> points, Colour colour, float thickness) override;
  void triangle(Point a, Point b, Point c, Colour colour) override;
  void circle(Point centre, float radius, Colour colour) override;
  void raster(Rect rect, const std::shared_ptr<const Raster>& raster, const RasterStyle& style) override;
  void text(Rect place, std::string_view words, const TextStyle& style) override;

  void clipped(Rect rect, const std::function<void()>& draw) override;
  [[nodiscard]] Rect clipRect() const override { return clip_; }
  void scrolling(const char* name, Rect rect, const std::function<float()>& draw) override;
  [[nodiscard]] float scrollOffset() const override { return region_ != nullptr ? region_->offset : 0; }
  void scrollTo(float offset) override;

  [[nodiscard]] const Input& input() const override { return noInput_; }
  [[nodiscard]] bool hasMouse() const override { return false; }
  Interaction control(const std::string& /*name*/, int /*instance*/, Rect /*rect*/) override { return {}; }
  bool textField(const std::string& name, const TextField& field, std::string& contents) override;
  [[nodiscard]] std::string clipboard() override { return ""; }
  void setClipboard(const std::string& /*contents*/) override {}

  void openPopup(const std::string& /*name*/) override {}
  [[nodiscard]] bool isPopupOpen(const std::string& /*name*/) const override { return false; }
  [[nodiscard]] bool anyPopupOpen() const override { return false; }
  void popup(const std::string& /*name*/, PopupKind /*kind*/, Rect /*rect*/,
             const std::function<void(PopupState&)>& /*draw*/) override {}
  void tooltip(Point /*size*/, const std::function<void(Rect)>& /*draw*/) override {}

 private:
  void setClip(Rect rect);

  Drawing& drawing_;
  const TextMeasurer& measurer_;
  Theme theme_{};
  Lens toPixels_;
  Rect clip_;
  std::map<std::string, ScrollRegion> regions_;
  ScrollRegion* region_ = nullptr;  ///< The region that is being drawn, or null outside any.
  Input noInput_;
};

}  // namespace warpwalk::ui

#pragma once

#include <plutovg/plutovg.h>

#include <memory>

#include "ui/widgets/advance_measurer.hpp"
#include "ui/widgets/drawing.hpp"

namespace warpwalk::notebook {

/// Draws into memory, on a computer that may have no OpenGL.
class PixelDrawing final : public ui::Drawing {
 public:
  /// Throws an Error if a font is missing.
  PixelDrawing();
  PixelDrawing(const PixelDrawing&) = delete;
  PixelDrawing& operator=(const PixelDrawing&) = delete;

  void begin(ui::Point size) override;
  void setClip(ui::Rect rect) override;
  void fill(ui::Rect rect, ui::Colour colour, float radius) override;
  void outline(ui::Rect rect, ui::Colour colour, float radius, float thickness) override;
  void stroke(std::span<const ui::Point> points, ui::Colour colour, float thickness) override;
  void polygon(std::span<const ui::Point> points, ui::Colour colour) override;
  void image(ui::Rect rect, const exporting::Image& pixels) override;
  void text(ui::Rect place, float baseline, std::string_view words, const ui::TextStyle& style) override;

  [[nodiscard]] const ui::TextMeasurer& measurer() const { return measurer_; }
  [[nodiscard]] exporting::Image finish() const;

 private:
  template <class Object>
  using Owned = std::unique_ptr<Object, void (*)(Object*)>;

  void setColour(ui::Colour colour);
  void addLines(std::span<const ui::Point> points);

  std::vector<Owned<plutovg_font_face_t>> faces_;  ///< Indexed by Face.
  ui::AdvanceMeasurer measurer_;
  Owned<plutovg_canvas_t> canvas_{nullptr, plutovg_canvas_destroy};
};

}  // namespace warpwalk::notebook

#include "notebook/pixel_drawing.hpp"

#include "base/codecs.hpp"
#include "base/error.hpp"
#include "base/files.hpp"

namespace warpwalk::notebook {

using ui::Colour;
using ui::Point;
using ui::Rect;

namespace {

float emsIn(plutovg_font_face_t* face, std::string_view words) {
  const std::string text = withValidUtf8(words);
  return plutovg_font_face_text_extents(face, 1, text.data(), static_cast<int>(text.size()), PLUTOVG_TEXT_ENCODING_UTF8,
                                        nullptr);
}

}  // namespace

PixelDrawing::PixelDrawing()
    : measurer_([this](std::string_view character, ui::Face face) {
        return emsIn(faces_[static_cast<size_t>(face)].get(), character);
      }) {
  for (const ui::Typeface& typeface : ui::kTypefaces) {
    const std::filesystem::path path = dataFolder() / "fonts" / typeface.file;
    faces_.emplace_back(plutovg_font_face_load_from_file(path.c_str(), 0), plutovg_font_face_destroy);
    if (faces_.back() == nullptr) fail("the font {} is missing", path.string());
  }
}

void PixelDrawing::begin(Point size) {
  const Owned<plutovg_surface_t> surface(plutovg_surface_create(static_cast<int>(size.x), static_cast<int>(size.y)),
                                         plutovg_surface_destroy);
  canvas_.reset(plutovg_canvas_create(surface.get()));
  plutovg_canvas_save(canvas_.get());
}

void PixelDrawing::setClip(Rect rect) {
  // A clip can only shrink, so each starts from the state that has none.
  plutovg_canvas_restore(canvas_.get());
  plutovg_canvas_save(canvas_.get());
  const Rect whole = rect.isEmpty() ? Rect{} : ui::onWholePixels(rect);
  plutovg_canvas_clip_rect(canvas_.get(), whole.x, whole.y, whole.width, whole.height);
}

void PixelDrawing::setColour(Colour colour) {
  const auto [red, green, blue, alpha] = ui::channelsOf(colour);
  const auto share = [](uint32_t level) { return static_cast<float>(level) / 255; };
  plutovg_canvas_set_rgba(canvas_.get(), share(red), share(green), share(blue), share(alpha));
}

void PixelDrawing::addLines(std::span<const Point> points) {
  plutovg_canvas_move_to(canvas_.get(), points[0].x, points[0].y);
  for (const Point point : points.subspan(1)) plutovg_canvas_line_to(canvas_.get(), point.x, point.y);
}

void PixelDrawing::fill(Rect rect, Colour colour, float radius) {
  if (rect.isEmpty()) return;
  if (radius == 0) rect = ui::onWholePixels(rect);
  setColour(colour);
  plutovg_canvas_round_rect(canvas_.get(), rect.x, rect.y, rect.width, rect.height, radius, radius);
  plutovg_canvas_fill(canvas_.get());
}

void PixelDrawing::outline(Rect rect, Colour colour, float radius, float thickness) {
  if (rect.isEmpty()) return;
  setColour(colour);
  plutovg_canvas_set_line_width(canvas_.get(), thickness);
  plutovg_canvas_round_rect(canvas_.get(), rect.x, rect.y, rect.width, rect.height, radius, radius);
  plutovg_canvas_stroke(canvas_.get());
}

void PixelDrawing::stroke(std::span<const Point> points, Colour colour, float thickness) {
  if (points.size() < 2) return;
  setColour(colour);
  plutovg_canvas_set_line_width(canvas_.get(), thickness);
  addLines(points);
  plutovg_canvas_stroke(canvas_.get());
}

void PixelDrawing::polygon(std::span<const Point> points, Colour colour) {
  setColour(colour);
  addLines(points);
  plutovg_canvas_fill(canvas_.get());
}

void PixelDrawing::image(Rect rect, const exporting::Image& pixels) {
  const auto width = static_cast<int>(pixels.width);
  const auto height = static_cast<int>(pixels.height);
  const Owned<plutovg_surface_t> texture(plutovg_surface_create(width, height), plutovg_surface_destroy);
  plutovg_convert_rgba_to_argb(plutovg_surface_get_data(texture.get()),
                               reinterpret_cast<const unsigned char*>(pixels.pixels.data()), width, height, 4 * width);

  const Rect place = ui::onWholePixels(rect);
  plutovg_matrix_t stretch{};
  plutovg_matrix_init(&stretch, place.width / static_cast<float>(width), 0, 0,
                      place.height / static_cast<float>(height), place.x, place.y);
  plutovg_canvas_set_texture(canvas_.get(), texture.get(), PLUTOVG_TEXTURE_TYPE_PLAIN, 1, &stretch);
  plutovg_canvas_fill_rect(canvas_.get(), place.x, place.y, place.width, place.height);
}

void PixelDrawing::text(Rect place, float baseline, std::string_view words, const ui::TextStyle& style) {
  const auto face = static_cast<size_t>(style.face);
  const std::string valid = withValidUtf8(words);
  setColour(style.colour);
  plutovg_canvas_set_font(canvas_.get(), faces_[face].get(), ui::kTypefaces.at(face).emFor(style.size));
  plutovg_canvas_fill_text(canvas_.get(), valid.data(), static_cast<int>(valid.size()), PLUTOVG_TEXT_ENCODING_UTF8,
                           place.x, baseline);
}

exporting::Image PixelDrawing::finish() const {
  const plutovg_surface_t* surface = plutovg_canvas_get_surface(canvas_.get());
  const int width = plutovg_surface_get_width(surface);
  const int height = plutovg_surface_get_height(surface);
  exporting::Image picture{static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
  picture.pixels.resize(size_t{picture.width} * picture.height);
  plutovg_convert_argb_to_rgba(reinterpret_cast<unsigned char*>(picture.pixels.data()),
                               plutovg_surface_get_data(surface), width, height, 4 * width);
  return picture;
}

}  // namespace warpwalk::notebook

#include "ui/widgets/still_surface.hpp"

#include <cmath>

#include "base/text.hpp"
#include "export/image.hpp"

namespace warpwalk::ui {

StillSurface::StillSurface(Drawing& drawing, const TextMeasurer& measurer, const ScrollOffsets& offsets)
    : drawing_(drawing), measurer_(measurer) {
  for (const auto& [name, offset] : offsets) regions_[name].wantedOffset = offset;
}

float StillSurface::widthOf(std::string_view words, Font font) const { return measurer_.widthOf(words, font); }

size_t StillSurface::bytesThatFit(std::string_view words, Font font, float width) const {
  return measurer_.bytesThatFit(words, font, width);
}

void StillSurface::beginFrame(const FrameSetup& setup, const Theme& theme) {
  drawing_.begin(setup.pixels);
  theme_ = theme;
  toPixels_ = {.scale = {setup.scale, setup.scale}};
  region_ = nullptr;
  setClip(setup.bounds());
  fill(setup.bounds(), theme.window, 0);
}

void StillSurface::fill(Rect rect, Colour colour, float radius) {
  drawing_.fill(toPixels_(rect), colour, radiusWithin(rect, radius) * toPixels_.scale.x);
}

void StillSurface::outline(Rect rect, Colour colour, float radius, float thickness) {
  const Rect path = rect.inset(0.5F);
  const float scale = toPixels_.scale.x;
  drawing_.outline(toPixels_(path), colour, radiusWithin(path, radius) * scale, thickness * scale);
}

void StillSurface::stroke(std::span<const Point> points, Colour colour, float thickness) {
  std::vector<Point> scaled(points.size());
  std::ranges::transform(points, scaled.begin(), [&](Point point) { return toPixels_(point); });
  drawing_.stroke(scaled, colour, thickness * toPixels_.scale.x);
}

void StillSurface::triangle(Point a, Point b, Point c, Colour colour) {
  drawing_.polygon(std::array{toPixels_(a), toPixels_(b), toPixels_(c)}, colour);
}

void StillSurface::circle(Point centre, float radius, Colour colour) {
  drawing_.fill(toPixels_(Rect{centre.x, centre.y}.inset(-radius)), colour, radius * toPixels_.scale.x);
}

void StillSurface::raster(Rect rect, const std::shared_ptr<const Raster>& raster, const RasterStyle& style) {
  const Rect visible = rect.intersection(clip_);
  if (visible.isEmpty()) return;

  // Only the squares in view go into the file. Rounding must not add a row that only touches the view's edge.
  constexpr Point kSliver{0.02F, 0.02F};
  const Lens toRect{{rect.width / real(raster->columns), rect.height / real(raster->rows)}, rect.corner()};
  const Point first = toRect.back(visible.corner()) + kSliver;
  const Point end = toRect.back({visible.right(), visible.bottom()}) - kSliver;
  const uint32_t left = std::min(static_cast<uint32_t>(first.x), raster->columns - 1);
  const uint32_t top = std::min(static_cast<uint32_t>(first.y), raster->rows - 1);
  const uint32_t right = std::clamp(static_cast<uint32_t>(std::ceil(std::max(end.x, 0.0F))), left + 1, raster->columns);
  const uint32_t bottom = std::clamp(static_cast<uint32_t>(std::ceil(std::max(end.y, 0.0F))), top + 1, raster->rows);

  // Slide programs smooth an image whatever it asks for, so a large square is made of several pixels.
  constexpr float kLargestPixel = 2;
  const auto repeatsFor = [&](float side) {
    return static_cast<uint32_t>(std::clamp(side / kLargestPixel, 1.0F, 32.0F));
  };
  const uint32_t across = repeatsFor(toRect.scale.x);
  const uint32_t down = repeatsFor(toRect.scale.y);
  exporting::Image image{(right - left) * across, (bottom - top) * down};
  for (uint32_t y = 0; y < image.height; ++y) {
    for (uint32_t column = left; column < right; ++column) {
      image.pixels.insert(image.pixels.end(), across, colourOfSquare(*raster, column, top + y / down, style));
    }
  }
  drawing_.image(toPixels_(toRect(Rect{real(left), real(top), real(right - left), real(bottom - top)})), image);
}

void StillSurface::text(Rect place, std::string_view words, const TextStyle& style) {
  const Point baseline = baselineOf(place, style);
  place.x = baseline.x;
  place.y = std::trunc(place.y);

  TextStyle inPixels = style;
  inPixels.size *= toPixels_.scale.y;
  drawing_.text(toPixels_(place), baseline.y * toPixels_.scale.y, words, inPixels);
}

void StillSurface::setClip(Rect rect) {
  clip_ = rect;
  drawing_.setClip(toPixels_(rect));
}

void StillSurface::clipped(Rect rect, const std::function<void()>& draw) {
  const Rect outer = clip_;
  setClip(outer.intersection(rect));
  draw();
  setClip(outer);
}

void StillSurface::scrolling(const char* name, Rect rect, const std::function<float()>& draw) {
  ScrollRegion& region = regions_[name];
  Rect view = region.beginFrame(rect);
  if (region.hiddenIn(view) > 0) {
    const Rect thumb = region.thumbIn(view.takeRight(kScrollbarWidth));
    if (!thumb.isEmpty()) fill(thumb, theme_.line, thumb.width / 2);
  }

  ScrollRegion* outer = region_;
  region_ = &region;
  clipped(view, [&] { region.contentHeight = std::trunc(draw() + region.offset - view.y); });
  region_ = outer;
}

void StillSurface::scrollTo(float offset) {
  if (region_ != nullptr) region_->wantedOffset = offset;
}

bool StillSurface::textField(const std::string& /*name*/, const TextField& field, std::string& contents) {
  fill(field.rect, theme_.well, kFieldRadius);
  clipped(field.rect, [&] {
    Rect room = field.rect.inset(field.padding.x, field.padding.y);
    for (const std::string& line : linesOf(contents)) {
      const Rect place = room.takeTop(field.font.size).takeLeft(widthOf(line, field.font));
      text(place, line, {field.font.face, field.font.size, theme_.text});
    }
  });
  // Drawing a picture must not end the user's editing.
  return true;
}

}  // namespace warpwalk::ui

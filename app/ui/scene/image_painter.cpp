#include <fmt/format.h>

#include "ui/scene/image_layout.hpp"
#include "ui/scene/scene_painters.hpp"

namespace warpwalk::ui {
namespace {

/// From this side on, pixels have lines between them.
constexpr float kLeastRuledPixel = 12;

/// Whether images are shown as themselves, and not in the colours of their accesses.
bool showsPixels(const Palette& palette) {
  return palette.colouring == Colouring::Block || palette.colouring == Colouring::Value;
}

/// The values of a pixel's channels.
using PixelValues = std::array<std::optional<Value>, 4>;

/// Returns black or white, whichever can be read on the pixel.
Colour inkOnPixel(const Theme& theme, const replay::ImageShape& image, const PixelValues& values) {
  if (std::ranges::none_of(values, [](const auto& value) { return value.has_value(); })) return theme.faint;
  const auto level = [&](uint32_t channel) {
    const std::optional<Value>& value = values[image.channels == 1 ? 0 : channel];
    return value ? std::clamp((value->number() - image.black) / (image.white - image.black), 0.0, 1.0) : 0;
  };

  constexpr double kChequers = 0.7;
  const double alpha = image.translucent && values[3] ? level(3) : 1;
  const double luma = std::lerp(kChequers, 0.299 * level(0) + 0.587 * level(1) + 0.114 * level(2), alpha);
  return luma > 0.5 ? rgb(0x000000) : rgb(0xffffff);
}

/// Draws a line of text for each channel of a pixel.
void paintPixelNumbers(const Scene& scene, const ArrayBox& box, uint32_t slot, Rect rect) {
  const Canvas& canvas = scene.canvas;
  const replay::ImageShape& image = *box.image;
  const int64_t first = box.cellOf(slot);
  PixelValues values;
  for (uint32_t channel = 0; channel < image.channels; ++channel) {
    const CellId cell{box.key, first + static_cast<int64_t>(channel * image.channelCells())};
    values[channel] = scene.rasters.shownValue(scene.replay, cell, scene.memoryStep);
  }

  Rect room = rect.inset(1);
  const float line = room.height / real(image.channels);
  const Colour ink = showsPixels(scene.palette) ? inkOnPixel(canvas.theme, image, values) : canvas.theme.text;
  const TextStyle style{Face::Code, std::min({line, rect.height * 0.45F, kLargestCellText}), ink, Align::Centre};
  for (uint32_t channel = 0; channel < image.channels; ++channel) {
    paintCellValue(canvas, room.takeTop(line), values[channel], style);
  }
}

void paintPixelRules(const Canvas& canvas, const Lattice& pixels, const Patch& patch, Rect view) {
  const Colour colour = faded(rgb(0x000000), 0.3F);
  const Rect visible = pixels.bounds().intersection(view);
  for (uint32_t column = patch.firstColumn + 1; column < patch.endColumn; ++column) {
    canvas.fill({pixels.origin.x + real(column) * pixels.pitch.x - 0.5F, visible.y, 1, visible.height}, colour);
  }
  for (uint32_t row = patch.firstRow + 1; row < patch.endRow; ++row) {
    canvas.fill({visible.x, pixels.origin.y + real(row) * pixels.pitch.y - 0.5F, visible.width, 1}, colour);
  }
}

/// Returns where in its image a cell lies, from 0 to 1 along each axis.
Point placeInImage(const replay::ImageShape& image, int64_t cell) {
  const int64_t pixel = std::clamp<int64_t>(image.pixelOf(cell), 0, static_cast<int64_t>(image.pixelCount()) - 1);
  const int64_t row = pixel / image.width;
  return {(real(pixel % image.width) + 0.5F) / real(image.width), (real(row) + 0.5F) / real(image.height)};
}

/// Returns the middle of an image's highlighted cells, if it has any.
std::optional<Point> highlightedPlace(const Highlight& highlight, const ArrayBox& box) {
  const auto first = highlight.cells.lower_bound({box.key, INT64_MIN});
  const auto end = highlight.cells.upper_bound({box.key, INT64_MAX});
  if (first == end) return std::nullopt;
  return placeInImage(*box.image, std::next(first, std::distance(first, end) / 2)->cell);
}

/// Returns the place that an image's magnifier shows: what is highlighted in it, or else the same place as in another
/// image. With no highlight it is the middle, unless only other pixels have their steps.
Point magnifiedPlace(const Scene& scene, const ArrayBox& own) {
  if (const auto place = highlightedPlace(scene.highlight, own)) return *place;
  const ArrayBox* last = &own;
  for (const ArrayBox& box : scene.layout.arrays) {
    if (!box.image) continue;
    if (const auto place = highlightedPlace(scene.highlight, box)) return *place;
    last = &box;
  }

  const replay::ImageShape& image = *last->image;
  const auto touches = scene.replay.memory().touchesOf(last->key);
  if (scene.replay.record().hasAllEvents() || touches.empty()) return {0.5F, 0.5F};
  const Point touched = placeInImage(image, touches[touches.size() / 3].cell);
  for (const Point place : {Point{0.5F, 0.5F}, Point{0.5F, touched.y}}) {
    const int64_t cell = image.cellOf(image.width / 2, static_cast<int64_t>(place.y * real(image.height)));
    if (std::ranges::binary_search(touches, cell, {}, &replay::Touch::cell)) return place;
  }
  return touched;
}

}  // namespace

void paintImage(const Scene& scene, const ArrayBox& box, RasterStyle style) {
  const Canvas& canvas = scene.canvas;
  const replay::ImageShape& image = *box.image;
  const Lattice& pixels = box.cells;
  const Rect rect{pixels.origin.x, pixels.boxOf(box.ghostsBefore).y, real(image.width) * pixels.pitch.x,
                  real(image.height) * pixels.pitch.y};

  // The blocks of a step arrive one after another, so that the image is seen to fill in.
  if (showsPixels(scene.palette)) {
    const RasterStyle arriving =
        rasterStyleAt(scene.replay, canvas.theme, scene.step, std::min(scene.progress / kArrival, 1.0F));
    style.moment = arriving.moment;
    style.freshFrom = arriving.freshFrom;
    scene.rasters.paintImage(canvas, scene.replay, scene.palette, box.key, image, style, rect);
  } else {
    scene.rasters.paint(canvas, scene.replay, scene.palette, {box.key, CellGrid::of(image)}, style, rect, 1);
  }
  if (pixels.pitch.y < kLeastRuledPixel) return;

  const bool numbered = pixels.pitch.y >= std::max(real(image.channels) * kShrunkDigits + 2, 25.0F);
  for (const Patch& patch : pixels.patchesIn(scene.view)) {
    paintPixelRules(canvas, pixels, patch, scene.view);
    if (!numbered) continue;
    pixels.forEachSquare(patch, [&](uint32_t, uint32_t slot, Rect pixel) {
      if (!box.isGhost(slot) && pixel.overlaps(scene.view.inset(1))) paintPixelNumbers(scene, box, slot, pixel);
    });
  }
}

void paintMagnifier(const Scene& scene, const Magnifier& magnifier) {
  const Canvas& canvas = scene.canvas;
  const Rect rect = scene.lens(magnifier.rect);
  const ArrayBox whole = scene.layout.arrays[magnifier.array].through(scene.lens);
  const replay::ImageShape& image = *whole.image;

  // Choose the pixels.
  const Point place = magnifiedPlace(scene, whole);
  const auto columns = static_cast<uint32_t>(std::lround(magnifier.rect.width / kMagnifiedPixel));
  const auto rows = static_cast<uint32_t>(std::lround(magnifier.rect.height / kMagnifiedPixel));
  const auto firstOf = [](float middle, uint32_t shown, uint32_t all) {
    return static_cast<uint32_t>(
        std::clamp<int64_t>(static_cast<int64_t>(middle * real(all)) - shown / 2, 0, all - shown));
  };
  const uint32_t left = firstOf(place.x, columns, image.width);
  const uint32_t top = firstOf(place.y, rows, image.height);
  const Rect corner = whole.cells.boxOf(whole.slotOf(image.cellOf(left, top)));
  const Rect source{corner.x, corner.y, corner.width * real(columns), corner.height * real(rows)};
  if (!rect.overlaps(scene.view)) return;

  // A white frame within a black one shows on any photo.
  canvas.outline(source.atLeast(6).inset(-2), rgb(0x000000), 0, 4);
  canvas.outline(source.atLeast(6).inset(-2), rgb(0xffffff), 0, 2);

  // The magnifier is the same box through a stronger lens.
  const float zoom = rect.width / source.width;
  Scene closer = scene;
  closer.view = rect.intersection(scene.view);
  canvas.clipped(rect, [&] {
    paintArray(closer, whole.through({.scale = {zoom, zoom}, .offset = rect.corner() - source.corner() * zoom}));
  });
  canvas.outline(rect.inset(-1), canvas.theme.soft, 0, 1.5F);

  const char* channels = image.channels == 1 ? "" : image.channels == 3 ? ": RGB" : ": RGBA";
  canvas.text({rect.x, rect.y - 20, rect.width, 18},
              fmt::format("x {} to {}, y {} to {}{}", left, left + columns - 1, top, top + rows - 1, channels),
              {Face::Plain, kNoteText, canvas.theme.faint}, kShrunkText);
}

}  // namespace warpwalk::ui

#include "ui/scene/image_layout.hpp"

#include <fmt/format.h>

#include <cmath>

#include "ui/scene/array_layout.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kImageGap = 12;
/// In less height than this, an image has no magnifier.
constexpr float kLeastHeightForMagnifier = 300;
constexpr float kMagnifierCaption = 22;

std::string noteOfImage(const Array& array, const replay::ImageShape& image) {
  if (array.element.fields[0].type == Scalar::U8 && image.white == UINT8_MAX) return image.text();
  return fmt::format("{} · black {:.4g}, white {:.5g}", image.text(), image.black, image.white);
}

ArrayBox boxOfImage(const replay::Replay& replay, uint32_t buffer, const replay::ImageShape& image, bool hasGhosts) {
  const Array& array = replay.buffers()[buffer];
  ArrayBox box{.key = replay::ArrayKey::of(array.space, buffer),
               .array = &array,
               .title = array.name,
               .note = noteOfImage(array, image) + (replay.recording().isGuessed(array.name) ? " (guessed)" : ""),
               .image = image};

  const auto touches = replay.memory().touchesOf(box.key);
  if (hasGhosts && !touches.empty()) {
    if (touches.front().cell < 0) box.ghostsBefore = image.width;
    if (std::cmp_greater_equal(touches.back().cell, array.cellCount())) box.ghostsAfter = image.width;
  }
  box.cells.columns = image.width;
  box.cells.count = image.width * image.height + box.ghostsBefore + box.ghostsAfter;
  box.cells.rows = box.cells.count / image.width;
  return box;
}

void placeImage(SceneLayout& layout, ArrayBox box, Rect room) {
  const Point pixels{real(box.cells.columns), real(box.cells.rows)};
  const auto pitchWith = [&](float taken) {
    const float height = room.height - kLabelHeight - taken;
    return std::clamp(std::min(room.width / pixels.x, height / pixels.y), 1e-6F, kMagnifiedPixel * 1.3F);
  };

  // The magnifier takes the height that the image cannot use, but at least two rows of pixels.
  const float spare = room.height - kLabelHeight - pitchWith(0) * pixels.y - kMagnifierCaption;
  const float rows = std::min(std::clamp(std::floor(spare / kMagnifiedPixel), 2.0F, 4.0F), real(box.image->height));
  const bool magnifies = room.height >= kLeastHeightForMagnifier && pitchWith(0) < kMagnifiedPixel * 0.9F &&
                         room.width >= 3 * kMagnifiedPixel;
  const float below = magnifies ? kMagnifierCaption + rows * kMagnifiedPixel : 0;

  const float pitch = pitchWith(below);
  const Point size = pixels * pitch;
  room.takeTop((room.height - kLabelHeight - size.y - below) / 3);
  const float left = room.centre().x - size.x / 2;
  box.label = {left, room.y, room.right() - left, kLabelHeight};
  box.cells.origin = {left, box.label.bottom()};
  box.cells.box = box.cells.pitch = {pitch, pitch};

  if (magnifies) {
    const float width = std::min(std::floor(room.width / kMagnifiedPixel), pixels.x) * kMagnifiedPixel;
    const Rect rect{room.centre().x - width / 2, box.cells.bounds().bottom() + kMagnifierCaption, width,
                    rows * kMagnifiedPixel};
    layout.magnifiers.push_back({size32(layout.arrays), rect});
  }
  layout.arrays.push_back(std::move(box));
}

}  // namespace

void addImages(SceneLayout& layout, const replay::Replay& replay, const replay::Images& images, Rect room,
               bool showsResults) {
  if (images.empty()) return;
  const auto rows = static_cast<uint32_t>(std::ceil(std::sqrt(real(images.size()))));
  const uint32_t columns = divideRoundingUp(size32(images), rows);
  const Point pitch{(room.width + kImageGap) / real(columns), (room.height + kImageGap) / real(rows)};

  uint32_t index = 0;
  for (const auto& [buffer, image] : images) {
    const uint32_t row = index / columns;
    const Rect slot{room.x + real(index % columns) * pitch.x, room.y + real(row) * pitch.y, pitch.x - kImageGap,
                    pitch.y - kImageGap};
    placeImage(layout, boxOfImage(replay, buffer, image, showsResults), slot);
    ++index;
  }
}

}  // namespace warpwalk::ui

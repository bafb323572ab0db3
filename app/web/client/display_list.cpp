#include "web/client/display_list.hpp"

#include "base/basics.hpp"

namespace warpwalk::web {

void DisplayList::clear() {
  for (std::vector<uint32_t>& words : layers_) words.clear();
  layer = 0;
  texts_.clear();
  pictures_.remove_if([](Picture& picture) { return !std::exchange(picture.isInFrame, false); });
}

void DisplayList::addText(std::string_view text) {
  add(size32(texts_), size32(text));
  texts_ += text;
}

void DisplayList::addPixels(const std::shared_ptr<const ui::Raster>& raster, const ui::RasterStyle& style) {
  auto picture = std::ranges::find_if(
      pictures_, [&](const Picture& each) { return each.raster == raster && each.style == style; });
  if (picture == pictures_.end()) {
    picture = pictures_.insert(picture, {raster, style, ++picturesMade_});
    picture->pixels.reserve(raster->rows * raster->columns);
    for (uint32_t row = 0; row < raster->rows; ++row) {
      for (uint32_t column = 0; column < raster->columns; ++column) {
        picture->pixels.push_back(colourOfSquare(*raster, column, row, style));
      }
    }
  }
  picture->isInFrame = true;
  add(picture->id, raster->columns, raster->rows, std::bit_cast<uint32_t>(picture->pixels.data()));
}

void DisplayList::paintWith(const val& painter, float scale) const {
  std::vector<uint32_t> words;
  for (const std::vector<uint32_t>& each : layers_) words.insert(words.end(), each.begin(), each.end());
  painter.call<void>("paint", arrayOver<uint32_t>(words), bytesOver(texts_), scale);
}

}  // namespace warpwalk::web

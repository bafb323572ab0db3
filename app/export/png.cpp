#include <png.h>

#include "base/error.hpp"
#include "export/indexed_image.hpp"

namespace warpwalk::exporting {
namespace {

Bytes withoutAlpha(const std::vector<uint32_t>& colours) {
  Bytes bytes(colours.size() * 3);
  for (size_t i = 0; i < colours.size(); ++i) std::memcpy(&bytes[3 * i], &colours[i], 3);
  return bytes;
}

/// `rows` has the pixels in the `format`. Where that has a palette, they are indices into `palette`.
std::string encodePng(const Image& image, uint32_t format, const void* rows, const Bytes& palette = {}) {
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = image.width,
                .height = image.height,
                .format = format,
                .colormap_entries = size32(palette) / 3};

  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&png, file.data(), &size, 0, rows, 0, palette.data()) == 0) {
    fail("cannot encode the picture: {}", png.message);
  }
  return file.substr(0, size);
}

}  // namespace

std::string pngOf(const Image& image) { return encodePng(image, PNG_FORMAT_RGB, withoutAlpha(image.pixels).data()); }

std::string smallPngOf(const Image& image) {
  const IndexedImage reduced = indexed(image, nullptr);
  return encodePng(image, PNG_FORMAT_RGB_COLORMAP, reduced.indices.data(), withoutAlpha(reduced.palette));
}

std::string translucentPngOf(const Image& image) { return encodePng(image, PNG_FORMAT_RGBA, image.pixels.data()); }

}  // namespace warpwalk::exporting

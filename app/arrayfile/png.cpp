#include <png.h>

#include <array>

#include "arrayfile/decoders.hpp"
#include "base/error.hpp"

// This uses libpng's full interface, since the simple one would change the numbers to correct their gamma.
namespace warpwalk::arrayfile {
namespace {

[[noreturn]] void throwPngError(png_structp /*png*/, const char* message) { fail("it is damaged ({})", message); }
void ignorePngWarning(png_structp /*png*/, const char* /*message*/) {}

struct PngReader {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throwPngError, ignorePngWarning);
  png_infop info = png_create_info_struct(png);

  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
};

struct PngWriter {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, throwPngError, ignorePngWarning);
  png_infop info = png_create_info_struct(png);

  ~PngWriter() { png_destroy_write_struct(&png, &info); }
};

void takePngBytes(png_structp png, uint8_t* into, size_t count) {
  std::string_view& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (rest.size() < count) fail("it ends before the picture does");
  std::memcpy(into, rest.data(), count);
  rest.remove_prefix(count);
}

void appendPngBytes(png_structp png, uint8_t* from, size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(from, from + count);
}

}  // namespace

NumberArray decodePng(std::string_view file, uint64_t mostBytes) {
  const PngReader reader;
  const auto& [png, info] = reader;
  png_set_read_fn(png, &file, takePngBytes);
  png_read_info(png, info);

  // A palette becomes its colours, a transparent colour becomes alpha, and fewer than 8 bits become 8.
  png_set_expand(png);
  png_set_swap(png);
  png_set_interlace_handling(png);
  png_read_update_info(png, info);

  const uint32_t height = png_get_image_height(png, info);
  NumberArray picture = blankPicture(png_get_bit_depth(png, info) == 16 ? Scalar::U16 : Scalar::U8, height,
                                     png_get_image_width(png, info), png_get_channels(png, info), mostBytes);
  std::vector<uint8_t*> rows(height);
  for (size_t y = 0; y < height; ++y) rows[y] = &picture.bytes[y * png_get_rowbytes(png, info)];
  png_read_image(png, rows.data());
  png_read_end(png, info);

  uint32_t exifBytes = 0;
  uint8_t* exif = nullptr;
  png_get_eXIf_1(png, info, &exifBytes, &exif);
  return upright(std::move(picture), {exif, exifBytes});
}

std::string pngOf(const NumberArray& picture) {
  constexpr std::array kTypeByChannels{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                       PNG_COLOR_TYPE_RGB_ALPHA};
  const auto height = static_cast<uint32_t>(picture.shape[0]);
  const auto width = static_cast<uint32_t>(picture.shape[1]);

  std::string file;
  const PngWriter writer;
  const auto& [png, info] = writer;
  png_set_write_fn(png, &file, appendPngBytes, [](png_structp) {});
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_IHDR(png, info, width, height, 8 * static_cast<int>(sizeOf(picture.type)),
               kTypeByChannels.at(picture.shape[2] - 1), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_write_info(png, info);

  png_set_swap(png);
  for (size_t y = 0; y < height; ++y) png_write_row(png, &picture.bytes[y * (picture.bytes.size() / height)]);
  png_write_end(png, info);
  return file;
}

}  // namespace warpwalk::arrayfile

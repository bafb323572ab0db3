#include <array>
#include <cstdio>
// After <cstdio>, which it needs and does not include.
#include <jpeglib.h>
// After jpeglib.h, which says which of the messages exist.
#include <jerror.h>

#include "arrayfile/decoders.hpp"
#include "base/error.hpp"

namespace warpwalk::arrayfile {
namespace {

constexpr int kExifMarker = JPEG_APP0 + 1;

[[noreturn]] void throwJpegError(j_common_ptr decoder) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  decoder->err->format_message(decoder, message.data());
  fail("it is damaged ({})", message.data());
}

/// After some of its warnings, libjpeg would go on with pixels that it makes up. The others are about harmless quirks.
void refuseLostPixels(j_common_ptr decoder, int /*level*/) {
  switch (decoder->err->msg_code) {
    case JWRN_JPEG_EOF: fail("it ends before the picture does");
    case JWRN_HIT_MARKER:
    case JWRN_HUFF_BAD_CODE:
    case JWRN_MUST_RESYNC: throwJpegError(decoder);
    default: break;
  }
}

struct JpegReader {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct decoder{};

  JpegReader() {
    decoder.err = jpeg_std_error(&errors);
    errors.error_exit = throwJpegError;
    errors.emit_message = refuseLostPixels;
    jpeg_create_decompress(&decoder);
  }
  ~JpegReader() { jpeg_destroy_decompress(&decoder); }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
};

std::span<const uint8_t> exifOf(const jpeg_decompress_struct& decoder) {
  constexpr std::string_view kHeading{"Exif\0\0", 6};
  for (jpeg_saved_marker_ptr marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with(kHeading)) return {marker->data + kHeading.size(), data.size() - kHeading.size()};
  }
  return {};
}

}  // namespace

NumberArray decodeJpeg(std::string_view file, uint64_t mostBytes) {
  JpegReader reader;
  jpeg_decompress_struct& decoder = reader.decoder;
  jpeg_mem_src(&decoder, reinterpret_cast<const uint8_t*>(file.data()), file.size());
  jpeg_save_markers(&decoder, kExifMarker, UINT16_MAX);
  jpeg_read_header(&decoder, TRUE);

  if (decoder.out_color_space != JCS_GRAYSCALE && decoder.out_color_space != JCS_RGB) {
    fail("its colours are CMYK, which is for printing. Save it as RGB");
  }
  if (decoder.data_precision != 8) {
    fail("it has {} bits for a channel, and only JPEG files with 8 can be read. Save it as PNG",
         decoder.data_precision);
  }

  NumberArray picture =
      blankPicture(Scalar::U8, decoder.image_height, decoder.image_width, decoder.num_components, mostBytes);
  const size_t rowBytes = picture.bytes.size() / decoder.image_height;
  jpeg_start_decompress(&decoder);
  while (decoder.output_scanline < decoder.output_height) {
    uint8_t* row = &picture.bytes[decoder.output_scanline * rowBytes];
    jpeg_read_scanlines(&decoder, &row, 1);
  }
  return upright(std::move(picture), exifOf(decoder));
}

}  // namespace warpwalk::arrayfile

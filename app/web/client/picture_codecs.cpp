// What libpng and libjpeg do in the native build.
#include "arrayfile/decoders.hpp"
#include "base/error.hpp"
#include "export/image.hpp"
#include "web/client/host.hpp"

namespace warpwalk {
namespace {

using web::val;

arrayfile::NumberArray decodePicture(const char* decoder, std::string_view file, uint64_t mostBytes) {
  const val decoded = web::host()["codecs"].call<val>(decoder, web::bytesOver(file));
  if (decoded.isString()) fail("it is damaged ({})", decoded.as<std::string>());

  const auto number = [&](const char* name) { return decoded[name].as<uint32_t>(); };
  arrayfile::NumberArray picture =
      arrayfile::blankPicture(number("depth") == 16 ? Scalar::U16 : Scalar::U8, number("height"), number("width"),
                              number("channels"), mostBytes);
  web::arrayOver<uint8_t>(picture.bytes).call<void>("set", decoded["bytes"]);
  const std::string exif = web::bytesOf(decoded["exif"]);
  return arrayfile::upright(std::move(picture), {reinterpret_cast<const uint8_t*>(exif.data()), exif.size()});
}

std::string encodePng(std::span<const uint8_t> bytes, uint32_t width, uint32_t height, uint32_t channels,
                      uint32_t depth) {
  return web::bytesOf(web::host()["codecs"].call<val>("pngOf", web::arrayOver(bytes), width, height, channels, depth));
}

}  // namespace

arrayfile::NumberArray arrayfile::decodePng(std::string_view file, uint64_t mostBytes) {
  return decodePicture("decodePng", file, mostBytes);
}

arrayfile::NumberArray arrayfile::decodeJpeg(std::string_view file, uint64_t mostBytes) {
  return decodePicture("decodeJpeg", file, mostBytes);
}

std::string arrayfile::pngOf(const NumberArray& picture) {
  return encodePng(picture.bytes, picture.shape[1], picture.shape[0], picture.shape[2], 8 * sizeOf(picture.type));
}

std::string exporting::translucentPngOf(const Image& image) {
  const std::span bytes(reinterpret_cast<const uint8_t*>(image.pixels.data()), 4 * image.pixels.size());
  return encodePng(bytes, image.width, image.height, 4, 8);
}

}  // namespace warpwalk

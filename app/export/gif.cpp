#include "export/gif.hpp"

#include <gif_lib.h>

#include <array>

#include "base/error.hpp"
#include "export/indexed_image.hpp"

namespace warpwalk::exporting {

namespace {

constexpr int kBitsPerIndex = 8;

/// Takes giflib's output, and appends it to the string that the file was opened with.
int appendToString(GifFileType* file, const GifByteType* data, int size) {
  static_cast<std::string*>(file->UserData)->append(reinterpret_cast<const char*>(data), size);
  return size;
}

void closeGif(GifFileType* file) { EGifCloseFile(file, nullptr); }

}  // namespace

Gif::Gif(uint32_t width, uint32_t height)
    : file_(EGifOpen(&bytes_, appendToString, nullptr), closeGif),
      shown_{width, height, std::vector<uint32_t>(size_t{width} * height)} {
  EGifSetGifVersion(file_.get(), true);
  require(EGifPutScreenDesc(file_.get(), static_cast<int>(width), static_cast<int>(height), kBitsPerIndex, 0, nullptr));

  // Netscape's extension makes the animation loop. Its sub-block 1 has the 16-bit number of loops, and 0 means for
  // ever.
  const std::string application = "NETSCAPE2.0";
  constexpr std::array<GifByteType, 3> kForEver{1, 0, 0};
  require(EGifPutExtensionLeader(file_.get(), APPLICATION_EXT_FUNC_CODE));
  require(EGifPutExtensionBlock(file_.get(), static_cast<int>(application.size()), application.data()));
  require(EGifPutExtensionBlock(file_.get(), kForEver.size(), kForEver.data()));
  require(EGifPutExtensionTrailer(file_.get()));
}

void Gif::require(int status) const {
  if (status != GIF_OK) fail("cannot encode the animation: {}", GifErrorString(file_->Error));
}

void Gif::add(Image image, int centiseconds) {
  auto [palette, indices] = indexed(image, &shown_);
  std::array<GifColorType, 1 << kBitsPerIndex> table{};
  for (size_t i = 0; i < palette.size(); ++i) std::memcpy(&table[i], &palette[i], sizeof(GifColorType));
  const ColorMapObject map{table.size(), kBitsPerIndex, false, table.data()};

  // The previous frame stays, and shows through the unchanged pixels, which are transparent.
  const GraphicsControlBlock control{DISPOSE_DO_NOT, false, centiseconds, kUnchanged};
  std::array<GifByteType, 4> extension{};
  EGifGCBToExtension(&control, extension.data());
  require(EGifPutExtension(file_.get(), GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()));

  require(
      EGifPutImageDesc(file_.get(), 0, 0, static_cast<int>(image.width), static_cast<int>(image.height), false, &map));
  require(EGifPutLine(file_.get(), indices.data(), static_cast<int>(indices.size())));
  shown_ = std::move(image);
}

std::string Gif::finish() {
  file_.reset();
  return std::move(bytes_);
}

}  // namespace warpwalk::exporting

#include "arrayfile/array_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "arrayfile/decoders.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpwalk::arrayfile {
namespace {

std::string lowerCaseExtension(const std::filesystem::path& path) {
  std::string extension = path.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

NumberArray decodeByContents(std::string_view file, const std::string& extension, uint64_t mostBytes) {
  if (file.starts_with("\x89PNG")) return decodePng(file, mostBytes);
  if (file.starts_with("\xFF\xD8\xFF")) return decodeJpeg(file, mostBytes);
  if (file.starts_with("\x93NUMPY")) return decodeNpy(file);

  if (file.empty()) fail("it is empty");
  if (extension == ".npy" || extension == ".npz") fail("it is not in the .npy format. Save one array with numpy.save");
  fail("it is neither a PNG nor a JPEG file. Save the picture as one of those");
}

}  // namespace

bool isArrayFile(const std::filesystem::path& path) {
  constexpr auto kExtensions =
      std::to_array<std::string_view>({".png", ".jpg", ".jpeg", ".jfif", ".npy", ".npz", ".avif", ".bmp", ".gif",
                                       ".heic", ".pgm", ".ppm", ".tif", ".tiff", ".webp"});
  return std::ranges::count(kExtensions, lowerCaseExtension(path)) != 0;
}

NumberArray blankPicture(Scalar type, uint64_t height, uint64_t width, uint64_t channels, uint64_t mostBytes) {
  const uint64_t rowBytes = width * channels * sizeOf(type);
  if (height > mostBytes / rowBytes) {
    fail("its {} x {} pixels take {}, and the limit for a file of values is {}. Scale it down, or raise --max-table",
         width, height, sizeText(static_cast<double>(rowBytes) * static_cast<double>(height)),
         sizeText(static_cast<double>(mostBytes)));
  }
  return {.type = type, .shape = {height, width, channels}, .bytes = Bytes(height * rowBytes), .isPicture = true};
}

NumberArray readArrayFile(const std::filesystem::path& path, uint64_t mostBytes) {
  std::error_code unknownSize;
  if (file_size(path, unknownSize) > mostBytes && !unknownSize) {
    fail("{} is larger than {}, the limit for a file of values. --max-table raises it", path.string(),
         sizeText(static_cast<double>(mostBytes)));
  }
  if (is_other(status(path, unknownSize))) fail("cannot read {}: it is not a file", path.string());

  const std::string file = readFile(path);
  try {
    return decodeByContents(file, lowerCaseExtension(path), mostBytes);
  } catch (const Error& error) {
    fail("cannot read {}: {}", path.string(), error.what());
  }
}

}  // namespace warpwalk::arrayfile

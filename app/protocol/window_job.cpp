#include "protocol/window_job.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::protocol {

std::pair<uint32_t, uint32_t> parsePictureSize(std::string_view text) {
  constexpr uint32_t kShortestSide = 180;
  constexpr uint32_t kLongestSide = 8192;

  std::string point = replaced(text, " ", "");
  for (const char* times : {"×", "x"}) point = replaced(point, times, ",");
  const auto size = parsePoint(point);
  if (!size || size->z != 0 || std::min(size->x, size->y) < kShortestSide ||
      std::max(size->x, size->y) > kLongestSide) {
    fail("a picture's size is WIDTHxHEIGHT, each from {} to {}, not '{}'", kShortestSide, kLongestSide, text);
  }
  return {size->x, size->y};
}

}  // namespace warpwalk::protocol

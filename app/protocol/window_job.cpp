#include "protocol/window_job.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::protocol {

std::pair<uint32_t, uint32_t> parsePictureSize(std::string_view text) {
  const auto size = parsePoint(replaced(replaced(replaced(text, " ", ""), "×", ","), "x", ","));
  if (!size || size->z != 0 || std::min(size->x, size->y) < 180 || std::max(size->x, size->y) > 8192) {
    fail("a picture's size is WIDTHxHEIGHT, each from 180 to 8192, not '{}'", text);
  }
  return {size->x, size->y};
}

}  // namespace warpwalk::protocol

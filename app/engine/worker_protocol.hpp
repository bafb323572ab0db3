#pragma once

#include <cstdint>

// The window sends the worker one line of JSON for each Request. The worker answers each with a ReplyHeader and then
// that many bytes: a recording as in a .warp file and the launch file that it came to, or an error's message.
namespace warpwalk::engine {

struct ReplyHeader {
  uint64_t bytes = 0;
  uint64_t launchFileBytes = 0;  ///< The last of them.
  uint32_t failed = 0;
  uint32_t last = 0;  ///< The worker exits after this reply.
};

}  // namespace warpwalk::engine

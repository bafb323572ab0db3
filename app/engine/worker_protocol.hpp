#pragma once

#include <cstdint>

// The window and its worker send each other messages: a header, and then that many bytes.
namespace warpwalk::engine {

struct MessageHeader {
  enum class Kind : uint32_t {  // NOLINT(performance-enum-size): a header has no padding
    // To the worker. The last three are about the latest request, if that is a whole program.
    Request,      ///< As JSON, like the next three.
    Preparation,  ///< A request that may come soon. A worker that gets one gives way to other processes.
    Sweep,
    CardQuestion,
    Input,
    EndOfInput,
    Cancel,
    // To the window. One of the last three ends each job.
    Output,
    Progress,
    Recording,  ///< As in a .warp file, and then the launch file that it came to.
    Answer,     ///< To a Preparation, a Sweep or a CardQuestion.
    Failure,
  };

  Kind kind = Kind::Request;
  uint32_t last = 0;  ///< The worker exits after this reply.
  uint64_t bytes = 0;
  uint64_t launchFileBytes = 0;  ///< The last of them.
};

}  // namespace warpwalk::engine

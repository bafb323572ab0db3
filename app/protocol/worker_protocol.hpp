#pragma once

#include <cstdint>

// The window and its worker send each other messages: a header, and then that many bytes.
namespace warpwalk::protocol {

struct MessageHeader {
  enum class Kind : uint32_t {  // NOLINT(performance-enum-size): a header has no padding
    // To the worker. The last three are about the latest request, if that is a whole program.
    Request,  ///< As JSON, like the next five. It must not run host code.
    ProgramRequest,
    MainQuestion,  ///< Whether a request is a whole program.
    Preparation,   ///< A request that may come soon. A worker that gets one gives way to other processes.
    Sweep,
    CardQuestion,
    Input,
    EndOfInput,
    Cancel,
    // To the window. One of the last three ends each job.
    Output,
    Progress,
    HeaderPaths,  ///< Engine::takeHeaderPaths, each with a null after it.
    Recording,    ///< As in a .warp file, and then the launch file that it came to.
    Answer,       ///< To anything but the two requests.
    Failure,
  };

  Kind kind = Kind::Request;
  uint32_t last = 0;  ///< The worker exits after this reply.
  uint64_t bytes = 0;
  uint64_t launchFileBytes = 0;  ///< The last of them.
};

}  // namespace warpwalk::protocol

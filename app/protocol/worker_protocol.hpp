#pragma once

#include <cstdint>
#include <string>

// A WorkerBackend and its worker process send each other messages over the worker's standard input and output. Each
// message is a header, and then that many bytes. protocol/messages.hpp encodes those that are not plain text. A page
// exchanges the same messages with its Web Workers, or with `warpwalk serve`.

namespace warpwalk::protocol {

struct MessageHeader {
  enum class Kind : uint32_t {  // NOLINT(performance-enum-size): a header has no padding
    // Jobs for the worker, one for each function of Backend.
    Run,           ///< A Request, which must not run host code.
    RunProgram,    ///< A Request for a whole program.
    MainQuestion,  ///< A Request. The Answer is a bool: whether it is for a whole program.
    Preparation,   ///< A Request. A worker that gets one gives way to other processes from then on.
    Sweep,         ///< A Sweep. The Answer is the Sweep with one more piece done.
    CardQuestion,  ///< A CardQuestion. The Answer is a KernelOnCard.

    // For the worker, about the whole program that it is running.
    Input,  ///< Text for the program's standard input.
    EndOfInput,
    Cancel,

    // From the worker, while a job goes on.
    Output,      ///< Text that the program has printed.
    Progress,    ///< A RunStatus.
    HeaderPath,  ///< One of Outcome::headerPaths, as raw bytes, since a path need not be UTF-8.
    Plan,        ///< Outcome::plan.

    // From the worker, to end a job.
    Recording,  ///< The bytes of a .warp file.
    Answer,
    Failure,  ///< A Failure.

    // Only the desktop's window uses these.
    WatchedRun,      ///< As Run, but the worker reports its progress, and may send a Preview.
    WatchedProgram,  ///< As RunProgram, but the worker may send a Preview.
    Preview,         ///< From the worker, while such a job goes on. protocol/preview.hpp encodes it.
  };

  Kind kind = Kind::Run;
  uint32_t workerExits = 0;  ///< 1 if the worker exits after this message.
  uint64_t bytes = 0;
};

using MessageKind = MessageHeader::Kind;

struct Message {
  MessageKind kind = MessageKind::Run;
  std::string bytes;

  [[nodiscard]] bool endsJob() const {
    return kind == MessageKind::Recording || kind == MessageKind::Answer || kind == MessageKind::Failure;
  }

  /// Returns the header and the bytes, as they are sent.
  [[nodiscard]] std::string framed(bool workerExits = false) const {
    const MessageHeader header{kind, workerExits ? 1U : 0U, bytes.size()};
    return std::string(reinterpret_cast<const char*>(&header), sizeof(header)) + bytes;
  }
};

}  // namespace warpwalk::protocol

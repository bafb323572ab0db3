#include "protocol/worker_server.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <thread>

#include "base/error.hpp"
#include "base/files.hpp"
#include "protocol/messages.hpp"
#include "protocol/worker_protocol.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::protocol {
namespace {

/// The window shows only the end of a running program's output.
constexpr size_t kMostLiveOutput = size_t{1} << 16;

/// One job from the WorkerBackend.
struct Job {
  MessageKind kind;
  std::string request;  ///< The encoded message, whose type depends on `kind`.
  Console console;      ///< Used only by a whole program.
};

/// Hands requests from the thread that reads them to the one that runs them.
class Inbox {
 public:
  /// Reads messages until standard input closes, and then kills the process group. However the window ends, its end of
  /// the pipe closes, and that must also stop a run in progress.
  [[noreturn]] void listen() {
    std::shared_ptr<Job> latest;
    for (MessageHeader header; std::fread(&header, sizeof(header), 1, stdin) == 1;) {
      std::string text(header.bytes, '\0');
      if (std::fread(text.data(), 1, text.size(), stdin) != text.size()) break;

      if (header.kind == MessageKind::Cancel) {
        if (latest != nullptr) latest->console.cancelled = true;
      } else if (header.kind == MessageKind::Input || header.kind == MessageKind::EndOfInput) {
        if (latest != nullptr) latest->console.addInput({std::move(text), header.kind == MessageKind::EndOfInput});
      } else {
        latest = std::make_shared<Job>(header.kind, std::move(text));
        const std::scoped_lock lock(mutex_);
        waiting_ = latest;
        arrived_.notify_one();
      }
    }

    ScratchFolder::removeThoseOf(getpid());
    killpg(getpid(), SIGKILL);
    _exit(0);
  }

  /// Waits for the next job.
  std::shared_ptr<Job> next() {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [this] { return waiting_ != nullptr; });
    return std::exchange(waiting_, nullptr);
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::shared_ptr<Job> waiting_;
};

void reply(MessageHeader header, std::string_view bytes) {
  header.bytes = bytes.size();
  std::fwrite(&header, sizeof(header), 1, stdout);
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  std::fflush(stdout);
}

/// The message that ends a job.
struct LastReply {
  MessageKind kind;
  std::string bytes;
};

LastReply runRequest(Job& job, Backend& backend) {
  // Output is sent together with the progress, so that a program that prints a lot does not flood the pipe.
  std::string output;
  job.console.onOutput = [&](std::string_view text, bool) {
    output += text;
    if (output.size() > 2 * kMostLiveOutput) output.erase(0, output.size() - kMostLiveOutput);
  };
  job.console.onProgress = [&](const RunStatus& status) {
    if (!output.empty()) reply({MessageKind::Output}, std::exchange(output, {}));
    reply({MessageKind::Progress}, encodeMessage(status));
  };

  Console* console = job.kind == MessageKind::RunProgram ? &job.console : nullptr;
  const Outcome outcome = backend.run(decodeMessage<Request>(job.request), neverGiveUp, console).value();

  for (const std::string& path : outcome.headerPaths) reply({MessageKind::HeaderPath}, path);
  if (outcome.plan) reply({MessageKind::Plan}, encodeMessage(*outcome.plan));
  if (outcome.failure() != nullptr) return {MessageKind::Failure, encodeMessage(*outcome.failure())};
  return {MessageKind::Recording, encodeRecording(std::get<Recording>(outcome.result))};
}

LastReply doJob(Job& job, Backend& backend) {
  constexpr int kBackgroundNiceness = 10;
  switch (job.kind) {
    case MessageKind::MainQuestion:
      return {MessageKind::Answer, encodeMessage(backend.isWholeProgram(decodeMessage<Request>(job.request)))};
    case MessageKind::Preparation:
      setpriority(PRIO_PROCESS, 0, kBackgroundNiceness);
      backend.prepare(decodeMessage<Request>(job.request), neverGiveUp);
      return {MessageKind::Answer, ""};
    case MessageKind::Sweep:
      return {MessageKind::Answer,
              encodeMessage(backend.advance(decodeMessage<Sweep>(job.request), neverGiveUp).value())};
    case MessageKind::CardQuestion: {
      const auto [request, symbol] = decodeMessage<CardQuestion>(job.request);
      return {MessageKind::Answer, encodeMessage(backend.kernelOnCard(request, symbol, neverGiveUp).value())};
    }
    default: return runRequest(job, backend);
  }
}

}  // namespace

void serveRequests(Backend& backend, const std::function<bool()>& mustRestart) {
  // Compilers and the user's program join this process group, and so end with the worker.
  setpgid(0, 0);
  static Inbox inbox;
  std::thread([] { inbox.listen(); }).detach();

  for (bool exits = false; !exits;) {
    const std::shared_ptr<Job> job = inbox.next();
    LastReply last{};
    try {
      last = doJob(*job, backend);
    } catch (const std::exception& error) {
      last = {MessageKind::Failure, encodeMessage(Failure::of(error))};
    }
    exits = mustRestart();
    reply({.kind = last.kind, .workerExits = exits ? 1U : 0U}, last.bytes);
  }
}

}  // namespace warpwalk::protocol

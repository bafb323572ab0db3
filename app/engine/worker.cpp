#include "engine/worker.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <thread>

#include "base/error.hpp"
#include "base/files.hpp"
#include "engine/engine.hpp"
#include "engine/sweep_work.hpp"
#include "engine/whole_program.hpp"
#include "protocol/messages.hpp"
#include "protocol/worker_protocol.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::engine {
namespace {

using Message = protocol::MessageHeader::Kind;

/// The window shows only the end of a running program's output.
constexpr size_t kMostLiveOutput = size_t{1} << 16;

struct Job {
  Message kind;
  std::string request;
  Console console;
};

/// Hands requests from the thread that reads them to the one that runs them.
class Inbox {
 public:
  /// However the window ends, its end of the pipe closes, and that must also stop a run in progress.
  [[noreturn]] void listen() {
    std::shared_ptr<Job> latest;
    for (protocol::MessageHeader header; std::fread(&header, sizeof(header), 1, stdin) == 1;) {
      std::string text(header.bytes, '\0');
      if (std::fread(text.data(), 1, text.size(), stdin) != text.size()) break;
      if (header.kind <= Message::CardQuestion) {
        const std::scoped_lock lock(mutex_);
        waiting_ = latest = std::make_shared<Job>(header.kind, std::move(text));
        arrived_.notify_one();
      } else if (latest != nullptr && header.kind == Message::Cancel) {
        latest->console.cancelled = true;
      } else if (latest != nullptr) {
        latest->console.addInput({std::move(text), header.kind == Message::EndOfInput});
      }
    }
    ScratchFolder::removeThoseOf(getpid());
    killpg(getpid(), SIGKILL);
    _exit(0);
  }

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

void reply(protocol::MessageHeader header, std::string_view bytes) {
  header.bytes = bytes.size();
  std::fwrite(&header, sizeof(header), 1, stdout);
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  std::fflush(stdout);
}

/// Says in the header what it returns.
std::string answer(Job& job, Engine& engine, protocol::MessageHeader& header) {
  header.kind = Message::Answer;
  if (job.kind == Message::Preparation) {
    setpriority(PRIO_PROCESS, 0, 10);
    engine.prepare(protocol::requestFromJson(job.request));
    return "";
  }
  if (job.kind == Message::CardQuestion) {
    const auto [request, symbol] = protocol::decodeMessage<protocol::CardQuestion>(job.request);
    return protocol::encodeMessage(engine.kernelOnCard(request, symbol));
  }
  if (job.kind == Message::Sweep) {
    auto sweep = protocol::decodeMessage<protocol::Sweep>(job.request);
    advance(sweep, engine);
    return protocol::encodeMessage(sweep);
  }

  const protocol::Request request = protocol::requestFromJson(job.request);
  if (job.kind == Message::MainQuestion) return isWholeProgram(request) ? "yes" : "";
  // A header may have changed since the window asked.
  if (job.kind == Message::Request && isWholeProgram(request)) {
    fail("{} has become a whole program, which runs only when you ask", request.target);
  }
  std::string recording = encodeRecording(engine.run(request, Engine::Keep::Events, &job.console));
  const std::string launchFile = engine.launchFile().source.empty() ? "" : lesson::launchFileText(engine.launchFile());
  header = {.kind = Message::Recording, .launchFileBytes = launchFile.size()};
  return std::move(recording) + launchFile;
}

}  // namespace

void serveRequests() {
  // Compilers and the user's program join this group, and so end with the worker.
  setpgid(0, 0);
  static Inbox inbox;
  std::thread([] { inbox.listen(); }).detach();

  for (Engine engine; !engine.needsRestart();) {
    const std::shared_ptr<Job> job = inbox.next();
    std::string output;
    job->console.onOutput = [&](std::string_view text, bool) {
      output += text;
      if (output.size() > 2 * kMostLiveOutput) output.erase(0, output.size() - kMostLiveOutput);
    };
    job->console.onProgress = [&](const std::string& text) {
      if (!output.empty()) reply({Message::Output}, std::exchange(output, {}));
      reply({Message::Progress}, text);
    };
    protocol::MessageHeader header;
    std::string bytes;
    try {
      bytes = answer(*job, engine, header);
    } catch (const std::exception& error) {
      bytes = messageOf(error);
      header.kind = Message::Failure;
    }

    std::string paths;
    for (const std::string& path : engine.takeHeaderPaths()) paths += path + '\0';
    reply({Message::HeaderPaths}, paths);
    header.last = engine.needsRestart() ? 1 : 0;
    reply(header, bytes);
  }
}

}  // namespace warpwalk::engine

#include "engine/worker.hpp"

#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <thread>

#include "engine/engine.hpp"
#include "engine/worker_protocol.hpp"
#include "trace/recording_file.hpp"

namespace warpwalk::engine {
namespace {

using Message = MessageHeader::Kind;

/// The window shows only the end of a running program's output.
constexpr size_t kMostLiveOutput = size_t{1} << 16;

struct Job {
  std::string request;
  Console console;
};

/// Hands requests from the thread that reads them to the one that runs them.
class Inbox {
 public:
  /// However the window ends, its end of the pipe closes, and that must also stop a run in progress.
  [[noreturn]] void listen() {
    std::shared_ptr<Job> latest;
    for (MessageHeader header; std::fread(&header, sizeof(header), 1, stdin) == 1;) {
      std::string text(header.bytes, '\0');
      if (std::fread(text.data(), 1, text.size(), stdin) != text.size()) break;
      if (header.kind == Message::Request) {
        const std::scoped_lock lock(mutex_);
        waiting_ = latest = std::make_shared<Job>(std::move(text));
        arrived_.notify_one();
      } else if (latest != nullptr && header.kind == Message::Cancel) {
        latest->console.cancelled = true;
      } else if (latest != nullptr) {
        latest->console.addInput({std::move(text), header.kind == Message::EndOfInput});
      }
    }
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

void reply(MessageHeader header, std::string_view bytes) {
  header.bytes = bytes.size();
  std::fwrite(&header, sizeof(header), 1, stdout);
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

void serveRequests() {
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
    MessageHeader header{Message::Recording};
    std::string bytes;
    try {
      bytes = encodeRecording(engine.run(requestFromJson(job->request), Engine::Keep::Events, &job->console));
      const std::string launchFile =
          engine.launchFile().source.empty() ? "" : lesson::launchFileText(engine.launchFile());
      header.launchFileBytes = launchFile.size();
      bytes += launchFile;
    } catch (const std::exception& error) {
      bytes = error.what();
      header.kind = Message::Failure;
    }
    header.last = engine.needsRestart() ? 1 : 0;
    reply(header, bytes);
  }
}

}  // namespace warpwalk::engine

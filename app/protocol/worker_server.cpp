#include "protocol/worker_server.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <thread>

#include "base/files.hpp"
#include "protocol/answer_job.hpp"

namespace warpwalk::protocol {
namespace {

/// One job from the WorkerBackend.
struct Job {
  Message message;
  Console console;  ///< Used only by a whole program, and by a run that is watched.
};

/// Hands requests from the thread that reads them to the one that runs them.
class Inbox {
 public:
  /// Reads messages until standard input closes, and then kills the process group. However the window ends, its end of
  /// the pipe closes, and that must also stop a run in progress.
  [[noreturn]] void listen() {
    auto latest = std::make_shared<Job>();
    for (MessageHeader header; std::fread(&header, sizeof(header), 1, stdin) == 1;) {
      Message message{header.kind, std::string(header.bytes, '\0')};
      if (std::fread(message.bytes.data(), 1, header.bytes, stdin) != header.bytes) break;
      if (passToConsole(message, latest->console)) continue;

      latest = std::make_shared<Job>(std::move(message));
      const std::scoped_lock lock(mutex_);
      waiting_ = latest;
      arrived_.notify_one();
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

void writeReply(const Message& reply, bool workerExits) {
  const std::string bytes = reply.framed(workerExits);
  // One call writes the whole message, so that those of two threads do not mix.
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

void serveRequests(Backend& backend, const std::function<bool()>& mustRestart) {
  // Compilers and the user's program join this process group, and so end with the worker.
  setpgid(0, 0);
  static Inbox inbox;
  std::thread([] { inbox.listen(); }).detach();

  constexpr int kBackgroundNiceness = 10;
  const SendReply send = [](const Message& reply) { writeReply(reply, false); };
  for (bool exits = false; !exits;) {
    const std::shared_ptr<Job> job = inbox.next();
    if (job->message.kind == MessageKind::Preparation) setpriority(PRIO_PROCESS, 0, kBackgroundNiceness);
    const Message last = answerJob(job->message, backend, job->console, send);
    exits = mustRestart();
    writeReply(last, exits);
  }
}

}  // namespace warpwalk::protocol

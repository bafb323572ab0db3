#include "protocol/worker_backend.hpp"

#include <csignal>
#include <reproc++/reproc.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "protocol/pipes.hpp"

namespace warpwalk::protocol {

// Writing to a worker that has died must be an error, not the end of this process.
WorkerBackend::WorkerBackend() { std::signal(SIGPIPE, SIG_IGN); }
WorkerBackend::~WorkerBackend() { stop(); }

void WorkerBackend::stop() {
  if (worker_ == nullptr) return;
  const pid_t process = worker_->pid().first;
  // The worker has not been reaped yet, so no other process can have its id.
  killpg(process, SIGKILL);
  worker_.reset();
  ScratchFolder::removeThoseOf(process);
}

void WorkerBackend::start() {
  stop();
  reproc::options options;
  options.stop.first = {reproc::stop::kill, reproc::infinite};
  options.redirect.err.type = reproc::redirect::parent;
  const std::vector<std::string> command{(programFolder() / "warpwalk").string(), "worker"};
  auto worker = std::make_unique<reproc::process>();
  if (const std::error_code error = worker->start(command, options)) {
    fail("cannot start {}: {}", command[0], error.message());
  }
  worker_ = std::move(worker);
}

std::vector<Message> WorkerBackend::exchange(const Message& job, const GiveUp& giveUp, Console* console) {
  if (worker_ == nullptr || !isAlive(*worker_)) start();
  writeTo(*worker_, job.framed());

  // The pauses in which `giveUp` is asked also serve to pass on a program's input, and the wish to cancel it.
  ConsoleLink link;
  const auto passInputOrGiveUp = [&] {
    for (const Message& message : link.takeForWorker(console)) writeTo(*worker_, message.framed());
    return giveUp();
  };

  std::vector<Message> replies;
  MessageHeader header;
  PipeRead status = PipeRead::Done;
  try {
    while (status == PipeRead::Done && (replies.empty() || !replies.back().endsJob())) {
      status = readFrom(*worker_, &header, sizeof(header), passInputOrGiveUp);
      if (status != PipeRead::Done) break;
      Message reply{header.kind, std::string(header.bytes, '\0')};
      status = readFrom(*worker_, reply.bytes.data(), reply.bytes.size(), passInputOrGiveUp);
      if (status != PipeRead::Done) break;

      if (!ConsoleLink::deliver(reply, console)) {
        replies.push_back(std::move(reply));
      } else if (passInputOrGiveUp()) {
        status = PipeRead::GaveUp;
      }
    }
  } catch (const std::exception&) {
    // Replies may be left in the pipe, and the next job must not get them.
    stop();
    throw;
  }

  if (status != PipeRead::Done || header.workerExits != 0) stop();
  if (status == PipeRead::GaveUp) return {};
  if (status == PipeRead::Done) return replies;
  return {deathOfWorker("the process that runs kernels ended unexpectedly. The next run starts a new one")};
}

}  // namespace warpwalk::protocol

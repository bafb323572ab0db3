#include "protocol/worker_backend.hpp"

#include <csignal>
#include <reproc++/reproc.hpp>

#include "base/error.hpp"
#include "base/files.hpp"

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

void WorkerBackend::send(const Message& content) {
  const std::string message = content.framed();
  // The worker always reads, so this does not wait for long. A failed write shows as a failed read.
  for (size_t done = 0; done < message.size();) {
    const auto [count, error] = worker_->write(reinterpret_cast<const uint8_t*>(&message[done]), message.size() - done);
    if (error && error != std::errc::interrupted) return;
    done += error ? 0 : count;
  }
}

WorkerBackend::Read WorkerBackend::read(void* into, size_t bytes, const GiveUp& giveUp) {
  constexpr reproc::milliseconds kBetweenChecks(20);
  for (size_t done = 0; done < bytes;) {
    const auto [events, pollError] = worker_->poll(reproc::event::out, kBetweenChecks);
    if (events == 0 && (!pollError || pollError == std::errc::interrupted)) {
      if (giveUp()) return Read::GaveUp;
      continue;
    }

    const auto [count, error] = worker_->read(reproc::stream::out, static_cast<uint8_t*>(into) + done, bytes - done);
    if (error) return Read::WorkerDied;
    done += count;
  }
  return Read::Done;
}

std::vector<Message> WorkerBackend::exchange(const Message& job, const GiveUp& giveUp, Console* console) {
  const bool alive = worker_ != nullptr && worker_->poll(reproc::event::exit, reproc::milliseconds(0)).first == 0;
  if (!alive) start();
  send(job);

  // The pauses in which `giveUp` is asked also serve to pass on a program's input, and the wish to cancel it.
  ConsoleLink link;
  const auto passInputOrGiveUp = [&] {
    for (const Message& message : link.takeForWorker(console)) send(message);
    return giveUp();
  };

  std::vector<Message> replies;
  MessageHeader header;
  Read status = Read::Done;
  try {
    while (status == Read::Done && (replies.empty() || !replies.back().endsJob())) {
      status = read(&header, sizeof(header), passInputOrGiveUp);
      if (status != Read::Done) break;
      Message reply{header.kind, std::string(header.bytes, '\0')};
      status = read(reply.bytes.data(), reply.bytes.size(), passInputOrGiveUp);
      if (status != Read::Done) break;

      if (!ConsoleLink::deliver(reply, console)) {
        replies.push_back(std::move(reply));
      } else if (passInputOrGiveUp()) {
        status = Read::GaveUp;
      }
    }
  } catch (const std::exception&) {
    // Replies may be left in the pipe, and the next job must not get them.
    stop();
    throw;
  }

  if (status != Read::Done || header.workerExits != 0) stop();
  if (status == Read::GaveUp) return {};
  if (status == Read::Done) return replies;
  return {deathOfWorker("the process that runs kernels ended unexpectedly. The next run starts a new one")};
}

}  // namespace warpwalk::protocol

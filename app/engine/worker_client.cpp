#include "engine/worker_client.hpp"

#include <csignal>
#include <reproc++/reproc.hpp>

#include "engine/worker_protocol.hpp"
#include "trace/error.hpp"
#include "trace/files.hpp"
#include "trace/recording_file.hpp"

namespace warpwalk::engine {

// Writing to a worker that has died must be an error, not the end of this process.
WorkerClient::WorkerClient() { std::signal(SIGPIPE, SIG_IGN); }
WorkerClient::~WorkerClient() = default;

void WorkerClient::start() {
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

bool WorkerClient::read(void* into, size_t bytes, const std::function<bool()>& giveUp) {
  for (size_t done = 0; done < bytes;) {
    const auto [events, pollError] = worker_->poll(reproc::event::out, reproc::milliseconds(20));
    if (events == 0 && (!pollError || pollError == std::errc::interrupted)) {
      if (!giveUp()) continue;
      worker_.reset();
      return false;
    }
    const auto [count, error] = worker_->read(reproc::stream::out, static_cast<uint8_t*>(into) + done, bytes - done);
    if (error) {
      worker_.reset();
      fail("the process that runs kernels ended unexpectedly. The next run starts a new one");
    }
    done += count;
  }
  return true;
}

std::optional<Recording> WorkerClient::run(const Request& request, const std::function<bool()>& giveUp) {
  const bool alive = worker_ != nullptr && worker_->wait(reproc::milliseconds(0)).second == std::errc::timed_out;
  if (!alive) start();
  const std::string line = toJson(request) + '\n';
  // A failed write shows as a failed read.
  worker_->write(reinterpret_cast<const uint8_t*>(line.data()), line.size());

  ReplyHeader header;
  if (!read(&header, sizeof(header), giveUp)) return std::nullopt;
  std::string reply(header.bytes, '\0');
  if (!read(reply.data(), reply.size(), giveUp)) return std::nullopt;
  if (header.last != 0) worker_.reset();
  if (header.failed != 0) throw Error(reply);
  launchFileText_ = reply.substr(header.bytes - header.launchFileBytes);
  reply.resize(header.bytes - header.launchFileBytes);
  return decodeRecording(reply, "the worker's reply");
}

}  // namespace warpwalk::engine

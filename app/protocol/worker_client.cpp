#include "protocol/worker_client.hpp"

#include <csignal>
#include <reproc++/reproc.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::protocol {

// Writing to a worker that has died must be an error, not the end of this process.
WorkerClient::WorkerClient() { std::signal(SIGPIPE, SIG_IGN); }
WorkerClient::~WorkerClient() { stop(); }

void WorkerClient::stop() {
  if (worker_ == nullptr) return;
  const pid_t process = worker_->pid().first;
  // It has not been waited for, so the number is still its own.
  killpg(process, SIGKILL);
  worker_.reset();
  ScratchFolder::removeThoseOf(process);
}

void WorkerClient::start() {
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

void WorkerClient::send(MessageHeader::Kind kind, std::string_view bytes) {
  const MessageHeader header{kind, 0, bytes.size()};
  const std::string message = std::string(reinterpret_cast<const char*>(&header), sizeof(header)).append(bytes);
  // The worker always reads, so this does not wait for long. A failed write shows as a failed read.
  for (size_t done = 0; done < message.size();) {
    const auto [count, error] = worker_->write(reinterpret_cast<const uint8_t*>(&message[done]), message.size() - done);
    if (error && error != std::errc::interrupted) return;
    done += error ? 0 : count;
  }
}

bool WorkerClient::read(void* into, size_t bytes, const std::function<bool()>& goOn) {
  for (size_t done = 0; done < bytes;) {
    const auto [events, pollError] = worker_->poll(reproc::event::out, reproc::milliseconds(20));
    if (events == 0 && (!pollError || pollError == std::errc::interrupted)) {
      if (goOn()) continue;
      stop();
      return false;
    }
    const auto [count, error] = worker_->read(reproc::stream::out, static_cast<uint8_t*>(into) + done, bytes - done);
    if (error) {
      stop();
      fail("the process that runs kernels ended unexpectedly. The next run starts a new one");
    }
    done += count;
  }
  return true;
}

std::optional<std::string> WorkerClient::exchange(MessageHeader::Kind kind, std::string_view job,
                                                  const std::function<bool()>& giveUp, Console* console) {
  using Kind = MessageHeader::Kind;
  const bool alive = worker_ != nullptr && worker_->poll(reproc::event::exit, reproc::milliseconds(0)).first == 0;
  if (!alive) start();
  send(kind, job);
  bool inputEnded = false;
  bool cancelled = false;
  const auto goOn = [&] {
    const ProgramInput input = console != nullptr ? console->takeInput() : ProgramInput{.ended = true};
    if (!input.text.empty()) send(Kind::Input, input.text);
    if (input.ended && !std::exchange(inputEnded, true)) send(Kind::EndOfInput, "");
    if (console != nullptr && console->cancelled && !std::exchange(cancelled, true)) send(Kind::Cancel, "");
    return !giveUp();
  };

  MessageHeader header;
  std::string reply;
  do {
    if (!read(&header, sizeof(header), goOn)) return std::nullopt;
    reply.resize(header.bytes);
    if (!read(reply.data(), reply.size(), goOn)) return std::nullopt;
    if (header.kind == Kind::Output && console != nullptr) console->onOutput(reply, false);
    if (header.kind == Kind::Progress && console != nullptr) console->onProgress(reply);
    if (header.kind == Kind::HeaderPaths) {
      headerPaths_ = split(reply, '\0');
      headerPaths_.pop_back();
    }
  } while (header.kind < Kind::Recording);
  if (header.last != 0) stop();
  if (header.kind == Kind::Failure) throw Error(reply);
  launchFileText_ = reply.substr(header.bytes - header.launchFileBytes);
  reply.resize(header.bytes - header.launchFileBytes);
  return reply;
}

std::optional<Recording> WorkerClient::run(const Request& request, const std::function<bool()>& giveUp,
                                           Console* console) {
  const auto kind = console != nullptr ? MessageHeader::Kind::ProgramRequest : MessageHeader::Kind::Request;
  const auto reply = exchange(kind, toJson(request), giveUp, console);
  return reply ? std::optional(decodeRecording(*reply, "the worker's reply")) : std::nullopt;
}

bool WorkerClient::isWholeProgram(const Request& request) {
  const source::MainFunction main = mainOf(request);
  if (main != source::MainFunction::Conditional) return main == source::MainFunction::Present;

  // The window waits for this, and a header may be one that never ends.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  const auto isLate = [&] { return std::chrono::steady_clock::now() > deadline; };
  try {
    return exchange(MessageHeader::Kind::MainQuestion, toJson(request), isLate, nullptr) != "";
  } catch (const Error&) {
    return true;
  }
}

void WorkerClient::prepare(const Request& request, const std::function<bool()>& giveUp) {
  exchange(MessageHeader::Kind::Preparation, toJson(request), giveUp, nullptr);
}

std::optional<Sweep> WorkerClient::advance(const Sweep& sweep, const std::function<bool()>& giveUp) {
  const auto reply = exchange(MessageHeader::Kind::Sweep, encodeMessage(sweep), giveUp, nullptr);
  return reply ? std::optional(decodeMessage<Sweep>(*reply)) : std::nullopt;
}

std::optional<KernelOnCard> WorkerClient::ask(const CardQuestion& question, const std::function<bool()>& giveUp) {
  const auto reply = exchange(MessageHeader::Kind::CardQuestion, encodeMessage(question), giveUp, nullptr);
  return reply ? std::optional(decodeMessage<KernelOnCard>(*reply)) : std::nullopt;
}

}  // namespace warpwalk::protocol

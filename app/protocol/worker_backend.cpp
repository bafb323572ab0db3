#include "protocol/worker_backend.hpp"

#include <csignal>
#include <reproc++/reproc.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "protocol/messages.hpp"
#include "trace/file/recording_file.hpp"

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

void WorkerBackend::send(MessageKind kind, std::string_view bytes) {
  const MessageHeader header{kind, 0, bytes.size()};
  const std::string message = std::string(reinterpret_cast<const char*>(&header), sizeof(header)).append(bytes);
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

std::optional<WorkerBackend::Message> WorkerBackend::exchange(MessageKind kind, std::string_view job,
                                                              const GiveUp& giveUp,
                                                              const std::function<void(const Message&)>& onReply) {
  const bool alive = worker_ != nullptr && worker_->poll(reproc::event::exit, reproc::milliseconds(0)).first == 0;
  if (!alive) start();
  send(kind, job);

  Message reply;
  Read status = Read::Done;
  while (status == Read::Done && !reply.header.endsJob()) {
    status = read(&reply.header, sizeof(reply.header), giveUp);
    if (status != Read::Done) break;
    reply.bytes.resize(reply.header.bytes);
    status = read(reply.bytes.data(), reply.bytes.size(), giveUp);
    if (status == Read::Done) onReply(reply);
  }

  if (status != Read::Done || reply.header.workerExits != 0) stop();
  if (status == Read::GaveUp) return std::nullopt;
  if (status == Read::WorkerDied) {
    const Failure death{Failure::Kind::BackendDied,
                        "the process that runs kernels ended unexpectedly. The next run starts a new one"};
    return Message{{MessageKind::Failure}, encodeMessage(death)};
  }
  return reply;
}

std::optional<std::string> WorkerBackend::ask(MessageKind kind, std::string_view job, const GiveUp& giveUp) {
  std::optional<Message> last = exchange(kind, job, giveUp, [](const Message&) {});
  if (!last) return std::nullopt;
  if (last->header.kind == MessageKind::Failure) throw Error(decodeMessage<Failure>(last->bytes).message);
  return std::move(last->bytes);
}

std::optional<Outcome> WorkerBackend::run(const Request& request, const GiveUp& giveUp, Console* console) {
  // The pauses in which `giveUp` is asked also serve to pass on a program's input, and the wish to cancel it.
  bool sentEndOfInput = false;
  bool sentCancel = false;
  const auto passInputOrGiveUp = [&] {
    if (console == nullptr) return giveUp();
    const ProgramInput input = console->takeInput();
    if (!input.text.empty()) send(MessageKind::Input, input.text);
    if (input.ended && !sentEndOfInput) send(MessageKind::EndOfInput, "");
    sentEndOfInput = input.ended;
    if (console->cancelled && !sentCancel) {
      send(MessageKind::Cancel, "");
      sentCancel = true;
    }
    return giveUp();
  };

  Outcome outcome;
  const auto onReply = [&](const Message& reply) {
    const MessageKind kind = reply.header.kind;
    if (kind == MessageKind::Output && console != nullptr) console->onOutput(reply.bytes, false);
    if (kind == MessageKind::Progress && console != nullptr) console->onProgress(decodeMessage<RunStatus>(reply.bytes));
    if (kind == MessageKind::HeaderPath) outcome.headerPaths.push_back(reply.bytes);
    if (kind == MessageKind::Plan) outcome.plan = decodeMessage<lesson::LaunchPlan>(reply.bytes);
  };

  try {
    const MessageKind job = console != nullptr ? MessageKind::RunProgram : MessageKind::Run;
    const std::optional<Message> last = exchange(job, encodeMessage(request), passInputOrGiveUp, onReply);
    if (!last) return std::nullopt;
    if (last->header.kind == MessageKind::Failure) {
      outcome.result = decodeMessage<Failure>(last->bytes);
    } else {
      outcome.result = decodeRecording(last->bytes, "the worker's reply");
    }
  } catch (const std::exception& error) {
    // Replies may be left in the pipe, and the next job must not get them.
    stop();
    outcome.result = Failure::of(error);
  }
  return outcome;
}

bool WorkerBackend::isWholeProgram(const Request& request) {
  // The worker is needed only where the preprocessor decides.
  const source::MainFunction main = mainOf(request);
  if (main != source::MainFunction::Conditional) return main == source::MainFunction::Present;

  // The window waits for the answer, and a header may be one that never ends.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  const auto isLate = [&] { return std::chrono::steady_clock::now() > deadline; };
  try {
    const std::optional<std::string> answer = ask(MessageKind::MainQuestion, encodeMessage(request), isLate);
    return !answer || decodeMessage<bool>(*answer);
  } catch (const Error&) {
    return true;
  }
}

void WorkerBackend::prepare(const Request& request, const GiveUp& giveUp) {
  ask(MessageKind::Preparation, encodeMessage(request), giveUp);
}

std::optional<Sweep> WorkerBackend::advance(const Sweep& sweep, const GiveUp& giveUp) {
  const std::optional<std::string> answer = ask(MessageKind::Sweep, encodeMessage(sweep), giveUp);
  if (!answer) return std::nullopt;
  return decodeMessage<Sweep>(*answer);
}

std::optional<KernelOnCard> WorkerBackend::kernelOnCard(const Request& request, const std::string& symbol,
                                                        const GiveUp& giveUp) {
  const std::optional<std::string> answer =
      ask(MessageKind::CardQuestion, encodeMessage(CardQuestion{request, symbol}), giveUp);
  if (!answer) return std::nullopt;
  return decodeMessage<KernelOnCard>(*answer);
}

}  // namespace warpwalk::protocol

#include "protocol/answer_job.hpp"

#include "protocol/messages.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::protocol {
namespace {

/// The window shows only the end of a running program's output.
constexpr size_t kMostLiveOutput = size_t{1} << 16;

Message answerRun(const Request& request, Backend& backend, Console* console, const SendReply& send) {
  if (console != nullptr) replyFrom(*console, send);
  return sendOutcome(backend.run(request, neverGiveUp, console).value(), send);
}

/// Returns the bytes of the Answer to a job that is not a run.
std::string answerQuestion(const Message& job, Backend& backend) {
  switch (job.kind) {
    case MessageKind::MainQuestion: return encodeMessage(backend.isWholeProgram(decodeMessage<Request>(job.bytes)));
    case MessageKind::Preparation: backend.prepare(decodeMessage<Request>(job.bytes), neverGiveUp); return "";
    case MessageKind::Sweep:
      return encodeMessage(backend.advance(decodeMessage<Sweep>(job.bytes), neverGiveUp).value());
    case MessageKind::CardQuestion: {
      const auto [request, symbol] = decodeMessage<CardQuestion>(job.bytes);
      return encodeMessage(backend.kernelOnCard(request, symbol, neverGiveUp).value());
    }
    default: fail("a worker was sent a message that is no job");
  }
}

}  // namespace

Message sendOutcome(const Outcome& outcome, const SendReply& send) {
  for (const std::string& path : outcome.headerPaths) send({MessageKind::HeaderPath, path});
  if (outcome.plan) send({MessageKind::Plan, encodeMessage(*outcome.plan)});
  if (outcome.failure() != nullptr) return {MessageKind::Failure, encodeMessage(*outcome.failure())};
  return {MessageKind::Recording, encodeRecording(std::get<Recording>(outcome.result))};
}

Message answerJob(const Message& job, Backend& backend, Console& console, const SendReply& send) {
  try {
    const bool isWatched = job.kind == MessageKind::WatchedRun || job.kind == MessageKind::WatchedProgram;
    console.allowsHostCode = job.kind == MessageKind::RunProgram || job.kind == MessageKind::WatchedProgram;
    const bool hasConsole = isWatched || console.allowsHostCode;
    if (job.kind != MessageKind::Run && !hasConsole) return {MessageKind::Answer, answerQuestion(job, backend)};

    if (isWatched) {
      console.onPreview = [&send](std::string preview) { send({MessageKind::Preview, std::move(preview)}); };
    }
    return answerRun(decodeMessage<Request>(job.bytes), backend, hasConsole ? &console : nullptr, send);
  } catch (const std::exception& error) {
    return {MessageKind::Failure, encodeMessage(Failure::of(error))};
  }
}

void replyFrom(Console& console, const SendReply& send) {
  // Output is sent together with the progress, so that a program that prints a lot does not flood the pipe.
  const auto output = std::make_shared<std::string>();
  console.onOutput = [output](std::string_view text, bool) {
    *output += text;
    if (output->size() > 2 * kMostLiveOutput) output->erase(0, output->size() - kMostLiveOutput);
  };
  console.onProgress = [output, &send](const RunStatus& status) {
    if (!output->empty()) send({MessageKind::Output, std::exchange(*output, {})});
    send({MessageKind::Progress, encodeMessage(status)});
  };
}

bool passToConsole(const Message& message, Console& console) {
  switch (message.kind) {
    case MessageKind::Cancel: console.cancelled = true; return true;
    case MessageKind::Input:
    case MessageKind::EndOfInput:
      console.addInput({message.bytes, message.kind == MessageKind::EndOfInput});
      return true;
    default: return false;
  }
}

}  // namespace warpwalk::protocol

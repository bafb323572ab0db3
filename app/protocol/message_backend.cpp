#include "protocol/message_backend.hpp"

#include <chrono>

#include "base/error.hpp"
#include "protocol/messages.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::protocol {
namespace {

MessageKind runKindFor(const Console* console) {
  if (console == nullptr) return MessageKind::Run;
  if (!console->allowsHostCode) return MessageKind::WatchedRun;
  return console->onPreview ? MessageKind::WatchedProgram : MessageKind::RunProgram;
}

}  // namespace

std::optional<std::string> MessageBackend::ask(const Message& job, const GiveUp& giveUp) {
  std::vector<Message> replies = exchange(job, giveUp, nullptr);
  if (replies.empty()) return std::nullopt;
  if (replies.back().kind == MessageKind::Failure) throw Error(decodeMessage<Failure>(replies.back().bytes).message);
  return std::move(replies.back().bytes);
}

std::optional<Outcome> MessageBackend::run(const Request& request, const GiveUp& giveUp, Console* console) {
  Outcome outcome;
  try {
    const std::vector<Message> replies = exchange({runKindFor(console), encodeMessage(request)}, giveUp, console);
    if (replies.empty()) return std::nullopt;

    for (const auto& [kind, bytes] : replies) {
      if (kind == MessageKind::HeaderPath) outcome.headerPaths.push_back(bytes);
      if (kind == MessageKind::Plan) outcome.plan = decodeMessage<lesson::LaunchPlan>(bytes);
      if (kind == MessageKind::Failure) outcome.result = decodeMessage<Failure>(bytes);
      if (kind == MessageKind::Recording) outcome.result = decodeRecording(bytes, "the worker's reply");
    }
  } catch (const std::exception& error) {
    outcome.result = Failure::of(error);
  }
  return outcome;
}

bool MessageBackend::isWholeProgram(const Request& request) {
  // The worker is needed only where the preprocessor decides.
  const source::MainFunction main = mainOf(request);
  if (main != source::MainFunction::Conditional) return main == source::MainFunction::Present;

  // The window waits for the answer, and a header may be one that never ends.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  const auto isLate = [&] { return std::chrono::steady_clock::now() > deadline; };
  try {
    const std::optional<std::string> answer = ask({MessageKind::MainQuestion, encodeMessage(request)}, isLate);
    return !answer || decodeMessage<bool>(*answer);
  } catch (const Error&) {
    return true;
  }
}

void MessageBackend::prepare(const Request& request, const GiveUp& giveUp) {
  ask({MessageKind::Preparation, encodeMessage(request)}, giveUp);
}

std::optional<Sweep> MessageBackend::advance(const Sweep& sweep, const GiveUp& giveUp) {
  const std::optional<std::string> answer = ask({MessageKind::Sweep, encodeMessage(sweep)}, giveUp);
  if (!answer) return std::nullopt;
  return decodeMessage<Sweep>(*answer);
}

std::optional<KernelOnCard> MessageBackend::kernelOnCard(const Request& request, const std::string& symbol,
                                                         const GiveUp& giveUp) {
  const std::optional<std::string> answer =
      ask({MessageKind::CardQuestion, encodeMessage(CardQuestion{request, symbol})}, giveUp);
  if (!answer) return std::nullopt;
  return decodeMessage<KernelOnCard>(*answer);
}

std::vector<Message> ConsoleLink::takeForWorker(Console* console) {
  if (console == nullptr) return {};

  std::vector<Message> messages;
  ProgramInput input = console->takeInput();
  // In a browser, the same input may come again with another console.
  if (!input.text.empty() && !sentEndOfInput_) messages.push_back({MessageKind::Input, std::move(input.text)});
  if (input.ended && !std::exchange(sentEndOfInput_, true)) messages.push_back({MessageKind::EndOfInput});
  if (console->cancelled && !std::exchange(sentCancel_, true)) messages.push_back({MessageKind::Cancel});
  return messages;
}

bool ConsoleLink::deliver(const Message& reply, Console* console) {
  switch (reply.kind) {
    case MessageKind::Output:
      if (console != nullptr) console->onOutput(reply.bytes, false);
      return true;
    case MessageKind::Progress:
      if (console != nullptr) console->onProgress(decodeMessage<RunStatus>(reply.bytes));
      return true;
    case MessageKind::Preview:
      if (console != nullptr && console->onPreview) console->onPreview(reply.bytes);
      return true;
    default: return false;
  }
}

Message deathOfWorker(const std::string& why) {
  return {MessageKind::Failure, encodeMessage(Failure{Failure::Kind::BackendDied, why})};
}

}  // namespace warpwalk::protocol

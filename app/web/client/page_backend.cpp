#include "web/client/page_backend.hpp"

#include "lesson/catalogue.hpp"
#include "web/client/browser_engine.hpp"
#include "web/client/task.hpp"

namespace warpwalk::web {

std::optional<protocol::Outcome> PageBackend::run(const protocol::Request& request, const protocol::GiveUp& giveUp,
                                                  Console* console) {
  // A worker could only hand back the bytes of a recording, and a page that is one file has none.
  if (lesson::isRecording(request.target) || hosting_ == Hosting::File) {
    return BrowserEngine(Hosting::File).backend.run(request, giveUp, console);
  }

  // The page stands still while it puts a recording into steps, so it takes fewer blocks. It asks for others as needed.
  protocol::Request briefer = request;
  if (briefer.limits.recordingBytes == Limits{}.recordingBytes) briefer.limits.recordingBytes = 8 * kMiB;
  return MessageBackend::run(briefer, giveUp, console);
}

bool PageBackend::isWholeProgram(const protocol::Request& request) {
  return hosting_ == Hosting::Personal && MessageBackend::isWholeProgram(request);
}

std::vector<protocol::Message> PageBackend::exchange(const protocol::Message& job, const protocol::GiveUp& giveUp,
                                                     Console* console) {
  if (hosting_ == Hosting::File) return {protocol::deathOfWorker("this page plays recordings, and runs nothing")};
  return exchangeWithHost(job, giveUp, console);
}

}  // namespace warpwalk::web

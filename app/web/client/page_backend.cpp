#include "web/client/page_backend.hpp"

#include "lesson/catalogue.hpp"
#include "web/client/browser_engine.hpp"
#include "web/client/task.hpp"
#include "web/page_request.hpp"

namespace warpwalk::web {

std::optional<protocol::Outcome> PageBackend::run(const protocol::Request& request, const protocol::GiveUp& giveUp,
                                                  Console* console) {
  // A worker could only hand back the bytes of a recording, and a page that is one file has none.
  if (lesson::isRecording(request.target) || hosting_ == Hosting::File) {
    return BrowserEngine(Hosting::File).backend.run(request, giveUp, console);
  }

  return MessageBackend::run(asPageSendsIt(request, hosting_), giveUp, console);
}

bool PageBackend::isWholeProgram(const protocol::Request& request) {
  if (hosting_ == Hosting::Notebook) {
    const source::MainFunction main = protocol::mainOf(request);
    return main == source::MainFunction::Conditional ? startedWithProgram_ : main == source::MainFunction::Present;
  }
  // A site has a recording of each lesson that is a program. Once its code is edited, only its kernels can run.
  if (hosting_ == Hosting::Site || hosting_ == Hosting::Class) {
    return !request.editedSource && protocol::namesProgramLesson(request);
  }
  return hosting_ == Hosting::Personal && MessageBackend::isWholeProgram(request);
}

std::vector<protocol::Message> PageBackend::exchange(const protocol::Message& job, const protocol::GiveUp& giveUp,
                                                     Console* console) {
  if (hosting_ == Hosting::File) return {protocol::deathOfWorker("this page plays recordings, and runs nothing")};
  return exchangeWithHost(job, giveUp, console);
}

}  // namespace warpwalk::web

#include "web/page_request.hpp"

#include "base/files.hpp"
#include "lesson/catalogue.hpp"

namespace warpwalk::web {

protocol::Request asPageSendsIt(protocol::Request request, Hosting hosting) {
  // The page stands still while it puts a recording into steps, so it takes fewer blocks. It asks for others as needed.
  if (request.limits.recordingBytes == Limits{}.recordingBytes) request.limits.recordingBytes = 8 * kMiB;

  // A notebook's page has copies of the files, and what runs must be the text that it shows.
  if (hosting == Hosting::Notebook && !request.editedSource && !lesson::isRecording(request.target)) {
    const std::filesystem::path source =
        request.sourceFile.value_or(lesson::openTarget(request.target, request.variant).source);
    std::error_code ignored;
    if (!lesson::belongsToALesson(source) && exists(source, ignored)) {
      request.editedSource = readSource(source, request.limits.sourceBytes);
    }
  }
  return request;
}

}  // namespace warpwalk::web

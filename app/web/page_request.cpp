#include "web/page_request.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "lesson/catalogue.hpp"

namespace warpwalk::web {

namespace {

/// Returns nothing for a lesson's own source, and for one that cannot be read. The run will say why.
std::optional<std::string> usersSourceOf(const protocol::Request& request) {
  if (lesson::isRecording(request.target)) return std::nullopt;
  try {
    const std::filesystem::path source =
        request.sourceFile.value_or(lesson::openTarget(request.target, request.variant).source);
    if (lesson::belongsToALesson(source)) return std::nullopt;
    return readSource(source, request.limits.sourceBytes);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

protocol::Request asPageSendsIt(protocol::Request request, Hosting hosting) {
  // The page stands still while it puts a recording into steps, so it takes fewer blocks. It asks for others as needed.
  if (request.limits.recordingBytes == Limits{}.recordingBytes) request.limits.recordingBytes = 8 * kMiB;

  // A notebook's page has copies of the files, and what runs must be the text that it shows.
  if (hosting == Hosting::Notebook && !request.editedSource) request.editedSource = usersSourceOf(request);
  return request;
}

}  // namespace warpwalk::web

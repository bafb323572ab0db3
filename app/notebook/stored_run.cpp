#include "notebook/stored_run.hpp"

#include "base/files.hpp"
#include "protocol/answer_job.hpp"
#include "protocol/messages.hpp"
#include "web/page_request.hpp"

namespace warpwalk::notebook {
namespace {

using protocol::Message;
using protocol::MessageKind;

constexpr const char* kStartFile = "start.json";
constexpr const char* kPicturedFile = "pictured.json";
constexpr const char* kJobFile = "job.bin";
constexpr const char* kRepliesFile = "replies.bin";

std::vector<Message> messagesIn(const std::filesystem::path& path) {
  const std::string bytes = readFile(path);
  std::vector<Message> messages;
  protocol::MessageHeader header;
  for (size_t next = 0; next + sizeof(header) <= bytes.size(); next += sizeof(header) + header.bytes) {
    std::memcpy(&header, &bytes[next], sizeof(header));
    messages.push_back({header.kind, bytes.substr(next + sizeof(header), header.bytes)});
  }
  return messages;
}

}  // namespace

void StoredRun::keep(const protocol::Request& request, bool isProgram, const protocol::Outcome& outcome) const {
  const Message job{isProgram ? MessageKind::RunProgram : MessageKind::Run,
                    protocol::encodeMessage(web::asPageSendsIt(request, web::Hosting::Notebook))};
  writeFile(folder_ / kJobFile, job.framed());

  std::string replies;
  const protocol::SendReply append = [&](const Message& reply) { replies += reply.framed(); };
  append(protocol::sendOutcome(outcome, append));
  writeFile(folder_ / kRepliesFile, replies);
}

void StoredRun::keepPlaces(const protocol::WindowJob& start, uint32_t pictureStep) const {
  protocol::WindowJob pictured = start;
  pictured.step = pictureStep;
  writeFile(folder_ / kStartFile, protocol::toJson(start));
  writeFile(folder_ / kPicturedFile, protocol::toJson(pictured));
}

protocol::WindowJob StoredRun::pictured() const {
  return protocol::windowJobFromJson(readFile(folder_ / kPicturedFile));
}

protocol::WindowJob StoredRun::start() const { return protocol::windowJobFromJson(readFile(folder_ / kStartFile)); }

bool StoredRun::isProgram() const { return messagesIn(folder_ / kJobFile).at(0).kind == MessageKind::RunProgram; }

bool StoredRun::answers(const Message& job) const { return job.framed() == readFile(folder_ / kJobFile); }

std::vector<Message> StoredRun::replies() const { return messagesIn(folder_ / kRepliesFile); }

}  // namespace warpwalk::notebook

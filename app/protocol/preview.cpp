#include "protocol/preview.hpp"

#include "protocol/messages.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::protocol {

// The plan comes first. It is JSON text, which has no zero byte, so one can end it.
std::string encodePreview(const Recording& recording, const lesson::LaunchPlan* plan) {
  return (plan != nullptr ? encodeMessage(*plan) : "") + '\0' + encodeRecording(recording);
}

Outcome decodePreview(std::string_view bytes) {
  const size_t planBytes = bytes.find('\0');
  Recording recording = decodeRecording(bytes.substr(planBytes + 1), "the worker's preview");
  recording.isPreview = recording.wasCancelled();

  Outcome outcome{std::move(recording)};
  if (planBytes != 0) outcome.plan = decodeMessage<lesson::LaunchPlan>(bytes.substr(0, planBytes));
  return outcome;
}

}  // namespace warpwalk::protocol

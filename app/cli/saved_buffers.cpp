#include "cli/saved_buffers.hpp"

#include "base/text.hpp"
#include "lesson/users_file.hpp"
#include "replay/pictures/saved_buffer.hpp"

namespace warpwalk::cli {

void requireSavable(const std::map<std::string, std::string>& saves) {
  for (const auto& [name, path] : saves) {
    replay::requireSavableName(path);
    lesson::requireReplaceable(path);
  }
}

void saveBuffers(const Recording& recording, const Invocation& invocation) {
  if (invocation.saves.empty()) return;
  const protocol::WindowJob& job = invocation.job;
  const uint32_t launch = job.launch == kNone ? size32(recording.launches) - 1 : job.launch;
  // The replay ends before the recording does, so it need not own it.
  const std::shared_ptr<const Recording> borrowed(std::shared_ptr<const Recording>(), &recording);
  const replay::Replay replay(borrowed, launch, replay::Replay::WithoutSteps{});
  replay.requireShown(job.request.focus.repeat);

  std::map<std::string, replay::SavedBuffer> files;
  for (const auto& [name, path] : invocation.saves) files[path] = replay::savedBuffer(replay, name, path);
  for (const auto& [path, file] : files) {
    lesson::saveUsersFile(path, file.bytes);
    fmt::print(stderr, "{}\n", printable(trim(fmt::format("Wrote {}. {}", path, file.remark))));
  }
}

}  // namespace warpwalk::cli

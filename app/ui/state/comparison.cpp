#include "ui/state/comparison.hpp"

#include "base/error.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::ui {

void Comparison::pinLaunch(const std::shared_ptr<const Recording>& recording, uint32_t launch) {
  pinned.clear();
  pinned.staysInLaunch = true;
  pinned.show(recording, std::make_unique<replay::Replay>(recording, launch));
  mirroredStep_ = kNone;
  pinnedRequest_.reset();
}

void Comparison::pin(const replay::Replay& replay, std::optional<protocol::Request> request) {
  pinLaunch(replay.sharedRecording(), replay.launchIndex());
  pinnedRequest_ = std::move(request);
}

void Comparison::pinFile(const std::filesystem::path& path, uint32_t launch) {
  const auto recording = std::make_shared<const Recording>(loadRecording(path));
  if (recording->launches.empty()) fail("the program in {} launched no kernel", path.string());
  pinLaunch(recording, std::min(launch, size32(recording->launches) - 1));
}

Walk& Comparison::leaderOf(Walk& current) {
  const bool bothInView = hasPin() && current.view == ViewKind::Compare && current.replay() != nullptr;
  return bothInView && pinned.playback.lastStep() > current.playback.lastStep() ? pinned : current;
}

void Comparison::update(Walk& current, float seconds) {
  if (!hasPin()) return;
  pinned.update(seconds);
  pinned.colouring = current.colouring;
  pinned.playback.animates = current.playback.animates;

  if (&leaderOf(current) == &current) {
    pinned.setOrder(current.chosenOrder());
    mirroredStep_ = kNone;
    return pinned.playback.mirror(current.playback);
  }

  // The pinned run leads. But the source and the inspector move the current run, so the pinned one first catches up
  // with any such move.
  if (current.step() != mirroredStep_) {
    pinned.playback.seek(current.step() == current.playback.lastStep() ? kNone : current.step());
  }
  current.setOrder(pinned.chosenOrder());
  current.playback.mirror(pinned.playback);
  mirroredStep_ = current.step();
}

}  // namespace warpwalk::ui

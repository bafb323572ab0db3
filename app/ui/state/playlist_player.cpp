#include "ui/state/playlist_player.hpp"

#include "base/error.hpp"
#include "trace/file/recording_file.hpp"
#include "ui/storage/saved_state.hpp"

namespace warpwalk::ui {

PlaylistPlayer::PlaylistPlayer(Parts parts)
    : target_(parts.target),
      document_(parts.document),
      autosave_(parts.autosave),
      walk_(parts.walk),
      comparison_(parts.comparison),
      place_(parts.place),
      navigator_(parts.navigator) {}

void PlaylistPlayer::visitStop(size_t index) {
  if (index >= playlist->stops().size()) return;
  navigator_.leave([this, index] {
    playlist->current = index;
    navigator_.goTo(playlist->stops()[index].place);
    stopRequest_ = target_.request;
    takePinOf(playlist->stops()[index].place);
  });
}

void PlaylistPlayer::takePinOf(const protocol::WindowJob& stop) {
  // A run that the user has pinned stays, as it does when anything else is opened.
  if (comparison_.hasPin() && comparison_.pinned.sharedRecording() == stopsPin_.lock()) comparison_.unpin();
  if (!stop.pinned) return;

  try {
    comparison_.pinFile(*stop.pinned, stop.pinnedLaunch.value_or(stop.launch));
    stopsPin_ = comparison_.pinned.sharedRecording();
  } catch (const Error& error) {
    comparison_.unpin();
    navigator_.complaint = fmt::format("the pinned run of this stop cannot be read: {}", error.what());
  }
}

void PlaylistPlayer::addStop(const std::string& text) {
  protocol::WindowJob job = place_.current();
  // The next machine may have no GPU, and need not have the source as it is now.
  job.request.device.reset();
  if (job.card == kPresentCard) job.card.reset();
  if (!target_.isRecording()) job.request.editedSource = document_.buffer.text();
  if (!place_.destination) job.zoom = walk_.shownZoom;

  // The pinned run may be of code that is nowhere else any more, so its recording is kept.
  if (comparison_.hasPin()) {
    job.pinned = playlist->keepPinned(encodeRecording(*comparison_.pinned.recording()));
    job.pinnedLaunch = comparison_.pinned.replay()->launchIndex();
  }

  playlist->add({text, job});
  noteRecentFile(playlist->path());
  autosave_.noteKept();
  stopRequest_ = target_.request;
}

void PlaylistPlayer::removeStop(size_t index) {
  const bool wasCurrent = index == playlist->current;
  playlist->remove(index);
  if (!wasCurrent) return;

  // The playlist may have had the only copy of the editor's text.
  autosave_.noteNoLongerKept();
  stopRequest_ = {};
}

}  // namespace warpwalk::ui

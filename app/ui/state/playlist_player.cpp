#include "ui/state/playlist_player.hpp"

#include "ui/storage/saved_state.hpp"

namespace warpwalk::ui {

void PlaylistPlayer::visitStop(size_t index) {
  if (index >= playlist->stops().size()) return;
  navigator_.leave([this, index] {
    playlist->current = index;
    navigator_.goTo(playlist->stops()[index].place);
    stopRequest_ = target_.request;
  });
}

void PlaylistPlayer::addStop(const std::string& text) {
  protocol::WindowJob job = place_.current();
  // The next machine may have no GPU, and need not have the source as it is now.
  job.request.device.reset();
  if (job.card == kPresentCard) job.card.reset();
  if (!target_.isRecording()) job.request.editedSource = document_.buffer.text();

  playlist->add({text, job});
  noteRecentFile(playlist->path());
  autosave_.noteKept();
  stopRequest_ = target_.request;
}

}  // namespace warpwalk::ui

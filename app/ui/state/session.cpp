#include "ui/state/session.hpp"

#include "base/error.hpp"
#include "ui/storage/saved_state.hpp"

namespace warpwalk::ui {

Session::Session(const protocol::WindowJob& job, const protocol::MakeBackend& makeBackend,
                 const std::function<void()>& wake, const Start& start)
    : autosave(document, start.keepsWork),
      place(target, walk, document, autosave),
      runs({target, document, walk, place}, makeBackend, wake, start.readsStandardInput),
      navigator({target, document, autosave, walk, place, runs}),
      player({target, document, autosave, walk, comparison, place, navigator}),
      explorer({target, document, walk, place.options, runs, navigator}, makeBackend) {
  target.compiling = start.compiling;
  runs.previewsRuns = start.previewsRuns;
  place.keepsPictureOnly = job.panes.pictureOnly && !start.resumes;
  if (job.pinned) comparison.pinFile(*job.pinned, job.launch);
  if (job.madeSmall) {
    navigator.start(shrinker.beginWithRealRun(job), Navigator::Origin::User);
    return;
  }
  if (!lesson::isPlaylist(job.request.target)) {
    navigator.start(job, start.resumes ? Navigator::Origin::StoredPlace : Navigator::Origin::User);
    return;
  }

  const size_t stops = player.playlist.emplace(job.request.target, true).stops().size();
  if (job.stop > stops) fail("there is no stop {}: the playlist has {}", job.stop, stops);
  target.request.takeDeviceAndLimits(job.request);
  player.visitStop(std::max(job.stop, 1U) - 1);
}

void Session::open(const std::string& name) {
  if (!lesson::isPlaylist(name)) return navigator.open(name);

  try {
    player.playlist = Playlist(name, true);
  } catch (const Error& error) {
    navigator.complaint = error.what();
    return;
  }
  noteRecentFile(name);
  player.visitStop(0);
}

void Session::update(float seconds) {
  walk.update(seconds);
  comparison.update(walk, seconds);
  explorer.update();

  if (runs.takeFileChange()) navigator.readFilesAndRun();
  place.keepText();
  runs.update(seconds);
  shrinker.update();
}

}  // namespace warpwalk::ui

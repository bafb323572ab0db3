#include "ui/state/place.hpp"

#include "ui/storage/saved_state.hpp"

namespace warpwalk::ui {

void Place::headFor(const protocol::WindowJob& job) {
  destination = job;
  options = {job.card, job.swept};
  panes = job.panes;
  panes.pictureOnly = panes.pictureOnly || keepsPictureOnly;
}

protocol::WindowJob Place::current() const {
  protocol::WindowJob job = destination.value_or(protocol::WindowJob{});
  if (!destination && walk_.replay() != nullptr) walk_.describe(job);

  job.card = options.card;
  job.swept = options.swept;
  job.panes = panes;
  job.pinned.reset();
  job.request = target_.request;
  job.request.editedSource = document_.editedText();
  return job;
}

protocol::WindowJob Place::toResume() const {
  protocol::WindowJob job = current();
  if (autosave_.hasUnsavedText() || autosave_.keepsAnswer()) job.request.editedSource.reset();
  return job;
}

void Place::keepText() {
  autosave_.update([this] {
    protocol::WindowJob job = resumable(current());
    job.request.editedSource.reset();
    return job;
  });
}

}  // namespace warpwalk::ui

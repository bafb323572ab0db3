#include "ui/state/clicker.hpp"

namespace warpwalk::ui {

bool hasStops(const Session& session, const Guide& guide, bool presenting) {
  if (session.player.hasStops() || guide.phase() != Guide::Phase::Free) return true;

  const lesson::LaunchFile& file = session.target.file();
  return presenting && (!file.tour.empty() || file.exercise);
}

void clickForward(Session& session, Guide& guide) {
  if (session.player.hasStops()) return session.player.visitStop(session.player.playlist->current + 1);

  const lesson::LaunchFile& file = session.target.file();
  if (guide.phase() == Guide::Phase::Free && !file.tour.empty()) return guide.goToStop(0);
  if (guide.asking()) return guide.reveal();
  const bool tourGoesOn = guide.stop() + 1 < file.tour.size() || file.prediction;
  if (guide.phase() == Guide::Phase::Touring && tourGoesOn) return guide.goToStop(guide.stop() + 1);

  // The id is copied, since opening a lesson replaces the position.
  const std::string nextLesson = session.target.coursePosition().nextId;
  if (!nextLesson.empty()) session.open(nextLesson);
}

void clickBack(Session& session, Guide& guide) {
  if (session.player.hasStops()) {
    const size_t current = session.player.playlist->current;
    return session.player.visitStop(current > 0 ? current - 1 : 0);
  }

  if (guide.phase() == Guide::Phase::Free) {
    const std::string previousLesson = session.target.coursePosition().previousId;
    if (previousLesson.empty()) return;
    session.open(previousLesson);
    // The lesson has not opened if the user must first be asked about unsaved edits.
    if (session.target.request.target != previousLesson) return;
  }

  // Outside the tour, the position counts as one past its last stop.
  const size_t stop = guide.phase() == Guide::Phase::Touring ? guide.stop() : session.target.file().tour.size();
  if (stop == 0) return guide.finish();
  guide.goToStop(stop - 1);
}

void returnToStop(Session& session, Guide& guide) {
  if (session.player.hasStops()) return session.player.visitStop(session.player.playlist->current);
  guide.returnToStop();
}

}  // namespace warpwalk::ui

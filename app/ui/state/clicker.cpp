#include "ui/state/clicker.hpp"

namespace warpwalk::ui {

bool hasStops(const Session& session, const Guide& guide, bool presenting) {
  if (session.player.hasStops()) return true;
  return guide.phase() != Guide::Phase::Free ||
         (presenting && (!session.target.file().tour.empty() || session.target.file().exercise));
}

void clickForward(Session& session, Guide& guide) {
  if (session.player.hasStops()) return session.player.visitStop(session.player.playlist->current + 1);
  if (guide.phase() == Guide::Phase::Free && !session.target.file().tour.empty()) return guide.goToStop(0);
  if (guide.asking()) return guide.reveal();
  const bool hasMore = guide.stop() + 1 < session.target.file().tour.size() || session.target.file().prediction;
  if (guide.phase() == Guide::Phase::Touring && hasMore) return guide.goToStop(guide.stop() + 1);
  if (const std::string next = session.target.coursePosition().nextId; !next.empty()) session.open(next);
}

void clickBack(Session& session, Guide& guide) {
  if (session.player.hasStops()) {
    return session.player.visitStop(std::max<size_t>(session.player.playlist->current, 1) - 1);
  }
  if (guide.phase() == Guide::Phase::Free) {
    const std::string previous = session.target.coursePosition().previousId;
    if (previous.empty()) return;
    session.open(previous);
    if (session.target.request.target != previous) return;
  }
  const size_t stop = guide.phase() == Guide::Phase::Touring ? guide.stop() : session.target.file().tour.size();
  stop > 0 ? guide.goToStop(stop - 1) : guide.finish();
}

void returnToStop(Session& session, Guide& guide) {
  if (session.player.hasStops()) return session.player.visitStop(session.player.playlist->current);
  guide.returnToStop();
}

}  // namespace warpwalk::ui

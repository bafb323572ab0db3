#include "ui/state/clicker.hpp"

namespace warpwalk::ui {

bool hasStops(const Session& session, const Guide& guide, bool presenting) {
  if (session.hasPlaylistStops()) return true;
  return guide.phase() != Guide::Phase::Free ||
         (presenting && (!session.file().tour.empty() || session.file().exercise));
}

void clickForward(Session& session, Guide& guide) {
  if (session.hasPlaylistStops()) return session.visitStop(session.playlist->current + 1);
  if (guide.phase() == Guide::Phase::Free && !session.file().tour.empty()) return guide.goToStop(0);
  if (guide.asking()) return guide.reveal();
  const bool hasMore = guide.stop() + 1 < session.file().tour.size() || session.file().prediction;
  if (guide.phase() == Guide::Phase::Touring && hasMore) return guide.goToStop(guide.stop() + 1);
  if (const std::string next = session.outlook().nextId; !next.empty()) session.open(next);
}

void clickBack(Session& session, Guide& guide) {
  if (session.hasPlaylistStops()) {
    return session.visitStop(std::max<size_t>(session.playlist->current, 1) - 1);
  }
  if (guide.phase() == Guide::Phase::Free) {
    const std::string previous = session.outlook().previousId;
    if (previous.empty()) return;
    session.open(previous);
    if (session.request().target != previous) return;
  }
  const size_t stop = guide.phase() == Guide::Phase::Touring ? guide.stop() : session.file().tour.size();
  stop > 0 ? guide.goToStop(stop - 1) : guide.finish();
}

void returnToStop(Session& session, Guide& guide) {
  if (session.hasPlaylistStops()) return session.visitStop(session.playlist->current);
  guide.returnToStop();
}

}  // namespace warpwalk::ui

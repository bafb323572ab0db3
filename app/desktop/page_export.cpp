#include "desktop/page_export.hpp"

#include "web/page_files.hpp"

namespace warpwalk::ui {

void PageExport::addShownPlace(Session& session, const std::string& caption) {
  protocol::WindowJob place = session.place.current();
  const Walk& walk = session.walk;
  if (walk.recording() == nullptr || session.runs.failure.happened() || session.runs.awaitsRun()) {
    return playlist_.addCode(caption, session.document.path().filename(), session.document.buffer.text());
  }

  Recording recording = *walk.recording();
  if (walk.replay() != nullptr && walk.view == ViewKind::Occupancy) {
    if (const KernelOnCard* kernel = session.explorer.kernelOnCard()) recording.launches[place.launch].onCard = *kernel;
  }
  if (walk.replay() != nullptr && (walk.view == ViewKind::Configurations || walk.view == ViewKind::Ladder)) {
    const auto sweep = walk.view == ViewKind::Ladder ? session.explorer.ladder() : session.explorer.sweep();
    if (sweep != nullptr) protocol::store(*sweep, recording);
    place.view = ViewKind::Configurations;
  }
  if (walk.replay() != nullptr && isAboutTime(walk.view) && session.explorer.timings.shown() != nullptr) {
    // The rivals follow the shown launch in one sweep.
    protocol::Sweep timed = *session.explorer.timings.shown();
    const protocol::Sweep* rivals =
        walk.view == ViewKind::Roofline ? session.explorer.timings.rivals(session.comparison) : nullptr;
    timed.points.resize(1);
    if (rivals != nullptr) timed.points.insert(timed.points.end(), rivals->points.begin(), rivals->points.end());
    protocol::store(std::move(timed), recording);
  }

  place.zoom = walk.shownZoom;
  const Walk& pinned = session.comparison.pinned;
  if (session.comparison.hasPin()) place.pinnedLaunch = pinned.replay()->launchIndex();
  playlist_.addRecording(caption, place, session.target.file().title, recording, pinned.recording());
}

std::string PageExport::html(const MainWindow& window) const {
  web::Bundle bundle{.hosting = web::Hosting::File, .files = playlist_.files()};
  bundle.start = playlist_.start();
  bundle.start->presents = window.presenting;
  bundle.start->theme = window.settings.light ? protocol::ThemeChoice::Light : protocol::ThemeChoice::Dark;
  return web::singlePageOf(bundle);
}

}  // namespace warpwalk::ui

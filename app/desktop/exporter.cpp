#include "desktop/exporter.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "desktop/page_export.hpp"
#include "desktop/playlist_export.hpp"
#include "desktop/stills.hpp"
#include "export/gif.hpp"
#include "lesson/users_file.hpp"
#include "protocol/worker_backend.hpp"

namespace warpwalk::ui {
namespace {

constexpr size_t kMostExportedSteps = 200;
/// A longer film has no time for the arrows' travel.
constexpr size_t kMostAnimatedSteps = 64;
/// How far a step's animation moves on between two pictures of a GIF, at the usual speed.
constexpr float kTweenSeconds = 0.14F;
// How long a GIF shows a picture in mid-step, a step at rest, and the last step.
constexpr int kTweenCentiseconds = 10;
constexpr int kRestCentiseconds = 100;
constexpr int kEndCentiseconds = 300;

struct Moment {
  uint32_t launch = 0;
  uint32_t step = 0;
};

/// One export in progress. It moves the window through the steps, and draws each as a still.
class Export {
 public:
  Export(const ExportRequest& wish, MainWindow& window, Session& session, const ExportHost& host)
      : wish_(wish),
        window_(window),
        session_(session),
        walk_(session.comparison.leaderOf(session.walk)),
        stills_(window, session, host, wish.pixels) {}

  /// Returns the file's contents, or nothing if the user cancels.
  std::optional<std::string> contents(uint32_t lastStep) {
    switch (wish_.format()) {
      case ExportFormat::Gif: return gif(lastStep);
      case ExportFormat::Html: return html();
      case ExportFormat::Svg:
      case ExportFormat::Png: break;
    }
    return stills_.file(wish_.format());
  }

  void goTo(Moment moment) {
    walk_.showLaunch(moment.launch);
    walk_.playback.seek(moment.step);
  }

  [[nodiscard]] Moment now() const {
    return {walk_.replay() != nullptr ? walk_.replay()->launchIndex() : 0, walk_.step()};
  }

  std::string remark;  ///< Says which steps were left out, if any were.

 private:
  std::optional<std::string> gif(uint32_t lastStep) {
    if (!holdRecording()) return std::nullopt;
    const std::vector<Moment> moments = momentsUpTo(lastStep);
    exporting::Gif film(static_cast<uint32_t>(wish_.pixels.x), static_cast<uint32_t>(wish_.pixels.y));
    for (size_t i = 0; i < moments.size(); ++i) {
      stills_.done = real(i) / real(moments.size());
      goTo(moments[i]);
      if (moments.size() <= kMostAnimatedSteps) addTweens(film);
      auto image = stills_.image();
      if (!image) return std::nullopt;
      film.add(std::move(*image), i + 1 == moments.size() ? kEndCentiseconds : kRestCentiseconds);
    }
    return film.finish();
  }

  /// Plays the current step's animation into the film. A branch moves no value, so it has none.
  void addTweens(exporting::Gif& film) {
    Playback& playback = walk_.playback;
    const uint32_t step = playback.step();
    const Site* site = walk_.replay()->siteOf(step);
    if (site == nullptr || site->kind == SiteKind::Branch) return;

    playback.seek(step - 1);
    playback.playTo(step);
    const float seconds = kTweenSeconds / playback.speed();
    for (playback.advance(seconds); playback.progress() < 1; playback.advance(seconds)) {
      film.add(stills_.imageInMotion(), kTweenCentiseconds);
    }
  }

  std::optional<std::string> html() {
    if (!stills_.settle()) return std::nullopt;
    if (session_.walk.recording() == nullptr) fail("nothing has run, so there is nothing to put into a page");
    PageExport page(session_.target.file().title);
    page.addShownPlace(session_, session_.target.file().text);
    return page.html(window_);
  }

  /// Waits for a run that is under way. Returns false if the user cancels.
  bool holdRecording() {
    if (session_.runs.running() && !stills_.settle()) return false;
    stills_.held = walk_.sharedRecording();
    return true;
  }

  /// Lists the steps of the launch that is shown. A sequence that is played to its end has the later launches too.
  std::vector<Moment> momentsUpTo(uint32_t lastStep) {
    if (walk_.replay() == nullptr || session_.runs.showsProgram() || !walk_.replay()->record().isKept()) {
      fail("only a launch has steps to export, so pick one first");
    }

    const ViewTraits& view = window_.stage().shownView().traits;
    const bool goesOn = lastStep == kNone && !walk_.recording()->isProgram() && view.exportsLaterLaunches;
    const uint32_t first = now().launch;
    const uint32_t end = goesOn ? size32(walk_.recording()->launches) : first + 1;
    std::vector<Moment> all;
    for (uint32_t launch = first; launch < end; ++launch) {
      walk_.showLaunch(launch);
      for (uint32_t step = 0; step <= std::min(lastStep, walk_.playback.lastStep()); ++step) {
        all.push_back({launch, step});
      }
    }

    if (all.size() <= kMostExportedSteps) return all;
    remark =
        fmt::format("It has the first {} of the {} steps, and the last.", kMostExportedSteps - 1, grouped(all.size()));
    all.erase(all.begin() + kMostExportedSteps - 1, all.end() - 1);
    return all;
  }

  const ExportRequest& wish_;
  MainWindow& window_;
  Session& session_;
  Walk& walk_;
  Stills stills_;
};

std::optional<std::string> exportStopsAside(const ExportRequest& wish, const MainWindow& window, const Session& session,
                                            const ExportHost& host) {
  protocol::WindowJob job{.request = {.target = session.player.playlist->path()}};
  job.request.takeDeviceAndLimits(session.target.request);
  job.panes.pictureOnly = session.place.keepsPictureOnly;
  Session other(job, protocol::makeWorkerBackend, [] {}, {});
  MainWindow otherWindow(other, window.settings);
  otherWindow.presenting = window.presenting;
  return exportPlaylist(wish, otherWindow, other, host);
}

}  // namespace

std::optional<std::string> exportTo(const ExportRequest& wish, uint32_t lastStep, MainWindow& window, Session& session,
                                    const ExportHost& host) {
  if (wish.stops != 0) return exportStopsAside(wish, window, session, host);
  if (wish.hasSteps() && window.guide().asking()) fail("the steps are hidden until the prediction is answered");
  Export job(wish, window, session, host);
  const Moment before = job.now();
  const std::optional<std::string> bytes = job.contents(lastStep);
  if (wish.format() == ExportFormat::Gif) job.goTo(before);

  if (!bytes) return std::nullopt;
  if (const std::string mistake = window.mistake(); !mistake.empty() && wish.strict) throw Error(mistake);
  lesson::saveUsersFile(wish.path, *bytes);
  return job.remark;
}

}  // namespace warpwalk::ui

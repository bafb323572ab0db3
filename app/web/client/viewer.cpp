#include "web/client/viewer.hpp"

#include "base/text.hpp"
#include "ui/storage/saved_state.hpp"
#include "web/address.hpp"
#include "web/client/page_backend.hpp"
#include "web/client/picture_export.hpp"
#include "web/client/reading.hpp"
#include "web/client/task.hpp"

namespace warpwalk::web {
namespace {

/// With this, the body text is as large as a web page's usually is.
constexpr float kPixelsPerUnit = 0.85F;

ui::Compiling compilingFor(const Bundle& bundle) {
  using By = ui::Compiling::By;
  if (runsNatively(bundle.hosting)) return {By::OwnCompiler};
  return {bundle.hosting == Hosting::Class ? By::SharedCompiler : By::Nothing, bundle.readyValues};
}

void wake() { host().call<void>("wake"); }

}  // namespace

Viewer::Viewer(const Bundle& bundle, const val& entry) : bundle_(bundle) {
  const std::optional<Link> link = readEntry(entry);
  const bool asksFirst = link && needsConsent(*link);
  ui::Settings settings = ui::savedSettings();
  settings.reducedMotion = settings.reducedMotion || host()["prefersReducedMotion"].as<bool>();
  if (bundle.hosting == Hosting::File) settings.hintSeen = true;
  startSession(asksFirst ? std::nullopt : link, settings);

  savedSettings_ = settings;
  window_->pixelsPerUnit = kPixelsPerUnit;
  history_ = std::make_unique<PageHistory>(bundle, *session_, *window_);
  if (bundle.hosting == Hosting::Personal) {
    precompiler_ = std::make_unique<ui::Precompiler>(std::make_unique<PageBackend>(bundle));
  }
  addPagesOwnItems();
  if (asksFirst) {
    askAndGoTo(*link);
  }
}

std::optional<Link> Viewer::readEntry(const val& entry) {
  try {
    return linkIn(entry);
  } catch (const Error& error) {
    complaint_ = error.what();
    return std::nullopt;
  }
}

bool Viewer::needsConsent(const Link& link) const {
  return bundle_.hosting == Hosting::Personal && !link.isOwn && bringsCode(link.place.request);
}

void Viewer::startSession(const std::optional<Link>& link, ui::Settings& settings) {
  const protocol::WindowJob given = bundle_.start.value_or(protocol::WindowJob{});
  if (bundle_.hosting == Hosting::Notebook) settings.light = host()["isOnLightPage"].as<bool>();
  if (given.theme) settings.light = given.theme == protocol::ThemeChoice::Light;
  if (link && link->place.theme) settings.light = link->place.theme == protocol::ThemeChoice::Light;

  // Only what the command line has named counts as the user's wish to run a program.
  const bool opensGiven = !link && !given.request.target.empty();
  ui::migrateSavedPlace();
  protocol::WindowJob job = link ? link->place : opensGiven ? given : ui::savedPlace();
  job.request.takeDeviceAndLimits(given.request);
  const bool pictureOnly = job.panes.pictureOnly;
  if (bundle_.hosting != Hosting::File) job.panes = settings.panes;
  job.panes.pictureOnly = job.panes.pictureOnly || pictureOnly;

  const auto makeBackend = [this] { return std::make_unique<PageBackend>(bundle_); };
  try {
    session_ = std::make_unique<ui::Session>(
        job, makeBackend, wake,
        ui::Session::Start{
            .resumes = !opensGiven, .keepsWork = bundle_.hosting != Hosting::File, .compiling = compilingFor(bundle_)});
  } catch (const Error& error) {
    if (!link) throw;
    complaint_ = error.what();
    return startSession(std::nullopt, settings);
  }

  ui::noteOpened(job.request.target);
  window_ = std::make_unique<ui::MainWindow>(*session_, settings);
  window_->presenting = job.presents;
  if (!session_->player.playlist) goToTourStop(job.stop);
}

void Viewer::addPagesOwnItems() {
  ui::Dialogs& dialogs = window_->dialogs();
  if (bundle_.hosting != Hosting::Personal) {
    dialogs.useBrowsersFiles([this](const ui::FileRequest& wish) {
      usePickedFile_ = wish.use;
      host().call<void>("pickFile", val::array(wish.extensions));
    });
  }

  std::vector<ui::MenuItem>& items = dialogs.hostsFileItems;
  for (const auto& [path, contents] : bundle_.files) {
    if (!lesson::isPlaylist(path)) continue;
    if (items.empty()) items.push_back({.label = "PLAYLISTS", .heading = true});
    items.push_back(
        {.label = std::filesystem::path(path).stem(), .action = [this, playlist = path] { session_->open(playlist); }});
  }
}

void Viewer::goToTourStop(uint32_t stop) {
  const lesson::LaunchFile& file = session_->target.file();
  if (stop == 0) return;
  if (stop <= file.tour.size()) return window_->guide().goToStop(stop - 1);
  if (stop == file.tour.size() + 1 && file.prediction) return window_->guide().ask();
  complaint_ = fmt::format("there is no stop {}: the tour has {}", stop, file.tour.size());
}

void Viewer::goTo(const protocol::WindowJob& place) {
  window_->presenting = place.presents;
  ui::PlaylistPlayer& player = session_->player;
  if (lesson::isPlaylist(place.request.target)) {
    if (!player.playlist || player.playlist->path() != std::filesystem::absolute(place.request.target)) {
      session_->open(place.request.target);
    }
    if (player.playlist) {
      player.visitStop(std::max(place.stop, 1U) - 1);
    }
    return;
  }

  session_->navigator.leave([this, job = place]() mutable {
    job.panes = window_->settings.panes;
    session_->navigator.goTo(job);
    ui::noteOpened(job.request.target);
    goToTourStop(job.stop);
  });
}

void Viewer::askAndGoTo(const Link& link) {
  if (!needsConsent(link)) return goTo(link.place);
  window_->dialogs().askBeforeFollowingLink(link.place.request, [this, place = link.place] { goTo(place); });
}

void Viewer::follow(const val& entry) {
  history_->forget();
  if (const std::optional<Link> link = readEntry(entry)) askAndGoTo(*link);
}

void Viewer::takeFile(const std::string& path, bool wasPicked) {
  if (wasPicked && usePickedFile_) return std::exchange(usePickedFile_, nullptr)(path);
  window_->dialogs().openFile(path);
}

void Viewer::actOnChoices() {
  if (window_->settings != savedSettings_) {
    savedSettings_ = window_->settings;
    ui::saveSettings(savedSettings_);
  }
  if (const auto wish = std::exchange(window_->dialogs().exportRequest, std::nullopt)) {
    exportPicture(*wish, *window_, surface);
  }
}

bool Viewer::drawFrame(ui::Point pixels, float seconds) {
  if (!complaint_.empty()) {
    window_->dialogs().tell("The link cannot be followed", capitalised(std::exchange(complaint_, "")) + ".");
  }
  resumeTasks();
  window_->drawFrame(surface, pixels, seconds);
  if (precompiler_ != nullptr) precompiler_->follow(*session_);

  // Only the last of a burst of input needs to be seen.
  if (surface.events.isEmpty()) surface.paintWith(host()["painter"]);
  const ui::Rect caret = ui::Lens{{surface.scale(), surface.scale()}}(surface.caret().value_or(ui::Rect{}));
  host().call<void>("noteFrame", window_->editorHasKeyboard() && !surface.anyPopupOpen(), caret.x, caret.y,
                    window_->presenting);

  // While the user is being asked about leaving, the history must stay as it is.
  if (!surface.anyPopupOpen() && !session_->navigator.asksToLeave()) history_->update();
  actOnChoices();
  return window_->animating();
}

bool Viewer::leave() {
  session_->place.keepText();
  if (bundle_.hosting != Hosting::File && bundle_.hosting != Hosting::Notebook) {
    ui::savePlace(session_->place.toResume());
  }
  return session_->autosave.hasUnsavedText() && !session_->autosave.hasBackup();
}

std::string Viewer::reading() { return readingOf(*session_, *window_, surface); }

}  // namespace warpwalk::web

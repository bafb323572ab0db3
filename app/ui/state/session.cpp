#include "ui/state/session.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "lesson/catalogue.hpp"
#include "protocol/worker_client.hpp"
#include "replay/addressing.hpp"
#include "source/snippet.hpp"
#include "ui/storage/progress.hpp"
#include "ui/storage/saved_state.hpp"

namespace warpwalk::ui {
namespace fs = std::filesystem;
namespace {

/// An edit starts to run after the first pause, and what came of it is shown after the second. Errors in half a word
/// therefore do not flash by, and yet the wait is put to use.
constexpr float kPauseBeforeRun = 0.08F;
constexpr float kTypingPause = 0.2F;

}  // namespace

Session::Session(const protocol::WindowJob& job, const std::function<void()>& wake, Start start)
    : live(start.readsStandardInput),
      safekeeping(document, start.keepsWork),
      wanted_(job),
      watcher_(wake),
      runner_(wake, live) {
  std::tie(explorer.card, explorer.blocks, explorer.grids) = std::tie(job.card, job.blocks, job.grids);
  if (!job.pinned.empty()) comparison.pinFile(job.pinned, job.launch);
  if (lesson::isPlaylist(job.request.target)) {
    const size_t stops = playlist.emplace(job.request.target, true).stops().size();
    if (job.stop > stops) fail("there is no stop {}: the playlist has {}", job.stop, stops);
    request_.takeDeviceAndLimits(job.request);
    visitStop(std::max(job.stop, 1U) - 1);
    return;
  }
  load(job.request, start.resumes ? Cause::Stop : Cause::Asked);
  if (start.resumes) offerDraftAtStart();
}

void Session::offerDraftAtStart() {
  const std::optional<Draft> own = safekeeping.draftToOffer(false);
  if (own && safekeeping.fitsTheFile(*own)) return restore(*own);
  offeredDraft = own ? own : safekeeping.draftToOffer(true);
}

bool Session::isRecording() const { return lesson::isRecording(request_.target); }

void Session::readTarget() {
  file_ = {.title = fs::path(request_.target).filename().string()};
  try {
    if (!isRecording()) file_ = lesson::openTarget(request_.target, request_.variant);
  } catch (const Error& error) {
    setError(error.what(), "");
  }
  if (file_.source == Document::pastedPath()) file_.title = "A pasted kernel";
  if (!request_.sourceFile.empty()) file_.source = request_.sourceFile;
  outlook_ = lesson::outlookOf(request_.target);
  explorer.lessonsBlocks = file_.sweptBlocks;
}

void Session::load(protocol::Request request, Cause cause) {
  request_ = std::move(request);
  setError("", "");
  readTarget();
  document.open(file_.source, lesson::isLesson(request_.target) && request_.sourceFile.empty(),
                request_.limits.sourceBytes);

  const bool exercise = file_.exercise && request_.sourceFile.empty() && lesson::isLesson(request_.target);
  try {
    safekeeping.begin(exercise ? answerFile(request_.target) : "", request_.editedSource);
  } catch (const std::runtime_error& error) {
    complaint = fmt::format("{}. It is left as it is, so this answer is not saved by itself.", error.what());
  }
  if (cause == Cause::Stop) {
    safekeeping.noteKept();
    mayRun_ = false;
  }
  offeredDraft = cause == Cause::Stop ? std::nullopt : safekeeping.draftToOffer(false);
  run(request_, cause);
}

void Session::keepText() {
  safekeeping.update([this] {
    protocol::WindowJob job = resumable(place());
    job.request.editedSource.clear();
    return job;
  });
}

void Session::restore(const Draft& draft) {
  const auto takeText = [this, draft] {
    offeredDraft.reset();
    safekeeping.restore(draft);
    run(request_, Cause::Unasked);
  };
  leave([=, this] {
    if (draft.source != document.wholePath()) goTo(draft.place);
    takeText();
  });
}

void Session::leave(std::function<void()> action) {
  keepText();
  if (safekeeping.hasUnsavedText()) {
    leaving_ = std::move(action);
  } else {
    action();
  }
}

void Session::startAfresh() {
  ++openings_;
  walk.clear();
  explorer.blocks = explorer.grids = "";
  completed_ = {};
  headerPaths_.clear();
  mayRun_ = true;
}

void Session::goTo(protocol::WindowJob job) {
  startAfresh();
  job.request.takeDeviceAndLimits(request_);
  if (!job.request.schedule.empty()) job.request = protocol::inOrder(job.request, job.request.schedule);
  std::tie(explorer.card, explorer.blocks, explorer.grids) = std::tie(job.card, job.blocks, job.grids);
  wanted_ = job;
  load(job.request, Cause::Stop);
}

void Session::visitStop(size_t index) {
  if (index >= playlist->stops().size()) return;
  leave([this, index] {
    playlist->current = index;
    goTo(playlist->stops()[index].place);
    stopRequest_ = request_;
  });
}

void Session::addStop(const std::string& text) {
  protocol::WindowJob job = place();
  // The next machine may have no GPU.
  job.request.device = protocol::Request{}.device;
  if (job.card == kPresentCard) job.card.clear();
  if (!isRecording()) job.request.editedSource = document.buffer.text();
  playlist->add({text, job});
  noteRecentFile(playlist->path());
  safekeeping.noteKept();
  stopRequest_ = request_;
}

void Session::open(const std::string& target) {
  if (lesson::isPlaylist(target)) {
    try {
      playlist = Playlist(target, true);
    } catch (const Error& error) {
      complaint = error.what();
      return;
    }
    noteRecentFile(target);
    return visitStop(0);
  }
  leave([this, target] {
    startAfresh();
    wanted_ = {.view = "program"};
    noteOpened(target);
    protocol::Request request{.target = target};
    request.takeDeviceAndLimits(request_);
    // The window's own folder may be any.
    if (protocol::mayBeWholeProgram(request)) request.folder = fs::absolute(target).parent_path();
    load(std::move(request));
  });
}

void Session::paste(const std::string& text) {
  leave([this, text] {
    open(Document::pastedPath());
    if (trim(text).empty()) return;
    // In two changes, so that one undo shows the code as it came.
    offeredDraft.reset();
    document.buffer.replaceAll(replaced(text, "\r\n", "\n"));
    document.buffer.replaceAll(source::tidySnippet(text));
    run(request_, Cause::Unasked);
  });
}

void Session::run(protocol::Request request, Cause cause) {
  request_ = std::move(request);
  // An empty text would mean that there is no edit.
  request_.editedSource = !document.edited() ? "" : document.buffer.text().empty() ? "\n" : document.buffer.text();
  runsForTyping_ = false;
  seenRevision_ = submittedRevision_ = document.buffer.revision();
  watchFiles();
  keepText();
  program_ = protocol::WorkerClient().isWholeProgram(request_);
  held_ = program_ && (cause == Cause::Unasked || !mayRun_);
  if (held_) return;
  if (awaitsPaste()) {
    walk.clear();
    return setError("", "");
  }
  if (program_) live.cancel();
  submitted_ = fs::file_time_type::clock::now();
  runner_.submit(request_,
                 wanted_               ? wanted_->launch
                 : replay() != nullptr ? replay()->launchIndex()
                                       : 0,
                 program_ ? live.begin(cause == Cause::Focus) : nullptr);
}

void Session::recordAgain(Focus focus, const std::string& subject) {
  protocol::WindowJob job = place();
  job.launch = focus.launch;
  job.thread = job.element = "";
  (replay::namesThread(subject) ? job.thread : job.element) = subject;
  wanted_ = job;
  request_.focus = std::move(focus);
  run(request_, Cause::Focus);
}

void Session::showOrder(const std::string& schedule) {
  walk.view = ViewKind::Threads;
  run(protocol::inOrder(request_, schedule), Cause::Focus);
}

const KernelOnCard* Session::kernelOnCard() {
  if (!isRecording()) return explorer.kernelOnCard(shownRequest_, *replay());
  const std::optional<KernelOnCard>& stored = replay()->record().onCard;
  return stored ? &*stored : nullptr;
}

std::shared_ptr<const protocol::Sweep> Session::sweep() {
  return isRecording() || isProgram() ? explorer.storedSweep(walk) : explorer.sweep(shownRequest_, *replay());
}

void Session::loadPoint(const protocol::Sweep& sweep, const protocol::SweepPoint& point) {
  if (isRecording() || isProgram()) return;
  if (!point.variant.empty()) return follow({point.variant});
  protocol::Request request = sweep.requestFor(point);
  request.card.clear();
  change(std::move(request));
}

void Session::watchFiles() {
  std::vector<fs::path> paths{request_.target, document.path()};
  for (const auto& [name, value] : request_.settings) {
    if (value.starts_with('@')) paths.emplace_back(lesson::TableFile::named(value).path);
  }
  paths.insert(paths.end(), request_.moreSources.begin(), request_.moreSources.end());
  if (!file_.serialSource.empty()) paths.push_back(file_.serialSource);
  watcher_.watch(paths, {headerPaths_.begin(), headerPaths_.end()}, submitted_);
}

void Session::follow(const lesson::Setup& setup, const std::function<void()>& then) {
  protocol::Request request = request_.following(setup);
  if (setup.variant.empty()) {
    walk.playback.seek(0);
    return change(std::move(request));
  }
  request.variant = setup.variant == "default" ? "" : setup.variant;
  request.sourceFile = request.editedSource = "";
  leave([=, this] {
    walk.playback.seek(0);
    if (request != request_) load(request);
    if (then) then();
  });
}

void Session::reload() {
  asksToRun_ = program_ && !mayRun_ && document.isForeign();
  if (asksToRun_) return;
  mayRun_ = mayRun_ || program_;
  readFilesAndRun();
}

void Session::allowRun() {
  mayRun_ = true;
  readFilesAndRun();
}

void Session::readFilesAndRun() {
  explorer.forget();
  readTarget();
  if (file_.source != document.path() && !document.edited()) return load(request_);
  document.noticeDisk();
  change(request_);
}

protocol::Request Session::withPlainLaunch() const { return request_.following({.schedule = request_.schedule}); }

void Session::saveSource() {
  document.save();
  afterSaving();
}

void Session::saveSourceAs(const fs::path& path) {
  const bool bare = fs::path(request_.target) == document.path();
  const bool moves = path != document.path();
  document.saveAs(path);
  // A lesson goes on with the user's copy in place of its own source.
  if (moves) (bare ? request_.target : request_.sourceFile) = path;
  afterSaving();
}

void Session::afterSaving() {
  safekeeping.noteSaved();
  noteRecentFile(document.path());
  readTarget();
  change(request_);
}

void Session::defineMissingNames() {
  std::string definitions;
  for (const source::MissingName& name : std::exchange(missingNames, {})) definitions += name.definition();
  document.buffer.moveTo(0);
  document.buffer.insert(definitions);
  change(request_);
}

void Session::setError(std::string error, std::string text) {
  error_ = std::move(error);
  diagnosedText_ = std::move(text);
  diagnostics_ = source::diagnosticsIn(error_, document.path().filename().string(), diagnosedText_);
  missingNames = source::missingNames(diagnostics_, diagnosedText_);
}

void Session::take(Runner::Outcome outcome) {
  secondsRunning_ = 0;
  headerPaths_ = std::move(outcome.headerPaths);
  watchFiles();
  setError(outcome.error, outcome.request.editedSource.empty() ? document.buffer.text() : outcome.request.editedSource);
  if (outcome.recording == nullptr) return;
  completed_ = std::move(outcome.launchFile);
  shownRequest_ = std::move(outcome.request);
  walk.show(std::move(outcome.recording), std::move(outcome.replay));
  if (!wanted_ || shownRequest_ != request_) return;
  if (wanted_->view == "program" && !file_.view.empty()) wanted_->view = file_.view;
  try {
    walk.goTo(*std::exchange(wanted_, std::nullopt));
  } catch (const Error& error) {
    selectionError_ = error.what();
  }
}

void Session::update(float seconds) {
  secondsRunning_ = runner_.busy() ? secondsRunning_ + seconds : 0;
  walk.update(seconds);
  comparison.update(walk, seconds);
  if ((walk.view == ViewKind::Marks && !file_.exercise) || (walk.view == ViewKind::Ladder && !file_.ladder)) {
    walk.view = ViewKind::Threads;
  }
  explorer.update(walk.view);
  if (watcher_.takeChange()) readFilesAndRun();
  keepText();
  const size_t revision = document.buffer.revision();
  secondsSinceEdit_ = std::exchange(seenRevision_, revision) == revision ? secondsSinceEdit_ + seconds : 0;
  if (revision != submittedRevision_ && secondsSinceEdit_ >= kPauseBeforeRun) {
    run(request_, Cause::Unasked);
    runsForTyping_ = true;
  }
  if (runsForTyping_ && secondsSinceEdit_ < kTypingPause) return;
  auto outcome = runner_.take();
  if (outcome && outcome->request.target == request_.target && outcome->request.variant == request_.variant &&
      !(program_ && runner_.busy()) && !awaitsPaste()) {
    take(std::move(*outcome));
  }
}

protocol::WindowJob Session::place() const {
  protocol::WindowJob job = wanted_.value_or(protocol::WindowJob{});
  if (!wanted_ && replay() != nullptr) walk.describe(job);
  std::tie(job.card, job.blocks, job.grids) = std::tie(explorer.card, explorer.blocks, explorer.grids);
  job.pinned.clear();
  job.request = request_;
  job.request.editedSource = document.edited() ? document.buffer.text() : "";
  return job;
}

protocol::WindowJob Session::placeToResume() const {
  protocol::WindowJob job = place();
  if (safekeeping.hasUnsavedText() || answersAnExercise()) job.request.editedSource.clear();
  return job;
}

}  // namespace warpwalk::ui

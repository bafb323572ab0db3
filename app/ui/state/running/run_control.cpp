#include "ui/state/running/run_control.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "replay/addressing.hpp"

namespace warpwalk::ui {
namespace {

/// An edit starts to run after the first pause, and what came of it is shown after the second. Errors in half a word
/// therefore do not flash by, and yet the wait is put to use.
constexpr float kPauseBeforeRun = 0.08F;
constexpr float kTypingPause = 0.2F;
/// A whole class's typing would be too much for one compiler.
constexpr float kPauseBeforeSharedCompiler = 0.6F;
constexpr float kSliderRest = 0.4F;

/// Whether only warpwalk's own code would run. A playlist or a link could add any through an edit, a further source or
/// an option for the compiler.
bool isOurLessonAsItComes(const Target& target) {
  const protocol::Request& request = target.request;
  protocol::Request plain{.target = request.target,
                          .variant = request.variant,
                          .schedule = request.schedule,
                          .folder = request.folder,
                          .focus = request.focus,
                          .card = request.card,
                          .wantsOccupancy = request.wantsOccupancy};
  plain.takeDeviceAndLimits(request);
  return request == plain && target.isLesson() && lesson::belongsToALesson(target.file().source);
}

}  // namespace

RunControl::RunControl(Parts parts, const protocol::MakeBackend& makeBackend, const std::function<void()>& wake,
                       bool readsStandardInput)
    : live(readsStandardInput),
      target_(parts.target),
      document_(parts.document),
      walk_(parts.walk),
      place_(parts.place),
      makeBackend_(makeBackend),
      watcher_(wake),
      runner_(makeBackend(), wake, live) {}

bool RunControl::running() const {
  return runner_.busy() || secondsSinceSlide_ ||
         (!sourceIsProgram_ && document_.buffer.revision() != submittedRevision_);
}

bool RunControl::isProgram() const {
  if (sourceIsProgram_) return true;
  return target_.isRecording() && walk_.recording() != nullptr && walk_.recording()->isProgram();
}

bool RunControl::showsProgram() const {
  if (!isProgram()) return false;

  // A view that only waits for more steps of the same run stays up meanwhile.
  const auto onlyRefocuses = [&] {
    protocol::Request refocused = shownRequest_;
    refocused.focus = target_.request.focus;
    return shownRequest_.focus != refocused.focus && refocused == target_.request;
  };
  const bool keepsView = !runner_.busy() || showsPreview_ ||
                         ((walk_.view == ViewKind::Wrong || walk_.view == ViewKind::Tree) && onlyRefocuses());
  const bool hasLaunchToShow = keepsView && walk_.replay() != nullptr && walk_.recording()->isProgram();
  return isOfProgram(walk_.view) || !hasLaunchToShow;
}

void RunControl::startAfresh() {
  shownPlan_ = {};
  headerPaths_.clear();
  selectionError_.clear();
  hostCodeMayRun = true;
}

void RunControl::dropOutdatedExpectations(protocol::Request& request) const {
  // A constant such as a tile's side says how the work is done, and not what comes of it.
  const auto dataOf = [&](const protocol::Request& each) {
    std::map<std::string, std::string> settings = each.settings;
    if (walk_.recording() == nullptr) return settings;
    for (const Constant& constant : walk_.recording()->constants) settings.erase(constant.name);
    return settings;
  };
  const protocol::Request& before = target_.request;
  const bool changesData = dataOf(request) != dataOf(before) || request.shapes != before.shapes;
  if (changesData && request.expected == before.expected) request.expected.clear();
}

void RunControl::change(protocol::Request request, Cause cause) {
  dropOutdatedExpectations(request);
  request.editedSource = document_.editedText();
  target_.request = request;
  runsForTyping_ = false;
  showsPreview_ = false;
  secondsSinceSlide_.reset();
  submittedRevision_ = document_.buffer.revision();
  seenRevision_ = submittedRevision_;
  watchFiles();
  place_.keepText();

  // The runner's backend may be busy, so another one is asked.
  sourceIsProgram_ = makeBackend_()->isWholeProgram(request);
  awaitsRun_ = sourceIsProgram_ && (cause == Cause::Edit || (!hostCodeMayRun && !isOurLessonAsItComes(target_)));
  if (awaitsRun_) return;

  if (awaitsPaste()) {
    walk_.clear();
    failure.clear();
    return;
  }

  uint32_t launch = walk_.replay() != nullptr ? walk_.replay()->launchIndex() : 0;
  if (place_.destination) launch = place_.destination->launch;

  const bool wantsPreview = previewsRuns && launch == 0 && previewWouldServe(request);
  std::shared_ptr<Console> console;
  if (sourceIsProgram_) {
    live.cancel();
    console = live.begin(cause == Cause::Refocus);
  } else if (wantsPreview) {
    console = live.beginKernels();
  }
  submittedAt_ = std::filesystem::file_time_type::clock::now();
  runner_.submit(std::move(request), launch, std::move(console), wantsPreview);
}

bool RunControl::previewWouldServe(const protocol::Request& request) const {
  const Focus& focus = request.focus;
  if (request.small || !focus.block.empty() || focus.repeat != 0) return false;

  const protocol::WindowJob place = place_.current();
  const bool namesDetail = place.stop != 0 || place.finding != 0 || place.thread || place.element || place.step != 0;
  if (place_.destination && (namesDetail || place.madeSmall)) return false;
  return place.view == ViewKind::Threads || place.view == ViewKind::Rounds || isOfProgram(place.view);
}

void RunControl::cancel() {
  if (sourceIsProgram_) return live.cancel();
  runner_.cancel();
}

void RunControl::slide(protocol::Request request) {
  if (!sourceIsProgram_) return change(std::move(request));
  dropOutdatedExpectations(request);
  target_.request = std::move(request);
  secondsSinceSlide_ = 0;
}

void RunControl::showAgain(protocol::Request request, std::shared_ptr<const Recording> recording,
                           lesson::LaunchPlan plan) {
  target_.request = request;
  sourceIsProgram_ = recording->isProgram();
  awaitsRun_ = false;

  const uint32_t launch = place_.destination ? place_.destination->launch : 0;
  Runner::Result result{.request = std::move(request), .headerPaths = headerPaths_};
  result.replay = std::make_unique<replay::Replay>(recording, launch);
  result.recording = std::move(recording);
  result.plan = std::move(plan);
  show(std::move(result));
}

void RunControl::recordAgain(Focus focus, const std::string& subject) {
  protocol::WindowJob job = place_.current();
  job.launch = focus.launch;
  job.closeUp = unlessEmpty(focus.block.empty() ? "" : split(focus.block, Focus::kBetweenBlocks)[0] + ":0");
  job.thread.reset();
  job.element.reset();
  if (replay::namesThread(subject)) {
    job.thread = subject;
  } else {
    job.element = unlessEmpty(subject);
  }
  place_.destination = job;

  protocol::Request request = target_.request;
  request.focus = std::move(focus);
  change(std::move(request), Cause::Refocus);
}

void RunControl::recordBlock(const std::string& block, const std::string& subject) {
  const replay::Replay& replay = *walk_.replay();
  const uint64_t repeat = replay.record().hosted ? replay.record().hosted->shownRepeat : 0;
  recordAgain({replay.launchIndex(), static_cast<uint32_t>(repeat), block}, subject);
}

void RunControl::showOrder(std::optional<Schedule> schedule) {
  walk_.view = ViewKind::Threads;
  change(protocol::inOrder(target_.request, schedule), Cause::Refocus);
}

void RunControl::watchFiles() {
  const protocol::Request& request = target_.request;
  std::vector<std::filesystem::path> paths{request.target, document_.path()};
  for (const auto& [name, value] : request.settings) {
    if (value.starts_with('@')) paths.emplace_back(lesson::TableFile::named(value).path);
  }
  for (const auto& [name, buffer] : target_.file().buffers) {
    if (buffer.values.setting.starts_with('@')) {
      paths.emplace_back(lesson::TableFile::named(buffer.values.setting).path);
    }
  }
  for (const auto& [name, value] : request.expected) {
    if (value.starts_with('@')) paths.emplace_back(lesson::TableFile::named(value).path);
  }
  paths.insert(paths.end(), request.moreSources.begin(), request.moreSources.end());
  if (!target_.file().serialSource.empty()) paths.push_back(target_.file().serialSource);
  watcher_.watch(paths, {headerPaths_.begin(), headerPaths_.end()}, submittedAt_);
}

void RunControl::runIfTypingPaused(float seconds) {
  const size_t revision = document_.buffer.revision();
  secondsSinceEdit_ = revision == seenRevision_ ? secondsSinceEdit_ + seconds : 0;
  seenRevision_ = revision;
  const bool isShared = target_.compiling.by == Compiling::By::SharedCompiler;
  const float pause = isShared ? kPauseBeforeSharedCompiler : kPauseBeforeRun;
  if (revision == submittedRevision_ || secondsSinceEdit_ < pause) return;

  change(target_.request, Cause::Edit);
  runsForTyping_ = true;
}

void RunControl::update(float seconds) {
  secondsRunning_ = runner_.busy() ? secondsRunning_ + seconds : 0;
  runIfTypingPaused(seconds);
  if (secondsSinceSlide_) *secondsSinceSlide_ += seconds;
  if (secondsSinceSlide_ && *secondsSinceSlide_ > kSliderRest) change(target_.request, Cause::Refocus);
  if (runsForTyping_ && secondsSinceEdit_ < kTypingPause) return;

  if (std::optional<Runner::Result> preview = runner_.takePreview()) showPreview(std::move(*preview));
  std::optional<Runner::Result> result = runner_.take();
  if (!result || awaitsPaste()) return;

  // A result for an earlier position of a slider is worth showing. One for another target is not, nor one for a
  // program that was cancelled in order to run again.
  const bool sameTarget = result->request.target == target_.request.target &&
                          result->request.variant == target_.request.variant &&
                          result->request.small.has_value() == target_.request.small.has_value();
  const bool programRunsAgain = sourceIsProgram_ && runner_.busy();
  if (sameTarget && !programRunsAgain) show(std::move(*result));
}

void RunControl::showPreview(Runner::Result preview) {
  if (preview.failure || preview.request != target_.request || runner_.isOvertaken() || awaitsPaste()) return;

  // There is no timeline yet. The user stays with the threads when it comes.
  if (place_.destination && place_.destination->view == ViewKind::Timeline) {
    place_.destination->view = ViewKind::Threads;
    place_.destination->prefersRounds = true;
  }
  preview.headerPaths = headerPaths_;
  const float seconds = secondsRunning_;
  const bool isOnlyBeginning = preview.recording->isPreview;
  show(std::move(preview));
  secondsRunning_ = seconds;
  showsPreview_ = isOnlyBeginning;
}

void RunControl::show(Runner::Result result) {
  secondsRunning_ = 0;
  showsPreview_ = false;
  headerPaths_ = std::move(result.headerPaths);
  watchFiles();

  // After a failure, the previous picture stays.
  if (result.failure) {
    failure.set(std::move(*result.failure), document_.path().filename(),
                result.request.editedSource.value_or(document_.buffer.text()));
    return;
  }
  failure.clear();
  shownPlan_ = std::move(result.plan);
  shownRequest_ = std::move(result.request);
  if (sourceIsProgram_ && result.recording->setAside && shownRequest_ == target_.request) {
    // The program cannot be built, so the window goes on with the kernel that ran, as if the user had chosen it.
    target_.request.kernel = shownRequest_.kernel = shownPlan_.launches[0].kernel;
    sourceIsProgram_ = false;
  }
  if (target_.request.small && !target_.request.small->choice && shownRequest_.small) {
    // The stand-in that was found stays, whatever the sliders and the editor do from now on.
    target_.request.small->choice = shownRequest_.small->choice = shownPlan_.smallChoice;
  }
  walk_.show(std::move(result.recording), std::move(result.replay));

  // Go where the window was heading, once the run is the one that was asked for last.
  if (!place_.destination || shownRequest_ != target_.request) return;
  protocol::WindowJob destination = *std::exchange(place_.destination, std::nullopt);
  // A target opens on the timeline unless something says otherwise, and a lesson may name a view of its own.
  if (destination.view == ViewKind::Timeline) {
    destination.view = target_.file().view.value_or(ViewKind::Timeline);
    destination.prefersRounds = true;
  }
  // A lesson's text is written for the view that it names, or with few threads, for the picture of them all.
  const bool hasFewThreads = walk_.replay() != nullptr && walk_.replay()->launch().threadsPerBlock() <= kWarpSize;
  if ((target_.isLesson() && hasFewThreads) || target_.file().view) destination.prefersRounds = false;
  try {
    walk_.goTo(destination);
  } catch (const Error& error) {
    selectionError_ = error.what();
  }
}

}  // namespace warpwalk::ui

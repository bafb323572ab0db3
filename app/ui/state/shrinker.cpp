#include "ui/state/shrinker.hpp"

#include <utility>

#include "base/error.hpp"

namespace warpwalk::ui {

protocol::WindowJob Shrinker::beginWithRealRun(protocol::WindowJob job) {
  const Focus launch = std::exchange(job.madeSmall, std::nullopt).value_or(Focus{});
  const protocol::SmallOptions& options = options_.emplace(job.request, launch);
  wantedPlace_ = job;
  return {.request = options.realRequest(), .launch = launch.launch, .panes = job.panes, .card = job.card};
}

void Shrinker::update() {
  if (runs_.running()) return;

  if (options_) {
    const protocol::SmallOptions options = *std::exchange(options_, std::nullopt);
    const bool ranAsAsked = !runs_.failure.happened() && walk_.recording() != nullptr &&
                            target_.request.target == options.realRequest().target;
    try {
      if (ranAsAsked) leaveFor(options.smallRequest(*walk_.recording()), wantedPlace_);
    } catch (const Error& error) {
      runs_.failure.set(protocol::Failure::of(error), "", "");
    }
    return;
  }

  // A search that found nothing leaves the user where they were, with the reason.
  if (std::exchange(returnsOnFailure_, false) && isSmall() && runs_.failure.happened()) {
    refusal_ = runs_.failure.message();
    goBack();
    refusedVersion_ = walk_.version();
  }
}

bool Shrinker::canMakeSmall() const {
  // A lesson has its own sliders, and a recording has no source to compile.
  if (isSmall() || target_.isRecording() || target_.isLesson() || walk_.replay() == nullptr) return false;
  if (runs_.running() || runs_.awaitsRun() || runs_.failure.happened()) return false;
  return protocol::isWorthMakingSmall(*walk_.recording(), walk_.replay()->launchIndex());
}

void Shrinker::toggle() {
  if (isSmall()) return goBack();
  if (!canMakeSmall()) return;

  // The other views are about the program, the results or the costs of the real run.
  const ViewKind view = walk_.view == ViewKind::Rounds ? ViewKind::Rounds : ViewKind::Threads;
  leaveFor(protocol::smallRequestFor(target_.request, *walk_.recording(), walk_.replay()->launchIndex()),
           {.view = view, .colour = walk_.colouring, .prefersRounds = isOfProgram(walk_.view)});
  returnsOnFailure_ = true;
}

std::string Shrinker::refusal() const { return walk_.version() == refusedVersion_ ? refusal_ : ""; }

void Shrinker::leaveFor(protocol::Request small, protocol::WindowJob destination) {
  left_ = {place_.current(), walk_.replay()->sharedRecording(), runs_.shownPlan(), target_.openings(),
           target_.fileChanges()};
  refusal_.clear();
  place_.destination = std::move(destination);
  runs_.change(std::move(small));
}

void Shrinker::goBack() {
  const uint32_t launch = target_.request.small->launch;
  protocol::Request real = protocol::realRequestOf(target_.request);
  std::optional<LeftRun> left = std::exchange(left_, std::nullopt);
  if (left && left->opening != target_.openings()) left.reset();
  if (left) real.focus = left->place.request.focus;
  place_.destination = left ? left->place : protocol::WindowJob{.launch = launch};

  // The real run is shown again as it was, unless its code or its options have changed since.
  real.editedSource = document_.editedText();
  if (left && left->place.request == real && left->fileChanges == target_.fileChanges()) {
    return runs_.showAgain(std::move(real), std::move(left->recording), std::move(left->plan));
  }
  runs_.change(std::move(real), RunControl::Cause::Refocus);
}

}  // namespace warpwalk::ui

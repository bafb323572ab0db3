#include "ui/state/running/runner.hpp"

#include <chrono>
#include <utility>

#include "base/platform.hpp"
#include "lesson/catalogue.hpp"
#include "protocol/preview.hpp"

namespace warpwalk::ui {
namespace {

/// A run that nobody wants any more may finish if it is quick, since killing the worker loses its GPU context.
constexpr std::chrono::milliseconds kPatience{1500};

/// A learner who has typed nothing has made no mistake. A starter with a bug to find keeps its findings.
void excuseBareStarter(const protocol::Request& request, Recording& recording) {
  const Cost cost = recording.cost();
  const bool writesResult = cost.globalStoreRequests != 0 || cost.globalAtomics != 0;
  if (writesResult || request.editedSource || request.sourceFile || !lesson::isLesson(request.target)) return;
  if (!lesson::openTarget(request.target, request.variant).exercise) return;

  recording.isOfBareStarter = true;
  recording.findings.clear();
  recording.results.clear();
}

}  // namespace

Runner::Runner(std::unique_ptr<protocol::Backend> backend, std::function<void()> wake, LiveRun& live)
    : live_(live), wake_(wake), queue_(std::move(backend), std::bind_front(&Runner::run, this), std::move(wake)) {}

std::optional<Runner::Result> Runner::run(Job& job, protocol::Backend& backend, const std::stop_token& stop) {
  if (!job.started) job.started = std::chrono::steady_clock::now();
  const auto isCancelled = [&] { return job.submitted < cancelsBefore_.load(); };
  const auto giveUp = [&] {
    if (job.console != nullptr && job.console->allowsHostCode) live_.pollStandardInput();
    const bool overtaken = queue_.hasWaitingJobs() && std::chrono::steady_clock::now() - *job.started > kPatience;
    return stop.stop_requested() || overtaken || isCancelled();
  };

  if (!kInBrowser && job.wantsPreview) {
    job.console->onPreview = [&](const std::string& preview) {
      setPreview(resultOf(job, protocol::decodePreview(preview)));
      wake_();
    };
  }

  std::optional<protocol::Outcome> outcome = backend.run(job.request, giveUp, job.console.get());
  setPreview(std::nullopt);
  if (!outcome && isCancelled()) outcome = {protocol::Failure{.message = "You cancelled the run."}};
  if (!outcome) return std::nullopt;
  return resultOf(job, std::move(*outcome));
}

Runner::Result Runner::resultOf(const Job& job, protocol::Outcome outcome) {
  Result result{.request = job.request, .headerPaths = std::move(outcome.headerPaths)};
  if (outcome.failure() != nullptr) {
    result.failure = *outcome.failure();
    return result;
  }

  // Building the replay takes time too, so it is done here and not on the window's thread.
  try {
    const auto recording = std::make_shared<Recording>(outcome.takeRecording());
    excuseBareStarter(job.request, *recording);
    if (!recording->launches.empty()) {
      result.replay =
          std::make_unique<replay::Replay>(recording, std::min(job.launch, size32(recording->launches) - 1));
    }
    result.recording = recording;
    if (outcome.plan) result.plan = std::move(*outcome.plan);
  } catch (const std::exception& error) {
    result.failure = protocol::Failure::of(error);
  }
  return result;
}

void Runner::setPreview(std::optional<Result> preview) {
  const std::scoped_lock lock(previewMutex_);
  preview_ = std::move(preview);
}

std::optional<Runner::Result> Runner::takePreview() {
  const std::scoped_lock lock(previewMutex_);
  return std::exchange(preview_, std::nullopt);
}

}  // namespace warpwalk::ui

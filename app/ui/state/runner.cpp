#include "ui/state/runner.hpp"

#include <chrono>
#include <utility>

#include "base/error.hpp"
#include "protocol/worker_client.hpp"

namespace warpwalk::ui {
namespace {

/// A run that nobody wants any more may finish if it is quick, since killing the worker loses its GPU context.
constexpr std::chrono::milliseconds kPatience{1500};

}  // namespace

Runner::Runner(std::function<void()> wake, LiveRun& live)
    : wake_(std::move(wake)), live_(live), thread_([this](const std::stop_token& stop) { serve(stop); }) {}

void Runner::submit(protocol::Request request, uint32_t launch, std::shared_ptr<Console> console) {
  const std::scoped_lock lock(mutex_);
  waiting_ = {std::move(request), launch, std::move(console)};
  changed_.notify_one();
}

std::optional<Runner::Outcome> Runner::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(outcome_, std::nullopt);
}

bool Runner::busy() const {
  const std::scoped_lock lock(mutex_);
  return running_ || waiting_ || outcome_;
}

void Runner::serve(const std::stop_token& stop) {
  protocol::WorkerClient worker;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return waiting_.has_value(); }) && !stop.stop_requested()) {
    const auto [request, launch, console] = *std::exchange(waiting_, std::nullopt);
    running_ = true;
    lock.unlock();

    const auto started = std::chrono::steady_clock::now();
    const auto giveUp = [&] {
      if (console != nullptr) live_.pollStandardInput();
      const std::scoped_lock look(mutex_);
      return stop.stop_requested() || (waiting_ && std::chrono::steady_clock::now() - started > kPatience);
    };
    Outcome outcome;
    outcome.request = request;
    try {
      if (auto recording = worker.run(request, giveUp, console.get())) {
        if (!worker.launchFileText().empty()) {
          outcome.launchFile = lesson::parseLaunchFile(worker.launchFileText(), "", "");
        }
        const auto shared = std::make_shared<Recording>(std::move(*recording));
        if (!shared->launches.empty()) {
          outcome.replay = std::make_unique<replay::Replay>(shared, std::min(launch, size32(shared->launches) - 1));
        }
        outcome.recording = shared;
      }
    } catch (const std::exception& error) {
      outcome.error = messageOf(error);
    }

    outcome.headerPaths = worker.headerPaths();
    lock.lock();
    running_ = false;
    if (outcome.recording != nullptr || !outcome.error.empty()) outcome_ = std::move(outcome);
    wake_();
  }
}

}  // namespace warpwalk::ui

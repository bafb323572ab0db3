#include "ui/state/precompiler.hpp"

#include "protocol/worker_client.hpp"
#include "ui/state/launch_controls.hpp"

namespace warpwalk::ui {
namespace {

constexpr int64_t kFarthestAhead = 32;

/// The nearest first.
std::deque<protocol::Request> neighboursOf(const Session& session) {
  std::deque<protocol::Request> requests;
  const bool templated = std::ranges::any_of(session.file().launches, [](const lesson::LaunchSpec& launch) {
    return launch.kernel.find('<') != std::string::npos;
  });
  // Text that is being edited would be out of date before the work was of any use.
  if (!templated || session.document.edited()) return requests;
  const std::vector<LaunchControl> controls = controlsOf(session);
  for (int64_t step = 1; step <= kFarthestAhead; step = step > 0 ? -step : 1 - step) {
    for (const LaunchControl& control : controls) {
      const int64_t value = Value::parse(Scalar::I64, control.values[0]).value_or(Value{}).integer() + step;
      if (!control.range || value < control.range->min || value > control.range->max) continue;
      requests.push_back(control.with(session.request(), 0, value));
    }
  }
  return requests;
}

}  // namespace

void Precompiler::follow(const Session& session) {
  if (session.running() || std::exchange(followed_, session.walk.recordings()) == session.walk.recordings()) return;
  const std::scoped_lock lock(mutex_);
  waiting_ = neighboursOf(session);
  changed_.notify_one();
}

bool Precompiler::busy() const {
  const std::scoped_lock lock(mutex_);
  return working_ || !waiting_.empty();
}

void Precompiler::serve(const std::stop_token& stop) {
  protocol::WorkerClient worker;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !waiting_.empty(); }) && !stop.stop_requested()) {
    const protocol::Request request = std::move(waiting_.front());
    waiting_.pop_front();
    working_ = true;
    lock.unlock();
    try {
      worker.prepare(request, [&] { return stop.stop_requested(); });
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the run reports it, if that value is ever asked for
    }
    lock.lock();
    working_ = false;
  }
}

}  // namespace warpwalk::ui

#include "ui/state/running/precompiler.hpp"

#include "ui/state/launch_controls.hpp"

namespace warpwalk::ui {
namespace {

/// Values up to this far from a slider's value are compiled.
constexpr int64_t kFarthestAhead = 32;

/// Returns a request for each value near that of each slider, the nearest values first.
std::deque<protocol::Request> neighboursOf(const Session& session) {
  const bool templated = std::ranges::any_of(session.target.file().launches, [](const lesson::LaunchSpec& launch) {
    return launch.kernel.find('<') != std::string::npos;
  });
  // Text that is being edited would be out of date before the work was of any use.
  if (!templated || session.document.edited()) return {};

  const std::vector<LaunchControl> controls = controlsOf(session);
  std::deque<protocol::Request> requests;
  for (int64_t distance = 1; distance <= kFarthestAhead; ++distance) {
    for (const int64_t offset : {distance, -distance}) {
      for (const LaunchControl& control : controls) {
        const int64_t value = Value::parse(Scalar::I64, control.values[0]).value_or(Value{}).integer() + offset;
        if (!control.range || value < control.range->min || value > control.range->max) continue;
        requests.push_back(control.with(session.target.request, 0, value));
      }
    }
  }
  return requests;
}

std::optional<std::monostate> compileAhead(const protocol::Request& request, protocol::Backend& backend,
                                           const std::stop_token& stop) {
  try {
    backend.prepare(request, protocol::giveUpOn(stop));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the run reports it, if that value is ever asked for
  }
  return std::nullopt;
}

}  // namespace

Precompiler::Precompiler(std::unique_ptr<protocol::Backend> backend)
    : queue_(std::move(backend), compileAhead, [] {}) {}

void Precompiler::follow(const Session& session) {
  if (session.runs.running() || followedRecording_ == session.walk.recordings()) return;
  followedRecording_ = session.walk.recordings();
  queue_.replaceJobs(neighboursOf(session));
}

}  // namespace warpwalk::ui

#include "ui/panels/shown_job.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "replay/captions.hpp"

namespace warpwalk::ui {
namespace {

void requireLaunchShown(const protocol::WindowJob& job, const Session& session, const Stage& stage) {
  const replay::Replay& replay = *session.walk.replay();
  stage.requireRenderable(job);

  // A finding chooses the launch and the step itself.
  if (job.finding != 0) return;
  if (job.launch != kNone && replay.launchIndex() != job.launch) {
    fail("there is no launch {}: the last is {}", job.launch, replay.launchIndex());
  }
  replay.requireShown(job.request.focus.repeat);
  if (job.step != kNone && job.step != session.walk.step()) {
    fail("there is no step {}: the last is {}", job.step, session.walk.step());
  }
  for (const std::string& name : job.hiddenArrays) {
    const auto hasThatName = [&](uint64_t range) { return replay.map().arrayInRange(range)->name == name; };
    if (std::ranges::none_of(replay.map().ranges(), hasThatName)) fail("--hide {}: the launch has no such array", name);
  }
  if (const auto names = replay::variableNames(replay); job.variable && std::ranges::count(names, *job.variable) == 0) {
    fail("there is no variable {}; there are {}", *job.variable, listed(names));
  }
}

/// Whether any flag needs a launch. Without one, a program that launched nothing is drawn as a whole.
bool asksForALaunch(const protocol::WindowJob& job) {
  return job.launch != 0 || job.step != kNone || job.thread || job.element ||
         (!isOfProgram(job.view) && job.view != lesson::ViewKind::Threads);
}

}  // namespace

void requireShown(const protocol::WindowJob& job, const Session& session, const Stage& stage) {
  if (!session.runs.showsProgram()) requireLaunchShown(job, session, stage);
  if (session.walk.replay() == nullptr && asksForALaunch(job)) fail("the program launched no kernel");
  const size_t stops = session.target.file().tour.size();
  if (job.stop > stops) fail("there is no stop {}: the tour has {}", job.stop, stops);
}

}  // namespace warpwalk::ui

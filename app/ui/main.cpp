// warpwalk-gui: started by `warpwalk` with a WindowJob as its argument, or by `warpwalk doctor` with a probe's name.
#include <unistd.h>

#include <chrono>
#include <utility>

#include "replay/narration.hpp"
#include "trace/error.hpp"
#include "trace/text.hpp"
#include "ui/graphics_host.hpp"
#include "ui/main_window.hpp"
#include "ui/saved_state.hpp"

namespace warpwalk::ui {
namespace {

using Clock = std::chrono::steady_clock;

/// ImGui spreads a burst of input over several frames, and settles a frame after each.
constexpr std::chrono::milliseconds kSettling{400};

void openWindow(engine::WindowJob job) {
  const bool light = job.light;
  const bool resumes = job.request.target.empty();
  if (const std::string device = job.request.device; resumes) {
    job = savedPlace();
    job.request.device = device;
  }
  noteOpened(job.request.target);
  GraphicsHost host(GraphicsHost::Kind::Window, kSmallestWindow);
  // Started from a desktop, it has /dev/null, which would end a program's input before the user could type any.
  const bool hasInput = isatty(STDIN_FILENO) != 0 || !std::filesystem::is_character_file("/dev/stdin");
  Session session(job, GraphicsHost::wake, {hasInput, resumes, true});
  MainWindow window(session, light);
  if (job.stop != 0) window.guide().goToStop(job.stop - 1);
  host.onFileDropped = [&](const std::string& path) { session.open(path); };
  engine::WindowJob saved;
  bool closing = false;
  for (auto previous = Clock::now(), awakeSince = previous; !closing;) {
    const bool idle = !window.animating() && Clock::now() - awakeSince > kSettling;
    if (idle && session.place() != saved) {
      saved = session.place();
      savePlace(saved);
    }
    GraphicsHost::takeInput(idle);
    if (host.takeCloseRequest()) session.leave([&] { closing = true; });
    const auto now = Clock::now();
    if (idle) previous = now;
    if (idle || window.animating() || MainWindow::inputPending()) awakeSince = now;
    window.drawFrame(host.pixels(), std::chrono::duration<float>(now - std::exchange(previous, now)).count());
    host.present(window.title());
  }
  savePlace(session.place());
}

/// The window shows what it can, but a picture must be the one that was asked for.
void requireShown(const engine::WindowJob& job, const Session& session) {
  const replay::Replay& replay = *session.replay();
  if (job.view == "orders" && session.isRecording()) {
    fail("--view orders runs the code again, which a recording cannot");
  }
  if (job.view == "configurations" && (session.isRecording() || session.isProgram())) {
    fail("--view configurations launches a kernel again, which {} cannot. {}",
         session.isRecording() ? "a recording" : "a whole program",
         session.isRecording() ? "Give its source" : "Name a kernel with --kernel");
  }
  if ((job.view == "ladder" && !session.file().ladder) || (job.view == "marks" && !session.file().exercise)) {
    fail("--view {} is for {}", job.view, job.view == "marks" ? "an exercise" : "a lesson with a ladder");
  }
  if (job.view == "compare" && job.pinned.empty()) fail("--view compare needs --pin FILE.warp");
  if (job.view == "executed" && replay.record().blockRuns.empty()) {
    fail("--view executed needs a launch that a GPU ran in one piece");
  }
  if (job.view == "occupancy" && session.isRecording() &&
      (!replay.record().onCard || (!job.card.empty() && job.card != replay.record().onCard->card.name))) {
    fail("a recording has the occupancy only for the card that it was made for: give its source");
  }
  if (job.finding != 0) return;
  if (job.launch != kNone && replay.launchIndex() != job.launch) {
    fail("there is no launch {}: the last is {}", job.launch, replay.launchIndex());
  }
  replay.requireShown(job.request.focus.repeat);
  if (job.step != kNone && job.step != session.walk.step()) {
    fail("there is no step {}: the last is {}", job.step, session.walk.step());
  }
  if (const auto names = replay::variableNames(replay);
      !job.variable.empty() && std::ranges::count(names, job.variable) == 0) {
    fail("there is no variable {}; there are {}", job.variable, listed(names));
  }
}

/// With no flags, a program that launched nothing is drawn as its list of calls.
bool asksForALaunch(const engine::WindowJob& job) {
  return job.launch != 0 || job.step != kNone || !job.thread.empty() || !job.element.empty() ||
         (job.view != "program" && job.view != "threads");
}

void renderPicture(const engine::WindowJob& job) {
  GraphicsHost host(GraphicsHost::Kind::Offscreen, {static_cast<float>(job.width), static_cast<float>(job.height)});
  Session session(job, [] {}, {.readsStandardInput = true});
  while (session.running()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    session.update(0);
  }
  if (!session.error().empty()) throw Error(session.error());
  if (job.view == "program" && !session.isProgram()) fail("--view program is for a whole program");
  if (!session.selectionError().empty()) throw Error(session.selectionError());
  if (!session.showsProgram()) {
    requireShown(job, session);
  } else if (session.replay() == nullptr && asksForALaunch(job)) {
    fail("the program launched no kernel");
  }
  MainWindow window(session, job.light);
  const size_t stops = session.file().tour.size();
  if (job.stop > stops) fail("there is no stop {}: the tour has {}", job.stop, stops);
  if (job.stop != 0) window.guide().goToStop(job.stop - 1);
  // Panels learn their sizes in one frame, and scroll in the next.
  for (int settled = 0; settled < 4; settled = window.unfinished() ? 0 : settled + 1) {
    window.drawFrame(host.pixels(), 1);
    if (session.explorer.busy()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  if (!window.guide().mistake().empty()) throw Error(window.guide().mistake());
  for (const std::string& error :
       {session.ordersError(), session.explorer.cardError(), session.explorer.sweepError()}) {
    if (!error.empty()) throw Error(error);
  }
  host.present("");
  host.savePng(job.output);
}

void start(std::string_view argument) {
  if (argument.starts_with("probe-")) {
    const GraphicsHost host(argument == "probe-window" ? GraphicsHost::Kind::Window : GraphicsHost::Kind::Offscreen,
                            {16, 16});
    return fmt::print("{}\n", GraphicsHost::rendererName());
  }
  const engine::WindowJob job = engine::windowJobFromJson(argument);
  job.output.empty() ? openWindow(job) : renderPicture(job);
}

}  // namespace
}  // namespace warpwalk::ui

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting an error fails too
  try {
    warpwalk::ui::start(argc > 1 ? argv[1] : "{}");
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "warpwalk: {}\n", error.what());
    return 2;
  }
}

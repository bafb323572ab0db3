// warpwalk-gui: started by `warpwalk` with a WindowJob as its argument, or by `warpwalk doctor` with a probe's name.
#include <unistd.h>

#include <chrono>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "desktop/exporter.hpp"
#include "desktop/graphics_host.hpp"
#include "desktop/render.hpp"
#include "protocol/worker_backend.hpp"
#include "ui/state/precompiler.hpp"
#include "ui/storage/saved_state.hpp"

namespace warpwalk::ui {
namespace {

using Clock = std::chrono::steady_clock;

/// ImGui spreads a burst of input over several frames, and settles a frame after each.
constexpr std::chrono::milliseconds kSettling{400};

void exportWithProgress(const ExportWish& wish, MainWindow& window, Session& session, ImGuiSurface& surface,
                        GraphicsHost& host) {
  const std::string words = "Exporting " + wish.path.filename().string();
  const auto showProgress = [&](float share) {
    GraphicsHost::takeInput(false);
    const bool goesOn = window.drawProgress(surface, host.pixels(), words, share);
    host.present(words + " - warpwalk");
    return goesOn;
  };

  try {
    const auto remark = exportTo(wish, kNone, window, session, {surface, GraphicsHost::capture, showProgress});
    if (remark) {
      window.dialogs().tell("Exported " + wish.path.filename().string(),
                            fmt::format("It is in {}. {}", wish.path.parent_path().string(), *remark));
    }
  } catch (const std::runtime_error& error) {
    window.dialogs().tell("It was not exported", capitalised(error.what()) + ".");
  }
}

void openWindow(protocol::WindowJob job) {
  Settings settings = savedSettings();
  if (job.theme) settings.light = job.theme == protocol::ThemeChoice::Light;
  const bool presents = job.presents;
  migrateSavedPlace();
  const bool resumes = job.request.target.empty();
  if (const protocol::Request given = job.request; resumes) {
    job = savedPlace();
    job.request.takeDeviceAndLimits(given);
  }
  noteOpened(job.request.target);
  ImGuiSurface surface;
  GraphicsHost host(surface, GraphicsHost::Kind::Window);
  // Started from a desktop, it has /dev/null, which would end a program's input before the user could type any.
  const bool hasInput = isatty(STDIN_FILENO) != 0 || !std::filesystem::is_character_file("/dev/stdin");
  Session session(job, protocol::makeWorkerBackend, GraphicsHost::wake, {hasInput, resumes, true});
  MainWindow window(session, settings);
  window.presenting = presents;
  if (job.stop != 0 && !session.player.playlist) window.guide().goToStop(job.stop - 1);
  Precompiler precompiler(protocol::makeWorkerBackend());
  std::string dropped;
  host.onFileDropped = [&](const std::string& path) { dropped = path; };
  protocol::WindowJob saved;
  size_t savedRevision = session.document.buffer.revision();
  bool closing = false;
  for (auto previous = Clock::now(), awakeSince = previous; !closing;) {
    const bool idle = !window.animating() && Clock::now() - awakeSince > kSettling;
    // A long run keeps the window awake, and the place of an edit must not wait for its end to be saved.
    const bool edited =
        std::exchange(savedRevision, session.document.buffer.revision()) != session.document.buffer.revision();
    if ((idle || edited) && session.place.toResume() != saved) {
      saved = session.place.toResume();
      savePlace(saved);
    }
    GraphicsHost::takeInput(idle);
    if (!dropped.empty()) session.open(std::exchange(dropped, ""));
    if (host.takeCloseRequest()) session.navigator.leave([&] { closing = true; });
    const auto now = Clock::now();
    if (idle) previous = now;
    if (idle || window.animating() || surface.inputPending()) awakeSince = now;
    window.drawFrame(surface, host.pixels(), std::chrono::duration<float>(now - std::exchange(previous, now)).count());
    precompiler.follow(session);
    host.present(window.title());
    host.setFullScreen(window.presenting);
    if (window.settings != settings) saveSettings(settings = window.settings);
    if (const auto wish = std::exchange(window.dialogs().exportWish, std::nullopt)) {
      exportWithProgress(*wish, window, session, surface, host);
      awakeSince = previous = Clock::now();
    }
  }
  savePlace(session.place.toResume());
}

void start(std::string_view argument) {
  if (argument.starts_with("probe-")) {
    const ImGuiSurface surface;
    const GraphicsHost host(surface,
                            argument == "probe-window" ? GraphicsHost::Kind::Window : GraphicsHost::Kind::Offscreen);
    return fmt::print("{}\n", GraphicsHost::rendererName());
  }
  const protocol::WindowJob job = protocol::windowJobFromJson(argument);
  job.output ? render(job) : openWindow(job);
}

}  // namespace
}  // namespace warpwalk::ui

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting an error fails too
  try {
    warpwalk::ui::start(argc > 1 ? argv[1] : "{}");
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "warpwalk: {}\n", warpwalk::messageOf(error));
    return 2;
  }
}

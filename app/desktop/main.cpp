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
#include "ui/state/running/precompiler.hpp"
#include "ui/storage/saved_state.hpp"

namespace warpwalk::ui {
namespace {

using Clock = std::chrono::steady_clock;

/// The window stays awake this long after input, since ImGui spreads a burst of it over several frames.
constexpr std::chrono::milliseconds kSettling{400};
constexpr double kSecondsBetweenProgressFrames = 0.25;

void exportWithProgress(const ExportRequest& wish, MainWindow& window, Session& session, ImGuiSurface& surface,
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
      window.dialogs().tell("Exported " + (wish.stops != 0 ? "the playlist" : wish.path.filename().string()),
                            fmt::format("It is in {}. {}", wish.path.parent_path().string(), *remark));
    }
  } catch (const std::runtime_error& error) {
    window.dialogs().tell("It was not exported", capitalised(error.what()) + ".");
  }
}

/// Takes input and draws frames until the user closes the window, and keeps the place and the settings saved.
class WindowLoop {
 public:
  WindowLoop(MainWindow& window, Session& session, ImGuiSurface& surface, GraphicsHost& host)
      : window_(window),
        session_(session),
        surface_(surface),
        host_(host),
        savedSettings_(window.settings),
        seenRevision_(session.document.buffer.revision()) {}

  void run() {
    host_.onFileDropped = [this](const std::string& path) { dropped_ = path; };
    while (!closing_) {
      const bool idle = !window_.animating() && Clock::now() - awakeSince_ > kSettling;
      savePlaceIfDue(idle);
      takeInput(idle);
      drawFrame(idle);
      actOnChoices();
    }
    savePlace(session_.place.toResume());
  }

 private:
  /// Saves before the window sleeps, and also after an edit, since a long run may keep the window awake.
  void savePlaceIfDue(bool idle) {
    const bool edited = seenRevision_ != session_.document.buffer.revision();
    seenRevision_ = session_.document.buffer.revision();
    if ((idle || edited) && session_.place.toResume() != savedPlace_) {
      savedPlace_ = session_.place.toResume();
      savePlace(savedPlace_);
    }
  }

  /// If the window is idle, this sleeps until something happens.
  void takeInput(bool idle) {
    // A run needs the cores more than its progress needs smooth drawing.
    if (!window_.onlyAwaitsRun() || Clock::now() - stirredAt_ < kSettling) {
      GraphicsHost::takeInput(idle);
      if (surface_.inputPending()) stirredAt_ = Clock::now();
    } else if (GraphicsHost::takeInputWithin(kSecondsBetweenProgressFrames)) {
      stirredAt_ = Clock::now();
    }
    if (!dropped_.empty()) window_.dialogs().openFile(std::exchange(dropped_, ""));
    if (host_.takeCloseRequest()) session_.navigator.leave([this] { closing_ = true; });
  }

  void drawFrame(bool wasIdle) {
    // The time spent asleep does not count for animations.
    const auto now = Clock::now();
    const float seconds = wasIdle ? 0 : std::chrono::duration<float>(now - previousFrame_).count();
    previousFrame_ = now;
    if (wasIdle || window_.animating() || surface_.inputPending()) awakeSince_ = now;

    window_.drawFrame(surface_, host_.pixels(), seconds);
    precompiler_.follow(session_);
    host_.present(window_.title());
  }

  /// Does what the user has chosen in the frame, as far as the MainWindow cannot do it itself.
  void actOnChoices() {
    host_.setFullScreen(window_.presenting);
    if (window_.settings != savedSettings_) {
      savedSettings_ = window_.settings;
      saveSettings(savedSettings_);
    }

    if (const auto wish = std::exchange(window_.dialogs().exportRequest, std::nullopt)) {
      exportWithProgress(*wish, window_, session_, surface_, host_);
      previousFrame_ = Clock::now();
      awakeSince_ = previousFrame_;
    }
  }

  MainWindow& window_;
  Session& session_;
  ImGuiSurface& surface_;
  GraphicsHost& host_;
  Precompiler precompiler_{protocol::makeWorkerBackend()};

  Settings savedSettings_;
  protocol::WindowJob savedPlace_;
  size_t seenRevision_;

  Clock::time_point previousFrame_ = Clock::now();
  Clock::time_point awakeSince_ = previousFrame_;
  Clock::time_point stirredAt_;  ///< When input last came.
  std::string dropped_;          ///< A file that was dropped on the window, and is still to be opened.
  bool closing_ = false;
};

void openWindow(protocol::WindowJob job) {
  Settings settings = savedSettings();
  if (job.theme) settings.light = job.theme == protocol::ThemeChoice::Light;
  const bool presents = job.presents;
  const bool pictureOnly = job.panes.pictureOnly;
  job.panes = settings.panes;

  // Without a target, the window goes back to where it was left.
  migrateSavedPlace();
  const bool resumes = job.request.target.empty();
  if (resumes) {
    const protocol::Request given = job.request;
    job = savedPlace();
    job.request.takeDeviceAndLimits(given);
  }
  if (pictureOnly) job.panes.pictureOnly = true;
  noteOpened(job.request.target);

  // Started from a desktop, the window has /dev/null, which would end a program's input before the user could type any.
  const bool hasInput = isatty(STDIN_FILENO) != 0 || !std::filesystem::is_character_file("/dev/stdin");

  ImGuiSurface surface;
  GraphicsHost host(surface, GraphicsHost::Kind::Window);
  Session session(job, protocol::makeWorkerBackend, GraphicsHost::wake,
                  {.readsStandardInput = hasInput, .resumes = resumes, .keepsWork = true, .previewsRuns = true});
  MainWindow window(session, settings);
  window.presenting = presents;
  if (job.stop != 0 && !session.player.playlist) window.guide().goToStop(job.stop - 1);

  WindowLoop(window, session, surface, host).run();
}

void start(std::string_view argument) {
  // A probe only finds out whether OpenGL works, and prints its renderer's name.
  if (argument.starts_with("probe-")) {
    ImGuiSurface surface;
    const GraphicsHost host(surface,
                            argument == "probe-window" ? GraphicsHost::Kind::Window : GraphicsHost::Kind::Offscreen);
    return fmt::print("{}\n", GraphicsHost::rendererName());
  }

  const protocol::WindowJob job = protocol::windowJobFromJson(argument);
  if (job.output) {
    render(job);
  } else {
    openWindow(job);
  }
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

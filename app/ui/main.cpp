// warpwalk-gui: started by `warpwalk` with a WindowJob as its argument, or by `warpwalk doctor` with a probe's name.
#include <chrono>
#include <utility>

#include "trace/error.hpp"
#include "trace/files.hpp"
#include "ui/graphics_host.hpp"
#include "ui/main_window.hpp"

namespace warpwalk::ui {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr const char* kFirstLesson = "first-launch";
/// ImGui spreads a burst of input over several frames, and settles a frame after each.
constexpr std::chrono::milliseconds kSettling{400};

fs::path placeFile() { return stateFolder() / "place.json"; }

/// A place that is damaged, or whose file has gone, must not stop the start.
engine::WindowJob savedPlace() {
  try {
    engine::WindowJob place = engine::windowJobFromJson(readFile(placeFile()));
    const std::string& target = place.request.target;
    if (lesson::isRecording(target) ? fs::exists(target)
                                    : fs::exists(lesson::openTarget(target, place.request.variant).source)) {
      return place;
    }
    return {.request = {kFirstLesson}};
  } catch (const std::exception&) {
    return {.request = {kFirstLesson}};
  }
}

/// The next start may be in another folder.
void savePlace(engine::WindowJob place) {
  engine::Request& request = place.request;
  if (fs::is_regular_file(request.target)) request.target = fs::absolute(request.target);
  for (std::string& folder : request.includeFolders) folder = fs::absolute(folder);
  for (auto& [name, value] : request.settings) {
    if (value.starts_with('@')) value = '@' + fs::absolute(value.substr(1)).string();
  }
  tryWriteFile(placeFile(), engine::toJson(place));
}

void openWindow(engine::WindowJob job) {
  const bool light = job.light;
  if (const std::string device = job.request.device; job.request.target.empty()) {
    job = savedPlace();
    job.request.device = device;
  }
  GraphicsHost host(GraphicsHost::Kind::Window, kSmallestWindow);
  Session session(job, GraphicsHost::wake);
  MainWindow window(session, light);
  host.onFileDropped = [&](const std::string& path) { session.open(path); };
  engine::WindowJob saved;
  for (auto previous = Clock::now(), awakeSince = previous; !host.closing();) {
    const bool idle = !window.animating() && Clock::now() - awakeSince > kSettling;
    if (idle && session.place() != saved) {
      saved = session.place();
      savePlace(saved);
    }
    GraphicsHost::takeInput(idle);
    const auto now = Clock::now();
    if (idle) previous = now;
    if (idle || window.animating() || MainWindow::inputPending()) awakeSince = now;
    window.drawFrame(host.pixels(), std::chrono::duration<float>(now - std::exchange(previous, now)).count());
    host.present(window.title());
  }
  savePlace(session.place());
}

void renderPicture(const engine::WindowJob& job) {
  GraphicsHost host(GraphicsHost::Kind::Offscreen, {static_cast<float>(job.width), static_cast<float>(job.height)});
  Session session(job, [] {});
  while (session.running()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    session.update(0);
  }
  if (!session.error().empty()) throw Error(session.error());
  if (session.replay()->launchIndex() != job.launch) {
    fail("there is no launch {}: the last is {}", job.launch, session.replay()->launchIndex());
  }
  if (job.step != kNone && job.step > session.playback.lastStep()) {
    fail("there is no step {}: the last is {}", job.step, session.playback.lastStep());
  }
  MainWindow window(session, job.light);
  // Panels learn their sizes in the first frame, and scroll in the second.
  for (int frame = 0; frame < 4; ++frame) window.drawFrame(host.pixels(), 0);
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

// Usage: window_bench cpu|gpu. Times the real interface and its worker, up to the draw lists that OpenGL would be
// given.
#include <fmt/format.h>

#include <random>

#include "base/files.hpp"
#include "desktop/imgui_surface.hpp"
#include "lesson/catalogue.hpp"
#include "protocol/worker_backend.hpp"
#include "ui/panels/main_window.hpp"
#include "ui/state/launch_controls.hpp"
#include "ui/state/precompiler.hpp"

namespace warpwalk::ui {
namespace {

using Clock = std::chrono::steady_clock;

double millisecondsFor(const std::function<void()>& action) {
  const auto start = Clock::now();
  action();
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// The median and the worst of several goes.
std::pair<double, double> timeOf(int goes, const std::function<void(int)>& action) {
  std::vector<double> times(goes);
  for (int go = 0; go < goes; ++go) times[go] = millisecondsFor([&] { action(go); });
  std::ranges::sort(times);
  return {times[times.size() / 2], times.back()};
}

void report(std::string_view what, std::pair<double, double> time) {
  fmt::print("{}: {:.1f} ms, at worst {:.1f} ms\n", what, time.first, time.second);
}

class Bench {
 public:
  explicit Bench(const protocol::Request& request)
      : session({.request = request}, protocol::makeWorkerBackend, [] {}, {}) {
    awaitPicture();
  }

  void frame() {
    window_.drawFrame(surface_, kSmallestWindow, 1.0F / 60);
    precompiler_.follow(session);
  }

  void awaitPicture() {
    while (session.runs.running()) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      session.update(0);
    }
    if (session.runs.failure.happened()) throw std::runtime_error(session.runs.failure.message());
    frame();
  }

  void settle() {
    while (window_.unfinished()) frame();
  }

  Session session;

 private:
  ImGuiSurface surface_;
  Precompiler precompiler_{protocol::makeWorkerBackend()};
  MainWindow window_{session, {.hintSeen = true}};
};

/// Each lesson's first slider goes to values that it has not had, after the lesson has been open for `pause`.
void benchSliders(DeviceKind device, std::chrono::seconds pause) {
  const ScratchFolder caches;
  for (const char* folder : {"XDG_CACHE_HOME", "CUDA_CACHE_PATH"}) setenv(folder, caches.path().c_str(), 1);
  Bench bench({.target = "first-launch", .device = device});
  std::vector<std::pair<double, std::string>> lessons;
  for (const lesson::Lesson& lesson : lesson::listLessons()) {
    bench.session.open(lesson.id);
    bench.awaitPicture();
    const std::vector<LaunchControl> controls = controlsOf(bench.session);
    const auto slider =
        std::ranges::find_if(controls, [](const LaunchControl& control) { return control.range.has_value(); });
    if (lesson.file.exercise || slider == controls.end()) continue;
    if (lesson.file.launches[0].kernel.find('<') != std::string::npos) std::this_thread::sleep_for(pause);
    const int64_t now = std::stoll(slider->values[0]);
    const int64_t way = now + 3 <= slider->range->max ? 1 : -1;
    lessons.emplace_back(
        timeOf(3,
               [&](int go) {
                 bench.session.runs.change(slider->with(bench.session.target.request, 0, now + way * (go + 1)));
                 bench.awaitPicture();
               })
            .first,
        lesson.id);
  }
  std::ranges::sort(lessons);
  report(fmt::format("slider to picture {} s after opening, over {} lessons", pause.count(), lessons.size()),
         {lessons[lessons.size() / 2].first, lessons.back().first});
  for (const auto& [time, id] : lessons) {
    if (time > 50) fmt::print("  {}: {:.0f} ms\n", id, time);
  }
}

void benchEdits(DeviceKind device) {
  Bench bench({.target = "tiled-matmul", .device = device});
  report("edit to picture, with the pause for typing", timeOf(5, [&](int go) {
           bench.session.document.buffer.insert(fmt::format("__device__ int unused{};\n", go));
           for (auto before = Clock::now(); bench.session.runs.running();
                std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
             const auto now = Clock::now();
             bench.session.update(std::chrono::duration<float>(now - std::exchange(before, now)).count());
           }
           bench.frame();
         }));
}

void benchLargeRecordings(DeviceKind device) {
  Bench bench({.target = "stride-loop", .device = device, .grid = "16", .block = "256", .settings = {{"n", "500000"}}});
  bench.settle();
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): every run should seek the same steps
  Playback& playback = bench.session.walk.playback;
  report("seek among a million accesses", timeOf(41, [&](int) {
           playback.seek(static_cast<uint32_t>(random() % playback.lastStep()));
           bench.frame();
         }));
  playback.seek(playback.lastStep() / 2);
  bench.frame();
  bench.settle();
  report("a frame with a million cells", timeOf(41, [&](int) { bench.frame(); }));
}

}  // namespace
}  // namespace warpwalk::ui

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): an error should end it
  using namespace warpwalk;
  const ScratchFolder scratch;
  for (const char* folder : {"XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"}) {
    setenv(folder, scratch.path().c_str(), 1);
  }
  const DeviceKind device = deviceNamed(argc > 1 ? argv[1] : "cpu").value_or(DeviceKind::Cpu);
  ui::report("a new worker to first picture",
             ui::timeOf(3, [&](int) { ui::Bench({.target = "first-launch", .device = device}); }));
  ui::benchEdits(device);
  ui::benchLargeRecordings(device);
  for (const int seconds : {0, 5}) ui::benchSliders(device, std::chrono::seconds(seconds));
}

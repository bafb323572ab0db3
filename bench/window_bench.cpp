// Usage: window_bench cpu|gpu. Times the real interface and its worker, up to the draw lists that OpenGL would be
// given.
#include <fmt/format.h>

#include <map>
#include <random>

#include "base/files.hpp"
#include "desktop/imgui_surface.hpp"
#include "lesson/catalogue.hpp"
#include "protocol/worker_backend.hpp"
#include "ui/panels/main_window.hpp"
#include "ui/state/launch_controls.hpp"
#include "ui/state/running/precompiler.hpp"

namespace warpwalk::ui {
namespace {

using Clock = std::chrono::steady_clock;

double millisecondsFor(const std::function<void()>& action) {
  const auto start = Clock::now();
  action();
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

struct Milliseconds {
  double median = 0;
  double worst = 0;
};

Milliseconds summaryOf(std::vector<double> times) {
  std::ranges::sort(times);
  return {times[times.size() / 2], times.back()};
}

/// Times `action` that many times, and passes it the number of the repetition.
Milliseconds timeOf(int repetitions, const std::function<void(int)>& action) {
  std::vector<double> times(repetitions);
  for (int repetition = 0; repetition < repetitions; ++repetition) {
    times[repetition] = millisecondsFor([&] { action(repetition); });
  }
  return summaryOf(std::move(times));
}

void report(std::string_view what, Milliseconds time) {
  fmt::print("{}: {:.1f} ms, at worst {:.1f} ms\n", what, time.median, time.worst);
}

/// A window without a display, on a real worker.
class Bench {
 public:
  explicit Bench(const protocol::Request& request)
      : session({.request = request}, protocol::makeWorkerBackend, [] {}, {.previewsRuns = true}) {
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

  /// Waits only for the first picture of the run, which on a GPU may be the CPU's.
  void awaitFirstPicture() {
    const uint64_t before = session.walk.recordings();
    while (session.runs.running() && session.walk.recordings() == before) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      session.update(0);
    }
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

/// Moves the slider by one, three times, so that each run is with a value that no cache has seen.
Milliseconds timeSlider(Bench& bench, const LaunchControl& slider) {
  constexpr int kMoves = 3;
  const int64_t start = std::stoll(slider.values[0]);
  const int64_t direction = start + kMoves <= slider.range->max ? 1 : -1;
  std::vector<double> times;
  for (int move = 1; move <= kMoves; ++move) {
    times.push_back(millisecondsFor([&] {
      bench.session.runs.change(slider.with(bench.session.target.request, 0, start + direction * move));
      bench.awaitFirstPicture();
    }));
    bench.awaitPicture();
  }
  return summaryOf(std::move(times));
}

/// Times each lesson's first slider. A lesson with a template is left open for `pause` first, so that it can
/// precompile.
void benchSliders(DeviceKind device, std::chrono::seconds pause) {
  constexpr double kSlowMilliseconds = 50;
  const ScratchFolder caches;
  for (const char* folder : {"XDG_CACHE_HOME", "CUDA_CACHE_PATH"}) setenv(folder, caches.path().c_str(), 1);
  Bench bench({.target = "first-launch", .device = device});

  std::vector<double> medians;
  std::multimap<double, std::string> slowLessons;
  for (const lesson::Lesson& lesson : lesson::listLessons()) {
    bench.session.open(lesson.id);
    bench.awaitPicture();
    const std::vector<LaunchControl> controls = controlsOf(bench.session);
    const auto slider =
        std::ranges::find_if(controls, [](const LaunchControl& control) { return control.range.has_value(); });
    if (lesson.file.exercise || slider == controls.end()) continue;

    if (lesson.file.launches[0].kernel.find('<') != std::string::npos) std::this_thread::sleep_for(pause);
    medians.push_back(timeSlider(bench, *slider).median);
    if (medians.back() > kSlowMilliseconds) slowLessons.emplace(medians.back(), lesson.id);
  }

  report(fmt::format("slider to picture {} s after opening, over {} lessons", pause.count(), medians.size()),
         summaryOf(medians));
  for (const auto& [time, id] : slowLessons) fmt::print("  {}: {:.0f} ms\n", id, time);
}

void benchEdits(DeviceKind device) {
  Bench bench({.target = "tiled-matmul", .device = device});
  const auto editAndWait = [&](int edit) {
    bench.session.document.buffer.insert(fmt::format("__device__ int unused{};\n", edit));

    // The session is told the real time, since it waits for a pause in the typing.
    auto previous = Clock::now();
    while (bench.session.runs.running()) {
      const auto now = Clock::now();
      bench.session.update(std::chrono::duration<float>(now - previous).count());
      previous = now;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    bench.frame();
  };
  report("edit to picture, with the pause for typing", timeOf(5, editAndWait));
}

void benchLargeRecordings(DeviceKind device) {
  Bench bench({.target = "stride-loop", .device = device, .grid = "16", .block = "256", .settings = {{"n", "500000"}}});
  for (const Distance distance : {Distance::Block, Distance::Launch}) {
    bench.session.walk.chosenDistance = distance;
    bench.frame();
    bench.settle();

    std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): every run should seek the same steps
    Playback& playback = bench.session.walk.playback;
    const auto seekAndDraw = [&](int) {
      playback.seek(static_cast<uint32_t>(random() % playback.lastStep()));
      bench.frame();
    };
    report(fmt::format("seek among a million accesses, --focus {}", nameOf(distance)), timeOf(41, seekAndDraw));

    playback.seek(playback.lastStep() / 2);
    bench.frame();
    bench.settle();
    report(fmt::format("a frame among a million cells, --focus {}", nameOf(distance)),
           timeOf(41, [&](int) { bench.frame(); }));
  }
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

#include "engine/sweep_work.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "engine/optimised.hpp"
#include "engine/preparation.hpp"
#include "inference/problem_size.hpp"
#include "lesson/catalogue.hpp"

namespace warpwalk::engine {
namespace {

/// More than any one block can hold, and still quick to check.
constexpr uint64_t kMiddleElements = 4096;
/// Well beyond any cache.
constexpr double kMostTimedBytes = 256 << 20;
constexpr double kLongEnoughMilliseconds = 40;
constexpr uint32_t kTimedRuns = 31;
constexpr uint8_t kUnwritten = 0xa5;

protocol::Request withSizes(protocol::Request request, const protocol::Sizes& sizes) {
  for (const auto& [name, value] : sizes) request.settings[name] = value;
  return request;
}

void plan(protocol::Sweep& sweep, Engine& engine) {
  protocol::Request& request = sweep.request;
  if (lesson::isRecording(request.target)) {
    fail("a sweep runs the code again, which a recording cannot: give its source");
  }
  if (engine.isWholeProgram(request)) {
    fail("a whole program makes its own launches. To sweep one of its kernels, name it with --kernel");
  }
  sweep.gpu = engine.takesGpu(request) ? engine.devices().gpu()->card().name : "";
  // An unknown card is no single point's fault.
  static_cast<void>(engine.cardFor(request));
  lesson::LaunchFile file;
  const Recording recording = prepareRun(engine.compiler(), request, file).recording;
  if (sweep.launch >= recording.launches.size()) {
    fail("there is no launch {}: the last is {}", sweep.launch, recording.launches.size() - 1);
  }
  sweep.kernel = recording.launches[sweep.launch].launch.program.name;
  for (const auto& [name, value] : sweep.timedSizes) {
    if (std::ranges::count(recording.settings, name, &Setting::name) == 0) {
      fail("{} has no parameter named '{}'", sweep.kernel, name);
    }
  }

  const inference::ProblemSize size(file, recording);
  std::vector<std::string> guessed;
  for (const std::string& name : size.parameters()) {
    if (recording.isGuessed(name)) guessed.push_back(name);
    if (sweep.timedSizes.empty() && (sweep.growsGivenSizes || !request.settings.contains(name))) {
      sweep.growable.push_back(name);
    }
  }
  // A guess follows the block, and all the points must do the same work.
  const protocol::Sizes raised = size.reaching(kMiddleElements, guessed);
  for (const auto& [name, value] : recording.settings) {
    const std::string text = raised.contains(name) ? raised.at(name) : value.text();
    if (recording.isGuessed(name)) request.settings[name] = text;
    if (isInteger(value.type)) sweep.checkedSizes[name] = text;
  }
  sweep.stage = protocol::Sweep::Stage::Checking;
}

void check(const protocol::Sweep& sweep, protocol::SweepPoint& point, Engine& engine) {
  protocol::Request request = sweep.requestFor(point);
  if (!request.card) request.card = engine.usualCard(request);
  point.describe(engine.run(request, Engine::Keep::Traffic), sweep.launch);
}

bool hasUnwrittenStretch(const Bytes& bytes) { return !std::ranges::search_n(bytes, 16, kUnwritten).empty(); }

void addQuartiles(std::vector<double> times, protocol::Timing& timing) {
  std::ranges::sort(times);
  const size_t last = times.size() - 1;
  timing.low += times[last / 4];
  timing.median += (times[last / 2] + times[times.size() / 2]) / 2;
  timing.high += times[last - last / 4];
}

protocol::Timing measure(const protocol::Sweep& sweep, const protocol::SweepPoint& point, const protocol::Sizes& sizes,
                         uint32_t runs, Engine& engine) {
  Gpu& gpu = *engine.devices().gpu();
  lesson::LaunchFile file;
  auto [build, recording] = prepareRun(engine.compiler(), withSizes(sweep.requestFor(point), sizes), file);
  MemoryImage& memory = recording.kernels().memory[0];
  for (uint32_t earlier = 0; earlier < sweep.launch; ++earlier) {
    gpu.runPlain(plainKernelOf(engine.compiler(), gpu, build, recording, earlier), memory, {});
  }

  protocol::Timing timing{.grid = recording.launches[sweep.launch].launch.grid};
  Repeats repeats{runs};
  std::vector<size_t> outputs;
  for (size_t i = 0; i < memory.size(); ++i) {
    const auto [read, written] = point.traffic.at(i);
    timing.bytes += (read + written) * static_cast<double>(memory[i].bytes.size());
    repeats.restored.push_back(read > 0 && written > 0);
    // Nothing checks a launch of this size, but one that covers too little is easy to see, and would look fast.
    if (read == 0 && written == 1) std::ranges::fill(memory[outputs.emplace_back(i)].bytes, kUnwritten);
  }
  std::vector<double> times =
      gpu.runPlain(plainKernelOf(engine.compiler(), gpu, build, recording, sweep.launch), memory, repeats);
  for (const size_t i : outputs) {
    if (hasUnwrittenStretch(memory[i].bytes)) {
      fail("with {}, it leaves part of {} unwritten", protocol::sizesText(sizes), recording.kernels().buffers[i].name);
    }
  }
  timing.runs = size32(times);
  addQuartiles(std::move(times), timing);
  for (uint32_t later = sweep.launch + 1; later < recording.launches.size() && !point.variant.empty(); ++later) {
    addQuartiles(gpu.runPlain(plainKernelOf(engine.compiler(), gpu, build, recording, later), memory, {runs}), timing);
  }
  return timing;
}

/// A launch that is right for twenty elements may not be for more. Checks it with more of them than it has threads.
void checkLarger(const protocol::Sweep& sweep, protocol::SweepPoint& point, Engine& engine) {
  const protocol::Request request = sweep.requestFor(point);
  lesson::LaunchFile file;
  std::vector<std::string> names = sweep.growable;
  for (const auto& [name, value] : sweep.timedSizes) names.push_back(name);
  if (names.empty()) return;
  const Recording small = prepareRun(engine.compiler(), request, file).recording;
  const std::vector<std::string> sizing = inference::ProblemSize(file, small).parameters();
  std::erase_if(names, [&](const std::string& name) { return std::ranges::count(sizing, name) == 0; });
  const protocol::Sizes sizes =
      inference::ProblemSize(file, small).reaching(std::max(kMiddleElements, 2 * point.threads()), names);
  const Recording larger = engine.run(withSizes(request, sizes), Engine::Keep::Traffic);
  if (const Finding* error = larger.firstError()) {
    fail("with {}, it has a mistake. {}", protocol::sizesText(sizes), error->message());
  }
  point.traffic = larger.launches[sweep.launch].traffic;
}

/// Raises the sizes until the buffers are large or the first launch, which mostly is the slowest, takes long.
void grow(protocol::Sweep& sweep, protocol::SweepPoint& point, Engine& engine) {
  if (!sweep.growable.empty()) {
    checkLarger(sweep, point, engine);
    lesson::LaunchFile file;
    const Recording small = prepareRun(engine.compiler(), sweep.requestFor(point), file).recording;
    const inference::ProblemSize size(file, small);
    for (uint64_t elements = 16 * kMiddleElements; elements <= INT32_MAX; elements *= elements < (1U << 24) ? 4 : 2) {
      const protocol::Sizes sizes = size.reaching(elements, sweep.growable);
      if (sizes == sweep.timedSizes) continue;
      if (sizes.empty() || size.bytesAt(sizes) > kMostTimedBytes) break;
      sweep.timedSizes = sizes;
      if (elements >= 1U << 24 && 2 * size.bytesAt(sizes) > kMostTimedBytes) break;
      if (measure(sweep, point, sizes, 1, engine).median > kLongEnoughMilliseconds) break;
    }
  }
  sweep.stage = protocol::Sweep::Stage::Timing;
}

}  // namespace

void doNextPiece(protocol::Sweep& sweep, Engine& engine) {
  protocol::SweepPoint* point = sweep.nextPoint();
  if (sweep.isTiming() && engine.devices().gpu() == nullptr) fail("{}", engine.devices().whyNoGpu());
  switch (sweep.stage) {
    case protocol::Sweep::Stage::Planning: plan(sweep, engine); break;
    case protocol::Sweep::Stage::Checking: check(sweep, *point, engine); break;
    case protocol::Sweep::Stage::Growing: grow(sweep, *point, engine); break;
    case protocol::Sweep::Stage::Timing:
      checkLarger(sweep, *point, engine);
      point->timing = measure(sweep, *point, sweep.timedSizes, kTimedRuns, engine);
      break;
    case protocol::Sweep::Stage::Done: break;
  }
  sweep.settle();
}

}  // namespace warpwalk::engine

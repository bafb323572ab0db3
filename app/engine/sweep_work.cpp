#include "engine/sweep_work.hpp"

#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"
#include "engine/following.hpp"
#include "engine/optimised.hpp"
#include "engine/preparation.hpp"
#include "inference/problem_size.hpp"
#include "lesson/catalogue.hpp"
#include "setup/setup.hpp"

namespace warpwalk::engine {
namespace {

using protocol::Request;
using protocol::Sizes;
using protocol::Sweep;
using protocol::SweepPoint;
using protocol::Timing;

/// Guessed sizes are raised to this many elements, which is more than one block has threads and still quick to check.
constexpr uint64_t kCheckedElements = 4096;
/// A kernel that takes so many steps on so few elements is not checked with more.
constexpr uint64_t kFirstCheckedElements = 256;
constexpr uint64_t kLaneStepsOfHeavyKernel = 512 * kFirstCheckedElements;
/// Buffers grow for timing up to this size, which is well beyond any cache.
constexpr uint64_t kMostTimedBytes = 256 * kMiB;
/// Sizes stop growing once a launch takes this long.
constexpr double kLongEnoughMilliseconds = 40;
constexpr uint32_t kTimedRuns = 31;

/// Outputs are filled with this byte before timing, to show what the kernel did not write.
constexpr uint8_t kUnwrittenByte = 0xa5;
/// This many such bytes in a row are not a result that only looks like them.
constexpr int kUnwrittenStretch = 16;

Request withSizes(Request request, const Sizes& sizes) {
  for (const auto& [name, value] : sizes) request.settings[name] = value;
  return request;
}

/// Returns a request's launches and buffers, without the buffers' contents.
Recording outlineOf(Request request, lesson::LaunchFile& file, Engine& engine) {
  request.leavesBuffersEmpty = true;
  return prepareRun(engine.compiler(), request, file).recording;
}

// Planning.

/// Settles the sizes that every point is checked with, and which of them may grow for timing.
void chooseCheckedSizes(Sweep& sweep, const lesson::LaunchFile& file, const Recording& recording) {
  const inference::ProblemSize problem(file, recording);
  std::vector<std::string> guessed;
  for (const std::string& name : problem.parameters()) {
    if (name == sweep.varied) continue;
    if (recording.isGuessed(name)) guessed.push_back(name);
    const bool mayGrow = sweep.growsGivenSizes || !sweep.request.settings.contains(name);
    if (mayGrow && sweep.timedSizes.empty()) sweep.growable.push_back(name);
  }

  // A guessed size depends on the block, but all points must do the same work. So the guesses go into the request.
  const Sizes raised = problem.reaching(kCheckedElements, guessed);
  for (const auto& [name, value] : recording.settings) {
    if (name == sweep.varied) continue;
    const std::string text = raised.contains(name) ? raised.at(name) : value.text();
    if (recording.isGuessed(name)) sweep.request.settings[name] = text;
    if (isInteger(value.type)) sweep.checkedSizes[name] = text;
  }
}

/// Refuses a sweep of which no point could run, and fills in what all its points share.
void planSweep(Sweep& sweep, Engine& engine) {
  const Request& request = sweep.request;
  if (lesson::isRecording(request.target)) {
    fail("a sweep runs the code again, which a recording cannot: give its source");
  }
  if (engine.isWholeProgram(request)) {
    fail("a whole program makes its own launches. To sweep one of its kernels, name it with --kernel");
  }
  sweep.gpu = engine.takesGpu(request) ? engine.devices().gpu()->card().name : "";
  // This throws for an unknown card, which is no single point's fault.
  static_cast<void>(engine.cardFor(request));

  lesson::LaunchFile file;
  const Recording recording = outlineOf(request, file, engine);
  if (sweep.launch >= recording.launches.size()) {
    fail("there is no launch {}: the last is {}", sweep.launch, recording.launches.size() - 1);
  }
  sweep.kernel = recording.launches[sweep.launch].launch.program.name;
  for (const auto& [name, value] : sweep.timedSizes) {
    if (std::ranges::count(recording.settings, name, &Setting::name) == 0) {
      fail("{} has no parameter named '{}'", sweep.kernel, name);
    }
  }

  if (!sweep.varied.empty()) sweep.following = launchFollowing(sweep.varied, sweep.launch, file, recording);
  chooseCheckedSizes(sweep, file, recording);
  sweep.stage = Sweep::Stage::Checking;
}

// Checking.

void checkPoint(const Sweep& sweep, SweepPoint& point, Engine& engine) {
  Request request = sweep.requestFor(point);
  request.wantsOccupancy = true;
  point.describe(engine.run(request, Engine::Keep::Traffic), sweep.launch);
}

/// Checks a point again with more elements than it has threads, since a launch that is right for twenty elements may
/// be wrong for more. Takes the point's traffic from that run. Throws an Error if the run has a mistake.
void checkLarger(const Sweep& sweep, SweepPoint& point, Engine& engine) {
  std::vector<std::string> growing = sweep.growable;
  for (const auto& [name, value] : sweep.timedSizes) growing.push_back(name);
  if (growing.empty()) return;

  // A ladder's author has chosen the sizes for its rungs, unless the learner has edited one.
  const Request request = sweep.requestFor(point);
  if (!point.variant.empty() && !request.editedSource) return;

  // Of the parameters that timing changes, raise only those that size the data.
  lesson::LaunchFile file;
  const Recording small = outlineOf(request, file, engine);
  const inference::ProblemSize problem(file, small);
  const std::vector<std::string> sizeParameters = problem.parameters();
  std::erase_if(growing, [&](const std::string& name) { return std::ranges::count(sizeParameters, name) == 0; });

  // A kernel that pairs every element with every other would take minutes at the usual size, so it stops at the first.
  Sizes sizes = problem.reaching(std::max(kFirstCheckedElements, 2 * point.threads()), growing);
  const Sizes usual = problem.reaching(std::max(kCheckedElements, 2 * point.threads()), growing);
  Recording larger = engine.run(withSizes(request, sizes), Engine::Keep::Traffic);
  if (sizes != usual && larger.cost().laneSteps < kLaneStepsOfHeavyKernel) {
    sizes = usual;
    larger = engine.run(withSizes(request, sizes), Engine::Keep::Traffic);
  }
  if (const Finding* error = larger.firstObstacle()) {
    fail("with {}, it {}. {}", protocol::sizesText(sizes), error->isError() ? "has a mistake" : "could not be checked",
         error->message());
  }
  point.traffic = larger.launches[sweep.launch].traffic;
}

// Estimating.

/// Gives a point its estimate with these sizes. That of a ladder's rung includes its later launches.
void estimatePoint(const Sweep& sweep, SweepPoint& point, const Sizes& sizes, Engine& engine) {
  const Recording recording = engine.estimate(withSizes(sweep.requestFor(point), sizes));
  const auto launches =
      std::span(recording.launches).subspan(sweep.launch, point.variant.empty() ? 1 : std::dynamic_extent);
  point.onCard = launches[0].onCard;
  const auto lacking = std::ranges::find_if(launches, [](const LaunchRecord& record) { return !record.estimate; });
  if (lacking != launches.end()) {
    point.whyUnestimated = lacking->whyUnestimated;
    return;
  }

  point.estimate = launches[0].estimate;
  point.estimatedGrid = launches[0].launch.grid;
  for (const LaunchRecord& later : launches.subspan(1)) point.estimate->add(*later.estimate);

  const std::vector<Array>& buffers = recording.kernels().buffers;
  const auto largest = static_cast<size_t>(std::ranges::max_element(buffers, {}, &Array::bytes) - buffers.begin());
  if (largest < point.traffic.size() && point.variant.empty()) {
    const auto [read, written] = point.traffic[largest];
    point.coveredBytes = std::max(read, written) * static_cast<double>(buffers[largest].bytes);
  }
}

/// Checks a correct point at a larger size, and then estimates it. One that goes wrong there still gets its estimate.
void checkAndEstimate(const Sweep& sweep, SweepPoint& point, Engine& engine) {
  try {
    if (point.awaitsTime()) checkLarger(sweep, point, engine);
  } catch (const Error& error) {
    point.whyUntimed = error.what();
  }
  estimatePoint(sweep, point, sweep.timedSizes, engine);
}

// Timing.

/// Adds the median and the quartiles of one launch's times to those that the timing has so far.
void addQuartiles(std::vector<double> times, Timing& timing) {
  std::ranges::sort(times);
  const size_t last = times.size() - 1;
  timing.low += times[last / 4];
  timing.median += (times[last / 2] + times[times.size() / 2]) / 2;
  timing.high += times[last - last / 4];
}

/// Whether the kernel writes all of a buffer, and reads none of it.
bool isPureOutput(const Traffic& traffic) { return traffic.read == 0 && traffic.written == 1; }

bool hasUnwrittenStretch(const Bytes& bytes) {
  return !std::ranges::search_n(bytes, kUnwrittenStretch, kUnwrittenByte).empty();
}

/// Times a point's optimised kernel.
Timing measure(const Sweep& sweep, const SweepPoint& point, Engine& engine) {
  const Sizes& sizes = sweep.timedSizes;
  Gpu& gpu = *engine.devices().gpu();
  lesson::LaunchFile file;
  Prepared prepared = prepareRun(engine.compiler(), withSizes(sweep.requestFor(point), sizes), file);
  Recording& recording = prepared.recording;
  MemoryImage& memory = recording.kernels().memory[0];
  const auto runLaunch = [&](uint32_t launch, const Repeats& howOften) {
    return gpu.runPlain(plainKernelOf(engine.compiler(), gpu, prepared.build, recording, launch), memory, howOften);
  };

  // The earlier launches make the timed one's input.
  for (uint32_t earlier = 0; earlier < sweep.launch; ++earlier) runLaunch(earlier, {});

  // The checked run's traffic says how many bytes move, and which buffers each run must get back as they were.
  Timing timing{.grid = recording.launches[sweep.launch].launch.grid};
  Repeats repeats{kTimedRuns};
  for (size_t i = 0; i < memory.size(); ++i) {
    const Traffic& traffic = point.traffic.at(i);
    timing.bytes += (traffic.read + traffic.written) * static_cast<double>(memory[i].bytes.size());
    repeats.restored.push_back(traffic.read > 0 && traffic.written > 0);
    if (isPureOutput(traffic)) std::ranges::fill(memory[i].bytes, kUnwrittenByte);
  }
  std::vector<double> times = runLaunch(sweep.launch, repeats);
  timing.runs = size32(times);
  addQuartiles(std::move(times), timing);

  // Nothing checks a launch of this size. But one that covers too little would look fast, and that is easy to see.
  for (size_t i = 0; i < memory.size(); ++i) {
    if (isPureOutput(point.traffic[i]) && hasUnwrittenStretch(memory[i].bytes)) {
      fail("with {}, it leaves part of {} unwritten", protocol::sizesText(sizes), recording.kernels().buffers[i].name);
    }
  }

  // The time of a ladder's rung includes its later launches.
  if (!point.variant.empty()) {
    for (uint32_t later = sweep.launch + 1; later < recording.launches.size(); ++later) {
      addQuartiles(runLaunch(later, {kTimedRuns}), timing);
    }
  }
  return timing;
}

/// Raises the timed sizes until the buffers are large, or until `point` is estimated to take long. That is the first
/// correct point, which is usually the slowest.
void growTimedSizes(Sweep& sweep, const SweepPoint& point, Engine& engine) {
  constexpr uint64_t kFirstElements = 16 * kCheckedElements;
  // The number of elements quadruples up to here, and then doubles.
  constexpr uint64_t kDoublingFrom = 1 << 24;

  lesson::LaunchFile file;
  const Recording small = outlineOf(sweep.requestFor(point), file, engine);
  const inference::ProblemSize problem(file, small);
  const auto mostBytes = static_cast<double>(std::min(kMostTimedBytes, setup::mostBufferBytes(sweep.request.limits)));

  for (uint64_t elements = kFirstElements; elements <= INT32_MAX; elements *= elements < kDoublingFrom ? 4 : 2) {
    const Sizes sizes = problem.reaching(elements, sweep.growable);
    if (sizes == sweep.timedSizes) continue;
    if (sizes.empty() || problem.bytesAt(sizes) > mostBytes) break;
    sweep.timedSizes = sizes;

    // If the next step would be too large anyway, this one need not be estimated.
    if (elements >= kDoublingFrom && 2 * problem.bytesAt(sizes) > mostBytes) break;
    SweepPoint tried = point;
    estimatePoint(sweep, tried, sizes, engine);
    if (!tried.estimate || tried.estimate->milliseconds > kLongEnoughMilliseconds) break;
  }
}

}  // namespace

void doNextPiece(Sweep& sweep, Engine& engine) {
  if (sweep.stage == Sweep::Stage::Timing && engine.devices().gpu() == nullptr) fail("{}", engine.devices().whyNoGpu());

  SweepPoint* point = sweep.nextPoint();
  switch (sweep.stage) {
    case Sweep::Stage::Planning: planSweep(sweep, engine); break;
    case Sweep::Stage::Checking: checkPoint(sweep, *point, engine); break;
    case Sweep::Stage::Growing:
      if (!sweep.growable.empty()) growTimedSizes(sweep, *point, engine);
      sweep.stage = Sweep::Stage::Estimating;
      break;
    case Sweep::Stage::Estimating: checkAndEstimate(sweep, *point, engine); break;
    case Sweep::Stage::Timing: point->timing = measure(sweep, *point, engine); break;
    case Sweep::Stage::Done: break;
  }
  sweep.settle();
  if (sweep.stage != Sweep::Stage::Estimating) engine.forgetBuffers();
}

}  // namespace warpwalk::engine

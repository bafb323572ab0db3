#include "engine/engine.hpp"

#include <algorithm>

#include "analysis/launch_analysis.hpp"
#include "analysis/results.hpp"
#include "engine/guesses.hpp"
#include "engine/host_launch.hpp"
#include "engine/infer.hpp"
#include "engine/instances.hpp"
#include "engine/serial.hpp"
#include "engine/setup.hpp"
#include "engine/user_choices.hpp"
#include "engine/whole_program.hpp"
#include "gpu/gpu_device.hpp"
#include "lesson/catalogue.hpp"
#include "trace/error.hpp"
#include "trace/files.hpp"
#include "trace/recording_file.hpp"

namespace warpwalk::engine {
namespace {

/// For each launch: about two million accesses by single threads.
constexpr uint64_t kKeptBytes = uint64_t{32} << 20;

uint64_t eventBytesFor(Engine::Keep keep) {
  return keep == Engine::Keep::Findings ? 0 : kKeptBytes * (keep == Engine::Keep::Events ? 1 : 8);
}

Recording openRecording(const Request& request) {
  if (request != Request{.target = request.target, .device = request.device, .focus = request.focus}) {
    fail("{} is a finished recording, so options that change the launch do not apply", request.target);
  }
  return loadRecording(request.target);
}

Recording prepare(lesson::LaunchFile& file, const Request& request, const Build& build,
                  std::vector<std::string> guessed) {
  std::erase_if(guessed, [&](const std::string& name) { return request.settings.contains(name); });
  const auto shapes = chooseValues(file, request, build);
  std::ranges::move(completeLaunchFile(file, build), std::back_inserter(guessed));
  fitLaunchToShapes(file, shapes, guessed, build.programs[0]);
  const std::vector<std::string> followers = fixShapes(file, shapes, request, build);
  std::erase_if(guessed, [&](const std::string& subject) {
    return shapes.contains(subject) || std::ranges::count(followers, subject) != 0;
  });

  Recording recording = setUp(file, build);
  recording.sources = build.unit.files;
  recording.ptx = build.ptx;
  recording.guesses = build.guesses;
  std::ranges::move(describeGuesses(guessed, file, recording), std::back_inserter(recording.guesses));
  return recording;
}

/// A lesson has one subject, and a guess of warpwalk's own is not the user's to mend.
void dropUnwantedAdvice(Recording& recording, const lesson::LaunchFile& file) {
  std::erase_if(recording.findings, [&](const Finding& finding) {
    const bool guessed = (finding.kind == FindingKind::PartialWarp && recording.isGuessed("block")) ||
                         (finding.kind == FindingKind::IdleBlocks && recording.isGuessed("grid"));
    return guessed || (finding.isAdvice() && !file.text.empty() && std::ranges::count(file.notes, finding.kind) == 0);
  });
}

}  // namespace

Engine::Engine() = default;
Engine::~Engine() = default;

gpu::GpuDevice* Engine::gpu() {
  if (gpu_ == nullptr && whyNoGpu_.empty()) {
    try {
      gpu_ = std::make_unique<gpu::GpuDevice>();
    } catch (const Error& error) {
      whyNoGpu_ = error.what();
    }
  }
  return gpu_.get();
}

bool Engine::needsRestart() const { return gpu_ != nullptr && gpu_->broken(); }

Recording Engine::run(const Request& request, Keep keep, Console* console) {
  launchFile_ = {};
  if (lesson::isRecording(request.target)) return openRecording(request);
  if (isWholeProgram(request)) {
    Console nobody;
    nobody.addInput({.ended = true});
    return runProgram(request, keep, console != nullptr ? *console : nobody);
  }
  if (!request.arguments.empty()) {
    fail("what follows -- is for a program's main(), and {} does not run as one", request.target);
  }
  try {
    return runSource(request, keep);
  } catch (const ErrorIn& error) {
    const auto place = launchFile_.places.find(error.culprit());
    if (place == launchFile_.places.end() || !request.editedSource.empty()) throw;
    fail("{}: {}", place->second, error.what());
  }
}

Device& Engine::chooseDevice(const Request& request, Recording& recording) {
  if (request.device == "gpu" && !request.schedule.empty()) {
    fail("--schedule is for the CPU: a GPU chooses its own order");
  }
  if (request.device == "gpu" && gpu() == nullptr) fail("--device gpu needs a usable GPU, and {}", whyNoGpu_);
  const bool wantsGpu = request.device != "cpu" && request.schedule.empty();
  const bool onGpu = wantsGpu && gpu() != nullptr;
  recording.device = onGpu ? "gpu" : "cpu";
  recording.schedule = request.schedule;
  if (onGpu) recording.deviceName = gpu_->name();
  if (wantsGpu && !onGpu) recording.deviceNote = whyNoGpu_;
  return onGpu ? static_cast<Device&>(*gpu_) : interpreter_;
}

Recording Engine::runProgram(const Request& request, Keep keep, Console& console) {
  Recording chosen;
  Device& device = chooseDevice(request, chosen);
  Recording recording = runWholeProgram(request, device,
                                        {.onGpu = chosen.device == "gpu",
                                         .limits = limitsOf(request),
                                         .focusEventBytes = eventBytesFor(keep),
                                         .keepsOthers = keep == Keep::Events},
                                        console);
  std::tie(recording.device, recording.deviceName, recording.deviceNote, recording.schedule) =
      std::tie(chosen.device, chosen.deviceName, chosen.deviceNote, chosen.schedule);
  return recording;
}

Recording Engine::runSource(const Request& request, Keep keep) {
  const analysis::RunOptions options{limitsOf(request), eventBytesFor(keep), nullptr, request.focus.block};
  lesson::LaunchFile& file = launchFile_ = lesson::openTarget(request.target, request.variant);
  chooseLaunch(file, request);
  const std::string source = request.editedSource.empty() ? readTextFile(file.source) : request.editedSource;
  const std::vector<std::string> guessed = takeHostLaunch(file, source);
  const lesson::LaunchFile asked = file;
  const lesson::Names names = namesBeforeCompiling(file, request.settings);
  Build build = buildKernels(file, source, names);
  Recording recording = prepare(file, request, build, guessed);
  // A template argument may be a length that only the given buffers have settled.
  const lesson::Names settled = namesOf(recording.settings);
  if (std::ranges::any_of(asked.launches, [&](const lesson::LaunchSpec& launch) {
        return instanceOf(launch.kernel, names) != instanceOf(launch.kernel, settled);
      })) {
    build = buildKernels(file = asked, source, settled);
    recording = prepare(file, request, build, guessed);
  }

  Device& device = chooseDevice(request, recording);
  for (uint32_t index = 0; index < recording.launches.size(); ++index) {
    MemoryImage memory = recording.memory.back();
    for (Finding& finding :
         analysis::runChecked(device, recording.launches[index], recording.buffers, memory, options)) {
      finding.launch = index;
      recording.findings.push_back(std::move(finding));
    }
    recording.memory.push_back(std::move(memory));
    // A program would never get past a launch that does not end.
    if (recording.launches[index].end != RunEnd::Finished) recording.launches.resize(index + 1);
  }
  // The plain kernel has no probe to skip a bad access or stop a loop.
  const bool safeToRunPlain = recording.device == "gpu" && !recording.hasErrors();
  if (build.serial) addExpectedValues(recording, file, *build.serial);
  analysis::checkResults(
      recording, [&](std::string_view rounding) { return rerunSerial(recording, file, *build.serial, rounding); });
  if (safeToRunPlain) runPlainKernels(build, recording);
  dropUnwantedAdvice(recording, file);
  std::ranges::stable_partition(recording.findings, &Finding::isError);
  admitGuesses(recording);
  return recording;
}

void Engine::runPlainKernels(const Build& build, Recording& recording) {
  compile::Options options = build.options;
  options.optimised = true;
  const std::string ptx = compile::toPtx(build.unit, options);
  std::vector<std::string> symbols;
  for (const ptx::ModuleVariable& variable : build.module->variables()) symbols.push_back(variable.symbol);
  for (uint32_t index = 0; index < recording.launches.size(); ++index) {
    LaunchRecord& record = recording.launches[index];
    MemoryImage memory = recording.memory[index];
    try {
      record.plainMilliseconds = gpu_->runPlain(ptx, record.launch, recording.buffers, symbols, memory);
      if (!record.plainMilliseconds) fail("it did not end");
    } catch (const Error& error) {
      recording.findings.push_back({.kind = FindingKind::OptimisedDiffers,
                                    .message = fmt::format("The optimised kernel gave no result: {}.", error.what()),
                                    .hint = "A loop that waits for memory must read it through volatile or an atomic, "
                                            "or the optimiser reads it only once.",
                                    .launch = index});
      return;
    }
    if (auto note = analysis::comparePlainRun(recording, index, memory)) recording.findings.push_back(std::move(*note));
  }
}

}  // namespace warpwalk::engine

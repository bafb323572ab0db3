#include "engine/engine.hpp"

#include <algorithm>
#include <chrono>
#include <future>

#include "analysis/effects.hpp"
#include "analysis/first_block.hpp"
#include "analysis/launch_analysis.hpp"
#include "analysis/results.hpp"
#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/platform.hpp"
#include "engine/expected_values.hpp"
#include "engine/optimised.hpp"
#include "engine/preparation.hpp"
#include "engine/serial.hpp"
#include "engine/small/search.hpp"
#include "engine/small/stand_in.hpp"
#include "engine/user_choices.hpp"
#include "engine/user_constants.hpp"
#include "engine/whole_program.hpp"
#include "engine/without_host_code.hpp"
#include "estimate/timeline_times.hpp"
#include "inference/guesses.hpp"
#include "lesson/catalogue.hpp"
#include "protocol/preview.hpp"
#include "runtime/run_progress.hpp"
#include "source/diagnostics.hpp"
#include "trace/file/recording_file.hpp"

// A browser runs no whole program and has no GPU. The tests of kInBrowser leave the code for those out of its build.
namespace warpwalk::engine {

using protocol::Request;

namespace {

/// To prepare a run takes longer than this only if something had to be compiled.
constexpr std::chrono::milliseconds kQuickestCompile{12};

bool isSmallLaunch(const LaunchRecord& record) {
  constexpr uint64_t kMostThreads = 2048;
  return record.launch.threadCount() <= kMostThreads;
}

/// How many bytes of events a launch may keep.
uint64_t eventBytesFor(Engine::Keep keep, const Limits& limits) {
  constexpr uint64_t kManyEventsFactor = 8;
  if (keep == Engine::Keep::Events || keep == Engine::Keep::Timeline) return limits.recordingBytes;
  return keep == Engine::Keep::ManyEvents ? kManyEventsFactor * limits.recordingBytes : 0;
}

/// Loads the recording that a request names. Throws an Error if the request also has options that need a new run.
Recording openRecording(const Request& request) {
  const Request harmless{
      .target = request.target, .device = request.device, .limits = request.limits, .focus = request.focus};
  if (request != harmless) {
    fail("{} is a finished recording, so options that change the launch do not apply", request.target);
  }

  Recording recording = loadRecording(request.target);
  // Every launch is checked here, so that none turns out to be unplayable only when the user picks it.
  for (const LaunchRecord& record : recording.launches) cpu::requireSupported(record.launch.program);
  return recording;
}

/// Whether a finding blames the launch for what warpwalk itself guessed, which is not the user's to mend.
bool blamesGuess(const Finding& finding, const Recording& recording) {
  if (finding.kind == FindingKind::PartialWarp && recording.isGuessed("block")) return true;
  if (finding.kind == FindingKind::IdleBlocks && recording.isGuessed("grid")) return true;
  if (!finding.isAboutCost() || !recording.isGuessed("block")) return false;

  // A 2D or 3D block that was guessed small, to be readable, makes its accesses look costly.
  const Launch& launch = recording.launches[finding.launch].launch;
  return launch.block.rank() > 1 && launch.threadsPerBlock() < kWarpSize;
}

/// Drops advice about warpwalk's own guesses, and in a lesson also advice that is not the lesson's subject.
void dropUnwantedAdvice(Recording& recording, const lesson::LaunchFile& file) {
  const bool isLesson = !file.text.empty();
  std::erase_if(recording.findings, [&](const Finding& finding) {
    const bool offTopic = isLesson && finding.isAdvice() && std::ranges::count(file.notes, finding.kind) == 0;
    return offTopic || blamesGuess(finding, recording);
  });
}

/// If the recording's first launch will be slow, gives the console its first block. Nothing of the recording has run.
void previewIfSlow(Recording& recording, const analysis::RunOptions& options, const lesson::LaunchPlan& plan,
                   Console& console) {
  const MemoryMap map(recording.launches[0].launch, recording.kernels().buffers);
  if (!analysis::isWorthPreview(recording.launches[0], map, recording.kernels().memory[0], options)) return;

  Recording preview = recording;
  preview.device = DeviceKind::Cpu;
  preview.launches.resize(1);
  MemoryImage memory = preview.kernels().memory[0];
  preview.findings = analysis::runFirstBlock(preview.launches[0], map, memory, options);
  preview.kernels().memory.push_back(std::move(memory));
  inference::admitGuesses(preview);
  console.onPreview(protocol::encodePreview(preview, &plan));
}

/// Runs the recording's launches one after the other, with all the checks, and adds their memory and their findings.
/// `console` may be null.
void runLaunches(Device& device, const std::function<analysis::RunOptions(Launch&)>& optionsFor, Recording& recording,
                 analysis::Effects& effects, const lesson::LaunchPlan& plan, Console* console) {
  runtime::RunProgress progress;
  KernelRun& run = recording.kernels();
  for (uint32_t index = 0; index < recording.launches.size(); ++index) {
    LaunchRecord& record = recording.launches[index];
    analysis::RunOptions options = optionsFor(record.launch);
    if (!kInBrowser && console != nullptr) {
      if (index == 0 && console->onPreview) previewIfSlow(recording, options, plan, *console);
      progress.noteFindings(recording.findings);
      progress.begin(record.launch);
      options.onInterim = [&](const analysis::Interim& interim) {
        progress.advance(interim);
        console->onProgress(progress.status());
      };
    }

    MemoryImage memory = run.memory.back();
    for (Finding& finding : analysis::runChecked(device, record, run.buffers, memory, options)) {
      finding.launch = index;
      recording.findings.push_back(std::move(finding));
    }
    run.memory.push_back(std::move(memory));
    effects.note(record.launch.program, record, index);
    if (!kInBrowser) progress.end();

    // A program would never get past a launch that does not end.
    if (record.end != RunEnd::Finished) recording.launches.resize(index + 1);
  }
}

}  // namespace

struct Engine::KernelJob {
  const Request& request;
  const setup::Build& build;
  const runtime::ExpectedValues& given;
  Keep keep = Keep::Findings;
  bool usesOptimised = true;  ///< Whether the optimised kernels are built too, for their results and their time.
};

Recording Engine::run(const Request& request, Keep keep, Console* console) {
  launchFile_ = {};
  if (lesson::isRecording(request.target)) return openRecording(request);
  if (request.small) {
    Recording recording = runKernels(withArchOfCard(withSmallChoice(*this, request)), keep);
    markAsStandIn(recording, request);
    return recording;
  }

  if (kInBrowser && !request.editedSource && protocol::namesProgramLesson(request)) {
    if (request.schedule) fail("a page plays this program from a recording, so it cannot run in another order");
    const std::filesystem::path path = dataFolder() / lesson::recordingOfProgram(request.target, request.variant);
    if (!exists(path)) fail("the recording of this program could not be fetched from the site");
    return loadRecording(path);
  }

  if (!kInBrowser && isWholeProgram(request)) {
    Console nobody;
    nobody.addInput({.ended = true});
    try {
      Recording recording =
          runProgram(withArchOfCard(protocol::namingItsSource(request)), keep, console != nullptr ? *console : nobody);
      if (protocol::namesProgramLesson(request)) {
        dropUnwantedAdvice(recording, lesson::openTarget(request.target, request.variant));
      }
      return recording;
    } catch (const source::MissingHeaderError& error) {
      // The kernels of a single file can still run by themselves.
      if (!request.moreSources.empty() || !request.arguments.empty()) throw;
      Recording recording = runKernels(withArchOfCard(request), keep);
      if (!recording.setAside) recording.setAside = {reasonToSetAside(error.headers())};
      return recording;
    }
  }
  if (!request.arguments.empty()) {
    fail("what follows -- is for a program's main(), and {} does not run as one", request.target);
  }

  try {
    return runKernels(withArchOfCard(request), keep, console);
  } catch (const ErrorIn& error) {
    // If the name or formula at fault came from the launch file, say where. After an edit, the source is the likelier
    // cause.
    const auto place = launchFile_.places.find(error.culprit());
    if (place == launchFile_.places.end() || request.editedSource) throw;
    fail("{}: {}", place->second, error.what());
  }
}

bool Engine::isWholeProgram(const Request& request) {
  if (kInBrowser || compiler_.programs() == nullptr) return false;
  const source::MainFunction main = protocol::mainOf(request);
  if (main != source::MainFunction::Conditional) return main == source::MainFunction::Present;
  return compiler_.programs()->keepsMain(unitsOf(request, &headerLog_)[0], setup::compileOptionsOf(request));
}

bool Engine::takesGpu(const Request& request) {
  if (request.device == DeviceKind::Gpu) {
    if (request.schedule) fail("--schedule is for the CPU: a GPU chooses its own order");
    if (devices_.gpu() == nullptr) fail("--device gpu needs a usable GPU, and {}", devices_.whyNoGpu());
  }
  return request.device != DeviceKind::Cpu && !request.schedule && devices_.gpu() != nullptr;
}

std::optional<Card> Engine::cardFor(const Request& request) {
  if (!request.card) return std::nullopt;
  if (request.card != kPresentCard) return cardNamed(*request.card);
  if (devices_.gpu() == nullptr) fail("the card '{}' needs a usable GPU, and {}", kPresentCard, devices_.whyNoGpu());
  return devices_.gpu()->card();
}

std::optional<Card> Engine::limitingCardFor(const Request& request) {
  return takesGpu(request) ? devices_.gpu()->card() : cardFor(request);
}

std::optional<Card> Engine::occupancyCardFor(const Request& request) {
  if (request.card || !request.wantsOccupancy) return cardFor(request);
  return limitingCardFor(request).value_or(usualCard());
}

Request Engine::withArchOfCard(Request request) {
  const std::optional<Card> card = cardFor(request);
  // A site has the debug code ready only for the usual architecture.
  if (card && !request.arch && !takesGpu(request) && !kInBrowser) request.arch = archOf(card->capability);
  request.cardLacksAsyncCopies = takesGpu(request) && devices_.gpu()->card().capability < kAsyncCopyCapability;
  return request;
}

KernelOnCard Engine::kernelOnCard(const Request& request, const std::string& symbol) {
  const Card card = occupancyCardFor(request).value();
  if (kInBrowser || !isWholeProgram(request)) {
    return kernelOn(compiler_, card, prepareRun(compiler_, request, launchFile_).build, symbol);
  }
  Request changed = protocol::namingItsSource(request);
  std::vector<compile::Unit> units = unitsOf(changed);
  const ProgramConstants constants(units, changed);
  return kernelOn(compiler_, card, units, setup::compileOptionsOf(changed), symbol);
}

Recording Engine::estimate(const Request& request) {
  if (lesson::isRecording(request.target)) {
    fail("an estimate needs the optimised code, which a recording lacks: give its source");
  }
  if (isWholeProgram(request)) {
    fail(
        "a whole program's launches are known only once it runs. Use `check --card`, or name one kernel with --kernel");
  }
  const Card card = request.card ? *cardFor(request) : limitingCardFor(request).value_or(usualCard());
  return estimator_.estimate(compiler_, withArchOfCard(request), card);
}

void Engine::prepare(const Request& request) {
  const setup::Build build = prepareRun(compiler_, request, launchFile_).build;
  if (!takesGpu(request)) return;

  Gpu& gpu = *devices_.gpu();
  for (const Program& program : build.programs) gpu.preload(program);
  gpu.preload(plainPtxOf(compiler_, gpu, build));
}

Device& Engine::deviceFor(const Request& request) {
  return takesGpu(request) ? *devices_.gpu() : devices_.interpreter();
}

void Engine::noteDevice(const Request& request, Recording& recording) {
  recording.schedule = request.schedule;
  if (takesGpu(request)) {
    recording.device = DeviceKind::Gpu;
    recording.deviceName = devices_.gpu()->card().name;
    return;
  }
  recording.deviceName = cardFor(request).value_or(Card{}).name;
  if (!request.device && !request.schedule) recording.deviceNote = devices_.whyNoGpu();
}

Recording Engine::runProgram(const Request& request, Keep keep, Console& console) {
  Request drawn = request;
  drawn.wantsOccupancy = request.wantsOccupancy || keep == Keep::Timeline;
  const runtime::Settings settings{.onGpu = takesGpu(request),
                                   .card = limitingCardFor(request),
                                   .estimatedCard = occupancyCardFor(drawn),
                                   .limits = limitsOf(request),
                                   .focusEventBytes = eventBytesFor(keep, request.limits),
                                   .keepsOthers = keep == Keep::Events || keep == Keep::Timeline};
  Recording recording = runWholeProgram(compiler_, request, {deviceFor(request), devices_.interpreter()}, settings,
                                        console, headerLog_, launchFile_);
  noteDevice(request, recording);
  if (!settings.estimatedCard) return recording;
  estimate::addTimesToTimeline(recording, *settings.estimatedCard);
  if (!occupancyCardFor(request)) return recording;

  // A library's kernels have no estimates, and so lack their resources too. Each is built for the card once.
  std::map<std::string, KernelOnCard> kernels;
  for (LaunchRecord& record : recording.launches) {
    if (record.refused || record.onCard) continue;
    const std::string& symbol = record.launch.program.symbol;
    if (!kernels.contains(symbol)) kernels[symbol] = kernelOnCard(request, symbol);
    record.onCard = kernels[symbol];
  }
  return recording;
}

Recording Engine::runKernels(Request request, Keep keep, Console* console) {
  // Compile, and fill in what the user left open.
  const runtime::ExpectedValues given = givenValuesOf(request);
  const auto start = std::chrono::steady_clock::now();
  auto [build, recording] = prepareRun(compiler_, request, launchFile_, &headerLog_);
  const bool hasCompiled = std::chrono::steady_clock::now() - start > kQuickestCompile;
  if (!request.schedule && request.device != DeviceKind::Gpu) request.schedule = launchFile_.schedule;

  // The driver takes far longer to build new code than the interpreter takes to run a small launch of it.
  const bool isWatched = !kInBrowser && console != nullptr && console->onPreview;
  if (isWatched && hasCompiled && takesGpu(request) && std::ranges::all_of(recording.launches, isSmallLaunch)) {
    Request onCpu = request;
    onCpu.device = DeviceKind::Cpu;
    const Recording first = runPrepared({onCpu, build, given, keep, /*usesOptimised=*/false}, recording, nullptr);
    console->onPreview(protocol::encodePreview(first, &launchFile_));
  }
  return runPrepared({request, build, given, keep}, std::move(recording), console);
}

Recording Engine::runPrepared(const KernelJob& job, Recording recording, Console* console) {
  const Request& request = job.request;
  const setup::Build& build = job.build;
  const lesson::LaunchFile& file = launchFile_;
  noteDevice(request, recording);
  const bool onGpu = recording.device == DeviceKind::Gpu;
  requireRunsOn(limitingCardFor(request), build.compiled.arch);

  // The optimised kernel is compiled into the cache while the instrumented one is built and run.
  std::future<std::string> optimised;
  if (!kInBrowser && onGpu) {
    optimised =
        std::async(std::launch::async, plainPtxOf, std::ref(compiler_), std::cref(*devices_.gpu()), std::cref(build));
  }

  analysis::RunOptions options{limitsOf(request), eventBytesFor(job.keep, request.limits), nullptr,
                               request.focus.block};
  options.countsTraffic = job.keep == Keep::Traffic;
  options.sizeLimits = request.limits;
  options.card.model = limitingCardFor(request);
  const auto optionsFor = [&](Launch& launch) {
    analysis::RunOptions own = options;
    fitToCard(compiler_, build, launch, own);
    return own;
  };
  analysis::Effects effects;
  runLaunches(deviceFor(request), optionsFor, recording, effects, file, console);
  // The optimised kernel has no probe to skip a bad access or stop a loop. A wrong result does not make it unsafe.
  const bool safeToRunPlain = job.usesOptimised && recording.firstObstacle() == nullptr;

  // Judge the results.
  if (build.serial) addExpectedValues(recording, file, *build.serial);
  compareWithGiven(recording, job.given, options.limits);
  analysis::checkOutputsWritten(recording);
  if (build.serial) compareWithSerial(recording, file, *build.serial, options.limits);
  effects.report(recording);

  // Add what only the optimised kernel can tell: its results, its time and its resources.
  if (optimised.valid()) optimised.wait();
  if (safeToRunPlain && onGpu) runPlainKernels(compiler_, *devices_.gpu(), build, recording);
  if (safeToRunPlain && !onGpu && !request.schedule) compareOptimised(compiler_, cardFor(request), build, recording);
  const std::optional<Card> card = job.usesOptimised ? occupancyCardFor(request) : std::nullopt;
  if (card) addEstimates(compiler_, *card, build, recording);

  // Put the findings in the form in which they are reported.
  dropUnwantedAdvice(recording, file);
  std::ranges::copy(build.compiled.warnings, std::back_inserter(recording.findings));
  std::ranges::stable_sort(recording.findings, {}, &Finding::severity);
  inference::admitGuesses(recording);
  return recording;
}

}  // namespace warpwalk::engine

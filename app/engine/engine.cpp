#include "engine/engine.hpp"

#include <algorithm>
#include <future>

#include "analysis/effects.hpp"
#include "analysis/launch_analysis.hpp"
#include "analysis/results.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "compile/assembler.hpp"
#include "compile/executable.hpp"
#include "engine/optimised.hpp"
#include "engine/preparation.hpp"
#include "engine/serial.hpp"
#include "engine/user_choices.hpp"
#include "engine/whole_program.hpp"
#include "gpu/gpu_device.hpp"
#include "inference/guesses.hpp"
#include "lesson/catalogue.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::engine {
namespace {

uint64_t eventBytesFor(Engine::Keep keep, const Limits& limits) {
  return keep <= Engine::Keep::Traffic ? 0 : limits.recordingBytes * (keep == Engine::Keep::Events ? 1 : 8);
}

Recording openRecording(const protocol::Request& request) {
  if (request !=
      protocol::Request{
          .target = request.target, .device = request.device, .limits = request.limits, .focus = request.focus}) {
    fail("{} is a finished recording, so options that change the launch do not apply", request.target);
  }
  Recording recording = loadRecording(request.target);
  // So that no launch turns out to be unplayable only when it is picked.
  for (const LaunchRecord& record : recording.launches) cpu::requireSupported(record.launch.program);
  return recording;
}

/// A lesson has one subject, and a guess of warpwalk's own is not the user's to mend.
void dropUnwantedAdvice(Recording& recording, const lesson::LaunchFile& file) {
  std::erase_if(recording.findings, [&](const Finding& finding) {
    const bool guessed = (finding.kind == FindingKind::PartialWarp && recording.isGuessed("block")) ||
                         (finding.kind == FindingKind::IdleBlocks && recording.isGuessed("grid")) ||
                         (finding.isAboutCost() && recording.isGuessed("block") &&
                          recording.launches[finding.launch].launch.block.rank() > 1 &&
                          recording.launches[finding.launch].launch.threadsPerBlock() < kWarpSize);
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

Recording Engine::run(const protocol::Request& request, Keep keep, Console* console) {
  launchFile_ = {};
  if (lesson::isRecording(request.target)) return openRecording(request);
  if (isWholeProgram(request, &headerLog_)) {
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

bool Engine::takesGpu(const protocol::Request& request) {
  if (request.device == "gpu" && !request.schedule.empty()) {
    fail("--schedule is for the CPU: a GPU chooses its own order");
  }
  if (request.device == "gpu" && gpu() == nullptr) fail("--device gpu needs a usable GPU, and {}", whyNoGpu_);
  return request.device != "cpu" && request.schedule.empty() && gpu() != nullptr;
}

std::string Engine::usualCard(const protocol::Request& request) {
  return takesGpu(request) ? std::string(kPresentCard) : knownCards().back().name;
}

std::optional<Card> Engine::cardFor(const protocol::Request& request) {
  if (request.card.empty()) return std::nullopt;
  if (request.card != kPresentCard) return cardNamed(request.card);
  if (gpu() == nullptr) fail("the card '{}' needs a usable GPU, and {}", kPresentCard, whyNoGpu_);
  return gpu_->card();
}

KernelOnCard Engine::kernelOnCard(const protocol::Request& request, const std::string& symbol) {
  const Card card = cardFor(request).value();
  if (!isWholeProgram(request)) return kernelOn(card, prepareRun(request, launchFile_).build, symbol);
  const std::string ptx =
      compile::ptxWithKernel(unitsOf(request), optimisedFor(card, compileOptionsOf(request)), symbol);
  return {card, compile::resourcesOf(ptx, symbol, card.capability)};
}

void Engine::prepare(const protocol::Request& request) {
  const setup::Build build = prepareRun(request, launchFile_).build;
  if (!takesGpu(request)) return;
  for (const Program& program : build.programs) gpu_->preload(program);
  gpu_->preload(plainPtxOf(*gpu_, build));
}

Device& Engine::chooseDevice(const protocol::Request& request, Recording& recording) {
  const bool onGpu = takesGpu(request);
  recording.device = onGpu ? "gpu" : "cpu";
  recording.schedule = request.schedule;
  if (onGpu) recording.deviceName = gpu_->card().name;
  if (!onGpu && request.device != "cpu" && request.schedule.empty()) recording.deviceNote = whyNoGpu_;
  return onGpu ? static_cast<Device&>(*gpu_) : interpreter_;
}

Recording Engine::runProgram(const protocol::Request& request, Keep keep, Console& console) {
  const bool asksForCard = cardFor(request).has_value();
  Recording chosen;
  Device& device = chooseDevice(request, chosen);
  Recording recording = runWholeProgram(request, device,
                                        {.onGpu = chosen.device == "gpu",
                                         .limits = limitsOf(request),
                                         .focusEventBytes = eventBytesFor(keep, request.limits),
                                         .keepsOthers = keep == Keep::Events},
                                        console, headerLog_);
  std::tie(recording.device, recording.deviceName, recording.deviceNote, recording.schedule) =
      std::tie(chosen.device, chosen.deviceName, chosen.deviceNote, chosen.schedule);
  std::map<std::string, KernelOnCard> kernels;
  for (LaunchRecord& record : recording.launches) {
    const std::string& symbol = record.launch.program.symbol;
    if (!asksForCard || record.refused) continue;
    if (!kernels.contains(symbol)) kernels[symbol] = kernelOnCard(request, symbol);
    record.onCard = kernels[symbol];
  }
  return recording;
}

Recording Engine::runSource(protocol::Request request, Keep keep) {
  const std::optional<Card> card = cardFor(request);
  const lesson::LaunchFile& file = launchFile_;
  auto [build, recording] = prepareRun(request, launchFile_, &headerLog_);
  if (request.schedule.empty() && request.device != "gpu") request.schedule = file.schedule;
  analysis::RunOptions options{limitsOf(request), eventBytesFor(keep, request.limits), nullptr, request.focus.block};
  options.countsTraffic = keep == Keep::Traffic;
  options.sizeLimits = request.limits;
  Device& device = chooseDevice(request, recording);
  // The optimised kernel is compiled into the cache while the instrumented one is built and run.
  std::future<std::string> optimised;
  if (recording.device == "gpu") {
    optimised = std::async(std::launch::async, plainPtxOf, std::cref(*gpu_), std::cref(build));
  }
  analysis::Effects effects;
  for (uint32_t index = 0; index < recording.launches.size(); ++index) {
    MemoryImage memory = recording.memory.back();
    for (Finding& finding :
         analysis::runChecked(device, recording.launches[index], recording.buffers, memory, options)) {
      finding.launch = index;
      recording.findings.push_back(std::move(finding));
    }
    recording.memory.push_back(std::move(memory));
    effects.note(recording.launches[index].launch.program, recording.launches[index], index);
    // A program would never get past a launch that does not end.
    if (recording.launches[index].end != RunEnd::Finished) recording.launches.resize(index + 1);
  }
  // The plain kernel has no probe to skip a bad access or stop a loop.
  const bool safeToRunPlain = recording.device == "gpu" && !recording.hasErrors();
  if (build.serial) addExpectedValues(recording, file, *build.serial);
  analysis::checkOutputsWritten(recording);
  if (build.serial) compareWithSerial(recording, file, *build.serial, options.limits);
  effects.report(recording);
  if (optimised.valid()) optimised.wait();
  if (safeToRunPlain) runPlainKernels(*gpu_, build, recording);
  for (LaunchRecord& record : recording.launches) {
    if (card && !record.refused) record.onCard = kernelOn(*card, build, record.launch.program.symbol);
  }
  dropUnwantedAdvice(recording, file);
  std::ranges::copy(build.compiled.warnings, std::back_inserter(recording.findings));
  std::ranges::stable_sort(recording.findings, {}, &Finding::severity);
  inference::admitGuesses(recording);
  return std::move(recording);
}

}  // namespace warpwalk::engine

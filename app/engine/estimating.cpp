#include "engine/estimating.hpp"

#include <numeric>

#include "analysis/checks/launch_limits.hpp"
#include "base/error.hpp"
#include "engine/optimised.hpp"
#include "estimate/estimator.hpp"
#include "estimate/optimised_results.hpp"
#include "setup/setup.hpp"

namespace warpwalk::engine {
namespace {

estimate::LaunchState stateOf(const Launch& launch, KernelRun& run, MemoryImage& memory) {
  std::vector<uint32_t> all(run.buffers.size());
  std::iota(all.begin(), all.end(), 0);
  return {launch, run.buffers, memory, std::move(all)};
}

estimate::OptimisedKernel optimisedKernelOf(compile::Compiler& compiler, const Card& card, const setup::Build& build,
                                            const Program& recorded) {
  return {compiler.compileKernels(build.unit, optimisedFor(card, build.options)).ptx, recorded, *build.module};
}

void addEstimate(compile::Compiler& compiler, const Card& card, const setup::Build& build, LaunchRecord& record,
                 const estimate::LaunchState& state) {
  if (record.refused) return;
  record.onCard = kernelOn(compiler, card, build, record.launch.program.symbol);
  try {
    if (record.end != RunEnd::Finished) fail("it does not end");
    record.estimate = estimate::estimateLaunch(optimisedKernelOf(compiler, card, build, record.launch.program),
                                               *record.onCard, state);
  } catch (const Error& error) {
    record.whyUnestimated = error.what();
  }
}

}  // namespace

Recording Estimator::estimate(compile::Compiler& compiler, const protocol::Request& request, const Card& card) {
  protocol::Request unfilled = request;
  unfilled.leavesBuffersEmpty = true;
  lesson::LaunchFile file;
  auto [build, recording] = prepareRun(compiler, unfilled, file);
  requireRunsOn(card, build.compiled.arch);

  // Buffers of other sizes are freed before the new ones are made. The interpreter does not ask which bytes are set.
  KernelRun& run = recording.kernels();
  MemoryImage memory(run.buffers.size());
  const auto keyOf = [&](size_t index) {
    return BufferKey{run.buffers[index].name, run.buffers[index].element.name, run.buffers[index].shape};
  };
  for (size_t index = 0; index < memory.size(); ++index) memory[index].bytes = std::move(kept_[keyOf(index)]);
  forgetBuffers();
  for (uint32_t index = 0; index < memory.size(); ++index) {
    const bool isKept =
        memory[index].bytes.size() == run.buffers[index].bytes && index >= build.module->variables().size();
    if (!isKept) memory[index].bytes = setup::startingContentsOf(index, file, build, recording).bytes;
  }

  for (LaunchRecord& record : recording.launches) {
    analysis::RunOptions options;
    options.card.model = card;
    fitToCard(compiler, build, record.launch, options);
    if (const std::optional<Finding> refusal =
            analysis::checkLaunchLimits(record, options.mostSharedBytes, options.card)) {
      record.refused = true;
      record.whyUnestimated = "CUDA refuses it. " + refusal->text;
    }
    addEstimate(compiler, card, build, record, stateOf(record.launch, run, memory));
  }

  for (size_t index = 0; index < memory.size(); ++index) kept_[keyOf(index)] = std::move(memory[index].bytes);
  return std::move(recording);
}

void addEstimates(compile::Compiler& compiler, const Card& card, const setup::Build& build, Recording& recording) {
  KernelRun& run = recording.kernels();
  for (size_t index = 0; index < recording.launches.size(); ++index) {
    LaunchRecord& record = recording.launches[index];
    addEstimate(compiler, card, build, record, stateOf(record.launch, run, run.memory[index]));
  }
}

void compareOptimised(compile::Compiler& compiler, const std::optional<Card>& card, const setup::Build& build,
                      Recording& recording) {
  using Results = estimate::OptimisedResults;
  KernelRun& run = recording.kernels();
  for (uint32_t index = 0; index < recording.launches.size(); ++index) {
    const Launch& launch = recording.launches[index].launch;
    std::optional<estimate::OptimisedKernel> kernel;
    const auto optimised = [&]() -> const estimate::OptimisedKernel* {
      try {
        return &kernel.emplace(optimisedKernelOf(compiler, card.value_or(usualCard()), build, launch.program));
      } catch (const Error&) {
        // A kernel can be checked without its optimised build.
        return nullptr;
      }
    };

    const Results results(stateOf(launch, run, run.memory[index]),
                          card ? Results::When::Always : Results::When::ProductsAreRounded, optimised);
    std::optional<Finding> note =
        results.note(launch.program, run.buffers, run.memory[index + 1], Results::Judge::Warpwalk);
    const auto saysTheSame = [&](const Finding& other) {
      return other.kind == note->kind && other.launch == index && other.array == note->array;
    };
    if (!note || std::ranges::any_of(recording.findings, saysTheSame)) continue;
    note->launch = index;
    recording.findings.push_back(std::move(*note));
  }
}

}  // namespace warpwalk::engine

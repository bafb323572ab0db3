#include "engine/optimised.hpp"

#include "analysis/results.hpp"
#include "base/error.hpp"

namespace warpwalk::engine {

compile::Options optimisedFor(const Card& card, compile::Options options) {
  options.optimised = true;
  // A card that is newer than the toolkit runs PTX for an older one.
  constexpr uint32_t kNewestCapability = 121;
  if (options.arch == compile::Options{}.arch) {
    options.arch = fmt::format("compute_{}", std::min(card.capability, kNewestCapability));
  }
  return options;
}

KernelOnCard kernelOn(compile::Compiler& compiler, const Card& card, const setup::Build& build,
                      const std::string& symbol) {
  const std::string ptx = compiler.compileKernels(build.unit, optimisedFor(card, build.options)).ptx;
  return {card, compiler.resourcesOf(ptx, symbol, card.capability)};
}

std::string plainPtxOf(compile::Compiler& compiler, const Gpu& gpu, const setup::Build& build) {
  return compiler.compileKernels(build.unit, optimisedFor(gpu.card(), build.options)).ptx;
}

PlainKernel plainKernelOf(compile::Compiler& compiler, const Gpu& gpu, const setup::Build& build,
                          const Recording& recording, uint32_t launch) {
  PlainKernel kernel{plainPtxOf(compiler, gpu, build), recording.launches[launch].launch, recording.kernels().buffers};
  for (const ptx::ModuleVariable& variable : build.module->variables()) kernel.symbols.push_back(variable.symbol);
  return kernel;
}

void runPlainKernels(compile::Compiler& compiler, Gpu& gpu, const setup::Build& build, Recording& recording) {
  for (uint32_t index = 0; index < recording.launches.size(); ++index) {
    MemoryImage memory = recording.kernels().memory[index];
    try {
      const PlainKernel kernel = plainKernelOf(compiler, gpu, build, recording, index);
      recording.launches[index].plainMilliseconds = gpu.runPlain(kernel, memory, {})[0];
    } catch (const Error& error) {
      recording.findings.push_back({.kind = FindingKind::OptimisedDiffers,
                                    .text = fmt::format("The optimised kernel gave no result: {}.", error.what()),
                                    .hint = "A loop that waits for memory must read it through volatile or an atomic, "
                                            "or the optimiser reads it only once.",
                                    .launch = index});
      return;
    }
    if (auto note = analysis::comparePlainRun(recording, index, memory)) recording.findings.push_back(std::move(*note));
  }
}

}  // namespace warpwalk::engine

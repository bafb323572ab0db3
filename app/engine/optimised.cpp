#include "engine/optimised.hpp"

#include "analysis/results.hpp"
#include "base/error.hpp"
#include "ptx/lower.hpp"
#include "source/tokens.hpp"

namespace warpwalk::engine {

compile::Options optimisedFor(const Card& card, compile::Options options) {
  options.optimised = true;
  options.mayRaiseArch = false;
  if (options.arch == compile::Options{}.arch) options.arch = archOf(card.capability);
  return options;
}

KernelOnCard kernelOn(compile::Compiler& compiler, const Card& card, const setup::Build& build,
                      const std::string& symbol) {
  const std::string ptx = compiler.compileKernels(build.unit, optimisedFor(card, build.options)).ptx;
  return {card, compiler.resourcesOf(ptx, symbol, card.capability)};
}

KernelOnCard kernelOn(compile::Compiler& compiler, const Card& card, const std::vector<compile::Unit>& units,
                      const compile::Options& options, const std::string& symbol) {
  const std::string ptx = compiler.programs()->ptxWithKernel(units, optimisedFor(card, options), symbol);
  return {card, compiler.resourcesOf(ptx, symbol, card.capability)};
}

std::optional<KernelOnCard> ifItCompiles(const std::function<KernelOnCard()>& compile) {
  try {
    return compile();
  } catch (const Error&) {
    return std::nullopt;
  }
}

void requireRunsOn(const std::optional<Card>& card, const std::string& arch) {
  const uint32_t needed = capabilityOfArch(arch);
  if (!card || needed <= card->capability) return;
  const std::string cards = cardsWith([&](const Card& each) { return each.capability >= needed; });
  fail("the code needs compute capability {}, and the {} has {}.{}", capabilityText(needed), card->name,
       capabilityText(card->capability),
       cards.empty() ? "" : fmt::format(" It runs on {}, and with --device cpu and no --card", cards));
}

void fitToCard(compile::Compiler& compiler, const setup::Build& build, Launch& launch, analysis::RunOptions& options) {
  const Card card = options.card.model.value_or(usualCard());
  options.card.optimised = [&compiler, &build, card, symbol = launch.program.symbol,
                            known = std::optional<KernelOnCard>()]() mutable {
    if (!known) known = ifItCompiles([&] { return kernelOn(compiler, card, build, symbol); });
    return known;
  };

  // A kernel that runs alone has no host code to opt in to more shared memory, but its source may.
  if (launch.totalSharedBytes() > options.mostSharedBytes &&
      source::has(source::tokenise(build.unit.source.text), "cudaFuncAttributeMaxDynamicSharedMemorySize")) {
    options.mostSharedBytes = options.card.mostSharedBytes();
  }

  const uint32_t levelBytes = ptx::stackBytesPerLevel(*build.module, launch.program);
  if (levelBytes == 0) return;
  const uint32_t frameBytes = options.card.optimised().value_or(KernelOnCard{}).resources.callFrameBytes;
  options.stack = analysis::planStack(analysis::kUsualStackLimit, frameBytes, levelBytes, launch.grid, launch.block);
  launch.program = ptx::lower(*build.module, launch.program.symbol, options.stack.bytes);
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

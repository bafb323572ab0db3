#include "compile/toolkit_compiler.hpp"

#include <algorithm>

#include "compile/assembler.hpp"
#include "compile/cache.hpp"
#include "compile/complaints.hpp"
#include "compile/executable.hpp"
#include "compile/remedies.hpp"
#include "source/source_scan.hpp"

namespace warpwalk::compile {
namespace {

Outcome byNvrtc(const Unit& unit, const Options& options, const Flags& moreFlags) {
  Unit witnessed = unit;
  if (!options.optimised) witnessed.source.text = source::withSharedTypeWitnesses(unit.source.text);
  return withRemedies(options, Goal::Ptx, [&](Flags flags) {
    flags.insert(flags.end(), moreFlags.begin(), moreFlags.end());
    Outcome first = runNvrtc(witnessed, options, flags);
    // Messages must quote the user's own text.
    return first.worked() || witnessed.source.text == unit.source.text ? first : runNvrtc(unit, options, flags);
  });
}

/// NVRTC is ten times as quick as nvcc, but takes no host code and does not say which headers it read.
Outcome quickestPtx(const Unit& unit, const Options& options) {
  if (!unit.mayHaveHeaders()) {
    Outcome quick = byNvrtc(unit, options, {});
    const bool needsNvcc =
        source::scanSource(unit.source.text).hasHostCode || showsLimitOfNvrtc(quick.messages, unit.source);
    if (quick.worked() || !needsNvcc) return quick;
  }

  Outcome outcome =
      withRemedies(options, Goal::Ptx, [&](const Flags& flags) { return runNvcc(unit, options, Goal::Ptx, flags); });
  if (outcome.worked() && options.takesHostFunctions) {
    if (Outcome all = byNvrtc(unit, options, {kAllOnDevice}); all.worked()) outcome.output = std::move(all.output);
  }
  return outcome;
}

}  // namespace

Kernels ToolkitCompiler::compileKernels(const Unit& unit, const Options& options) {
  const Outcome outcome = cachedFor(unit, options, Goal::Ptx, [&] { return quickestPtx(unit, options); });
  Kernels kernels{.files = {unit.source}};
  addHeaders(kernels.files, unit, outcome.inputs);
  if (!outcome.worked()) failToCompile(kernels.files, outcome.messages);

  kernels.ptx = withPortableFileNames(outcome.output, kernels.files);
  if (!options.optimised) requireAssembles(outcome.output, options.arch, unit.source.name, outcome.messages);
  addWarnings(kernels.warnings, outcome, kernels.files);
  return kernels;
}

KernelResources ToolkitCompiler::resourcesOf(const std::string& ptx, const std::string& symbol, uint32_t capability) {
  return assembledResources(ptx, symbol, capability);
}

bool ToolkitCompiler::keepsMain(const Unit& unit, const Options& options) {
  Unit outline = unit;
  outline.source.text = source::outlineOf(unit.source.text);
  const Outcome outcome = cachedFor(outline, options, Goal::Preprocessed, [&] {
    Outcome run = runNvcc(outline, options, Goal::Preprocessed, {});
    // Only the answer is worth keeping.
    if (run.worked()) run.output = run.output.find(source::kMainMarker) != std::string::npos ? "main" : "none";
    return run;
  });
  return outcome.output != "none";
}

std::unique_ptr<Executable> ToolkitCompiler::buildProgram(const std::vector<Unit>& units, const Options& options) {
  return std::make_unique<Executable>(units, options);
}

std::string ToolkitCompiler::ptxWithKernel(const std::vector<Unit>& units, const Options& options,
                                           const std::string& symbol) {
  return ptxOfUnitWith(units, options, symbol);
}

}  // namespace warpwalk::compile

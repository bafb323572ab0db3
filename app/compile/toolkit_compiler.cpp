#include "compile/toolkit_compiler.hpp"

#include <algorithm>

#include "compile/assembler.hpp"
#include "compile/cache.hpp"
#include "compile/compiler_messages.hpp"
#include "compile/executable.hpp"
#include "compile/missing_headers.hpp"
#include "compile/newer_cards.hpp"
#include "compile/workarounds.hpp"
#include "source/device_part.hpp"
#include "source/source_scan.hpp"

namespace warpwalk::compile {
namespace {

// What `keepsMain` caches, in place of the preprocessor's long output.
constexpr std::string_view kHasMain = "main";
constexpr std::string_view kHasNoMain = "none";

/// Compiles with NVRTC. A debug build gets added declarations, which put the types of shared arrays into its debug
/// information.
CompileResult byNvrtc(const Unit& unit, const Options& options, const Flags& moreFlags) {
  Unit annotated = unit;
  if (!options.optimised) annotated.source.text = source::withSharedTypeWitnesses(unit.source.text);
  return withWorkarounds(options, Goal::Ptx, [&](Flags flags) {
    flags.insert(flags.end(), moreFlags.begin(), moreFlags.end());
    CompileResult result = runNvrtc(annotated, options, flags);
    if (result.worked() || annotated.source.text == unit.source.text) return result;
    // Error messages must quote the user's own text.
    return runNvrtc(unit, options, flags);
  });
}

/// Compiles to PTX with NVRTC where that is enough, and otherwise with nvcc. NVRTC is ten times as fast, but accepts no
/// host code, and does not say which headers it read.
CompileResult quickestPtx(const Unit& unit, const Options& options) {
  if (!unit.mayHaveHeaders()) {
    CompileResult quick = byNvrtc(unit, options, {});
    const bool needsNvcc =
        source::scanSource(unit.source.text).hasHostCode || showsLimitOfNvrtc(quick.messages, unit.source);
    if (quick.worked() || !needsNvcc) return quick;
  }

  CompileResult result =
      withWorkarounds(options, Goal::Ptx, [&](const Flags& flags) { return runNvcc(unit, options, Goal::Ptx, flags); });

  // Once nvcc has accepted the code, NVRTC can compile its host functions for the device too.
  if (result.worked() && options.takesHostFunctions) {
    if (CompileResult all = byNvrtc(unit, options, {kAllOnDevice}); all.worked()) result.output = std::move(all.output);
  }
  return result;
}

/// Writes the user's -maxrregcount into optimised PTX, where both ptxas and the driver find it.
std::string withUsersRegisterLimit(std::string ptx, const Options& options) {
  const std::optional<uint32_t> limit = options.optimised ? registerLimitIn(options.nvccFlags) : std::nullopt;
  return limit ? withRegisterLimit(std::move(ptx), *limit) : ptx;
}

CompileResult cachedPtx(const Unit& unit, const Options& options) {
  return cachedFor(unit, options, Goal::Ptx, [&] { return quickestPtx(unit, options); });
}

CompileResult ptxByNvrtcAlone(const Unit& unit, const Options& options) {
  Flags flags{kWithoutHostHeaders};
  if (options.takesHostFunctions) flags.emplace_back(kAllOnDevice);
  CompileResult result = byNvrtc(unit, options, flags);

  // NVRTC does not say which headers it read, so these are all that it may have.
  for (const auto& [path, found] : unit.lookups) {
    if (found) result.inputs.insert(path);
  }
  return result;
}

using MakePtx = CompileResult (*)(const Unit&, const Options&);

Kernels kernelsOf(const Unit& unit, Options options, MakePtx makePtx) {
  // PyTorch builds every extension with this flag.
  if (source::usesTorch(unit.source.text)) options.nvccFlags.emplace_back("--expt-relaxed-constexpr");

  const CompileResult result = makePtx(unit, options);
  Kernels kernels{.files = {unit.source}, .arch = options.arch};
  addHeaders(kernels.files, unit, result.inputs);
  if (!result.worked()) explainFailure(kernels.files, result);

  kernels.ptx = withUsersRegisterLimit(withPortableFileNames(result.output, kernels.files), options);
  if (!options.optimised) requireAssembles(result.output, options.arch, unit.source.name, result.messages);
  requireMemoryForTiles(result.output, options.arch, kernels.files);
  addWarnings(kernels.warnings, result, kernels.files);
  return kernels;
}

/// Returns a source's PTX without compiling its host code, or "" if that does not work.
std::string ptxAloneOf(const Unit& unit, const Options& options) {
  try {
    return kernelsOf(unit, options, cachedPtx).ptx;
  } catch (const Error&) {
    return "";
  }
}

Kernels kernelsForOldestCard(const Unit& unit, const Options& options, MakePtx makePtx) {
  Options chosen = options;
  raiseForAsyncCopies(chosen, {&unit.source, 1});
  Kernels kernels;
  std::optional<Finding> note =
      buildForOldestCard(chosen, [&](const Options& each) { kernels = kernelsOf(unit, each, makePtx); });

  // The user's headers are known only now.
  chosen.arch = kernels.arch;
  if (raiseForAsyncCopies(chosen, kernels.files)) return kernelsForOldestCard(unit, chosen, makePtx);
  if (note) kernels.warnings.push_back(std::move(*note));
  return kernels;
}

}  // namespace

Kernels NvrtcCompiler::compileKernels(const Unit& unit, const Options& options) {
  return kernelsForOldestCard(unit, options, ptxByNvrtcAlone);
}

KernelResources NvrtcCompiler::resourcesOf(const std::string& ptx, const std::string& symbol, uint32_t capability) {
  return assembledResources(ptx, symbol, capability);
}

Kernels ToolkitCompiler::compileKernels(const Unit& unit, const Options& options) {
  return kernelsForOldestCard(unit, options, cachedPtx);
}

KernelResources ToolkitCompiler::resourcesOf(const std::string& ptx, const std::string& symbol, uint32_t capability) {
  return assembledResources(ptx, symbol, capability);
}

bool ToolkitCompiler::keepsMain(const Unit& unit, const Options& options) {
  // Only the source's outline is preprocessed. It has a marker in place of main().
  Unit outline = unit;
  outline.source.text = source::outlineOf(unit.source.text);
  const CompileResult result = cachedFor(outline, options, Goal::Preprocessed, [&] {
    Flags flags;
    CompileResult run = runNvcc(outline, options, Goal::Preprocessed, flags);
    while (const std::optional<std::string> flag = flagForMissingHeader(parseMessages(run.messages, {}))) {
      if (std::ranges::count(flags, *flag) != 0) break;
      flags.push_back(*flag);
      run = runNvcc(outline, options, Goal::Preprocessed, flags);
    }
    if (run.worked()) run.output = run.output.find(source::kMainMarker) != std::string::npos ? kHasMain : kHasNoMain;
    return run;
  });
  return result.output != kHasNoMain;
}

std::unique_ptr<Executable> ToolkitCompiler::buildProgram(const std::vector<Unit>& units, const Options& options) {
  Options chosen = options;
  for (const Unit& unit : units) raiseForAsyncCopies(chosen, {&unit.source, 1});
  std::unique_ptr<Executable> program;
  std::optional<Finding> note =
      buildForOldestCard(chosen, [&](const Options& each) { program = std::make_unique<Executable>(units, each); });

  // The user's headers are known only now.
  chosen.arch = program->arch();
  if (raiseForAsyncCopies(chosen, program->files())) return buildProgram(units, chosen);
  if (note) program->addNote(std::move(*note));
  return program;
}

std::string ToolkitCompiler::ptxWithKernel(const std::vector<Unit>& units, const Options& options,
                                           const std::string& symbol) {
  if (units.size() == 1) {
    if (std::string ptx = ptxAloneOf(units[0], options); !entryLike(symbol, ptx).empty()) return ptx;
  }
  return withUsersRegisterLimit(ptxOfUnitWith(units, options, symbol), options);
}

}  // namespace warpwalk::compile

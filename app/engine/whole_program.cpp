#include "engine/whole_program.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "engine/expected_values.hpp"
#include "engine/optimised.hpp"
#include "engine/solve/solve_call.hpp"
#include "engine/user_constants.hpp"
#include "protocol/preview.hpp"
#include "runtime/run_program.hpp"
#include "setup/build.hpp"
#include "source/source_scan.hpp"
#include "source/top_level.hpp"

namespace warpwalk::engine {
namespace {

bool endsWithOneOf(const std::string& path, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return path.ends_with(ending); });
}

/// The first unit with a main(). One whose main() is inside an #if comes after those whose main() is not. Throws an
/// Error if no unit has one.
const compile::Unit& unitWithMain(const std::vector<compile::Unit>& units) {
  for (const source::MainFunction wanted : {source::MainFunction::Present, source::MainFunction::Conditional}) {
    for (const compile::Unit& unit : units) {
      if (source::scanSource(unit.source.text).main == wanted) return unit;
    }
  }
  fail("several source files must be one program, and none of these has a main()");
}

/// The first unit's solve(), unless some unit has a main() that the preprocessor keeps.
std::optional<source::Signature> solveToCall(compile::Compiler& compiler, const std::vector<compile::Unit>& units,
                                             const compile::Options& options) {
  const auto hasMain = [&](const compile::Unit& unit) {
    const source::MainFunction main = source::scanSource(unit.source.text).main;
    return main == source::MainFunction::Conditional ? compiler.programs()->keepsMain(unit, options)
                                                     : main == source::MainFunction::Present;
  };
  std::optional<source::Signature> solve = source::solveIn(units[0].source.text);
  return solve && std::ranges::none_of(units, hasMain) ? std::move(solve) : std::nullopt;
}

/// Throws an Error for options that do not apply. A solve() takes values and shapes, and a main() its arguments.
void requireOptionsApply(const protocol::Request& request, bool callsSolve) {
  const bool givesValues = !request.settings.empty() || !request.shapes.empty();
  if (request.choiceFor(0) != protocol::LaunchChoice{} || request.variant || (givesValues && !callsSolve)) {
    fail(
        "{}a whole program makes its own launches, so options that change a launch do not apply. To run one kernel "
        "alone, give only its file, and name it with --kernel, or add --small",
        request.settings.empty() || callsSolve
            ? ""
            : fmt::format("the program's source files have no integer macro or constant named {}, and ",
                          request.settings.begin()->first));
  }
  if (callsSolve && !request.arguments.empty()) {
    fail("what follows -- is for a program's main(). Give solve its arguments with --set and --shape");
  }
}

/// Makes a trial call of solve(). It runs on the interpreter, keeps its events, and shows the user no output.
Recording tryProgram(const compile::Executable& program, Device& interpreter, runtime::Settings settings,
                     Console& console) {
  settings.onGpu = false;
  settings.limits.schedule = {};
  settings.sizeLimits.recordingBytes = Limits{}.recordingBytes;
  settings.focus = {};
  settings.serialVersionOf = nullptr;
  settings.optimisedPtx = nullptr;
  settings.onPreview = nullptr;
  settings.keepsOthers = true;

  const auto onOutput = std::exchange(console.onOutput, Console{}.onOutput);
  try {
    Recording recording = runtime::runProgram(program, interpreter, settings, console);
    if (console.cancelled) fail("the run was cancelled while the arguments of solve were being guessed");
    console.onOutput = onOutput;
    return recording;
  } catch (...) {
    console.onOutput = onOutput;
    throw;
  }
}

/// Throws an Error if the program does not compile, or if the user cancels meanwhile.
std::unique_ptr<compile::Executable> buildUnlessCancelled(compile::Compiler& compiler,
                                                          const std::vector<compile::Unit>& units,
                                                          const compile::Options& options, Console& console) {
  console.onProgress({RunStatus::Phase::Compiling});
  std::unique_ptr<compile::Executable> program;
  try {
    program = compiler.programs()->buildProgram(units, options);
  } catch (const Error&) {
    // Ctrl+C ends the compiler too, and its failure is then not the code's fault.
    if (!console.cancelled) throw;
  }
  if (console.cancelled) fail("the run was cancelled before the program had started");
  return program;
}

}  // namespace

std::vector<compile::Unit> unitsOf(const protocol::Request& request, compile::FileLog* log) {
  const auto unitAt = [&](const std::string& path, const std::optional<std::string>& edited) {
    const uint64_t mostBytes = request.limits.sourceBytes;
    return compile::readUnit(path, readSource(path, mostBytes, edited), request.includeFolders, mostBytes, log);
  };

  std::vector<compile::Unit> units{unitAt(request.target, request.editedSource)};
  for (const std::string& path : request.moreSources) {
    // `warpwalk *` names headers too. They are compiled where they are included.
    if (endsWithOneOf(path, {".h", ".cuh", ".hpp"})) continue;
    if (!endsWithOneOf(path, {".cu", ".cpp", ".cc", ".cxx", ".c"})) {
      fail("{} is no source file. A program's own arguments go after --", path);
    }
    units.push_back(unitAt(path, std::nullopt));
  }
  return units;
}

Recording runWholeProgram(compile::Compiler& compiler, protocol::Request request, ProgramDevices devices,
                          runtime::Settings settings, Console& console, compile::FileLog& log,
                          lesson::LaunchFile& file) {
  std::vector<compile::Unit> units = unitsOf(request, &log);
  const ProgramConstants constants(units, request);
  const compile::Options options = setup::compileOptionsOf(request);
  const std::optional<source::Signature> solve = solveToCall(compiler, units, options);
  const std::vector<compile::Unit> ownUnits = units;
  if (solve) units[0].source.text = withMainFor(*solve, units[0].source);

  // The options do apply to the kernels of a program that cannot be built, so they are judged only afterwards.
  const compile::Unit& mainUnit = solve ? units[0] : unitWithMain(units);
  const std::unique_ptr<compile::Executable> program = buildUnlessCancelled(compiler, units, options, console);
  requireOptionsApply(request, solve.has_value());

  // Some programs look for their data beside argv[0], so that is the main source's path without its ending.
  settings.arguments = {std::filesystem::path(mainUnit.path).replace_extension().string()};
  settings.arguments.insert(settings.arguments.end(), request.arguments.begin(), request.arguments.end());

  settings.folder = request.folder.value_or("");
  settings.arch = program->arch();
  requireRunsOn(settings.card, settings.arch);
  settings.optimised = [&](const std::string& symbol, const Card& card) {
    return ifItCompiles([&] { return kernelOn(compiler, card, ownUnits, options, symbol); });
  };
  settings.optimisedPtx = [&](const std::string& symbol, const Card& card) {
    return compiler.programs()->ptxWithKernel(ownUnits, optimisedFor(card, options), symbol);
  };
  settings.scalesPasses = request.maxPasses == RunLimits{}.passesPerBlock;
  settings.limits.cancelled = &console.cancelled;
  settings.sizeLimits = request.limits;
  settings.focus = request.focus;
  settings.expected = givenValuesOf(request);
  settings.serialVersionOf = serialFinderFor(compiler, ownUnits, options);
  if (console.onPreview) {
    // The launch that is on view must not lose its steps when the run ends.
    if (settings.focus.launch == Focus::kNothing) settings.focus.launch = 0;
    settings.onPreview = [&](Recording& preview) {
      preview.sources = program->files();
      constants.noteIn(preview);
      console.onPreview(protocol::encodePreview(preview, nullptr));
    };
  }

  const auto run = [&](const runtime::SolveArguments& arguments) {
    settings.solve = &arguments;
    return arguments.isTrial ? tryProgram(*program, devices.interpreter, settings, console)
                             : runtime::runProgram(*program, devices.chosen, settings, console);
  };
  Recording recording = solve ? callSolve(compiler, request, *solve, ownUnits[0].source.text, run, file)
                              : runtime::runProgram(*program, devices.chosen, settings, console);
  if (request.expected.size() == 1 && request.expected.contains("")) checkSolveWroteItsResult(recording);
  constants.noteIn(recording);
  return recording;
}

}  // namespace warpwalk::engine

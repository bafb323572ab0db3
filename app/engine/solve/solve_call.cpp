#include "engine/solve/solve_call.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "engine/solve/arguments.hpp"
#include "engine/user_choices.hpp"
#include "engine/user_values.hpp"
#include "setup/setup.hpp"
#include "source/device_part.hpp"
#include "source/diagnostics.hpp"
#include "source/top_level.hpp"

namespace warpwalk::engine {
namespace {

/// An empty kernel with solve's parameters, whose debug information gives their types.
constexpr const char* kTwinKernel = "warpwalk_solve_twin";

/// The tokens of solve's definition.
source::TokenSpan definitionOfSolve(const source::Tokens& tokens) {
  for (const source::TopLevelItem& item : source::topLevelItems(tokens)) {
    const bool onHost = item.function && !item.function->kernel && !item.function->device;
    if (onHost && item.function->name == "solve" && item.scope.empty()) return item.tokens;
  }
  return tokens;
}

/// Whether solve() wants the host's memory: it copies its buffers to or from the device, and gives none to a kernel.
bool takesHostMemory(const source::Signature& solve, source::TokenSpan tokens) {
  const auto namesBuffer = [&](source::TokenSpan code) {
    return std::ranges::any_of(solve.parameters, [&](const source::Declarator& parameter) {
      return parameter.isPointer() && source::has(code, parameter.name);
    });
  };

  bool copies = false;
  for (size_t i = solve.body; i + 1 < tokens.size(); ++i) {
    const source::TokenSpan rest = tokens.subspan(i);
    if (rest[0] == "<<<" && namesBuffer({rest.begin(), std::ranges::find(rest, ";")})) return false;
    if (rest[0] != "cudaMemcpy" && rest[0] != "cudaMemcpyAsync") continue;

    const std::vector<source::TokenSpan> arguments =
        source::splitAtCommas(rest.subspan(2, source::closingOf(rest, 1) - 2));
    if (arguments.size() < 4) continue;
    const bool uploads = source::has(arguments[3], "cudaMemcpyHostToDevice") && namesBuffer(arguments[1]);
    copies = copies || uploads;
  }
  return copies;
}

/// Compiles the twin of solve(), and leaves it as the only launch of `file`.
setup::Build buildTwin(compile::Compiler& compiler, const protocol::Request& request, const source::Signature& solve,
                       const std::string& source, lesson::LaunchFile& file) {
  std::vector<std::string> parameters;
  for (const source::Declarator& parameter : solve.parameters) {
    parameters.push_back(parameter.type + " " + parameter.name);
  }
  const std::string text =
      fmt::format("{}\n__global__ void {}({}) {{}}\n", source, kTwinKernel, fmt::join(parameters, ", "));

  file = {};
  file.source = request.target;
  chooseLaunch(file, request);
  file.launches = {{.kernel = kTwinKernel, .formulas = {{"1"}, {"1"}}}};
  const auto compile = [&](const std::string& code) {
    return setup::buildKernels(compiler, file, code, {}, request, nullptr);
  };
  setup::Build build;
  try {
    // Without its host code, the file compiles many times faster.
    build = compile(source::devicePartOf(text, {}).text);
  } catch (const source::CompileError&) {
    build = compile(text);
  }

  Program& twin = build.programs[0];
  twin.name = "solve";
  if (!std::ranges::equal(twin.parameters, solve.parameters, {}, &Parameter::name, &source::Declarator::name)) {
    fail(
        "warpwalk can give solve only numbers and pointers, and it takes a struct. Add a main() that calls it, or name "
        "a kernel with --kernel");
  }
  return build;
}

/// Makes the arguments that a complete file describes, and gives `settings` the scalars among them.
runtime::SolveArguments argumentsOf(const lesson::LaunchFile& file, const setup::Build& build,
                                    std::vector<Setting>& settings) {
  Recording made = setup::setUp(file, build);
  KernelRun& all = made.kernels();
  runtime::SolveArguments arguments{.run = {.memory = {{}}}};
  settings.clear();
  for (const Parameter& parameter : build.programs[0].parameters) {
    if (parameter.type != Scalar::Pointer) {
      settings.push_back({parameter.name, made.launches[0].launch.argument(parameter)});
      arguments.values.emplace_back(settings.back().value);
      continue;
    }
    const uint32_t index = setup::bufferNamed(all.buffers, parameter.name).value();
    arguments.values.emplace_back(append(arguments.run.buffers, all.buffers[index]));
    arguments.run.roles.push_back(all.roles[index]);
    arguments.run.memory[0].push_back(std::move(all.memory[0][index]));
  }
  return arguments;
}

/// Describes a guess, as in "N = 307" or "sums has M * N = 1,591 elements, all 0".
std::string describeSolveGuess(const std::string& name, const lesson::LaunchFile& file, const Recording& recording) {
  const auto setting = std::ranges::find(recording.settings, name, &Setting::name);
  if (setting != recording.settings.end()) return fmt::format("{} = {}", name, setting->value.text());

  const lesson::BufferSpec& spec = file.buffers.at(name);
  std::vector<std::string> factors = spec.shape;
  for (std::string& factor : factors) {
    if (factors.size() > 1 && factor.find_first_of("+-/") != factor.npos) factor = fmt::format("({})", factor);
  }
  const std::string formula = fmt::format("{}", fmt::join(factors, " * "));
  const uint64_t length = std::ranges::find(recording.solveCall->buffers, name, &Array::name)->length();
  return fmt::format("{} has {}{}{}", name, formula == fmt::to_string(length) ? "" : formula + " = ",
                     counted(length, "element"), spec.fill == lesson::Fill::Zeros ? ", set to 0 before the call" : "");
}

/// Opens each finding that other arguments might have avoided with the guesses that it rests on.
void admitSolveGuesses(Recording& recording, const protocol::Request& request) {
  const KernelRun& call = *recording.solveCall;
  const auto isBuffer = [&](const std::string& name) {
    return std::ranges::count(call.buffers, name, &Array::name) != 0;
  };
  bool hasMadeUpInput = false;
  for (size_t i = 0; i < call.buffers.size(); ++i) {
    hasMadeUpInput = hasMadeUpInput || (!call.roles[i].output && !request.settings.contains(call.buffers[i].name));
  }

  for (Finding& finding : recording.findings) {
    const FindingKind kind = finding.kind;
    const bool restsOnRun = kind == FindingKind::NotANumber || kind == FindingKind::DroppedValue ||
                            kind == FindingKind::UnwrittenOutput || kind == FindingKind::NothingDone;
    if (!finding.isError() && !(finding.isWarning() && restsOnRun)) continue;

    std::vector<std::string> texts;
    for (const Guess& guess : recording.guesses) {
      const bool bears =
          !isBuffer(guess.subject) || finding.concerns(guess.subject) || kind == FindingKind::InvalidCopy;
      if (bears) texts.push_back(guess.text);
    }
    // Nearly any formula gives a NaN for some numbers, and the user did not choose these.
    if (kind == FindingKind::NotANumber && hasMadeUpInput) {
      finding.ownSeverity = Severity::Note;
      texts.emplace_back("the input values");
    }
    if (texts.empty()) continue;
    finding.guessNote =
        fmt::format("This rests on {} ({}).", texts.size() == 1 ? "a guess" : "guesses", fmt::join(texts, "; "));
  }
  std::ranges::stable_sort(recording.findings, {}, &Finding::severity);
}

}  // namespace

std::string withMainFor(const source::Signature& solve, const SourceFile& source) {
  const source::Tokens tokens = source::tokenise(source.text);
  const source::TokenSpan definition = definitionOfSolve(tokens);
  const char* allocate = takesHostMemory(solve, definition) ? "cudaMallocHost" : "cudaMalloc";

  // The variables have the parameters' names, which the timeline then shows.
  std::string allocations;
  std::vector<std::string> arguments;
  for (const source::Declarator& parameter : solve.parameters) {
    const size_t index = arguments.size();
    arguments.push_back(fmt::format("WarpwalkArgument({})", index));
    allocations += fmt::format("if ({2}({1}) > 0) {{ void* {0} = 0; {3}(&{0}, {2}({1})); {4}({1}, {0}); }} ",
                               parameter.name, index, runtime::kSolveBytesCall, allocate, runtime::kSolveFillCall);
  }

  // All of this counts as the line on which solve begins, so that is where its buffers come from and go to.
  const auto line = 1 + std::count(source.text.data(), std::ranges::find(definition, "solve")->data(), '\n');
  return fmt::format(
      "{0}\n\n#line {1} {2:?}\n"
      "extern \"C\" {{ long {3}(long); long {4}(long, void*); long {5}(long, void*); long {6}(); }} "
      "struct WarpwalkArgument {{ long warpwalkIndex; explicit WarpwalkArgument(long warpwalkGiven) : "
      "warpwalkIndex(warpwalkGiven) {{}} "
      "template <class WarpwalkType> operator WarpwalkType() const {{ WarpwalkType warpwalkValue{{}}; "
      "{5}(warpwalkIndex, &warpwalkValue); return warpwalkValue; }} }}; "
      "int main() {{ {7} (void)solve({8}); {6}(); }}\n",
      source.text, line, source.name, runtime::kSolveBytesCall, runtime::kSolveFillCall, runtime::kSolveValueCall,
      runtime::kSolveEndCall, allocations, fmt::join(arguments, ", "));
}

Recording callSolve(compile::Compiler& compiler, const protocol::Request& request, const source::Signature& solve,
                    const std::string& source, const RunSolve& run, lesson::LaunchFile& file) {
  const setup::Build build = buildTwin(compiler, request, solve, source, file);
  const auto call = [&](const lesson::LaunchFile& complete, bool isTrial) {
    std::vector<Setting> settings;
    runtime::SolveArguments arguments = argumentsOf(complete, build, settings);
    arguments.isTrial = isTrial;
    Recording recording = run(arguments);
    recording.settings = std::move(settings);
    return recording;
  };

  const FixedShapes shapes = chooseValues(file, request, build);
  const std::vector<std::string> guessed =
      completeSolveArguments(file, shapes, build, [&](const lesson::LaunchFile& trial) { return call(trial, true); });

  Recording recording = call(file, false);
  recording.sources[0].text = source;
  for (const auto& [name, buffer] : file.buffers) {
    for (const std::string& assumption : buffer.values.assumptions) recording.guesses.push_back({name, assumption});
  }
  for (const std::string& name : guessed) {
    recording.guesses.push_back({name, describeSolveGuess(name, file, recording)});
  }
  admitSolveGuesses(recording, request);
  std::ranges::copy(file.remarks, std::back_inserter(recording.guesses));
  return recording;
}

}  // namespace warpwalk::engine

#include "engine/every_kernel.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "lesson/catalogue.hpp"
#include "source/signature.hpp"

namespace warpwalk::engine {
namespace {

/// Adds a run, without what it says about the other kernels, and without the findings that the first run has too.
void addRun(FileCheck& check, Recording run) {
  run.kernelsNotRun.clear();
  std::erase_if(run.guesses, [](const Guess& guess) { return guess.subject == "kernel"; });
  std::erase_if(run.findings, [&](const Finding& finding) {
    const auto isSame = [&](const Finding& other) {
      return other.file == finding.file && other.message() == finding.message();
    };
    return finding.launch == kNone && std::ranges::any_of(check.runs, [&](const Recording& earlier) {
             return std::ranges::any_of(earlier.findings, isSame);
           });
  });
  check.runs.push_back(std::move(run));
}

void runEach(Engine& engine, protocol::Request request, const std::vector<std::string>& kernels, FileCheck& check) {
  std::set<std::string> seen;
  for (const Recording& run : check.runs) seen.insert(run.launches[0].launch.program.name);

  for (const std::string& kernel : kernels) {
    if (!seen.insert(kernel).second) {
      check.leftOut.push_back({kernel, "another kernel has the same name"});
      continue;
    }
    request.kernel = kernel;
    try {
      addRun(check, engine.run(request, Engine::Keep::Findings));
    } catch (const Error& error) {
      check.leftOut.push_back({kernel, error.what()});
    }
  }
}

}  // namespace

Standing FileCheck::standing() const {
  if (std::ranges::any_of(runs, &Recording::hasErrors)) return Standing::Mistaken;
  if (std::ranges::any_of(runs, &Recording::hasWarnings)) return Standing::Doubtful;
  const auto isClean = [](const Recording& run) { return standingOf(run) == Standing::Clean; };
  return leftOut.empty() && std::ranges::all_of(runs, isClean) ? Standing::Clean : Standing::Incomplete;
}

std::string FileCheck::headline() const {
  const auto count = [&](Severity severity) {
    uint64_t findings = 0;
    for (const Recording& run : runs) findings += std::ranges::count(run.findings, severity, &Finding::severity);
    return findings;
  };
  switch (standing()) {
    case Standing::Mistaken: return counted(count(Severity::Error), "mistake") + " found";
    case Standing::Doubtful: return counted(count(Severity::Warning), "warning");
    case Standing::Clean: return "No mistakes found";
    case Standing::Incomplete: break;
  }
  if (!leftOut.empty()) return "Only some kernels were checked";
  return headlineOf(*std::ranges::find(runs, Standing::Incomplete, standingOf));
}

bool isAboutEveryKernel(const protocol::Request& request) {
  const std::string& target = request.target;
  const bool isSource = !lesson::isLesson(target) && !lesson::isRecording(target) && !lesson::isLaunchFile(target);
  return isSource && request.choiceFor(0) == protocol::LaunchChoice{} && request.settings.empty() &&
         request.shapes.empty() && request.expected.empty() && !request.small;
}

FileCheck checkOtherKernels(Engine& engine, const protocol::Request& request, Recording first) {
  const std::vector<std::string> others = first.kernelsNotRun;
  FileCheck check;
  addRun(check, std::move(first));
  runEach(engine, request, others, check);
  return check;
}

std::optional<FileCheck> checkKernelsAfterFailure(Engine& engine, const protocol::Request& request,
                                                  const Error& error) {
  // Without a kernel chosen, the file itself was at fault.
  const std::string first = engine.launchFile().launches[0].kernel;
  if (first.empty() || engine.isWholeProgram(request)) return std::nullopt;

  const std::string text = readSource(request.target, request.limits.sourceBytes, request.editedSource);
  std::vector<std::string> others;
  for (const source::Signature& kernel : source::kernelsIn(text)) {
    if (kernel.name != first.substr(0, first.find('<')) && !kernel.name.ends_with("serial")) {
      others.push_back(kernel.name);
    }
  }

  FileCheck check{.leftOut = {{first, error.what()}}, .firstFailed = true};
  runEach(engine, request, others, check);
  return check.runs.empty() ? std::nullopt : std::optional(std::move(check));
}

}  // namespace warpwalk::engine

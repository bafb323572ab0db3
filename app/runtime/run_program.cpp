#include "runtime/run_program.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "runtime/calls/calls.hpp"
#include "runtime/context.hpp"
#include "runtime/crash.hpp"

namespace warpwalk::runtime {
namespace {

/// Throws an Error that says why the program's own code never began.
[[noreturn]] void failToStart(const Child::Ending& ending, const Console& console) {
  if (console.cancelled) fail("the run was cancelled before the program had started");

  // If the program was executed, the dynamic loader may have printed the reason.
  std::string reason = ending.startFailure.value_or(std::string(trim(ending.run.standardError)));
  if (reason.empty()) reason = "the system could not load it. Its global arrays may be too large";
  fail("the program could not start: {}", reason);
}

/// Adds the findings that only the end of the program can show.
void addFinalFindings(Context& context, Recording& recording) {
  std::vector<Finding>& findings = recording.findings;
  context.untimedWork.report(findings);
  if (context.hostMemory.reachedLimit()) {
    findings.push_back({.kind = FindingKind::LimitReached,
                        .text =
                            "Not all of the host's accesses to managed and pinned memory were checked. The program has "
                            "too many such buffers, or works on too many pieces of them beside the GPU.",
                        .hint = "To have everything checked, try the program on a smaller problem.",
                        .launch = kNone});
  }

  // A program that ends early has had no chance to free its memory.
  if (recording.program().end != ProgramRun::End::Exited) return;
  std::ranges::move(context.leaksBeforeReset, std::back_inserter(findings));
  context.leaks.report(context.memory, context.streams, findings);
}

}  // namespace

Recording runProgram(const compile::Executable& program, Device& device, const Settings& settings, Console& console) {
  Context context(program, device, settings, console);
  context.serve();
  const Child::Ending ending = context.child.wait();
  if (!context.started) failToStart(ending, console);

  Recording recording{.sources = program.files(), .ptx = context.modules.allPtx(), .run = ending.run};
  if (settings.solve != nullptr) recording.solveCall = solveCallOf(context);
  ProgramRun::End& end = recording.program().end;
  // A program that warpwalk killed looks as if it had crashed.
  if (end == ProgramRun::End::Crashed && context.stopped) end = ProgramRun::End::Stopped;
  // A program may catch Ctrl+C, and end as if it were done.
  if (console.cancelled) end = ProgramRun::End::Cancelled;

  // Add the launches with their findings, and then the findings about the program as a whole.
  context.journal.finish(recording);
  if (end == ProgramRun::End::Crashed) {
    recording.findings.push_back(explainCrash(ending, context.places, context.memory));
  }
  if (end == ProgramRun::End::Exited && !context.pending.output.empty()) {
    recording.findings.push_back(
        findingAt(context.pendingSince, FindingKind::LostOutput,
                  "what this kernel printed is lost, because the program ends without waiting for it.",
                  "Call cudaDeviceSynchronize() after the launch."));
  }
  addFinalFindings(context, recording);
  if (settings.solve == nullptr || !settings.solve->isTrial) context.results.report(recording);
  addFailedExit(recording);
  context.launcher.effects().report(recording);
  std::ranges::copy(program.warnings(), std::back_inserter(recording.findings));

  // Almost any other mistake can leave a result unread, so that comes last.
  if (end == ProgramRun::End::Exited && recording.program().exitCode == 0 && !recording.hasErrors()) {
    context.unreadResults.report(recording.findings, context.timedWithEvents || context.untimedWork.clockWasRead());
  }

  recording.program().timeline = context.streams.timeline(context.memory, recording.findings);
  std::ranges::stable_sort(recording.findings, {}, &Finding::severity);
  recording.kernelsNotRun = context.modules.kernelsBesides(recording.launches);
  return recording;
}

}  // namespace warpwalk::runtime

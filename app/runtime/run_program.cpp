#include "runtime/run_program.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "runtime/context.hpp"
#include "runtime/crash.hpp"

namespace warpwalk::runtime {

Recording runProgram(const compile::Executable& program, Device& device, const Settings& settings, Console& console) {
  Context context(program, device, settings, console);
  context.serve();
  const Child::Ending ending = context.child.wait();
  if (!context.started && console.cancelled) fail("the run was cancelled before the program had started");
  if (!context.started) {
    const std::string_view reason = trim(ending.run.standardError);
    fail("the program could not start: {}",
         reason.empty() ? "the system could not load it. Its global arrays may be too large" : reason);
  }

  Recording recording{.sources = program.files(), .ptx = context.modules.allPtx(), .run = ending.run};
  ProgramRun::End& end = recording.program().end;
  if (end == ProgramRun::End::Crashed && context.stopped) end = ProgramRun::End::Stopped;
  // A program may catch Ctrl+C, and end as if it were done.
  if (console.cancelled) end = ProgramRun::End::Cancelled;

  context.journal.finish(recording);
  if (end == ProgramRun::End::Crashed) {
    recording.findings.push_back(explainCrash(ending, context.places, context.memory));
  }
  if (end == ProgramRun::End::Exited && !context.unseen.output.empty()) {
    recording.findings.push_back(
        findingAt(context.unseenSince, FindingKind::LostOutput,
                  "what this kernel printed is lost, because the program ends without waiting for it.",
                  "Call cudaDeviceSynchronize() after the launch."));
  }

  addFailedExit(recording);
  context.launcher.effects().report(recording);
  std::ranges::copy(program.warnings(), std::back_inserter(recording.findings));
  std::ranges::stable_sort(recording.findings, {}, &Finding::severity);
  recording.kernelsNotRun = context.modules.kernelsBesides(recording.launches);
  return recording;
}

}  // namespace warpwalk::runtime

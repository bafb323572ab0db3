#include "runtime/run_program.hpp"

#include "runtime/context.hpp"
#include "runtime/crash.hpp"

namespace warpwalk::runtime {

Recording runProgram(const compile::Executable& program, Device& device, const Settings& settings, Console& console) {
  Context context(program, device, settings, console);
  context.serve();
  const Child::Ending ending = context.child.wait();

  Recording recording{.sources = program.files(), .ptx = context.modules.allPtx(), .program = ending.run};
  ProgramRun::End& end = recording.program->end;
  if (end == ProgramRun::End::Crashed && (console.cancelled || context.stopped)) {
    end = console.cancelled ? ProgramRun::End::Cancelled : ProgramRun::End::Stopped;
  }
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
  recording.findings.insert(recording.findings.end(), program.notes().begin(), program.notes().end());
  std::ranges::stable_partition(recording.findings, &Finding::isError);
  return recording;
}

}  // namespace warpwalk::runtime

#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/options.hpp"
#include "cli/say.hpp"
#include "cli/terminal.hpp"
#include "compile/toolkit_compiler.hpp"
#include "engine/local_backend.hpp"
#include "experiments/run_sweep.hpp"
#include "gpu/gpu_device.hpp"
#include "lesson/catalogue.hpp"
#include "lesson/users_file.hpp"
#include "protocol/worker_backend.hpp"
#include "protocol/worker_server.hpp"
#include "trace/file/recording_file.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::cli {
namespace {

using Keep = engine::Engine::Keep;

[[noreturn]] void becomeGui(const protocol::WindowJob& job) {
  const std::string program = (programFolder() / "warpwalk-gui").string();
  execl(program.c_str(), program.c_str(), protocol::toJson(job).c_str(), nullptr);
  fail("cannot start {}: {}", program, std::strerror(errno));
}

void explain(const protocol::WindowJob& job, bool json, engine::Engine& engine) {
  if (!job.thread && !job.element) fail("explain needs --thread BLOCK:THREAD or --element 'NAME[INDEX]'");
  const auto recording = std::make_shared<Recording>(runAtTerminal(engine, job.request, Keep::ManyEvents, false));
  const uint32_t launch = job.launch == kNone ? size32(recording->launches) - 1 : job.launch;
  const replay::Replay replay = !job.thread ? replay::Replay(recording, launch)
                                            : replay::Replay(recording, launch, replay::Replay::WithoutSteps{});
  replay.requireShown(job.request.focus.repeat);
  job.thread ? printThread(replay, *job.thread, json) : printElement(replay, *job.element, json);
}

protocol::Sweep sweepOf(const Invocation& invocation) {
  const protocol::WindowJob& job = invocation.job;
  protocol::Sweep sweep{.request = job.request, .launch = job.launch};
  if (!trim(job.blocks).empty() || !trim(job.grids).empty()) {
    sweep.points = protocol::pointsOf(job.blocks, job.grids);
  } else if (const auto ladder = lesson::openTarget(job.request.target, job.request.variant).ladder) {
    sweep = protocol::sweepOf(*ladder, job.request);
    sweep.request.settings = job.request.settings;
  } else {
    fail("sweep needs --blocks, such as 32,64,128 or 16x16,32x8, or --grids");
  }
  for (const auto& [name, value] : invocation.timedSizes) sweep.timedSizes[name] = value;
  return sweep;
}

int runCommand(Invocation& invocation, engine::Engine& engine) {
  const std::string& command = invocation.command;
  const protocol::WindowJob& job = invocation.job;
  if (command.empty() || command == "render") {
    // A mistyped list is refused before a window opens.
    protocol::pointsOf(job.blocks, job.grids);
    becomeGui(job);
  }
  // A recording cannot compile its kernel later on, so it takes a card along.
  const bool needsCard = command == "record" && !job.card && !lesson::isRecording(job.request.target);
  invocation.job.request.card = needsCard ? engine.usualCard(job.request) : job.card;
  if (command == "sweep") {
    return printSweep(sweepOf(invocation), invocation.json  ? TableFormat::Json
                                           : invocation.csv ? TableFormat::Csv
                                                            : TableFormat::Text);
  }
  if (command == "check" && !invocation.exercise.empty()) {
    if (job.request != job.request.following({})) {
      fail("an exercise is marked with its own launches and sizes, so leave out the options that change them");
    }
    return printMarks(job.request, invocation.json, invocation.strict);
  }
  if (command == "doctor") return printDoctor(engine) ? 0 : kCouldNotRun;
  if (command == "check") {
    const Recording recording = runAtTerminal(engine, job.request, Keep::Findings, !invocation.json);
    if (recording.isProgram() && lesson::isRecording(job.request.target) && !invocation.json) {
      say("{}", recording.program().transcript);
    }
    printCheck(recording, invocation.json);
    if (recording.hasErrors()) return kFoundMistake;
    if (recording.wasCancelled()) return kCouldNotRun;
    return invocation.strict && recording.hasWarnings() ? kFoundMistake : 0;
  }
  if (command == "lessons" || command == "exercises") {
    return printLessons(command == "exercises", invocation.json) ? 0 : kCouldNotRun;
  }
  if (command == "worker") {
    engine::LocalBackend backend(engine.compiler(), gpu::openGpu);
    protocol::serveRequests(backend, [&] { return backend.needsRestart(); });
  }
  if (command == "explain") explain(job, invocation.json, engine);
  if (command == "record") {
    const std::string output = job.output.value_or("");
    if (!lesson::isRecording(output)) fail("a recording's name must end in .warp, and {} does not", output);
    lesson::requireReplaceable(output);
    // The sweep comes first, since it refuses a whole program.
    std::optional<protocol::Sweep> sweep;
    if (!job.blocks.empty() || !job.grids.empty()) {
      sweep = sweepOf(invocation);
      sweep->growsGivenSizes = true;
      protocol::WorkerBackend worker;
      sweep = experiments::runSweep(std::move(*sweep), worker);
    }
    Recording recording = runAtTerminal(engine, job.request, Keep::Events, true);
    if (sweep) protocol::store(std::move(*sweep), recording);
    lesson::saveUsersFile(output, encodeRecording(recording));
    say("{}. {}. Wrote {}\n", deviceText(recording), headlineOf(recording), output);
    if (recording.wasCancelled()) return kCouldNotRun;
  }
  return 0;
}

}  // namespace
}  // namespace warpwalk::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting an error fails too
  using namespace warpwalk;
  cli::Invocation invocation;
  compile::ToolkitCompiler compiler;
  engine::Devices devices(gpu::openGpu);
  engine::Engine engine(compiler, devices);
  int status = cli::kCouldNotRun;
  try {
    const std::optional<int> settled = cli::parseCommandLine(argc, argv, invocation);
    status = settled ? *settled : cli::runCommand(invocation, engine);
  } catch (const std::exception& error) {
    cli::complain(messageOf(error));
    if (invocation.json) cli::printJson({{"format", 1}, {"error", messageOf(error)}});
  }
  // The driver's exit handlers would wait for a kernel that hangs.
  _exit(std::fflush(stdout) == 0 ? status : cli::kCouldNotRun);
}

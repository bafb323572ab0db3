#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/cell.hpp"
#include "cli/commands.hpp"
#include "cli/estimate_report.hpp"
#include "cli/json.hpp"
#include "cli/marks_report.hpp"
#include "cli/options.hpp"
#include "cli/saved_buffers.hpp"
#include "cli/say.hpp"
#include "cli/terminal.hpp"
#include "compile/toolkit.hpp"
#include "compile/toolkit_compiler.hpp"
#include "engine/local_backend.hpp"
#include "engine/small/search.hpp"
#include "experiments/run_sweep.hpp"
#include "gpu/gpu_device.hpp"
#include "lesson/catalogue.hpp"
#include "lesson/users_file.hpp"
#include "notebook/cell_view.hpp"
#include "notebook/relay.hpp"
#include "protocol/make_small.hpp"
#include "protocol/worker_backend.hpp"
#include "protocol/worker_server.hpp"
#include "source/tokens.hpp"
#include "trace/file/recording_file.hpp"
#include "trace/verdict.hpp"
#include "web/server/commands.hpp"
#include "web/server/confined_compiler.hpp"

namespace warpwalk::cli {
namespace {

using Keep = engine::Engine::Keep;

std::unique_ptr<Gpu> openGpuForToolkit() {
  const compile::Toolkit& toolkit = compile::toolkit();
  return gpu::openGpu({1000 * toolkit.major + 10 * toolkit.minor, compile::howToInstallToolkit()});
}

Format formatOf(const Invocation& invocation) {
  if (invocation.json) return Format::Json;
  return invocation.csv ? Format::Csv : Format::Text;
}

/// The sweep that --blocks, --grids and --vary ask for, or else that of the target's ladder.
protocol::Sweep sweepOf(const Invocation& invocation) {
  const protocol::WindowJob& job = invocation.job;
  protocol::Sweep sweep;
  if (!job.swept.isEmpty()) {
    sweep = protocol::sweepOf(job.swept, job.request, job.launch);
  } else if (const auto ladder = lesson::openTarget(job.request.target, job.request.variant).ladder) {
    sweep = protocol::sweepOf(*ladder, job.request);
    sweep.request.settings = job.request.settings;
  } else {
    fail("sweep needs --blocks, such as 32,64,128 or 16x16,32x8, or --grids, or --vary");
  }
  for (const auto& [name, value] : invocation.timedSizes) sweep.timedSizes[name] = value;
  return sweep;
}

/// Prepares standard input for a second run of a program. Returns false if the first may have used it up.
bool rewindsInput(const Recording& first, off_t start) {
  if (start >= 0 && lseek(STDIN_FILENO, start, SEEK_SET) == start) return true;
  return std::ranges::none_of(first.sources, [](const SourceFile& file) {
    return std::ranges::any_of(source::tokenise(file.text), [](std::string_view token) {
      return source::isOneOf(token, {"scanf", "cin", "stdin", "getchar", "gets", "read"});
    });
  });
}

// Each function from here on does one command, and returns its exit status.

/// The window and `render` need OpenGL, which only warpwalk-gui links. So this process turns into that program.
[[noreturn]] void becomeGui(const protocol::WindowJob& job) {
  // A mistyped list is refused before a window opens.
  protocol::sweepOf(job.swept);

  const std::string program = (programFolder() / "warpwalk-gui").string();
  if (!std::filesystem::exists(program)) {
    fail("this build has neither the window nor `render`. `warpwalk serve` shows the window in a browser");
  }
  execl(program.c_str(), program.c_str(), protocol::toJson(job).c_str(), nullptr);
  fail("cannot start {}: {}", program, std::strerror(errno));
}

int list(Listing listing, const Invocation& invocation) {
  return printLessons(listing, formatOf(invocation)) ? kSuccess : kCouldNotRun;
}

int reportFileCheck(const engine::FileCheck& check, const Invocation& invocation) {
  printCheck(check, formatOf(invocation));
  const Standing standing = check.standing();
  if (standing == Standing::Mistaken) return kFoundMistake;
  if (check.firstFailed) return kCouldNotRun;
  return invocation.strict && standing == Standing::Doubtful ? kFoundMistake : kSuccess;
}

int check(const Invocation& invocation, engine::Engine& engine) {
  // JSON has a program's output inside it. Otherwise the output comes first, live or from a stored recording.
  const protocol::Request& request = invocation.job.request;
  const ProgramOutput output = invocation.json ? ProgramOutput::Hidden : ProgramOutput::Shown;
  const bool coversAll = engine::isAboutEveryKernel(request) && invocation.saves.empty();
  requireSavable(invocation.saves);

  Recording recording;
  try {
    recording = runAtTerminal(engine, request, invocation.saves.empty() ? Keep::Findings : Keep::Events, output);
  } catch (const Error& error) {
    const auto others = coversAll ? engine::checkKernelsAfterFailure(engine, request, error) : std::nullopt;
    if (!others) throw;
    complain(error.what());
    return reportFileCheck(*others, invocation);
  }
  if (coversAll && !recording.isProgram() && !recording.kernelsNotRun.empty()) {
    return reportFileCheck(engine::checkOtherKernels(engine, request, std::move(recording)), invocation);
  }

  if (output == ProgramOutput::Shown && recording.isProgram() && lesson::isRecording(request.target)) {
    say("{}", recording.program().transcript);
  }
  saveBuffers(recording, invocation);
  printCheck(recording, formatOf(invocation));

  if (recording.hasErrors()) return kFoundMistake;
  if (recording.wasCancelled()) return kCouldNotRun;
  return invocation.strict && recording.hasWarnings() ? kFoundMistake : kSuccess;
}

/// Does `check --exercise`.
int markExercise(const Invocation& invocation) {
  requireMarkable(invocation);
  return printMarks(invocation.job.request, formatOf(invocation), invocation.strict);
}

int explain(const Invocation& invocation, engine::Engine& engine) {
  const protocol::WindowJob& job = invocation.job;
  if (!job.thread && !job.element) fail("explain needs --thread BLOCK:THREAD or --element 'NAME[INDEX]'");

  const off_t inputStart = lseek(STDIN_FILENO, 0, SEEK_CUR);
  const auto recording =
      std::make_shared<Recording>(runAtTerminal(engine, job.request, Keep::ManyEvents, ProgramOutput::Hidden));
  const uint32_t launch = job.launch == kNone ? size32(recording->launches) - 1 : job.launch;
  // One thread is followed by itself, so the events need not be grouped into steps.
  const replay::Replay replay = job.thread ? replay::Replay(recording, launch, replay::Replay::WithoutSteps{})
                                           : replay::Replay(recording, launch);
  replay.requireShown(job.request.focus.repeat);

  if (job.thread) {
    printThread(replay, *job.thread, formatOf(invocation));
    return kSuccess;
  }

  // Only the run shows which block writes the element. If that was not kept, a second run keeps it. A program gets a
  // second run only if it can have the same input again.
  const std::string blocks = unkeptBlocksBehind(replay, *job.element);
  const bool mayRunAgain = job.request.focus.block.empty() && !lesson::isRecording(job.request.target);
  if (!blocks.empty() && mayRunAgain && (!recording->isProgram() || rewindsInput(*recording, inputStart))) {
    Invocation again = invocation;
    again.job.request.focus.block = blocks;
    return explain(again, engine);
  }
  printElement(replay, *job.element, formatOf(invocation));
  return kSuccess;
}

int record(Invocation invocation, engine::Engine& engine) {
  // A recording cannot compile its kernel later on, so it takes the occupancy and the estimate for one card along.
  protocol::WindowJob& job = invocation.job;
  job.request.wantsOccupancy = !lesson::isRecording(job.request.target);

  const std::string output = job.output.value_or("");
  if (!lesson::isRecording(output)) fail("a recording's name must end in .warp, and {} does not", output);
  lesson::requireReplaceable(output);

  // The sweep comes first, so that it refuses a whole program before that has run.
  std::optional<protocol::Sweep> sweep;
  if (!job.swept.isEmpty()) {
    sweep = sweepOf(invocation);
    sweep->growsGivenSizes = true;
    protocol::WorkerBackend worker;
    sweep = experiments::runSweep(std::move(*sweep), worker);
  }

  Recording recording = runAtTerminal(engine, job.request, Keep::Events, ProgramOutput::Shown);
  if (sweep) protocol::store(std::move(*sweep), recording);
  lesson::saveUsersFile(output, encodeRecording(recording));
  say("{}. {}. Wrote {}\n", deviceText(recording), headlineOf(recording), output);
  return recording.wasCancelled() ? kCouldNotRun : kSuccess;
}

int serve(const Invocation& invocation, engine::Engine& engine) {
  protocol::sweepOf(invocation.job.swept);
  if (invocation.servesClass) {
    web::serveClass(invocation.endpoint, invocation.playlists, engine);
  } else {
    web::servePersonally(invocation.endpoint.port, invocation.job);
  }
  return kSuccess;
}

int serveAsWorker(compile::Compiler& compiler) {
  engine::LocalBackend backend(compiler, openGpuForToolkit);
  protocol::serveRequests(backend, [&] { return backend.needsRestart(); });
  return kSuccess;
}

/// Does the first half of --small: it runs the target, and makes the invocation ask for the stand-in.
void makeSmall(Invocation& invocation, engine::Engine& engine) {
  protocol::WindowJob& job = invocation.job;
  if (!invocation.exercise.empty()) fail("an exercise is marked with its own launches and sizes, so leave out --small");
  const protocol::SmallOptions options(job.request, job.madeSmall.value_or(Focus{}));
  const Recording real = runAtTerminal(engine, options.realRequest(), Keep::Events, ProgramOutput::Hidden);
  job.request = engine::withSmallChoice(engine, options.smallRequest(real));
  job.madeSmall.reset();
}

int runCommand(Invocation& invocation, engine::Engine& engine) {
  // A window finds the stand-in by itself, but a cell needs its results first.
  const bool showsViews = invocation.opensWindow() || invocation.command == Command::Render;
  if (invocation.job.madeSmall && (!showsViews || invocation.command == Command::Cell)) makeSmall(invocation, engine);

  switch (invocation.command) {
    case Command::Window:
    case Command::Render: becomeGui(invocation.job);
    case Command::Lessons: return list(Listing::Lessons, invocation);
    case Command::Exercises: return list(Listing::Exercises, invocation);
    case Command::Check: return invocation.exercise.empty() ? check(invocation, engine) : markExercise(invocation);
    case Command::Explain: return explain(invocation, engine);
    case Command::Record: return record(invocation, engine);
    case Command::Estimate: return printEstimates(engine.estimate(invocation.job.request), formatOf(invocation));
    case Command::Sweep: return printSweep(sweepOf(invocation), formatOf(invocation));
    case Command::Handout: web::writeHandout(invocation.job.output.value_or(".")); return kSuccess;
    case Command::Site:
      web::writeSite(invocation.job.output.value_or("."), invocation.playlists, engine);
      return kSuccess;
    case Command::Serve: return serve(invocation, engine);
    case Command::ConfinedCompiler: return web::answerCompileJobs();
    case Command::Cell: runCell(invocation, engine); return kSuccess;
    case Command::CellView: notebook::prepareView(invocation.cellFolder, engine); return kSuccess;
    case Command::CellRelay: notebook::relayForViewers(); return kSuccess;
    case Command::Doctor: return printDoctor(engine) ? kSuccess : kCouldNotRun;
    case Command::Worker: return serveAsWorker(engine.compiler());
  }
  return kCouldNotRun;
}

}  // namespace
}  // namespace warpwalk::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting an error fails too
  using namespace warpwalk;
  cli::Invocation invocation;
  compile::ToolkitCompiler compiler;
  engine::Devices devices(cli::openGpuForToolkit);
  engine::Engine engine(compiler, devices);

  int status = cli::kCouldNotRun;
  try {
    const std::optional<int> settled = cli::parseCommandLine(argc, argv, invocation);
    status = settled ? *settled : cli::runCommand(invocation, engine);
  } catch (const std::exception& error) {
    cli::complain(messageOf(error));
    if (invocation.json) cli::printJson({{"format", cli::kJsonFormat}, {"error", messageOf(error)}});
  }

  // This skips the driver's exit handlers, which would wait for a kernel that hangs.
  _exit(std::fflush(stdout) == 0 ? status : cli::kCouldNotRun);
}

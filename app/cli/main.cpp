#include <unistd.h>

#include <CLI/CLI.hpp>
#include <utility>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/terminal.hpp"
#include "engine/window_job.hpp"
#include "engine/worker.hpp"
#include "lesson/catalogue.hpp"
#include "replay/addressing.hpp"
#include "trace/error.hpp"
#include "trace/files.hpp"
#include "trace/recording_file.hpp"
#include "trace/text.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::cli {
namespace {

using Keep = engine::Engine::Keep;

constexpr const char* kExamples =
    R"(A TARGET is a lesson's id, a .cu file of kernels, the source files of a whole program, a .toml
launch file, a .warp recording or a .playlist. A program's own arguments follow --.

Examples:
  warpwalk grid-stride
  warpwalk homework.cu helpers.cu -- 1000
  warpwalk check my_kernel.cu --set n=1000 --block 256 --grid '(n + 255) / 256'
  warpwalk explain grid-stride --thread 1:1
  warpwalk explain grid-stride --element 'out[0]'
  warpwalk check answer.cu --exercise ex-block-sum
  warpwalk sweep my_kernel.cu --blocks 32,64,128,256
  warpwalk record grid-stride --blocks 32,256,1024 -o demo.warp
  warpwalk demo.warp --present
  warpwalk render demo.warp -o demo.html
  warpwalk render grid-stride --step 7 -o pass1.png)";

struct Arguments {
  engine::WindowJob job;
  std::vector<std::string> targets;
  std::vector<std::string> settings;
  std::vector<std::string> shapes;
  std::optional<uint32_t> launch;
  std::optional<uint32_t> repeat;
  std::string keptBlock;
  std::string exercise;
  std::optional<std::string> view;
  std::string step = "last";
  std::string size = "1600x900";
  std::string theme;
  std::vector<std::string> timedSizes;
  bool json = false;
  bool csv = false;
};

CLI::IsMember oneOf(std::span<const std::string_view> names) {
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()));
}

void addLessonsOption(CLI::App& command) {
  const auto add = [](const std::string& folder) {
    const std::string path = std::filesystem::absolute(folder);
    if (path.find(':') != path.npos) fail("--lessons cannot take a folder with a colon in its path");
    const char* before = std::getenv(lesson::kFoldersVariable);
    setenv(lesson::kFoldersVariable, fmt::format("{}:{}", before != nullptr ? before : "", path).c_str(), 1);
  };
  command.add_option_function<std::string>("--lessons", add, "A folder of further lessons")
      ->trigger_on_parse()
      ->check(CLI::ExistingDirectory);
}

void addRunOptions(CLI::App& command, Arguments& arguments, bool needsTarget) {
  engine::Request& request = arguments.job.request;
  const auto repeatable = [&](const char* name, std::vector<std::string>& values, const char* help, const char* form) {
    command
        .add_option_function<std::string>(
            name, [&values](const std::string& value) { values.push_back(value); }, help)
        ->trigger_on_parse()
        ->type_name(form);
  };
  command.add_option("TARGET", arguments.targets, "What to run")->required(needsTarget);
  command.add_option("--device", request.device, "auto takes the GPU when one is usable")
      ->check(CLI::IsMember({"auto", "gpu", "cpu"}));
  addLessonsOption(command);
  command.add_option("--variant", request.variant, "A lesson's variant");
  command.add_option("--exercise", arguments.exercise, "The exercise that TARGET answers; check marks it")
      ->type_name("ID");
  command.add_option("--kernel", request.kernel, "Which kernel, such as sum or 'sum<float, 256>'");
  command.add_option("--grid", request.grid, "Blocks; numbers or formulas such as (n+15)/16")->type_name("X[,Y[,Z]]");
  command.add_option("--block", request.block, "Threads in a block")->type_name("X[,Y[,Z]]");
  command.add_option("--shared", request.shared, "Dynamic shared memory")->type_name("BYTES");
  repeatable("--set", arguments.settings, "A parameter (n=20) or a buffer (in=3,1,nan, in=@data.csv, in=ramp)",
             "NAME=VALUE");
  repeatable("--shape", arguments.shapes, "A buffer's shape, rows first", "NAME=N[xM[xK]]");
  command.add_option("--launch", arguments.launch, "Which launch to show or explain, from 0");
  command.add_option("--repeat", arguments.repeat, "Which repeat of a launch that a program repeats, from 0");
  command.add_option("--keep-block", arguments.keptBlock, "A block whose steps must be kept in a large launch")
      ->type_name("X[,Y[,Z]]");
  command.add_option("--schedule", request.schedule, "The order of blocks and warps on the CPU")
      ->type_name("forward|reverse|random:SEED");
  command.add_option("--max-passes", request.maxPasses, "Loop passes after which a block counts as endless")
      ->capture_default_str();
  repeatable("-I", request.includeFolders, "A folder of headers", "FOLDER");
  repeatable("-D", request.defines, "A macro", "NAME[=VALUE]");
  command.add_option("--card", arguments.job.card,
                     "The GPU for occupancy: T4, A100, RTX4090, H100, or this for the one present");
  command.add_option("--arch", request.arch, "The architecture to compile for; compute_75 if not given");
}

std::map<std::string, std::string> byName(const std::vector<std::string>& pairs, std::string_view option) {
  std::map<std::string, std::string> values;
  for (const std::string& pair : pairs) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) fail("{} {}: it takes NAME=VALUE", option, pair);
    values[std::string(trim(pair.substr(0, equals)))] = trim(pair.substr(equals + 1));
  }
  return values;
}

void finishRequest(const std::string& command, Arguments& arguments) {
  engine::Request& request = arguments.job.request;
  if (!arguments.targets.empty()) {
    request.target = arguments.targets[0];
    request.moreSources.assign(arguments.targets.begin() + 1, arguments.targets.end());
  }
  if (!arguments.exercise.empty()) {
    if (!lesson::openTarget(arguments.exercise, "").exercise) {
      fail("{} is no exercise; `warpwalk exercises` lists them", arguments.exercise);
    }
    if (arguments.targets.size() != 1) fail("--exercise takes one source file as the answer");
    request.sourceFile = std::filesystem::absolute(std::exchange(request.target, arguments.exercise));
  }
  request.settings = byName(arguments.settings, "--set");
  request.shapes = byName(arguments.shapes, "--shape");
  // warpwalk needs PTX, which only a virtual architecture gives.
  if (request.arch.starts_with("sm_")) request.arch.replace(0, 2, "compute");
  engine::WindowJob& job = arguments.job;
  job.light = arguments.theme == "light";
  job.dark = arguments.theme == "dark";
  const bool pointed = arguments.launch || arguments.repeat || !job.thread.empty() || !job.element.empty() ||
                       !arguments.keptBlock.empty();
  // Only a whole program has that view, and anything else opens on its threads.
  job.view = arguments.view.value_or(command.empty() && !pointed ? "program" : "threads");
  // A result is the work of all the launches.
  job.launch = arguments.launch.value_or(!job.element.empty() || job.view == "tree" ? kNone : 0);
  if (!arguments.keptBlock.empty() && !parsePoint(arguments.keptBlock)) {
    fail("--keep-block is a block such as 3 or 3,1");
  }
  if (!pointed && (command != "render" || job.view == "program")) return;
  request.focus = {job.launch, arguments.repeat.value_or(job.launch == kNone ? Focus::kLast : 0),
                   !arguments.keptBlock.empty() ? arguments.keptBlock : replay::blockNamedBy(job.thread, job.element)};
}

void finishPicture(Arguments& arguments) {
  engine::WindowJob& job = arguments.job;
  if (!job.output.ends_with(".png") && !job.output.ends_with(".gif") && !job.output.ends_with(".html")) {
    fail("{} must end in .png, .gif or .html", job.output);
  }
  const auto step = Value::parse(Scalar::U32, arguments.step);
  if (!step && arguments.step != "last") fail("--step is a number or 'last', not '{}'", arguments.step);
  job.step = step ? static_cast<uint32_t>(step->bits) : kNone;
  std::tie(job.width, job.height) = engine::parsePictureSize(arguments.size);
}

[[noreturn]] void becomeGui(const engine::WindowJob& job) {
  const std::string program = (programFolder() / "warpwalk-gui").string();
  execl(program.c_str(), program.c_str(), engine::toJson(job).c_str(), nullptr);
  fail("cannot start {}: {}", program, std::strerror(errno));
}

void explain(const engine::WindowJob& job, bool json, engine::Engine& engine) {
  if (job.thread.empty() && job.element.empty()) fail("explain needs --thread BLOCK:THREAD or --element 'NAME[INDEX]'");
  const auto recording = std::make_shared<Recording>(runAtTerminal(engine, job.request, Keep::ManyEvents, false));
  const replay::Replay replay(recording, job.launch == kNone ? size32(recording->launches) - 1 : job.launch);
  replay.requireShown(job.request.focus.repeat);
  job.thread.empty() ? printElement(replay, job.element, json) : printThread(replay, job.thread, json);
}

engine::Sweep sweepOf(const Arguments& arguments) {
  const engine::WindowJob& job = arguments.job;
  engine::Sweep sweep{.request = job.request, .launch = job.launch};
  if (!trim(job.blocks).empty() || !trim(job.grids).empty()) {
    sweep.points = engine::pointsOf(job.blocks, job.grids);
  } else if (const auto ladder = lesson::openTarget(job.request.target, job.request.variant).ladder) {
    sweep = engine::sweepOf(*ladder, job.request);
    sweep.request.settings = job.request.settings;
  } else {
    fail("sweep needs --blocks, such as 32,64,128 or 16x16,32x8, or --grids");
  }
  for (const auto& [name, value] : byName(arguments.timedSizes, "--time-at")) sweep.timedSizes[name] = value;
  return sweep;
}

int runCommand(const std::string& command, Arguments& arguments, engine::Engine& engine) {
  finishRequest(command, arguments);
  const engine::WindowJob& job = arguments.job;
  if (command == "render") finishPicture(arguments);
  if (!job.card.empty() && job.card != kPresentCard) arguments.job.card = cardNamed(job.card).name;
  if (command.empty() || command == "render") {
    // A mistyped list is refused before a window opens.
    engine::pointsOf(job.blocks, job.grids);
    becomeGui(job);
  }
  // A recording cannot compile its kernel later on, so it takes a card along.
  const bool needsCard = command == "record" && job.card.empty() && !lesson::isRecording(job.request.target);
  arguments.job.request.card = needsCard ? engine.usualCard(job.request) : job.card;
  if (command == "sweep") {
    return printSweep(sweepOf(arguments), arguments.json  ? TableFormat::Json
                                          : arguments.csv ? TableFormat::Csv
                                                          : TableFormat::Text);
  }
  if (command == "check" && !arguments.exercise.empty()) {
    if (job.request != job.request.following({})) {
      fail("an exercise is marked with its own launches and sizes, so leave out the options that change them");
    }
    return printMarks(job.request, arguments.json);
  }
  if (command == "doctor") return printDoctor(engine) ? 0 : kCouldNotRun;
  if (command == "check") {
    const Recording recording = runAtTerminal(engine, job.request, Keep::Findings, !arguments.json);
    if (recording.program && lesson::isRecording(job.request.target) && !arguments.json) {
      fmt::print("{}", recording.program->transcript);
    }
    printCheck(recording, arguments.json);
    const bool cancelled = recording.program && recording.program->end == ProgramRun::End::Cancelled;
    return recording.hasErrors() ? kFoundMistake : cancelled ? kCouldNotRun : 0;
  }
  if (command == "lessons" || command == "exercises") {
    return printLessons(command == "exercises", arguments.json) ? 0 : kCouldNotRun;
  }
  if (command == "worker") engine::serveRequests();
  if (command == "explain") explain(job, arguments.json, engine);
  if (command == "record") {
    if (!job.output.ends_with(".warp")) fail("a recording's name must end in .warp, and {} does not", job.output);
    // The sweep comes first, since it refuses a whole program.
    std::optional<engine::Sweep> sweep;
    if (!job.blocks.empty() || !job.grids.empty()) {
      sweep = sweepOf(arguments);
      sweep->growsGivenSizes = true;
      sweep = engine::runSweep(std::move(*sweep));
    }
    Recording recording = runAtTerminal(engine, job.request, Keep::Events, true);
    if (sweep) engine::store(std::move(*sweep), recording);
    saveRecording(recording, job.output);
    fmt::print("{}. {}. Wrote {}\n", deviceText(recording), headlineOf(recording), job.output);
  }
  return 0;
}

int parseAndRun(int argc, char** argv, Arguments& arguments, engine::Engine& engine) {
  CLI::App app("Shows what every CUDA thread did. With no command, it opens the window.", "warpwalk");
  app.set_version_flag("--version", WARPWALK_VERSION);
  app.require_subcommand(0, 1);
  engine::WindowJob& job = arguments.job;
  const auto subject = [&](CLI::App& command) {
    CLI::Option* thread =
        command.add_option("--thread", job.thread, "Such as 1:3 or 1,0:3,2")->type_name("BLOCK:THREAD");
    command.add_option("--element", job.element, "Such as 'out[0]'")->type_name("NAME[INDEX]")->excludes(thread);
  };
  const auto swept = [&](CLI::App& command) {
    command.add_option("--blocks", job.blocks, "Block sizes to sweep, such as 32,64,128 or 16x16,32x8")
        ->type_name("LIST");
    command.add_option("--grids", job.grids, "Grid sizes to sweep, each with every block size")->type_name("LIST");
  };
  const auto picture = [&](CLI::App& command) {
    subject(command);
    swept(command);
    command.add_option("--pin", job.pinned, "A recording for --view compare")->type_name("FILE.warp");
    command.add_option("--gutter", job.gutter, "What is counted beside each source line")
        ->check(oneOf(lesson::kGutterNames));
    command.add_option("--view", arguments.view, "threads if not given; a whole program's window opens on program")
        ->check(oneOf(lesson::kViewNames));
    command.add_option("--colour,--color", job.colour, "What the arrays' colours stand for")
        ->check(oneOf(lesson::kColourNames))
        ->capture_default_str();
    command.add_option("--variable", job.variable, "A variable to show on every thread")->type_name("NAME");
    command.add_option("--stop", job.stop, "A stop of the tour or the playlist, from 1")->type_name("N");
    command.add_option("--finding", job.finding, "A finding to show, from 1")->type_name("N");
    command.add_flag("--present", job.presents, "The layout for a projector");
    command.add_flag("--one-block-at-a-time", job.oneBlockAtATime);
    command.add_option("--theme", arguments.theme)->check(CLI::IsMember({"dark", "light"}));
  };
  const auto running = [&](const char* name, const char* help) {
    CLI::App* command = app.add_subcommand(name, help);
    addRunOptions(*command, arguments, true);
    return command;
  };
  addRunOptions(app, arguments, false);
  picture(app);
  for (const std::string name : {"lessons", "exercises"}) {
    CLI::App* list = app.add_subcommand(name, "List the " + name);
    list->add_flag("--json", arguments.json);
    addLessonsOption(*list);
  }
  running("check", "Run it; print results, findings and cost")->add_flag("--json", arguments.json);
  CLI::App* explain = running("explain", "Say what one thread did, or how one element was made");
  subject(*explain);
  explain->add_flag("--json", arguments.json);
  CLI::App* record = running("record", "Save a recording");
  record->add_option("-o,--output", job.output)->type_name("FILE.warp")->required();
  swept(*record);
  CLI::App* render = running("render", "Save a picture of the window, an animation, or a page that steps through it");
  render->add_option("-o,--output", arguments.job.output)->type_name("FILE.png|.gif|.html")->required();
  render->add_option("--step", arguments.step)->type_name("N|last")->capture_default_str();
  render->add_option("--size", arguments.size)->type_name("WxH")->capture_default_str();
  picture(*render);
  CLI::App* sweep = running("sweep", "Try several block and grid sizes, and on a GPU time them");
  swept(*sweep);
  for (CLI::App* command : {record, sweep}) {
    command->add_option("--time-at", arguments.timedSizes, "A parameter's value for timing, such as n=16777216")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
  }
  sweep->add_flag("--csv", arguments.csv)->excludes(sweep->add_flag("--json", arguments.json));
  app.add_subcommand("doctor", "Say what was found on this system, and how to mend what was not");
  app.add_subcommand("worker")->group("");
  app.footer(kExamples);
  char** ownEnd = std::find(argv, argv + argc, std::string_view("--"));
  job.request.arguments.assign(std::min(ownEnd + 1, argv + argc), argv + argc);
  try {
    app.parse(static_cast<int>(ownEnd - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kCouldNotRun;
  }
  return runCommand(app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name(), arguments, engine);
}

}  // namespace
}  // namespace warpwalk::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting an error fails too
  using namespace warpwalk;
  cli::Arguments arguments;
  engine::Engine engine;
  int status = cli::kCouldNotRun;
  try {
    status = cli::parseAndRun(argc, argv, arguments, engine);
  } catch (const std::exception& error) {
    fmt::print(stderr, "warpwalk: {}\n", error.what());
    if (arguments.json) cli::printJson({{"format", 1}, {"error", error.what()}});
  }
  // The driver's exit handlers would wait for a kernel that hangs.
  _exit(std::fflush(stdout) == 0 ? status : cli::kCouldNotRun);
}

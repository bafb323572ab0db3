#include "cli/options.hpp"

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/report.hpp"
#include "lesson/catalogue.hpp"
#include "replay/addressing.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::cli {
namespace {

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
  warpwalk site -o public --lessons my_lessons week1.playlist
  warpwalk serve homework.cu
  warpwalk render grid-stride --step 7 -o pass1.png)";

/// The options that need more work before they go into an Invocation, as they were typed. The others are parsed
/// straight into `invocation`.
struct Arguments {
  Invocation& invocation;
  std::vector<std::string> targets;
  std::vector<std::string> settings;
  std::vector<std::string> shapes;
  std::vector<std::string> expected;
  std::optional<uint32_t> launch;
  std::optional<uint32_t> repeat;
  std::string keptBlock;
  std::optional<std::string> view;
  std::string distance;
  std::optional<std::string> step;
  std::string size = "1600x900";
  std::string device = "auto";
  std::optional<std::string> schedule;
  std::string colour{nameOf(lesson::Colouring::Block)};
  std::string gutter;
  std::string theme;
  std::vector<std::string> timedSizes;
  std::vector<std::string> saves;
  bool small = false;
};

// Declaring the options. --help lists them in the order in which they are added.

CLI::IsMember oneOf(std::span<const std::string_view> names) {
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()));
}

/// Adds an option that may be given several times, with one value each time.
void addRepeatable(CLI::App& command, const char* name, std::vector<std::string>& values, const char* help,
                   const char* form) {
  const auto append = [&values](const std::string& value) { values.push_back(value); };
  command.add_option_function<std::string>(name, append, help)->trigger_on_parse()->type_name(form);
}

/// Adds an option for a size such as 64MiB, from 1 KiB up to `most` bytes.
void addByteLimit(CLI::App& command, const char* name, auto& bytes, const char* help, uint64_t most) {
  const auto set = [&bytes, name, most](uint64_t value) {
    if (value < 1024 || value > most) {
      fail("{} takes a size from 1 KiB to {}, such as 64MiB", name, sizeText(static_cast<double>(most)));
    }
    bytes = value;
  };
  command.add_option_function<uint64_t>(name, set, help)->transform(CLI::AsSizeValue(false))->option_text("SIZE");
}

/// Adds --lessons. Its folders go into the environment, so that the window and the workers find them too.
CLI::Option* addLessonsOption(CLI::App& command, const std::string& name = "--lessons") {
  const auto add = [name](const std::string& folder) {
    const std::string path = std::filesystem::absolute(folder);
    if (path.find(':') != path.npos) fail("{} cannot take a folder with a colon in its path", name);
    const char* before = std::getenv(lesson::kFoldersVariable);
    setenv(lesson::kFoldersVariable, fmt::format("{}:{}", before != nullptr ? before : "", path).c_str(), 1);
  };
  return command.add_option_function<std::string>(name, add, "A folder of further lessons")
      ->trigger_on_parse()
      ->check(CLI::ExistingDirectory);
}

void addLimits(CLI::App& command, protocol::Request& request) {
  Limits& limits = request.limits;
  command
      .add_option("--max-passes", request.maxPasses,
                  "Loop passes after which a block is stopped. By default, a loop that is not endless gets more")
      ->capture_default_str();
  command.add_option("--max-threads", limits.threads, "Threads in a launch")
      ->check(CLI::Range(uint64_t{kWarpSize}, Limits::kMostThreads).description(""))
      ->capture_default_str();
  addByteLimit(command, "--max-source", limits.sourceBytes, "The size of a source file; 4MiB if not given", kGiB);
  addByteLimit(command, "--max-table", limits.tableBytes, "The size of a file of values; 64MiB if not given", kGiB);
  addByteLimit(command, "--max-memory", limits.memoryBytes, "Device memory, such as 8GiB", 256 * kGiB);
  addByteLimit(command, "--max-recording", limits.recordingBytes, "The steps kept of a launch; 32MiB if not given",
               2 * kGiB);
}

/// Adds the options that say what to run, and how. The window and every command that runs code have them.
void addRunOptions(CLI::App& command, Arguments& arguments) {
  protocol::Request& request = arguments.invocation.job.request;

  // The code, and the device.
  command.add_option("TARGET", arguments.targets, "What to run");
  command.add_option("--device", arguments.device, "auto takes the GPU when one is usable")
      ->check(CLI::IsMember({"auto", "gpu", "cpu"}));
  addLessonsOption(command);
  command.add_option("--variant", request.variant, "A lesson's variant");
  command.add_option("--exercise", arguments.invocation.exercise, "The exercise that TARGET answers; check marks it")
      ->type_name("ID");
  command.add_option("--seed", request.seed, "For the sizes and inputs that an exercise is marked with");

  // The launch and its data.
  command.add_option("--kernel", request.kernel, "Which kernel, such as sum or 'sum<float, 256>'");
  command.add_option("--grid", request.grid, "Blocks; numbers or formulas such as (n+15)/16")->type_name("X[,Y[,Z]]");
  command.add_option("--block", request.block, "Threads in a block")->type_name("X[,Y[,Z]]");
  command.add_option("--shared", request.shared, "Dynamic shared memory")->type_name("BYTES");
  addRepeatable(command, "--set", arguments.settings,
                "A parameter (n=20), a macro (TILE=8) or a buffer (in=3,1,nan, in=@data.csv, in=@photo.png, in=ramp)",
                "NAME=VALUE");
  addRepeatable(command, "--shape", arguments.shapes, "A buffer's shape, rows first", "NAME=N[xM[xK]]");
  addRepeatable(command, "--expect", arguments.expected, "The values that a buffer should end with (out=@right.csv)",
                "NAME=VALUES");
  command.add_flag("--small", arguments.small, "Run the kernel of --launch on about a dozen elements");

  // Which part of the run to keep, and how far the run may go.
  command.add_option("--launch", arguments.launch, "Which launch to show or explain, from 0");
  command.add_option("--repeat", arguments.repeat, "Which repeat of a launch that a program repeats, from 0");
  command.add_option("--keep-block", arguments.keptBlock, "A block whose steps must be kept in a large launch")
      ->type_name("X[,Y[,Z]]");
  command.add_option("--schedule", arguments.schedule, "The order of blocks and warps on the CPU")
      ->type_name("forward|reverse|random:SEED");
  addLimits(command, request);

  // The compiler.
  addRepeatable(command, "-I", request.includeFolders, "A folder of headers", "FOLDER");
  addRepeatable(command, "-D", request.defines, "A macro", "NAME[=VALUE]");
  addRepeatable(command, "--nvcc", request.nvccFlags, "A flag that you build with, such as --nvcc=--extended-lambda",
                "FLAG");
  command.add_option("--card", arguments.invocation.job.card,
                     "The GPU for occupancy and estimates, and that the interpreter stands in for: T4, A100, RTX4090, "
                     "H100, H200, or this for the one present");
  command.add_option("--arch", request.arch,
                     "The architecture to compile for; that of --card, or else the oldest that will do");
}

/// Adds --thread and --element, of which only one may be given.
void addSelectionOptions(CLI::App& command, protocol::WindowJob& job) {
  CLI::Option* thread = command.add_option("--thread", job.thread, "Such as 1:3 or 1,0:3,2")->type_name("BLOCK:THREAD");
  command.add_option("--element", job.element, "Such as 'out[0]'")->type_name("NAME[INDEX]")->excludes(thread);
}

void addSweepLists(CLI::App& command, protocol::WindowJob& job) {
  command.add_option("--blocks", job.swept.blocks, "Block sizes to sweep, such as 32,64,128 or 16x16,32x8")
      ->type_name("LIST");
  command.add_option("--grids", job.swept.grids, "Grid sizes to sweep, each with every block size")->type_name("LIST");
  command
      .add_option("--vary", job.swept.varied,
                  "Values to sweep of a parameter, macro, constant or template argument, such as TILE=8,16,32")
      ->type_name("NAME=LIST");
}

/// Adds the options of a sweep that the command itself runs and times.
void addTimedSweepOptions(CLI::App& command, Arguments& arguments) {
  addSweepLists(command, arguments.invocation.job);
  command.add_option("--time-at", arguments.timedSizes, "A parameter's value for timing, such as n=16777216")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

/// Adds the options that say what the window, or a picture of it, shows.
void addViewOptions(CLI::App& command, Arguments& arguments) {
  protocol::WindowJob& job = arguments.invocation.job;
  addSelectionOptions(command, job);
  addSweepLists(command, job);
  command.add_option("--pin", job.pinned, "A recording for --view compare")->type_name("FILE.warp");
  command.add_option("--gutter", arguments.gutter, "What is counted beside each source line")
      ->check(oneOf(lesson::kGutterNames));
  command.add_option("--view", arguments.view, "If not given, it follows from the lesson, the program or the kernel")
      ->check(oneOf(lesson::kViewNames));
  command.add_option("--focus", arguments.distance, "How close the picture is; it follows from the launch's size")
      ->check(oneOf(lesson::kDistanceNames));
  command.add_option("--hide", job.hiddenArrays, "An array to leave out of the picture")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command.add_option("--colour,--color", arguments.colour, "What the arrays' colours stand for")
      ->check(oneOf(lesson::kColourNames))
      ->capture_default_str();
  command.add_option("--variable", job.variable, "A variable to show on every thread")->type_name("NAME");
  command.add_option("--stop", job.stop, "A stop of the tour or the playlist, from 1")->type_name("N");
  command.add_option("--finding", job.finding, "A finding to show, from 1")->type_name("N");
  command.add_flag("--present", job.presents, "The layout for a projector");
  command.add_flag("--picture-only", job.panes.pictureOnly, "No panels: the launch, the picture and the sentence");
  command.add_flag("--one-block-at-a-time", job.oneBlockAtATime);
  command.add_option("--theme", arguments.theme)->check(CLI::IsMember({"dark", "light"}));
}

// Declaring the commands.

/// Adds a subcommand, which sets the invocation's `command` when it is named.
CLI::App& addCommand(CLI::App& app, Invocation& invocation, Command command, const char* name, const char* help) {
  return *app.add_subcommand(name, help)->callback([&invocation, command] { invocation.command = command; });
}

/// Adds a subcommand that runs a TARGET.
CLI::App& addRunCommand(CLI::App& app, Arguments& arguments, Command command, const char* name, const char* help) {
  CLI::App& added = addCommand(app, arguments.invocation, command, name, help);
  addRunOptions(added, arguments);
  added.get_option("TARGET")->required();
  return added;
}

void addListCommand(CLI::App& app, Invocation& invocation, Command command, const char* name, const char* help) {
  CLI::App& list = addCommand(app, invocation, command, name, help);
  list.add_flag("--json", invocation.json);
  addLessonsOption(list);
}

void addPublishingCommands(CLI::App& app, Arguments& arguments) {
  Invocation& invocation = arguments.invocation;
  CLI::App& handout = addCommand(app, invocation, Command::Handout, "handout",
                                 "Copy your lessons and exercises for students, without the solutions");
  addLessonsOption(handout, "FOLDER")->description("Your folder of lessons")->required();
  handout.add_option("-o,--output", invocation.job.output)->type_name("FOLDER")->required();

  CLI::App& site = addCommand(app, invocation, Command::Site, "site", "Write the course as files for any web server");
  site.add_option("PLAYLIST", invocation.playlists, "Playlists to add");
  site.add_option("-o,--output", invocation.job.output)->type_name("FOLDER")->required();
  addLessonsOption(site);

  CLI::App& serve =
      addCommand(app, invocation, Command::Serve, "serve", "Serve warpwalk to your browser, or the course to a class");
  serve.add_option("--port", invocation.endpoint.port, "8470 if not given and free; 0 takes any");
  CLI::Option* toClass =
      serve.add_flag("--class", invocation.servesClass,
                     "Serve the course and a compiler to anybody, and run no code. Any TARGETs are playlists");
  serve.add_option("--host", invocation.endpoint.host, "The address to listen on; 0.0.0.0 for all")
      ->type_name("ADDRESS")
      ->capture_default_str()
      ->needs(toClass);
  addRunOptions(serve, arguments);
  addViewOptions(serve, arguments);
}

void addNotebookCommands(CLI::App& app, Arguments& arguments) {
  Invocation& invocation = arguments.invocation;
  CLI::App& cell = addRunCommand(app, arguments, Command::Cell, "cell", "Run a notebook's cell, and show it");
  cell.group("")->usage("Usage: %%warpwalk [OPTIONS] [-- ARGUMENTS], or %warpwalk TARGET [OPTIONS]");
  cell.add_option("--cell-folder", invocation.cellFolder)->required()->group("");
  cell.add_flag("--strict", invocation.strict, "A warning fails an exercise too");
  addRepeatable(cell, "--save", arguments.saves, "Save a buffer's final values", "NAME=FILE.png|.npy");
  cell.add_option("--step", arguments.step, "The step to open on")->type_name("N|last");
  addViewOptions(cell, arguments);

  addCommand(app, invocation, Command::CellView, "cell-view", "")
      .group("")
      ->add_option("FOLDER", invocation.cellFolder);
  addCommand(app, invocation, Command::CellRelay, "cell-relay", "").group("");
}

void addCommands(CLI::App& app, Arguments& arguments) {
  Invocation& invocation = arguments.invocation;
  protocol::WindowJob& job = invocation.job;

  addListCommand(app, invocation, Command::Lessons, "lessons", "List the lessons");
  addListCommand(app, invocation, Command::Exercises, "exercises", "List the exercises");

  CLI::App& check = addRunCommand(app, arguments, Command::Check, "check", "Run it; print results, findings and cost");
  check.add_flag("--json", invocation.json);
  check.add_flag("--strict", invocation.strict, "Exit with 1 after a warning too");
  addRepeatable(check, "--save", arguments.saves, "Save a buffer's final values", "NAME=FILE.png|.npy");

  CLI::App& explain = addRunCommand(app, arguments, Command::Explain, "explain",
                                    "Say what one thread did, or how one element was made");
  addSelectionOptions(explain, job);
  explain.add_flag("--json", invocation.json);

  CLI::App& record = addRunCommand(app, arguments, Command::Record, "record", "Save a recording");
  record.add_option("-o,--output", job.output)->type_name("FILE.warp")->required();
  addTimedSweepOptions(record, arguments);

  CLI::App& render = addRunCommand(app, arguments, Command::Render, "render",
                                   "Save a picture of the window, an animation, or a page with the viewer");
  render.add_option("-o,--output", job.output)->type_name("FILE.png|.svg|.gif|.html")->required();
  render.add_option("--step", arguments.step)->type_name("N|last")->description("last if not given; a page opens at 0");
  render.add_option("--size", arguments.size)->type_name("WxH")->capture_default_str();
  addViewOptions(render, arguments);

  addRunCommand(app, arguments, Command::Estimate, "estimate",
                "Estimate the kernels' times at any size, and check nothing")
      .add_flag("--json", invocation.json);

  CLI::App& sweep = addRunCommand(app, arguments, Command::Sweep, "sweep",
                                  "Try several block and grid sizes, and say which is fastest");
  addTimedSweepOptions(sweep, arguments);
  CLI::Option* csv = sweep.add_flag("--csv", invocation.csv);
  csv->excludes(sweep.add_flag("--json", invocation.json));

  addPublishingCommands(app, arguments);
  addNotebookCommands(app, arguments);
  addCommand(app, invocation, Command::Doctor, "doctor",
             "Say what was found on this system, and how to mend what was not");
  // An empty group hides a command from --help.
  addCommand(app, invocation, Command::Worker, "worker", "").group("");
  addCommand(app, invocation, Command::ConfinedCompiler, "confined-compiler", "").group("");
}

// Turning what was typed into an Invocation. CLI11 leaves an optional text unset if it is given as "".

/// Splits each NAME=VALUE. `option` is for the error.
std::map<std::string, std::string> byName(const std::vector<std::string>& pairs, std::string_view option) {
  std::map<std::string, std::string> values;
  for (const std::string& pair : pairs) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) fail("{} {}: it takes NAME=VALUE", option, pair);
    values[std::string(trim(pair.substr(0, equals)))] = trim(pair.substr(equals + 1));
  }
  return values;
}

/// Takes the files to run. With --exercise, the exercise becomes the target, and the file replaces its source.
void takeTargets(const Arguments& arguments, Invocation& invocation) {
  protocol::Request& request = invocation.job.request;
  if (!arguments.targets.empty()) {
    request.target = arguments.targets[0];
    request.moreSources.assign(arguments.targets.begin() + 1, arguments.targets.end());
    request.followMovedKernels();
  }
  if (invocation.exercise.empty()) return;

  if (!lesson::openTarget(invocation.exercise).exercise) {
    fail("{} is no exercise; `warpwalk exercises` lists them", invocation.exercise);
  }
  if (arguments.targets.size() != 1) fail("--exercise takes one source file as the answer");
  request.sourceFile = std::filesystem::absolute(request.target);
  request.target = invocation.exercise;
}

void takeRunOptions(const Arguments& arguments, protocol::Request& request) {
  request.settings = byName(arguments.settings, "--set");
  request.shapes = byName(arguments.shapes, "--shape");
  // A file with no name before it is for the only result.
  std::vector<std::string> expected = arguments.expected;
  for (std::string& each : expected) each.insert(0, each.starts_with('@') ? "=" : "");
  request.expected = byName(expected, "--expect");
  request.device = deviceNamed(arguments.device);
  if (arguments.schedule) {
    request.schedule = Schedule::parse(*arguments.schedule);
    if (!request.schedule) fail("--schedule is {}, not '{}'", kScheduleForms, *arguments.schedule);
  }

  // warpwalk needs PTX, which only a virtual architecture gives.
  if (request.arch && request.arch->starts_with("sm_")) request.arch->replace(0, 2, "compute");
}

/// Whether some option points at one part of the run.
bool pointsIntoRun(const Arguments& arguments, const protocol::WindowJob& job) {
  return arguments.launch || arguments.repeat || job.thread || job.element || !arguments.keptBlock.empty() ||
         !arguments.distance.empty() || !arguments.saves.empty();
}

void takeViewOptions(const Arguments& arguments, Invocation& invocation) {
  protocol::WindowJob& job = invocation.job;
  if (arguments.theme == "light") job.theme = protocol::ThemeChoice::Light;
  if (arguments.theme == "dark") job.theme = protocol::ThemeChoice::Dark;
  job.colour = lesson::colouringNamed(arguments.colour).value_or(lesson::Colouring::Block);
  job.gutter = lesson::gutterNamed(arguments.gutter);
  job.distance = lesson::distanceNamed(arguments.distance);
  job.prefersRounds = !arguments.view;
  if (!arguments.keptBlock.empty()) job.closeUp = arguments.keptBlock + ":0";

  // The window asks for the timeline. Only a whole program has it, and anything else then opens on its threads.
  const bool opensOnProgram = invocation.opensWindow() && !pointsIntoRun(arguments, job);
  const lesson::ViewKind usualView = opensOnProgram ? lesson::ViewKind::Timeline : lesson::ViewKind::Threads;
  job.view = lesson::viewNamed(arguments.view.value_or("")).value_or(usualView);
  // An element is shown among the wrong results if it is one of them, and otherwise among the threads.
  const bool asksForThreads = arguments.step.value_or("last") != "last" || !arguments.distance.empty() || job.variable;
  if (job.element && !arguments.view && !asksForThreads) job.view = lesson::ViewKind::Wrong;

  // A result is the work of all the launches, so a question about one is put to the last launch.
  const bool isAboutResult = job.element || !arguments.saves.empty() || job.view == lesson::ViewKind::Tree ||
                             job.view == lesson::ViewKind::Wrong;
  job.launch = arguments.launch.value_or(isAboutResult ? kNone : 0);
}

/// Makes the run keep the events of the launch and the block that are to be shown.
void takeFocus(const Arguments& arguments, Invocation& invocation) {
  protocol::WindowJob& job = invocation.job;
  if (!arguments.keptBlock.empty() && !parsePoint(arguments.keptBlock)) {
    fail("--keep-block is a block such as 3 or 3,1");
  }
  const bool drawsOneLaunch = invocation.command == Command::Render && !isOfProgram(job.view);
  if (!pointsIntoRun(arguments, job) && !drawsOneLaunch) return;

  Focus& focus = job.request.focus;
  focus.launch = job.launch;
  focus.repeat = arguments.repeat.value_or(job.launch == kNone ? Focus::kLast : 0);
  focus.block = arguments.keptBlock;
  if (focus.block.empty()) focus.block = replay::blockNamedBy(job.thread.value_or(""), job.element.value_or(""));
}

/// With --small, --launch and --repeat choose the real launch, and all else points into its stand-in.
void takeSmall(const Arguments& arguments, protocol::WindowJob& job) {
  job.madeSmall = {.launch = arguments.launch.value_or(0), .repeat = arguments.repeat.value_or(0)};
  job.launch = 0;
  job.request.focus = {.block = job.request.focus.block};
  if (!arguments.view) job.view = lesson::ViewKind::Threads;
}

uint32_t stepNamed(const std::string& text) {
  const auto step = Value::parse(Scalar::U32, text);
  if (!step && text != "last") fail("--step is a number or 'last', not '{}'", text);
  return step ? static_cast<uint32_t>(step->bits) : kNone;
}

/// Whether some option asks for a view, or for something that only a launch's picture shows.
bool asksForPicture(const Arguments& arguments, const protocol::WindowJob& job) {
  return arguments.view || arguments.step.value_or("last") != "last" || job.finding != 0 || job.stop != 0 ||
         job.variable || job.gutter || job.colour != lesson::Colouring::Block || job.oneBlockAtATime ||
         pointsIntoRun(arguments, job);
}

/// A cell's viewer is for stepping through. Its picture shows what the code has made, unless that gives a lesson away.
void takeCellOptions(const Arguments& arguments, Invocation& invocation) {
  protocol::WindowJob& job = invocation.job;
  const bool isLesson = lesson::isLesson(job.request.target) && !job.request.sourceFile;
  job.step = stepNamed(arguments.step.value_or(job.element ? "last" : "0"));
  invocation.pictureStep = arguments.step || isLesson ? job.step : kNone;
  invocation.choosesPicture = asksForPicture(arguments, job);
  if (!job.swept.isEmpty() && job.view != lesson::ViewKind::Configurations) {
    fail("--blocks, --grids and --vary are the lists of --view configurations. A launch takes --grid and --block");
  }

  // The usual limit guards against a wrong file, but Python's arrays are in memory already.
  if (job.request.limits.tableBytes == Limits{}.tableBytes) job.request.limits.tableBytes = kGiB;
}

/// Takes the options that only `render` has.
void takePictureOptions(const Arguments& arguments, protocol::WindowJob& job) {
  const std::string output = job.output.value_or("");
  const auto hasEnding = [&](const char* ending) { return output.ends_with(ending); };
  if (std::ranges::none_of(std::array{".png", ".svg", ".gif", ".html"}, hasEnding)) {
    fail("{} must end in .png, .svg, .gif or .html", output);
  }

  job.step = stepNamed(arguments.step.value_or("last"));
  const bool choosesPicture = asksForPicture(arguments, job);
  // A page is for stepping through, unless it is about a result.
  if (hasEnding(".html") && !arguments.step && job.launch != kNone) job.step = 0;

  // An animation is of a launch's steps.
  job.prefersTimeline = !hasEnding(".gif") && !choosesPicture;

  const auto [width, height] = protocol::parsePictureSize(arguments.size);
  job.width = width;
  job.height = height;
}

void takeCard(Invocation& invocation) {
  protocol::WindowJob& job = invocation.job;
  if (job.card && job.card != kPresentCard) job.card = cardNamed(*job.card).name;

  // A recording does not run again, so there the card only chooses what a view shows.
  const bool showsViews = invocation.opensWindow() || invocation.command == Command::Render;
  if (!showsViews || !lesson::isRecording(job.request.target)) job.request.card = job.card;
}

}  // namespace

std::optional<int> parseCommandLine(int argc, char** argv, Invocation& invocation) {
  Arguments arguments{invocation};
  CLI::App app("Shows what every CUDA thread did. With no command, it opens the window.", "warpwalk");
  app.set_version_flag("--version", WARPWALK_VERSION);
  app.require_subcommand(0, 1);
  addRunOptions(app, arguments);
  addViewOptions(app, arguments);
  addCommands(app, arguments);
  // The footer comes last, since commands that were added after it would inherit it.
  app.footer(kExamples);

  // What follows -- is for a whole program's main(), so CLI11 does not see it.
  char** end = argv + argc;
  char** ownEnd = std::find(argv, end, std::string_view("--"));
  if (ownEnd != end) invocation.job.request.arguments.assign(ownEnd + 1, end);
  try {
    app.parse(static_cast<int>(ownEnd - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kCouldNotRun;
  }

  if (invocation.servesClass) invocation.playlists = std::exchange(arguments.targets, {});
  takeTargets(arguments, invocation);
  takeRunOptions(arguments, invocation.job.request);
  takeViewOptions(arguments, invocation);
  takeFocus(arguments, invocation);
  if (invocation.command == Command::Render) takePictureOptions(arguments, invocation.job);
  if (invocation.command == Command::Cell) takeCellOptions(arguments, invocation);
  if (arguments.small) takeSmall(arguments, invocation.job);
  takeCard(invocation);
  invocation.saves = byName(arguments.saves, "--save");
  invocation.timedSizes = byName(arguments.timedSizes, "--time-at");
  return std::nullopt;
}

}  // namespace warpwalk::cli

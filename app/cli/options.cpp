#include "cli/options.hpp"

#include <CLI/CLI.hpp>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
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
  warpwalk render grid-stride --step 7 -o pass1.png)";

/// The options as they were typed, where an Invocation has them in another form.
struct Arguments {
  protocol::WindowJob& job;
  std::string& exercise;
  std::vector<std::string> targets;
  std::vector<std::string> settings;
  std::vector<std::string> shapes;
  std::optional<uint32_t> launch;
  std::optional<uint32_t> repeat;
  std::string keptBlock;
  std::optional<std::string> view;
  std::string step = "last";
  std::string size = "1600x900";
  std::string device = "auto";
  std::optional<std::string> schedule;
  std::string colour{nameOf(lesson::Colouring::Block)};
  std::string gutter;
  std::string theme;
  std::vector<std::string> timedSizes;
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

void addLimits(CLI::App& command, protocol::Request& request) {
  Limits& limits = request.limits;
  const auto size = [&](const char* name, auto& bytes, const char* help, uint64_t most) {
    const auto set = [&bytes, name, most](uint64_t value) {
      if (value < 1024 || value > most) {
        fail("{} takes a size from 1 KiB to {}, such as 64MiB", name, sizeText(static_cast<double>(most)));
      }
      bytes = value;
    };
    command.add_option_function<uint64_t>(name, set, help)->transform(CLI::AsSizeValue(false))->option_text("SIZE");
  };
  command.add_option("--max-passes", request.maxPasses, "Loop passes after which a block counts as endless")
      ->capture_default_str();
  command.add_option("--max-threads", limits.threads, "Threads in a launch")
      ->check(CLI::Range(uint64_t{kWarpSize}, Limits::kMostThreads).description(""))
      ->capture_default_str();
  size("--max-source", limits.sourceBytes, "The size of a source file; 4MiB if not given", kGiB);
  size("--max-table", limits.tableBytes, "The size of a file of values; 64MiB if not given", kGiB);
  size("--max-memory", limits.memoryBytes, "Device memory, such as 8GiB", 256 * kGiB);
  size("--max-recording", limits.recordingBytes, "The steps kept of a launch; 32MiB if not given", 2 * kGiB);
}

void addRunOptions(CLI::App& command, Arguments& arguments, bool needsTarget) {
  protocol::Request& request = arguments.job.request;
  const auto repeatable = [&](const char* name, std::vector<std::string>& values, const char* help, const char* form) {
    command
        .add_option_function<std::string>(
            name, [&values](const std::string& value) { values.push_back(value); }, help)
        ->trigger_on_parse()
        ->type_name(form);
  };
  command.add_option("TARGET", arguments.targets, "What to run")->required(needsTarget);
  command.add_option("--device", arguments.device, "auto takes the GPU when one is usable")
      ->check(CLI::IsMember({"auto", "gpu", "cpu"}));
  addLessonsOption(command);
  command.add_option("--variant", request.variant, "A lesson's variant");
  command.add_option("--exercise", arguments.exercise, "The exercise that TARGET answers; check marks it")
      ->type_name("ID");
  command.add_option("--seed", request.seed, "For the sizes and inputs that an exercise is marked with");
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
  command.add_option("--schedule", arguments.schedule, "The order of blocks and warps on the CPU")
      ->type_name("forward|reverse|random:SEED");
  addLimits(command, request);
  repeatable("-I", request.includeFolders, "A folder of headers", "FOLDER");
  repeatable("-D", request.defines, "A macro", "NAME[=VALUE]");
  repeatable("--nvcc", request.nvccFlags, "A flag that you build with, such as --nvcc=--extended-lambda", "FLAG");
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
  protocol::Request& request = arguments.job.request;
  if (!arguments.targets.empty()) {
    request.target = arguments.targets[0];
    request.moreSources.assign(arguments.targets.begin() + 1, arguments.targets.end());
  }
  if (!arguments.exercise.empty()) {
    if (!lesson::openTarget(arguments.exercise).exercise) {
      fail("{} is no exercise; `warpwalk exercises` lists them", arguments.exercise);
    }
    if (arguments.targets.size() != 1) fail("--exercise takes one source file as the answer");
    request.sourceFile = std::filesystem::absolute(std::exchange(request.target, arguments.exercise));
  }
  request.settings = byName(arguments.settings, "--set");
  request.shapes = byName(arguments.shapes, "--shape");
  // warpwalk needs PTX, which only a virtual architecture gives.
  if (request.arch && request.arch->starts_with("sm_")) request.arch->replace(0, 2, "compute");

  request.device = deviceNamed(arguments.device);
  if (arguments.schedule) {
    request.schedule = Schedule::parse(*arguments.schedule);
    if (!request.schedule) fail("--schedule is {}, not '{}'", kScheduleForms, *arguments.schedule);
  }
  protocol::WindowJob& job = arguments.job;
  if (arguments.theme == "light") job.theme = protocol::ThemeChoice::Light;
  if (arguments.theme == "dark") job.theme = protocol::ThemeChoice::Dark;
  job.colour = lesson::colouringNamed(arguments.colour).value_or(lesson::Colouring::Block);
  job.gutter = lesson::gutterNamed(arguments.gutter);

  const bool pointed =
      arguments.launch || arguments.repeat || job.thread || job.element || !arguments.keptBlock.empty();
  // Only a whole program has that view, and anything else opens on its threads.
  const lesson::ViewKind usualView =
      command.empty() && !pointed ? lesson::ViewKind::Program : lesson::ViewKind::Threads;
  job.view = lesson::viewNamed(arguments.view.value_or("")).value_or(usualView);
  // A result is the work of all the launches.
  job.launch = arguments.launch.value_or(job.element || job.view == lesson::ViewKind::Tree ? kNone : 0);
  if (!arguments.keptBlock.empty() && !parsePoint(arguments.keptBlock)) {
    fail("--keep-block is a block such as 3 or 3,1");
  }
  if (!pointed && (command != "render" || job.view == lesson::ViewKind::Program)) return;
  request.focus = {job.launch, arguments.repeat.value_or(job.launch == kNone ? Focus::kLast : 0),
                   !arguments.keptBlock.empty()
                       ? arguments.keptBlock
                       : replay::blockNamedBy(job.thread.value_or(""), job.element.value_or(""))};
}

void finishPicture(Arguments& arguments) {
  protocol::WindowJob& job = arguments.job;
  const std::string output = job.output.value_or("");
  const auto hasEnding = [&](const char* ending) { return output.ends_with(ending); };
  if (std::ranges::none_of(std::array{".png", ".svg", ".gif", ".html"}, hasEnding)) {
    fail("{} must end in .png, .svg, .gif or .html", output);
  }
  const auto step = Value::parse(Scalar::U32, arguments.step);
  if (!step && arguments.step != "last") fail("--step is a number or 'last', not '{}'", arguments.step);
  job.step = step ? static_cast<uint32_t>(step->bits) : kNone;
  std::tie(job.width, job.height) = protocol::parsePictureSize(arguments.size);
}

}  // namespace

std::optional<int> parseCommandLine(int argc, char** argv, Invocation& invocation) {
  Arguments arguments{invocation.job, invocation.exercise};
  CLI::App app("Shows what every CUDA thread did. With no command, it opens the window.", "warpwalk");
  app.set_version_flag("--version", WARPWALK_VERSION);
  app.require_subcommand(0, 1);
  protocol::WindowJob& job = arguments.job;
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
    command.add_option("--gutter", arguments.gutter, "What is counted beside each source line")
        ->check(oneOf(lesson::kGutterNames));
    command.add_option("--view", arguments.view, "threads if not given; a whole program's window opens on program")
        ->check(oneOf(lesson::kViewNames));
    command.add_option("--colour,--color", arguments.colour, "What the arrays' colours stand for")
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
    list->add_flag("--json", invocation.json);
    addLessonsOption(*list);
  }
  CLI::App* check = running("check", "Run it; print results, findings and cost");
  check->add_flag("--json", invocation.json);
  check->add_flag("--strict", invocation.strict, "Exit with 1 after a warning too");
  CLI::App* explain = running("explain", "Say what one thread did, or how one element was made");
  subject(*explain);
  explain->add_flag("--json", invocation.json);
  CLI::App* record = running("record", "Save a recording");
  record->add_option("-o,--output", job.output)->type_name("FILE.warp")->required();
  swept(*record);
  CLI::App* render = running("render", "Save a picture of the window, an animation, or a page that steps through it");
  render->add_option("-o,--output", arguments.job.output)->type_name("FILE.png|.svg|.gif|.html")->required();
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
  sweep->add_flag("--csv", invocation.csv)->excludes(sweep->add_flag("--json", invocation.json));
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
  if (!app.get_subcommands().empty()) invocation.command = app.get_subcommands()[0]->get_name();
  finishRequest(invocation.command, arguments);
  if (invocation.command == "render") finishPicture(arguments);
  if (job.card && job.card != kPresentCard) job.card = cardNamed(*job.card).name;
  invocation.timedSizes = byName(arguments.timedSizes, "--time-at");
  return std::nullopt;
}

}  // namespace warpwalk::cli

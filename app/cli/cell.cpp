#include "cli/cell.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "base/argument_error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/cell_text.hpp"
#include "cli/check_json.hpp"
#include "cli/marks_report.hpp"
#include "cli/saved_buffers.hpp"
#include "cli/terminal.hpp"
#include "compile/toolkit.hpp"
#include "lesson/catalogue.hpp"
#include "notebook/cell_arrays.hpp"
#include "notebook/stored_run.hpp"
#include "web/page_request.hpp"

namespace warpwalk::cli {
namespace {

/// Names the exception that Python raises for an error.
std::string_view faultOf(const std::exception& error) {
  if (dynamic_cast<const source::CompileError*>(&error) != nullptr) return "compile";
  const auto* ofArgument = dynamic_cast<const ArgumentError*>(&error);
  if (ofArgument == nullptr) return "other";
  switch (ofArgument->fault) {
    case ArgumentError::Fault::Name: return "name";
    case ArgumentError::Fault::Type: return "dtype";
    case ArgumentError::Fault::Shape: break;
  }
  return "shape";
}

class Cell {
 public:
  Cell(const Invocation& invocation, engine::Engine& engine)
      : invocation_(invocation), engine_(engine), stored_(invocation.cellFolder), start_(invocation.job) {}

  /// Returns the report. Throws an Error if the cell cannot run.
  Json run() {
    prepareStart();
    const bool isExercise = !lesson::isRecording(start_.request.target) && file().exercise;
    Json report = isExercise ? runExercise() : runCode();
    stored_.keepPlaces(start_, invocation_.pictureStep);
    return report;
  }

 private:
  [[nodiscard]] lesson::LaunchFile file() const {
    return lesson::openTarget(start_.request.target, start_.request.variant);
  }

  void prepareStart() {
    // The viewer's runs come later, when the notebook may be in another folder.
    protocol::Request& request = start_.request;
    request.changePaths([](const std::filesystem::path& path) { return absolute(path).lexically_normal(); });
    if (start_.pinned) start_.pinned = std::filesystem::absolute(*start_.pinned).lexically_normal();
    if (lesson::isRecording(request.target)) return;

    // These throw if the compiler or a GPU that was asked for is missing, which must not look like a wrong answer.
    compile::toolkit();
    if (request.device == DeviceKind::Gpu) engine_.takesGpu(request);

    if (!engine_.isWholeProgram(request)) return;
    request.folder = std::filesystem::current_path();
    // Python gets the buffers as the program's very last launch left them.
    if (request.focus.launch == Focus::kNothing) request.focus = {.launch = Focus::kLast, .repeat = Focus::kLast};
  }

  /// Runs the start's request as the viewer would, and keeps the run for that.
  Recording runAndKeep() {
    protocol::Request request = start_.request;
    request.limits = web::asPageSendsIt(request, web::Hosting::Notebook).limits;
    const bool isProgram = engine_.isWholeProgram(request);
    protocol::Outcome outcome{runAtTerminal(engine_, request, engine::Engine::Keep::Timeline, ProgramOutput::Shown)};
    if (!engine_.launchFile().source.empty()) {
      outcome.plan = static_cast<const lesson::LaunchPlan&>(engine_.launchFile());
    }
    stored_.keep(start_.request, isProgram, outcome);
    return outcome.takeRecording();
  }

  /// Returns the report of one run, and writes its buffers.
  Json reportOf(const Recording& recording) {
    const notebook::CellArrays arrays = notebook::writeArrays(recording, invocation_.cellFolder);
    if (recording.hasWrongCells() && !invocation_.choosesPicture) {
      start_.view = lesson::ViewKind::Wrong;
      start_.launch = std::ranges::find(recording.results, false, [](const CheckedResult& result) {
                        return result.wrongCells.empty();
                      })->launch();
    }
    return {{"check", checkJson(recording, Values::LeftOut)},
            {"ok", kernelsPass(recording)},
            {"text", cellText(recording)},
            {"arrays", arrays.values},
            {"wrong", arrays.wrong}};
  }

  Json runCode() {
    requireSavable(invocation_.saves);
    Recording recording = runAndKeep();
    saveBuffers(recording, invocation_);
    Json report = reportOf(recording);
    if (recording.isProgram() || recording.kernelsNotRun.empty() || !engine::isAboutEveryKernel(start_.request)) {
      return report;
    }

    const engine::FileCheck check = engine::checkOtherKernels(engine_, start_.request, std::move(recording));
    report.update({{"check", checkJson(check, Values::LeftOut)},
                   {"ok", check.leftOut.empty() && std::ranges::all_of(check.runs, kernelsPass)},
                   {"text", cellText(check)}});
    const auto mistaken = std::ranges::find_if(check.runs, &Recording::hasErrors);
    if (mistaken != check.runs.end() && mistaken != check.runs.begin()) {
      start_.request.kernel = mistaken->launches[0].launch.program.name;
    }
    return report;
  }

  /// The viewer shows the first case that the answer fails.
  Json runExercise() {
    protocol::Request& request = start_.request;
    if (!request.sourceFile) {
      Json report = reportOf(runAndKeep());
      report.update({{"ok", false}, {"text", taskText(request.target, file())}});
      report["check"]["findings"] = Json::array();
      return report;
    }

    requireMarkable(invocation_);
    const experiments::Marks marks = markInWorker(request);
    const auto failed = std::ranges::find_if(
        marks.cases, [](const experiments::Mark& mark) { return mark.verdict != experiments::Mark::Verdict::Passed; });
    if (failed != marks.cases.end()) request = request.following(failed->setup);

    Json report;
    try {
      report = reportOf(runAndKeep());
    } catch (const Error& error) {
      stored_.keep(request, false, {protocol::Failure::of(error)});
    }
    const bool warns = invocation_.strict && std::ranges::any_of(marks.cases, &experiments::Mark::hasWarnings);
    const std::string text =
        allRan(marks) ? marksText(marks) : fmt::format("{}.\n{}\n", marks.headline(), marks.cases.back().message);
    report.update({{"marks", marksJson(marks, request.target)},
                   {"ok", marks.passed() && !warns},
                   {"text", printable(warns ? text + "It has warnings, which --strict does not let pass.\n" : text)}});
    return report;
  }

  const Invocation& invocation_;
  engine::Engine& engine_;
  notebook::StoredRun stored_;
  protocol::WindowJob start_;
};

}  // namespace

void runCell(const Invocation& invocation, engine::Engine& engine) {
  // A notebook's kernel may be killed while the cell runs, and it shows only one of this process's two streams.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(STDOUT_FILENO, STDERR_FILENO);

  Json report;
  try {
    report = Cell(invocation, engine).run();
  } catch (const std::exception& error) {
    // The cell's folder means nothing to the user.
    const std::string message = replaced(messageOf(error), (invocation.cellFolder / "").string(), "");
    report = {{"error", printable(message)}, {"fault", faultOf(error)}};
  }

  if (const char* folders = std::getenv(lesson::kFoldersVariable)) {
    report["environment"][lesson::kFoldersVariable] = folders;
  }
  writeFile(invocation.cellFolder / "report.json", jsonText(report));
}

}  // namespace warpwalk::cli

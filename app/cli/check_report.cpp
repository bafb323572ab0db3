#include <fmt/ranges.h>
#include <unistd.h>

#include "base/text.hpp"
#include "cli/check_json.hpp"
#include "cli/commands.hpp"
#include "cli/cost_report.hpp"
#include "cli/diagnostic.hpp"
#include "cli/estimate_report.hpp"
#include "cli/say.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::cli {
namespace {

// The text leaves out the launches beyond these, and the JSON has them all.
constexpr uint32_t kMostPrintedLaunches = 20;

void printLaunch(const Recording& recording, uint32_t index) {
  const LaunchRecord& record = recording.launches[index];
  if (record.hosted) {
    const uint64_t repeats = record.hosted->repeats;
    const std::string alike = repeats > 1 ? fmt::format(", the first of {} alike", grouped(repeats)) : "";
    say("\nLaunch {}, at {}{}: {}\n", index, record.hosted->place.text(), alike, launchText(recording, index));
  } else {
    say("\n{}\n", launchText(recording, index));
    if (const std::string formulas = launchFormulasText(record); !formulas.empty()) say("  {}\n", formulas);
    say("{}", record.output);
    if (!record.output.empty() && !record.output.ends_with('\n')) say("\n");
  }
  if (record.refused) return;

  printCost(record);
  printOccupancy(record);
  printEstimate(record);
  if (record.plainMilliseconds) say("  {}\n", plainTimeText(record));
}

void printLaunches(const Recording& recording) {
  const uint32_t printed = std::min(size32(recording.launches), kMostPrintedLaunches);
  for (uint32_t index = 0; index < printed; ++index) printLaunch(recording, index);

  // The remark on what the counts mean is needed only if some launch has counts.
  if (!std::ranges::all_of(recording.launches, &LaunchRecord::refused)) say("\n{}\n", kAsWritten);
  if (printed < recording.launches.size()) {
    say("\n--json lists the other {}.\n", grouped(recording.launches.size() - printed));
  }
}

void printBuffers(const KernelRun& run) {
  say("\n");
  for (size_t i = 0; i < run.buffers.size(); ++i) {
    const Array& buffer = run.buffers[i];
    if (buffer.hidden) continue;
    say("{} ({}): {}\n", buffer.name, typeText(buffer), cellsText(buffer, run.memory.back()[i]));
    if (run.roles[i].expected) say("  expected: {}\n", cellsText(buffer, *run.roles[i].expected));
  }
}

void printFindings(const Recording& recording) {
  // `say` would spell out the colour codes. The diagnostic has made the user's own text safe already.
  const bool colours = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  for (const Finding& finding : recording.findings) fmt::print("\n{}", diagnosticOf(recording, finding, colours));

  if (recording.has(FindingKind::Race) && !recording.schedule) {
    say("\nA race can give the right result by luck. To try another order, add --schedule reverse or --schedule "
        "random:1.\n");
  }
}

/// Prints all of a report that lies between the device and the verdict.
void printRun(const Recording& recording) {
  if (recording.standIn) say("{}\n", standInText(*recording.standIn));
  if (const std::string changes = changedConstantsText(recording); !changes.empty()) say("{}\n", changes);
  for (const Guess& guess : recording.guesses) say("  guessed: {}\n", guess.text);
  printLaunches(recording);
  if (const KernelRun* run = recording.madeBuffers()) printBuffers(*run);
  printFindings(recording);
}

}  // namespace

void printCheck(const Recording& recording, Format format) {
  if (format == Format::Json) {
    printJson(checkJson(recording, Values::Listed));
    return;
  }

  // A blank line sets the report apart from the program's own output above it.
  if (recording.isProgram() && !recording.program().transcript.empty()) say("\n");
  say("{}.\n", deviceText(recording));
  printRun(recording);
  say("\n{}. {}\n", headlineOf(recording), fmt::join(assurancesOf(recording), " "));
}

void printCheck(const engine::FileCheck& check, Format format) {
  if (format == Format::Json) {
    printJson(checkJson(check, Values::Listed));
    return;
  }

  say("{}.\n", deviceText(check.runs[0]));
  std::vector<std::string> checked;
  for (const Recording& run : check.runs) {
    checked.push_back(run.launches[0].launch.program.name);
    say("\n== {} ==\n", checked.back());
    printRun(run);
    say("\n{}. {}\n", headlineOf(run), fmt::join(assurancesOf(run), " "));
  }

  say("\n== All kernels ==\n");
  for (size_t i = 0; i < checked.size(); ++i) say("  {}: {}\n", checked[i], headlineOf(check.runs[i]));
  std::vector<std::string> leftOut;
  for (const auto& [kernel, reason] : check.leftOut) {
    leftOut.push_back(kernel);
    say("  {}: not checked: {}\n", kernel, reason);
  }

  const std::string gap = leftOut.empty() ? "" : fmt::format(" {} did not run.", listed(leftOut));
  say("\n{}. {} of {} ran, each by itself.{}\n", check.headline(), checked.size(),
      counted(checked.size() + leftOut.size(), "kernel"), gap);
}

}  // namespace warpwalk::cli

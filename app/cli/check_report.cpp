#include <fmt/ranges.h>
#include <unistd.h>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/cost_report.hpp"
#include "cli/diagnostic.hpp"
#include "cli/json.hpp"
#include "cli/say.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::cli {
namespace {

constexpr uint64_t kMostPrintedCells = 24;
constexpr uint32_t kMostPrintedLaunches = 20;
constexpr size_t kMostListedBlocks = 4096;

Json cellsToJson(const Array& buffer, const Contents& contents) {
  Json values = Json::array();
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) values.push_back(toJson(contents.cell(buffer, cell)));
  return values;
}

Json launchJson(const LaunchRecord& record) {
  const Launch& launch = record.launch;
  Json json{{"kernel", launch.program.name},
            {"grid", toJson(launch.grid)},
            {"block", toJson(launch.block)},
            {"shared_bytes", launch.sharedBytes},
            {"repeats", record.hosted ? record.hosted->repeats : 1},
            {"blocks_checked", record.blocksChecked},
            {"races_checked", record.racesChecked},
            {"cost", toJson(record.cost)},
            {"lines", linesJson(record)},
            {"idle_threads", record.idleThreads},
            {"printed", record.output}};
  if (record.onCard) json["occupancy"] = occupancyJson(*record.onCard, launch.grid, launch.block, launch.sharedBytes);
  for (const BlockRun& run :
       record.blockRuns.size() <= kMostListedBlocks ? record.blockRuns : std::vector<BlockRun>{}) {
    json["executed"].push_back(
        {{"multiprocessor", run.multiprocessor}, {"first_event", run.firstEvent}, {"last_event", run.lastEvent}});
  }
  if (record.plainMilliseconds) json["gpu_milliseconds"] = *record.plainMilliseconds;
  if (record.hosted) json.update({{"file", record.hosted->place.file}, {"line", record.hosted->place.line}});
  return json;
}

Json programJson(const ProgramRun& run) {
  constexpr std::array kEnds{"exited", "crashed", "stopped", "cancelled"};
  Json calls = Json::array();
  for (const HostCall& call : run.calls) {
    calls.push_back({{"kind", nameOf(call.kind)},
                     {"function", call.function},
                     {"file", call.place.file},
                     {"line", call.place.line},
                     {"text", call.text},
                     {"bytes", call.bytes},
                     {"repeats", call.repeats}});
    if (!call.error.empty()) calls.back()["error"] = call.error;
    if (call.launch != kNone) calls.back()["launch"] = call.launch;
  }
  return {{"exit_code", run.exitCode},
          {"stdout", run.standardOutput},
          {"stderr", run.standardError},
          {"end", kEnds.at(static_cast<size_t>(run.end))},
          {"calls", calls}};
}

Json checkJson(const Recording& recording) {
  Json json{
      {"format", 1}, {"device", nameOf(recording.device)}, {"findings", Json::array()}, {"launches", Json::array()}};
  json.update(recording.isProgram()
                  ? Json{{"program", programJson(recording.program())}}
                  : Json{{"buffers", Json::object()}, {"parameters", Json::object()}, {"guesses", Json::array()}});
  constexpr std::array kStandings{"clean", "incomplete", "warnings", "errors"};
  json["verdict"] = kStandings.at(static_cast<size_t>(standingOf(recording)));
  json["kernels_not_run"] = recording.kernelsNotRun;
  if (recording.schedule) json["schedule"] = recording.schedule->text();
  if (!recording.deviceName.empty()) json["gpu"] = recording.deviceName;
  for (const Finding& finding : recording.findings) {
    json["findings"].push_back({{"kind", nameOf(finding.kind)},
                                {"severity", nameOf(finding.severity())},
                                {"message", finding.message()},
                                {"hint", finding.hint},
                                {"file", finding.file},
                                {"lines", finding.lines},
                                {"launch", finding.launch != kNone ? Json(finding.launch) : Json()},
                                {"count", finding.count}});
  }
  for (const LaunchRecord& record : recording.launches) json["launches"].push_back(launchJson(record));
  if (recording.isProgram()) return json;

  for (size_t i = 0; i < recording.kernels().buffers.size(); ++i) {
    const Array& buffer = recording.kernels().buffers[i];
    if (buffer.hidden) continue;
    Json& entry =
        json["buffers"][buffer.name] = {{"type", buffer.element.name},
                                        {"shape", buffer.shape.empty() ? std::vector<uint64_t>{1} : buffer.shape},
                                        {"values", cellsToJson(buffer, recording.kernels().memory.back()[i])}};
    if (recording.kernels().roles[i].expected)
      entry["expected"] = cellsToJson(buffer, *recording.kernels().roles[i].expected);
    for (const Field& field : buffer.element.fields) {
      if (!field.name.empty()) entry["fields"].push_back(field.name.substr(1));
    }
  }
  for (const auto& [name, value] : recording.settings) json["parameters"][name] = toJson(value);
  for (const auto& [subject, text] : recording.guesses) {
    json["guesses"].push_back({{"subject", subject}, {"message", text}});
  }
  if (const Total* total = recording.total()) {
    json["total"] = {{"buffer", recording.kernels().buffers[total->buffer].name},
                     {"combine", total->combine},
                     {"value", toJson(total->value)},
                     {"expected", toJson(total->expected)}};
  }
  return json;
}

std::string cellsText(const Array& buffer, const Contents& contents) {
  std::vector<std::string> values;
  for (uint64_t cell = 0; cell < std::min(buffer.cellCount(), kMostPrintedCells); ++cell) {
    const auto value = contents.cell(buffer, cell);
    values.push_back(value ? value->text() : "?");
  }
  return fmt::format("{}{}", fmt::join(values, " "), buffer.cellCount() > kMostPrintedCells ? " ..." : "");
}

void printLaunch(const Recording& recording, uint32_t index) {
  const LaunchRecord& record = recording.launches[index];
  if (record.hosted) {
    const uint64_t repeats = record.hosted->repeats;
    say("\nLaunch {}, at {}{}: {}\n", index, record.hosted->place.text(),
        repeats > 1 ? fmt::format(", the first of {} alike", grouped(repeats)) : "", launchText(recording, index));
  } else {
    say("\n{}\n{}", launchText(recording, index), record.output);
    if (!record.output.empty() && !record.output.ends_with('\n')) say("\n");
  }
  if (record.refused) return;
  printCost(record);
  if (record.plainMilliseconds) say("  {}\n", plainTimeText(record));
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

}  // namespace

void printCheck(const Recording& recording, bool json) {
  if (json) return printJson(checkJson(recording));
  // A program's own output stands above.
  say("{}{}.\n", recording.isProgram() && !recording.program().transcript.empty() ? "\n" : "", deviceText(recording));
  for (const Guess& guess : recording.guesses) say("  guessed: {}\n", guess.text);
  const uint32_t printed = std::min(size32(recording.launches), kMostPrintedLaunches);
  for (uint32_t index = 0; index < printed; ++index) printLaunch(recording, index);
  if (std::ranges::any_of(recording.launches, [](const LaunchRecord& record) { return !record.refused; })) {
    say("\n{}\n", kAsWritten);
  }
  if (printed < recording.launches.size()) {
    say("\n--json lists the other {}.\n", grouped(recording.launches.size() - printed));
  }
  if (!recording.isProgram()) printBuffers(recording.kernels());
  const bool colours = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  for (const Finding& finding : recording.findings) fmt::print("\n{}", diagnosticOf(recording, finding, colours));
  if (recording.has(FindingKind::Race)) {
    say("\nA race can give the right result by luck. To try another order, add --schedule reverse or --schedule "
        "random:1.\n");
  }
  say("\n{}. {}\n", headlineOf(recording), fmt::join(assurancesOf(recording), " "));
}

}  // namespace warpwalk::cli

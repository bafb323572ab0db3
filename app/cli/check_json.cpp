#include "cli/check_json.hpp"

#include "cli/cost_report.hpp"
#include "cli/estimate_report.hpp"
#include "cli/report.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::cli {
namespace {

/// The JSON says where and when each block ran on a GPU only for a launch with at most this many blocks.
constexpr size_t kMostListedBlocks = 4096;
constexpr size_t kMostListedWrongCells = 100;

std::string_view jsonNameOf(ProgramRun::End end) {
  switch (end) {
    case ProgramRun::End::Exited: return "exited";
    case ProgramRun::End::Crashed: return "crashed";
    case ProgramRun::End::Stopped: return "stopped";
    case ProgramRun::End::Cancelled: return "cancelled";
  }
  return "";
}

std::string_view jsonNameOf(Standing standing) {
  switch (standing) {
    case Standing::Clean: return "clean";
    case Standing::Incomplete: return "incomplete";
    case Standing::Doubtful: return "warnings";
    case Standing::Mistaken: return "errors";
  }
  return "";
}

Json cellsToJson(const Array& buffer, const Contents& contents) {
  Json values = Json::array();
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) values.push_back(toJson(contents.cell(buffer, cell)));
  return values;
}

Json launchJson(const LaunchRecord& record) {
  Json json = configurationJson(record);
  json.update({{"repeats", record.hosted ? record.hosted->repeats : 1},
               {"blocks_checked", record.blocksChecked},
               {"races_checked", record.racesChecked},
               {"cost", toJson(record.cost)},
               {"lines", linesJson(record)},
               {"idle_threads", record.idleThreads},
               {"printed", record.output}});

  if (record.onCard) addEstimateJson(record.estimate, record.whyUnestimated, json);
  if (record.blockRuns.size() <= kMostListedBlocks) {
    for (const BlockRun& run : record.blockRuns) {
      json["executed"].push_back(
          {{"multiprocessor", run.multiprocessor}, {"first_event", run.firstEvent}, {"last_event", run.lastEvent}});
    }
  }
  if (record.relievedBlocks != 0) json["interpreted_blocks"] = record.relievedBlocks;
  if (record.plainMilliseconds) json["gpu_milliseconds"] = *record.plainMilliseconds;
  if (record.hosted) json.update({{"file", record.hosted->place.file}, {"line", record.hosted->place.line}});
  return json;
}

Json programJson(const ProgramRun& run) {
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
          {"end", jsonNameOf(run.end)},
          {"calls", calls}};
}

Json findingJson(const Finding& finding) {
  return {{"kind", nameOf(finding.kind)},
          {"severity", nameOf(finding.severity())},
          {"message", finding.message()},
          {"hint", finding.hint},
          {"file", finding.file},
          {"lines", finding.lines},
          {"launch", finding.launch != kNone ? Json(finding.launch) : Json()},
          {"count", finding.count}};
}

Json resultJson(const CheckedResult& result) {
  Json json{{"buffer", result.array.name},
            {"launch", result.launch()},
            {"source", nameOf(result.source)},
            {"reference", result.reference},
            {"shape", result.array.shape.empty() ? std::vector<uint64_t>{1} : result.array.shape},
            {"compared", result.comparedCells},
            {"wrong", result.wrongCells.size()},
            {"pattern", result.pattern},
            {"first_wrong", Json::array()}};
  for (const uint64_t cell :
       std::span(result.wrongCells).first(std::min(result.wrongCells.size(), kMostListedWrongCells))) {
    Json entry{{"index", result.array.elementOf(cell)},
               {"value", toJson(result.actual.cell(result.array, cell))},
               {"expected", toJson(result.expected.cell(result.array, cell))}};
    if (!result.array.element.isScalar()) entry["field"] = fieldKeyOf(result.array.fieldOf(cell));
    json["first_wrong"].push_back(std::move(entry));
  }
  return json;
}

/// One buffer, with its values after the last launch.
Json bufferJson(const KernelRun& run, size_t index, Values values) {
  const Array& buffer = run.buffers[index];
  Json json{{"type", buffer.element.name}, {"shape", buffer.shape.empty() ? std::vector<uint64_t>{1} : buffer.shape}};
  if (values == Values::Listed) {
    json["values"] = cellsToJson(buffer, run.memory.back()[index]);
    if (const auto& expected = run.roles[index].expected) json["expected"] = cellsToJson(buffer, *expected);
  }
  for (const Field& field : buffer.element.fields) {
    if (!field.name.empty()) json["fields"].push_back(fieldKeyOf(field));
  }
  return json;
}

/// Adds the keys for the arguments that warpwalk made. A program with its own main() has none.
void addKernelResults(const Recording& recording, Values values, Json& json) {
  if (recording.madeBuffers() == nullptr) return;
  const KernelRun& run = *recording.madeBuffers();
  json["buffers"] = Json::object();
  for (size_t i = 0; i < run.buffers.size(); ++i) {
    if (!run.buffers[i].hidden) json["buffers"][run.buffers[i].name] = bufferJson(run, i, values);
  }

  json["parameters"] = Json::object();
  for (const auto& [name, value] : recording.settings) json["parameters"][name] = toJson(value);

  json["guesses"] = Json::array();
  for (const auto& [subject, text] : recording.guesses) {
    json["guesses"].push_back({{"subject", subject}, {"message", text}});
  }
}

}  // namespace

Json checkJson(const Recording& recording, Values values) {
  Json json{{"format", kJsonFormat},
            {"device", nameOf(recording.device)},
            {"findings", Json::array()},
            {"launches", Json::array()}};
  for (const Finding& finding : recording.findings) json["findings"].push_back(findingJson(finding));
  for (const LaunchRecord& record : recording.launches) json["launches"].push_back(launchJson(record));
  for (const CheckedResult& result : recording.results) json["results"].push_back(resultJson(result));

  if (recording.isProgram()) json["program"] = programJson(recording.program());
  addKernelResults(recording, values, json);
  if (const std::optional<SetAside>& aside = recording.setAside) {
    json["set_aside"] = {{"lines", aside->lines}, {"message", setAsideText(*aside)}};
  }
  for (const Constant& constant : recording.constants) {
    json["constants"][constant.name] = {{"value", constant.value}, {"in_source", constant.inSource}};
  }
  if (const std::optional<StandIn>& standIn = recording.standIn) {
    json["stands_in_for"] = {{"launch", standIn->launch}, {"lost_mistakes", standIn->lostMistakes}};
  }

  json["verdict"] = jsonNameOf(standingOf(recording));
  json["kernels_not_run"] = recording.kernelsNotRun;
  if (recording.schedule) json["schedule"] = recording.schedule->text();
  if (!recording.deviceName.empty()) json[recording.device == DeviceKind::Gpu ? "gpu" : "card"] = recording.deviceName;
  if (const Total* total = recording.total()) {
    json["total"] = {{"buffer", recording.kernels().buffers[total->buffer].name},
                     {"combine", total->combine},
                     {"value", toJson(total->value)},
                     {"expected", toJson(total->expected)}};
  }
  return json;
}

Json checkJson(const engine::FileCheck& check, Values values) {
  Json json = checkJson(check.runs[0], values);
  json["verdict"] = jsonNameOf(check.standing());
  json["kernels"] = Json::array();

  for (const Recording& run : check.runs) {
    const Json own = checkJson(run, values);
    const size_t launch = json["kernels"].size();
    Json kernel{{"kernel", run.launches[0].launch.program.name}, {"launch", launch}};
    for (const char* key : {"verdict", "buffers", "results", "total", "parameters", "guesses"}) {
      if (own.contains(key)) kernel[key] = own[key];
    }
    json["kernels"].push_back(std::move(kernel));
    if (launch == 0) continue;

    json["launches"].push_back(own["launches"][0]);
    for (Json finding : own["findings"]) {
      if (!finding["launch"].is_null()) finding["launch"] = launch;
      json["findings"].push_back(std::move(finding));
    }
  }

  for (const auto& [kernel, reason] : check.leftOut) {
    json["kernels_not_run"].push_back(kernel);
    json["kernels"].push_back({{"kernel", kernel}, {"error", reason}});
  }
  if (check.firstFailed) json["error"] = check.leftOut[0].reason;
  return json;
}

}  // namespace warpwalk::cli

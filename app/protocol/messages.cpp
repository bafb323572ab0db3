#include "protocol/messages.hpp"

#include "base/error.hpp"
#include "base/nesting.hpp"
#include "protocol/outcome.hpp"
#include "protocol/sweep.hpp"
#include "protocol/window_job.hpp"
#include "trace/file/stored.hpp"

namespace warpwalk {

STORED(Focus, launch, repeat, block)
STORED(Limits, sourceBytes, threads, memoryBytes, recordingBytes, tableBytes)
STORED(Traffic, read, written)
STORED(EarlyFinding, kind, line, isError, message)
STORED(RunStatus, phase, launchesDone, kernel, threads, threadsEnded, secondsLeft, findings)
STORED(Schedule, order, seed)

namespace source {
STORED(Diagnostic, file, line, first, end, severity, message, undefinedName)
}

namespace lesson {

/// Only the values themselves are sent, or for a binary file, the setting that names it.
void to_json(nlohmann::json& json, const ValueTable& table) {
  json = table.setting.empty() ? nlohmann::json::array() : nlohmann::json(table.setting);
  for (const ValueTable::Entry& entry : table.entries) json.push_back(entry.text);
}

void from_json(const nlohmann::json& json, ValueTable& table) {
  if (json.is_string()) {
    table.setting = json.get<std::string>();
    return;
  }
  for (const nlohmann::json& value : json) table.entries.push_back({value.get<std::string>()});
}

STORED(SliderRange, min, max)
STORED(ParameterSpec, value, range)
STORED(BufferSpec, shape, fill, values, output, seed, range, padTo, limit, start)
STORED(LaunchSpec, kernel, formulas, arguments)
STORED(SmallChoice, kernel, constants, parameters, block, adjustments, partlyWritten, imitatesData)
STORED(LaunchPlan, source, includeFolders, defines, arch, schedule, parameters, buffers, launches, serial, serialSource,
       totalBuffer, totalCombine, constants, smallChoice)

}  // namespace lesson

namespace protocol {

// Playlists, drafts and the window's saved place hold a WindowJob under the keys below.

void storedKeys(auto key, MaybeConst<LaunchChoice> auto& choice) {
  key("kernel", choice.kernel);
  key("grid", choice.grid);
  key("block", choice.block);
  key("shared", choice.shared);
}

void to_json(nlohmann::json& json, const LaunchChoice& choice) { storedKeys(KeyWriter{json}, choice); }
void from_json(const nlohmann::json& json, LaunchChoice& choice) { storedKeys(KeyReader{json}, choice); }

STORED(RealBuffer, name, sameAs, length, start, changed, filled, data, lowest, highest, values)
STORED(RealFinding, kind, severity, lines)

void storedKeys(auto key, MaybeConst<RealLaunch> auto& launch) {
  key("text", launch.text);
  key("kernel", launch.kernel);
  key("file", launch.file);
  key("grid", launch.grid);
  key("block", launch.block);
  key("sharedBytes", launch.sharedBytes);
  key("scalars", launch.scalars);
  key("constants", launch.constants);
  key("buffers", launch.buffers);
  key("findings", launch.findings);
}

// stored.hpp writes a vector of 64-bit integers as binary, which JSON text cannot hold, so `sharedSides` becomes an
// array.
void to_json(nlohmann::json& json, const RealLaunch& launch) {
  storedKeys(KeyWriter{json}, launch);
  json["sharedSides"] = nlohmann::json::array_t(launch.sharedSides.begin(), launch.sharedSides.end());
}

void from_json(const nlohmann::json& json, RealLaunch& launch) {
  storedKeys(KeyReader{json}, launch);
  for (const nlohmann::json& side : json.value("sharedSides", nlohmann::json::array())) {
    launch.sharedSides.push_back(side);
  }
}

STORED(SmallLaunch, real, choice, isOfProgram, launch, repeat, launches, settings, shapes, expected)

void storedKeys(auto key, MaybeConst<Request> auto& request) {
  key("target", request.target);
  key("variant", request.variant);
  key("kernel", request.kernel);
  key("grid", request.grid);
  key("block", request.block);
  key("shared", request.shared);
  key("settings", request.settings);
  key("shapes", request.shapes);
  key("expected", request.expected);
  key("schedule", request.schedule);
  key("maxPasses", request.maxPasses);
  key("limits", request.limits);
  key("includeFolders", request.includeFolders);
  key("defines", request.defines);
  key("arch", request.arch);
  key("nvccFlags", request.nvccFlags);
  key("seed", request.seed);
  key("laterLaunches", request.laterLaunches);
  key("sourceFile", request.sourceFile);
  key("editedSource", request.editedSource);
  key("moreSources", request.moreSources);
  key("arguments", request.arguments);
  key("folder", request.folder);
  key("focus", request.focus);
  key("card", request.card);
  key("wantsOccupancy", request.wantsOccupancy);
  key("small", request.small);
}

void to_json(nlohmann::json& json, const Request& request) {
  storedKeys(KeyWriter{json}, request);
  json["device"] = request.device ? nameOf(*request.device) : "auto";
  // An empty "editedSource" means that there is no edit, so an editor that was emptied needs a key of its own.
  json["sourceIsEmptied"] = request.editedSource && request.editedSource->empty();
}

void from_json(const nlohmann::json& json, Request& request) {
  storedKeys(KeyReader{json}, request);
  request.device = deviceNamed(json.value("device", "auto"));
  if (!request.editedSource && json.value("sourceIsEmptied", false)) request.editedSource = "";
}

/// Writes only what the user has changed, so that a playlist stays short.
void to_json(nlohmann::json& json, const Panes& panes) {
  json = nlohmann::json::object();
  for (const Pane pane : kPanes) {
    const std::string name(nameOf(pane));
    if (panes.showing[pane] != Showing::WhenUseful) json[name]["shown"] = panes.showing[pane] == Showing::Always;
    if (panes.share[pane] > 0) json[name]["share"] = panes.share[pane];
  }
  if (panes.wideEditor) json["wideEditor"] = true;
  if (panes.pictureOnly) json["pictureOnly"] = true;
}

/// Anything that is missing or damaged takes its default, since a layout is not worth refusing a file for.
void from_json(const nlohmann::json& json, Panes& panes) {
  const auto member = [](const nlohmann::json& object, std::string_view key) {
    return object.contains(key) ? object[key] : nlohmann::json();
  };
  for (const Pane pane : kPanes) {
    const nlohmann::json shown = member(member(json, nameOf(pane)), "shown");
    const nlohmann::json share = member(member(json, nameOf(pane)), "share");
    if (shown.is_boolean()) panes.showing[pane] = shown == true ? Showing::Always : Showing::Never;
    if (share.is_number() && share >= 0.02 && share <= 1) panes.share[pane] = share;
  }
  panes.wideEditor = member(json, "wideEditor") == true;
  panes.pictureOnly = member(json, "pictureOnly") == true;
}

STORED(Zoom, factor, x, y)

void storedKeys(auto key, MaybeConst<WindowJob> auto& job) {
  key("request", job.request);
  key("output", job.output);
  key("launch", job.launch);
  key("step", job.step);
  key("thread", job.thread);
  key("element", job.element);
  key("variable", job.variable);
  key("oneBlockAtATime", job.oneBlockAtATime);
  key("prefersTimeline", job.prefersTimeline);
  key("prefersRounds", job.prefersRounds);
  key("closeUp", job.closeUp);
  key("hiddenArrays", job.hiddenArrays);
  key("stop", job.stop);
  key("finding", job.finding);
  key("madeSmall", job.madeSmall);
  key("width", job.width);
  key("height", job.height);
  key("presents", job.presents);
  key("panes", job.panes);
  key("card", job.card);
  key("blocks", job.swept.blocks);
  key("grids", job.swept.grids);
  key("varied", job.swept.varied);
  key("pinned", job.pinned);
  key("pinnedLaunch", job.pinnedLaunch);
  key("zoom", job.zoom);
}

void to_json(nlohmann::json& json, const WindowJob& job) {
  storedKeys(KeyWriter{json}, job);
  json["view"] = nameOf(job.view);
  json["distance"] = job.distance ? nameOf(*job.distance) : "";
  json["colour"] = nameOf(job.colour);
  json["gutter"] = job.gutter ? nameOf(*job.gutter) : "";
  json["light"] = job.theme == ThemeChoice::Light;
  json["dark"] = job.theme == ThemeChoice::Dark;
}

void from_json(const nlohmann::json& json, WindowJob& job) {
  storedKeys(KeyReader{json}, job);

  // An unknown name gives the default, so that a playlist from a later version still opens.
  job.view = lesson::viewNamed(json.value("view", "")).value_or(lesson::ViewKind::Threads);
  job.distance = lesson::distanceNamed(json.value("distance", ""));
  job.colour = lesson::colouringNamed(json.value("colour", "")).value_or(lesson::Colouring::Block);
  job.gutter = lesson::gutterNamed(json.value("gutter", ""));

  if (json.value("dark", false)) job.theme = ThemeChoice::Dark;
  if (json.value("light", false)) job.theme = ThemeChoice::Light;
}

// Recordings hold a Sweep under these keys.
STORED(Timing, median, low, high, runs, bytes, grid)
STORED(SweepPoint, blockText, gridText, variant, title, verdict, problemKind, problem, grid, block, sharedBytes, ran,
       idleThreads, cost, onCard, traffic, timing, whyUntimed, warned, value, estimate, whyUnestimated, estimatedGrid,
       coveredBytes)
STORED(Sweep, request, launch, growsGivenSizes, timedSizes, points, stage, kernel, gpu, checkedSizes, growable, varied,
       following)

STORED(CardQuestion, request, symbol)
STORED(Failure, kind, message, diagnostics)

template <class Content>
std::string encodeMessage(const Content& message) {
  return nlohmann::json(message).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <class Content>
Content decodeMessage(std::string_view text) {
  requireShallowJson(text);
  try {
    return nlohmann::json::parse(text).get<Content>();
  } catch (const nlohmann::json::exception& problem) {
    fail("cannot read a request: {}", problem.what());
  }
}

std::string toJson(const WindowJob& job) { return encodeMessage(job); }

WindowJob windowJobFromJson(std::string_view text) { return decodeMessage<WindowJob>(text); }

#define WARPWALK_MESSAGE(Type)                     \
  template std::string encodeMessage(const Type&); \
  template Type decodeMessage(std::string_view);

WARPWALK_MESSAGE(bool)
WARPWALK_MESSAGE(CardQuestion)
WARPWALK_MESSAGE(Failure)
WARPWALK_MESSAGE(KernelOnCard)
WARPWALK_MESSAGE(lesson::LaunchPlan)
WARPWALK_MESSAGE(Panes)
WARPWALK_MESSAGE(Request)
WARPWALK_MESSAGE(RunStatus)
WARPWALK_MESSAGE(Sweep)

}  // namespace protocol
}  // namespace warpwalk

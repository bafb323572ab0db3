#include "engine/request.hpp"

#include "engine/messages.hpp"
#include "engine/window_job.hpp"
#include "lesson/catalogue.hpp"
#include "source/source_scan.hpp"
#include "trace/error.hpp"
#include "trace/files.hpp"
#include "trace/stored.hpp"
#include "trace/text.hpp"

namespace warpwalk {

STORED(Focus, launch, repeat, block)
STORED(Traffic, read, written)

}  // namespace warpwalk

namespace warpwalk::engine {

// The window saves where it was left under these keys. A key that a saved file lacks keeps its default.
STORED(LaunchChoice, kernel, grid, block, shared)
STORED(Request, target, variant, device, kernel, grid, block, shared, settings, shapes, schedule, maxPasses,
       includeFolders, defines, arch, laterLaunches, sourceFile, editedSource, moreSources, arguments, folder, focus,
       card)
STORED(WindowJob, request, output, launch, step, view, colour, thread, element, variable, oneBlockAtATime, stop,
       finding, width, height, light, card, blocks, grids, pinned, gutter, presents, dark)
STORED(CardQuestion, request, symbol)
STORED(Timing, median, low, high, runs, bytes, grid)
STORED(SweepPoint, blockText, gridText, variant, title, verdict, problemKind, problem, grid, block, sharedBytes, ran,
       idleThreads, cost, onCard, traffic, timing, whyUntimed)
STORED(Sweep, request, launch, growsGivenSizes, timedSizes, points, stage, kernel, gpu, checkedSizes, growable)

namespace {

std::string dump(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <class T>
T parse(std::string_view text) {
  try {
    return nlohmann::json::parse(text).get<T>();
  } catch (const nlohmann::json::exception& problem) {
    fail("cannot read a request: {}", problem.what());
  }
}

}  // namespace

LaunchChoice Request::choiceFor(size_t launch) const {
  if (launch == 0) return {kernel, grid, block, shared};
  return launch <= laterLaunches.size() ? laterLaunches[launch - 1] : LaunchChoice{};
}

void Request::choose(size_t launch, const LaunchChoice& choice) {
  if (launch == 0) {
    std::tie(kernel, grid, block, shared) = std::tie(choice.kernel, choice.grid, choice.block, choice.shared);
    return;
  }
  laterLaunches.resize(std::max(laterLaunches.size(), launch));
  laterLaunches[launch - 1] = choice;
}

Request inOrder(Request request, std::string schedule) {
  request.schedule = std::move(schedule);
  if (request.device == "gpu") request.device = "auto";
  return request;
}

Request Request::following(const lesson::Setup& setup) const {
  Request request = *this;
  request.choose(0, {setup.kernel, setup.grid, setup.block});
  request.laterLaunches.clear();
  request.shapes.clear();
  request.settings = setup.settings;
  request.schedule.clear();
  return setup.schedule.empty() ? request : inOrder(request, setup.schedule);
}

void Request::changePaths(const std::function<std::filesystem::path(const std::filesystem::path&)>& change) {
  // A lesson's id has no dot, and its lesson may not be installed where the request is read.
  if (target.find('.') != target.npos) target = change(target);
  for (std::string* path : {&sourceFile, &folder}) {
    if (!path->empty()) *path = change(*path);
  }
  for (std::string& source : moreSources) source = change(source);
  for (std::string& include : includeFolders) include = change(include);
  for (auto& [name, value] : settings) {
    if (value.starts_with('@') && value.size() > 1) value = '@' + change(value.substr(1)).string();
  }
}

bool isWholeProgram(const Request& request) {
  const std::string& target = request.target;
  if (!request.moreSources.empty()) return true;
  if (!request.kernel.empty() || lesson::isLesson(target) || lesson::isRecording(target) || target.ends_with(".toml")) {
    return false;
  }
  try {
    return source::scanSource(request.editedSource.empty() ? readTextFile(target) : request.editedSource).hasMain;
  } catch (const Error&) {
    return false;
  }
}

std::pair<uint32_t, uint32_t> parsePictureSize(std::string_view text) {
  const auto size = parsePoint(replaced(replaced(replaced(text, " ", ""), "×", ","), "x", ","));
  if (!size || size->z != 0 || std::min(size->x, size->y) < 180 || std::max(size->x, size->y) > 8192) {
    fail("a picture's size is WIDTHxHEIGHT, each from 180 to 8192, not '{}'", text);
  }
  return {size->x, size->y};
}

std::string toJson(const Request& request) { return dump(request); }
std::string toJson(const WindowJob& job) { return dump(job); }
Request requestFromJson(std::string_view text) { return parse<Request>(text); }
WindowJob windowJobFromJson(std::string_view text) { return parse<WindowJob>(text); }

template <class Message>
std::string encodeMessage(const Message& message) {
  return dump(message);
}
template <class Message>
Message decodeMessage(std::string_view text) {
  return parse<Message>(text);
}

template std::string encodeMessage(const CardQuestion&);
template std::string encodeMessage(const KernelOnCard&);
template std::string encodeMessage(const Sweep&);
template CardQuestion decodeMessage(std::string_view);
template KernelOnCard decodeMessage(std::string_view);
template Sweep decodeMessage(std::string_view);

}  // namespace warpwalk::engine

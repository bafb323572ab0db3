#include "protocol/messages.hpp"

#include "base/error.hpp"
#include "base/nesting.hpp"
#include "protocol/window_job.hpp"
#include "trace/file/stored.hpp"

namespace warpwalk {

STORED(Focus, launch, repeat, block)
STORED(Limits, sourceBytes, threads, memoryBytes, recordingBytes, tableBytes)
STORED(Traffic, read, written)

}  // namespace warpwalk

namespace warpwalk::protocol {

// The window saves where it was left under these keys. A key that a saved file lacks keeps its default.
STORED(LaunchChoice, kernel, grid, block, shared)
STORED(Request, target, variant, device, kernel, grid, block, shared, settings, shapes, schedule, maxPasses, limits,
       includeFolders, defines, arch, laterLaunches, sourceFile, editedSource, moreSources, arguments, folder, focus,
       card, nvccFlags, seed)
STORED(WindowJob, request, output, launch, step, view, colour, thread, element, variable, oneBlockAtATime, stop,
       finding, width, height, light, card, blocks, grids, pinned, gutter, presents, dark)
STORED(CardQuestion, request, symbol)
STORED(Timing, median, low, high, runs, bytes, grid)
STORED(SweepPoint, blockText, gridText, variant, title, verdict, problemKind, problem, grid, block, sharedBytes, ran,
       idleThreads, cost, onCard, traffic, timing, whyUntimed, warned)
STORED(Sweep, request, launch, growsGivenSizes, timedSizes, points, stage, kernel, gpu, checkedSizes, growable)

namespace {

std::string dump(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <class T>
T parse(std::string_view text) {
  requireShallowJson(text);
  try {
    return nlohmann::json::parse(text).get<T>();
  } catch (const nlohmann::json::exception& problem) {
    fail("cannot read a request: {}", problem.what());
  }
}

}  // namespace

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

}  // namespace warpwalk::protocol

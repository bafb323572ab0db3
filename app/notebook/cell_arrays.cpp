#include "notebook/cell_arrays.hpp"

#include <fmt/format.h>
#include "arrayfile/array_file.hpp"
#include "base/files.hpp"
#include "replay/pictures/saved_buffer.hpp"

namespace warpwalk::notebook {
namespace {

using AddArray = std::function<void(const Array&, const Contents&, const replay::ImageShape*)>;

void forEachBuffer(const Recording& recording, const AddArray& add) {
  if (const std::optional<KernelRun>& call = recording.solveCall) {
    for (size_t index = 0; index < call->buffers.size(); ++index) {
      add(call->buffers[index], call->memory.back()[index], nullptr);
    }
    return;
  }

  if (recording.launches.empty() || !recording.launches.back().isKept()) return;
  const std::optional<HostedLaunch>& hosted = recording.launches.back().hosted;
  if (hosted && hosted->shownRepeat + 1 != hosted->repeats) return;

  // The replay ends before the recording does, so it need not own it.
  const std::shared_ptr<const Recording> borrowed(std::shared_ptr<const Recording>(), &recording);
  const replay::Replay replay(borrowed, size32(recording.launches) - 1, replay::Replay::WithoutSteps{});
  const replay::Images images = replay::imagesOf(replay);
  for (uint32_t index = 0; index < replay.buffers().size(); ++index) {
    add(replay.buffers()[index], recording.after(replay.launchIndex(), index),
        images.contains(index) ? &images.at(index) : nullptr);
  }
}

arrayfile::NumberArray mapOfWrongValues(const CheckedResult& result) {
  arrayfile::NumberArray map{Scalar::Bool, result.array.shape, Bytes(result.array.cellCount())};
  if (const size_t fields = result.array.element.fields.size(); fields > 1) map.shape.push_back(fields);
  for (const uint64_t cell : result.wrongCells) map.bytes[cell] = 1;
  return map;
}

}  // namespace

CellArrays writeArrays(const Recording& recording, const std::filesystem::path& folder) {
  size_t files = 0;
  const auto write = [&](const std::string& bytes) {
    std::string name = fmt::format("result-{}.npy", files++);
    writeFile(folder / name, bytes);
    return name;
  };

  CellArrays arrays;
  forEachBuffer(recording, [&](const Array& array, const Contents& contents, const replay::ImageShape* image) {
    if (!array.hidden && !array.freed) {
      arrays.values[array.name] = write(replay::savedAsNpy(array, contents, image).bytes);
    }
  });

  // A program may fetch one buffer many times, and a right result must not hide a wrong one.
  std::map<std::string, const CheckedResult*> results;
  for (const CheckedResult& result : recording.results) {
    const CheckedResult*& chosen = results[result.array.name];
    if (chosen == nullptr || chosen->wrongCells.empty()) chosen = &result;
  }
  for (const auto& [name, result] : results) arrays.wrong[name] = write(arrayfile::npyOf(mapOfWrongValues(*result)));
  return arrays;
}

}  // namespace warpwalk::notebook

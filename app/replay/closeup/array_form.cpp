#include "replay/closeup/array_form.hpp"

#include <algorithm>
#include <map>

namespace warpwalk::replay {
namespace {

/// The rows of a matrix show in this many of the first steps that access it, if they show in any.
constexpr uint32_t kMostSampledSteps = 32;

/// Returns the distance between the starts of the runs of consecutive cells, or 0 unless nearly all agree on one.
int64_t strideBetweenRuns(std::vector<int64_t> cells) {
  std::ranges::sort(cells);
  std::map<int64_t, size_t> votes;
  size_t allVotes = 0;
  for (size_t i = 1, start = 0; i < cells.size(); ++i) {
    if (cells[i] <= cells[i - 1] + 1) continue;
    ++votes[cells[i] - cells[start]];
    ++allVotes;
    start = i;
  }

  const auto winner = std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
  return winner != votes.end() && winner->second * 3 >= allVotes * 2 ? winner->first : 0;
}

/// Whether one of the kernel's integer arguments is this number.
bool isAnArgument(const Launch& launch, int64_t number) {
  return std::ranges::any_of(launch.program.parameters, [&](const Parameter& parameter) {
    return isInteger(parameter.type) && launch.argument(parameter).integer() == number;
  });
}

}  // namespace

ArrayForm ArrayForm::of(const Array& array) {
  const std::vector<uint64_t>& shape = array.shape;
  if (shape.size() < 2 || shape.back() == 0 || array.length() <= shape.back()) return flat(array.cellCount());

  const uint64_t rowLength = shape.back() * array.element.fields.size();
  return {.rows = static_cast<int64_t>(divideRoundingUp(array.cellCount(), rowLength)),
          .columns = static_cast<int64_t>(rowLength),
          .rowsPerSlice = shape.size() > 2 ? static_cast<int64_t>(shape[shape.size() - 2]) : 0};
}

ArrayForm ArrayForm::of(Dim3 extent) { return {int64_t{extent.y} * extent.z, extent.x, extent.z > 1 ? extent.y : 0}; }

Spot ArrayForm::spotOf(int64_t cell) const {
  if (rows == 1 && !transposed) return {0, cell};
  const int64_t length = transposed ? rows : columns;
  const int64_t along = (cell % length + length) % length;
  const int64_t across = (cell - along) / length;
  return transposed ? Spot{along, across} : Spot{across, along};
}

ArrayForm formAsUsed(const Replay& replay, const BlockAccesses& accesses, uint32_t range) {
  const Array& array = *replay.map().arrayInRange(range);
  const ArrayForm declared = ArrayForm::of(array);
  if (declared.rows > 1 || array.space == Space::Shared) return declared;

  std::vector<int64_t> footprint;
  std::map<uint32_t, std::vector<int64_t>> cellsByStep;
  for (const Access& access : accesses.all()) {
    if (access.range != range || !array.hasCell(access.cell)) continue;
    footprint.push_back(access.cell);
    if (cellsByStep.size() < kMostSampledSteps) cellsByStep[access.step].push_back(access.cell);
  }

  // The passes of a grid-stride loop are evenly spaced too, and so are the members of a struct, but neither are rows.
  const Launch& launch = replay.launch();
  const auto fields = std::ssize(array.element.fields);
  const auto isRowLength = [&](int64_t stride) {
    if (stride <= fields || stride % fields != 0 || declared.columns % stride != 0) return false;
    const int64_t elements = stride / fields;
    if (launch.block.rank() > 1 || launch.grid.rank() > 1) return elements >= launch.block.x || elements >= 16;
    return static_cast<uint64_t>(elements) != launch.threadCount() && isAnArgument(launch, elements);
  };

  // A block that goes through whole rows leaves no gaps in the end, but it does in each step.
  int64_t stride = strideBetweenRuns(std::move(footprint));
  for (auto step = cellsByStep.begin(); step != cellsByStep.end() && !isRowLength(stride); ++step) {
    stride = strideBetweenRuns(step->second);
  }
  return isRowLength(stride) ? ArrayForm{declared.columns / stride, stride} : declared;
}

}  // namespace warpwalk::replay

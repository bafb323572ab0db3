#include "trace/file/migration.hpp"

#include <algorithm>

namespace warpwalk {
namespace {

/// Format 1 has no list of wrong cells. The window worked them out with a fixed tolerance, and so does this.
void listWrongCells(Recording& recording) {
  for (size_t index = 0; index < recording.kernels().buffers.size(); ++index) {
    const Array& buffer = recording.kernels().buffers[index];
    BufferRole& role = recording.kernels().roles[index];
    for (uint64_t cell = 0; role.expected && cell < buffer.cellCount(); ++cell) {
      const auto actual = recording.kernels().memory.back()[index].cell(buffer, cell);
      const auto expected = role.expected->cell(buffer, cell);
      if (actual && expected && !agreeRoughly(*actual, *expected)) role.wrongCells.push_back(cell);
    }
  }
}

/// A file with no list of results has the serial version's values only in the roles of its buffers.
void listWrongResults(Recording& recording) {
  const KernelRun& run = recording.kernels();
  for (uint32_t index = 0; index < run.buffers.size(); ++index) {
    const Array& buffer = run.buffers[index];
    const BufferRole& role = run.roles[index];
    if (!role.expected || role.wrongCells.empty()) continue;

    CheckedResult result{.reference = run.serialName,
                         .buffer = index,
                         .array = buffer,
                         .writes = {{size32(recording.launches) - 1, 0, 0, buffer.bytes}},
                         .wrongCells = role.wrongCells,
                         .actual = run.memory.back()[index],
                         .expected = *role.expected};
    for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
      if (result.actual.cell(buffer, cell) && result.expected.cell(buffer, cell)) ++result.comparedCells;
    }
    recording.results.push_back(std::move(result));
  }
}

}  // namespace

void migrate(Recording& recording, uint64_t format) {
  if (format < 2 && !recording.isProgram()) listWrongCells(recording);
  if (recording.results.empty() && !recording.isProgram()) listWrongResults(recording);
  if (format >= 2) return;

  addFailedExit(recording);
  std::ranges::stable_sort(recording.findings, {}, &Finding::severity);
}

}  // namespace warpwalk

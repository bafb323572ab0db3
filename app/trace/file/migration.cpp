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

}  // namespace

void migrate(Recording& recording, uint64_t format) {
  if (format >= 2) return;

  if (!recording.isProgram()) listWrongCells(recording);
  addFailedExit(recording);
  std::ranges::stable_sort(recording.findings, {}, &Finding::severity);
}

}  // namespace warpwalk

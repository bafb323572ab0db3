#include "runtime/checks/size_mistake.hpp"

#include <fmt/format.h>

namespace warpwalk::runtime {

void blameWrongSize(Finding& finding, const std::optional<SizeMistake>& mistake) {
  if (!mistake) return;
  const bool lacksValues =
      finding.kind == FindingKind::UninitializedRead || finding.kind == FindingKind::UnwrittenOutput;
  const bool lacksRoom =
      finding.kind == FindingKind::InvalidCopy || (finding.kind == FindingKind::OutOfBounds && mistake->ofAllocation);
  if (!lacksValues && !lacksRoom) return;

  const HostPlace& place = mistake->place;
  const std::string where = place.file == finding.file ? fmt::format("on line {}", place.line) : "at " + place.text();
  finding.hint =
      fmt::format("First mend the size {}, whose sizeof does not measure the data. {}", where, mistake->hint);
}

}  // namespace warpwalk::runtime

#include "runtime/finding_places.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpwalk::runtime {

void addHostLines(Finding& finding, const Launch& launch, const HostPlace& place,
                  const std::vector<ReachedBuffer>& reached) {
  if (place.line == 0) return;
  const bool onlyLibrary = !finding.lines.empty() && finding.lines[0] == 0;
  const bool aboutShape = finding.kind == FindingKind::InvalidLaunch || finding.kind == FindingKind::IdleBlocks ||
                          finding.kind == FindingKind::PartialWarp;
  if (aboutShape || onlyLibrary) {
    finding.file = place.file;
    finding.lines = {place.line};
    finding.remarks.clear();
    if (!onlyLibrary) {
      finding.leadLine = place.line;
    } else if (finding.leadLine) {
      finding.leadLine.reset();
      finding.text = fmt::format("In the library's kernel from line {}: {}", place.line, finding.text);
    }
    return;
  }
  if (finding.kind == FindingKind::InvalidPointer && finding.file == place.file) {
    finding.addLine(place.line);
    finding.remarks.push_back({place.line, "", "the kernel is launched here"});
  }
  if (finding.kind != FindingKind::OutOfBounds && finding.kind != FindingKind::UninitializedRead) return;
  const bool dynamic =
      spaceOf(finding.address) == Space::Shared && launch.program.sharedArrays[arrayIndexOf(finding.address)].dynamic;
  if (dynamic && finding.kind == FindingKind::OutOfBounds && finding.file == place.file) {
    finding.remarks.push_back(
        {place.line, "", fmt::format("{} gets {} here", finding.array, counted(launch.sharedBytes, "byte"))});
  }
  for (const ReachedBuffer& buffer : reached) {
    const HostPlace& allocated = buffer.allocation->place;
    if (buffer.array.name != finding.array || allocated.file != finding.file) continue;
    finding.remarks.push_back(
        {allocated.line, "", fmt::format("{} gets {} here", finding.array, counted(buffer.array.bytes, "byte"))});
  }
}

}  // namespace warpwalk::runtime

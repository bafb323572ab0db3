#include "runtime/launch/finding_places.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpwalk::runtime {
namespace {

/// Whether the finding is about the launch's grid and block, and not about a line of the kernel.
bool isAboutConfiguration(const Finding& finding) {
  return finding.kind == FindingKind::InvalidLaunch || finding.kind == FindingKind::IdleBlocks ||
         finding.kind == FindingKind::PartialWarp || finding.kind == FindingKind::NeedsCard;
}

/// Replaces the finding's lines with that of the launch.
void moveToLaunch(Finding& finding, const HostPlace& place) {
  finding.file = place.file;
  finding.lines = {place.line};
  finding.remarks.clear();
}

/// Points out the line of host code that gives the finding's array its size.
void addSizeRemark(Finding& finding, uint32_t line, uint64_t bytes) {
  finding.remarks.push_back({line, "", fmt::format("{} gets {} here", finding.array, counted(bytes, "byte"))});
}

}  // namespace

void addHostLines(Finding& finding, const Launch& launch, const HostPlace& place,
                  const std::vector<ReachedBuffer>& reached) {
  if (place.line == 0) return;

  // A library's kernel has no line in the user's files, so its findings are shown at the launch.
  const bool inLibraryKernel = !finding.lines.empty() && finding.lines[0] == 0;
  if (inLibraryKernel) {
    moveToLaunch(finding, place);
    if (finding.leadLine) {
      finding.leadLine.reset();
      finding.text = fmt::format("In the library's kernel from line {}: {}", place.line, finding.text);
    }
    return;
  }

  if (isAboutConfiguration(finding)) {
    moveToLaunch(finding, place);
    finding.leadLine = place.line;
    return;
  }

  if (finding.kind == FindingKind::InvalidPointer && finding.file == place.file) {
    finding.addLine(place.line);
    finding.remarks.push_back({place.line, "", "the kernel is launched here"});
  }

  // Dynamic shared memory gets its size at the launch, and a buffer where it is allocated.
  if (finding.kind != FindingKind::OutOfBounds && finding.kind != FindingKind::UninitializedRead) return;
  const bool inDynamicShared =
      spaceOf(finding.address) == Space::Shared && launch.program.sharedArrays[arrayIndexOf(finding.address)].dynamic;
  if (inDynamicShared && finding.kind == FindingKind::OutOfBounds && finding.file == place.file) {
    addSizeRemark(finding, place.line, launch.sharedBytes);
  }
  for (const ReachedBuffer& buffer : reached) {
    const std::string& unsetSource = buffer.allocation->unsetSource;
    if (buffer.array.name == finding.array && finding.kind == FindingKind::UninitializedRead && !unsetSource.empty()) {
      finding.hint = fmt::format(
          "{0} is a copy of {1}, and the host had not set all of that. Give every element of {1} a value before the "
          "copy. memset counts bytes, not elements.",
          finding.array, unsetSource);
    }

    const HostPlace& allocated = buffer.allocation->place;
    if (buffer.array.name == finding.array && allocated.file == finding.file) {
      addSizeRemark(finding, allocated.line, buffer.array.bytes);
    }
    if (finding.concerns(buffer.array.name)) blameWrongSize(finding, buffer.allocation->wrongSize);
  }
}

}  // namespace warpwalk::runtime

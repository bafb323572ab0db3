#include "analysis/initialisation.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpwalk::analysis {

void Initialisation::consume(const EventLog& batch) {
  const std::vector<Placement>& placements = map().placements();
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    if (!site.isAccess() && !site.endsThread()) continue;
    Block& block = blocks_[event.block];
    block.defined.resize(launch().totalSharedBytes());
    if (site.endsThread()) {
      block.exited += laneCount(event.lanes);
      if (block.exited == launch().threadsPerBlock()) blocks_.erase(event.block);
      continue;
    }
    // The toolkit's own code reads scratch memory that it has not filled, and ignores what it gets.
    const bool checked = site.kind == SiteKind::Atomic || (site.kind == SiteKind::Load && !site.library);
    batch.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
      if (hasLane(event.flagged, lane)) return;
      const uint64_t address = words[kAddressColumn];
      uint8_t* defined = offsetOf(address) + (spaceOf(address) == Space::Shared
                                                  ? block.defined.data() + placements[rangeOf(address)].offset
                                                  : memory_[arrayIndexOf(address)].defined.data());
      if (checked && defined[0] == 0 && std::count(defined, defined + site.bytes, 1) == 0) {
        noteUnsetRead(event, lane, address);
      }
      // A size that the compiler knows saves a call for each lane.
      if (site.kind != SiteKind::Load) {
        site.bytes == 4 ? std::fill_n(defined, 4, 1) : std::fill_n(defined, site.bytes, 1);
      }
    });
  }
}

void Initialisation::noteUnsetRead(const Event& event, uint32_t lane, uint64_t address) {
  // Copying a struct also reads its padding.
  bool readsMember = false;
  map().arrayAt(address)->forEachCellIn(offsetOf(address), siteOf(event).bytes, [&](uint64_t) { readsMember = true; });
  if (readsMember) unsetReads_[rangeOf(address)].add(event, lane, address);
}

void Initialisation::finish(LaunchRecord& /*record*/, std::vector<Finding>& findings) {
  for (const auto& [range, witnesses] : unsetReads_) {
    const Array& array = *map().arrayInRange(range);
    const uint32_t bytes = launch().program.sites[witnesses.site()].bytes;
    Finding& finding = findings.emplace_back(
        witnesses.finding(launch(), FindingKind::UninitializedRead,
                          fmt::format("read {} where nothing had written it. {}, at {}.", array.name,
                                      witnesses.firstText(launch()), map().nameAt(witnesses.address(), bytes))));
    finding.array = array.name;
    finding.hint = array.space == Space::Shared
                       ? "Shared memory starts with whatever was there. Write every element that is read, and put "
                         "__syncthreads() between the write and the read."
                       : "Memory from cudaMalloc holds whatever was there. Give it a value first, or start from a "
                         "variable that is set to zero.";
  }
}

}  // namespace warpwalk::analysis

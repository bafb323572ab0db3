#include "analysis/checks/initialisation.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpwalk::analysis {

void Initialisation::consume(const EventLog& batch) {
  const std::vector<Placement>& placements = map().placements();
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    if (site.endsThread()) blocks_.endThreads(event, [](const Bytes&) {});
    if (!site.isAccess()) continue;
    Bytes& shared = blocks_.of(event.block, size_t{launch().totalSharedBytes()});
    // The toolkit's own code reads scratch memory that it has not filled, and ignores what it gets.
    const bool checked = site.kind == SiteKind::Atomic || (site.kind == SiteKind::Load && !site.library);
    batch.forEachRun(event, site.bytes, [&](const AccessRun& run) {
      const uint64_t address = run.address();
      uint8_t* defined =
          offsetOf(address) + (spaceOf(address) == Space::Shared ? shared.data() + placements[rangeOf(address)].offset
                                                                 : memory_[arrayIndexOf(address)].defined.data());
      const bool gaps = checked && std::memchr(defined, 0, run.bytes) != nullptr;
      // Of the atomics on one element, only the first can find it unset.
      const uint32_t readers = !gaps ? 0 : site.kind == SiteKind::Atomic && run.stride == 0 ? 1 : run.count;
      for (uint32_t i = 0; i < readers; ++i) {
        const bool unset = std::memchr(defined + size_t{i} * run.stride, 1, site.bytes) == nullptr;
        if (unset) noteUnsetRead(event, run.lane + i, run.address(i));
      }
      if (site.kind != SiteKind::Load) std::memset(defined, 1, run.bytes);
    });
  }
}

void Initialisation::noteUnsetRead(const Event& event, uint32_t lane, uint64_t address) {
  // Copying a struct also reads its padding, and assigning to a bit-field reads the bits beside it.
  const Array& array = *map().arrayAt(address);
  bool readsMember = false;
  array.forEachCellIn(offsetOf(address), siteOf(event).bytes,
                      [&](uint64_t cell) { readsMember = readsMember || !array.fieldOf(cell).isBitField(); });
  if (readsMember) unsetReads_[rangeOf(address)].add(event, lane, address);
}

std::string Initialisation::cureFor(const Array& array, const ThreadAtSite& read) const {
  const std::vector<Site>& sites = launch().program.sites;
  const Site& site = sites[read.site];
  const bool addsUp = site.kind == SiteKind::Atomic ||
                      std::ranges::any_of(sites.begin() + read.site, sites.end(), [&](const Site& later) {
                        return later.kind == SiteKind::Store && later.line == site.line;
                      });
  if (array.space == Space::Shared) {
    return site.kind == SiteKind::Atomic
               ? fmt::format(
                     "Shared memory does not start at zero. Let the threads set {} to 0, and call __syncthreads() "
                     "before they add to it.",
                     array.name)
               : fmt::format(
                     "Shared memory starts with whatever was there. Give every element of {} that is read a value "
                     "first, "
                     "such as 0 from the threads that have no data, and call __syncthreads() before reading.",
                     array.name);
  }
  return fmt::format(
      "Memory from cudaMalloc holds whatever was there, not zeros. Copy the data into {} with cudaMemcpy{}.",
      array.name,
      addsUp ? ", or if the kernel adds up in it, clear it with cudaMemset before the launch"
             : " first, and check that the copy's size counts bytes");
}

void Initialisation::finish(LaunchRecord& /*record*/, std::vector<Finding>& findings) {
  for (const auto& [range, witnesses] : unsetReads_) {
    const Array& array = *map().arrayInRange(range);
    const Site& site = launch().program.sites[witnesses.site()];
    const std::string element = map().nameAt(witnesses.address(), site.bytes);
    Finding& finding = findings.emplace_back(witnesses.finding(
        launch(), FindingKind::UninitializedRead,
        fmt::format("read {} where nothing had written it. {}, at {}{}.", array.name, witnesses.firstText(launch()),
                    element, log_.circumstancesOf(witnesses.first()).whereText())));
    finding.array = array.name;
    finding.hint = cureFor(array, witnesses.first());
    finding.remarks = {{site.line.line, array.name, element + " has no value yet"}};
  }
}

}  // namespace warpwalk::analysis

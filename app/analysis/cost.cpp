#include "analysis/cost.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.hpp"

namespace warpwalk::analysis {

/// Most requests are the one before them at that site, moved along by whole sectors or banks, which costs the same.
const Cost& CostCounter::priceOf(const EventLog& batch, const Event& request) {
  Priced& known = latest_[request.site];
  const uint64_t* words = batch.wordsOf(request);
  if (request.flagged == 0 && request.lanes == known.lanes && rangeOf(words[0]) == rangeOf(known.addresses[0])) {
    const uint64_t shift = words[0] - known.addresses[0];
    uint64_t differences = shift % (known.cost.globalRequests() == 0 ? kBankBytes : kSectorBytes);
    for (const uint64_t address : known.addresses) {
      differences |= (*words - address) ^ shift;
      words += request.columns;
    }
    if (differences == 0) return known.cost;
  }
  known.lanes = request.flagged == 0 ? request.lanes : 0;
  known.addresses.clear();
  batch.forEachLane(request, [&](uint32_t, const uint64_t* own) { known.addresses.push_back(own[kAddressColumn]); });
  WarpAccess(map(), siteOf(request), batch, request).addTo(known.cost = {});
  return known.cost;
}

void CostCounter::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const SiteKind kind = siteOf(event).kind;
    if (kind == SiteKind::Exit) continue;
    Tally& tally = sites_[event.site];
    Cost& cost = tally.cost;
    ++cost.warpSteps;
    cost.laneSteps += laneCount(event.lanes);
    if (kind == SiteKind::Barrier) ++cost.barriers;
    if (kind == SiteKind::Atomic) {
      cost.atomics += laneCount(event.lanes);
      cost.globalAtomics += laneCount(WarpAccess(map(), siteOf(event), batch, event).lanesIn(Space::Global));
    }
    if (kind == SiteKind::Load || kind == SiteKind::Store) {
      const Cost& price = priceOf(batch, event);
      cost += price;
      const uint64_t spent = price.sectors() + price.wavefronts();
      if (spent < tally.worst || (spent == tally.worst && event.threadOf(0) >= tally.witness.thread)) continue;
      tally.worst = spent;
      tally.witness = {event.threadOf(firstLane(event.lanes)), event.site, *batch.wordsOf(event)};
    }
    if (kind != SiteKind::Branch) continue;
    ++cost.branches;
    const LaneMask others = event.lanes & ~event.flagged;
    if (event.flagged == 0 || others == 0) continue;
    ++cost.divergentBranches;
    const bool inTwoRuns = std::min(event.flagged, others) < laneBit(firstLane(std::max(event.flagged, others)));
    if (!inTwoRuns && tally.scattered++ == 0) tally.witness = {event.threadOf(firstLane(event.lanes)), event.site};
  }
}

uint64_t CostCounter::wasteAt(uint32_t index) const {
  const Site& site = launch().program.sites[index];
  const Cost& cost = sites_[index].cost;
  if (site.library || site.line.line == 0) return 0;
  if (site.kind == SiteKind::Branch) return 3 * sites_[index].scattered >= cost.branches ? sites_[index].scattered : 0;
  if (2 * cost.wavefronts() >= 3 * cost.fewestWavefronts && cost.wavefronts() > 0) {
    return cost.wavefronts() - cost.fewestWavefronts;
  }
  // Lanes that share a few elements use little of their sectors too, and yet move no more than neighbours would.
  const bool spread =
      cost.sectors() > cost.globalRequests() * site.bytes && cost.sectors() * kSectorBytes >= 2 * cost.usedBytes;
  return spread ? cost.sectors() - cost.usedBytes / kSectorBytes : 0;
}

Finding CostCounter::describe(uint32_t index) const {
  const Site& site = launch().program.sites[index];
  const auto& [cost, scattered, worst, witness] = sites_[index];
  Finding finding{.file = launch().program.files[site.line.file],
                  .lines = {site.line.line},
                  .count = wasteAt(index),
                  .site = index,
                  .witness = witness.thread,
                  .address = witness.address};
  const auto say = [&](FindingKind kind, const std::string& what, std::string_view cure) {
    finding.kind = kind;
    finding.leadLine = site.line.line;
    finding.text = what;
    finding.hint = fmt::format("{} {}", cure, kAsWritten);
    return finding;
  };
  if (site.kind == SiteKind::Branch) {
    return say(
        FindingKind::DivergentBranch,
        fmt::format("the lanes of a warp go different ways at {} of {}, and the warp then runs both ways in turn.",
                    grouped(cost.divergentBranches), counted(cost.branches, "test")),
        site.testsLoop ? "A warp stays in a loop until its last lane is done. Give neighbouring threads about the same "
                         "amount of work."
                       : "Let neighbouring threads take the same way, as with if (t < half) in place of if (t % 2 == "
                         "0). Where the data "
                         "decides and both ways are short, it does little harm.");
  }
  finding.array = map().arrayAt(witness.address)->name;
  finding.remarks = {{site.line.line, finding.array, "", site.kind == SiteKind::Store}};
  const char* access = site.kind == SiteKind::Load ? "read" : "write";
  if (cost.wavefronts() > cost.fewestWavefronts) {
    return say(
        FindingKind::BankConflict,
        fmt::format(
            "the lanes of a warp {} different words of {} in the same bank, and take turns: {} where {} would do.",
            access, finding.array, counted(cost.wavefronts(), "wavefront"), grouped(cost.fewestWavefronts)),
        map().arrayAt(witness.address)->shape.size() > 1
            ? "Words go round 32 banks, so a column's elements can all lie in one. Make each row one element longer, "
              "as in tile[32][33]."
            : "Words go round 32 banks. Let neighbouring threads use neighbouring elements, or an odd stride.");
  }
  return say(
      FindingKind::Uncoalesced,
      fmt::format("the lanes of a warp {} elements of {} that lie far apart: {:.3g} sectors for each request, and {} "
                  "of the bytes "
                  "that are moved are used.",
                  access, finding.array, shareOf(cost.sectors(), cost.globalRequests()),
                  percentText(shareOf(cost.usedBytes, cost.sectors() * kSectorBytes))),
      map().arrayAt(witness.address)->element.isScalar() || site.bytes >= map().arrayAt(witness.address)->element.size
          ? "Let neighbouring threads use neighbouring elements: put threadIdx.x into the last index. Where one "
            "side must go by columns, turn a tile round in shared memory."
          : "Each lane takes one member of a struct, and the others come along unused. Keep each member in an "
            "array of its own.");
}

void CostCounter::finish(LaunchRecord& record, std::vector<Finding>& findings) {
  const std::vector<Site>& sites = launch().program.sites;
  std::map<SourceLine, Cost> lines;
  std::map<SourceLine, uint64_t> memoryWaste;
  for (uint32_t site = 0; site < sites.size(); ++site) {
    record.cost += sites_[site].cost;
    if (sites_[site].cost.warpSteps > 0 && sites[site].line.line != 0) lines[sites[site].line] += sites_[site].cost;
    memoryWaste[sites[site].line] += sites[site].isAccess() ? wasteAt(site) : 0;
  }
  for (const auto& [line, cost] : lines) record.lineCosts.push_back({line, cost});

  // The optimiser does away with most short branches, so memory comes first.
  const auto rankOf = [&](uint32_t site) {
    return std::tuple(memoryWaste[sites[site].line], sites[site].isAccess() && wasteAt(site) > 0, wasteAt(site));
  };
  const uint32_t worst = std::ranges::max(std::views::iota(0U, size32(sites)), {}, rankOf);
  if (wasteAt(worst) > 0) findings.push_back(describe(worst));
}

}  // namespace warpwalk::analysis

#include "analysis/cost_tallies.hpp"

#include <algorithm>

namespace warpwalk::analysis {

CostTallies::CostTallies(const Program& program, const MemoryMap& map)
    : sites_(program.sites), map_(map), tallies_(sites_.size()), latestRequests_(sites_.size()) {}

bool CostTallies::CachedRequest::costsAsMuchAs(const uint64_t* others, size_t pitch) const {
  if (rangeOf(others[0]) != rangeOf(addresses[0])) return false;

  const uint64_t shift = others[0] - addresses[0];
  uint64_t differences = shift % (cost.globalRequests() == 0 ? kBankBytes : kSectorBytes);
  for (const uint64_t address : addresses) {
    differences |= (*others - address) ^ shift;
    others += pitch;
  }
  return differences == 0;
}

CostTallies::CachedRequest& CostTallies::requestLike(const Event& request, uint64_t firstAddress) {
  // Most requests are an earlier one at their site, shifted. A loop along a row begins at each word of a sector in
  // turn.
  std::vector<CachedRequest>& latest = latestRequests_[request.site];
  latest.resize(kSectorBytes / kBankBytes);
  return latest[spaceOf(firstAddress) == Space::Shared ? 0 : firstAddress % kSectorBytes / kBankBytes];
}

const Cost& CostTallies::costOfRequest(const EventLog& batch, const Event& request) {
  CachedRequest& cached = requestLike(request, *batch.wordsOf(request));
  const bool hasSameLanes = request.flagged == 0 && request.lanes == cached.lanes && cached.links == LaneLinks();
  if (hasSameLanes && cached.costsAsMuchAs(batch.wordsOf(request), request.columns)) return cached.cost;

  cached.lanes = request.flagged == 0 ? request.lanes : 0;
  cached.links = {};
  cached.addresses.clear();
  batch.forEachLane(request, [&](uint32_t, const uint64_t* own) { cached.addresses.push_back(own[kAddressColumn]); });
  cached.cost = {};
  WarpAccess(map_, sites_[request.site], batch, request).addTo(cached.cost);
  return cached.cost;
}

const Cost& CostTallies::costOfRequest(const RangeLog& batch, const Event& request) {
  const Site& site = sites_[request.site];
  const PackedAccess access = batch.accessOf(request, site.bytes);
  CachedRequest& cached = requestLike(request, access.addresses()[0]);
  const bool hasSameLanes = request.lanes == cached.lanes && access.links() == cached.links;
  if (hasSameLanes && cached.costsAsMuchAs(access.addresses().data(), 1)) return cached.cost;

  cached.lanes = request.lanes;
  cached.links = access.links();
  cached.addresses.assign(access.addresses().begin(), access.addresses().end());
  cached.cost = {};
  unpacked_.clear();
  batch.unpackInto(unpacked_, request, site.bytes);
  WarpAccess(map_, site, unpacked_, unpacked_.events[0]).addTo(cached.cost);
  return cached.cost;
}

void CostTallies::countRequest(const Event& event, uint64_t firstAddress, const Cost& cost, CostTally& tally) {
  tally.cost += cost;

  // The witness has the most expensive request. Of equal ones it has the lowest thread, whatever order warps ran in.
  const uint64_t spent = cost.sectors() + cost.wavefronts();
  if (spent > tally.worstRequest || (spent == tally.worstRequest && event.threadOf(0) < tally.witness.thread)) {
    tally.worstRequest = spent;
    tally.witness = {event.threadOf(firstLane(event.lanes)), event.site, firstAddress};
  }
}

void CostTallies::countBranch(const Event& event, CostTally& tally) {
  ++tally.cost.branches;
  const LaneMask taken = event.flagged;
  const LaneMask notTaken = event.lanes & ~taken;
  if (taken == 0 || notTaken == 0) return;

  ++tally.cost.divergentBranches;
  const bool oneSideIsAllBelowTheOther = std::min(taken, notTaken) < laneBit(firstLane(std::max(taken, notTaken)));
  if (oneSideIsAllBelowTheOther) return;

  if (tally.interleavedBranches == 0) tally.witness = {event.threadOf(firstLane(event.lanes)), event.site};
  ++tally.interleavedBranches;
}

CostTally& CostTallies::countStep(const Event& event) {
  CostTally& tally = tallies_[event.site];
  if (tally.cost.warpSteps++ == 0) seenSites_.push_back(event.site);
  tally.cost.laneSteps += laneCount(event.lanes);
  return tally;
}

void CostTallies::count(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const SiteKind kind = sites_[event.site].kind;
    if (kind == SiteKind::Exit) continue;

    CostTally& tally = countStep(event);
    if (usesBarrierObject(sites_[event.site].operation.role)) continue;
    if (kind == SiteKind::Load || kind == SiteKind::Store) {
      countRequest(event, *batch.wordsOf(event), costOfRequest(batch, event), tally);
    } else if (kind == SiteKind::Branch) {
      countBranch(event, tally);
    } else if (kind == SiteKind::Barrier || kind == SiteKind::PartialBarrier) {
      ++tally.cost.barriers;
    } else if (kind == SiteKind::Atomic) {
      tally.cost.atomics += laneCount(event.lanes);
      tally.cost.globalAtomics += laneCount(WarpAccess(map_, sites_[event.site], batch, event).lanesIn(Space::Global));
    }
  }
}

void CostTallies::countAccess(const RangeLog& batch, const Event& event) {
  const Site& site = sites_[event.site];
  CostTally& tally = countStep(event);
  if (usesBarrierObject(site.operation.role)) return;

  const PackedAccess access = batch.accessOf(event, site.bytes);
  if (site.kind != SiteKind::Atomic) {
    return countRequest(event, access.addresses()[0], costOfRequest(batch, event), tally);
  }

  tally.cost.atomics += laneCount(event.lanes);
  access.forEachRun([&](const AccessRun& run) {
    if (spaceOf(run.start) == Space::Global) tally.cost.globalAtomics += run.count;
  });
}

void CostTallies::add(const CostTally& tally, uint32_t block) {
  CostTally& total = tallies_[tally.site];
  if (tally.worstRequest > total.worstRequest || (tally.interleavedBranches != 0 && total.interleavedBranches == 0)) {
    total.worstRequest = tally.worstRequest;
    total.witness = tally.witness;
    total.witness.thread.block = block;
  }
  total.cost += tally.cost;
  total.interleavedBranches += tally.interleavedBranches;
}

void CostTallies::takeInto(std::vector<CostTally>& taken) {
  taken.clear();
  for (const uint32_t site : seenSites_) {
    taken.push_back(tallies_[site]);
    taken.back().site = site;
    tallies_[site] = {};
  }
  seenSites_.clear();
}

}  // namespace warpwalk::analysis

#include "analysis/ahead/digest_writer.hpp"

#include "analysis/values/block_taints.hpp"

namespace warpwalk::analysis {
namespace {

/// A block with more outward events than this runs in its turn, where they need not be held.
constexpr size_t kMostOutwardBytes = size_t{16} << 20;

bool isBufferSpace(Space space) { return space == Space::Global || space == Space::Constant; }

}  // namespace

DigestWriter::DigestWriter(const Program& program, const MemoryMap& map, const std::vector<bool>& isQuiet)
    : program_(program),
      map_(map),
      isQuiet_(isQuiet),
      tallies_(program, map),
      bufferAccessesAt_(program.sites.size()) {}

void DigestWriter::start(BlockDigest& digest, uint32_t block) {
  digest_ = &digest;
  digest.block = block;

  // The memory of one unusually long block must not stay with a digest for good.
  constexpr size_t kAlwaysKeptWords = 1024;
  if (digest.outward.words.capacity() > 4 * digest.outward.words.size() + kAlwaysKeptWords) digest.outward = {};
  digest.outward.clear();
  digest.quietLoads.clear();
  digest.commonTallies = {};
  digest.busyLanes = {};
  digest.eventCount = 0;

  // This also drops what was counted for a block that was given up.
  tallies_.takeInto(digest.tallies);
  std::ranges::fill(bufferAccessesAt_, 0);
  synchronisations_.clear();
  hasOutwardAccess_ = hasFailed_ = false;
}

void DigestWriter::consume(const EventLog& batch) {
  digest_->eventCount += batch.events.size();
  tallies_.count(batch);

  for (const Event& event : batch.events) {
    const Site& site = program_.sites[event.site];
    if (site.isAccess()) {
      noteAccess(batch, event, site);
    } else if (site.kind == SiteKind::Barrier || site.ordersWarp()) {
      if (hasOutwardAccess_) synchronisations_.addCopy(batch, event);
    } else if (site.kind == SiteKind::Print || site.kind == SiteKind::PrintArgument) {
      digest_->outward.addCopy(batch, event);
    } else if (site.isShuffle()) {
      batch.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
        if (sourceOutsideMask(site, lane, words[0])) hasFailed_ = true;
      });
    } else if (site.endsThread() && site.kind != SiteKind::Exit) {
      hasFailed_ = true;
    }
  }
  if (digest_->outward.byteSize() + synchronisations_.byteSize() > kMostOutwardBytes) hasFailed_ = true;
}

void DigestWriter::noteAccess(const EventLog& batch, const Event& event, const Site& site) {
  if (event.flagged != 0) hasFailed_ = true;
  if (hasFailed_) return;

  const uint64_t* words = batch.wordsOf(event);
  uint64_t lowest = words[kAddressColumn];
  uint64_t highest = lowest;
  for (uint32_t word = kAddressColumn, end = event.wordCount(); word < end; word += event.columns) {
    lowest = std::min(lowest, words[word]);
    highest = std::max(highest, words[word]);
  }
  if (rangeOf(lowest) != rangeOf(highest)) return noteScatteredAccess(batch, event, site);
  if (!isBufferSpace(spaceOf(lowest))) return;

  ++bufferAccessesAt_[event.site];
  if (spaceOf(lowest) == Space::Global) digest_->busyLanes[event.warp] |= event.lanes;
  if (!isQuiet_[map_.slotOf(rangeOf(lowest))]) return addOutward(batch, event);
  if (site.kind != SiteKind::Load) hasFailed_ = true;

  std::vector<BlockDigest::QuietLoads>& loads = digest_->quietLoads;
  const auto buffer = static_cast<uint32_t>(arrayIndexOf(lowest));
  auto known = std::ranges::find(loads, buffer, &BlockDigest::QuietLoads::buffer);
  if (known == loads.end()) known = loads.insert(known, {buffer});
  known->span.add({static_cast<uint64_t>(offsetOf(lowest)), static_cast<uint64_t>(offsetOf(highest)) + site.bytes});
}

void DigestWriter::noteScatteredAccess(const EventLog& batch, const Event& event, const Site& site) {
  const Space space = spaceOf(*batch.wordsOf(event));
  batch.forEachLane(event, [&](uint32_t /*lane*/, const uint64_t* words) {
    const uint64_t address = words[kAddressColumn];
    const bool writesQuietBuffer = site.kind != SiteKind::Load && isQuiet_[map_.slotOf(rangeOf(address))];
    if (spaceOf(address) != space || writesQuietBuffer) hasFailed_ = true;
  });
  if (!isBufferSpace(space)) return;

  ++bufferAccessesAt_[event.site];
  if (space == Space::Global) digest_->busyLanes[event.warp] |= event.lanes;
  addOutward(batch, event);
}

void DigestWriter::addOutward(const EventLog& batch, const Event& access) {
  for (const Event& event : synchronisations_.events) digest_->outward.addCopy(synchronisations_, event);
  synchronisations_.clear();
  digest_->outward.addCopy(batch, access);
  hasOutwardAccess_ = true;
}

bool DigestWriter::finish() {
  tallies_.takeInto(digest_->tallies);
  return !hasFailed_;
}

std::optional<std::vector<CostTally>> DigestWriter::innerTallies() const {
  std::vector<CostTally> inner;
  for (const CostTally& tally : digest_->tallies) {
    if (bufferAccessesAt_[tally.site] == 0) {
      inner.push_back(tally);
    } else if (bufferAccessesAt_[tally.site] != tally.cost.warpSteps) {
      return std::nullopt;
    }
  }
  return inner;
}

}  // namespace warpwalk::analysis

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
  const std::vector<uint64_t>& words = digest.outward.packed.words;
  if (words.capacity() > 4 * words.size() + kAlwaysKeptWords) digest.outward = {};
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
    } else {
      noteOther(batch, event, site);
    }
  }
}

void DigestWriter::consumeRanges(const RangeLog& batch) {
  for (const Event& event : batch.events()) consumeRange(batch, event);
}

void DigestWriter::consumeRange(const RangeLog& batch, const Event& event) {
  const Site& site = program_.sites[event.site];
  if (!site.isAccess()) return noteOther(batch.packed, event, site);

  if (event.flagged != 0) hasFailed_ = true;
  if (hasFailed_) return;
  tallies_.countAccess(batch, event);
  noteRanges(batch, event, site);
}

void DigestWriter::noteOther(const EventLog& batch, const Event& event, const Site& site) {
  if (synchronises(site)) {
    if (hasOutwardAccess_) synchronisations_.addCopy(batch, event);
  } else if (prints(site)) {
    digest_->outward.packed.addCopy(batch, event);
  } else if (site.isShuffle()) {
    batch.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
      if (sourceOutsideMask(site, lane, words[0])) hasFailed_ = true;
    });
  } else if (site.endsThread() && site.kind != SiteKind::Exit) {
    hasFailed_ = true;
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

  // Most accesses are to shared memory or are quiet loads, and need not be packed.
  if (rangeOf(lowest) == rangeOf(highest)) {
    if (!isBufferSpace(spaceOf(lowest))) return;
    if (site.kind == SiteKind::Load && isQuiet_[map_.slotOf(rangeOf(lowest))]) {
      countBufferAccess(event, lowest);
      return addQuietLoad(
          lowest, {static_cast<uint64_t>(offsetOf(lowest)), static_cast<uint64_t>(offsetOf(highest)) + site.bytes});
    }
  }

  latestAccess_.clear();
  latestAccess_.addCopy(batch, event, site.bytes);
  noteRanges(latestAccess_, latestAccess_.events().back(), site);
}

void DigestWriter::noteRanges(const RangeLog& batch, const Event& event, const Site& site) {
  const PackedAccess access = batch.accessOf(event, site.bytes);
  const uint64_t first = access.addresses()[0];
  bool isScattered = false;
  WrittenSpan span;
  access.forEachRun([&](const AccessRun& run) {
    const bool writesQuietBuffer = site.kind != SiteKind::Load && isQuiet_[map_.slotOf(rangeOf(run.start))];
    if (spaceOf(run.start) != spaceOf(first) || writesQuietBuffer) hasFailed_ = true;
    if (rangeOf(run.start) != rangeOf(first)) isScattered = true;
    const auto offset = static_cast<uint64_t>(offsetOf(run.start));
    span.add({offset, offset + run.bytes});
  });
  if (!isBufferSpace(spaceOf(first))) return;

  countBufferAccess(event, first);
  if (isScattered || !isQuiet_[map_.slotOf(rangeOf(first))]) return addOutward(batch, event, site);
  addQuietLoad(first, span);
}

void DigestWriter::countBufferAccess(const Event& event, uint64_t address) {
  ++bufferAccessesAt_[event.site];
  if (spaceOf(address) == Space::Global) digest_->busyLanes[event.warp] |= event.lanes;
}

void DigestWriter::addQuietLoad(uint64_t address, WrittenSpan span) {
  std::vector<BlockDigest::QuietLoads>& loads = digest_->quietLoads;
  const auto buffer = static_cast<uint32_t>(arrayIndexOf(address));
  auto known = std::ranges::find(loads, buffer, &BlockDigest::QuietLoads::buffer);
  if (known == loads.end()) known = loads.insert(known, {buffer});
  known->span.add(span);
}

void DigestWriter::addOutward(const RangeLog& batch, const Event& access, const Site& site) {
  RangeLog& outward = digest_->outward;
  for (const Event& event : synchronisations_.events) outward.packed.addCopy(synchronisations_, event);
  synchronisations_.clear();

  outward.addCopy(batch, access, site.bytes);
  hasOutwardAccess_ = true;
  if (outward.byteSize() > kMostOutwardBytes) hasFailed_ = true;
}

bool DigestWriter::finish() {
  tallies_.takeInto(digest_->tallies);
  return !hasFailed_;
}

bool DigestWriter::finishOn(const PathCounts& path) {
  digest_->commonTallies = path.tallies;
  digest_->eventCount = path.eventCount;
  return finish();
}

std::optional<PathCounts> DigestWriter::pathCounts() const {
  PathCounts counts{.eventCount = digest_->eventCount};
  for (const CostTally& tally : digest_->tallies) {
    if (bufferAccessesAt_[tally.site] == 0) {
      counts.tallies.push_back(tally);
    } else if (bufferAccessesAt_[tally.site] != tally.cost.warpSteps) {
      return std::nullopt;
    }
  }
  return counts;
}

}  // namespace warpwalk::analysis

#include "analysis/ahead/logged_path.hpp"

#include "analysis/values/value_tracker.hpp"

namespace warpwalk::analysis {
namespace {

/// Each thread that checks a log has paths of its own, so they must be small.
constexpr size_t kMostPathBytes = size_t{16} << 20;

Space spaceOfAccess(const RangeLog& log, const Event& event, const Site& site) {
  return spaceOf(log.accessOf(event, site.bytes).addresses()[0]);
}

}  // namespace

bool LoggedPath::canStandFor(const ObserverContext& context) {
  return !followsEveryBlock(context) && std::ranges::none_of(context.launch.program.sites, &Site::isMatrixCollective);
}

void LoggedPath::consume(const EventLog& batch) {
  isTooLong_ = isTooLong_ || steps_.byteSize() > kMostPathBytes;
  if (isTooLong_) return;

  for (const Event& event : batch.events) {
    const Site& site = program_.sites[event.site];
    const uint32_t index = size32(steps_.events());
    steps_.addCopy(batch, event, site.bytes);
    stepsOfWarps_[event.warp].push_back(index);

    const bool staysInBlock =
        site.isAccess() ? spaceOf(*batch.wordsOf(event)) == Space::Shared : !DigestWriter::needsEventsAt(site);
    if (!staysInBlock) digestedSteps_.push_back(index);
  }
}

bool LoggedPath::finish(const DigestWriter& writer) {
  std::optional<PathCounts> counts = writer.pathCounts();
  if (!counts || isTooLong_) return false;

  counts_ = std::move(*counts);
  eventsOfSteps_.resize(steps_.events().size());
  return true;
}

bool LoggedPath::isSameStep(const Event& step, const RangeLog& log, const Event& event) const {
  if (event.site != step.site || event.lanes != step.lanes || event.flagged != step.flagged) return false;

  // A lane's first word at a warp function says which lanes it meets, and from which it reads.
  const Site& site = program_.sites[step.site];
  if (site.kind == SiteKind::Collective) {
    for (uint32_t word = 0; word < step.wordCount(); word += step.columns) {
      if (log.packed.wordsOf(event)[word] != steps_.packed.wordsOf(step)[word]) return false;
    }
  }
  if (!site.isAccess()) return true;

  // The DigestWriter looks at each lane of an access to a buffer.
  const Space space = spaceOfAccess(steps_, step, site);
  if (space != Space::Shared) return spaceOfAccess(log, event, site) == space;

  const PackedAccess expected = steps_.accessOf(step, site.bytes);
  const PackedAccess actual = log.accessOf(event, site.bytes);
  return actual.links() == expected.links() && std::ranges::equal(actual.addresses(), expected.addresses());
}

bool LoggedPath::digest(uint32_t index, LoggedBlock block, DigestWriter& writer, BlockDigest& digest) {
  if (block.indices.size() != steps_.events().size()) return false;

  std::array<uint32_t, kMostThreadsPerBlock / kWarpSize> stepsTaken{};
  for (const uint32_t logged : block.indices) {
    const Event& event = block.log.events()[logged];
    const std::vector<uint32_t>& stepsOfWarp = stepsOfWarps_[event.warp];
    if (stepsTaken[event.warp] == stepsOfWarp.size()) return false;

    const uint32_t step = stepsOfWarp[stepsTaken[event.warp]++];
    if (!isSameStep(steps_.events()[step], block.log, event)) return false;
    eventsOfSteps_[step] = logged;
  }

  // The path's order of the warps respects its barriers, and so suits this block as well as its own does.
  writer.start(digest, index);
  for (const uint32_t step : digestedSteps_) writer.consumeRange(block.log, block.log.events()[eventsOfSteps_[step]]);
  return writer.finishOn(counts_);
}

}  // namespace warpwalk::analysis

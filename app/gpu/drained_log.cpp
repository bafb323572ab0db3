#include "gpu/drained_log.hpp"

#include "base/error.hpp"
#include "gpu/probe.hpp"
#include "trace/fragment_merger.hpp"

namespace warpwalk::gpu {
namespace {

void requireSoundLog(bool isSound) {
  if (!isSound) fail("the GPU's log is damaged");
}

/// Returns the number of words of an event, which begin at the front of `words`.
uint32_t wordCountOf(const Event& event, const Site& site, std::span<const uint64_t> words) {
  if (!site.isAccess()) return event.wordCount();

  requireSoundLog(!words.empty());
  const auto links = std::bit_cast<LaneLinks>(words[0]);
  const LaneMask linked = links.follows | links.repeats;
  requireSoundLog((links.follows & links.repeats) == 0 && (linked & ~linkableLanes(event.lanes & ~event.flagged)) == 0);
  return packedWordCount(laneCount(event.lanes), laneCount(links.unlinkedOf(event.lanes)),
                         packedValueBytes(event.columns, site.bytes));
}

}  // namespace

void findEvents(const Launch& launch, RangeLog& log, std::vector<BlockRun>& runs) {
  constexpr size_t kWordsInCacheLine = 8;
  constexpr size_t kPrefetchedWords = 1024;
  const std::span<const uint64_t> words = log.packed.words;
  std::vector<Event>& events = log.packed.events;
  const uint32_t blockCount = launch.blockCount();
  std::vector<LaneMask> lanesOfWarps;
  for (uint32_t warp = 0; warp < launch.warpsPerBlock(); ++warp) lanesOfWarps.push_back(launch.lanesOf(warp));

  // Room that no event takes is never touched, and so costs nothing.
  events.clear();
  if (events.capacity() < words.size() / kHeaderWords) {
    events = roomFor<Event>(log.packed.words.capacity() / kHeaderWords);
  }

  for (size_t position = 0, prefetched = 0; position + kHeaderWords <= words.size();) {
    // Each header says where the next one is, so each would otherwise wait for memory in turn.
    for (; prefetched < std::min(position + kPrefetchedWords, words.size()); prefetched += kWordsInCacheLine) {
      __builtin_prefetch(&words[prefetched]);
    }

    // Check the header before anything is indexed by it.
    LogHeader header{};
    std::memcpy(&header, &words[position], sizeof(header));
    requireSoundLog(header.site < launch.program.sites.size() && header.block < blockCount);
    requireSoundLog(header.warp < lanesOfWarps.size() && header.lanes != 0 &&
                    (header.lanes & ~lanesOfWarps[header.warp]) == 0);

    if (!runs.empty()) {
      BlockRun& run = runs[header.block];
      const uint32_t number = size32(events);
      const bool isFirstOfBlock = run.multiprocessor == kNone;
      run = {header.multiprocessor, isFirstOfBlock ? number : run.firstEvent, number};
    }

    const Site& site = launch.program.sites[header.site];
    position += kHeaderWords;
    const Event& event = events.emplace_back(header.site, header.block, static_cast<uint16_t>(header.warp),
                                             static_cast<uint16_t>(site.columns), header.lanes, header.flagged,
                                             static_cast<uint32_t>(position));
    position += wordCountOf(event, site, words.subspan(position));
    requireSoundLog(position <= words.size());
    if (site.kind == SiteKind::Stalled) return;
  }
}

const Site* stallIn(const Program& program, const RangeLog& log) {
  if (log.events().empty()) return nullptr;
  const Site& last = program.sites[log.events().back().site];
  return last.kind == SiteKind::Stalled ? &last : nullptr;
}

void deliver(const Launch& launch, const RangeLog& log, EventSink& sink) {
  FragmentMerger merger(launch, sink);
  for (const Event& event : log.events()) {
    // The merger holds events back. It is flushed before a stall, so that the stall is the last event.
    if (launch.program.sites[event.site].kind == SiteKind::Stalled) merger.finish();
    merger.add(log, event);
  }
  merger.finish();
}

}  // namespace warpwalk::gpu

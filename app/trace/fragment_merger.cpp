#include "trace/fragment_merger.hpp"

#include <algorithm>

namespace warpwalk {
namespace {

/// A warp's fragments are passed on when there are this many, so that an endless loop cannot fill the memory.
constexpr size_t kMostHeldFragments = size_t{1} << 16;

}  // namespace

FragmentMerger::FragmentMerger(const Launch& launch, EventSink& sink)
    : launch_(launch), sink_(sink), tracker_(launch.program) {}

void FragmentMerger::add(const Event& event, const uint64_t* words) {
  Block& block = blocks_[event.block];
  block.warps.resize(launch_.warpsPerBlock());
  Warp& warp = block.warps[event.warp];

  // If these lanes were waiting, their wait is over, and all that came before it must be passed on first.
  if ((warp.atBarrier & event.lanes) != 0) {
    release(block);
    for (Warp& each : block.warps) each.atBarrier = 0;
    if (block.gridWaits > gridWaitsOver_) {
      gridWaitsOver_ = block.gridWaits;
      for (auto& [index, other] : blocks_) release(other);
    }
  }
  if ((warp.atCollective & event.lanes) != 0) {
    release(warp);
    warp.atCollective = 0;
  }

  // Hold the event back, as one fragment for each position that its lanes are at.
  Event copy = event;
  copy.firstWord = size32(warp.words);
  warp.words.insert(warp.words.end(), words, words + event.wordCount());
  tracker_.advance(warp.positions, event,
                   [&](LaneMask lanes, Position position) { warp.held.push_back({position, copy, lanes}); });

  const Site& site = launch_.program.sites[event.site];
  if (site.kind == SiteKind::Barrier) warp.atBarrier |= event.lanes;
  if (site.kind == SiteKind::Collective) warp.atCollective |= event.lanes;
  if (site.synchronising || warp.held.size() >= kMostHeldFragments) release(warp);

  if (site.operation.role == SyncRole::WaitForGrid && event.warp == 0 && hasLane(event.lanes, 0)) ++block.gridWaits;

  // Other warps may depend on this one as soon as it has arrived at a partial barrier.
  if (site.kind == SiteKind::PartialBarrier) warp.atPartialBarrier |= event.lanes;
  if (site.endsThread()) warp.ended |= event.lanes;
  if (warp.atPartialBarrier != 0 && (warp.atPartialBarrier | warp.ended) == launch_.lanesOf(event.warp)) {
    release(warp);
    warp.atPartialBarrier = 0;
  }

  if (site.endsThread()) block.exited += laneCount(event.lanes);
  if (block.exited == launch_.threadsPerBlock()) {
    release(block);
    blocks_.erase(event.block);
  }
}

void FragmentMerger::add(const RangeLog& log, const Event& event) {
  unpacked_.clear();
  log.unpackInto(unpacked_, event, launch_.program.sites[event.site].bytes);
  add(event, unpacked_.words.data());
}

void FragmentMerger::consume(const EventLog& batch) {
  for (const Event& event : batch.events) add(event, batch.wordsOf(event));
}

void FragmentMerger::release(Block& block) {
  for (Warp& warp : block.warps) release(warp);
}

void FragmentMerger::release(Warp& warp) {
  const auto earlier = [this](const Fragment& a, const Fragment& b) { return tracker_.before(a.position, b.position); };
  if (!std::ranges::is_sorted(warp.held, earlier)) std::ranges::stable_sort(warp.held, earlier);

  // Each iteration makes one event. It begins by finding the fragments that belong to it.
  for (auto first = warp.held.begin(); first != warp.held.end();) {
    Event merged = first->event;
    merged.lanes = merged.flagged = 0;
    auto last = first;
    for (; last != warp.held.end() && last->position == first->position && (merged.lanes & last->lanes) == 0; ++last) {
      merged.lanes |= last->lanes;
      merged.flagged |= last->event.flagged & last->lanes;
    }

    // Gather the words of those fragments, in the order of the lanes.
    uint64_t* words = batch_.add(merged);
    for (; first != last; ++first) {
      if (merged.columns == 0) continue;
      if (first->lanes == merged.lanes && first->event.lanes == merged.lanes) {
        std::copy_n(&warp.words[first->event.firstWord], merged.wordCount(), words);
        continue;
      }
      for (const uint32_t lane : Lanes{first->lanes}) {
        std::copy_n(&warp.words[first->event.firstWord + first->event.wordOffsetOf(lane)], merged.columns,
                    words + merged.wordOffsetOf(lane));
      }
    }

    if (batch_.byteSize() < kBatchBytes) continue;
    sink_.consume(batch_);
    batch_.clear();
  }

  warp.held.clear();
  warp.words.clear();
}

void FragmentMerger::finish() {
  for (auto& [index, block] : blocks_) release(block);
  sink_.consume(batch_);
  batch_.clear();
}

}  // namespace warpwalk

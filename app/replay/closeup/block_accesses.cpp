#include "replay/closeup/block_accesses.hpp"

#include <algorithm>

#include "replay/way.hpp"

namespace warpwalk::replay {

BlockAccesses::BlockAccesses(const Replay& replay, uint32_t block)
    : block_(block),
      shape_(replay.launch().block),
      byThread_(replay.launch().threadsPerBlock()),
      paths_(byThread_.size()) {
  for (uint32_t warp = 0; warp < replay.launch().warpsPerBlock(); ++warp) {
    for (const Piece& piece : replay.timeline().piecesOfWarp(block, warp)) {
      for (const uint32_t lane : Lanes{piece.lanes}) addLane(replay, piece, lane);
    }
  }
  std::ranges::stable_sort(all_, {}, &Access::step);
}

void BlockAccesses::addLane(const Replay& replay, const Piece& piece, uint32_t lane) {
  const Event& event = replay.eventOf(piece);
  const Site& site = replay.program().sites[event.site];
  const uint32_t thread = event.threadOf(lane).thread;
  const bool flagged = hasLane(event.flagged, lane);
  paths_[thread] = wayAfter(paths_[thread], event, lane);
  if (!site.isAccess()) return;

  if (flagged) firstFaulting_ = std::min(firstFaulting_.value_or(thread), thread);
  const uint64_t address = replay.record().log.wordsOf(event, lane)[kAddressColumn];
  const Array* array = replay.map().arrayAt(address);
  if (array == nullptr || array->hidden || isPrivate(array->space)) return;

  // A wide access touches several cells. A bad one is shown only if it is outside the array.
  const int64_t first = cellAtAddress(*array, address);
  const int64_t last = flagged ? first : cellAtAddress(*array, address + site.bytes - 1);
  if (flagged && array->hasCell(first)) return;
  for (int64_t cell = first; cell <= last; ++cell) {
    all_.push_back({cell, piece.step, thread, static_cast<uint32_t>(rangeOf(address)), site.accessKind()});
    byThread_[thread].push_back(all_.back());
  }
}

std::span<const Access> BlockAccesses::at(uint32_t step) const {
  return std::ranges::equal_range(all_, step, {}, &Access::step);
}

uint32_t BlockAccesses::typicalThread(ThreadRange threads) const {
  // The third thread of the second row has neighbours on every side, and is still near the corner.
  const Dim3 preferred{2, 1, 1};
  const auto distanceOf = [&](uint32_t thread) {
    const Dim3 point = shape_.pointAt(thread);
    int64_t distance = 0;
    for (uint32_t axis = 0; axis < 3; ++axis) distance += std::abs(int64_t{point[axis]} - preferred[axis]);
    return distance;
  };

  uint32_t best = threads.first;
  for (uint32_t thread = threads.first; thread < threads.end; ++thread) {
    const bool doesAsMuch = byThread_[thread].size() == byThread_[best].size();
    if (doesAsMuch ? distanceOf(thread) < distanceOf(best) : byThread_[thread].size() > byThread_[best].size()) {
      best = thread;
    }
  }
  return best;
}

}  // namespace warpwalk::replay

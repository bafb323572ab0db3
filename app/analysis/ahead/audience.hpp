#pragma once

#include "analysis/background_sink.hpp"
#include "analysis/observer.hpp"
#include "trace/global_writes.hpp"

namespace warpwalk::analysis {

/// Those who take in a launch's blocks, as events or as digests.
struct Audience {
  std::vector<DigestSink*> sinks;
  EventSink& everyone;         ///< Gives events to all of those, and to the witness log.
  EventSink& keepers;          ///< Gives events to those that keep the blocks which a finding names.
  BackgroundSink& background;  ///< It may still be feeding some of the sinks.

  /// Passes on the next block. `expand` sends all its events to a sink, for whoever needs more than the digest. Returns
  /// whether the sinks made do with the digest.
  bool announce(const ObserverContext& context, const BlockDigest& digest,
                const std::function<void(EventSink&)>& expand) const;

  /// Says of each slot of the map whether its loads can be BlockDigest::QuietLoads. The checks must have caught up.
  /// `bytesToCome` is a forecast of the launch's remaining events, which bounds the time that this may take.
  [[nodiscard]] std::vector<bool> findQuietBuffers(const ObserverContext& context, uint64_t bytesToCome) const;
};

/// Whether the events write to a buffer that seemed never to be written. Digests, which leave out its loads, are then
/// of no further use.
template <class Log>
bool writesQuietBuffer(const ObserverContext& context, const std::vector<bool>& isQuiet, const Log& log,
                       std::span<const Event> events) {
  bool writes = false;
  for (const Event& event : events) {
    forEachGlobalWrite(log, event, context.launch.program.sites[event.site], [&](uint64_t address, WrittenSpan) {
      if (isQuiet[context.map.slotOf(rangeOf(address))]) writes = true;
    });
  }
  return writes;
}

/// Whether blocks can affect each other in a way that does not show in the values that they load.
bool ordersItsBlocks(const Program& program);

}  // namespace warpwalk::analysis

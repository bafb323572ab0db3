#include "runtime/launch/launch_memo.hpp"

#include <xxhash.h>

#include <algorithm>

namespace warpwalk::runtime {
namespace {

/// About this many bytes can be hashed and copied in a tenth of the time that the interpreter takes for one event.
constexpr uint64_t kBytesPerEvent = 64;
constexpr uint64_t kMostBytesPerFootprintPage = 640;
constexpr size_t kMostEntries = 512;
constexpr uint64_t kMostMemoBytes = uint64_t{512} << 20;

}  // namespace

std::optional<LaunchMemo::Fingerprint> LaunchMemo::fingerprintOf(const Launch& launch,
                                                                 const std::vector<ReachedBuffer>& reached) const {
  const auto events = eventsOfKernel_.find(launch.program.symbol);
  if (events == eventsOfKernel_.end() || bytesOf(reached) > kBytesPerEvent * events->second) return std::nullopt;

  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_128bits_reset(state.get());
  const auto add = [&](const auto& items) {
    XXH3_128bits_update(state.get(), items.data(), items.size() * sizeof(items[0]));
  };

  // Two files may each have a static kernel of the same name, so the kernel's place is hashed too.
  add(launch.program.symbol + launch.program.placeOf(launch.program.line));
  add(std::array{launch.grid, launch.block, Dim3{launch.sharedBytes, launch.cooperative ? 1U : 0U}});
  add(launch.arguments);
  for (const ReachedBuffer& buffer : reached) {
    add(std::array{uint64_t{buffer.allocation->index}, buffer.array.bytes});
    add(buffer.allocation->contents().bytes);
    add(buffer.allocation->contents().defined.words());
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
  return Fingerprint{hash.high64, hash.low64};
}

std::optional<LaunchOutcome> LaunchMemo::repeat(const Fingerprint& fingerprint, Allocations& memory) const {
  const auto entry = std::ranges::find(entries_, fingerprint, &Entry::fingerprint);
  if (entry == entries_.end()) return std::nullopt;
  for (const auto& [index, contents] : entry->results) memory[index].contents() = *contents;
  return entry->outcome;
}

void LaunchMemo::note(const Launch& launch, const std::optional<Fingerprint>& fingerprint, const LaunchOutcome& outcome,
                      Allocations& memory) {
  eventsOfKernel_[launch.program.symbol] = outcome.events;
  if (!fingerprint) return;

  Entry& entry = entries_.emplace_back(*fingerprint, outcome);
  for (const auto& [index, span] : outcome.written) {
    entry.results[index] = memory[index].snapshot();
    // A snapshot has a flag for each byte.
    entry.bytes += 2 * memory[index].array.bytes;
  }
  for (const auto& [index, footprint] : outcome.footprints) {
    for (const Use use : kUses) entry.bytes += footprint[use].pages().size() * kMostBytesPerFootprintPage;
  }
  bytes_ += entry.bytes;

  // Evict the oldest entries, but always keep the new one.
  while (entries_.size() > kMostEntries || (bytes_ > kMostMemoBytes && entries_.size() > 1)) {
    bytes_ -= entries_.front().bytes;
    entries_.pop_front();
  }
}

}  // namespace warpwalk::runtime

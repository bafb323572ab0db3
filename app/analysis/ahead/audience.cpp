#include "analysis/ahead/audience.hpp"

#include "analysis/written_buffers.hpp"
#include "trace/global_writes.hpp"

namespace warpwalk::analysis {

bool Audience::announce(const ObserverContext& context, const BlockDigest& digest,
                        const std::function<void(EventSink&)>& expand) const {
  if (!std::ranges::all_of(sinks, [&](DigestSink* sink) { return sink->accepts(digest); })) {
    expand(everyone);
    return false;
  }

  for (DigestSink* sink : sinks) sink->consumeDigest(digest);
  if (context.isSuspected(digest.block)) expand(keepers);
  return true;
}

std::vector<bool> Audience::findQuietBuffers(const ObserverContext& context, uint64_t bytesToCome) const {
  // To search a buffer for unset bytes may take as long as this many bytes for each byte of events to come.
  constexpr uint64_t kSearchedBytesPerEventByte = 4;

  const std::vector<bool> possiblyWritten = possiblyWrittenArrays(context.launch, context.map);
  const std::vector<uint32_t>& indices = context.map.bufferIndices();
  std::vector<bool> isQuiet(possiblyWritten.size(), false);
  for (size_t slot = 0; slot < indices.size(); ++slot) {
    const auto needsLoads = [&](const DigestSink* sink) { return sink->needsLoadsFrom(indices[slot]); };
    if (possiblyWritten[slot] || std::ranges::any_of(sinks, needsLoads)) continue;

    const Bytes& defined = context.memory[indices[slot]].defined;
    if (defined.empty() || defined.size() / kSearchedBytesPerEventByte > bytesToCome) continue;
    isQuiet[slot] = std::memchr(defined.data(), 0, defined.size()) == nullptr;
  }
  return isQuiet;
}

bool writesQuietBuffer(const ObserverContext& context, const std::vector<bool>& isQuiet, const EventLog& log) {
  bool writes = false;
  for (const Event& event : log.events) {
    forEachGlobalWrite(log, event, context.launch.program.sites[event.site], [&](uint64_t address, WrittenSpan) {
      if (isQuiet[context.map.slotOf(rangeOf(address))]) writes = true;
    });
  }
  return writes;
}

bool ordersItsBlocks(const Program& program) {
  const auto ordersMemory = [](const Site& site) {
    // Any kernel that synchronises a cooperative group has the code for a whole grid too, which it may never reach.
    const SyncRole role = site.operation.role;
    const bool isPlain = role == SyncRole::None || role == SyncRole::LacksCooperativeLaunch || isGridSync(role);
    return !isPlain || site.releases || site.acquires || site.kind == SiteKind::Fence ||
           site.kind == SiteKind::PartialBarrier;
  };
  return std::ranges::any_of(program.sites, ordersMemory) || program.synchronisesGrid() ||
         std::ranges::count(program.instructions, Op::ReadSpecialRegister, &Instruction::op) != 0;
}

}  // namespace warpwalk::analysis

#include "analysis/ahead/audience.hpp"

#include "analysis/written_buffers.hpp"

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

    const DefinedBytes& defined = context.memory[indices[slot]].defined;
    if (defined.empty() || defined.size() / kSearchedBytesPerEventByte > bytesToCome) continue;
    isQuiet[slot] = defined.hasAll();
  }
  return isQuiet;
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

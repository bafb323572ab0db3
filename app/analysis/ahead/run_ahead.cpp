#include "analysis/ahead/run_ahead.hpp"

#include "analysis/written_buffers.hpp"
#include "trace/global_writes.hpp"

namespace warpwalk::analysis {
namespace {

/// Blocks run in their turn until they have made this many bytes of events, which takes about a millisecond.
constexpr uint64_t kBytesBeforeRunningAhead = uint64_t{1} << 20;
/// A thread is worth starting for this many bytes of events that are still to come.
constexpr uint64_t kBytesPerThread = uint64_t{2} << 20;
/// To search a buffer for unset bytes may take as long as this many bytes for each byte of events to come.
constexpr uint64_t kSearchedBytesPerEventByte = 4;

constexpr uint32_t kMostWaveBlocksPerThread = 256;
/// A wasted block outweighs this many useful ones. When the waste reaches its limit, running ahead pauses.
constexpr uint32_t kWastePerBlock = 3;
constexpr uint32_t kMostWaste = 16;
constexpr uint32_t kShortestPause = 16;

/// Whether blocks can affect each other in a way that does not show in the values that they load.
bool needsItsTurn(const Program& program) {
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

}  // namespace

void RunAhead::consume(const EventLog& batch) {
  eventBytes_ += batch.byteSize();
  if (!runner_ || resumesAt_ == kNone) return;

  // Digests leave out the loads from a buffer that seemed never to be written.
  for (const Event& event : batch.events) {
    forEachGlobalWrite(batch, event, context_.launch.program.sites[event.site], [&](uint64_t address, WrittenSpan) {
      if (isQuiet_[context_.map.slotOf(rangeOf(address))]) resumesAt_ = kNone;
    });
  }
}

bool RunAhead::prepare(uint32_t nextBlock) {
  const RunOptions& options = context_.options;
  if (nextBlock < resumesAt_ || options.limits.isCancelled()) return false;
  if (runner_) return true;

  // The first blocks run in their turn, since all their events are kept.
  const bool isForced = options.pace.shortcuts == Pace::Shortcuts::Always;
  if (!isForced && eventBytes_ < std::max(options.keptBytes, kBytesBeforeRunningAhead)) return false;
  const uint32_t blocksLeft = context_.launch.blockCount() - nextBlock;
  const uint64_t bytesToCome =
      isForced ? UINT64_MAX / kSearchedBytesPerEventByte : eventBytes_ / nextBlock * blocksLeft;
  if (bytesToCome < kBytesPerThread || needsItsTurn(context_.launch.program)) {
    resumesAt_ = kNone;
    return false;
  }

  // The flags of the buffers are up to date only once the checks have caught up.
  audience_.background.finish();
  findQuietBuffers(bytesToCome);
  code_.emplace(context_.launch.program, cpu::Code::Use::Run);
  committer_.emplace(context_.launch.program, *code_, context_.memory);
  const auto threads = std::min<uint64_t>({options.pace.threads, bytesToCome / kBytesPerThread, blocksLeft});
  runner_.emplace(context_, *code_, isQuiet_, static_cast<uint32_t>(threads));
  return true;
}

void RunAhead::findQuietBuffers(uint64_t bytesToCome) {
  const std::vector<bool> possiblyWritten = possiblyWrittenArrays(context_.launch, context_.map);
  const std::vector<uint32_t>& indices = context_.map.bufferIndices();
  isQuiet_.assign(possiblyWritten.size(), false);
  for (size_t slot = 0; slot < indices.size(); ++slot) {
    const auto needsLoads = [&](const DigestSink* sink) { return sink->needsLoadsFrom(indices[slot]); };
    if (possiblyWritten[slot] || std::ranges::any_of(audience_.sinks, needsLoads)) continue;

    const Bytes& defined = context_.memory[indices[slot]].defined;
    if (defined.empty() || defined.size() > kSearchedBytesPerEventByte * bytesToCome) continue;
    isQuiet_[slot] = std::memchr(defined.data(), 0, defined.size()) == nullptr;
  }
}

uint32_t RunAhead::run(uint32_t nextBlock) {
  if (!prepare(nextBlock)) return 0;
  audience_.background.finish();

  const uint32_t blockCount = context_.launch.blockCount();
  for (uint32_t block = nextBlock;;) {
    const uint32_t firstCommitted = block;
    while (wave_.holds(block) && wave_.of(block).succeeded && committer_->commit(wave_.of(block).digest.outward)) {
      ++block;
    }
    const auto announceCommitted = [&] {
      for (uint32_t each = firstCommitted; each < block; ++each) announce(wave_.of(each).digest);
    };

    const bool needsTurn = wave_.holds(block);
    if (needsTurn || block == blockCount || block < resumesAt_ || context_.options.limits.isCancelled()) {
      announceCommitted();
      if (needsTurn) noteWasted(block);
      return block - nextBlock;
    }

    // Waves grow while all goes well, so that little is lost when it does not. The audience hears of one wave while the
    // next one runs.
    waveBlocks_ = std::clamp(2 * waveBlocks_, runner_->threads(), kMostWaveBlocksPerThread * runner_->threads());
    runner_->run(nextWave_, block, std::min(waveBlocks_, blockCount - block), announceCommitted);
    std::swap(wave_, nextWave_);
  }
}

void RunAhead::announce(const BlockDigest& digest) {
  if (!std::ranges::all_of(audience_.sinks, [&](DigestSink* sink) { return sink->accepts(digest); })) {
    runner_->ownWorker().expand(digest, audience_.everyone);
    return noteWasted(digest.block);
  }

  for (DigestSink* sink : audience_.sinks) sink->consumeDigest(digest);
  if (context_.isSuspected(digest.block)) runner_->ownWorker().expand(digest, audience_.keepers);
  if (waste_ != 0) --waste_;
}

void RunAhead::noteWasted(uint32_t block) {
  waste_ += kWastePerBlock;
  waveBlocks_ /= 2;
  if (waste_ < kMostWaste || block < resumesAt_ || context_.options.pace.shortcuts == Pace::Shortcuts::Always) return;

  waste_ = 0;
  waveBlocks_ = 0;
  pause_ = std::clamp(2 * pause_, kShortestPause, kNone / 4);
  resumesAt_ = static_cast<uint32_t>(std::min<uint64_t>(uint64_t{block} + pause_, kNone));
}

}  // namespace warpwalk::analysis

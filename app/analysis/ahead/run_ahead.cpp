#include "analysis/ahead/run_ahead.hpp"

namespace warpwalk::analysis {
namespace {

/// Blocks run in their turn until they have made this many bytes of events, which takes about a millisecond.
constexpr uint64_t kBytesBeforeRunningAhead = uint64_t{1} << 20;
/// A thread is worth starting for this many bytes of events that are still to come.
constexpr uint64_t kBytesPerThread = uint64_t{2} << 20;

constexpr uint32_t kMostWaveBlocksPerThread = 256;
/// A wasted block outweighs this many useful ones. When the waste reaches its limit, running ahead pauses.
constexpr uint32_t kWastePerBlock = 3;
constexpr uint32_t kMostWaste = 16;
constexpr uint32_t kShortestPause = 16;

}  // namespace

void RunAhead::consume(const EventLog& batch) {
  eventBytes_ += batch.byteSize();
  if (runner_ && resumesAt_ != kNone && writesQuietBuffer(context_, isQuiet_, batch, batch.events)) resumesAt_ = kNone;
}

bool RunAhead::prepare(uint32_t nextBlock) {
  const RunOptions& options = context_.options;
  if (nextBlock < resumesAt_ || options.limits.isCancelled()) return false;
  if (runner_) return true;

  // The first blocks run in their turn, since all their events are kept.
  const bool isForced = options.pace.shortcuts == Pace::Shortcuts::Always;
  if (!isForced && eventBytes_ < std::max(options.keptBytes, kBytesBeforeRunningAhead)) return false;
  const uint32_t blocksLeft = context_.launch.blockCount() - nextBlock;
  const uint64_t bytesToCome = isForced ? UINT64_MAX : eventBytes_ / nextBlock * blocksLeft;
  if (bytesToCome < kBytesPerThread || ordersItsBlocks(context_.launch.program)) {
    resumesAt_ = kNone;
    return false;
  }

  // The flags of the buffers are up to date only once the checks have caught up.
  audience_.background.finish();
  isQuiet_ = audience_.findQuietBuffers(context_, bytesToCome);
  code_.emplace(context_.launch.program, cpu::Code::Use::Run);
  committer_.emplace(context_.launch.program, *code_, context_.memory);
  const auto threads = std::min<uint64_t>({options.pace.threads, bytesToCome / kBytesPerThread, blocksLeft});
  runner_.emplace(context_, *code_, isQuiet_, static_cast<uint32_t>(threads));
  return true;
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
  const auto expand = [&](EventSink& sink) { runner_->ownWorker().expand(digest, sink); };
  if (!audience_.announce(context_, digest, expand)) return noteWasted(digest.block);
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

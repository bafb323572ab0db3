#include "analysis/ahead/log_digester.hpp"

#include <numeric>

namespace warpwalk::analysis {
namespace {

/// A launch that logs less than this, or than its recording holds, keeps the GPU's order.
constexpr uint64_t kSmallestDigestedLog = 8 * kMiB;
/// A wave has about this much of the log for each thread, which bounds the memory of its digests.
constexpr uint64_t kWaveBytesPerThread = 2 * kMiB;

}  // namespace

void LogDigester::prepare(const RangeLog& log, uint32_t count) {
  const RunOptions& options = context_.options;
  const Program& program = context_.launch.program;
  const uint64_t bytesToCome = log.byteSize() / count * context_.launch.blockCount();
  const bool isLarge = bytesToCome > std::max(options.keptBytes, kSmallestDigestedLog);
  if (!isLarge && options.pace.shortcuts != Pace::Shortcuts::Always) return;
  if (ordersItsBlocks(program) || std::ranges::any_of(program.sites, &Site::synchronising)) return;

  isQuiet_ = audience_.findQuietBuffers(context_, bytesToCome);
  for (uint32_t member = 0; member < options.pace.threads; ++member) {
    workers_.push_back(std::make_unique<LogWorker>(context_, isQuiet_));
  }
  crew_.emplace(options.pace.threads, [this](uint32_t member) { digestBlocks(member); });
}

bool LogDigester::take(const RangeLog& log, uint32_t first, uint32_t count) {
  if (first == 0) prepare(log, count);
  if (!crew_) return false;

  log_ = &log;
  firstBlock_ = first;
  sortByBlock(count);
  makesDigests_ = makesDigests_ && !writesQuietBuffer(context_, isQuiet_, log, log.events());

  // The audience hears of one wave while the next one is checked.
  const uint64_t blocksPerThread = kWaveBytesPerThread * count / std::max<uint64_t>(log.byteSize(), 1);
  const uint64_t waveBlocks = std::max<uint64_t>(blocksPerThread, 1) * workers_.size();
  Wave finished;
  for (uint32_t block = first; block < first + count; block += size32(finished.attempts)) {
    wave_.first = block;
    wave_.attempts.resize(std::min<uint64_t>(waveBlocks, first + count - block));
    taken_ = 0;
    crew_->work([&] { announce(finished); });
    std::swap(wave_, finished);
  }
  announce(finished);
  return true;
}

void LogDigester::sortByBlock(uint32_t count) {
  starts_.assign(count + 1, 0);
  for (const Event& event : log_->events()) ++starts_.at(event.block - firstBlock_ + size_t{1});
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());

  std::vector<uint32_t> next = starts_;
  sorted_.resize(log_->events().size());
  for (uint32_t index = 0; index < sorted_.size(); ++index) {
    sorted_[next[log_->events()[index].block - firstBlock_]++] = index;
  }
}

LoggedBlock LogDigester::eventsOf(uint32_t block) const {
  const uint32_t start = starts_[block - firstBlock_];
  return {*log_, std::span(sorted_).subspan(start, starts_[block - firstBlock_ + 1] - start)};
}

void LogDigester::digestBlocks(uint32_t member) {
  for (uint32_t index = taken_++; index < wave_.attempts.size(); index = taken_++) {
    const uint32_t block = wave_.first + index;
    Wave::Attempt& attempt = wave_.attempts[index];
    try {
      attempt.succeeded = makesDigests_ && workers_[member]->digest(block, eventsOf(block), attempt.digest);
    } catch (const std::exception&) {
      // If the launch's own checks fail on the block in the same way, the error is reported then.
      attempt.succeeded = false;
    }
  }
}

void LogDigester::announce(const Wave& wave) const {
  for (uint32_t index = 0; index < wave.attempts.size(); ++index) {
    const auto expand = [&](EventSink& sink) { sendMerged(context_.launch, eventsOf(wave.first + index), sink); };
    if (wave.attempts[index].succeeded) {
      audience_.announce(context_, wave.attempts[index].digest, expand);
    } else {
      expand(audience_.everyone);
    }
  }
}

}  // namespace warpwalk::analysis

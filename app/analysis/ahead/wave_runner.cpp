#include "analysis/ahead/wave_runner.hpp"

namespace warpwalk::analysis {
namespace {

/// A wave takes no further block after this long, so that progress is reported and cancelling is noticed.
constexpr std::chrono::milliseconds kLongestWave{50};
/// Nor does it when it holds this much for each thread, so that its events are still in a cache when they are needed.
constexpr uint64_t kOutwardBytesPerThread = uint64_t{512} << 10;

/// The interior of a 2-D grid and its edges take this many different paths.
constexpr uint32_t kMostRecordings = 9;
/// Tapes are given up when, of at least this many blocks, fewer than one in `kWorstPlayedShare` could be played.
constexpr uint64_t kBlocksToJudgeTapes = 256;
constexpr uint64_t kWorstPlayedShare = 8;

}  // namespace

WaveRunner::WaveRunner(const ObserverContext& context, const cpu::Code& code, const std::vector<bool>& isQuiet,
                       uint32_t threads)
    : context_(context),
      code_(code),
      isQuiet_(isQuiet),
      workers_(threads),
      recordingsLeft_(kMostRecordings),
      crew_(threads, [this](uint32_t member) { takeBlocks(member); }) {}

BlockWorker& WaveRunner::workerOf(uint32_t member) {
  if (workers_[member] == nullptr) workers_[member] = std::make_unique<BlockWorker>(context_, code_, isQuiet_);
  return *workers_[member];
}

void WaveRunner::run(Wave& wave, uint32_t first, uint32_t most, const std::function<void()>& errand) {
  wave.first = first;
  wave.attempts.resize(most);
  wave_ = &wave;
  deadline_ = std::chrono::steady_clock::now() + kLongestWave;
  taken_ = 0;
  outwardBytes_ = 0;
  mayRecord_ = recordingsLeft_ != 0 && checked_ >= nextRecording_;

  crew_.work(errand);
  wave.attempts.resize(std::min<uint32_t>(taken_, most));
  learnFrom(wave);
}

void WaveRunner::takeBlocks(uint32_t member) {
  const auto isOver = [this] {
    return outwardBytes_ >= kOutwardBytesPerThread * threads() || std::chrono::steady_clock::now() > deadline_;
  };

  while (taken_ == 0 || !isOver()) {
    const uint32_t index = taken_++;
    if (index >= wave_->attempts.size()) return;

    Wave::Attempt& outcome = wave_->attempts[index];
    try {
      attempt(workerOf(member), wave_->first + index, outcome);
      outwardBytes_ += outcome.digest.outward.byteSize();
    } catch (const std::exception&) {
      // If the block fails in the same way in its turn, the error is reported then.
      outcome.succeeded = false;
    }
  }
}

void WaveRunner::attempt(BlockWorker& worker, uint32_t block, Wave::Attempt& outcome) {
  outcome.wasPlayed = plays_ && worker.play(paths_, block, outcome.digest);
  outcome.succeeded = outcome.wasPlayed || worker.check(block, outcome.digest);
  if (outcome.wasPlayed || !outcome.succeeded || !mayRecord_.exchange(false)) return;

  --recordingsLeft_;
  newPath_ = worker.recordPath(outcome.digest);
  if (newPath_ == nullptr && paths_.empty()) recordingsLeft_ = 0;
}

void WaveRunner::learnFrom(const Wave& wave) {
  for (const Wave::Attempt& each : wave.attempts) ++(each.wasPlayed ? played_ : checked_);

  // Recording costs as much as checking a few blocks, so each further path has to wait for twice as many.
  if (newPath_ != nullptr) {
    paths_.push_back(std::move(newPath_));
    nextRecording_ = checked_ + (uint64_t{1} << (paths_.size() - 1)) - 1;
  }

  if (recordingsLeft_ == 0 && checked_ >= kBlocksToJudgeTapes && played_ * kWorstPlayedShare < checked_) plays_ = false;
}

}  // namespace warpwalk::analysis

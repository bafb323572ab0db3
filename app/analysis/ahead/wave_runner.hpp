#pragma once

#include <atomic>
#include <chrono>

#include "analysis/ahead/block_worker.hpp"
#include "analysis/ahead/crew.hpp"

namespace warpwalk::analysis {

/// Consecutive blocks that have run ahead together, all on the same contents of the buffers.
struct Wave {
  struct Attempt {
    BlockDigest digest;
    bool succeeded = false;  ///< If not, the digest means nothing, and the block must run in its turn.
    bool wasPlayed = false;  ///< Whether a tape stood in for its code.
  };

  uint32_t first = 0;
  std::vector<Attempt> attempts;

  [[nodiscard]] bool holds(uint32_t block) const { return block >= first && block - first < attempts.size(); }
  Attempt& of(uint32_t block) { return attempts[block - first]; }
};

/// Runs waves of blocks on several threads, and decides which blocks are recorded on tapes.
class WaveRunner {
 public:
  /// All the arguments must outlive this object. `isQuiet` is as for DigestWriter.
  WaveRunner(const ObserverContext& context, const cpu::Code& code, const std::vector<bool>& isQuiet, uint32_t threads);

  /// Runs up to `most` blocks from `first` on, and at least one. The calling thread first does `errand`, which must not
  /// change the bytes of the buffers.
  void run(Wave& wave, uint32_t first, uint32_t most, const std::function<void()>& errand);

  /// The calling thread's worker, which it may use between waves and in an errand.
  BlockWorker& ownWorker() { return workerOf(0); }
  [[nodiscard]] uint32_t threads() const { return size32(workers_); }

 private:
  BlockWorker& workerOf(uint32_t member);
  /// Runs blocks of the present wave until it is over.
  void takeBlocks(uint32_t member);
  void attempt(BlockWorker& worker, uint32_t block, Wave::Attempt& outcome);
  /// Keeps a new path, and decides from how the wave went whether to play and to record in the next.
  void learnFrom(const Wave& wave);

  const ObserverContext& context_;
  const cpu::Code& code_;
  const std::vector<bool>& isQuiet_;
  std::vector<std::unique_ptr<BlockWorker>> workers_;

  std::vector<std::unique_ptr<ProvenPath>> paths_;
  std::unique_ptr<ProvenPath> newPath_;
  uint32_t recordingsLeft_;
  uint64_t played_ = 0;         ///< The blocks that a tape has stood in for.
  uint64_t checked_ = 0;        ///< The blocks whose code has run.
  uint64_t nextRecording_ = 0;  ///< The value of `checked_` from which another path may be recorded.
  bool plays_ = true;

  // The present wave.
  Wave* wave_ = nullptr;
  std::chrono::steady_clock::time_point deadline_;
  std::atomic<uint32_t> taken_ = 0;
  std::atomic<uint64_t> outwardBytes_ = 0;
  std::atomic<bool> mayRecord_ = false;

  Crew crew_;  ///< It comes last, so that its threads end before all that they use.
};

}  // namespace warpwalk::analysis

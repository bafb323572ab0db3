#pragma once

#include "analysis/ahead/block_screen.hpp"
#include "cpu/ahead/private_memory.hpp"
#include "cpu/ahead/tape_player.hpp"
#include "cpu/lone_block.hpp"

namespace warpwalk::analysis {

/// A tape of a block that was found to make no mistake among its own threads, with that block's counts. Both hold for
/// every block that plays the tape to its end.
struct ProvenPath {
  cpu::Tape tape;
  PathCounts counts;
};

/// Runs blocks ahead of their turn, on one thread. It reads the buffers, and never writes to them.
class BlockWorker {
 public:
  /// All the arguments must outlive this object. `isQuiet` is as for DigestWriter.
  BlockWorker(const ObserverContext& context, const cpu::Code& code, const std::vector<bool>& isQuiet);

  /// Makes a block's digest by playing one of the paths. Returns false if the block takes none of them. Paths may be
  /// appended between calls, and must not move.
  bool play(std::span<const std::unique_ptr<ProvenPath>> paths, uint32_t block, BlockDigest& digest);
  /// Makes a block's digest by running its code, and checking its events. Returns false if it needs to run in its turn.
  bool check(uint32_t block, BlockDigest& digest);
  /// Records the path of the block for which `check` has just succeeded. Returns null if no tape can hold it.
  std::unique_ptr<ProvenPath> recordPath(const BlockDigest& digest);

  /// Runs a block that has been committed once more, and sends all its events to `sink`.
  void expand(const BlockDigest& digest, EventSink& sink);

 private:
  cpu::LoneBlock& loneBlock() { return loneBlock_ ? *loneBlock_ : loneBlock_.emplace(machine_); }

  const ObserverContext& context_;
  const std::vector<bool>& isQuiet_;
  cpu::PrivateMemory privateMemory_;
  cpu::Machine machine_;
  std::optional<cpu::LoneBlock> loneBlock_;  ///< It is made when it is first needed, since many workers only play.
  BlockScreen screen_;

  std::vector<cpu::TapePlayer> players_;  ///< One for each path.
  size_t latestPlayer_ = 0;               ///< The one that last came to its end.
};

}  // namespace warpwalk::analysis

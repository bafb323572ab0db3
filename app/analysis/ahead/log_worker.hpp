#pragma once

#include "analysis/ahead/block_screen.hpp"
#include "analysis/ahead/logged_path.hpp"

namespace warpwalk::analysis {

/// Sends a logged block's events to a sink, with their fragments merged.
void sendMerged(const Launch& launch, LoggedBlock block, EventSink& sink);

/// Makes the digests of blocks from a GPU's log, on one thread.
class LogWorker {
 public:
  /// The arguments must outlive this object. `isQuiet` is as for DigestWriter.
  LogWorker(const ObserverContext& context, const std::vector<bool>& isQuiet);

  /// Returns false if no digest can stand for the block.
  bool digest(uint32_t index, LoggedBlock block, BlockDigest& digest);

 private:
  const Launch& launch_;
  BlockScreen screen_;
  std::vector<std::unique_ptr<LoggedPath>> paths_;  ///< Digests point into them, so they never move or go.
  uint32_t recordingsLeft_;
};

}  // namespace warpwalk::analysis

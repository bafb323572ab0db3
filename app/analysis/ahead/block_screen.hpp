#pragma once

#include "analysis/ahead/digest_writer.hpp"
#include "analysis/observer.hpp"

namespace warpwalk::analysis {

/// Looks for mistakes among the threads of one block at a time, and makes the digest of a block that has none.
class BlockScreen {
 public:
  /// Sends all of a block's events to the sink, and returns whether the block ended. It may give up once `hasFailed`.
  using Source = std::function<bool(EventSink& sink, const std::function<bool()>& hasFailed)>;

  /// The arguments must outlive this object. `isQuiet` is as for DigestWriter.
  BlockScreen(const ObserverContext& context, const std::vector<bool>& isQuiet);

  /// Returns false if no digest can stand for the block.
  bool check(uint32_t block, BlockDigest& digest, const Source& source);
  /// It has made the digest of the latest block, and is free for others between calls of `check`.
  DigestWriter& writer() { return writer_; }

 private:
  const ObserverContext& context_;
  DigestWriter writer_;
  WitnessLog noWitnesses_;  ///< It stays empty. The launch's own is another thread's.
  /// It is empty until the checks are needed, and after they have found anything.
  std::vector<std::unique_ptr<Observer>> checks_;
};

}  // namespace warpwalk::analysis

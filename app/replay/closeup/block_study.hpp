#pragma once

#include "replay/closeup/product.hpp"
#include "replay/closeup/rounds.hpp"
#include "replay/closeup/variable_history.hpp"

namespace warpwalk::replay {

/// What the close-ups know of one block. All of it follows from the block's events, and none from names.
class BlockStudy {
 public:
  /// The block's events must have been kept.
  BlockStudy(const Replay& of, uint32_t index);

  [[nodiscard]] uint32_t block() const { return accesses.block(); }
  [[nodiscard]] ThreadRange allThreads() const { return {0, replay.launch().threadsPerBlock()}; }
  /// Returns the threads of the warp that this thread is in.
  [[nodiscard]] ThreadRange warpOf(uint32_t thread) const;
  /// Whether the block has rounds, and they are so much of its work that they are the picture to open on.
  [[nodiscard]] bool opensOnRounds() const;

  /// Whether `historyOf` would return at once.
  [[nodiscard]] bool hasHistoryOf(uint32_t thread) const { return histories_.contains(thread); }
  const VariableHistory& historyOf(uint32_t thread) const;

  const Replay& replay;
  const BlockAccesses accesses;
  const std::vector<ArrayUse> uses;
  const std::optional<Rounds> rounds;
  const std::optional<Product> product;

 private:
  mutable std::map<uint32_t, VariableHistory> histories_;
};

}  // namespace warpwalk::replay

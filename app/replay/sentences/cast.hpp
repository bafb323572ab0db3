#pragma once

#include <string>

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// The threads that a sentence speaks of, and the words that name them. The words begin in lower case.
class Cast {
 public:
  /// Some lanes of each of some warps, keyed by the block and the warp.
  using WarpLanes = std::map<std::pair<uint32_t, uint32_t>, LaneMask>;

  /// What the words for the threads refer to.
  enum class Scope : uint8_t {
    Block,      ///< One block.
    EachBlock,  ///< Every recorded block, in each of which the same threads act.
    Recorded,   ///< The recorded blocks together, which are not all of the launch's.
    Launch
  };

  /// Why the threads are all of one block, if they are.
  enum class Choice : uint8_t {
    None,     ///< They are all the threads of a step.
    Known,    ///< The reader knows which block is meant.
    Example,  ///< One block stands for the many that take the step.
  };

  /// `lanes` must not be empty.
  Cast(const Replay& replay, const WarpLanes& lanes, Choice choice);

  [[nodiscard]] Scope scope() const { return scope_; }
  /// The threads, ascending.
  [[nodiscard]] const std::vector<ThreadId>& threads() const { return threads_; }
  /// Where each block's threads begin in `threads()`, and then where the last block's end.
  [[nodiscard]] const std::vector<size_t>& blockStarts() const { return blockStarts_; }
  /// Whether the same threads act in each of the blocks that have any.
  [[nodiscard]] bool blocksAreAlike() const { return blocksAreAlike_; }
  /// Whether no thread of the scope is missing.
  [[nodiscard]] bool isEveryone() const { return isEveryone_; }
  /// Whether the words name one thread, be it of each block.
  [[nodiscard]] bool isOneThread() const { return named_ == 1; }
  /// How many threads the words name. For Scope::EachBlock, it is the number in one block.
  [[nodiscard]] uint64_t count() const { return named_; }

  /// Calls `visit(index, words)` for each access or other event that one of the threads has at a site in a step.
  /// `index` is the thread's in `threads()`. With kNone for the site, any will do.
  void forEachEvent(uint32_t step, uint32_t site,
                    const std::function<void(size_t, const Event&, const uint64_t*)>& visit) const;

  /// Returns "in each block, " or the like, or nothing where the reader needs no telling.
  [[nodiscard]] const std::string& where() const { return where_; }
  /// Returns "threads 0 to 63" or "all 8 threads".
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Begins a clause about what they do as a group: "all 8 threads reach", or "thread 0 reaches".
  [[nodiscard]] std::string together(std::string_view verb) const;
  /// Begins a clause about what each does: "threads 0 to 63 each add", or "each of the 8 threads adds".
  [[nodiscard]] std::string each(std::string_view verb) const;
  /// Makes a further verb agree with `each`.
  [[nodiscard]] std::string verb(std::string_view plural) const;
  /// Returns "their" or "its", to agree with `each`.
  [[nodiscard]] std::string_view their() const { return eachIsSingular() ? "its" : "their"; }

 private:
  struct Warp {
    LaneMask lanes = 0;
    size_t firstIndex = 0;
  };

  void nameWithinBlock();
  void nameAcrossBlocks();
  [[nodiscard]] bool eachIsSingular() const { return nameIsSingular_ || isEveryone_; }

  const Replay& replay_;
  std::map<std::pair<uint32_t, uint32_t>, Warp> warps_;
  std::vector<ThreadId> threads_;
  std::vector<size_t> blockStarts_;
  Scope scope_ = Scope::Block;
  bool blocksAreAlike_ = true;
  bool isEveryone_ = false;
  uint64_t named_ = 0;

  std::string where_;
  std::string name_;
  std::string eachName_;  ///< The subject of `each`.
  bool nameIsSingular_ = false;
};

}  // namespace warpwalk::replay

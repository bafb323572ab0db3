#pragma once

#include <unordered_map>

#include "analysis/observer.hpp"
#include "analysis/races/conflicts.hpp"
#include "analysis/races/shadow.hpp"
#include "analysis/running_blocks.hpp"

namespace warpwalk::analysis {

/// Finds accesses to the same bytes that happens-before does not order. docs/mistakes.md has the rules.
class Races final : public Observer {
 public:
  /// `shadowBytes` is what it may use to remember accesses.
  Races(const Launch& launch, const MemoryMap& map, uint64_t shadowBytes);

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool suspects(uint32_t block) const override { return conflicts_.involves(block); }

 private:
  /// The buffers, or one block's shared arrays.
  struct Region {
    std::vector<Shadow> shadows;  ///< By the map's slot, or by the index of a shared array.
    std::unordered_map<uint64_t, Flag> flags;
    /// Volatile accesses that are no race if their address turns out to be a flag. By that, and their sites.
    std::map<std::tuple<uint64_t, uint32_t, uint32_t>, Conflict> doubts;
  };

  struct Block {
    Block(const Launch& launch, ThreadCodes codes, uint32_t index) : ordering(launch, codes, index) {}

    BlockOrdering ordering;
    Region shared;
  };

  /// One lane's access, which in a stripe also stands for those of the next lanes.
  struct Visit {
    BlockOrdering& ordering;
    Region& region;
    Shadow& shadow;
    bool shared;
    Footprint footprint;
    uint32_t thread = 0;
    uint64_t address = 0;
    const Flag* flag = nullptr;

    /// Whether nothing can race with it any more.
    [[nodiscard]] bool hasOutlived(Footprint earlier) const {
      return shared && (!ordering.isOwn(earlier.stamp) || ordering.isBeforeBarrier(earlier.stamp));
    }
  };

  void access(Block& block, const Event& event, const AccessRun& run);
  Region& sharedRegionOf(Block& block);
  /// `values` and `pitch` are as for Shadow::Page::store.
  void visitStripe(const Visit& visit, Shadow::Page& page, uint64_t offset, const uint8_t* values, size_t pitch);
  void visitList(const Visit& visit, Shadow::Page& page, uint64_t offset, bool changes);
  void noteConflict(const Visit& visit, Footprint earlier, Footprint own, uint64_t offset, bool harmless);
  void synchronise(const Visit& visit, const Site& site);
  void settleDoubts(const Region& region);

  ThreadCodes codes_;
  std::vector<bool> trusted_;          ///< By site: library code that does not race with its like.
  std::vector<Usage> usages_;          ///< By site.
  std::vector<bool> possiblyWritten_;  ///< By the map's slot.
  bool releases_ = false;              ///< Whether the code has a fence or its like,
  bool syncsWarps_ = false;            ///< and whether it has __syncwarp.
  bool complete_ = true;
  int64_t room_;
  uint32_t flagCount_ = 0;
  Region buffers_;
  RunningBlocks<Block> blocks_;
  std::vector<std::vector<Shadow>> spareShadows_;  ///< From blocks that have ended.
  Conflicts conflicts_;
};

}  // namespace warpwalk::analysis

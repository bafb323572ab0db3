#pragma once

#include <unordered_map>

#include "estimate/lines.hpp"
#include "estimate/load.hpp"

namespace warpwalk::estimate {

/// One multiprocessor's L1 cache, which drops the line that was used longest ago. Its blocks run one after the other
/// here, and so a block gets only its share of the room.
class L1Cache {
 public:
  struct Line {
    SectorMask sectors = 0;
    uint32_t block = 0;     ///< The number of the block that last used it, counting from 1.
    bool isShared = false;  ///< Several blocks have used it.
    uint64_t stamp = 0;
    Moment arrival;  ///< When its latest sectors come, for a warp that finds them on their way.
  };

  L1Cache(uint64_t bytes, uint32_t residentBlocks)
      : capacity_(bytes / kLineBytes), shareOfBlock_(capacity_ / residentBlocks), recency_(shareOfBlock_) {}

  /// A block that `followsOthers` finds what the blocks before it have left.
  void beginBlock(bool followsOthers);
  /// Returns a line, which has no sectors if it was not in the cache. The reference is valid until the next call.
  Line& use(uint64_t line, Moment now);

 private:
  uint64_t capacity_;  ///< In lines.
  uint64_t shareOfBlock_;
  Recency recency_;
  std::unordered_map<uint64_t, Line> lines_;
  uint32_t block_ = 0;
};

}  // namespace warpwalk::estimate

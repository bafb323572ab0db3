#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// Where a finding can be seen in a replay of its launch.
struct Evidence {
  /// What one of the finding's threads did, and where the replay shows it.
  struct Act {
    ThreadAtSite where;
    std::optional<uint32_t> step;  ///< Absent if the thread's block was not kept.
    std::optional<Value> value;    ///< What a load read or a store wrote. Absent if the access was skipped.
  };

  Evidence() = default;
  Evidence(const Replay& replay, const Finding& finding);

  std::vector<Act> acts;       ///< The act of the finding's witness, and then the conflicting access of a race.
  std::optional<CellId> cell;  ///< The cell that the finding is about, if the picture has it.
};

}  // namespace warpwalk::replay

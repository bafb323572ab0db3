#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// What shows a finding in a replay of its launch.
struct Evidence {
  /// A deed, and where the replay has it.
  struct Act {
    ThreadAtSite deed;
    std::optional<uint32_t> step;  ///< Nothing if its block was not kept.
    std::optional<Value> value;    ///< What it read or wrote, unless the access was skipped.
  };

  Evidence() = default;
  Evidence(const Replay& replay, const Finding& finding);

  std::vector<Act> acts;  ///< The witness's, and then its rival's.
  std::optional<CellId> cell;
};

}  // namespace warpwalk::replay

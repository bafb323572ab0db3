#pragma once

#include <set>

#include "replay/closeup/block_accesses.hpp"
#include "replay/flow/thread_flow.hpp"

namespace warpwalk::replay {

/// What holds a row of values: an array, or a register that each thread has and passes on by shuffles.
struct Holder {
  bool isRegister = false;
  uint32_t id = 0;  ///< An array's range of addresses, or the site of the first shuffle that sends the register.

  auto operator<=>(const Holder&) const = default;
};

/// A value that arrives in a cell or a register, with the cells and registers that it was made from.
struct Landing {
  enum class Kind : uint8_t {
    Offered,  ///< A register has the value that its first shuffle is about to send.
    Written,
    Kept,  ///< A comparison left the cell as it was.
  };

  struct Source {
    Holder holder;
    int64_t index = 0;          ///< The cell, or the thread whose register it is.
    uint32_t step = 0;          ///< The step in which the value was taken from there.
    bool onlyCompared = false;  ///< It helped to choose the value, and is no part of it.
    uint32_t load = kNone;      ///< The event that read it, unless the thread still had it in a register.
  };

  Kind kind = Kind::Written;
  Holder holder;
  int64_t index = 0;
  uint32_t thread = 0;
  uint32_t step = 0;
  uint32_t event = 0;
  Value value;  ///< Only for a register. MemoryHistory has the values of cells.
  std::vector<Source> sources;
};

/// Runs threads of one block again, to find out how they make the values of some arrays, and of shuffled registers,
/// from each other.
class LandingFinder {
 public:
  /// Only the arrays in these ranges of addresses have landings and count as sources.
  LandingFinder(const Replay& replay, uint32_t block, std::set<uint32_t> ranges)
      : replay_(replay), block_(block), ranges_(std::move(ranges)), branches_(replay.program()) {}

  [[nodiscard]] std::vector<Landing> landingsOf(uint32_t thread) const;

 private:
  const Replay& replay_;
  uint32_t block_;
  std::set<uint32_t> ranges_;
  DataBranches branches_;
};

}  // namespace warpwalk::replay

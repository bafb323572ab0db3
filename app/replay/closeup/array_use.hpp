#pragma once

#include "replay/closeup/array_form.hpp"

namespace warpwalk::replay {

/// What some threads of one block do with one array.
struct ArrayUse {
  /// Where the threads are in the array in one step.
  struct Visit {
    uint32_t step = 0;
    Extent extent;
  };

  ArrayKey key;
  const Array* array = nullptr;
  ArrayForm form;
  bool reads = false;
  bool writes = false;
  Extent extent;              ///< The bounds of their accesses, apart from those that are out of bounds.
  uint64_t cells = 0;         ///< How many cells within the array they access.
  std::vector<Visit> visits;  ///< One for each step in which they access it, in order.

  std::optional<int64_t> firstStray;  ///< The first cell outside the array that they try to access.

  [[nodiscard]] bool isShared() const { return key.block != kNone; }
};

/// Returns the arrays that the threads access, in the order of their first accesses.
std::vector<ArrayUse> usesOf(const Replay& replay, const BlockAccesses& accesses, ThreadRange threads);

/// Names the part of a buffer that the threads use, as in "in[256..511]" or "parts of c[0..15][32..47]".
std::string usedPartText(const ArrayUse& use);

}  // namespace warpwalk::replay

#pragma once

#include "replay/closeup/array_use.hpp"
#include "replay/closeup/landings.hpp"

namespace warpwalk::replay {

/// How a block reworks an array between barriers, or a register between shuffles: the values once for each round, and
/// what each is made from. A column is a cell's index, counted from the first that the block uses, or a thread's.
struct Rounds {
  /// A value in an earlier row that flows into a result.
  struct Link {
    uint32_t row = 0;
    int64_t column = 0;
    bool onlyCompared = false;
  };

  /// What one thread makes of one column in one row.
  struct Result {
    uint32_t thread = 0;
    uint32_t step = 0;
    uint32_t event = 0;
    bool kept = false;  ///< A comparison left the cell as it was.
    Value value;        ///< Only for a register.
    std::vector<Link> links;
    /// The shuffle or the last load that fetched an operand, or kNone. The store may be in a later pass of the loop.
    uint32_t fetch = kNone;
  };

  struct Row {
    Holder holder;
    std::string name;       ///< The array's or the variable's name.
    std::string condition;  ///< The loop variables that tell this round from the others, such as "half = 64".
    uint32_t round = 0;     ///< From 1, or 0 for a row that is only loaded or copied.
    int64_t firstCell = 0;  ///< The cell in column 0.
    int64_t columns = 0;
    std::map<int64_t, Result> results;  ///< By column. It is empty for a buffer as it was before the launch.

    uint32_t firstStep = 0;  ///< The step in which the first result lands.
    uint32_t lastStep = 0;   ///< The step in which the last result lands.
    uint32_t endStep = 0;    ///< The barrier that ends the round, or without one, `lastStep`.
  };

  std::vector<Row> rows;  ///< In the order of their steps.
  uint32_t count = 0;     ///< The number of rows that are rounds.

  /// Returns the row that is being made in a step, or after all of them, the last.
  [[nodiscard]] uint32_t rowAt(uint32_t step) const;
  /// Returns the round that is under way in a step, or 0 before the first, after the last and while a row is loaded.
  [[nodiscard]] uint32_t roundAt(uint32_t step) const;
  /// Returns the value in a column once a row is complete, or nothing if it has none.
  [[nodiscard]] std::optional<Value> valueAt(const Replay& replay, uint32_t block, uint32_t row, int64_t column) const;
};

/// Returns nothing unless the block has at least two rounds, and few enough to draw. `uses` are the whole block's.
std::optional<Rounds> roundsOf(const Replay& replay, const BlockAccesses& accesses, std::span<const ArrayUse> uses);

/// Names the registers of the rows, and gives the rounds their conditions.
void labelRounds(Rounds& rounds, const Replay& replay, uint32_t block);

}  // namespace warpwalk::replay

#pragma once

#include <functional>

#include "experiments/run_request.hpp"
#include "protocol/request.hpp"
#include "trace/recording.hpp"

namespace warpwalk::experiments {

/// What the same code gives when its blocks, warps and lanes take their turns in other orders.
struct OrderTable {
  /// One run.
  struct Column {
    std::string title;
    std::optional<Schedule> schedule;  ///< Absent for a GPU's run.
    std::optional<bool> right;         ///< Whether it agrees with the serial version, if there is one.
  };

  /// A value, or a printed line, that is not the same in every order.
  struct Row {
    std::string label;  ///< For a line, its text with "…" for the part that differs.
    bool printed = false;
    std::vector<std::string> values;  ///< One for each column.
    std::string expected;             ///< Empty if no serial version gives one.
  };

  std::vector<Column> columns;
  std::vector<Row> rows;   ///< Only the first few hundred differences get a row.
  uint64_t differing = 0;  ///< How many values differ, including those that got no row.
  uint64_t unsteady = 0;   ///< How many are left out since they change even in the same order, as a time does.
  uint32_t outcomes = 1;   ///< How many different results the orders give.
};

/// Runs the request that gave `shown` on the CPU in several orders. Of a whole program, it compares what is printed,
/// and the buffers after that launch. Throws an Error if a run fails or is stopped.
OrderTable tryOtherOrders(protocol::Request request, const Recording& shown, uint32_t launch, const RunRequest& run);

}  // namespace warpwalk::experiments

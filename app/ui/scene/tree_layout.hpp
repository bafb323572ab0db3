#pragma once

#include "replay/value_tree.hpp"
#include "ui/widgets/geometry.hpp"

namespace warpwalk::ui {

/// A value's tree with a row for each round and a column for each thread. Inputs stand beside the node of the thread
/// that read them. Across, it fills its room; down, it counts in rows.
struct TreeLayout {
  struct Span {
    float x = 0;
    float width = 0;
  };

  struct Row {
    uint32_t launch = 0;
    uint32_t round = 0;
    uint32_t number = 0;          ///< Among the rows in which something is combined, from 1; else 0.
    std::vector<uint32_t> nodes;  ///< From left to right.
  };

  struct Column {
    ThreadId thread;
    Span span;  ///< Of the place for what the thread makes.
  };

  TreeLayout(const replay::ValueTree& tree, float room);

  std::vector<Row> rows;                            ///< The last holds the result.
  std::map<uint32_t, std::vector<Column>> columns;  ///< By launch.
  std::vector<Span> spans;                          ///< These three by node.
  std::vector<uint32_t> rowOf;
  std::vector<uint32_t> firstUser;
  float width = 0;
  float narrowest = 0;
};

}  // namespace warpwalk::ui

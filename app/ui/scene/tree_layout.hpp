#pragma once

#include "replay/flow/value_tree.hpp"
#include "ui/widgets/geometry.hpp"

namespace warpwalk::ui {

/// Lays out a value's tree with a row for each round and a column for each thread. Inputs stand beside the node of the
/// thread that read them. Horizontal positions are in pixels, and vertical ones are rows.
struct TreeLayout {
  struct Span {
    float x = 0;
    float width = 0;
  };

  struct Row {
    uint32_t launch = 0;
    uint32_t round = 0;
    uint32_t number = 0;          ///< Counts the rows in which a value is made, from 1. It is 0 for other rows.
    std::vector<uint32_t> nodes;  ///< From left to right.
  };

  struct Column {
    ThreadId thread;
    Span span;  ///< The column's last slot, which is for the value that the thread makes.
  };

  TreeLayout(const replay::ValueTree& tree, float room);

  std::vector<Row> rows;                            ///< The last row holds the result.
  std::map<uint32_t, std::vector<Column>> columns;  ///< The columns of each launch, from left to right.
  std::vector<Span> spans;                          ///< The span of each node.
  std::vector<uint32_t> rowOf;                      ///< The row of each node.
  std::vector<uint32_t> firstUser;  ///< For each node, the first node that has it as a source, or kNone.
  float width = 0;
  float narrowest = 0;  ///< The width of the narrowest node.
};

}  // namespace warpwalk::ui

#pragma once

#include <vector>

#include "trace/value.hpp"

// Which block of a launch writes where.
namespace warpwalk {

/// The block that wrote each part of a buffer last. With it, the writer of an element can be found, and then recorded,
/// when the launch's events do not all fit into a recording.
struct BufferWriters {
  uint32_t buffer = 0;
  uint32_t unitBytes = 1;
  std::vector<uint32_t> blocks;  ///< One for each unit, up to the last that was written. kNone if no block wrote it.
};

/// Equally long runs of bytes at equal distances: a tile of a matrix, or one block's part of a flat array.
struct Patch {
  uint64_t start = 0;
  uint64_t bytes = 0;  ///< The length of each run.
  uint64_t runs = 0;   ///< It is 0 if the block wrote nothing, or nothing of this form.
  uint64_t pitch = 0;  ///< From the start of one run to that of the next.
};

/// How a launch lays its writes to one buffer out, as a few of its blocks show it.
struct WriteLayout {
  uint32_t buffer = 0;
  Scalar storedType = Scalar::U8;
  uint64_t rowBytes = 0;  ///< It is 0 unless the accesses show that the buffer has rows.
  Patch first;            ///< What the first block writes.
  Patch usual;            ///< What a block writes that is not at the grid's edge, if there is such a block.
  Patch last;             ///< What the last block writes.
};

}  // namespace warpwalk

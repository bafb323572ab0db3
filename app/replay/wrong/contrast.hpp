#pragma once

#include "replay/wrong/neighbours.hpp"
#include "replay/wrong/value_story.hpp"

namespace warpwalk::replay {

/// How a wrong cell of a result was made, beside how a right neighbour was.
struct Contrast {
  /// A read of the wrong cell's, and the one in the same role of the right cell's. Either may be kNone.
  struct Row {
    uint32_t wrong = kNone;
    uint32_t right = kNone;
    bool differs = false;  ///< The wrong cell's read is not what the right cells lead one to expect.
    std::string expected;  ///< In a row that differs, the input that they point to, if they point to one.
  };

  ValueStory wrong;
  std::optional<ValueStory> right;
  std::vector<Row> rows;
  std::string wrongArithmetic;  ///< Such as "2 * 7 + 1". Empty if the store computes nothing.
  std::string rightArithmetic;

  std::string conclusion;  ///< What the difference is, in a sentence or two.
  /// Where to look: the first read that differs, or else a branch or the write.
  std::optional<ValueStory::Moment> cause;
  std::string working;  ///< The subscript or the condition there, with its numbers. It may be empty.
};

/// Returns the blocks that wrote a cell of a result and its right neighbours, the cell's own first, as far as the
/// recording knows. It is empty if the launch has all its events.
std::vector<uint32_t> blocksBehind(const Recording& recording, const CheckedResult& result, uint64_t cell);

/// Explains a cell of a result, whose launch must be kept. A cell that is not wrong gets no neighbour. Throws an Error
/// when asked to stop.
Contrast contrastOf(const std::shared_ptr<const Recording>& recording, const CheckedResult& result, uint64_t cell,
                    const std::stop_token& stop = {});

}  // namespace warpwalk::replay

#pragma once

#include <string>

#include "base/error.hpp"
#include "replay/replay.hpp"

// Converts between threads or cells and the names that people type for them. The functions that parse a text throw an
// Error that says what is wrong with it.
namespace warpwalk::replay {

/// Thrown when a text names a block whose events the recording does not have. Another run can record that block. The
/// error's culprit is the block, as it was typed.
class BlockNotKept : public ErrorIn {
 public:
  using ErrorIn::ErrorIn;
};

/// Parses BLOCK:THREAD, such as "1:3", or "1,0:3,2" with x and y.
ThreadId parseThread(const Replay& replay, std::string_view text);
/// Writes a thread in the form that parseThread reads.
std::string threadText(const Launch& launch, ThreadId thread);
/// Writes blocks in the form that Focus::block takes.
std::string blocksText(const Launch& launch, const std::vector<uint32_t>& blocks);

/// Parses "out[3]", "tile[1][2]", "points[4].x", or "buf[0]@1" for block 1's shared array. A struct that is named
/// without a member gives one cell for each member.
std::vector<CellId> parseElement(const Replay& replay, std::string_view text);
/// Writes a cell in the form that parseElement reads.
std::string elementText(const Replay& replay, CellId cell);

/// Returns the buffers that are not hidden, and then the shared arrays of `block`.
std::vector<ArrayKey> arraysOf(const Replay& replay, uint32_t block);

/// Guesses which cell is the launch's result: the first written cell of the first array that has one, or else the first
/// cell of the last buffer. Returns nothing if there is neither.
std::optional<CellId> likelyResult(const Replay& replay);

/// Whether the text is meant as a thread, and not as an element.
bool namesThread(std::string_view text);
/// Returns the block in an element such as "tile[2]@1,0", or else in a thread such as "1,0:3,2". It is empty if neither
/// names one.
std::string blockNamedBy(std::string_view thread, std::string_view element);

}  // namespace warpwalk::replay

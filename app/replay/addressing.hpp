#pragma once

#include <string>

#include "base/error.hpp"
#include "replay/replay.hpp"

// Threads and cells by the names that people type. Those that read a text throw an Error that says what is wrong with
// the text.
namespace warpwalk::replay {

/// Its culprit is the block, as it was typed. Another run can record that one.
class BlockNotKept : public ErrorIn {
 public:
  using ErrorIn::ErrorIn;
};

/// "1:3", or "1,0:3,2" with x and y.
ThreadId parseThread(const Replay& replay, std::string_view text);
/// As parseThread takes it.
std::string threadText(const Launch& launch, ThreadId thread);

/// "out[3]", "tile[1][2]", "points[4].x", or "buf[0]@1" for block 1's shared array. A struct without a member gives a
/// cell for each.
std::vector<CellId> parseElement(const Replay& replay, std::string_view text);

/// As parseElement takes it.
std::string elementText(const Replay& replay, CellId cell);

/// The buffers, and then the shared arrays of `block`.
std::vector<ArrayKey> arraysOf(const Replay& replay, uint32_t block);

/// The cell that is most likely to be the launch's result; nothing if it has no arrays.
std::optional<CellId> likelyResult(const Replay& replay);

/// Whether the text is meant as a thread, and not as an element.
bool namesThread(std::string_view text);
/// The block in "1,0:3,2" or in "tile[2]@1,0"; empty if neither names one.
std::string blockNamedBy(std::string_view thread, std::string_view element);

}  // namespace warpwalk::replay

#pragma once

#include <map>
#include <set>

#include "lesson/formula.hpp"

namespace warpwalk::engine {

/// How a trial call of solve() used one of its buffers, which was far longer than it needed.
struct BufferUsage {
  int64_t reach = 0;  ///< The index after that of the last element that was touched.
  bool written = false;
  bool readsInitialValues = false;  ///< Some element was read before anything had written it.
  bool addsAtomically = false;      ///< An atomic was the first to touch some element.
  /// The distances, in elements, between what neighbouring threads and successive passes of a loop touched.
  std::set<int64_t> strides;
};

/// What a trial call of solve() showed.
struct SolveTrial {
  lesson::Names names;  ///< The integer arguments.
  std::map<std::string, BufferUsage> buffers;
  uint64_t largestBlock = 0;     ///< In threads.
  uint64_t largestGrid = 0;      ///< In blocks.
  uint64_t laneSteps = 0;        ///< A measure of the work.
  bool hasOnlyRowBlocks = true;  ///< Whether every block and grid has one dimension.
  bool hasErrors = false;
  bool hasGuards = false;       ///< Whether any kernel compares its threads' indices with a size.
  bool loopsOverTiles = false;  ///< Whether any goes through a size a whole tile at a time, with no guard.
  bool finished = false;        ///< Whether solve() returned.
};

/// The recording must have a `solveCall`, and the events of its launches.
SolveTrial usageIn(const Recording& recording);

}  // namespace warpwalk::engine

#pragma once

#include <memory>
#include <stop_token>

#include "replay/memory_history.hpp"

namespace warpwalk::replay {

/// How the value that a cell has at the end of a launch was made.
struct ValueTree {
  struct Node {
    enum class Kind : uint8_t {
      Input,    ///< A buffer's cell as it was before the first launch.
      Unset,    ///< A cell that nothing had written.
      Skipped,  ///< A bad access, or a shuffle from a lane that was not there.
      Unknown,  ///< The recording does not show where it came from.
      Plain,    ///< Worked out from indices, arguments and constants alone.
      Made,
      Result,
    };

    Kind kind = Kind::Made;
    std::optional<Value> value;
    std::string label;  ///< The operations, such as "+" or "max", or the cell's name.
    std::optional<CellId> cell;
    uint32_t launch = 0;
    ThreadId thread;         ///< That made it, or read it.
    uint32_t event = kNone;  ///< kNone for a result that no thread wrote.
    uint32_t round = 0;      ///< The step, with all blocks moving together, that it belongs to.
    SourceLine line;
    std::vector<uint32_t> sources;
  };

  struct Writer {
    uint32_t launch = 0;
    ThreadId thread;
    SourceLine line;

    auto operator<=>(const Writer&) const = default;
  };

  std::vector<Node> nodes;      ///< Each after its sources. The last is the result.
  std::vector<Writer> writers;  ///< Of the cell itself, in the last launch that wrote it.
  bool complete = true;         ///< False if more may have flowed in than the recording shows.
  /// By launch, round, block and warp: the lanes that took part, whether for this value or another.
  std::map<std::array<uint32_t, 4>, LaneMask> atWork;

  [[nodiscard]] bool isAtWork(uint32_t launch, uint32_t round, ThreadId thread) const;
  /// The buffers' cells that flowed in, each once, in order.
  [[nodiscard]] std::vector<CellId> inputs() const;
};

class LaunchFlow;

/// Follows values back through registers, memory, shuffles, atomics and earlier launches. It remembers the threads
/// that it has run again, and only one thread may use it at a time.
class DataFlow {
 public:
  explicit DataFlow(std::shared_ptr<const Recording> recording);
  ~DataFlow();

  /// `cell` must be inside its array. Throws an Error when asked to stop.
  ValueTree treeOf(uint32_t launch, CellId cell, const std::stop_token& stop = {});

 private:
  friend class TreeBuilder;

  LaunchFlow& launchFlow(uint32_t launch);

  std::shared_ptr<const Recording> recording_;
  std::vector<std::unique_ptr<LaunchFlow>> launches_;
};

}  // namespace warpwalk::replay

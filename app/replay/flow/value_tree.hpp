#pragma once

#include <memory>
#include <stop_token>

#include "replay/memory_history.hpp"

namespace warpwalk::replay {

/// Shows how the value that a cell has at the end of a launch was made, from the inputs that flowed into it.
struct ValueTree {
  struct Node {
    enum class Kind : uint8_t {
      Input,    ///< A buffer's cell as it was before the first launch.
      Unset,    ///< A cell that nothing had written.
      Skipped,  ///< A bad access, or a shuffle from a lane that was not there.
      Unknown,  ///< The recording does not show where the value came from.
      Plain,    ///< A value that was worked out from indices, arguments and constants alone.
      Made,     ///< The value that one statement of one thread made from its sources.
      Result,   ///< The cell that the tree explains.
    };

    Kind kind = Kind::Made;
    std::optional<Value> value;  ///< Absent for a cell that has no value.
    std::string label;           ///< The operations, such as "+" or "max", or the cell's name.
    std::string subscript;       ///< For a cell, its name without the array's, such as "[3]" for "in[3]".
    std::optional<CellId> cell;  ///< Present for the result, and for a value that was read from an array.
    uint32_t launch = 0;
    ThreadId thread;         ///< The thread that made the value, or read it.
    uint32_t event = kNone;  ///< An index into the log, or kNone for a result that no thread wrote.
    uint32_t round = 0;      ///< The step that the node belongs to, when all blocks move together.
    SourceLine line;
    std::vector<uint32_t> sources;  ///< Indices into `nodes`.
  };

  /// A thread that wrote the cell, and the line at which it did.
  struct Writer {
    uint32_t launch = 0;
    ThreadId thread;
    SourceLine line;

    auto operator<=>(const Writer&) const = default;
  };

  /// One read whose value went into the arithmetic as it was: of an input, or of a copy of one.
  struct Term {
    uint32_t launch = 0;
    ThreadId thread;
    uint32_t event = 0;
    uint64_t address = 0;  ///< What the thread read, which may be a copy in shared memory.
    uint32_t node = 0;     ///< The leaf in `nodes` that the value came from.
  };

  /// A block whose events the recording does not have.
  struct UnkeptBlock {
    uint32_t launch = 0;
    uint32_t block = 0;
  };

  /// One warp in one round.
  struct WarpInRound {
    uint32_t launch = 0;
    uint32_t round = 0;
    uint32_t block = 0;
    uint32_t warp = 0;

    auto operator<=>(const WarpInRound&) const = default;
  };

  std::vector<Node> nodes;                  ///< Each node comes after its sources, so the last is the result.
  std::vector<Writer> writers;              ///< The writers of the cell itself, in the last launch that wrote it.
  bool complete = true;                     ///< False if more may have flowed in than the recording shows.
  std::optional<UnkeptBlock> unkeptWriter;  ///< Present if such a block wrote the cell last.
  std::vector<Term> terms;                  ///< In the order of the operands. Only `DataFlow::termsOf` lists them.
  /// The lanes that took part in the tree's rounds, whether for this value or another.
  std::map<WarpInRound, LaneMask> atWork;

  /// Whether a thread took part in one of the tree's rounds.
  [[nodiscard]] bool isAtWork(uint32_t launch, uint32_t round, ThreadId thread) const;
  /// Returns the buffers' cells that flowed in, each once, in order.
  [[nodiscard]] std::vector<CellId> inputs() const;
};

class LaunchFlow;

/// Follows values back through registers, memory, shuffles, atomics and earlier launches. It remembers the threads
/// that it has run again, so only one host thread may use it at a time.
class DataFlow {
 public:
  explicit DataFlow(std::shared_ptr<const Recording> recording);
  ~DataFlow();

  /// `cell` must be inside its array. Throws an Error when asked to stop.
  ValueTree treeOf(uint32_t launch, CellId cell, const std::stop_token& stop = {});
  /// The same tree, with its terms.
  ValueTree termsOf(uint32_t launch, CellId cell, const std::stop_token& stop = {});

 private:
  friend class TreeBuilder;

  LaunchFlow& launchFlow(uint32_t launch);

  std::shared_ptr<const Recording> recording_;
  std::vector<std::unique_ptr<LaunchFlow>> launches_;  ///< Each is null until a value is followed into its launch.
};

}  // namespace warpwalk::replay

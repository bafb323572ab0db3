#pragma once

#include <span>

#include "replay/choices.hpp"
#include "replay/replay_code.hpp"
#include "trace/memory.hpp"
#include "trace/recording.hpp"

namespace warpwalk::replay {

/// How values that came from outside one thread flowed through it. Addresses, counters and whatever else it works out
/// from its indices and arguments alone have no nodes.
struct ThreadFlow {
  struct Node {
    enum class Kind : uint8_t {
      Read,      ///< From the memory at `address`, just before `event`.
      Left,      ///< Whatever was at `address` when the thread chose not to write there.
      Skipped,   ///< The zero of a bad access.
      Ticket,    ///< What an atomic returned. Its source is the Read.
      Shuffled,  ///< From the lane `address`.
      Pooled,    ///< From all lanes of a vote or a reduction, or all threads of the barrier numbered `address`.
      Plain,     ///< A value without a node that the thread stored or sent.
      Made,
      Chosen,  ///< Its sources, if any, because of its deciders.
    };

    Kind kind = Kind::Made;
    Value value;
    uint64_t address = 0;
    uint32_t instruction = 0;
    uint32_t event = kNone;       ///< In the log: the event with which it is shown.
    uint32_t roundEvent = kNone;  ///< The same, or for a choice its test, which all threads have in common.
    uint32_t statement = 0;       ///< Counts the thread's statements.
    uint32_t firstLink = 0;
    uint32_t sourceCount = 0;
    uint32_t deciderCount = 0;
  };

  ThreadFlow(const LaunchRecord& record, const ReplayCode& code, const Choices& choices, const MemoryMap& map,
             std::span<const uint32_t> events, ThreadId thread);

  [[nodiscard]] std::span<const uint32_t> sourcesOf(const Node& node) const {
    return std::span(links).subspan(node.firstLink, node.sourceCount);
  }
  [[nodiscard]] std::span<const uint32_t> decidersOf(const Node& node) const {
    return std::span(links).subspan(node.firstLink + node.sourceCount, node.deciderCount);
  }
  /// The node of each byte that the thread wrote or sent at an event, and whatever follows. Empty if there is none.
  [[nodiscard]] std::span<const uint32_t> givenAt(uint32_t event) const;

  std::vector<Node> nodes;
  std::vector<uint32_t> links;
  std::vector<std::pair<uint32_t, uint32_t>> given;  ///< An event, and where its bytes begin in `links`.
  std::vector<uint32_t> barrierEvents;
  std::vector<uint32_t> avoidedWrites;  ///< Chosen nodes with an `address`.
};

}  // namespace warpwalk::replay

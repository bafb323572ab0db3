#pragma once

#include <functional>

#include "analysis/observer.hpp"
#include "analysis/running_blocks.hpp"

namespace warpwalk::analysis {

/// What a thread's variables were when it did something, in the words of the source.
struct Circumstances {
  struct Name {
    std::string name;
    Value value;
  };
  /// The latest test, such as `i < n`, that the thread passed with a variable of the index.
  struct Guard {
    std::string left;
    std::string sign;
    std::string right;
    int64_t bound = 0;
  };

  std::string index;        ///< Such as "row * n + col"; empty if the address was not made by one subscript.
  std::vector<Name> names;  ///< Those in the subscripts, or in the test that led to a trap.
  std::optional<Guard> guard;

  /// ", where row = 40 and col = 0"; empty with no names.
  [[nodiscard]] std::string whereText() const;
};

/// Keeps the first events of each running block, and after its end those of a block that a finding may name. So a
/// message can use a witness's variables even in a run that keeps nothing for replay.
class WitnessLog final : public EventSink {
 public:
  WitnessLog(const Launch& launch, const MemoryMap& map, std::function<bool(uint32_t)> suspects)
      : launch_(launch), map_(map), suspects_(std::move(suspects)), running_(launch) {}

  /// Must come after the observers.
  void consume(const EventLog& batch) override;
  /// Empty if the deed came after the events that were kept.
  [[nodiscard]] Circumstances circumstancesOf(const ThreadAtSite& deed) const;

 private:
  struct Block {
    EventLog log;
    bool full = false;
  };

  void retire(uint32_t index, Block& block);

  const Launch& launch_;
  const MemoryMap& map_;
  std::function<bool(uint32_t)> suspects_;
  RunningBlocks<Block> running_;
  std::map<uint32_t, EventLog> ended_;
  EventLog spare_;
  size_t runningBytes_ = 0;
};

}  // namespace warpwalk::analysis

#pragma once

#include <random>

#include "cpu/warp_state.hpp"
#include "trace/events.hpp"
#include "trace/memory.hpp"
#include "trace/shuffle.hpp"

namespace warpwalk::cpu {

/// What all the warps of a launch share.
struct Machine {
  const Launch& launch;
  const Code& code;
  const MemoryMap& map;
  MemoryImage& memory;
  uint32_t passLimit;
  bool lockstep;            ///< Whether warps take turns after every access, or only after synchronising ones.
  std::mt19937_64* random;  ///< Null but in a random schedule, where turns have any length and lanes drift apart.
  EventLog batch;
  uint64_t passes = 0;
  uint64_t clock = 0;
  bool stalled = false;

  /// Asked after each plain access.
  [[nodiscard]] bool endsTurn() const { return lockstep && (random == nullptr || (*random)() % 4 == 0); }
};

/// Runs one warp. Its lanes form groups, each with a program counter. The group with the lowest runs, so that groups
/// meet again; one that waits or spins lets the others go on.
class WarpRunner {
 public:
  explicit WarpRunner(Machine& machine) : machine_(machine), state_(machine.code, machine.launch) {}

  void start(uint32_t block, uint32_t warp, uint8_t* sharedMemory);
  /// Runs until the warp ends, waits for a barrier, or should give way. Returns whether it did anything.
  bool takeTurn();

  [[nodiscard]] LaneMask alive() const { return alive_; }
  [[nodiscard]] bool allAtBarrier() const;
  /// The number of the barrier at which the warp waits; kNone if its groups disagree.
  [[nodiscard]] uint32_t barrierNumber() const;
  /// How many of the waiting lanes bring a true predicate to a `bar.red`.
  [[nodiscard]] uint32_t barrierVotes() const;
  void leaveBarrier(uint32_t votes, uint32_t voters);
  /// When the run is stopped, logs the barriers and collectives at which lanes wait.
  void logWaiting();

 private:
  enum class Status : uint8_t { Ready, Spinning, AtCollective, AtBarrier };

  struct Group {
    uint32_t pc;
    LaneMask lanes;
    uint32_t depth = 0;  ///< Of recursive calls. The deepest group runs first, and only equally deep ones meet.
    Status status = Status::Ready;
  };

  /// The array that one lane's access goes to. It holds for any lane inside it that is a whole number of accesses away.
  struct Target {
    uint64_t address = 0;
    uint8_t* storage = nullptr;  ///< Null if the access is bad.
    uint64_t shift = 0;          ///< From a lane's register to its offset.
    uint64_t last = 0;           ///< The highest offset that fits.
  };

  /// Where the lanes of one access go.
  struct Located {
    std::array<uint64_t, kWarpSize> addresses;
    LanePlaces places;  ///< Not for the bad lanes.
    LaneMask bad = 0;
    LaneMask own = 0;  ///< Those that stay in the thread's own memory.
  };

  void park(Group group);
  std::optional<Group> takeNextGroup();
  /// Returns whether the warp's turn goes on.
  bool runGroup(Group group);
  /// Now and then, some of the lanes, which are to fall behind the others.
  [[nodiscard]] LaneMask stragglersOf(LaneMask lanes) const;
  bool countPass(const Operation& operation, LaneMask lanes, const LaneWords& active);
  Target targetOf(const Operation& operation, uint32_t lane);
  /// Locates the first of these lanes, and all that go to the same array, which is nearly always all. Returns those.
  LaneMask locateInOneArray(const Operation& operation, LaneMask lanes, Located& located);
  /// The usual load or store: each lane moves one word, and all stay in one array. Does nothing for any other.
  template <class Word>
  bool moveWords(const Operation& operation, LaneMask lanes, const LaneWords& active);
  void access(const Operation& operation, LaneMask lanes, const LaneWords& active);
  void applyAtomic(const Operation& operation, uint32_t lane, uint8_t* place, uint64_t* words);
  void readMachine(const Operation& operation, LaneMask lanes);
  bool completeCollectives();
  [[nodiscard]] LaneMask membersOf(const Operation& collective, uint32_t lane, LaneMask group) const;
  [[nodiscard]] CollectiveInputs inputsOf(const Operation& collective, uint32_t lane) const;
  uint64_t* log(const Operation& operation, LaneMask lanes, LaneMask flagged = 0);
  /// Logs an operation's results, or a Mark's input.
  void logValues(const Operation& operation, LaneMask lanes);

  Machine& machine_;
  WarpState state_;
  uint32_t block_ = 0;
  uint16_t warp_ = 0;
  uint8_t* shared_ = nullptr;
  std::vector<Group> groups_;
  LaneMask alive_ = 0;
  LaneWords passes_{};
  uint32_t warpPasses_ = 0;
  uint32_t idlePolls_ = 0;  ///< Synchronising reads since the warp last changed memory.
};

}  // namespace warpwalk::cpu

#pragma once

#include <functional>
#include <random>

#include "cpu/collectives.hpp"
#include "cpu/warp_state.hpp"
#include "trace/collective/partial_barriers.hpp"
#include "trace/events.hpp"
#include "trace/memory.hpp"
#include "trace/shuffle.hpp"

namespace warpwalk::cpu {

class PrivateMemory;
class TapeRecorder;
class UndoLog;
class WarpRunner;

/// What all the warps of a launch share.
struct Machine {
  const Launch& launch;
  const Code& code;
  const MemoryMap& map;
  MemoryImage& memory;
  uint32_t passLimit;  ///< A thread that makes more loop passes than this goes before `judge`.
  bool lockstep;       ///< Whether warps take turns after every access, or only after synchronising ones.
  /// Set only in a random schedule, where turns have any length and the lanes of a warp drift apart.
  std::mt19937_64* random;
  EventLog batch;                ///< The events that have not yet gone to the sink.
  uint64_t passes = 0;           ///< The loop passes of all warps together.
  uint64_t operations = 0;       ///< The operations of all warps together.
  uint64_t clock = 0;            ///< The latest value of `%clock` and the other timers.
  bool stalled = false;          ///< Set when a thread has used up its passes or its stack, which ends the run.
  uint32_t multiprocessors = 1;  ///< How many SMs `%smid` and `%nsmid` tell of.
  UndoLog* undoLog = nullptr;    ///< If not null, it is told of each write to a buffer.
  PrivateMemory* privateMemory = nullptr;  ///< If not null, writes go there, and the buffers stay as they are.
  TapeRecorder* recorder = nullptr;        ///< If not null, it is shown each operation.
  /// Gets the running lanes of a warp with their next operation, and those of them that are over `passLimit`. Returns
  /// the lanes that must stop.
  std::function<LaneMask(WarpRunner& warp, uint32_t pc, LaneMask running, LaneMask exhausted)> judge;

  /// Decides whether a warp's turn ends after an access. In a random schedule, one access in four ends it.
  [[nodiscard]] bool endsTurn() const { return lockstep && (random == nullptr || (*random)() % 4 == 0); }
};

/// Runs one warp. When its lanes diverge they form groups, each with its own program counter. The group with the lowest
/// program counter runs first, so that the groups reconverge. A group that waits or spins lets the others go on.
class WarpRunner {
 public:
  explicit WarpRunner(Machine& machine) : machine_(machine), state_(machine.code, machine.launch) {}

  /// Makes this runner the given warp of the given block, at the start of the kernel.
  void start(uint32_t block, uint32_t warp, uint8_t* sharedMemory);
  /// Runs until the warp ends, waits at a barrier, or should yield to other warps. Returns whether it made progress.
  bool takeTurn();

  /// Returns the lanes that have not exited.
  [[nodiscard]] LaneMask alive() const { return alive_; }
  /// Whether every lane that has not exited waits at a barrier.
  [[nodiscard]] bool allAtBarrier() const;
  /// Returns the number of the barrier at which the warp waits, or kNone if its groups wait at different numbers.
  [[nodiscard]] uint32_t barrierNumber() const;
  /// Returns how many of the waiting lanes bring a true predicate to a `bar.red`.
  [[nodiscard]] uint32_t barrierVotes() const;
  /// Lets the warp pass its barrier. Of the block's `voters` threads, `votes` brought a true predicate.
  void leaveBarrier(uint32_t votes, uint32_t voters);
  /// Returns the barrier at which the block's thread 0 waits, or null if this warp has no such thread.
  [[nodiscard]] const Site* barrierOfThreadZero() const;

  struct PartialArrival {
    PartialBarrierInputs inputs;
    bool waits = false;
  };

  /// Returns the warp's arrival, once, if every lane that has not exited is at the same partial barrier.
  std::optional<PartialArrival> arriveAtPartialBarrier();
  /// Lets the lanes go on whose barrier object has completed the phase that they wait for. Returns whether there were
  /// any.
  bool leaveCompletePhases();

  /// Logs the barriers and collectives at which lanes wait. It is called when the run is stopped.
  void logWaiting();

  /// Where some lanes of the warp are.
  struct Position {
    uint32_t pc = 0;
    LaneMask lanes = 0;
    bool blocked = false;  ///< Whether they wait at a barrier or in a warp function.
  };
  /// Returns the positions of all the lanes that have not exited, except those that are running.
  [[nodiscard]] std::vector<Position> positions() const;
  [[nodiscard]] uint32_t passesOf(uint32_t lane) const { return lanePasses_[lane]; }
  /// The loop passes of all the warp's groups together.
  [[nodiscard]] uint32_t passes() const { return warpPasses_; }
  [[nodiscard]] const uint8_t* sharedMemory() const { return shared_; }
  WarpState& state() { return state_; }

 private:
  /// The order is the priority: the group with the lowest status runs next, unless it is blocked.
  enum class Status : uint8_t { Ready, Spinning, AtCollective, AtBarrier, AtPartialBarrier, AtPhase };

  /// Whether the warp runs another group after this one, or yields to the other warps.
  enum class Turn : uint8_t { Continues, Ends };

  /// Lanes that execute together.
  struct Group {
    uint32_t pc;  ///< An index into Code::operations.
    LaneMask lanes;
    uint32_t callDepth =
        0;  ///< Counts recursive calls. The deepest group runs first, and only equally deep ones merge.
    Status status = Status::Ready;

    [[nodiscard]] bool isBlocked() const { return status != Status::Ready && status != Status::Spinning; }
  };

  /// The array that one lane's access goes to. It also serves every other lane whose address is inside that array and
  /// a whole number of accesses away.
  struct Target {
    uint64_t address = 0;          ///< The address of that one lane.
    uint8_t* storage = nullptr;    ///< The array's first byte on the host, or null if the access is invalid.
    uint64_t pointerToOffset = 0;  ///< Added to a lane's address register, this gives the lane's offset in the array.
    uint64_t lastOffset = 0;       ///< The highest offset at which the access fits.
  };

  /// Where each lane of one access goes.
  struct ResolvedAccess {
    std::array<uint64_t, kWarpSize> addresses;
    LanePointers pointers;      ///< Not set for the invalid lanes.
    LaneMask invalidLanes = 0;  ///< These are logged, but do not touch memory.
    LaneMask privateLanes = 0;  ///< These stay in the thread's own memory, and are not logged.
  };

  // warp_runner.cpp: control flow and logging.

  /// Puts a group back among the waiting ones. It merges with a group in the same state, which is how lanes reconverge.
  void park(Group group);
  /// Removes and returns the group that should run next. Returns nothing if no group can run.
  std::optional<Group> takeNextGroup();
  /// The interpreter's main loop. Runs a group until it diverges, blocks, yields, exits or catches up with another.
  Turn runGroup(Group group);
  /// In a random schedule, now and then picks some of these lanes to fall behind the others. Usually returns none.
  [[nodiscard]] LaneMask pickStragglers(LaneMask lanes) const;
  /// Counts one loop pass for these lanes. Returns false, and stalls the run, if one of them must stop.
  bool countPass(const Operation& operation, LaneMask lanes, const LaneWords& active);
  /// Reads a special register that depends on the machine, such as `%smid` or `%clock`.
  void readMachineRegister(const Operation& operation, LaneMask lanes);
  /// Adds an event at the operation's site, and returns its words for the caller to fill in.
  uint64_t* log(const Operation& operation, LaneMask lanes, LaneMask flagged = 0);
  /// Adds an event with the operation's results, and with the inputs of a collective or a Mark.
  void logValues(const Operation& operation, LaneMask lanes);

  // warp_accesses.cpp: loads, stores and atomics.

  /// Carries out and logs a load, a store or an atomic.
  void access(const Operation& operation, LaneMask lanes, const LaneWords& active);
  /// The fast path for the usual load or store, in which each lane moves one word and all stay in one array. For any
  /// other access it does nothing and returns false.
  template <class Word>
  bool tryMoveWords(const Operation& operation, LaneMask lanes, const LaneWords& active);
  /// Returns the private memory that an access to this address goes through, or null if it goes straight to its array.
  [[nodiscard]] PrivateMemory* privateMemoryFor(const Operation& operation, uint64_t address) const;
  Target targetOf(const Operation& operation, uint32_t lane);
  /// Resolves the first of these lanes and all that go to the same array, which nearly always is all of them. Returns
  /// the lanes that it resolved.
  LaneMask resolveInOneArray(const Operation& operation, LaneMask lanes, ResolvedAccess& resolved);
  /// Carries out one lane's atomic on `cell`, which is null if the access is invalid, and fills in the lane's `words`.
  void applyAtomic(const Operation& operation, uint32_t lane, uint8_t* cell, uint64_t* words);

  // warp_synchronisation.cpp: collectives and barriers.

  /// Returns the status of a group that has come to an Op::Barrier.
  [[nodiscard]] Status statusAt(const Operation& barrier) const;
  [[nodiscard]] PartialBarrierInputs partialInputsOf(const Operation& barrier, uint32_t lane) const;
  /// Whether the phase that a lane waits for is complete.
  [[nodiscard]] bool isPhaseOver(const Operation& wait, uint32_t lane) const;

  /// Completes the collectives whose members have all arrived. Returns whether there were any.
  bool completeCollectives();
  /// Computes the results of those lanes of a waiting group whose members have all arrived, and returns those lanes.
  LaneMask evaluateArrivedLanes(const Group& group, std::array<CollectiveResult, kWarpSize>& results) const;
  /// Returns the member mask that a lane passed to a collective. For `activemask`, which takes none, returns `group`.
  [[nodiscard]] LaneMask memberMaskOf(const Operation& collective, uint32_t lane, LaneMask group) const;
  /// Returns the inputs of a collective that a lane logs.
  [[nodiscard]] CollectiveInputs loggedInputsOf(const Operation& collective, uint32_t lane) const;

  Machine& machine_;
  WarpState state_;
  uint32_t block_ = 0;
  uint16_t warp_ = 0;
  uint8_t* shared_ = nullptr;  ///< The block's shared memory.
  std::vector<Group> groups_;  ///< All groups but the one that is running.
  LaneMask alive_ = 0;
  bool hasArrived_ = false;  ///< Whether the partial barrier at which the warp waits has counted it.
  LaneWords lanePasses_{};   ///< How many loop passes each lane has made.
  uint32_t warpPasses_ = 0;  ///< How many loop passes all groups have made together.
  uint32_t idlePolls_ = 0;   ///< Counts polls since the warp last changed memory, to detect spinning.
};

}  // namespace warpwalk::cpu

#pragma once

#include <array>
#include <vector>

#include "trace/mnemonic.hpp"
#include "trace/program.hpp"

namespace warpwalk::cpu {

using LaneWords = std::array<uint32_t, kWarpSize>;

/// One register of all 32 lanes. The halves are apart so that 32-bit work fills whole vectors, and so that any register
/// can be read at any narrower width.
struct alignas(64) Row {
  LaneWords low;
  LaneWords high;
};

struct Operation;

/// `active` is all ones for the lanes to write, and zero for the others.
using Handler = void (*)(const Operation& operation, Row* rows, const LaneWords& active);

enum class AtomicKind : uint8_t { Add, And, Or, Xor, CompareAndSwap, Exchange, Increment, Decrement, Min, Max };

enum class CollectiveKind : uint8_t {
  Sync,
  ActiveMask,
  ShuffleUp,  ///< These four are in the order of ShuffleMode.
  ShuffleDown,
  ShuffleButterfly,
  ShuffleIndex,
  VoteAll,
  VoteAny,
  VoteUniform,
  Ballot,
  MatchAny,
  MatchAll,
  Reduce,
  Count,  ///< `bar.red.popc`
};

/// An instruction, or a part of one, decoded for the interpreter.
struct Operation {
  Handler handler = nullptr;
  Op op = Op::Compute;
  uint8_t resultCount = 0;
  uint8_t inputCount = 0;
  bool endsInstruction = true;
  std::array<uint32_t, 4> results{};  ///< Rows.
  std::array<uint32_t, 5> inputs{};
  int rounding = 0;  ///< A mode from <cfenv>, where 0 rounds to nearest.
  PtxType type;
  AtomicKind atomic = AtomicKind::Add;
  CollectiveKind collective = CollectiveKind::Sync;
  int64_t offset = 0;
  uint32_t target = kNone;
  uint32_t site = kNone;
  uint32_t instruction = 0;
};

/// A Program decoded once for all its warps.
struct Code {
  /// Replay also needs the instructions that only describe the source.
  enum class Use : uint8_t { Run, Replay };

  /// Throws an Error with the source line of the first instruction that the interpreter does not know.
  Code(const Program& program, Use use);

  std::vector<Operation> operations;
  uint32_t rowCount = 0;
  std::vector<uint32_t> rowOfRegister;
  std::vector<std::pair<uint32_t, uint64_t>> constantRows;
  std::vector<std::pair<uint32_t, Builtin>> builtinRows;
  std::vector<uint32_t> zeroedRows;  ///< Those that a thread might read before it writes them.
};

/// Runs a Compute operation under its rounding mode.
void compute(const Operation& operation, Row* rows, const LaneWords& active);

}  // namespace warpwalk::cpu

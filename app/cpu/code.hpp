#pragma once

#include <array>
#include <span>
#include <vector>

#include "cpu/matrix_operation.hpp"
#include "trace/mnemonic.hpp"
#include "trace/program.hpp"

namespace warpwalk::cpu {

/// One 32-bit word for each lane of a warp.
using LaneWords = std::array<uint32_t, kWarpSize>;

/// A row of a warp's register file: one value of up to 64 bits for each of the 32 lanes. The low and high words are
/// stored apart, so that 32-bit work fills whole vectors and any register can be read at any narrower width.
struct alignas(64) Row {
  LaneWords low;
  LaneWords high;
};

struct Operation;

/// Carries out one Compute operation for a whole warp. `active` is the active mask with a word for each lane: all ones
/// for the lanes to write, and zero for the others.
using Handler = void (*)(const Operation& operation, Row* rows, const LaneWords& active);

enum class AtomicKind : uint8_t {
  Add,
  And,
  Or,
  Xor,
  CompareAndSwap,
  Exchange,
  Increment,
  Decrement,
  Min,
  Max,
  Arrive,  ///< An arrival at a barrier object.
};

/// What a warp-level primitive or a barrier computes from the values of its threads.
enum class CollectiveKind : uint8_t {
  Sync,
  ActiveMask,
  ShuffleUp,
  ShuffleDown,
  ShuffleButterfly,
  ShuffleIndex,
  VoteAll,
  VoteAny,
  VoteUniform,
  Ballot,
  MatchAny,
  MatchAll,
  Reduce,  ///< `redux.sync`
  Count,   ///< `bar.red.popc`
  Matrix,  ///< Its only input is the member mask. Its other operands are in a MatrixOperation.
};

/// The modifiers `.rn`, `.rz`, `.rm` and `.rp`.
enum class Rounding : uint8_t { Nearest, TowardsZero, Down, Up };

/// An instruction, or a part of one, decoded for the interpreter. Its operands are indices of rows.
struct Operation {
  Handler handler = nullptr;  ///< Only a Compute operation has a handler.
  Op op = Op::Compute;
  uint8_t resultCount = 0;
  uint8_t inputCount = 0;
  bool endsInstruction = true;  ///< Whether this is the last of its instruction's operations.
  /// Whether a thread could use it to wait for another: it is a synchronising load, or an atomic whose result is used.
  bool polls = false;
  std::array<uint32_t, 4> results{};
  std::array<uint32_t, 5> inputs{};
  Rounding rounding = Rounding::Nearest;
  PtxType type;
  AtomicKind atomic = AtomicKind::Add;  ///< The operator of an atomic or of a `redux.sync`.
  CollectiveKind collective = CollectiveKind::Sync;
  int64_t offset = 0;        ///< The bytes that an access adds to its address register.
  uint32_t target = kNone;   ///< An index into Code::operations for a jump, or into Code::matrices.
  uint32_t site = kNone;     ///< The instruction's site, which only its last operation carries.
  uint32_t instruction = 0;  ///< An index into Program::instructions.
};

/// A Program decoded once for all its warps. Every operand has a row, even a constant or a special register.
struct Code {
  /// Replay also needs the instructions that only describe the source. A run leaves them out.
  enum class Use : uint8_t { Run, Replay };

  struct ConstantRow {
    uint32_t row = 0;
    uint64_t bits = 0;
  };

  struct BuiltinRow {
    uint32_t row = 0;
    Builtin builtin = Builtin::ThreadX;
  };

  /// Throws an Error with the source line of the first instruction that the interpreter does not know.
  Code(const Program& program, Use use);

  /// Returns the rows of all of an operation's results.
  [[nodiscard]] std::span<const uint32_t> resultsOf(const Operation& operation) const {
    if (operation.collective == CollectiveKind::Matrix) return matrices[operation.target].results;
    return std::span(operation.results).first(operation.resultCount);
  }

  std::vector<Operation> operations;
  bool polls = false;  ///< Whether any operation does.
  std::vector<MatrixOperation> matrices;
  uint32_t rowCount = 0;
  std::vector<uint32_t> rowOfRegister;  ///< Short-lived registers share rows.
  std::vector<ConstantRow> constantRows;
  std::vector<BuiltinRow> builtinRows;
  std::vector<uint32_t> zeroedRows;  ///< The rows that a thread might read before it writes them.
};

/// Runs a Compute operation.
inline void compute(const Operation& operation, Row* rows, const LaneWords& active) {
  operation.handler(operation, rows, active);
}

}  // namespace warpwalk::cpu

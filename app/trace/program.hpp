#pragma once

#include <string>
#include <vector>

#include "trace/array.hpp"
#include "trace/events.hpp"

// A kernel as both devices run it: PTX instructions with every call inlined and every loop laid out in one piece.
// Recordings store it, so the enumerations here only ever grow at their ends.
namespace warpwalk {

/// NVRTC leaves a function's `__shared__` arrays out of the debug information. The compile step therefore declares an
/// unused pointer to each, named with this prefix, which adds no code and tells the ptx step the array's type.
inline constexpr std::string_view kSharedTypeWitness = "warpwalk_type_of_";

struct SourceLine {
  uint32_t file = 0;  ///< Index into Program::files.
  uint32_t line = 0;  ///< From 1; 0 when unknown.

  auto operator<=>(const SourceLine&) const = default;
};

/// The special registers that follow from the launch alone.
enum class Builtin : uint8_t {
  ThreadX,
  ThreadY,
  ThreadZ,
  BlockDimX,
  BlockDimY,
  BlockDimZ,
  BlockX,
  BlockY,
  BlockZ,
  GridDimX,
  GridDimY,
  GridDimZ,
  Lane,
  LanesEqual,
  LanesBelow,
  LanesUpTo,
  LanesAbove,
  LanesFrom,
  DynamicSharedBytes,
};
inline constexpr uint32_t kBuiltinCount = static_cast<uint32_t>(Builtin::DynamicSharedBytes) + 1;

std::string_view ptxNameOf(Builtin builtin);
std::string_view sourceNameOf(Builtin builtin);

struct Operand {
  enum class Kind : uint8_t { Register, Integer, Float32, Float64, Builtin };

  Kind kind = Kind::Integer;
  uint64_t value = 0;  ///< The register's index, the constant's bits, or a Builtin.

  static Operand ofRegister(uint32_t index) { return {Kind::Register, index}; }
  static Operand ofInteger(uint64_t bits) { return {Kind::Integer, bits}; }
  [[nodiscard]] bool isRegister() const { return kind == Kind::Register; }
  [[nodiscard]] uint32_t index() const { return static_cast<uint32_t>(value); }
};

enum class Op : uint8_t {
  Compute,        ///< results = mnemonic(inputs). With a site, the results are logged.
  ReadMachine,    ///< results[0] = the special register named by `mnemonic`, such as a clock.
  Load,           ///< results = memory[inputs[0] + offset], checked and logged.
  Store,          ///< memory[inputs[0] + offset] = inputs[1...]
  Atomic,         ///< results[0] = mnemonic(memory[inputs[0] + offset], inputs[1...])
  LoadFrame,      ///< As Load, at an offset into the thread's own storage that is known to be good.
  StoreFrame,     ///< As Store, likewise.
  LoadParameter,  ///< As Load, at a constant offset into the kernel's arguments.
  Jump,           ///< Go to `target`, if there is no inputs[0] or it is true.
  Barrier,        ///< Wait for the block. inputs: the barrier's number, then the predicate of a `bar.red`.
  Collective,     ///< Wait for the lanes named by the last input, then exchange values.
  Fence,
  Pass,      ///< The end of one pass of a loop, where an endless one is stopped.
  Mark,      ///< Log the site, with inputs[0] if there is one.
  Exit,      ///< The thread ends.
  Bind,      ///< For replay only: the variable `target` now has the value inputs[0].
  Describe,  ///< For replay only: inputs[0] came from the library function `mnemonic`, called with the other inputs.
};

struct Instruction {
  Op op = Op::Compute;
  std::string mnemonic;
  std::vector<uint32_t> results;  ///< Registers.
  std::vector<Operand> inputs;
  int64_t offset = 0;
  uint32_t target = kNone;
  uint32_t site = kNone;
  SourceLine line;
  bool library = false;
  /// An assignment that completes the statement of the site before it, as in `acc += in[i]`.
  bool completesSite = false;
};

enum class SiteKind : uint8_t {
  Load,        ///< Each lane logs the address, then the bytes read.
  Store,       ///< The address, then the bytes written.
  Atomic,      ///< The address, the old value, the operand, the new value.
  Barrier,     ///< The result, for a `bar.red`.
  Collective,  ///< Its CollectiveInputs, then the results.
  Fence,
  Branch,
  Statement,  ///< A statement that only assigns variables.
  Opaque,     ///< Results that replay cannot compute again.
  Call,       ///< A recursive call. All others are inlined.
  Return,
  PrintArgument,
  Print,    ///< `text` is the format.
  Trap,     ///< A failed assertion, with its condition as `text`, or `__trap()`.
  Stalled,  ///< The thread used up its passes or its stack.
  Exit,
  Unsupported,  ///< `text` says what. No recording has such an event, since the run then fails.
  Count,        ///< Not a kind: the number of kinds. A new kind goes just before it.
};

/// As the `text` of a PrintArgument: it is one letter of the string that the next one points to.
inline constexpr std::string_view kPrintedLetter = "letter";

/// A place where a warp logs an event. Sites are numbered in program order.
struct Site {
  SiteKind kind = SiteKind::Statement;
  SourceLine line;             ///< In the user's code, even when the instruction is in a toolkit header.
  bool library = false;        ///< The instruction is in a toolkit header.
  uint32_t columns = 0;        ///< 64-bit words that each lane logs.
  uint32_t bytes = 0;          ///< The size of an access.
  Scalar type = Scalar::U8;    ///< Of each of its values, as the instruction has it.
  bool synchronising = false;  ///< An atomic, volatile, relaxed, acquire or release access.
  bool onlyVolatile = false;   ///< One of those that is not atomic.
  bool releases = false;       ///< One of those that needs no fence before it.
  bool trueWhenTaken = false;  ///< Whether a branch jumps when its condition in the source holds.
  bool testsLoop = false;      ///< A branch on which the loop ends when its condition fails.
  uint32_t action = 0;         ///< The first of the sites that make one step together, such as a statement's loads.
  uint32_t loop = kNone;
  uint32_t scope = kNone;
  std::string text;
  std::string function;  ///< Of an assertion, as its message names it.

  [[nodiscard]] bool isAccess() const {
    return kind == SiteKind::Load || kind == SiteKind::Store || kind == SiteKind::Atomic;
  }
  [[nodiscard]] bool isShuffle() const { return kind == SiteKind::Collective && text.starts_with("shfl"); }
  [[nodiscard]] bool isSyncWarp() const { return kind == SiteKind::Collective && text.starts_with("bar"); }
  [[nodiscard]] bool endsThread() const {
    return kind == SiteKind::Trap || kind == SiteKind::Stalled || kind == SiteKind::Exit ||
           kind == SiteKind::Unsupported;
  }
  /// Only for a site that is an access.
  [[nodiscard]] AccessKind accessKind() const {
    if (kind == SiteKind::Load) return AccessKind::Read;
    return kind == SiteKind::Store ? AccessKind::Write : AccessKind::Atomic;
  }
  /// The column of an access that has what memory holds after it.
  [[nodiscard]] uint32_t resultColumn() const { return kind == SiteKind::Atomic ? kAtomicResultColumn : kValueColumn; }
};

/// "reads", "writes" or "atomically changes", for an access.
std::string_view verbOf(const Site& site);
/// One word, such as "read", "write", "atomic" or "barrier".
const char* actionOf(const Site& site);

struct Loop {
  uint32_t parent = kNone;
  uint32_t firstSite = 0;
  bool library = false;
};

/// A variable of the user's code.
struct Variable {
  std::string name;
  ElementType element;
  uint32_t length = 0;  ///< 0 unless it is an array.
  uint32_t scope = kNone;
  SourceLine line;
  bool argument = false;         ///< A parameter of the kernel itself.
  uint32_t frameOffset = kNone;  ///< Where it is in the thread's storage, if it is not in registers.

  [[nodiscard]] Array asArray() const;
};

/// One scalar or pointer among the kernel's arguments. A struct passed by value gives one for each member.
struct Parameter {
  std::string name;
  uint32_t offset = 0;
  Scalar type = Scalar::I32;
  ElementType pointee;
  bool pointsToConst = false;
};

struct Program {
  std::string name;    ///< As in the source.
  std::string symbol;  ///< As in the PTX.
  SourceLine line;
  std::vector<std::string> files;
  std::vector<Parameter> parameters;
  uint32_t parameterBytes = 0;
  uint32_t maxThreads = 0;  ///< From `__launch_bounds__`; 0 without.

  std::vector<uint8_t> registerBytes;  ///< 1 for a predicate, else 2, 4 or 8.
  std::vector<Instruction> instructions;
  std::vector<Site> sites;
  std::vector<Loop> loops;
  std::vector<uint32_t> scopeParents;
  std::vector<Variable> variables;

  std::vector<Array> sharedArrays;
  uint32_t staticSharedBytes = 0;
  std::vector<Array> localArrays;
  uint32_t localBytes = 0;

  /// "sum.cu:7"
  [[nodiscard]] std::string placeOf(SourceLine place) const;
  /// Throws an ErrorAtLine which says that warpwalk does not support `feature`, as used at that place.
  [[noreturn]] void failUnsupported(SourceLine place, std::string_view feature) const;
  /// "line 7", or "line 7 of sum.h" for a reader who is in another file.
  [[nodiscard]] std::string lineName(SourceLine place, SourceLine reader) const;
  /// With `byUser`, leaves out what only the toolkit's code reads.
  [[nodiscard]] bool uses(Builtin builtin, bool byUser = false) const;
  /// Whether an instruction has a constant address in the same array as this one.
  [[nodiscard]] bool mentions(uint64_t address) const;
  /// Whether the site is in this loop, or in one inside it. kNone holds every site.
  [[nodiscard]] bool loopHolds(uint32_t loop, uint32_t site) const {
    uint32_t around = sites[site].loop;
    while (around != kNone && around != loop) around = loops[around].parent;
    return around == loop;
  }
  /// Whether what `outer` declares can be seen from `inner`.
  [[nodiscard]] bool scopeContains(uint32_t outer, uint32_t inner) const;
};

}  // namespace warpwalk

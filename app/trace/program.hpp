#pragma once

#include <map>
#include <string>
#include <vector>

#include "trace/array.hpp"
#include "trace/collective/cooperation.hpp"
#include "trace/events.hpp"
#include "trace/shuffle.hpp"

// A kernel as both devices run it: PTX instructions with every call inlined and every loop laid out in one piece.
// Recordings store it, so the enumerations here only ever grow at their ends.
namespace warpwalk {

/// NVRTC leaves a function's `__shared__` arrays out of the debug information. The compile step therefore declares an
/// unused pointer to each, named with this prefix, which adds no code and tells the ptx step the array's type.
inline constexpr std::string_view kSharedTypeWitness = "warpwalk_type_of_";

struct SourceLine {
  uint32_t file = 0;  ///< An index into Program::files.
  uint32_t line = 0;  ///< From 1, or 0 if it is unknown, as in a library's kernel.

  auto operator<=>(const SourceLine&) const = default;
};

/// The special registers whose values follow from the launch alone. The y and z of each vector follow its x.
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
  GridWorkspace,  ///< An address that the driver gives only to a cooperative launch. Nothing is stored there.
};
inline constexpr uint32_t kBuiltinCount = static_cast<uint32_t>(Builtin::GridWorkspace) + 1;

/// Returns a name such as "%tid.x".
std::string_view ptxNameOf(Builtin builtin);
/// Returns a name such as "threadIdx.x".
std::string_view sourceNameOf(Builtin builtin);

/// An input of an instruction.
struct Operand {
  enum class Kind : uint8_t { Register, Integer, Float32, Float64, Builtin };

  Kind kind = Kind::Integer;
  uint64_t value = 0;  ///< The register's index, the constant's bits, or a Builtin.

  static Operand ofRegister(uint32_t index) { return {Kind::Register, index}; }
  static Operand ofInteger(uint64_t bits) { return {Kind::Integer, bits}; }
  [[nodiscard]] bool isRegister() const { return kind == Kind::Register; }
  /// Only for an operand that is a register.
  [[nodiscard]] uint32_t index() const { return static_cast<uint32_t>(value); }
};

/// What an instruction does, in terms of the members of Instruction.
enum class Op : uint8_t {
  Compute,              ///< results = mnemonic(inputs). With a site, the results are logged.
  ReadSpecialRegister,  ///< results[0] = the special register named by `mnemonic`, such as a clock.
  Load,                 ///< results = memory[inputs[0] + offset], checked and logged.
  Store,                ///< memory[inputs[0] + offset] = inputs[1...]
  Atomic,               ///< results[0] = mnemonic(memory[inputs[0] + offset], inputs[1...])
  LoadFrame,            ///< As Load, at an offset into the thread's own storage that is known to be valid.
  StoreFrame,           ///< As Store, at such an offset.
  LoadParameter,        ///< As Load, at a constant offset into the kernel's arguments.
  Jump,                 ///< Go to `target`, if there is no inputs[0] or it is true.
  Barrier,              ///< Wait for others, as the site says. inputs: as in PTX, or for a PhaseWait as it says.
  Collective,           ///< Wait for the lanes named by the last input, then exchange values.
  Fence,                ///< Order the thread's memory accesses, as `__threadfence()` does.
  LoopBackEdge,         ///< The end of one iteration of a loop. An endless loop is stopped here.
  Mark,                 ///< Log the site, with inputs[0] if there is one.
  Exit,                 ///< The thread ends.
  Bind,                 ///< For replay only: the variable `target` now has the value inputs[0].
  Describe,  ///< For replay only: inputs[0] came from the library function `mnemonic`, called with the other inputs.
};

struct Instruction {
  Op op = Op::Compute;
  std::string mnemonic;           ///< The PTX name with its modifiers and types, such as "add.s32".
  std::vector<uint32_t> results;  ///< The registers that it writes.
  std::vector<Operand> inputs;
  int64_t offset = 0;       ///< The constant that an access adds to its address.
  uint32_t target = kNone;  ///< The index of the instruction for a Jump, or of the variable for a Bind.
  uint32_t site = kNone;    ///< The site that it logs an event for, or kNone.
  SourceLine line;
  bool library = false;  ///< The instruction comes from a toolkit header.
  /// It is an assignment that completes the statement of the site before it, as in `acc += in[i]`.
  bool completesSite = false;

  // Only estimates of time need these two, so recordings do not store them.
  bool added = false;     ///< It is warpwalk's own arithmetic, for which the PTX has no instruction.
  bool readOnly = false;  ///< It loads from memory that the compiler knows the kernel never writes.
};

/// What happens at a site. The comments say which words each lane logs, and what Site::text holds.
enum class SiteKind : uint8_t {
  Load,        ///< Logs the address, then the bytes read.
  Store,       ///< Logs the address, then the bytes written.
  Atomic,      ///< Logs the address, the old value, the operand and the new value. `text` is the operation, as "add".
  Barrier,     ///< Logs the result, if it is a `bar.red`.
  Collective,  ///< A warp function. Logs its CollectiveInputs, then the results. `text` is the mnemonic.
  Fence,       ///< `text` is the mnemonic.
  Branch,      ///< A conditional jump. Event::flagged has the lanes that take it.
  Statement,   ///< A statement that only assigns variables.
  Opaque,      ///< Logs results that replay cannot compute again.
  Call,        ///< A recursive call. All others are inlined.
  Return,      ///< The return from a recursive call.
  PrintArgument,  ///< Logs one argument of the next Print.
  Print,          ///< A call of printf. `text` is the format.
  Trap,           ///< A failed assertion, with its condition as `text`, or `__trap()`.
  Stalled,        ///< The thread used up its loop iterations or, if there is a `text`, its stack.
  Exit,
  Unsupported,     ///< `text` says what. No recording has such an event, since the run then fails.
  PartialBarrier,  ///< A barrier with a count of threads. Logs its PartialBarrierInputs, then the result of a
                   ///< `bar.red`.
  PhaseWait,  ///< Waits while the barrier object at inputs[0] has the parity inputs[1]. A load of the object follows.
  CopyGroup,  ///< Commits asynchronous copies, or waits for them.
  Count,      ///< Not a kind: the number of kinds. A new kind goes just before it.
};

/// The `text` of a PrintArgument that logs one letter of a string. The argument that points to the string comes next.
inline constexpr std::string_view kPrintedLetter = "letter";

/// The `text` of the Trap that ends a call through a pointer which matches no function.
inline constexpr std::string_view kCallsAFunction = "the function pointer points to a function";

/// The accesses of a matrix instruction have its mnemonic as their `text`. One that only fetches further bytes of the
/// words that the access before it touched has this `text` instead, because the hardware makes one request for both.
inline constexpr std::string_view kRestOfMatrixRequest = "rest of the matrix request";

/// The threads for which a fence orders memory accesses, or for which an access is atomic.
enum class MemoryScope : uint8_t {
  Block,   ///< `__threadfence_block()`
  Device,  ///< `__threadfence()`
  System,  ///< `__threadfence_system()`
};

/// The warp function that a SiteKind::Collective calls.
enum class WarpOperation : uint8_t {
  None,  ///< The site is not a collective.
  SyncWarp,
  Shuffle,
  Vote,
  Match,
  Reduce,
  ActiveMask,
  Matrix,  ///< An instruction of the tensor cores, as trace/collective/matrix.hpp describes them.
};

/// What a site does, in more detail than its SiteKind says. Recordings hold these facts only in Site::text.
struct SiteOperation {
  WarpOperation warp = WarpOperation::None;
  ShuffleMode shuffleMode = ShuffleMode::Index;  ///< Only for WarpOperation::Shuffle.
  MemoryScope fenceScope = MemoryScope::Device;  ///< Only for SiteKind::Fence.
  bool printsLetter = false;     ///< A SiteKind::PrintArgument logs a letter of a string, and not an argument.
  bool overflowsStack = false;   ///< A SiteKind::Stalled is in a recursion that is too deep, and not in a loop.
  bool callsNoFunction = false;  ///< A SiteKind::Trap is a call through a bad pointer, and not an assertion.

  SyncRole role = SyncRole::None;
  uint32_t groupsLeft = 0;        ///< Only for SyncRole::WaitForGroups.
  bool movesMatrix = false;       ///< A load or a store is a part of a matrix instruction.
  bool continuesRequest = false;  ///< Such an access costs nothing of its own. See kRestOfMatrixRequest.

  /// Works the facts out from a site's kind and text.
  static SiteOperation decode(SiteKind kind, std::string_view text);
};

/// A place in the code where a warp logs an Event. Sites are numbered in program order.
struct Site {
  SiteKind kind = SiteKind::Statement;
  SourceLine line;             ///< The line in the user's code, even when the instruction is in a toolkit header.
  bool library = false;        ///< The instruction is in a toolkit header.
  uint32_t columns = 0;        ///< How many 64-bit words each lane logs.
  uint32_t bytes = 0;          ///< The size of an access.
  Scalar type = Scalar::U8;    ///< The type of each value of an access, as the instruction has it.
  bool synchronising = false;  ///< It is an atomic, volatile, relaxed, acquire or release access.
  bool onlyVolatile = false;   ///< It is a synchronising access that is volatile, but not atomic.
  bool releases = false;       ///< It is an access with release semantics, which needs no fence before it.
  bool acquires = false;       ///< It is an access with acquire semantics, which needs no fence after it.
  /// For a synchronising access, the threads for which it is atomic. `atomicAdd_block` has MemoryScope::Block.
  MemoryScope atomicScope = MemoryScope::Device;
  bool trueWhenTaken = false;  ///< It is a branch that jumps when its condition in the source holds.
  bool testsLoop = false;      ///< It is a branch that ends its loop when its condition fails.
  uint32_t action = 0;         ///< The first of the sites that make one step together, such as a statement's loads.
  uint32_t loop = kNone;       ///< The innermost loop around it, as an index into Program::loops.
  uint32_t scope = kNone;      ///< The innermost lexical scope around it, as an index into Program::scopeParents.
  std::string text;            ///< SiteKind says what this holds. To learn what the site does, use `operation`.
  std::string function;        ///< For an assertion, the function that its message names.
  /// Decoded once, when the site is initialised. Code that sets `text` afterwards must decode it again.
  SiteOperation operation = SiteOperation::decode(kind, text);

  [[nodiscard]] bool isAccess() const {
    return kind == SiteKind::Load || kind == SiteKind::Store || kind == SiteKind::Atomic;
  }
  [[nodiscard]] bool isShuffle() const { return operation.warp == WarpOperation::Shuffle; }
  [[nodiscard]] bool isSyncWarp() const { return operation.warp == WarpOperation::SyncWarp; }
  [[nodiscard]] bool isMatrixCollective() const { return operation.warp == WarpOperation::Matrix; }
  /// Whether what the lanes that meet here did to memory before it is ordered before what they do after it.
  [[nodiscard]] bool ordersWarp() const { return isSyncWarp() || isMatrixCollective(); }
  /// Whether threads wait here for others: at a barrier or in a warp function.
  [[nodiscard]] bool waitsForOthers() const {
    if (kind == SiteKind::PartialBarrier) return operation.role != SyncRole::ArriveOnly;
    return kind == SiteKind::Barrier || kind == SiteKind::Collective || kind == SiteKind::PhaseWait;
  }
  [[nodiscard]] bool isAsyncCopy() const { return operation.role == SyncRole::Copy; }
  [[nodiscard]] bool endsThread() const {
    return kind == SiteKind::Trap || kind == SiteKind::Stalled || kind == SiteKind::Exit ||
           kind == SiteKind::Unsupported;
  }
  /// Only for a site that is an access.
  [[nodiscard]] AccessKind accessKind() const {
    if (kind == SiteKind::Load) return AccessKind::Read;
    return kind == SiteKind::Store ? AccessKind::Write : AccessKind::Atomic;
  }
  /// For an access, the column that has the value which memory holds after it.
  [[nodiscard]] uint32_t resultColumn() const { return kind == SiteKind::Atomic ? kAtomicResultColumn : kValueColumn; }
  /// For a branch, the lanes of one of its events in which the condition in the source is false.
  [[nodiscard]] LaneMask lanesThatFail(const Event& event) const {
    return event.lanes & (trueWhenTaken ? ~event.flagged : event.flagged);
  }
};

/// Returns "reads", "writes" or "atomically changes", for a site that is an access.
std::string_view verbOf(const Site& site);
/// Returns one word for what a site does, such as "read", "write", "atomic" or "barrier".
const char* actionOf(const Site& site);

/// A loop in the code. Its sites are consecutive.
struct Loop {
  uint32_t parent = kNone;  ///< The loop around this one, or kNone.
  uint32_t firstSite = 0;
  bool library = false;  ///< The loop is in a toolkit header.
};

/// A variable of the user's code.
struct Variable {
  std::string name;
  ElementType element;
  uint32_t length = 0;     ///< The number of elements of an array. It is 0 for any other variable.
  uint32_t scope = kNone;  ///< The lexical scope that declares it.
  SourceLine line;
  bool argument = false;         ///< It is a parameter of the kernel itself.
  uint32_t frameOffset = kNone;  ///< Its offset in the thread's local memory, or kNone if it is in registers.

  /// Describes the variable as an array in local memory.
  [[nodiscard]] Array asArray() const;
};

/// A variable with no initial value, and a register of it that a thread may read before anything has written it.
struct UnsetVariable {
  uint32_t index = kNone;  ///< The register, or kNone if the compiler has folded the undefined value away.
  uint32_t site = kNone;   ///< Where there is no register, a site that only a thread which reads the variable gets to.
  std::string variable;
  SourceLine declared;
  /// The register only carries the variable to where paths meet, and one move reads it there. Each path that has a
  /// value writes it anew, so its value is spent after that move.
  bool onlyJoinsPaths = false;
};

/// One scalar or pointer among the kernel's arguments. A struct passed by value gives one for each member.
struct Parameter {
  std::string name;
  uint32_t offset = 0;  ///< Where its value is in Launch::arguments.
  Scalar type = Scalar::I32;
  ElementType pointee;  ///< For a pointer, the type that it points to.
  bool pointsToConst = false;
};

/// One `extern __shared__` declaration. All of a kernel's have the same address, and are one of its `sharedArrays`.
struct DynamicSharedName {
  std::string symbol;
  Array array;                      ///< The name and the element type that the declaration gives.
  SourceLine line;                  ///< The line that declares it, if that is known.
  std::vector<uint32_t> registers;  ///< The registers that get the address by this name.
};

/// One kernel, ready to run on either device.
struct Program {
  std::string name;    ///< The kernel's name in the source.
  std::string symbol;  ///< The kernel's mangled name in the PTX.
  SourceLine line;     ///< The line that declares the kernel.
  std::vector<std::string> files;
  std::vector<Parameter> parameters;
  uint32_t parameterBytes = 0;
  uint32_t maxThreads = 0;  ///< The largest block that `__launch_bounds__` allows, or 0 if there is none.

  std::vector<uint8_t> registerBytes;  ///< The size of each register: 1 for a predicate, else 2, 4 or 8.
  std::vector<Instruction> instructions;
  std::vector<Site> sites;
  std::vector<Loop> loops;
  std::vector<uint32_t> scopeParents;  ///< For each lexical scope, the scope around it or kNone.
  std::vector<Variable> variables;

  // Only the checks need these two, so recordings do not store them.
  std::vector<UnsetVariable> unsetVariables;
  std::vector<SourceLine> unsignedLines;  ///< The lines that have an unsigned cast or literal, ascending.

  std::vector<Array> sharedArrays;
  uint32_t staticSharedBytes = 0;
  std::vector<DynamicSharedName> dynamicSharedNames;  ///< Only the checks need them, so recordings do not store them.
  std::vector<Array> localArrays;
  uint32_t localBytes = 0;  ///< The local memory of each thread.

  /// Formats a place as "sum.cu:7".
  [[nodiscard]] std::string placeOf(SourceLine place) const;
  /// Throws an ErrorAtLine which says that warpwalk does not support `feature`, as used at that place.
  [[noreturn]] void failUnsupported(SourceLine place, std::string_view feature) const;
  /// Names a line as "line 7", or as "line 7 of sum.h" if `reader` is in another file.
  [[nodiscard]] std::string lineName(SourceLine place, SourceLine reader) const;
  /// Whether the kernel reads a special register. With `byUser`, reads in toolkit headers do not count.
  [[nodiscard]] bool uses(Builtin builtin, bool byUser = false) const;
  [[nodiscard]] bool has(SiteKind kind) const;
  [[nodiscard]] bool has(SyncRole role) const;
  /// Whether the kernel asks for its grid as a group, and has a `grid.sync()`. The code of that call alone is also in
  /// every kernel that synchronises a group of any kind.
  [[nodiscard]] bool synchronisesGrid() const { return has(SyncRole::ArriveAtGrid) && uses(Builtin::GridWorkspace); }

  /// Returns for each instruction whether a basic block begins with it.
  [[nodiscard]] std::vector<bool> basicBlockStarts() const;
  /// Puts each list of `extra` before the instruction with its index. Jumps to that instruction then go to the list.
  void insertBefore(std::map<uint32_t, std::vector<Instruction>> extra);

  /// Whether any instruction has a constant address that is in the same array as `address`.
  [[nodiscard]] bool mentions(uint64_t address) const;
  /// Whether a site is in this loop, or in a loop inside it. The loop kNone holds every site.
  [[nodiscard]] bool loopHolds(uint32_t loop, uint32_t site) const {
    uint32_t around = sites[site].loop;
    while (around != kNone && around != loop) around = loops[around].parent;
    return around == loop;
  }
  /// Whether what `outer` declares can be seen from `inner`.
  [[nodiscard]] bool scopeContains(uint32_t outer, uint32_t inner) const;
};

}  // namespace warpwalk

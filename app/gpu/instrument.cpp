#include "gpu/instrument.hpp"

#include <fmt/ranges.h>

#include <cstddef>

#include "gpu/matrix_code.hpp"
#include "trace/collective/partial_barriers.hpp"
#include "trace/events.hpp"
#include "trace/mnemonic.hpp"
#include "trace/shuffle.hpp"

namespace warpwalk::gpu {
namespace {

/// An argument or the result of a call into the probe.
struct Passed {
  uint32_t bits;
  std::string value;  ///< A register or a constant. It is empty for the result of a function that has none.
};

/// Where a column of an access is among the lane's values in the log.
constexpr uint32_t offsetOfValue(uint32_t column) { return 8 * (column - kValueColumn); }

/// Writes a Program out as the PTX of one kernel, with a call into probe.cu at each site.
///
/// The Program's registers become %v0, %v1 and so on, and its instructions get the labels $I0, $I1 and so on. These
/// registers are the instrumentation's own:
///
///   %block                   the block's flat index in the real grid
///   %blockx, %gridx, ...     blockIdx and gridDim in the real grid, of which the kernel may run only a range
///   %dynamic                 the size of dynamic shared memory, as the launch gave it
///   %passes, %limit          the loop passes that the thread has made, and how many it may make
///   %workspace, %arrivals    Builtin::GridWorkspace, and how often the thread has come to a grid.sync()
///   %arguments               the address of the real kernel's arguments
///   %frames, %local          the thread's local memory, as a local and as a generic address
///   %mask                    the active mask at the current site
///   %words                   where this lane's words of the current event go in the log; for an access, its values
///   %address, %place, %good  an access's address in the recording, its real address, and whether it is valid
///   %lock                    the lock that a synchronising access holds
///   %turn, %turns, %round    this lane's turn at an atomic, the number of turns, and the current one
///   %word, %wide, %test      temporaries, as is %lane
class Writer {
 public:
  Writer(const Program& program, std::string_view target) : program_(program), target_(target) {}

  std::string write() {
    declareRegisters();
    writePrologue();
    for (index_ = 0; index_ < program_.instructions.size(); ++index_) {
      text_ += fmt::format("$I{}:\n", index_);
      writeInstruction(program_.instructions[index_]);
    }
    return text_ + "}\n";
  }

 private:
  /// Writes one line of PTX, and adds its last semicolon.
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += "  " + fmt::format(format, std::forward<Args>(args)...) + ";\n";
  }

  static std::string nameOf(uint32_t index) { return fmt::format("%v{}", index); }
  [[nodiscard]] uint32_t bitsOf(uint32_t index) const { return 8U * program_.registerBytes[index]; }
  /// A register of one byte is a predicate.
  [[nodiscard]] bool isPredicate(uint32_t index) const { return program_.registerBytes[index] == 1; }

  /// The special registers that describe the launch are replaced, since this kernel is launched differently.
  static std::string nameOfBuiltin(Builtin builtin) {
    switch (builtin) {
      case Builtin::BlockX: return "%blockx";
      case Builtin::BlockY: return "%blocky";
      case Builtin::BlockZ: return "%blockz";
      case Builtin::GridDimX: return "%gridx";
      case Builtin::GridDimY: return "%gridy";
      case Builtin::GridDimZ: return "%gridz";
      case Builtin::DynamicSharedBytes: return "%dynamic";
      case Builtin::GridWorkspace: return "%workspace";
      default: return std::string(ptxNameOf(builtin));
    }
  }

  static std::string nameOf(Operand operand) {
    switch (operand.kind) {
      case Operand::Kind::Register: return nameOf(operand.index());
      case Operand::Kind::Float32: return fmt::format("0f{:08X}", operand.value);
      case Operand::Kind::Float64: return fmt::format("0d{:016X}", operand.value);
      case Operand::Kind::Integer: return fmt::to_string(static_cast<int64_t>(operand.value));
      case Operand::Kind::Builtin: break;
    }
    return nameOfBuiltin(static_cast<Builtin>(operand.value));
  }

  /// The names of registers or operands, without the first `skipped` of them.
  template <class Items>
  static std::vector<std::string> namesOf(const Items& items, size_t skipped = 0) {
    std::vector<std::string> names;
    for (size_t i = skipped; i < items.size(); ++i) names.push_back(nameOf(items[i]));
    return names;
  }

  /// Returns a single name as it is, and several as a vector operand: "{a, b}".
  static std::string vectorOf(const std::vector<std::string>& names) {
    return names.size() == 1 ? names[0] : fmt::format("{{{}}}", fmt::join(names, ", "));
  }

  /// Opens the kernel, and declares its registers. The Program's own start as zero.
  void declareRegisters() {
    text_ = fmt::format(
        "\n.visible .entry {}(.param .align 8 .b8 launch[{}])\n.maxntid 1024, 1, 1\n{}{{\n", kInstrumentedEntry,
        sizeof(EntryParameters),
        // A cooperative launch may have as many threads as the card can hold, so they must all fit here too.
        program_.synchronisesGrid() ? ".minnctapersm 2\n" : "");
    line(".local .align 16 .b8 frames[{}]", std::max(program_.localBytes, 16U));
    line(".reg .pred %good, %test");
    line(".reg .b32 %block, %blockx, %blocky, %blockz, %gridx, %gridy, %gridz, %dynamic, %limit, %passes");
    line(".reg .b32 %mask, %lane, %word, %turn, %turns, %round, %workspace, %arrivals");
    line(".reg .b64 %arguments, %frames, %local, %address, %place, %words, %lock, %wide");

    for (uint32_t index = 0; index < program_.registerBytes.size(); ++index) {
      const std::string type = isPredicate(index) ? "pred" : fmt::format("b{}", bitsOf(index));
      line(".reg .{} {}", type, nameOf(index));
      line("mov.{} {}, 0", type, nameOf(index));
    }
  }

  /// Gives the instrumentation's registers their values, and has the probe clear local and shared memory.
  void writePrologue() {
    line("ld.param.u64 %arguments, [launch+{}]", offsetof(EntryParameters, arguments));
    line("ld.param.u32 %block, [launch+{}]", offsetof(EntryParameters, firstBlock));
    for (size_t axis = 0; axis < 3; ++axis) {
      line("ld.param.u32 %grid{}, [launch+{}]", "xyz"[axis], offsetof(EntryParameters, grid) + 4 * axis);
    }
    line("ld.param.u32 %dynamic, [launch+{}]", offsetof(EntryParameters, dynamicSharedBytes));
    line("ld.param.u32 %limit, [launch+{}]", offsetof(EntryParameters, passLimit));
    line("ld.param.u32 %workspace, [launch+{}]", offsetof(EntryParameters, gridWorkspace));
    line("mov.u32 %arrivals, 0");

    // Work out the block's flat index in the real grid, and from that its blockIdx.
    line("mov.u32 %word, %ctaid.x");
    line("add.u32 %block, %block, %word");
    line("rem.u32 %blockx, %block, %gridx");
    line("div.u32 %word, %block, %gridx");
    line("rem.u32 %blocky, %word, %gridy");
    line("div.u32 %blockz, %word, %gridy");

    line("mov.u32 %passes, 0");
    line("mov.u64 %frames, frames");
    line("cvta.local.u64 %local, %frames");
    call("probeBegin", {}, {{64, "%local"}, {32, fmt::to_string(program_.localBytes)}});
  }

  /// Writes a call of a function of the probe. It gets a scope of its own, so that its .param names can be used again.
  void call(std::string_view function, const Passed& result, const std::vector<Passed>& arguments) {
    text_ += "  {\n";
    std::vector<std::string> names;
    for (const Passed& argument : arguments) {
      names.push_back(fmt::format("argument{}", names.size()));
      line(".param .b{0} {1}; st.param.b{0} [{1}], {2}", argument.bits, names.back(), argument.value);
    }

    if (result.value.empty()) {
      line("call {}, ({})", function, fmt::join(names, ", "));
    } else {
      line(".param .b{0} result; call (result), {1}, ({2}); ld.param.b{0} {3}, [result]", result.bits, function,
           fmt::join(names, ", "), result.value);
    }
    text_ += "  }\n";
  }

  /// Puts the active mask into %mask. Parts of a warp that have read their masks separately may join before they are
  /// done with them. ptxas does not expect that, and would let one part's mask stand for all in a wait or a vote.
  /// Adding the lane's own bit changes no mask, but hides from ptxas that the lanes' masks are likely to be equal.
  void readMask() { line("activemask.b32 %mask; mov.b32 %lane, %lanemask_eq; or.b32 %mask, %mask, %lane"); }

  /// The arguments with which each of the probe's logging functions begins.
  [[nodiscard]] std::vector<Passed> eventOf(uint32_t site) const {
    return {
        {32, "%mask"}, {32, fmt::to_string(site)}, {32, "%block"}, {32, fmt::to_string(program_.sites[site].columns)}};
  }

  /// Logs an event, and leaves the address of the lane's words in %words. A `flag` other than 0 flags the lane.
  void log(uint32_t site, std::string flag = "0") {
    readMask();
    std::vector<Passed> arguments = eventOf(site);
    arguments.push_back({32, std::move(flag)});
    call("probeLog", {64, "%words"}, arguments);
  }

  /// Logs a warp-level operation like `log`. The lane's first word gets its CollectiveInputs: the member mask, and for
  /// a shuffle also the selector and the clamp.
  void logCollective(const Instruction& instruction) {
    static_assert(offsetof(CollectiveInputs, selector) == 4 && offsetof(CollectiveInputs, clamp) == 6);
    line("mov.b32 %word, 0");
    if (program_.sites[instruction.site].isShuffle()) {
      line("bfi.b32 %word, {}, {}, 16, 16", nameOf(instruction.inputs[2]), nameOf(instruction.inputs[1]));
    }
    line("mov.b32 %mask, {}", nameOf(instruction.inputs.back()));
    logWithInputs(instruction.site);
  }

  /// Logs an event like `log`, with %mask and %word as the halves of the lane's first word.
  void logWithInputs(uint32_t site) {
    line("mov.b64 %wide, {{%mask, %word}}");
    readMask();
    std::vector<Passed> arguments = eventOf(site);
    arguments.push_back({64, "%wide"});
    call("probeLogCollective", {64, "%words"}, arguments);
  }

  /// Stores a register in one of the lane's words of the event that was just logged.
  void logRegister(uint32_t column, uint32_t index) {
    if (!isPredicate(index)) return line("st.b{} [%words+{}], {}", bitsOf(index), 8 * column, nameOf(index));
    line("selp.b32 %word, 1, 0, {}", nameOf(index));
    line("st.b32 [%words+{}], %word", 8 * column);
  }

  /// Stores an instruction's results in the last words of its event.
  void logResults(const Instruction& instruction) {
    const uint32_t first = program_.sites[instruction.site].columns - size32(instruction.results);
    for (uint32_t i = 0; i < instruction.results.size(); ++i) logRegister(first + i, instruction.results[i]);
  }

  /// Gives a floating-point add, sub or mul an explicit rounding mode. Outside a debug build, the driver would
  /// otherwise fuse a multiplication and an addition into an FMA, which rounds differently.
  static std::string unfused(const std::string& text) {
    Mnemonic mnemonic(text);
    const std::string& base = mnemonic.base();
    const bool fusable = (base == "add" || base == "sub" || base == "mul") && mnemonic.types().back().isFloat();
    if (!fusable || !mnemonic.takeOneOf({"rn", "rz", "rm", "rp"}).empty()) return text;
    return base + ".rn" + text.substr(base.size());
  }

  /// Writes the instruction itself, with nothing added.
  void writePlain(const Instruction& instruction) {
    // A mov packs or unpacks a vector. Any other instruction with two results writes them as "value|predicate".
    const bool isMove = instruction.mnemonic.starts_with("mov");
    const std::vector<std::string> results = namesOf(instruction.results);
    std::vector<std::string> operands = namesOf(instruction.inputs);
    if (isMove) operands = {vectorOf(operands)};
    if (!results.empty()) {
      operands.insert(operands.begin(), isMove ? vectorOf(results) : fmt::format("{}", fmt::join(results, "|")));
    }
    line("{} {}", unfused(instruction.mnemonic), fmt::join(operands, ", "));
  }

  /// Writes a load or a store of `[place]`. `guard` goes before the instruction, and `modifier` after its "ld" or "st".
  void writeTransfer(const Instruction& instruction, std::string_view guard, std::string_view modifier,
                     const std::string& place) {
    const std::string mnemonic =
        fmt::format("{}{}{}{}", guard, instruction.mnemonic.substr(0, 2), modifier, instruction.mnemonic.substr(2));
    if (instruction.results.empty()) {
      return line("{} [{}], {}", mnemonic, place, vectorOf(namesOf(instruction.inputs, 1)));
    }
    line("{} {}, [{}]", mnemonic, vectorOf(namesOf(instruction.results)), place);
  }

  /// Writes an atomic on a value of this many bits, and logs its operand, the old value and the new one.
  void writeAtomic(const Instruction& instruction, uint32_t bits) {
    const std::string old = nameOf(instruction.results[0]);
    const PtxType type = Mnemonic(instruction.mnemonic).types().back();
    line("st.{} [%words+{}], {}", type.part().bytes == 2 ? fmt::format("b{}", bits) : type.name(),
         offsetOfValue(kAtomicOperandColumn), nameOf(instruction.inputs.back()));

    // Lanes with the same address take turns in a loop, so that each can read back the value that it made.
    call("probeTurn", {32, "%turn"}, {{32, "%mask"}, {64, "%address"}});
    line("shr.u32 %turns, %turn, 8; and.b32 %turn, %turn, 255; mov.u32 %round, 0");
    text_ += fmt::format("$A{}:\n", index_);
    line("setp.eq.and.u32 %test, %round, %turn, %good");
    if (usesBarrierObject(program_.sites[instruction.site].operation.role)) {
      line("selp.b64 %wide, %place, 0, %test");
      call("probeArrive", {64, "%wide"}, {{64, "%wide"}, {64, nameOf(instruction.inputs[1])}});
      line("@%test mov.b64 {}, %wide", old);
    } else {
      line("@%test {} {}, [%place], {}", instruction.mnemonic, old, fmt::join(namesOf(instruction.inputs, 1), ", "));
    }
    // Storing the old value waits for the atomic to complete, which orders the load that follows it.
    line("@%test st.volatile.b{} [%words+{}], {}", bits, offsetOfValue(kValueColumn), old);
    line("@%test ld.volatile.b{} %wide, [%place]", bits);
    line("@%test st.b{} [%words+{}], %wide", bits, offsetOfValue(kAtomicResultColumn));
    line("bar.warp.sync %mask");
    line("add.u32 %round, %round, 1; setp.lt.u32 %test, %round, %turns; @%test bra $A{}", index_);

    // A skipped atomic gives zero.
    line("@!%good mov.b{} {}, 0", bitsOf(instruction.results[0]), old);
  }

  /// Writes a load or a store that is skipped at a bad address, and logs the values. A skipped load gives zero.
  void writeGuardedTransfer(const Instruction& instruction, uint32_t valueBytes) {
    const bool synchronising = program_.sites[instruction.site].synchronising;
    for (const uint32_t result : instruction.results) line("mov.b{} {}, 0", bitsOf(result), nameOf(result));
    writeTransfer(instruction, "@%good ", synchronising ? ".volatile" : "", "%place");

    const std::vector<std::string> values =
        instruction.op == Op::Load ? namesOf(instruction.results) : namesOf(instruction.inputs, 1);
    for (size_t i = 0; i < values.size(); ++i) {
      line("st.b{} [%words+{}], {}", 8 * valueBytes, i * valueBytes, values[i]);
    }
  }

  /// Writes a load, a store or an atomic, with the check of its address and its event.
  void writeAccess(const Instruction& instruction) {
    const Site& site = program_.sites[instruction.site];

    // Translate the address. The probe returns null for one that is not valid.
    line("mov.b64 %address, {}; add.s64 %address, %address, {}", nameOf(instruction.inputs[0]), instruction.offset);
    call("probeResolve", {64, "%address"}, {{64, "%address"}});
    readMask();
    call("probeLocate", {64, "%place"},
         {{64, "%address"},
          {32, fmt::to_string(site.bytes)},
          {32, fmt::to_string(static_cast<int>(site.accessKind()))},
          {64, "%local"}});
    line("setp.ne.u64 %good, %place, 0");

    // Log the event. A synchronising access holds a lock from here until it is done.
    if (site.synchronising) call("probeLock", {64, "%lock"}, {{32, "%mask"}, {32, "%block"}, {64, "%address"}});
    std::vector<Passed> arguments = eventOf(instruction.site);
    arguments.insert(arguments.end(), {{32, fmt::to_string(site.bytes)}, {64, "%address"}, {64, "%place"}});
    call("probeLogAccess", {64, "%words"}, arguments);

    const PtxType type = Mnemonic(instruction.mnemonic).types().back();
    if (instruction.op == Op::Atomic) {
      writeAtomic(instruction, 8 * type.bytes);
    } else {
      writeGuardedTransfer(instruction, type.bytes);
    }
    if (site.synchronising) call("probeUnlock", {}, {{32, "%mask"}, {64, "%lock"}});
  }

  /// Logs the end of the thread, and exits. A thread that has stalled also tells all the others to stop.
  void writeStop(const Instruction& instruction) {
    log(instruction.site);
    if (program_.sites[instruction.site].kind == SiteKind::Stalled) call("probeStop", {}, {});
    line("exit");
  }

  void writeJump(const Instruction& instruction) {
    if (instruction.inputs.empty()) return line("bra $I{}", instruction.target);

    // The event of a branch flags the lanes that take it.
    const std::string condition = nameOf(instruction.inputs[0]);
    if (instruction.site != kNone) {
      line("selp.b32 %word, 1, 0, {}", condition);
      log(instruction.site, "%word");
    }
    line("@{} bra $I{}", condition, instruction.target);
  }

  /// Counts a pass of a loop. The thread exits if the launch has been told to stop, and stalls if it is over its limit.
  void writePass(const Instruction& instruction) {
    call("probeStopped", {32, "%word"}, {});
    line("setp.ne.u32 %test, %word, 0; @%test exit");
    line("add.u32 %passes, %passes, 1; setp.le.u32 %test, %passes, %limit; @%test bra $I{}", index_ + 1);
    writeStop(instruction);
  }

  /// Writes an instruction that the GPU runs as it is, such as arithmetic or a shuffle. If it has a site, it is logged.
  void writeOperation(const Instruction& instruction) {
    // A thread logs its arrival before it waits, so that the event precedes everything that the wait protects.
    if (instruction.op == Op::Collective && !instruction.inputs.empty()) {
      logCollective(instruction);
    } else if (instruction.site != kNone) {
      log(instruction.site);
    }

    if (instruction.op == Op::ReadSpecialRegister) {
      line("mov.u{} {}, {}", bitsOf(instruction.results[0]), nameOf(instruction.results[0]), instruction.mnemonic);
    } else if (instruction.site != kNone && program_.sites[instruction.site].isMatrixCollective()) {
      text_ += matrixCode(instruction, namesOf(instruction.inputs), namesOf(instruction.results), target_);
    } else {
      writePlain(instruction);
    }
    if (instruction.site != kNone) logResults(instruction);
  }

  /// Writes the wait for a phase of a barrier object. A thread that gives up exits.
  void writePhaseWait(const Instruction& instruction) {
    log(instruction.site);
    call("probeLocate", {64, "%place"},
         {{64, nameOf(instruction.inputs[0])},
          {32, "8"},
          {32, fmt::to_string(static_cast<int>(AccessKind::Read))},
          {64, "%local"}});
    call("probeAwaitPhase", {32, "%word"}, {{64, "%place"}, {64, nameOf(instruction.inputs[1])}});
    line("setp.eq.u32 %test, %word, 0; @%test exit");
  }

  void writeBarrier(const Instruction& instruction) {
    const Site& site = program_.sites[instruction.site];
    if (site.kind == SiteKind::PhaseWait) return writePhaseWait(instruction);

    if (site.kind == SiteKind::PartialBarrier) {
      static_assert(offsetof(PartialBarrierInputs, threads) == 4);
      line("mov.b32 %mask, {}; mov.b32 %word, {}", nameOf(instruction.inputs[0]), nameOf(instruction.inputs[1]));
      logWithInputs(instruction.site);
    } else {
      log(instruction.site);
    }

    if (site.operation.role == SyncRole::WaitForGrid) {
      call("probeAwaitGrid", {32, "%word"}, {{32, "%mask"}, {32, "%arrivals"}});
      line("setp.eq.u32 %test, %word, 0; @%test exit");
    }
    writePlain(instruction);
    if (site.operation.role == SyncRole::ArriveAtGrid) {
      line("add.u32 %arrivals, %arrivals, 1");
      call("probeArriveAtGrid", {}, {{32, "%mask"}});
    }
    logResults(instruction);
  }

  void writeInstruction(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::Load:
      case Op::Store:
      case Op::Atomic: return writeAccess(instruction);
      case Op::LoadFrame:
      case Op::StoreFrame:
        line("add.s64 %address, %frames, {}", nameOf(instruction.inputs[0]));
        return writeTransfer(instruction, "", ".local", fmt::format("%address+{}", instruction.offset));
      case Op::LoadParameter:
        return writeTransfer(instruction, "", "", fmt::format("%arguments+{}", instruction.offset));
      case Op::Jump: return writeJump(instruction);
      case Op::Barrier: return writeBarrier(instruction);
      case Op::LoopBackEdge: return writePass(instruction);
      case Op::Exit: return writeStop(instruction);
      case Op::Mark:
        log(instruction.site);
        if (!instruction.inputs.empty()) logRegister(0, instruction.inputs[0].index());
        return;
      case Op::Bind:
      case Op::Describe: return;
      default: return writeOperation(instruction);
    }
  }

  const Program& program_;
  std::string_view target_;
  std::string text_;
  uint32_t index_ = 0;  ///< The index of the instruction that is being written.
};

}  // namespace

std::string instrument(const Program& program, std::string_view target) {
  // The probe was compiled for the oldest supported architecture, and the module must name the card's own.
  std::string probe = kProbePtx;
  const size_t directive = probe.find(".target");
  probe.replace(directive, probe.find('\n', directive) - directive, fmt::format(".target {}", target));
  return probe + Writer(program, target).write();
}

}  // namespace warpwalk::gpu

#include "cpu/code.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "cpu/atomics.hpp"
#include "cpu/collectives.hpp"
#include "cpu/decode/decode.hpp"
#include "cpu/used_registers.hpp"

namespace warpwalk::cpu {
namespace {

/// Whether an instruction computes nothing, and only tells replay about the source.
bool isReplayOnly(const Instruction& instruction) {
  return instruction.op == Op::Bind || instruction.op == Op::Describe;
}

/// A register is short-lived if one basic block writes it first and holds all its uses. Most registers are, and they
/// can share rows, which keeps a warp's state in the cache. Returns the last instruction that uses each short-lived
/// register, and kNone for every other register.
std::vector<uint32_t> findLastUses(const Program& program) {
  const std::vector<Instruction>& instructions = program.instructions;
  const std::vector<bool> startsBlock = program.basicBlockStarts();

  // A register's home is the basic block that first writes it, until a use anywhere else makes it long-lived.
  constexpr uint32_t kLongLived = kNone - 1;
  std::vector<uint32_t> homeBlock(program.registerBytes.size(), kNone);
  std::vector<uint32_t> lastUse(program.registerBytes.size(), kNone);
  uint32_t basicBlock = 0;
  for (uint32_t i = 0; i < instructions.size(); ++i) {
    if (startsBlock[i]) ++basicBlock;
    if (isReplayOnly(instructions[i])) continue;

    const auto noteUse = [&](uint32_t index) {
      if (homeBlock[index] != basicBlock) homeBlock[index] = kLongLived;
      lastUse[index] = homeBlock[index] == kLongLived ? kNone : i;
    };
    for (const Operand& input : instructions[i].inputs) {
      if (input.isRegister()) noteUse(input.index());
    }
    for (const uint32_t result : instructions[i].results) {
      if (homeBlock[result] == kNone) homeBlock[result] = basicBlock;
      noteUse(result);
    }
  }
  return lastUse;
}

/// Offers an instruction to each decoder in turn, until one emits operations for it.
void expandScalar(Expansion& expansion) {
  for (const auto decoder : {decodeBits, decodeCompare, decodeConvert, decodeVideo, decodeInteger, decodeFloat}) {
    if (expansion.operations.empty()) decoder(expansion);
  }
}

/// Expands an instruction on a packed type, such as `.f16x2`, into the scalar instruction on each 16-bit half.
void expandPacked(Expansion& whole) {
  if (whole.results.size() != 1) return;
  const bool packsTwoInputs = whole.is("cvt", 2);
  whole.mnemonic.unpack();

  std::vector<uint32_t> halfResults;
  Expansion half = whole;
  for (const bool high : {false, true}) {
    half.mnemonic = whole.mnemonic;
    half.operations.clear();
    half.inputs = whole.inputs;
    if (packsTwoInputs) {
      // `cvt.f16x2.f32 d, a, b` puts a in the high half.
      half.inputs = {whole.inputs[high ? 0 : 1]};
    } else if (high) {
      for (uint32_t& input : half.inputs) input = whole.emitTemporary(highHalfHandler(), {input});
    }
    halfResults.push_back(whole.newTemporary());
    half.results = {halfResults.back()};

    expandScalar(half);
    if (half.operations.empty()) {
      whole.operations.clear();
      return;
    }
    std::ranges::copy(half.operations, std::back_inserter(whole.operations));
  }

  // The scalar decoder has taken the modifiers that it understood from its own copy of the mnemonic.
  whole.mnemonic = half.mnemonic;
  whole.emit(joinHalvesHandler(), whole.results[0], halfResults);
}

/// Whether the decoders understood all of an instruction: each modifier, each result and each type.
bool isComplete(const Expansion& expansion) {
  const std::vector<Operation>& operations = expansion.operations;
  const auto isWritten = [&](uint32_t row) {
    return std::ranges::any_of(operations, [&](const Operation& operation) { return operation.results[0] == row; });
  };
  const auto hasHandler = [](const Operation& operation) { return operation.handler != nullptr; };
  return expansion.mnemonic.allTaken() && std::ranges::all_of(expansion.results, isWritten) &&
         std::ranges::all_of(operations, hasHandler);
}

/// Turns instructions into operations, in program order, and allocates rows to their operands.
class Decoder {
 public:
  Decoder(const Program& program, Code& code) : program_(program), code_(code), lastUse_(findLastUses(program)) {
    code_.rowOfRegister.assign(program.registerBytes.size(), kNone);
    carryRow_ = newRow();
  }

  /// Appends the operations of the instruction with this index.
  void decode(uint32_t index) {
    const Instruction& instruction = program_.instructions[index];
    std::vector<uint32_t> temporaries;
    const auto newTemporary = [&] { return temporaries.emplace_back(takeReusableRow()); };
    const auto constantRow = [this](uint64_t bits) { return rowOf(Operand::ofInteger(bits)); };
    Expansion expansion(instruction.mnemonic, newTemporary, constantRow, carryRow_);
    if (!isReplayOnly(instruction)) {
      for (const Operand& input : instruction.inputs) expansion.inputs.push_back(rowOf(input));
      for (const uint32_t result : instruction.results) expansion.results.push_back(rowOfRegister(result));
    }

    const size_t firstOperation = code_.operations.size();
    const bool supported =
        instruction.op == Op::Compute ? decodeCompute(instruction, expansion) : decodeOther(instruction, expansion);
    if (!supported) program_.failUnsupported(instruction.line, "the PTX instruction " + instruction.mnemonic);
    for (size_t i = firstOperation; i < code_.operations.size(); ++i) {
      Operation& operation = code_.operations[i];
      operation.instruction = index;
      operation.endsInstruction = i + 1 == code_.operations.size();
      if (operation.endsInstruction) operation.site = instruction.site;
    }

    // Later instructions may reuse the rows whose values end here.
    freeRows_.insert(freeRows_.end(), temporaries.begin(), temporaries.end());
    for (const Operand& input : instruction.inputs) {
      if (input.isRegister()) releaseIfLastUse(input.index(), index);
    }
    for (const uint32_t result : instruction.results) releaseIfLastUse(result, index);
  }

 private:
  uint32_t newRow() { return code_.rowCount++; }

  /// Returns a row that may still hold an earlier value, for an operand that is written before it is read.
  uint32_t takeReusableRow() {
    if (freeRows_.empty()) return newRow();
    const uint32_t row = freeRows_.back();
    freeRows_.pop_back();
    return row;
  }

  void releaseIfLastUse(uint32_t registerIndex, uint32_t instruction) {
    if (lastUse_[registerIndex] != instruction) return;
    lastUse_[registerIndex] = kNone;
    freeRows_.push_back(code_.rowOfRegister[registerIndex]);
  }

  uint32_t rowOfRegister(uint32_t registerIndex) {
    uint32_t& row = code_.rowOfRegister[registerIndex];
    if (row != kNone) return row;
    if (lastUse_[registerIndex] != kNone) {
      row = takeReusableRow();
    } else {
      row = newRow();
      code_.zeroedRows.push_back(row);
    }
    return row;
  }

  /// Returns the row of an operand, which is allocated at the operand's first use.
  uint32_t rowOf(Operand operand) {
    if (operand.isRegister()) return rowOfRegister(operand.index());

    if (operand.kind == Operand::Kind::Builtin) {
      const auto builtin = static_cast<Builtin>(operand.value);
      const auto [entry, added] = rowOfBuiltin_.try_emplace(builtin, code_.rowCount);
      if (added) code_.builtinRows.push_back({newRow(), builtin});
      return entry->second;
    }

    const auto [entry, added] = rowOfConstant_.try_emplace(operand.value, code_.rowCount);
    if (added) code_.constantRows.push_back({newRow(), operand.value});
    return entry->second;
  }

  /// Appends the operations of an arithmetic instruction. Returns false if it is not supported.
  bool decodeCompute(const Instruction& instruction, Expansion& expansion) {
    if (expansion.results.empty() || expansion.mnemonic.types().empty()) return false;
    if (std::ranges::any_of(expansion.mnemonic.types(), &PtxType::packed)) {
      expandPacked(expansion);
    } else {
      expandScalar(expansion);
    }

    // A conversion may write to a register that is wider than its type, and then extends its result.
    const PtxType resultType = expansion.mnemonic.types()[0];
    if (expansion.is("cvt", 1) && resultType.bytes < 8 && program_.registerBytes[instruction.results[0]] == 8) {
      const Handler extend = resultType.isSigned() ? lanewise([](int32_t a) { return int64_t{a}; })
                                                   : lanewise([](uint32_t a) { return uint64_t{a}; });
      expansion.emit(extend, expansion.results[0], {expansion.results[0]});
    }

    code_.operations.insert(code_.operations.end(), expansion.operations.begin(), expansion.operations.end());
    return isComplete(expansion);
  }

  /// Appends the operation of a matrix instruction's collective. Returns false if it is not supported.
  bool decodeMatrix(const Instruction& instruction, const Expansion& expansion) {
    auto matrix = MatrixOperation::decode(instruction.mnemonic, expansion.inputs, expansion.results);
    if (!matrix) return false;
    code_.operations.push_back({.op = Op::Collective,
                                .inputCount = 1,
                                .inputs = {expansion.inputs.back()},
                                .collective = CollectiveKind::Matrix,
                                .target = append(code_.matrices, std::move(*matrix))});
    return true;
  }

  /// Appends the single operation of any instruction but a Compute. Returns false if it is not supported.
  bool decodeOther(const Instruction& instruction, Expansion& expansion) {
    if (instruction.op == Op::Collective && isMatrixMnemonic(instruction.mnemonic)) {
      return decodeMatrix(instruction, expansion);
    }

    Operation& operation = code_.operations.emplace_back();
    if (expansion.results.size() > operation.results.size() || expansion.inputs.size() > operation.inputs.size()) {
      return false;
    }

    operation.op = instruction.op;
    operation.offset = instruction.offset;
    operation.target = instruction.target;
    operation.resultCount = static_cast<uint8_t>(expansion.results.size());
    operation.inputCount = static_cast<uint8_t>(expansion.inputs.size());
    std::ranges::copy(expansion.results, operation.results.begin());
    std::ranges::copy(expansion.inputs, operation.inputs.begin());
    if (!expansion.mnemonic.types().empty()) operation.type = expansion.type();

    switch (instruction.op) {
      case Op::Atomic: return decodeAtomic(expansion.mnemonic, operation);
      case Op::Barrier:
      case Op::Collective: return decodeCollective(expansion.mnemonic, operation);
      default: return true;
    }
  }

  const Program& program_;
  Code& code_;
  std::vector<uint32_t> lastUse_;  ///< By register, as findLastUses() returns it.
  std::vector<uint32_t> freeRows_;
  std::map<uint64_t, uint32_t> rowOfConstant_;
  std::map<Builtin, uint32_t> rowOfBuiltin_;
  uint32_t carryRow_ = 0;
};

void markPolls(const Program& program, Code& code) {
  const std::vector<bool> isUsed = program.has(SiteKind::Atomic) ? usedRegistersOf(program) : std::vector<bool>();
  for (Operation& operation : code.operations) {
    if (operation.op == Op::Load) operation.polls = program.sites[operation.site].synchronising;
    if (operation.op == Op::Atomic) {
      // A compare-and-swap acts on the old value by itself.
      operation.polls = operation.atomic == AtomicKind::CompareAndSwap ||
                        isUsed[program.instructions[operation.instruction].results.at(0)];
    }
    code.polls = code.polls || operation.polls;
  }
}

}  // namespace

Code::Code(const Program& program, Use use) {
  Decoder decoder(program, *this);
  std::vector<uint32_t> firstOperation;
  for (uint32_t index = 0; index < program.instructions.size(); ++index) {
    firstOperation.push_back(size32(operations));
    if (use == Use::Replay || !isReplayOnly(program.instructions[index])) decoder.decode(index);
  }

  // Jumps in a Program name instructions. Here they must name operations.
  for (Operation& operation : operations) {
    if (operation.op == Op::Jump) operation.target = firstOperation[operation.target];
  }
  markPolls(program, *this);
}

void Expansion::emit(Handler handler, uint32_t result, const std::vector<uint32_t>& from, Rounding rounding) {
  Operation& operation = operations.emplace_back();
  // With too many inputs the operation gets no handler, so the instruction is refused.
  if (from.size() > operation.inputs.size()) return;

  operation.handler = handler;
  operation.resultCount = 1;
  operation.inputCount = static_cast<uint8_t>(from.size());
  operation.results[0] = result;
  operation.rounding = rounding;
  std::ranges::copy(from, operation.inputs.begin());
}

#ifdef __x86_64__
bool hostHasAvx2() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
}
#endif

}  // namespace warpwalk::cpu

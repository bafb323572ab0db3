#include "cpu/code.hpp"

#include <algorithm>
#include <cfenv>
#include <map>

#include "base/error.hpp"
#include "cpu/atomics.hpp"
#include "cpu/collectives.hpp"
#include "cpu/decode.hpp"

namespace warpwalk::cpu {
namespace {

static_assert(FE_TONEAREST == 0);

bool onlyDescribes(const Instruction& instruction) {
  return instruction.op == Op::Bind || instruction.op == Op::Describe;
}

/// Most registers live for a few instructions of one straight run, and those share rows, which keeps a warp in the
/// cache. Returns the last instruction that uses each such register, and kNone for the others.
std::vector<uint32_t> findShortLives(const Program& program) {
  const std::vector<Instruction>& instructions = program.instructions;
  std::vector<bool> isTarget(instructions.size());
  for (const Instruction& instruction : instructions) {
    if (instruction.op == Op::Jump) isTarget[instruction.target] = true;
  }
  constexpr uint32_t kLongLived = kNone - 1;
  std::vector<uint32_t> runOf(program.registerBytes.size(), kNone);
  std::vector<uint32_t> lastUse(program.registerBytes.size(), kNone);
  uint32_t run = 0;
  for (uint32_t i = 0; i < instructions.size(); ++i) {
    if (isTarget[i]) ++run;
    if (onlyDescribes(instructions[i])) continue;
    const auto use = [&](uint32_t index, bool writes) {
      if (runOf[index] == kNone && writes) runOf[index] = run;
      if (runOf[index] != run) runOf[index] = kLongLived;
      lastUse[index] = runOf[index] == kLongLived ? kNone : i;
    };
    for (const Operand& input : instructions[i].inputs) {
      if (input.isRegister()) use(input.index(), false);
    }
    for (const uint32_t result : instructions[i].results) use(result, true);
    if (instructions[i].op == Op::Jump) ++run;
  }
  return lastUse;
}

void expandPlain(Expansion& expansion) {
  for (const auto decoder : {decodeBits, decodeCompare, decodeConvert, decodeVideo, decodeInteger, decodeFloat}) {
    if (expansion.operations.empty()) decoder(expansion);
  }
}

/// An instruction on two values of 16 bits is that instruction on each.
void expandPacked(Expansion& whole) {
  if (whole.results.size() != 1) return;
  // `cvt.f16x2.f32 d, a, b` puts a in the high half.
  const bool converts = whole.is("cvt", 2);
  whole.mnemonic.unpack();
  std::vector<uint32_t> halves;
  Expansion half = whole;
  for (const bool high : {false, true}) {
    half.mnemonic = whole.mnemonic;
    half.operations.clear();
    half.inputs = converts ? std::vector{whole.inputs[high ? 0 : 1]} : whole.inputs;
    for (uint32_t& input : half.inputs) input = high && !converts ? whole.step(highHalfHandler(), {input}) : input;
    half.results = {halves.emplace_back(whole.newScratch())};
    expandPlain(half);
    if (half.operations.empty()) return whole.operations.clear();
    std::ranges::copy(half.operations, std::back_inserter(whole.operations));
  }
  whole.mnemonic = half.mnemonic;
  whole.add(joinHalvesHandler(), whole.results[0], halves);
}

class Decoder {
 public:
  Decoder(const Program& program, Code& code) : program_(program), code_(code), lastUse_(findShortLives(program)) {
    code_.rowOfRegister.assign(program.registerBytes.size(), kNone);
    carry_ = code_.rowCount++;
  }

  void decode(uint32_t index) {
    const Instruction& instruction = program_.instructions[index];
    const size_t first = code_.operations.size();
    std::vector<uint32_t> scratch;
    Expansion expansion(
        instruction.mnemonic, [&] { return scratch.emplace_back(takeRow()); },
        [this](uint64_t bits) { return rowOf(Operand::ofInteger(bits)); }, carry_);
    if (!onlyDescribes(instruction)) {
      for (const Operand& input : instruction.inputs) expansion.inputs.push_back(rowOf(input));
      for (const uint32_t result : instruction.results) expansion.results.push_back(rowOf(Operand::ofRegister(result)));
    }
    if (!(instruction.op == Op::Compute ? expandCompute(instruction, expansion)
                                        : decodeOther(instruction, expansion))) {
      fail("{}: warpwalk does not support the PTX instruction {}", program_.placeOf(instruction.line),
           instruction.mnemonic);
    }
    for (size_t i = first; i < code_.operations.size(); ++i) {
      Operation& operation = code_.operations[i];
      operation.instruction = index;
      operation.endsInstruction = i + 1 == code_.operations.size();
      if (operation.endsInstruction) operation.site = instruction.site;
    }
    freeRows_.insert(freeRows_.end(), scratch.begin(), scratch.end());
    for (const Operand& input : instruction.inputs) {
      if (input.isRegister()) release(input.index(), index);
    }
    for (const uint32_t result : instruction.results) release(result, index);
  }

 private:
  uint32_t takeRow() {
    if (freeRows_.empty()) return code_.rowCount++;
    const uint32_t row = freeRows_.back();
    freeRows_.pop_back();
    return row;
  }

  void release(uint32_t index, uint32_t instruction) {
    if (lastUse_[index] != instruction) return;
    lastUse_[index] = kNone;
    freeRows_.push_back(code_.rowOfRegister[index]);
  }

  uint32_t rowOf(Operand operand) {
    if (operand.isRegister()) {
      uint32_t& row = code_.rowOfRegister[operand.index()];
      if (row == kNone) {
        row = lastUse_[operand.index()] != kNone ? takeRow() : code_.zeroedRows.emplace_back(code_.rowCount++);
      }
      return row;
    }
    const bool builtin = operand.kind == Operand::Kind::Builtin;
    const auto [entry, added] = fixedRows_.try_emplace({builtin, operand.value}, code_.rowCount);
    if (added && builtin) code_.builtinRows.emplace_back(code_.rowCount++, static_cast<Builtin>(operand.value));
    if (added && !builtin) code_.constantRows.emplace_back(code_.rowCount++, operand.value);
    return entry->second;
  }

  bool expandCompute(const Instruction& instruction, Expansion& expansion) {
    if (expansion.results.empty() || expansion.mnemonic.types().empty()) return false;
    std::ranges::any_of(expansion.mnemonic.types(), &PtxType::packed) ? expandPacked(expansion)
                                                                      : expandPlain(expansion);
    // A conversion may deliver to a register that is wider than its type.
    const PtxType type = expansion.mnemonic.types()[0];
    if (expansion.is("cvt", 1) && type.bytes < 8 && program_.registerBytes[instruction.results[0]] == 8) {
      expansion.add(type.isSigned() ? lanewise([](int32_t a) { return int64_t{a}; })
                                    : lanewise([](uint32_t a) { return uint64_t{a}; }),
                    expansion.results[0], {expansion.results[0]});
    }
    const auto& operations = expansion.operations;
    const auto written = [&](uint32_t row) {
      return std::ranges::any_of(operations, [&](const Operation& operation) { return operation.results[0] == row; });
    };
    code_.operations.insert(code_.operations.end(), operations.begin(), operations.end());
    return expansion.mnemonic.allTaken() && std::ranges::all_of(expansion.results, written) &&
           std::ranges::all_of(operations, [](const Operation& operation) { return operation.handler != nullptr; });
  }

  bool decodeOther(const Instruction& instruction, Expansion& expansion) {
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
  std::vector<uint32_t> lastUse_;
  std::vector<uint32_t> freeRows_;
  std::map<std::pair<bool, uint64_t>, uint32_t> fixedRows_;
  uint32_t carry_ = 0;
};

}  // namespace

Code::Code(const Program& program, Use use) {
  Decoder decoder(program, *this);
  std::vector<uint32_t> firstOperation;
  for (uint32_t index = 0; index < program.instructions.size(); ++index) {
    firstOperation.push_back(size32(operations));
    if (use == Use::Replay || !onlyDescribes(program.instructions[index])) decoder.decode(index);
  }
  for (Operation& operation : operations) {
    if (operation.op == Op::Jump) operation.target = firstOperation[operation.target];
  }
}

void Expansion::add(Handler handler, uint32_t result, const std::vector<uint32_t>& from, int rounding) {
  Operation& operation = operations.emplace_back();
  if (from.size() > operation.inputs.size()) return;
  operation.handler = handler;
  operation.resultCount = 1;
  operation.results[0] = result;
  operation.rounding = rounding;
  std::ranges::copy(from, operation.inputs.begin());
}

void compute(const Operation& operation, Row* rows, const LaneWords& active) {
  if (operation.rounding != FE_TONEAREST) std::fesetround(operation.rounding);
  operation.handler(operation, rows, active);
  if (operation.rounding != FE_TONEAREST) std::fesetround(FE_TONEAREST);
}

bool hasWideVectors() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
}

}  // namespace warpwalk::cpu

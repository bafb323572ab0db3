#include "cpu/loops/loop_forecast.hpp"

#include <algorithm>

#include "cpu/atomics.hpp"

namespace warpwalk::cpu {
namespace {

/// A slice that changes more memory than this is working its way through data, and is not followed further.
constexpr size_t kMostChangedBytes = 256;
/// One part in this many of a forecast's steps is kept for the passes that are extrapolated.
constexpr uint64_t kExtrapolatedShare = 4;

/// Whether an instruction is a `setp` whose first operation has both its operands. One that flushes them has not.
bool isComparison(const Instruction& instruction) {
  return instruction.mnemonic.starts_with("setp.") && instruction.mnemonic.find(".ftz") == std::string::npos;
}

/// Whether the result of an instruction moves in even steps if just one of its inputs does.
bool keepsEvenSteps(const Instruction& instruction) {
  if (instruction.op != Op::Compute) return false;
  const Mnemonic mnemonic(instruction.mnemonic);
  const std::string& base = mnemonic.base();
  if (mnemonic.has("sat") || mnemonic.has("hi")) return false;
  if (base == "mov") return instruction.inputs.size() == 1 && instruction.results.size() == 1;
  if (base == "add" || base == "sub" || base == "neg" || base == "cvt") return true;
  // A float that is multiplied again and again can seem to move evenly, because of rounding.
  return (base == "mul" || base == "mad" || base == "shl") && !mnemonic.types().back().isFloat();
}

}  // namespace

Forecaster::Forecaster(const Machine& machine)
    : machine_(machine),
      program_(machine.launch.program),
      isLongLived_(machine.code.rowCount),
      rows_(machine.code.rowCount) {
  const std::vector<Operation>& operations = machine.code.operations;
  for (uint32_t pc = 0; pc < operations.size(); ++pc) firstOperation_.resize(operations[pc].instruction + 1, pc);
  for (const uint32_t row : machine.code.zeroedRows) isLongLived_[row] = true;
}

Forecast Forecaster::forecast(const LoopSlice& slice, WarpRunner& warp, uint32_t lane, uint32_t pc,
                              uint64_t mostSteps) {
  if (!slice.runsAlone) return {};
  begin(slice, warp, lane, pc);
  stepsLeft_ = mostSteps;

  if (findRepetition(mostSteps / kExtrapolatedShare)) {
    forecast_.fate = Forecast::Fate::Repeats;
    return forecast_;
  }

  std::array<Pass, 3> passes;
  const auto isCompleted = [this](Pass& pass) { return runPass(&pass); };
  if (forecast_.fate == Forecast::Fate::Unknown && std::ranges::all_of(passes, isCompleted)) extrapolate(passes);
  return forecast_;
}

void Forecaster::begin(const LoopSlice& slice, WarpRunner& warp, uint32_t lane, uint32_t pc) {
  slice_ = &slice;
  warp_ = &warp;
  lane_ = lane;
  active_ = expandMask(laneBit(lane));
  pc_ = pc;
  changedBytes_.clear();
  forecast_ = {.writes = slice.otherWrites};

  for (uint32_t row = 0; row < rows_.size(); ++row) write(row, warp.state().read(row, lane));
  carried_ = slice.registers;
  std::erase_if(carried_, [this](uint32_t index) { return !isLongLived_[machine_.code.rowOfRegister[index]]; });
}

bool Forecaster::runPass(Pass* pass) {
  for (; stepsLeft_ > 0 && changedBytes_.size() <= kMostChangedBytes; --stepsLeft_) {
    const Operation& operation = machine_.code.operations[pc_++];
    const uint32_t index = operation.instruction;
    if (!slice_->holds(index) || operation.op == Op::Exit) {
      forecast_.fate = Forecast::Fate::Ends;
      return false;
    }

    if (operation.op == Op::Jump) {
      // Neither path of a jump outside the slice does anything that matters, so both are skipped.
      const bool isConditional = operation.inputCount != 0;
      if (isConditional && !slice_->decides(index)) {
        pc_ = firstOperation_[slice_->rejoinsAt[index - slice_->first]];
      } else if (!isConditional || (read(operation.inputs[0]) & 1) != 0) {
        pc_ = operation.target;
      }
      if (index != slice_->last) continue;

      --stepsLeft_;
      ++forecast_.passes;
      if (pass != nullptr) takeState(pass->after);
      return true;
    }

    if (!slice_->decides(index)) continue;
    if (operation.op != Op::Compute) {
      access(operation, pass);
      continue;
    }

    if (pass != nullptr && firstOperation_[index] == pc_ - 1 && isComparison(program_.instructions[index])) {
      pass->comparisons.push_back(index);
      pass->operands.push_back({read(operation.inputs[0]), read(operation.inputs[1])});
    }
    compute(operation, rows_.data(), active_);
  }
  return false;
}

bool Forecaster::findRepetition(uint64_t stepsToKeep) {
  // This is Brent's method: each state is compared with the one after the latest pass whose number is a power of two.
  State earlier;
  State current;
  while (stepsLeft_ > stepsToKeep && runPass(nullptr)) {
    takeState(current);
    if (forecast_.passes > 1 && current == earlier) return true;
    if (std::has_single_bit(forecast_.passes)) earlier = current;
  }
  return false;
}

void Forecaster::extrapolate(const std::array<Pass, 3>& passes) {
  const auto& [first, second, third] = passes;
  if (!first.badAddresses.empty() && !second.badAddresses.empty() && !third.badAddresses.empty() &&
      first.badAddresses != second.badAddresses && second.badAddresses != third.badAddresses) {
    forecast_.fate = Forecast::Fate::LeavesArray;
    return;
  }

  // Apart from their counters, the three passes must be alike.
  const auto isLikeFirst = [&](const Pass& pass) {
    return pass.comparisons == first.comparisons && pass.after.changedBytes == first.after.changedBytes;
  };
  const std::optional<std::vector<bool>> isCounter = countersIn(passes);
  if (!isLikeFirst(second) || !isLikeFirst(third) || !isCounter) return;

  // Every later pass is then like these too, until a comparison of a counter has another result.
  uint64_t passesAlike = kNoSuchPass;
  for (size_t i = 0; i < first.comparisons.size(); ++i) {
    const Instruction& comparison = program_.instructions[first.comparisons[i]];
    const auto counts = [&](Operand input) { return input.isRegister() && (*isCounter)[input.index()]; };
    if (std::ranges::none_of(comparison.inputs, counts)) continue;

    const std::optional<uint64_t> count =
        passesUntilChange(comparison.mnemonic, {first.operands[i], second.operands[i], third.operands[i]});
    if (!count) return;
    passesAlike = std::min(passesAlike, *count);
  }

  forecast_.fate = passesAlike == kNoSuchPass ? Forecast::Fate::RunsAway : Forecast::Fate::Ends;
  if (passesAlike != kNoSuchPass) forecast_.passes += passesAlike;
}

std::optional<std::vector<bool>> Forecaster::countersIn(const std::array<Pass, 3>& passes) const {
  std::vector<bool> isCounter(program_.registerBytes.size());
  for (size_t i = 0; i < carried_.size(); ++i) {
    const auto valueAfter = [&](size_t pass) { return passes[pass].after.registers[i]; };
    isCounter[carried_[i]] = valueAfter(0) != valueAfter(1) || valueAfter(1) != valueAfter(2);
  }

  const auto counts = [&](Operand input) { return input.isRegister() && isCounter[input.index()]; };
  for (bool grew = true; grew;) {
    grew = false;
    for (uint32_t index = slice_->first; index <= slice_->last; ++index) {
      const Instruction& instruction = program_.instructions[index];
      const auto countingInputs = std::ranges::count_if(instruction.inputs, counts);
      if (!slice_->decides(index) || countingInputs == 0 || isComparison(instruction)) continue;
      if (countingInputs > 1 || !keepsEvenSteps(instruction)) return std::nullopt;

      grew = grew || !isCounter[instruction.results[0]];
      isCounter[instruction.results[0]] = true;
    }
  }
  return isCounter;
}

const uint8_t* Forecaster::locate(const Operation& operation, uint64_t& address) {
  const uint8_t* arguments = machine_.launch.arguments.data();
  const uint8_t* local = warp_->state().localMemory(lane_);
  if (operation.op == Op::LoadParameter) {
    address = baseOf(Space::Parameter, 0) + operation.offset;
    return arguments + operation.offset;
  }

  // Local memory has several names, so its bytes get addresses by their offsets.
  const uint64_t pointer = read(operation.inputs[0]) + operation.offset;
  if (operation.op == Op::LoadFrame || operation.op == Op::StoreFrame) {
    address = baseOf(Space::Local, 0) + pointer;
    const uint64_t bytes = uint64_t{operation.type.bytes} * (operation.resultCount + operation.inputCount - 1U);
    return pointer < program_.localBytes && bytes <= program_.localBytes - pointer ? local + pointer : nullptr;
  }

  address = machine_.map.resolve(pointer);
  if (machine_.map.arrayAt(address) == nullptr) return nullptr;
  const Site& site = program_.sites[operation.site];
  const Placement& placement = machine_.map.placements()[rangeOf(address)];
  if (!isAllowed(address, site.bytes, site.accessKind(), placement)) return nullptr;

  const int64_t offset = offsetOf(address);
  switch (spaceOf(address)) {
    case Space::Parameter: return arguments + offset;
    case Space::Shared: return warp_->sharedMemory() + placement.offset + offset;
    case Space::Local:
      address = baseOf(Space::Local, 0) + placement.offset + offset;
      return local + placement.offset + offset;
    default: return machine_.memory[arrayIndexOf(address)].bytes.data() + offset;
  }
}

void Forecaster::access(const Operation& operation, Pass* pass) {
  uint64_t address = 0;
  const uint8_t* real = locate(operation, address);
  const uint32_t bytes = operation.type.bytes;
  if (operation.resultCount != 0) {
    if (real == nullptr && pass != nullptr) pass->badAddresses.push_back(address);
    if (real != nullptr && !isPrivate(spaceOf(address))) forecast_.reads |= arraySetOf(address);
  }

  if (operation.op == Op::Atomic && real != nullptr) {
    const uint64_t old = load(address, real, bytes);
    const uint64_t operand = lowBytes(read(operation.inputs[1]), bytes);
    const uint64_t swap = lowBytes(read(operation.inputs[operation.inputCount - 1]), bytes);
    store(address, real, bytes, applyAtomicOperation(operation, old, operand, swap, spaceOf(address)));
    return write(operation.results[0], old);
  }

  // An invalid load gives zero, and an invalid store is skipped.
  for (uint32_t i = 0; i < operation.resultCount; ++i) {
    const uint64_t bits = real != nullptr ? load(address + i * bytes, real + i * bytes, bytes) : 0;
    write(operation.results[i], operation.type.isSigned() ? signExtend(bits, bytes) : bits);
  }
  for (uint32_t i = 0; real != nullptr && i + 1 < operation.inputCount; ++i) {
    store(address + i * bytes, real + i * bytes, bytes, read(operation.inputs[i + 1]));
  }
}

uint64_t Forecaster::load(uint64_t address, const uint8_t* real, uint32_t bytes) const {
  uint64_t bits = 0;
  for (uint32_t i = 0; i < bytes; ++i) {
    const auto changed = changedBytes_.find(address + i);
    bits |= uint64_t{changed != changedBytes_.end() ? changed->second : real[i]} << (8 * i);
  }
  return bits;
}

void Forecaster::store(uint64_t address, const uint8_t* real, uint32_t bytes, uint64_t bits) {
  for (uint32_t i = 0; i < bytes; ++i) {
    const auto byte = static_cast<uint8_t>(bits >> (8 * i));
    if (byte == real[i]) {
      changedBytes_.erase(address + i);
    } else {
      changedBytes_[address + i] = byte;
      forecast_.writes |= arraySetOf(address);
    }
  }
}

void Forecaster::write(uint32_t row, uint64_t bits) {
  rows_[row].low[lane_] = static_cast<uint32_t>(bits);
  rows_[row].high[lane_] = static_cast<uint32_t>(bits >> 32);
}

void Forecaster::takeState(State& state) const {
  state.registers.clear();
  for (const uint32_t index : carried_) {
    state.registers.push_back(lowBytes(read(machine_.code.rowOfRegister[index]), program_.registerBytes[index]));
  }
  state.changedBytes = changedBytes_;
}

}  // namespace warpwalk::cpu

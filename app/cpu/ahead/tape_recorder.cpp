#include "cpu/ahead/tape_recorder.hpp"

#include "cpu/collectives.hpp"
#include "cpu/decode/decode.hpp"

namespace warpwalk::cpu {
namespace {

/// A block with more slots than this is not recorded, since they would take too much memory.
constexpr uint64_t kMostSlots = uint64_t{1} << 19;

/// Identifies one warp's uses of an operation, for TapeBuilder::addUnlessRepeated.
uint64_t placeOf(const TapeRecorder::Moment& now, const Code& code) {
  return static_cast<uint64_t>(&now.operation - code.operations.data()) << 16 | now.warp;
}

/// Returns a handler whose result is 0 in the lanes where the two inputs are clear of the hazard.
Handler testOf(Hazard hazard, uint32_t operandBytes) {
  switch (hazard) {
    case Hazard::ZeroDivisor:
      return forUnsigned({.bytes = static_cast<uint8_t>(operandBytes)},
                         []<class T>() { return lanewise([](T, T divisor) { return divisor == 0; }); });
    case Hazard::SumOverflows:
      return lanewise([](uint32_t a, uint32_t b) { return ((a ^ (a + b)) & (b ^ (a + b))) >> 31; });
    case Hazard::DifferenceOverflows:
      return lanewise([](uint32_t a, uint32_t b) { return ((a ^ b) & (a ^ (a - b))) >> 31; });
    case Hazard::ProductOverflows:
      return lanewise([](int32_t a, int32_t b) { return int64_t{a} * b != static_cast<int32_t>(int64_t{a} * b); });
    case Hazard::ShiftOverflows:
      return lanewise([](int32_t a, uint32_t bits) { return bits >= 32 || a << bits % 32 >> bits % 32 != a; });
    case Hazard::None: break;
  }
  return nullptr;
}

}  // namespace

TapeRecorder::TapeRecorder(const Launch& launch, const Code& code, const MemoryMap& map,
                           std::span<const Hazard> hazards)
    : launch_(launch), code_(code), map_(map), hazards_(hazards) {
  const uint64_t slotCount = code.rowCount + divideRoundingUp(uint64_t{launch.program.localBytes}, sizeof(uint32_t));
  hasFailed_ = slotCount * launch.warpsPerBlock() > kMostSlots;
  if (hasFailed_) return;

  std::vector<Slot> slots(slotCount);
  const std::array extents{launch.grid.x, launch.grid.y, launch.grid.z};
  for (const auto& [row, builtin] : code.builtinRows) {
    const uint32_t axis = static_cast<uint32_t>(builtin) - static_cast<uint32_t>(Builtin::BlockX);
    if (axis < extents.size() && extents[axis] > 1) slots[row] = {{{kAllLanes, axis}}, kAllLanes};
  }
  slots_.assign(launch.warpsPerBlock(), slots);
}

TapeRecorder::Value TapeRecorder::constantIn(const Moment& now, uint32_t slot) {
  // Whatever means nothing is made alike, so that more constants turn out to be the same.
  Row row{};
  const LaneMask narrow = slotOf(now, slot).narrow;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const uint32_t from = hasLane(now.lanes, lane) ? lane : firstLane(now.lanes);
    if (slot < code_.rowCount) {
      row.low[lane] = now.state.rows()[slot].low[from];
      if (!hasLane(narrow, from)) row.high[lane] = now.state.rows()[slot].high[from];
    } else {
      const uint32_t offset = (slot - code_.rowCount) * uint32_t{sizeof(uint32_t)};
      const size_t bytes = std::min<size_t>(sizeof(uint32_t), launch_.program.localBytes - offset);
      std::memcpy(&row.low[lane], now.state.localMemory(from) + offset, bytes);
    }
  }
  return builder_.constant(row);
}

TapeRecorder::Value TapeRecorder::uniform(uint32_t word) {
  Row row{};
  row.low.fill(word);
  return builder_.constant(row);
}

TapeRecorder::Value TapeRecorder::read(const Moment& now, uint32_t slot) {
  const LaneMask constantLanes = now.lanes & ~slotOf(now, slot).varying;
  Value merged = constantLanes != 0 ? constantIn({now.warp, now.state, now.operation, constantLanes}, slot) : kNone;
  bool wasDivided = false;
  for (const Piece& piece : slotOf(now, slot).pieces) {
    if ((piece.lanes & now.lanes) == 0) continue;
    if (merged == kNone) {
      merged = piece.value;
      continue;
    }

    // The lanes got their values on different paths.
    const Handler select = lanewise([](uint32_t mask, WordPair chosen, WordPair other) {
      return WordPair{(chosen.low & mask) | (other.low & ~mask), (chosen.high & mask) | (other.high & ~mask)};
    });
    merged = compute(now, select, {builder_.constant({expandMask(piece.lanes), {}}), piece.value, merged});
    wasDivided = true;
  }

  if (wasDivided) write({now.warp, now.state, now.operation, now.lanes & ~constantLanes}, slot, merged);
  return merged;
}

void TapeRecorder::write(const Moment& now, uint32_t slot, Value value) {
  Slot& written = slotOf(now, slot);
  if ((written.varying & now.lanes) != 0) {
    for (Piece& piece : written.pieces) piece.lanes &= ~now.lanes;
    std::erase_if(written.pieces, [](const Piece& piece) { return piece.lanes == 0; });
    written.varying &= ~now.lanes;
  }
  if (value == kNone) return;
  written.pieces.push_back({now.lanes, value});
  written.varying |= now.lanes;
}

void TapeRecorder::copy(const Moment& now, uint32_t from, uint32_t to) {
  if (from == to) return;
  write(now, to, kNone);
  for (const Piece& piece : slotOf(now, from).pieces) {
    if (const LaneMask lanes = piece.lanes & now.lanes) {
      write({now.warp, now.state, now.operation, lanes}, to, piece.value);
    }
  }
}

TapeRecorder::Value TapeRecorder::compute(const Moment& now, Handler handler, std::initializer_list<Value> inputs) {
  Tape::Step step{.handler = handler};
  std::ranges::copy(inputs, step.inputs.begin());
  return builder_.addWithResult(step, now.lanes);
}

void TapeRecorder::guard(const Moment& now, uint32_t row, uint32_t bits) {
  if (!varies(now, row)) return;
  Tape::Step step{.action = Tape::Action::Guard, .detail = bits};
  step.inputs[0] = read(now, row);
  step.inputs[1] = constantIn(now, row);
  builder_.addUnlessRepeated(step, now.lanes, placeOf(now, code_));
}

bool TapeRecorder::isWideResult(const Operation& operation, uint32_t index) const {
  const Program& program = launch_.program;
  return program.registerBytes[program.instructions[operation.instruction].results[index]] == sizeof(uint64_t);
}

void TapeRecorder::before(const Moment& now) {
  if (hasFailed()) return;
  const Operation& operation = now.operation;
  switch (operation.op) {
    case Op::Compute: recordCompute(now); break;
    case Op::Jump:
      if (operation.inputCount != 0) guard(now, operation.inputs[0], 1);
      return;

    case Op::Load:
    case Op::Store:
    case Op::Atomic:
    case Op::LoadFrame:
    case Op::StoreFrame: recordAccess(now); break;
    case Op::LoadParameter:
      for (const uint32_t row : code_.resultsOf(operation)) write(now, row, kNone);
      break;

    case Op::Mark: {
      const SiteKind kind = launch_.program.sites[operation.site].kind;
      if (kind == SiteKind::Print || kind == SiteKind::PrintArgument) hasFailed_ = true;
      return;
    }
    case Op::Fence:
    case Op::ReadSpecialRegister: hasFailed_ = true; return;

    case Op::Barrier:
    case Op::Collective:
    case Op::LoopBackEdge:
    case Op::Exit:
    case Op::Bind:
    case Op::Describe: return;
  }

  // Only when an instruction ends is it known that a row holds a register, and how wide that is.
  for (const uint32_t row : code_.resultsOf(operation)) slotOf(now, row).narrow &= ~now.lanes;
  const std::vector<uint32_t>& registers = launch_.program.instructions[operation.instruction].results;
  for (uint32_t i = 0; operation.endsInstruction && i < registers.size(); ++i) {
    if (!isWideResult(operation, i)) slotOf(now, code_.rowOfRegister[registers[i]]).narrow |= now.lanes;
  }
}

void TapeRecorder::recordCompute(const Moment& now) {
  const Operation& operation = now.operation;
  const auto inputs = std::span(operation.inputs).first(operation.inputCount);
  if (std::ranges::none_of(inputs, [&](uint32_t row) { return varies(now, row); })) {
    return write(now, operation.results[0], kNone);
  }
  if (operation.handler == copyHandler(4) || operation.handler == copyHandler(8)) {
    return copy(now, inputs[0], operation.results[0]);
  }

  Tape::Step step{.rounding = operation.rounding, .handler = operation.handler};
  std::ranges::transform(inputs, step.inputs.begin(), [&](uint32_t row) { return read(now, row); });
  if (!hazards_.empty() && hazards_[operation.instruction] != Hazard::None) {
    guardAgainst(hazards_[operation.instruction], now, step);
  }
  write(now, operation.results[0], builder_.addUnlessRepeated(step, now.lanes, placeOf(now, code_)));
}

void TapeRecorder::guardAgainst(Hazard hazard, const Moment& now, const Tape::Step& step) {
  const Operation& operation = now.operation;
  const bool isWholeInstruction =
      operation.endsInstruction && (&operation == code_.operations.data() || (&operation - 1)->endsInstruction);
  const Program& program = launch_.program;
  const Handler test = testOf(hazard, program.registerBytes[program.instructions[operation.instruction].results[0]]);
  if (!isWholeInstruction || operation.inputCount != 2 || test == nullptr) {
    hasFailed_ = true;
    return;
  }

  // The test and its guard each have a place of their own, beside that of the step.
  constexpr uint64_t kTestPlace = 1 << 8;
  constexpr uint64_t kGuardPlace = 2 << 8;
  Tape::Step guard{.action = Tape::Action::Guard, .detail = 1};
  guard.inputs[0] =
      builder_.addUnlessRepeated({.handler = test, .inputs = step.inputs}, now.lanes, placeOf(now, code_) | kTestPlace);
  guard.inputs[1] = uniform(0);
  builder_.addUnlessRepeated(guard, now.lanes, placeOf(now, code_) | kGuardPlace);
}

void TapeRecorder::beforeLeaving(const Moment& now) {
  const Operation& operation = now.operation;
  if (operation.collective == CollectiveKind::Matrix) hasFailed_ = true;
  if (hasFailed()) return;

  // Only the value of a shuffle may vary. With all other inputs fixed, so are the results.
  const std::optional<ShuffleMode> mode = shuffleModeOf(operation.collective);
  const Program& program = launch_.program;
  const std::vector<Operand>& operands = program.instructions[operation.instruction].inputs;
  for (uint32_t i = mode ? 1 : 0; i < operation.inputCount; ++i) {
    const uint32_t bytes = operands[i].isRegister() ? program.registerBytes[operands[i].index()] : sizeof(uint32_t);
    guard(now, operation.inputs[i], bytes == 1 ? 1 : 8 * bytes);
  }

  if (mode) recordShuffle(now, *mode);
  for (uint32_t i = 0; i < operation.resultCount; ++i) {
    if (!mode || i != 0) write(now, operation.results[i], kNone);
    slotOf(now, operation.results[i]).narrow &= ~now.lanes;
  }
}

void TapeRecorder::recordShuffle(const Moment& now, ShuffleMode mode) {
  const Operation& operation = now.operation;
  Row sources{};
  for (const uint32_t lane : Lanes{now.lanes}) {
    const auto selector = static_cast<uint32_t>(now.state.read(operation.inputs[1], lane));
    const auto clamp = static_cast<uint32_t>(now.state.read(operation.inputs[2], lane));
    sources.low[lane] = shuffleSource(mode, lane, selector, clamp).value_or(lane);
    if (!hasLane(now.lanes, sources.low[lane])) hasFailed_ = true;
  }
  if (!varies(now, operation.inputs[0])) return write(now, operation.results[0], kNone);

  Tape::Step step{.action = Tape::Action::Shuffle};
  step.inputs[0] = read(now, operation.inputs[0]);
  step.inputs[1] = builder_.constant(sources);
  write(now, operation.results[0], builder_.addWithResult(step, now.lanes));
}

void TapeRecorder::afterLeaving(const EventLog& batch) {
  const Event& event = batch.events.back();
  const Site& site = launch_.program.sites[event.site];
  if (!hasFailed() && (site.kind == SiteKind::Barrier || site.ordersWarp())) builder_.addSynchronisation(batch, event);
}

}  // namespace warpwalk::cpu

#include "replay/index_ranges.hpp"

#include <algorithm>

#include "cpu/thread_runner.hpp"
#include "replay/timeline.hpp"

namespace warpwalk::replay {
namespace {

enum Role : uint8_t { FromIndex = 1, FromMemory = 2, InAddress = 4 };

/// By register, whichever way the threads go.
std::vector<uint32_t> rolesOf(const Program& program) {
  std::vector<uint32_t> roles(program.registerBytes.size());
  for (std::vector<uint32_t> before; before != roles;) {
    before = roles;
    for (const Instruction& instruction : program.instructions) {
      const bool computes = instruction.op == Op::Compute;
      const bool accesses = instruction.op == Op::Load || instruction.op == Op::Store || instruction.op == Op::Atomic;
      uint32_t forward = computes || instruction.op == Op::LoadParameter ? 0 : uint32_t{FromMemory};
      for (const Operand& input : instruction.inputs) {
        const bool index = input.kind == Operand::Kind::Builtin &&
                           input.value < static_cast<uint64_t>(Builtin::GridDimX) && input.value % 6 < 3;
        if (computes && index) forward |= FromIndex;
        if (!input.isRegister()) continue;
        if (computes) forward |= roles[input.index()] & (FromIndex | FromMemory);
        if (computes) roles[input.index()] |= roles[instruction.results[0]] & InAddress;
        if (accesses && &input == instruction.inputs.data()) roles[input.index()] |= InAddress;
      }
      for (const uint32_t result : instruction.results) roles[result] |= forward;
    }
  }
  return roles;
}

/// By variable: its place in `ranges`, which the copies of an inlined helper's variable share, or kNone.
std::vector<uint32_t> placeIndexVariables(const Program& program, std::vector<IndexRange>& ranges) {
  const std::vector<uint32_t> roles = rolesOf(program);
  std::vector<uint32_t> ofVariable(program.variables.size());
  for (const Instruction& instruction : program.instructions) {
    if (instruction.op == Op::Bind && instruction.inputs[0].isRegister()) {
      ofVariable[instruction.target] |= roles[instruction.inputs[0].index()];
    }
  }
  std::map<std::pair<std::string, SourceLine>, uint32_t> known;
  std::vector<uint32_t> places(program.variables.size(), kNone);
  for (size_t i = 0; i < places.size(); ++i) {
    const Variable& variable = program.variables[i];
    const bool index = (ofVariable[i] & InAddress) != 0 || ofVariable[i] == FromIndex;
    if (!index || variable.argument || !variable.element.isScalar() || !isInteger(variable.element.fields[0].type)) {
      continue;
    }
    const auto [entry, added] = known.try_emplace({variable.name, variable.line}, size32(ranges));
    if (added) ranges.push_back({variable.name, INT64_MAX, INT64_MIN});
    places[i] = entry->second;
  }
  for (const auto& [key, place] : known) {
    const auto namesakes = std::ranges::count(known, key.first, [](const auto& entry) { return entry.first.first; });
    if (namesakes > 1) ranges[place].name += " (line " + std::to_string(key.second.line) + ")";
  }
  return places;
}

}  // namespace

std::vector<IndexRange> builtinRanges(const Launch& launch) {
  const auto along = [](Builtin first, uint32_t axis) {
    return static_cast<Builtin>(static_cast<uint32_t>(first) + axis);
  };
  uint32_t rank = std::max(launch.grid.rank(), launch.block.rank());
  for (uint32_t axis = rank; axis < 3; ++axis) {
    if (launch.program.uses(along(Builtin::ThreadX, axis), true) ||
        launch.program.uses(along(Builtin::BlockX, axis), true)) {
      rank = axis + 1;
    }
  }
  std::vector<IndexRange> ranges;
  for (const Builtin first : {Builtin::ThreadX, Builtin::BlockX, Builtin::BlockDimX, Builtin::GridDimX}) {
    const Dim3 extent = first == Builtin::ThreadX || first == Builtin::BlockDimX ? launch.block : launch.grid;
    const bool index = first == Builtin::ThreadX || first == Builtin::BlockX;
    for (uint32_t axis = 0; axis < rank; ++axis) {
      const int64_t size = extent[axis];
      ranges.push_back({std::string(sourceNameOf(along(first, axis))), index ? 0 : size, index ? size - 1 : size});
    }
  }
  return ranges;
}

std::vector<IndexRange> variableRanges(const Recording& recording, uint32_t launch, const std::stop_token& stop) {
  const LaunchRecord& record = recording.launches[launch];
  const Program& program = record.launch.program;
  std::vector<IndexRange> ranges;
  const std::vector<uint32_t> places = placeIndexVariables(program, ranges);
  const MemoryMap map(record.launch, recording.buffersOf(launch));
  const cpu::Code code(program, cpu::Code::Use::Replay);
  const Timeline timeline(record, map);
  // Registers share rows, so a value is read while it is fresh.
  std::vector<uint64_t> bits(program.registerBytes.size());
  for (const uint32_t block : record.keptBlocks) {
    for (ThreadId thread{block}; thread.thread < record.launch.threadsPerBlock() && !stop.stop_requested();
         ++thread.thread) {
      const std::vector<uint32_t> events = timeline.eventsOf(thread);
      cpu::ThreadRunner runner(record.launch, code, map, record.log, events, thread);
      while (const auto executed = runner.next()) {
        const Instruction& instruction = program.instructions[executed->instruction];
        for (const uint32_t result : instruction.results) bits[result] = runner.valueOf(result);
        if (instruction.op != Op::Bind || places[instruction.target] == kNone) continue;
        const Operand input = instruction.inputs[0];
        const Scalar type = program.variables[instruction.target].element.fields[0].type;
        const int64_t value =
            Value{type, lowBytes(input.isRegister() ? bits[input.index()] : input.value, sizeOf(type))}.integer();
        IndexRange& range = ranges[places[instruction.target]];
        range.lowest = std::min(range.lowest, value);
        range.highest = std::max(range.highest, value);
      }
    }
  }
  std::erase_if(ranges, [](const IndexRange& range) { return range.lowest > range.highest; });
  return ranges;
}

}  // namespace warpwalk::replay

#include "replay/index_ranges.hpp"

#include <algorithm>

#include "cpu/thread_runner.hpp"
#include "replay/timeline.hpp"

namespace warpwalk::replay {
namespace {

/// What a register's value comes from and goes into. These are flags, since a register can have several roles.
enum Role : uint8_t {
  FromIndex = 1,   ///< It is computed from threadIdx or blockIdx.
  FromMemory = 2,  ///< It is computed from something that came from outside the thread.
  InAddress = 4,   ///< It goes into the address of an access.
};

bool isThreadOrBlockIndex(const Operand& operand) {
  if (operand.kind != Operand::Kind::Builtin) return false;
  switch (static_cast<Builtin>(operand.value)) {
    case Builtin::ThreadX:
    case Builtin::ThreadY:
    case Builtin::ThreadZ:
    case Builtin::BlockX:
    case Builtin::BlockY:
    case Builtin::BlockZ: return true;
    default: return false;
  }
}

/// Carries FromIndex and FromMemory forwards through one instruction, and InAddress backwards.
void propagateRoles(const Instruction& instruction, std::vector<uint32_t>& roles) {
  uint32_t ofResults = 0;
  if (instruction.op == Op::Compute) {
    for (const Operand& input : instruction.inputs) {
      if (isThreadOrBlockIndex(input)) ofResults |= FromIndex;
      if (!input.isRegister()) continue;
      ofResults |= roles[input.index()] & (FromIndex | FromMemory);
      roles[input.index()] |= roles[instruction.results[0]] & InAddress;
    }
  } else if (instruction.op != Op::LoadParameter) {
    ofResults = FromMemory;
  }
  for (const uint32_t result : instruction.results) roles[result] |= ofResults;

  const bool isAccess = instruction.op == Op::Load || instruction.op == Op::Store || instruction.op == Op::Atomic;
  if (isAccess && instruction.inputs[0].isRegister()) roles[instruction.inputs[0].index()] |= InAddress;
}

/// Returns the roles that each variable has on any path through the program.
std::vector<uint32_t> rolesOfVariables(const Program& program) {
  std::vector<uint32_t> ofRegister(program.registerBytes.size());
  for (std::vector<uint32_t> before; before != ofRegister;) {
    before = ofRegister;
    for (const Instruction& instruction : program.instructions) propagateRoles(instruction, ofRegister);
  }

  std::vector<uint32_t> ofVariable(program.variables.size());
  for (const Instruction& instruction : program.instructions) {
    if (instruction.op == Op::Bind && instruction.inputs[0].isRegister()) {
      ofVariable[instruction.target] |= ofRegister[instruction.inputs[0].index()];
    }
  }
  return ofVariable;
}

bool isIndexVariable(const Variable& variable, uint32_t roles) {
  if (variable.argument || !variable.element.isScalar() || !isInteger(variable.element.fields[0].type)) return false;
  return (roles & InAddress) != 0 || roles == FromIndex;
}

/// The index variables of a program, and the values that they have been seen to take.
struct IndexVariables {
  std::vector<IndexRange> ranges;
  /// For each variable, its index in `ranges` or kNone. The copies of an inlined function's variable share a range.
  std::vector<uint32_t> rangeOfVariable;
};

/// Returns the index variables with empty ranges.
IndexVariables findIndexVariables(const Program& program) {
  const std::vector<uint32_t> roles = rolesOfVariables(program);
  IndexVariables found{.rangeOfVariable = std::vector<uint32_t>(program.variables.size(), kNone)};
  std::map<std::pair<std::string, SourceLine>, uint32_t> rangeOfDeclaration;
  for (size_t i = 0; i < program.variables.size(); ++i) {
    const Variable& variable = program.variables[i];
    if (!isIndexVariable(variable, roles[i])) continue;
    const auto [entry, added] = rangeOfDeclaration.try_emplace({variable.name, variable.line}, size32(found.ranges));
    if (added) found.ranges.push_back({variable.name, INT64_MAX, INT64_MIN});
    found.rangeOfVariable[i] = entry->second;
  }

  // Variables with the same name are told apart by their lines.
  for (const auto& [declaration, range] : rangeOfDeclaration) {
    const auto& [name, line] = declaration;
    const auto namesakes =
        std::ranges::count(rangeOfDeclaration, name, [](const auto& each) { return each.first.first; });
    if (namesakes > 1) found.ranges[range].name += " (line " + std::to_string(line.line) + ")";
  }
  return found;
}

/// Runs one thread, and widens the ranges by what it assigns. `bits` has room for the value of each register.
void widenRanges(const Program& program, cpu::ThreadRunner& runner, std::vector<uint64_t>& bits,
                 IndexVariables& variables) {
  while (const auto executed = runner.next()) {
    // The interpreter reuses a register's storage, so each value is copied as soon as it is made.
    const Instruction& instruction = program.instructions[executed->instruction];
    for (const uint32_t result : instruction.results) bits[result] = runner.valueOf(result);
    if (instruction.op != Op::Bind || variables.rangeOfVariable[instruction.target] == kNone) continue;

    const Operand input = instruction.inputs[0];
    const Scalar type = program.variables[instruction.target].element.fields[0].type;
    const uint64_t assigned = input.isRegister() ? bits[input.index()] : input.value;
    const int64_t value = Value{type, lowBytes(assigned, sizeOf(type))}.integer();
    IndexRange& range = variables.ranges[variables.rangeOfVariable[instruction.target]];
    range.lowest = std::min(range.lowest, value);
    range.highest = std::max(range.highest, value);
  }
}

using Axes = std::array<Builtin, 3>;
constexpr Axes kThreadIdx{Builtin::ThreadX, Builtin::ThreadY, Builtin::ThreadZ};
constexpr Axes kBlockIdx{Builtin::BlockX, Builtin::BlockY, Builtin::BlockZ};
constexpr Axes kBlockDim{Builtin::BlockDimX, Builtin::BlockDimY, Builtin::BlockDimZ};
constexpr Axes kGridDim{Builtin::GridDimX, Builtin::GridDimY, Builtin::GridDimZ};

}  // namespace

std::vector<IndexRange> builtinRanges(const Launch& launch) {
  // The user's code may read an index along an axis that the launch does not have.
  const auto userReads = [&](Builtin builtin) { return launch.program.uses(builtin, /*byUser=*/true); };
  uint32_t rank = std::max(launch.grid.rank(), launch.block.rank());
  for (uint32_t axis = rank; axis < kThreadIdx.size(); ++axis) {
    if (userReads(kThreadIdx[axis]) || userReads(kBlockIdx[axis])) rank = axis + 1;
  }

  std::vector<IndexRange> ranges;
  const auto addIndices = [&](const Axes& builtins, Dim3 extent) {
    for (uint32_t axis = 0; axis < rank; ++axis) {
      ranges.push_back({std::string(sourceNameOf(builtins[axis])), 0, int64_t{extent[axis]} - 1});
    }
  };
  const auto addSizes = [&](const Axes& builtins, Dim3 extent) {
    for (uint32_t axis = 0; axis < rank; ++axis) {
      ranges.push_back({std::string(sourceNameOf(builtins[axis])), extent[axis], extent[axis]});
    }
  };
  addIndices(kThreadIdx, launch.block);
  addIndices(kBlockIdx, launch.grid);
  addSizes(kBlockDim, launch.block);
  addSizes(kGridDim, launch.grid);
  return ranges;
}

std::vector<IndexRange> variableRanges(const Recording& recording, uint32_t launch, const std::stop_token& stop) {
  const LaunchRecord& record = recording.launches[launch];
  const Program& program = record.launch.program;
  const MemoryMap map(record.launch, recording.buffersOf(launch));
  const cpu::Code code(program, cpu::Code::Use::Replay);
  const Timeline timeline(record, map);

  IndexVariables variables = findIndexVariables(program);
  std::vector<uint64_t> bits(program.registerBytes.size());
  for (const uint32_t block : record.keptBlocks) {
    for (uint32_t thread = 0; thread < record.launch.threadsPerBlock() && !stop.stop_requested(); ++thread) {
      const std::vector<uint32_t> events = timeline.eventsOf({block, thread});
      cpu::ThreadRunner runner(record.launch, code, map, record.log, events, {block, thread});
      widenRanges(program, runner, bits, variables);
    }
  }

  // Leave out the variables that no thread assigned.
  std::vector<IndexRange> ranges = std::move(variables.ranges);
  std::erase_if(ranges, [](const IndexRange& range) { return range.lowest > range.highest; });
  return ranges;
}

}  // namespace warpwalk::replay

#include "analysis/written_buffers.hpp"

namespace warpwalk::analysis {
namespace {

/// The set of arrays that a value may point into, with one bit for each slot. Slots that are 64 apart share a bit.
using Targets = uint64_t;

constexpr Targets kAnyTarget = ~Targets{0};

Targets targetBit(size_t slot) { return Targets{1} << (slot % 64); }

/// A flow-insensitive points-to analysis: it finds the arrays that each register may point into, anywhere in the code.
class PointerFlow {
 public:
  PointerFlow(const Launch& launch, const MemoryMap& map)
      : launch_(launch), map_(map), registers_(launch.program.registerBytes.size()) {
    // Repeat until a fixed point is reached.
    while (grew_) {
      grew_ = false;
      for (const Instruction& instruction : launch.program.instructions) follow(instruction);
    }
  }

  [[nodiscard]] Targets targetsOf(Operand operand) const {
    return operand.isRegister() ? registers_[operand.index()] : targetOf(operand.value);
  }

 private:
  /// Returns the array that a constant points into, if it points into any.
  [[nodiscard]] Targets targetOf(uint64_t word) const {
    const uint64_t address = map_.resolve(word);
    return map_.arrayAt(address) != nullptr ? targetBit(map_.slotOf(rangeOf(address))) : 0;
  }

  /// Returns the targets of every 8-byte word of the kernel's arguments that a load overlaps.
  [[nodiscard]] Targets targetsOfArguments(const Instruction& load) const {
    const Bytes& arguments = launch_.arguments;
    uint64_t end = load.offset + (load.inputs.empty() ? 0 : load.inputs[0].value);
    const uint64_t first = end / 8 * 8;
    for (const uint32_t result : load.results) end += launch_.program.registerBytes[result];

    Targets targets = 0;
    for (uint64_t offset = first; offset < end && offset + 8 <= arguments.size(); offset += 8) {
      targets |= targetOf(loadBits(&arguments[offset], 8));
    }
    return targets;
  }

  void widen(Targets& known, Targets more) {
    grew_ = grew_ || (more & ~known) != 0;
    known |= more;
  }

  void follow(const Instruction& instruction) {
    Targets inputs = 0;
    for (const Operand& input : instruction.inputs) inputs |= targetsOf(input);

    for (const uint32_t result : instruction.results) {
      const uint32_t bytes = launch_.program.registerBytes[result];
      if (instruction.op == Op::LoadParameter) {
        widen(registers_[result], targetsOfArguments(instruction));
      } else if (instruction.op == Op::Load || instruction.op == Op::LoadFrame || instruction.op == Op::Atomic) {
        // Memory may hold any pointer.
        widen(registers_[result], bytes == 8 ? kAnyTarget : 0);
      } else if (bytes > 1) {
        widen(registers_[result], inputs);
      }
    }
  }

  const Launch& launch_;
  const MemoryMap& map_;
  std::vector<Targets> registers_;
  bool grew_ = true;
};

}  // namespace

std::vector<bool> possiblyWrittenArrays(const Launch& launch, const MemoryMap& map) {
  const PointerFlow flow(launch, map);
  Targets written = 0;
  for (const Instruction& instruction : launch.program.instructions) {
    if (instruction.op == Op::Store || instruction.op == Op::Atomic) {
      written |= flow.targetsOf(instruction.inputs.at(0));
    }
  }

  std::vector<bool> slots;
  for (size_t slot = 0; slot < map.ranges().size(); ++slot) slots.push_back((written & targetBit(slot)) != 0);
  return slots;
}

}  // namespace warpwalk::analysis

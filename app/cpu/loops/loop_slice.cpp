#include "cpu/loops/loop_slice.hpp"

#include <algorithm>

namespace warpwalk::cpu {
namespace {

/// Slicing takes more than linear time, so a loop with more instructions than this is not sliced.
constexpr uint32_t kLongestSlicedLoop = 20'000;
constexpr ArraySet kEveryArray = ~ArraySet{0};
/// All of a thread's local memory counts as one array, since a variable and its frame are the same bytes.
constexpr ArraySet kLocalArrays = 1;

bool readsMemory(Op op) { return op == Op::Load || op == Op::LoadFrame || op == Op::Atomic; }
bool writesMemory(Op op) { return op == Op::Store || op == Op::StoreFrame || op == Op::Atomic; }
bool isConditionalJump(const Instruction& instruction) {
  return instruction.op == Op::Jump && !instruction.inputs.empty();
}

/// Whether an instruction's results follow from its inputs and from memory alone.
bool needsOnlyItsThread(const Instruction& instruction) {
  // These three also read the carry flag, which is not among their inputs.
  const std::string& name = instruction.mnemonic;
  if (name.starts_with("addc") || name.starts_with("subc") || name.starts_with("madc")) return false;
  const Op op = instruction.op;
  return op != Op::Barrier && op != Op::Collective && op != Op::ReadSpecialRegister;
}

/// Knows which arrays each access of a launch may touch, by following pointers from the arguments and the constants.
class PointerTargets {
 public:
  PointerTargets(const Launch& launch, const MemoryMap& map)
      : launch_(launch), map_(map), ofRegister_(launch.program.registerBytes.size()) {
    for (bool grew = true; grew;) {
      grew = false;
      for (const Instruction& instruction : launch.program.instructions) {
        for (uint32_t i = 0; i < instruction.results.size(); ++i) {
          ArraySet& known = ofRegister_[instruction.results[i]];
          const ArraySet added = ofResult(instruction, i) & ~known;
          known |= added;
          grew = grew || added != 0;
        }
      }
    }
  }

  [[nodiscard]] ArraySet ofAccess(const Instruction& access) const {
    if (access.op == Op::LoadFrame || access.op == Op::StoreFrame) return kLocalArrays;
    const ArraySet known = ofOperand(access.inputs[0]);
    return known != 0 ? known : kEveryArray;
  }

 private:
  [[nodiscard]] ArraySet ofPointer(uint64_t pointer) const {
    const uint64_t address = map_.resolve(pointer);
    return map_.arrayAt(address) != nullptr ? arraySetOf(address) : 0;
  }

  [[nodiscard]] ArraySet ofOperand(Operand operand) const {
    if (operand.isRegister()) return ofRegister_[operand.index()];
    return operand.kind == Operand::Kind::Integer ? ofPointer(operand.value) : 0;
  }

  [[nodiscard]] ArraySet ofResult(const Instruction& instruction, uint32_t position) const {
    if (instruction.op == Op::Compute) {
      ArraySet arrays = 0;
      for (const Operand& input : instruction.inputs) arrays |= ofOperand(input);
      return arrays;
    }

    // Any other value that is as wide as a pointer may be one, but only an argument's value is known.
    constexpr uint32_t kPointerBytes = sizeof(uint64_t);
    if (launch_.program.registerBytes[instruction.results[position]] != kPointerBytes) return 0;
    const uint64_t offset = instruction.offset + uint64_t{position} * kPointerBytes;
    if (instruction.op != Op::LoadParameter || offset + kPointerBytes > launch_.arguments.size()) return kEveryArray;
    return ofPointer(loadBits(&launch_.arguments[offset], kPointerBytes));
  }

  const Launch& launch_;
  const MemoryMap& map_;
  std::vector<ArraySet> ofRegister_;
};

/// Finds the slice of one loop.
class Slicer {
 public:
  Slicer(const Program& program, const PointerTargets& targets, LoopSlice& slice)
      : program_(program), targets_(targets), slice_(slice), needed_(program.registerBytes.size()) {}

  void run() {
    slice_.members.resize(slice_.last - slice_.first + 1);
    slice_.rejoinsAt.resize(slice_.members.size());
    controlsFrom_.resize(slice_.members.size());
    for (uint32_t index = slice_.first; index <= slice_.last; ++index) {
      if (isConditionalJump(program_.instructions[index])) findControlledRange(index);
    }

    for (bool grew = true; grew;) {
      grew = false;
      for (uint32_t index = slice_.last + 1; index-- > slice_.first;) {
        if (slice_.decides(index) || !matters(index)) continue;
        add(index);
        grew = true;
      }
    }

    for (uint32_t index = slice_.first; index <= slice_.last; ++index) noteEffects(index);
  }

 private:
  /// Finds the smallest range of instructions after a conditional jump that no jump leaves, unless it leaves the loop.
  void findControlledRange(uint32_t jump) {
    uint32_t from = jump;
    uint32_t end = jump + 1;
    for (uint32_t index = from; index < end;) {
      const Instruction& instruction = program_.instructions[index++];
      if (instruction.op != Op::Jump || !slice_.holds(instruction.target)) continue;
      end = std::max(end, instruction.target);
      if (instruction.target < from) index = from = instruction.target;
    }
    controlsFrom_[jump - slice_.first] = from;
    slice_.rejoinsAt[jump - slice_.first] = end;
  }

  /// Whether an instruction leaves the loop, or can affect one that is in the slice already.
  [[nodiscard]] bool matters(uint32_t index) const {
    const Instruction& instruction = program_.instructions[index];
    if (instruction.op == Op::Exit || (instruction.op == Op::Jump && !slice_.holds(instruction.target))) return true;
    if (writesMemory(instruction.op) && (targets_.ofAccess(instruction) & reads_) != 0) return true;
    if (!isConditionalJump(instruction)) {
      return std::ranges::any_of(instruction.results, [this](uint32_t result) { return needed_[result]; });
    }

    const uint32_t end = slice_.rejoinsAt[index - slice_.first];
    for (uint32_t controlled = controlsFrom_[index - slice_.first]; controlled < end; ++controlled) {
      if (slice_.decides(controlled)) return true;
    }
    return false;
  }

  void add(uint32_t index) {
    const Instruction& instruction = program_.instructions[index];
    slice_.members[index - slice_.first] = true;
    slice_.runsAlone = slice_.runsAlone && needsOnlyItsThread(instruction);
    slice_.registers.insert(slice_.registers.end(), instruction.results.begin(), instruction.results.end());
    if (readsMemory(instruction.op)) reads_ |= targets_.ofAccess(instruction);
    for (const Operand& input : instruction.inputs) {
      if (input.isRegister()) needed_[input.index()] = true;
    }
  }

  void noteEffects(uint32_t index) {
    const Instruction& instruction = program_.instructions[index];
    if (writesMemory(instruction.op) && !slice_.decides(index)) slice_.otherWrites |= targets_.ofAccess(instruction);
    if (instruction.site == kNone) return;
    slice_.polls = slice_.polls || program_.sites[instruction.site].synchronising;
    slice_.meetsOthers = slice_.meetsOthers || program_.sites[instruction.site].waitsForOthers();
  }

  const Program& program_;
  const PointerTargets& targets_;
  LoopSlice& slice_;
  std::vector<uint32_t> controlsFrom_;  ///< For each conditional jump, the first instruction that it controls.
  std::vector<bool> needed_;            ///< For each register, whether the slice reads it.
  ArraySet reads_ = 0;
};

}  // namespace

ArraySet arraySetOf(uint64_t address) {
  if (spaceOf(address) == Space::Local) return kLocalArrays;
  constexpr uint64_t kOtherBits = 63;
  return ArraySet{2} << rangeOf(address) % kOtherBits;
}

std::vector<LoopSlice> sliceLoops(const Launch& launch, const MemoryMap& map) {
  const Program& program = launch.program;
  const PointerTargets targets(launch, map);

  std::vector<LoopSlice> slices;
  for (uint32_t index = 1; index < program.instructions.size(); ++index) {
    // A recursive call counts as a pass too, but no jump follows it directly.
    const Instruction& pass = program.instructions[index - 1];
    const Instruction& jump = program.instructions[index];
    if (pass.op != Op::LoopBackEdge || jump.op != Op::Jump || jump.target >= index) continue;

    LoopSlice& slice = slices.emplace_back(program.sites[pass.site].loop, jump.target, index);
    slice.runsAlone = index - jump.target < kLongestSlicedLoop;
    if (slice.runsAlone) Slicer(program, targets, slice).run();
  }
  return slices;
}

}  // namespace warpwalk::cpu

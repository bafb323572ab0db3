#include "replay/flow/thread_flow.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/thread_runner.hpp"
#include "replay/memory_history.hpp"

namespace warpwalk::replay {
namespace {

using Node = ThreadFlow::Node;
using Kind = Node::Kind;
using Executed = cpu::ThreadRunner::Executed;
using Links = std::vector<uint32_t>;

/// A shuffle moves one 32-bit register.
constexpr uint32_t kShuffledBytes = 4;

/// A register's value, and where it came from. Each byte has its own node, since the compiler packs a struct's members
/// into words.
struct Shadow {
  std::array<uint32_t, 8> bytes{kNone, kNone, kNone, kNone, kNone, kNone, kNone, kNone};
  Value value;
};

/// Appends those of the nodes that `links` does not have yet, except kNone.
void addOnce(Links& links, std::span<const uint32_t> nodes) {
  for (const uint32_t node : nodes) {
    if (node != kNone && std::ranges::count(links, node) == 0) links.push_back(node);
  }
}

bool isNonFinite(Value value) { return isFloat(value.type) && !std::isfinite(value.number()); }

/// Builds a ThreadFlow by running the thread again, with a shadow for each register and each byte of its frame.
class FlowTracer {
 public:
  FlowTracer(const Launch& launch, const EventLog& log, const ReplayCode& code, const DataBranches& branches,
             const MemoryMap& map, std::span<const uint32_t> events, ThreadId thread, ThreadFlow::Detail detail,
             ThreadFlow& flow)
      : log_(log),
        program_(launch.program),
        code_(code),
        branches_(branches),
        map_(map),
        events_(events),
        lane_(thread.thread % kWarpSize),
        notesNonFinite_(detail == ThreadFlow::Detail::NonFinite),
        runner_(launch, code.decoded, map, log, events, thread),
        flow_(flow),
        registers_(program_.registerBytes.size()),
        frame_(program_.localBytes, kNone) {}

  void run() {
    while (const auto executed = runner_.next()) {
      while (!openBranches_.empty() && executed->instruction >= openBranches_.back().region->end) closeBranch();

      pc_ = executed->instruction;
      event_ = events_[eventsTaken_];
      follow(*executed, program_.instructions[pc_]);

      if (executed->event == kNone) continue;
      ++eventsTaken_;
      if (program_.sites[log_.events[event_].site].kind != SiteKind::Opaque) previousEvent_ = event_;
    }
    flow_.isComplete = eventsTaken_ == events_.size();
  }

 private:
  /// A branch on data whose paths have not reconverged yet.
  struct OpenBranch {
    const BranchRegion* region;
    uint32_t instruction;
    uint32_t condition;  ///< The node of what it tested.
    uint32_t event;      ///< The event of its first test.
    std::vector<cpu::ThreadRunner::AvoidedWrite> avoidedFrameWrites;
  };

  /// The nodes of the bytes that an instruction copies, from the lowest byte of its first result upwards.
  struct MovedBytes {
    std::array<uint32_t, 16> nodes{};
    uint32_t count = 0;
  };

  void follow(const Executed& executed, const Instruction& instruction) {
    if (steers(instruction)) noteSteering(instruction.inputs[0]);

    switch (instruction.op) {
      case Op::Compute: return compute(instruction);
      case Op::Describe: return collapseCall(instruction);
      case Op::Jump: return openBranch(instruction, executed);
      case Op::Bind: return endStatement(instruction, instruction.inputs[0]);
      case Op::LoopBackEdge:
        if (!instruction.library) ++statement_;
        return;
      case Op::Mark:
        if (!instruction.inputs.empty()) addOutput(shadowOf(instruction.inputs[0]).bytes);
        return;
      case Op::Collective:
        if (isMatrixMnemonic(instruction.mnemonic)) return exchangeMatrices(instruction);
        [[fallthrough]];
      case Op::Barrier: return exchange(instruction, executed.sourceLane);
      case Op::Load:
      case Op::Store:
      case Op::Atomic:
        if (executed.event != kNone) return accessMemory(instruction);
        [[fallthrough]];
      default:
        for (const uint32_t result : instruction.results) setRegister(result, meaning().resultType, kNone);
        if (executed.frameOffset) accessFrame(instruction, *executed.frameOffset);
    }
  }

  /// Whether the instruction's first input has an effect that the links between nodes do not show.
  [[nodiscard]] bool steers(const Instruction& instruction) const {
    if (instruction.inputs.empty()) return false;
    if (instruction.op == Op::Jump) return branches_.at(pc_) == nullptr || branches_.at(pc_)->acts;
    return instruction.op == Op::Load || instruction.op == Op::Store || instruction.op == Op::Atomic;
  }

  void noteSteering(Operand operand) { std::ranges::copy(nodesIn({&operand, 1}), std::back_inserter(flow_.steering)); }

  // Shadows and nodes.

  [[nodiscard]] const Meaning& meaning() const { return code_.meanings[pc_]; }

  /// An operand that is not a register has a value but no nodes.
  [[nodiscard]] Shadow shadowOf(Operand operand) const {
    if (operand.isRegister()) return registers_[operand.index()];
    if (operand.kind == Operand::Kind::Float32) return {.value = {Scalar::F32, operand.value}};
    if (operand.kind == Operand::Kind::Float64) return {.value = {Scalar::F64, operand.value}};
    return {.value = {meaning().inputType.scalar(), operand.value}};
  }

  /// Returns the nodes of all the operands' bytes, each once.
  [[nodiscard]] Links nodesIn(std::span<const Operand> operands) const {
    Links nodes;
    for (const Operand& operand : operands) {
      if (operand.isRegister()) addOnce(nodes, registers_[operand.index()].bytes);
    }
    return nodes;
  }

  /// Gives a result of the current instruction its new value, with `node` as the origin of every byte.
  Shadow& setRegister(uint32_t result, Scalar type, uint32_t node) {
    Shadow& shadow = registers_[result];
    shadow = {.value = {type, lowBytes(runner_.valueOf(result), sizeOf(type))}};
    std::fill_n(shadow.bytes.begin(), program_.registerBytes[result], node);
    return shadow;
  }

  /// Adds a node at the current instruction and event, and returns its index.
  uint32_t addNode(Kind kind, Value value, const Links& sources = {}, const Links& conditions = {}) {
    const uint32_t firstLink = size32(flow_.links);
    flow_.links.insert(flow_.links.end(), sources.begin(), sources.end());
    flow_.links.insert(flow_.links.end(), conditions.begin(), conditions.end());
    return append(flow_.nodes, {.kind = kind,
                                .value = value,
                                .instruction = pc_,
                                .event = event_,
                                .roundEvent = event_,
                                .statement = statement_,
                                .firstLink = firstLink,
                                .sourceCount = size32(sources),
                                .conditionCount = size32(conditions)});
  }

  /// Adds a node of one of the kinds that have an address.
  uint32_t addNodeAt(uint64_t address, Kind kind, Value value, const Links& sources = {},
                     const Links& conditions = {}) {
    const uint32_t node = addNode(kind, value, sources, conditions);
    flow_.nodes[node].address = address;
    return node;
  }

  /// Gives a value that is about to leave the thread a Plain node, if none of its bytes has a node.
  Shadow withNode(Shadow shadow, uint32_t size) {
    if (std::ranges::count(shadow.bytes, kNone) == std::ssize(shadow.bytes)) {
      std::fill_n(shadow.bytes.begin(), size, addNode(Kind::Plain, shadow.value));
    }
    return shadow;
  }

  /// Notes the nodes of the bytes that leave the thread at the current event.
  void addOutput(std::span<const uint32_t> bytes) {
    flow_.outputs.push_back({event_, size32(flow_.links)});
    flow_.links.insert(flow_.links.end(), bytes.begin(), bytes.end());
  }

  // Arithmetic.

  void compute(const Instruction& instruction) {
    if (const MovedBytes moved = bytesMovedBy(instruction); moved.count > 0) return moveBytes(instruction, moved);
    if (meaning().base == "selp") return select(instruction);

    const Links sources = nodesIn(instruction.inputs);
    for (const uint32_t result : instruction.results) {
      const Scalar type = typeOfResult(result);
      const Value value{type, lowBytes(runner_.valueOf(result), sizeOf(type))};
      if (notesNonFinite_ && isNonFinite(value)) {
        setRegister(result, type, addNonFinite(value, sources, instruction.inputs));
      } else {
        setRegister(result, type, sources.empty() ? kNone : addNode(Kind::Computed, value, sources));
      }
    }
  }

  /// Adds the node of an operation that gave a NaN or an infinity, and notes the values of its operands.
  uint32_t addNonFinite(Value value, const Links& sources, std::span<const Operand> operands) {
    const uint32_t node = addNode(Kind::Computed, value, sources);
    std::vector<Value>& values = flow_.nonFiniteOperands[node];
    for (const Operand& operand : operands) {
      // A register that was filled as plain bits has the type that the instruction reads.
      const Value held = shadowOf(operand).value;
      values.push_back(meaning().inputType.isFloat() ? Value{meaning().inputType.scalar(), held.bits} : held);
    }
    return node;
  }

  /// Makes a call of a toolkit function one node, if it turned floating-point arguments into a NaN or an infinity.
  /// Such functions often put that result together from bits, or take it from a constant.
  bool collapseNonFiniteCall(const Instruction& instruction) {
    const uint32_t result = instruction.inputs[0].index();
    const uint32_t size = program_.registerBytes[result];
    const std::span<const Operand> arguments = std::span(instruction.inputs).subspan(1);
    const Value value{size == sizeof(double) ? Scalar::F64 : Scalar::F32, registers_[result].value.bits};
    if (!isNonFinite(value)) return false;

    // A double that was shuffled in halves has lost its type, but what the function computed from it has one.
    if (size == sizeof(double) && arguments.size() == 1 && arguments[0].isRegister() &&
        flow_.nonFiniteOperands.contains(registers_[result].bytes[0])) {
      Value& argument = registers_[arguments[0].index()].value;
      if (sizeOf(argument.type) == size) argument.type = value.type;
    }
    const auto hasThatType = [&](const Operand& argument) { return shadowOf(argument).value.type == value.type; };
    if (std::ranges::none_of(arguments, hasThatType)) return false;

    std::fill_n(registers_[result].bytes.begin(), size, addNonFinite(value, nodesIn(arguments), arguments));
    return true;
  }

  /// Only predicates have registers of one byte.
  [[nodiscard]] bool isPredicate(uint32_t result) const { return program_.registerBytes[result] == 1; }

  [[nodiscard]] Scalar typeOfResult(uint32_t result) const {
    return isPredicate(result) ? Scalar::Bool : meaning().resultType;
  }

  /// Returns no bytes unless the instruction does nothing but move whole bytes.
  [[nodiscard]] MovedBytes bytesMovedBy(const Instruction& instruction) const {
    const Meaning& what = meaning();
    const std::vector<Operand>& inputs = instruction.inputs;
    const uint32_t width = what.inputType.bytes;
    const auto isWholeBytes = [&](size_t input) {
      return inputs[input].kind == Operand::Kind::Integer && inputs[input].value % 8 == 0;
    };

    MovedBytes moved;
    const auto take = [&](size_t input, uint64_t first, uint64_t length) {
      const Shadow shadow = shadowOf(inputs[input]);
      const uint64_t end = std::min<uint64_t>(first + length, width);
      for (uint64_t byte = first; byte < end; ++byte) moved.nodes.at(moved.count++) = shadow.bytes[byte];
    };

    const bool convertsInteger = what.base == "cvt" && !what.inputType.isFloat() && !isFloat(what.resultType);
    if (what.base == "mov" || convertsInteger) {
      // A `mov` with several inputs packs them into one register.
      for (size_t i = 0; i < inputs.size(); ++i) take(i, 0, width / inputs.size());
    } else if (what.base == "bfe" && isWholeBytes(1) && isWholeBytes(2)) {
      // The inputs are the word, and the position and length of the field to extract.
      take(0, inputs[1].value / 8, inputs[2].value / 8);
    } else if (what.base == "bfi" && isWholeBytes(2) && isWholeBytes(3)) {
      // The inputs are the field, the word to insert it into, and the field's position and length.
      take(1, 0, inputs[2].value / 8);
      take(0, 0, inputs[3].value / 8);
      take(1, moved.count, width);
    }
    return moved;
  }

  /// Deals the moved bytes out to the results. Bytes beyond them, as from a sign extension, come from the last one.
  void moveBytes(const Instruction& instruction, const MovedBytes& moved) {
    const Scalar sourceType = shadowOf(instruction.inputs[0]).value.type;
    uint32_t next = 0;
    for (const uint32_t result : instruction.results) {
      Shadow& shadow = setRegister(result, typeAfterMove(result, sourceType), kNone);
      for (uint32_t byte = 0; byte < program_.registerBytes[result]; ++byte) {
        shadow.bytes[byte] = moved.nodes[std::min(next++, moved.count - 1)];
      }
    }
  }

  /// A value that is moved as plain bits of its own size keeps the type that it had.
  [[nodiscard]] Scalar typeAfterMove(uint32_t result, Scalar sourceType) const {
    if (isPredicate(result)) return Scalar::Bool;
    const uint32_t size = program_.registerBytes[result];
    const Scalar stated = meaning().resultType;
    const Scalar own = sizeOf(stated) <= size ? stated : PtxType{PtxType::Kind::Bits, size}.scalar();
    return sizeOf(sourceType) == size && !isFloat(own) ? sourceType : own;
  }

  /// Follows a `selp`. Only the selected input flows on. A predicate that comes from indices alone adds no condition.
  void select(const Instruction& instruction) {
    const std::span<const Operand> inputs(instruction.inputs);
    const Links conditions = nodesIn(inputs.last(1));
    for (const uint32_t result : instruction.results) {
      const bool holds = (shadowOf(inputs[2]).value.bits & 1) != 0;
      const Shadow selected = shadowOf(inputs[holds ? 0 : 1]);
      Scalar type = typeOfResult(result);
      if (sizeOf(selected.value.type) == sizeOf(type) && !isFloat(type)) type = selected.value.type;

      Shadow& shadow = setRegister(result, type, kNone);
      shadow.bytes = selected.bytes;
      if (!conditions.empty()) addConditions(shadow, program_.registerBytes[result], conditions, event_, event_);
    }
  }

  /// Makes a call of a toolkit function one operation on its arguments, whatever it does inside.
  void collapseCall(const Instruction& instruction) {
    if (notesNonFinite_ && collapseNonFiniteCall(instruction)) return;

    Shadow& result = registers_[instruction.inputs[0].index()];
    const uint32_t size = program_.registerBytes[instruction.inputs[0].index()];
    const bool hasOneNode =
        result.bytes[0] != kNone && std::cmp_equal(std::ranges::count(result.bytes, result.bytes[0]), size);
    if (!hasOneNode) return;

    // A pointer argument would hide what the function read through it, so then the result stays among the sources.
    const std::span<const Operand> inputs(instruction.inputs);
    const bool hasPointer = std::ranges::any_of(inputs, [&](const Operand& input) {
      return map_.arrayAt(map_.resolve(shadowOf(input).value.bits)) != nullptr;
    });
    const Links sources = nodesIn(hasPointer ? inputs : inputs.subspan(1));
    std::fill_n(result.bytes.begin(), size, addNode(Kind::Computed, result.value, sources));
  }

  /// Ends a statement that assigns a variable. What a statement such as `acc += in[i]` computed after its load is moved
  /// back to that load's event, so that the two are shown together.
  void endStatement(const Instruction& instruction, Operand assigned) {
    for (const uint32_t index : nodesIn({&assigned, 1})) {
      Node& node = flow_.nodes[index];
      const bool justComputed = node.statement == statement_ && node.event == event_ && node.kind == Kind::Computed;
      if (justComputed && instruction.completesSite && previousEvent_ != kNone) {
        node.event = previousEvent_;
        node.roundEvent = previousEvent_;
      }
    }
    ++statement_;
  }

  // Control dependence.

  /// Makes the first `size` bytes depend on the conditions. Each run of bytes with one origin gets a Selected node.
  void addConditions(Shadow& shadow, uint32_t size, const Links& conditions, uint32_t event, uint32_t roundEvent) {
    for (uint32_t first = 0, end = 0; first < size; first = end) {
      const uint32_t source = shadow.bytes[first];
      while (end < size && shadow.bytes[end] == source) ++end;

      Value value = shadow.value;
      if (end - first < size) {
        value = source != kNone ? flow_.nodes[source].value
                                : Value{Scalar::U64, lowBytes(shadow.value.bits >> (8 * first), end - first)};
      }
      const uint32_t node = addNode(Kind::Selected, value, source == kNone ? Links{} : Links{source}, conditions);
      flow_.nodes[node].event = event;
      flow_.nodes[node].roundEvent = roundEvent;
      std::fill(shadow.bytes.begin() + first, shadow.bytes.begin() + end, node);
    }
  }

  /// Makes a value that is being stored depend on every branch that the thread is inside.
  void addOpenConditions(Shadow& shadow, uint32_t size) {
    if (openBranches_.empty()) return;
    Links conditions;
    for (const OpenBranch& branch : openBranches_) conditions.push_back(branch.condition);
    addConditions(shadow, size, conditions, event_, openBranches_.front().event);
  }

  void openBranch(const Instruction& instruction, const Executed& executed) {
    const BranchRegion* region = branches_.at(pc_);
    if (region == nullptr) return;
    const uint32_t condition = shadowOf(instruction.inputs[0]).bytes[0];
    if (condition == kNone) return;

    // A branch that is still open from an earlier pass of its loop depends on all of its tests so far.
    auto branch = std::ranges::find(openBranches_, pc_, &OpenBranch::instruction);
    if (branch != openBranches_.end()) {
      branch->condition = addNode(Kind::Computed, {Scalar::Bool}, {branch->condition, condition});
    } else {
      branch = openBranches_.insert(openBranches_.end(), {region, pc_, condition, event_});
    }

    // Whatever the other path would have written keeps its value because of this condition.
    if (!region->writesMemory && !region->writesFrame) return;
    const uint32_t event = executed.event != kNone || previousEvent_ == kNone ? event_ : previousEvent_;
    for (const cpu::ThreadRunner::AvoidedWrite& write : runner_.writesAvoidedBefore(region->end)) {
      if (write.frameOffset) {
        branch->avoidedFrameWrites.push_back(write);
      } else {
        addAvoidedWrite(write, condition, event);
      }
    }
  }

  /// Adds an AvoidedWrite node for each cell that the write would have changed. A bad access would have changed none.
  void addAvoidedWrite(const cpu::ThreadRunner::AvoidedWrite& write, uint32_t condition, uint32_t event) {
    const Array* array = map_.arrayAt(write.address);
    const uint32_t bytes = program_.sites[program_.instructions[write.instruction].site].bytes;
    if (array == nullptr) return;
    if (!isAllowed(write.address, bytes, AccessKind::Write, map_.placements()[rangeOf(write.address)])) return;

    array->forEachCellIn(offsetOf(write.address), bytes, [&](uint64_t cell) {
      const uint64_t address = write.address - offsetOf(write.address) + array->offsetOfCell(cell);
      const Value value{array->fieldOf(cell).type};
      const uint32_t old = addNodeAt(address, Kind::OldValue, value);
      const uint32_t avoided = addNodeAt(address, Kind::AvoidedWrite, value, {old}, {condition});
      flow_.nodes[old].event = event;
      flow_.nodes[avoided].event = event;
      flow_.nodes[avoided].roundEvent = openBranches_.front().event;
      flow_.avoidedWrites.push_back(avoided);
    });
  }

  /// Closes the innermost branch where its paths reconverge. Whatever either path may set depends on its condition.
  void closeBranch() {
    const OpenBranch branch = std::move(openBranches_.back());
    openBranches_.pop_back();
    const uint32_t event = previousEvent_ == kNone ? branch.event : std::max(branch.event, previousEvent_);
    pc_ = branch.instruction;  // The new nodes belong to the jump.

    for (const uint32_t index : branch.region->registers) {
      addConditions(registers_[index], program_.registerBytes[index], {branch.condition}, event, branch.event);
    }

    // A store's first input is its address, and each further one is a part of its value.
    for (const cpu::ThreadRunner::AvoidedWrite& write : branch.avoidedFrameWrites) {
      const PtxType type = code_.meanings[write.instruction].inputType;
      for (uint32_t part = 0; part + 1 < program_.instructions[write.instruction].inputs.size(); ++part) {
        const uint32_t offset = *write.frameOffset + part * type.bytes;
        if (offset + type.bytes > frame_.size()) break;
        Shadow shadow{.value = {type.scalar(), runner_.frameBits(offset, type.bytes)}};
        std::copy_n(&frame_[offset], type.bytes, shadow.bytes.begin());
        addConditions(shadow, type.bytes, {branch.condition}, event, branch.event);
        std::copy_n(shadow.bytes.begin(), type.bytes, &frame_[offset]);
      }
    }
  }

  // Memory, and values from other threads.

  void accessFrame(const Instruction& instruction, uint32_t offset) {
    const uint32_t size = meaning().inputType.bytes;

    // A load has results. Where a register is wider than the value, its upper bytes come from the value's last.
    for (const uint32_t result : instruction.results) {
      for (uint32_t byte = 0; byte < program_.registerBytes[result]; ++byte) {
        registers_[result].bytes[byte] = frame_.at(offset + std::min(byte, size - 1));
      }
      offset += size;
    }
    if (!instruction.results.empty()) return;

    // A store has its values after its address.
    for (size_t i = 1; i < instruction.inputs.size(); ++i, offset += size) {
      Shadow shadow = shadowOf(instruction.inputs[i]);
      if (!instruction.library) endStatement(instruction, instruction.inputs[i]);
      addOpenConditions(shadow, size);
      std::copy_n(shadow.bytes.begin(), size, &frame_.at(offset));
    }
  }

  void accessMemory(const Instruction& instruction) {
    if (instruction.op == Op::Load) {
      for (size_t part = 0; part < instruction.results.size(); ++part) loadPart(instruction, part);
      return;
    }
    addOutput(instruction.op == Op::Store ? followStore(instruction) : followAtomic(instruction));
    ++statement_;
  }

  /// Returns the shadow of `size` bytes that the current event read, with one node for each cell that they belong to.
  Shadow read(uint64_t address, uint64_t bits, uint32_t size) {
    const Event& event = log_.events[event_];
    const std::array<uint64_t, 2> words{address, bits};
    Shadow shadow{.value = valueOfAccess(program_, map_, event, words.data())};
    if (hasLane(event.flagged, lane_)) {
      shadow.bytes.fill(addNodeAt(address, Kind::Skipped, shadow.value));
      return shadow;
    }
    const Array* array = map_.arrayAt(address);
    if (array->hidden) return shadow;

    const auto offset = static_cast<uint64_t>(offsetOf(address));
    array->forEachCellIn(offset, size, [&](uint64_t cell) {
      // Bit-fields flow as the bytes that hold them.
      const Field& field = array->fieldOf(cell);
      const Scalar declared =
          field.isBitField() ? PtxType{PtxType::Kind::Unsigned, std::bit_floor(field.bytes())}.scalar() : field.type;

      // The cell has the bytes from `first` to `end` of the read. If they are only a part of it, they are plain bits.
      const uint64_t cellOffset = array->offsetOfCell(cell);
      const auto first = static_cast<uint32_t>(std::max(cellOffset, offset) - offset);
      const auto end = static_cast<uint32_t>(std::min(cellOffset + sizeOf(declared), offset + size) - offset);
      const uint32_t length = end - first;
      const Scalar type = length == sizeOf(declared) ? declared : PtxType{PtxType::Kind::Bits, length}.scalar();

      const uint32_t node = addNodeAt(address + first, Kind::Read, {type, lowBytes(bits >> (8 * first), length)});
      std::fill(shadow.bytes.begin() + first, shadow.bytes.begin() + end, node);
    });
    return shadow;
  }

  /// Fills one result of a load or an atomic from memory, and returns what was read.
  Shadow loadPart(const Instruction& instruction, size_t part) {
    const uint32_t size = meaning().inputType.bytes;
    const uint32_t result = instruction.results[part];
    const uint64_t address = log_.wordsOf(log_.events[event_], lane_)[kAddressColumn] + part * size;
    const Shadow loaded = read(address, lowBytes(runner_.valueOf(result), size), size);
    Shadow& shadow = setRegister(result, loaded.value.type, loaded.bytes[size - 1]);
    std::copy_n(loaded.bytes.begin(), size, shadow.bytes.begin());
    return loaded;
  }

  /// Appends the nodes of one value that the current instruction writes to memory.
  void appendWritten(Shadow shadow, Links& written) {
    const uint32_t size = meaning().inputType.bytes;
    addOpenConditions(shadow, size);
    shadow = withNode(shadow, size);
    written.insert(written.end(), shadow.bytes.begin(), shadow.bytes.begin() + size);
  }

  /// Returns the node of each byte that a store writes.
  Links followStore(const Instruction& instruction) {
    const Event& event = log_.events[event_];
    const uint64_t* words = log_.wordsOf(event, lane_);
    const auto* loggedBytes = reinterpret_cast<const uint8_t*>(&words[kValueColumn]);
    const uint32_t size = meaning().inputType.bytes;

    Links written;
    for (size_t part = 0; part + 1 < instruction.inputs.size(); ++part) {
      const std::array<uint64_t, 2> partWords{words[kAddressColumn] + part * size,
                                              loadBits(loggedBytes + part * size, size)};
      Shadow shadow = shadowOf(instruction.inputs[part + 1]);
      shadow.value = valueOfAccess(program_, map_, event, partWords.data());
      appendWritten(shadow, written);
    }
    return written;
  }

  /// Returns the node of each byte that an atomic writes.
  Links followAtomic(const Instruction& instruction) {
    const Event& event = log_.events[event_];
    const std::string& operation = program_.sites[event.site].text;
    const std::span<const Operand> operands = std::span(instruction.inputs).subspan(1);
    Links sources = nodesIn(operands);

    Links written;
    for (size_t part = 0; part < instruction.results.size(); ++part) {
      // The thread gets the old value back.
      const Shadow old = loadPart(instruction, part);
      Links oldNodes;
      addOnce(oldNodes, old.bytes);
      setRegister(instruction.results[part], old.value.type, addNode(Kind::AtomicResult, old.value, oldNodes));

      // A swap writes its last operand. Every other atomic combines the old value with its operands.
      if (operation == "exch" || operation == "cas") {
        appendWritten(shadowOf(operands.back()), written);
        continue;
      }
      sources.insert(sources.begin(), oldNodes.begin(), oldNodes.end());
      Shadow combined{.value = valueOfAccess(program_, map_, event, log_.wordsOf(event, lane_), kAtomicResultColumn)};
      combined.bytes.fill(addNode(Kind::Computed, combined.value, sources));
      appendWritten(combined, written);
    }
    return written;
  }

  /// Follows a barrier or a warp collective. `sourceLane` is kNone unless it is a shuffle.
  void exchange(const Instruction& instruction, uint32_t sourceLane) {
    const bool isBarrier = instruction.op == Op::Barrier;
    const bool isShuffle = sourceLane != kNone;
    if (program_.sites[instruction.site].kind == SiteKind::Barrier) flow_.barrierEvents.push_back(event_);
    ++statement_;
    if (instruction.results.empty()) return;

    // Note what this thread contributes. A barrier's predicate is its last input.
    const Shadow offered =
        instruction.inputs.empty() ? Shadow{} : shadowOf(isBarrier ? instruction.inputs.back() : instruction.inputs[0]);
    const Shadow sent = isShuffle ? withNode(offered, kShuffledBytes) : offered;
    addOutput(sent.bytes);

    // Only the first result carries data. A shuffled value is taken to have the type of the one that was sent.
    for (const uint32_t result : instruction.results) setRegister(result, Scalar::Bool, kNone);
    const uint32_t received = instruction.results[0];
    Scalar type = Scalar::I32;
    if (isPredicate(received)) {
      type = Scalar::Bool;
    } else if (isShuffle && sizeOf(offered.value.type) == kShuffledBytes) {
      type = offered.value.type;
    }

    const uint32_t node = addNode(isShuffle ? Kind::Shuffled : Kind::Pooled, {type, runner_.valueOf(received)});
    flow_.nodes[node].sourceLane = sourceLane;
    if (isBarrier) flow_.nodes[node].barrier = size32(flow_.barrierEvents) - 1;
    setRegister(received, type, node);
  }

  /// Follows the collective of a matrix instruction. That of a load or a store only deals out addresses.
  void exchangeMatrices(const Instruction& instruction) {
    ++statement_;
    for (const Operand& input : instruction.inputs) noteSteering(input);
    for (const uint32_t result : instruction.results) setRegister(result, Scalar::U64, kNone);
    const auto product = MatrixProduct::parse(instruction.mnemonic);
    if (!product || log_.events[event_].lanes != kAllLanes) return;

    Links offered;
    for (const Operand& input : instruction.inputs) {
      std::ranges::copy(shadowOf(input).bytes, std::back_inserter(offered));
    }
    addOutput(offered);

    const FragmentLayout& sums = product->accumulator;
    const uint32_t size = sizeOf(sums.type);
    for (uint32_t element = 0; element < sums.elementCount(); ++element) {
      const uint32_t result = instruction.results[element / sums.elementsPerRegister()];
      const uint32_t node = addNode(Kind::Multiplied, sums.elementIn(runner_.valueOf(result), element));
      flow_.nodes[node].element = static_cast<uint8_t>(element);
      registers_[result].value.type = sums.elementsPerRegister() == 1 ? sums.type : Scalar::U32;
      std::fill_n(&registers_[result].bytes[size_t{element % sums.elementsPerRegister()} * size], size, node);
    }
  }

  const EventLog& log_;
  const Program& program_;
  const ReplayCode& code_;
  const DataBranches& branches_;
  const MemoryMap& map_;
  std::span<const uint32_t> events_;
  uint32_t lane_;
  bool notesNonFinite_;
  cpu::ThreadRunner runner_;
  ThreadFlow& flow_;
  std::vector<Shadow> registers_;
  Links frame_;                           ///< The node of each byte of the thread's stack frame.
  std::vector<OpenBranch> openBranches_;  ///< The innermost is last.
  uint32_t pc_ = 0;                       ///< The index of the current instruction.
  uint32_t eventsTaken_ = 0;              ///< How many of `events_` came before the current instruction.
  uint32_t event_ = kNone;                ///< The current instruction's event, or the next event if it logs none.
  uint32_t previousEvent_ = kNone;        ///< The last event before `event_` that is not Opaque.
  uint32_t statement_ = 0;                ///< How many statements the thread has finished.
};

}  // namespace

ThreadFlow::ThreadFlow(const Launch& launch, const EventLog& log, const ReplayCode& code, const DataBranches& branches,
                       const MemoryMap& map, std::span<const uint32_t> events, ThreadId thread, Detail detail) {
  FlowTracer(launch, log, code, branches, map, events, thread, detail, *this).run();
}

std::span<const uint32_t> ThreadFlow::outputAt(uint32_t event) const {
  const auto found = std::ranges::lower_bound(outputs, event, {}, &Output::event);
  if (found == outputs.end() || found->event != event) return {};
  return std::span(links).subspan(found->firstLink);
}

}  // namespace warpwalk::replay

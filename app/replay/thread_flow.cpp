#include "replay/thread_flow.hpp"

#include <algorithm>

#include "cpu/thread_runner.hpp"
#include "replay/memory_history.hpp"

namespace warpwalk::replay {
namespace {

using Node = ThreadFlow::Node;
using Kind = Node::Kind;
using Executed = cpu::ThreadRunner::Executed;
using Links = std::vector<uint32_t>;

/// A register. Each byte has its own node, since the compiler packs a struct's members into words.
struct Held {
  std::array<uint32_t, 8> bytes{kNone, kNone, kNone, kNone, kNone, kNone, kNone, kNone};
  Value value;
};

void addOnce(Links& links, std::span<const uint32_t> nodes) {
  for (const uint32_t node : nodes) {
    if (node != kNone && std::ranges::count(links, node) == 0) links.push_back(node);
  }
}

class FlowTracer {
 public:
  FlowTracer(const LaunchRecord& record, const ReplayCode& code, const Choices& choices, const MemoryMap& map,
             std::span<const uint32_t> events, ThreadId thread, ThreadFlow& flow)
      : log_(record.log),
        program_(record.launch.program),
        code_(code),
        choices_(choices),
        map_(map),
        events_(events),
        lane_(thread.thread % kWarpSize),
        runner_(record.launch, code.decoded, map, record.log, events, thread),
        flow_(flow),
        held_(program_.registerBytes.size()),
        frame_(program_.localBytes, kNone) {}

  void run() {
    while (const auto executed = runner_.next()) {
      while (!open_.empty() && executed->instruction >= open_.back().choice->end) closeChoice();
      index_ = executed->instruction;
      event_ = events_[taken_];
      follow(*executed, program_.instructions[index_]);
      if (executed->event == kNone) continue;
      ++taken_;
      if (program_.sites[log_.events[event_].site].kind != SiteKind::Opaque) latest_ = event_;
    }
  }

 private:
  /// A choice whose ways have not met again.
  struct Open {
    const Choice* choice;
    uint32_t instruction;
    uint32_t decider;
    uint32_t event;
    std::vector<cpu::ThreadRunner::AvoidedWrite> inFrame;
  };

  void follow(const Executed& executed, const Instruction& instruction) {
    switch (instruction.op) {
      case Op::Compute: return compute(instruction);
      case Op::Describe: return describe(instruction);
      case Op::Jump: return openChoice(instruction, executed.event != kNone);
      case Op::Bind: return endStatement(instruction, instruction.inputs[0]);
      case Op::Pass: statement_ += instruction.library ? 0 : 1; return;
      case Op::Barrier:
      case Op::Collective: return exchange(instruction, executed.sourceLane);
      case Op::Load:
      case Op::Store:
      case Op::Atomic:
        if (executed.event != kNone) return access(instruction);
        [[fallthrough]];
      default:
        for (const uint32_t result : instruction.results) hold(result, meaning().resultType, kNone);
        if (executed.frameOffset) accessFrame(instruction, *executed.frameOffset);
    }
  }

  [[nodiscard]] const Meaning& meaning() const { return code_.meanings[index_]; }

  [[nodiscard]] Held heldBy(Operand operand) const {
    if (operand.isRegister()) return held_[operand.index()];
    return {.value = {operand.kind == Operand::Kind::Float32   ? Scalar::F32
                      : operand.kind == Operand::Kind::Float64 ? Scalar::F64
                                                               : meaning().inputType.scalar(),
                      operand.value}};
  }

  [[nodiscard]] Links nodesIn(std::span<const Operand> operands) const {
    Links nodes;
    for (const Operand& operand : operands) {
      if (operand.isRegister()) addOnce(nodes, held_[operand.index()].bytes);
    }
    return nodes;
  }

  Held& hold(uint32_t result, Scalar type, uint32_t node) {
    Held& held = held_[result] = {.value = {type, lowBytes(runner_.valueOf(result), sizeOf(type))}};
    std::fill_n(held.bytes.begin(), program_.registerBytes[result], node);
    return held;
  }

  uint32_t add(Kind kind, Value value, const Links& sources = {}, const Links& deciders = {}, uint64_t address = 0) {
    const uint32_t firstLink = size32(flow_.links);
    flow_.links.insert(flow_.links.end(), sources.begin(), sources.end());
    flow_.links.insert(flow_.links.end(), deciders.begin(), deciders.end());
    return append(flow_.nodes, {kind, value, address, index_, event_, event_, statement_, firstLink, size32(sources),
                                size32(deciders)});
  }

  /// For instructions that only move whole bytes. Returns whether this is one.
  bool moveBytes(const Instruction& instruction) {
    const Meaning& what = meaning();
    const std::vector<Operand>& inputs = instruction.inputs;
    const auto inBytes = [&](size_t i) { return inputs[i].kind == Operand::Kind::Integer && inputs[i].value % 8 == 0; };
    const uint32_t width = what.inputType.bytes;
    std::array<uint32_t, 16> bytes{};
    uint32_t count = 0;
    const auto take = [&](size_t input, uint64_t first, uint64_t length) {
      const Held held = heldBy(inputs[input]);
      for (uint64_t i = first; i < std::min<uint64_t>(first + length, width); ++i) bytes.at(count++) = held.bytes[i];
    };
    if (what.base == "mov" || (what.base == "cvt" && !what.inputType.isFloat() && !isFloat(what.resultType))) {
      for (size_t i = 0; i < inputs.size(); ++i) take(i, 0, width / inputs.size());
    } else if (what.base == "bfe" && inBytes(1) && inBytes(2)) {
      take(0, inputs[1].value / 8, inputs[2].value / 8);
    } else if (what.base == "bfi" && inBytes(2) && inBytes(3)) {
      take(1, 0, inputs[2].value / 8);
      take(0, 0, inputs[3].value / 8);
      take(1, count, width);
    }
    if (count == 0) return false;
    const Scalar from = heldBy(inputs[0]).value.type;
    uint32_t next = 0;
    for (const uint32_t result : instruction.results) {
      const uint32_t size = program_.registerBytes[result];
      const Scalar own =
          sizeOf(what.resultType) <= size ? what.resultType : PtxType{PtxType::Kind::Bits, size}.scalar();
      Held& held = hold(result, size == 1 ? Scalar::Bool : sizeOf(from) == size && !isFloat(own) ? from : own, kNone);
      for (uint32_t i = 0; i < size; ++i) held.bytes[i] = bytes[std::min(next++, count - 1)];
    }
    return true;
  }

  void compute(const Instruction& instruction) {
    if (moveBytes(instruction)) return;
    const bool selects = meaning().base == "selp";
    const std::span<const Operand> inputs(instruction.inputs);
    const Links sources = nodesIn(selects ? inputs.first(2) : inputs);
    const Links deciders = selects ? nodesIn(inputs.last(1)) : Links{};
    for (const uint32_t result : instruction.results) {
      Scalar type = program_.registerBytes[result] == 1 ? Scalar::Bool : meaning().resultType;
      if (selects) {
        // An index may select too, and then only the selected side flows.
        const Held picked = heldBy(inputs[(heldBy(inputs[2]).value.bits & 1) != 0 ? 0 : 1]);
        if (sizeOf(picked.value.type) == sizeOf(type) && !isFloat(type)) type = picked.value.type;
        Held& held = hold(result, type, kNone);
        held.bytes = picked.bytes;
        if (!deciders.empty()) choose(held, program_.registerBytes[result], deciders, event_, event_);
        continue;
      }
      const Value value{type, lowBytes(runner_.valueOf(result), sizeOf(type))};
      hold(result, type, sources.empty() ? kNone : add(Kind::Made, value, sources));
    }
  }

  /// A toolkit function is one operation, whatever it does inside.
  void describe(const Instruction& instruction) {
    Held& result = held_[instruction.inputs[0].index()];
    const Links sources = nodesIn(instruction.inputs);
    const uint32_t size = program_.registerBytes[instruction.inputs[0].index()];
    const bool whole = std::ranges::count(result.bytes, result.bytes[0]) == size;
    if (result.bytes[0] == kNone || !whole) return;
    const Links arguments = nodesIn(std::span(instruction.inputs).subspan(1));
    // An argument that is a pointer hides what the function read through it.
    const bool byValue = std::ranges::none_of(instruction.inputs, [&](const Operand& input) {
      return map_.arrayAt(map_.resolve(heldBy(input).value.bits)) != nullptr;
    });
    std::fill_n(result.bytes.begin(), size, add(Kind::Made, result.value, byValue ? arguments : sources));
  }

  /// An assignment such as `acc += in[i]` is shown with its load.
  void endStatement(const Instruction& instruction, Operand assigned) {
    for (const uint32_t index : nodesIn({&assigned, 1})) {
      Node& node = flow_.nodes[index];
      const bool fresh = node.statement == statement_ && node.event == event_ && node.kind == Kind::Made;
      if (fresh && instruction.completesSite && latest_ != kNone) node.event = node.roundEvent = latest_;
    }
    ++statement_;
  }

  /// Makes the first `size` bytes depend on the deciders.
  void choose(Held& held, uint32_t size, const Links& deciders, uint32_t event, uint32_t roundEvent) {
    for (uint32_t first = 0, end = 0; first < size; first = end) {
      const uint32_t source = held.bytes[first];
      while (end < size && held.bytes[end] == source) ++end;
      const bool whole = end - first == size;
      const Value value = whole             ? held.value
                          : source != kNone ? flow_.nodes[source].value
                                            : Value{Scalar::U64, lowBytes(held.value.bits >> (8 * first), end - first)};
      const uint32_t node = add(Kind::Chosen, value, source == kNone ? Links{} : Links{source}, deciders);
      flow_.nodes[node].event = event;
      flow_.nodes[node].roundEvent = roundEvent;
      std::fill(held.bytes.begin() + first, held.bytes.begin() + end, node);
    }
  }

  /// What is written on one way of a choice depends on it.
  void applyOpenChoices(Held& held, uint32_t size) {
    Links deciders;
    for (const Open& open : open_) deciders.push_back(open.decider);
    if (!open_.empty()) choose(held, size, deciders, event_, open_.front().event);
  }

  void openChoice(const Instruction& instruction, bool logged) {
    const Choice* choice = choices_.at(index_);
    const uint32_t decider = choice != nullptr ? heldBy(instruction.inputs[0]).bytes[0] : kNone;
    if (decider == kNone) return;
    auto open = std::ranges::find(open_, index_, &Open::instruction);
    if (open != open_.end()) {
      open->decider = add(Kind::Made, {Scalar::Bool}, {open->decider, decider});
    } else {
      open = open_.insert(open_.end(), {choice, index_, decider, event_});
    }
    if (!choice->writesMemory && !choice->writesFrame) return;
    for (const cpu::ThreadRunner::AvoidedWrite& write : runner_.writesAvoidedBefore(choice->end)) {
      if (write.frameOffset) {
        open->inFrame.push_back(write);
      } else {
        noteAvoidedWrite(write, decider, logged || latest_ == kNone ? event_ : latest_);
      }
    }
  }

  void noteAvoidedWrite(const cpu::ThreadRunner::AvoidedWrite& write, uint32_t decider, uint32_t event) {
    const Array* array = map_.arrayAt(write.address);
    const uint32_t bytes = program_.sites[program_.instructions[write.instruction].site].bytes;
    if (array == nullptr ||
        !isAllowed(write.address, bytes, AccessKind::Write, map_.placements()[rangeOf(write.address)])) {
      return;
    }
    array->forEachCellIn(offsetOf(write.address), bytes, [&](uint64_t cell) {
      const uint64_t address = write.address - offsetOf(write.address) + array->offsetOfCell(cell);
      const Value value{array->fieldOf(cell).type};
      const uint32_t left = add(Kind::Left, value, {}, {}, address);
      const uint32_t kept = add(Kind::Chosen, value, {left}, {decider}, address);
      flow_.nodes[left].event = flow_.nodes[kept].event = event;
      flow_.nodes[kept].roundEvent = open_.front().event;
      flow_.avoidedWrites.push_back(kept);
    });
  }

  void closeChoice() {
    const Open open = std::move(open_.back());
    open_.pop_back();
    const uint32_t event = latest_ == kNone ? open.event : std::max(open.event, latest_);
    index_ = open.instruction;
    for (const uint32_t index : open.choice->registers) {
      choose(held_[index], program_.registerBytes[index], {open.decider}, event, open.event);
    }
    for (const cpu::ThreadRunner::AvoidedWrite& write : open.inFrame) {
      const PtxType type = code_.meanings[write.instruction].inputType;
      for (uint32_t part = 0; part + 1 < program_.instructions[write.instruction].inputs.size(); ++part) {
        const uint32_t offset = *write.frameOffset + part * type.bytes;
        if (offset + type.bytes > frame_.size()) break;
        Held held{.value = {type.scalar(), runner_.frameBits(offset, type.bytes)}};
        std::copy_n(&frame_[offset], type.bytes, held.bytes.begin());
        choose(held, type.bytes, {open.decider}, event, open.event);
        std::copy_n(held.bytes.begin(), type.bytes, &frame_[offset]);
      }
    }
  }

  void accessFrame(const Instruction& instruction, uint32_t offset) {
    const uint32_t size = meaning().inputType.bytes;
    for (const uint32_t result : instruction.results) {
      for (uint32_t i = 0; i < program_.registerBytes[result]; ++i) {
        held_[result].bytes[i] = frame_.at(offset + std::min(i, size - 1));
      }
      offset += size;
    }
    for (size_t i = 1; i < instruction.inputs.size() && instruction.results.empty(); ++i, offset += size) {
      Held held = heldBy(instruction.inputs[i]);
      if (!instruction.library) endStatement(instruction, instruction.inputs[i]);
      applyOpenChoices(held, size);
      std::copy_n(held.bytes.begin(), size, &frame_.at(offset));
    }
  }

  /// Notes the bytes that leave the thread at this event.
  void give(const Links& bytes) {
    flow_.given.emplace_back(event_, size32(flow_.links));
    flow_.links.insert(flow_.links.end(), bytes.begin(), bytes.end());
  }

  Held withNode(Held held, uint32_t size) {
    if (std::ranges::count(held.bytes, kNone) == std::ssize(held.bytes)) {
      std::fill_n(held.bytes.begin(), size, add(Kind::Plain, held.value));
    }
    return held;
  }

  /// One node for each cell that the bytes belong to.
  Held read(const Event& event, uint64_t address, uint64_t bits, uint32_t size) {
    const std::array<uint64_t, 2> words{address, bits};
    Held held{.value = valueOfAccess(program_, map_, event, words.data())};
    const Array* array = map_.arrayAt(address);
    if (hasLane(event.flagged, lane_)) {
      held.bytes.fill(add(Kind::Skipped, held.value, {}, {}, address));
      return held;
    }
    if (array->hidden) return held;
    const auto first = static_cast<uint64_t>(offsetOf(address));
    array->forEachCellIn(first, size, [&](uint64_t cell) {
      // Bit-fields flow as the bytes that hold them.
      const Field& field = array->fieldOf(cell);
      const Scalar declared =
          field.isBitField() ? PtxType{PtxType::Kind::Unsigned, std::bit_floor(field.bytes())}.scalar() : field.type;
      const auto from = static_cast<uint32_t>(std::max(array->offsetOfCell(cell), first) - first);
      const auto end =
          static_cast<uint32_t>(std::min(array->offsetOfCell(cell) + sizeOf(declared), first + size) - first);
      const Scalar type = end - from == sizeOf(declared) ? declared : PtxType{PtxType::Kind::Bits, end - from}.scalar();
      const uint32_t node = add(Kind::Read, {type, lowBytes(bits >> (8 * from), end - from)}, {}, {}, address + from);
      std::fill(held.bytes.begin() + from, held.bytes.begin() + end, node);
    });
    return held;
  }

  void access(const Instruction& instruction) {
    const Event& event = log_.events[event_];
    const uint64_t* words = log_.wordsOf(event, lane_);
    const uint32_t size = meaning().inputType.bytes;
    const std::span<const Operand> operands = std::span(instruction.inputs).subspan(1);
    Links sources = nodesIn(operands);
    Links written;
    const auto write = [&](Held held) {
      applyOpenChoices(held, size);
      held = withNode(held, size);
      written.insert(written.end(), held.bytes.begin(), held.bytes.begin() + size);
    };
    for (size_t i = 0; i < operands.size() && instruction.op == Op::Store; ++i) {
      Held held = heldBy(operands[i]);
      const std::array<uint64_t, 2> part{
          words[kAddressColumn] + i * size,
          loadBits(reinterpret_cast<const uint8_t*>(&words[kValueColumn]) + i * size, size)};
      held.value = valueOfAccess(program_, map_, event, part.data());
      write(held);
    }
    for (size_t i = 0; i < instruction.results.size(); ++i) {
      const uint32_t result = instruction.results[i];
      const Held old = read(event, words[kAddressColumn] + i * size, lowBytes(runner_.valueOf(result), size), size);
      Held& held = hold(result, old.value.type, old.bytes[size - 1]);
      std::copy_n(old.bytes.begin(), size, held.bytes.begin());
      if (instruction.op != Op::Atomic) continue;
      Links before;
      addOnce(before, old.bytes);
      hold(result, old.value.type, add(Kind::Ticket, old.value, before));
      const std::string& operation = program_.sites[event.site].text;
      if (operation == "exch" || operation == "cas") {
        write(heldBy(operands.back()));
        continue;
      }
      sources.insert(sources.begin(), before.begin(), before.end());
      Held made{.value = valueOfAccess(program_, map_, event, words, kAtomicResultColumn)};
      made.bytes.fill(add(Kind::Made, made.value, sources));
      write(made);
    }
    if (instruction.op == Op::Load) return;
    give(written);
    ++statement_;
  }

  void exchange(const Instruction& instruction, uint32_t sourceLane) {
    const bool barrier = instruction.op == Op::Barrier;
    if (barrier) flow_.barrierEvents.push_back(event_);
    ++statement_;
    if (instruction.results.empty()) return;
    const Held offered = instruction.inputs.empty() ? Held{} : heldBy(instruction.inputs[barrier ? 1 : 0]);
    const Held sent = sourceLane != kNone ? withNode(offered, 4) : offered;
    give({sent.bytes.begin(), sent.bytes.end()});
    for (const uint32_t result : instruction.results) hold(result, Scalar::Bool, kNone);
    const uint32_t result = instruction.results[0];
    const Scalar type = program_.registerBytes[result] == 1                      ? Scalar::Bool
                        : sourceLane != kNone && sizeOf(offered.value.type) == 4 ? offered.value.type
                                                                                 : Scalar::I32;
    const Value value{type, runner_.valueOf(result)};
    hold(result, type,
         sourceLane != kNone ? add(Kind::Shuffled, value, {}, {}, sourceLane)
                             : add(Kind::Pooled, value, {}, {}, barrier ? flow_.barrierEvents.size() - 1 : 0));
  }

  const EventLog& log_;
  const Program& program_;
  const ReplayCode& code_;
  const Choices& choices_;
  const MemoryMap& map_;
  std::span<const uint32_t> events_;
  uint32_t lane_;
  cpu::ThreadRunner runner_;
  ThreadFlow& flow_;
  std::vector<Held> held_;
  Links frame_;  ///< A node for each byte.
  std::vector<Open> open_;
  uint32_t index_ = 0;       ///< Of the instruction.
  uint32_t taken_ = 0;       ///< Events so far.
  uint32_t event_ = kNone;   ///< The instruction's own, or else the next.
  uint32_t latest_ = kNone;  ///< The event before that.
  uint32_t statement_ = 0;
};

}  // namespace

ThreadFlow::ThreadFlow(const LaunchRecord& record, const ReplayCode& code, const Choices& choices, const MemoryMap& map,
                       std::span<const uint32_t> events, ThreadId thread) {
  FlowTracer(record, code, choices, map, events, thread, *this).run();
}

std::span<const uint32_t> ThreadFlow::givenAt(uint32_t event) const {
  const auto found = std::ranges::lower_bound(given, event, {}, &std::pair<uint32_t, uint32_t>::first);
  return found != given.end() && found->first == event ? std::span(links).subspan(found->second)
                                                       : std::span<const uint32_t>{};
}

}  // namespace warpwalk::replay

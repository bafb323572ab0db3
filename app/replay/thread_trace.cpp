#include "replay/thread_trace.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "cpu/thread_runner.hpp"
#include "replay/memory_history.hpp"

namespace warpwalk::replay {
namespace {

using GraphNode = ValueGraph::Node;
using Executed = cpu::ThreadRunner::Executed;

/// In moments, or in new nodes.
constexpr size_t kPieceSize = 20'000;

class Tracer {
 public:
  Tracer(const Launch& launch, const EventLog& log, const ReplayCode& code, const MemoryMap& map,
         cpu::ThreadRunner& runner, ThreadId thread, ThreadTrace& trace)
      : launch_(launch),
        log_(log),
        program_(launch.program),
        code_(code),
        map_(map),
        runner_(runner),
        thread_(thread),
        trace_(trace),
        graph_(trace.graph),
        nodeOfRegister_(program_.registerBytes.size(), kNone) {}

  void follow(const Executed& executed, uint32_t event) {
    const Instruction& instruction = program_.instructions[executed.instruction];
    if (event != kNone) trace_.moments.push_back({.event = event, .sourceLane = executed.sourceLane});
    // Registers share rows, so a value is read while it is fresh.
    for (const uint32_t result : instruction.results) bitsOfRegister_[result] = runner_.valueOf(result);
    switch (instruction.op) {
      case Op::Compute: return compute(instruction);
      case Op::Bind: return bind(instruction);
      case Op::Describe: return describe(instruction);
      case Op::Jump: return event != kNone ? test(instruction) : void();
      case Op::Load:
      case Op::Store:
      case Op::Atomic:
        if (event != kNone) return access(instruction, log_.events[event]);
        [[fallthrough]];
      case Op::LoadFrame:
      case Op::StoreFrame:
        if (executed.frameOffset) return accessFrame(instruction, *executed.frameOffset);
        [[fallthrough]];
      default: receive(instruction, event != kNone);
    }
  }

  /// Drops the first moments, their assignments, and the values that nothing else needs.
  void forget(uint32_t moments) {
    trace_.moments.erase(trace_.moments.begin(), trace_.moments.begin() + moments);
    std::erase_if(trace_.assignments, [&](const ThreadTrace::Assignment& each) { return each.moment < moments; });

    std::vector<uint32_t*> roots;
    for (ThreadTrace::Moment& moment : trace_.moments) roots.insert(roots.end(), {&moment.address, &moment.value});
    for (ThreadTrace::Assignment& assignment : trace_.assignments) {
      assignment.moment -= moments;
      roots.push_back(&assignment.node);
    }
    for (uint32_t& node : nodeOfRegister_) roots.push_back(&node);
    for (auto& [offset, node] : nodeInFrame_) roots.push_back(&node);
    graph_.keepOnly(roots);
  }

 private:
  [[nodiscard]] const Meaning& meaningOf(const Instruction& instruction) const {
    return code_.meanings[&instruction - program_.instructions.data()];
  }
  [[nodiscard]] PtxType typeOf(const Instruction& instruction) const { return meaningOf(instruction).inputType; }

  uint32_t nodeOf(Operand operand, PtxType type) {
    switch (operand.kind) {
      case Operand::Kind::Register: return nodeOfRegister_[operand.index()];
      case Operand::Kind::Float32: return graph_.add({.value = {Scalar::F32, operand.value}});
      case Operand::Kind::Float64: return graph_.add({.value = {Scalar::F64, operand.value}});
      case Operand::Kind::Integer: {
        const bool address = type.bytes == 8 && map_.arrayAt(operand.value) != nullptr;
        return graph_.add({.value = {address ? Scalar::Pointer : Scalar::I64, operand.value}});
      }
      case Operand::Kind::Builtin: break;
    }
    const auto builtin = static_cast<Builtin>(operand.value);
    return graph_.add({GraphNode::Kind::Named,
                       {Scalar::U32, launch_.builtinOf(builtin, thread_)},
                       std::string(sourceNameOf(builtin))});
  }

  void compute(const Instruction& instruction) {
    const PtxType type = typeOf(instruction);
    std::vector<uint32_t> inputs;
    inputs.reserve(instruction.inputs.size());
    for (const Operand& input : instruction.inputs) inputs.push_back(nodeOf(input, type));
    for (const uint32_t result : instruction.results) {
      nodeOfRegister_[result] =
          graph_.addComputed(instruction, meaningOf(instruction), inputs, runner_.valueOf(result));
    }
  }

  /// Values that come from outside the thread's own arithmetic, such as a shuffle's.
  void receive(const Instruction& instruction, bool logged) {
    const bool shuffles = instruction.mnemonic.starts_with("shfl");
    const uint32_t sent = shuffles ? nodeOf(instruction.inputs[0], {}) : kNone;
    for (const uint32_t result : instruction.results) {
      Value value{typeOf(instruction).scalar(), runner_.valueOf(result)};
      if (sent != kNone && sizeOf(graph_[sent].value.type) == 4) value.type = graph_[sent].value.type;
      if (sizeOf(value.type) != program_.registerBytes[result]) {
        value.type = PtxType{PtxType::Kind::Signed, program_.registerBytes[result]}.scalar();
      }
      nodeOfRegister_[result] = graph_.add({.value = value});
    }
    if (logged && !instruction.results.empty()) trace_.moments.back().value = nodeOfRegister_[instruction.results[0]];
  }

  void describe(const Instruction& instruction) {
    uint32_t& result = nodeOfRegister_[instruction.inputs.at(0).index()];
    GraphNode call{GraphNode::Kind::Call, result != kNone ? graph_[result].value : Value{}, instruction.mnemonic};
    // An operator or a conversion of a toolkit type has no name that the learner wrote.
    if (result == kNone || instruction.inputs.size() > 1 + call.operands.size() || call.name.starts_with("operator")) {
      return;
    }
    for (size_t i = 1; i < instruction.inputs.size(); ++i) {
      call.operands[i - 1] = nodeOf(instruction.inputs[i], {});
      if (call.operands[i - 1] == kNone) return;
    }
    result = graph_.add(std::move(call));
  }

  void test(const Instruction& instruction) {
    uint32_t condition = nodeOf(instruction.inputs.at(0), {});
    const bool negated = !program_.sites[instruction.site].trueWhenTaken;
    if (negated && condition != kNone && graph_[condition].name == "!") condition = graph_[condition].operands[0];
    // When the left side of && or || decides, the last branch sees only a constant.
    const bool constant = condition == kNone || graph_[condition].kind == GraphNode::Kind::Number;
    const bool continues = program_.sites[instruction.site].action != instruction.site && trace_.moments.size() > 1;
    trace_.moments.back().value = !constant ? condition : continues ? trace_.moments.end()[-2].value : kNone;
  }

  void access(const Instruction& instruction, const Event& event) {
    ThreadTrace::Moment& moment = trace_.moments.back();
    const PtxType type = typeOf(instruction);
    moment.address = nodeOf(instruction.inputs[0], {PtxType::Kind::Bits, 8});
    if (instruction.op != Op::Load) moment.value = nodeOf(instruction.inputs.back(), type);
    const uint64_t first = log_.wordsOf(event, thread_.thread % kWarpSize)[kAddressColumn];
    for (size_t i = 0; i < instruction.results.size(); ++i) {
      const std::array<uint64_t, 2> words{first + i * type.bytes, runner_.valueOf(instruction.results[i])};
      Value value = valueOfAccess(program_, map_, event, words.data());
      if (sizeOf(value.type) != type.bytes || type.isFloat()) value = {type.scalar(), words[1]};
      nodeOfRegister_[instruction.results[i]] =
          graph_.add({.kind = GraphNode::Kind::Loaded, .value = value, .address = words[0]});
    }
    if (instruction.op == Op::Load) moment.value = nodeOfRegister_[instruction.results[0]];
  }

  void accessFrame(const Instruction& instruction, uint32_t offset) {
    const PtxType type = typeOf(instruction);
    for (const uint32_t result : instruction.results) {
      const auto stored = nodeInFrame_.find(offset);
      const Value value{type.scalar(), lowBytes(runner_.valueOf(result), type.bytes)};
      // A pointer or a wider store may have changed those bytes since.
      const bool current = stored != nodeInFrame_.end() && sizeOf(graph_[stored->second].value.type) == type.bytes &&
                           graph_[stored->second].value.bits == value.bits;
      nodeOfRegister_[result] = current ? stored->second : graph_.add({.value = value});
      offset += type.bytes;
    }
    for (size_t i = 1; i < instruction.inputs.size() && instruction.results.empty(); ++i, offset += type.bytes) {
      const uint32_t source = nodeOf(instruction.inputs[i], type);
      if (source != kNone) nodeInFrame_[offset] = source;
      assignInFrame(instruction, offset, type.bytes, source);
    }
  }

  void assignInFrame(const Instruction& instruction, uint32_t offset, uint32_t bytes, uint32_t source) {
    for (uint32_t index = 0; index < program_.variables.size(); ++index) {
      const Variable& variable = program_.variables[index];
      const uint64_t size = uint64_t{variable.element.size} * std::max(variable.length, 1U);
      if (offset < variable.frameOffset || offset - variable.frameOffset >= size) continue;
      const Array array = variable.asArray();
      array.forEachCellIn(offset - variable.frameOffset, bytes, [&](uint64_t cell) {
        const Field& field = array.fieldOf(cell);
        const auto start = static_cast<uint32_t>(variable.frameOffset + array.offsetOfCell(cell));
        const Value value = field.valueIn(runner_.frameBits(start, field.bytes()));
        const bool takesSource = !field.isBitField() && field.bytes() == bytes;
        // A value that is copied in pieces is assigned once, with its last piece.
        std::vector<ThreadTrace::Assignment>& all = trace_.assignments;
        if (bytes < field.bytes() && !all.empty() && graph_[all.back().node].variable == index &&
            graph_[all.back().node].address == start) {
          all.pop_back();
        }
        const uint32_t node = assign(instruction, {GraphNode::Kind::Named,
                                                   value,
                                                   cellName(array, cell),
                                                   {takesSource ? source : kNone, kNone, kNone},
                                                   start,
                                                   index});
        if (!field.isBitField()) nodeInFrame_[start] = node;
      });
    }
  }

  void bind(const Instruction& instruction) {
    const Variable& variable = program_.variables[instruction.target];
    const Operand input = instruction.inputs.at(0);
    const uint32_t source = nodeOf(input, {});
    if (source == kNone || !variable.element.isScalar() || graph_[source].variable == instruction.target) return;
    const Scalar type = variable.element.fields[0].type;
    const uint64_t bits = input.isRegister() ? bitsOfRegister_[input.index()] : input.value;
    const uint32_t node = assign(instruction, {GraphNode::Kind::Named,
                                               {type, lowBytes(bits, sizeOf(type))},
                                               variable.name,
                                               {source, kNone, kNone},
                                               0,
                                               instruction.target});
    if (input.isRegister()) nodeOfRegister_[input.index()] = node;
  }

  uint32_t assign(const Instruction& instruction, GraphNode variable) {
    const uint32_t node = graph_.add(std::move(variable));
    uint32_t moment = size32(trace_.moments);
    if (instruction.completesSite && moment > 0 &&
        program_.sites[log_.events[trace_.moments.back().event].site].line == instruction.line) {
      --moment;
    }
    trace_.assignments.push_back({node, moment, instruction.line, !instruction.library});
    return node;
  }

  const Launch& launch_;
  const EventLog& log_;
  const Program& program_;
  const ReplayCode& code_;
  const MemoryMap& map_;
  cpu::ThreadRunner& runner_;
  ThreadId thread_;
  ThreadTrace& trace_;
  ValueGraph& graph_;
  std::vector<uint32_t> nodeOfRegister_;
  std::vector<uint64_t> bitsOfRegister_ = std::vector<uint64_t>(nodeOfRegister_.size());
  std::map<uint32_t, uint32_t> nodeInFrame_;
};

}  // namespace

ThreadTrace::ThreadTrace(const Launch& launch, const EventLog& log, const ReplayCode& code, const MemoryMap& map,
                         std::vector<uint32_t> events, ThreadId thread, size_t limit, const Reader& reader)
    : graph(map) {
  events.resize(std::min(events.size(), limit));
  cpu::ThreadRunner runner(launch, code.decoded, map, log, events, thread);
  Tracer tracer(launch, log, code, map, runner, thread, *this);
  size_t nodesAfterPiece = 0;
  while (const auto executed = runner.next()) {
    tracer.follow(*executed, executed->event == kNone ? kNone : events[executed->event]);
    const bool full = moments.size() > kPieceSize || graph.size() > 2 * nodesAfterPiece + kPieceSize;
    if (!reader || !full || moments.empty()) continue;

    // A branch's moment may repeat the test of the one before, so they stay together. The latest may get more
    // assignments.
    const auto continuesTest = [&](const Moment& moment) {
      const uint32_t site = log.events[moment.event].site;
      return launch.program.sites[site].kind == SiteKind::Branch && launch.program.sites[site].action != site;
    };
    uint32_t done = size32(moments) - 1;
    while (done > 0 && continuesTest(moments[done])) --done;
    reader(*this, done);
    tracer.forget(done);
    nodesAfterPiece = graph.size();
  }
  departed = runner.departed();
  if (reader) reader(*this, size32(moments));
}

std::optional<uint32_t> ThreadTrace::momentOf(uint32_t event) const {
  const auto found = std::ranges::lower_bound(moments, event, {}, &Moment::event);
  return found != moments.end() && found->event == event ? std::optional(static_cast<uint32_t>(found - moments.begin()))
                                                         : std::nullopt;
}

std::vector<ThreadTrace::Assignment> ThreadTrace::assignedAt(uint32_t moment) const {
  std::vector<Assignment> found;
  std::ranges::copy_if(assignments, std::back_inserter(found),
                       [&](const Assignment& each) { return each.moment == moment && each.byStatement; });
  return found;
}

std::vector<ThreadTrace::Assignment> ThreadTrace::variablesAt(uint32_t moment, const LaunchRecord& record) const {
  const Program& program = record.launch.program;
  const uint32_t scope = program.sites[record.log.events[moments[moment].event].site].scope;
  std::map<std::pair<uint32_t, uint64_t>, Assignment> latest;
  for (const Assignment& assignment : assignments) {
    const GraphNode& node = graph[assignment.node];
    if (assignment.moment > moment || !program.scopeContains(program.variables[node.variable].scope, scope)) continue;
    latest[{node.variable, node.address}] = assignment;
  }
  const auto inOrder = std::views::values(latest);
  return {inOrder.begin(), inOrder.end()};
}

}  // namespace warpwalk::replay

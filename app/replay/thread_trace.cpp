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

/// A reader is handed a chunk once the trace has this many moments, or has grown by at least this many nodes.
constexpr size_t kChunkSize = 20'000;

/// Builds a ThreadTrace from the instructions that a ThreadRunner executes, by keeping the graph's node for each
/// register and for each value in the thread's stack frame.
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

  /// Takes in the instruction that the runner has just executed. `event` is its index in the log, or kNone.
  void follow(const Executed& executed, uint32_t event) {
    const Instruction& instruction = program_.instructions[executed.instruction];
    if (event != kNone) trace_.moments.push_back({.event = event, .sourceLane = executed.sourceLane});

    // The interpreter reuses a register's storage, so each value is copied as soon as it is made.
    for (const uint32_t result : instruction.results) bitsOfRegister_[result] = runner_.valueOf(result);

    switch (instruction.op) {
      case Op::Compute: return compute(instruction);
      case Op::Bind: return bind(instruction);
      case Op::Describe: return collapseCall(instruction);
      case Op::Jump:
        if (event != kNone) noteTest(instruction);
        return;
      case Op::Load:
      case Op::Store:
      case Op::Atomic:
        if (event != kNone) return access(instruction, log_.events[event]);
        [[fallthrough]];
      case Op::LoadFrame:
      case Op::StoreFrame:
        if (executed.frameOffset) return accessFrame(instruction, *executed.frameOffset);
        [[fallthrough]];
      default: receive(instruction, event);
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

  /// Returns a register's node, which may be kNone, or a new node for a constant or a builtin.
  uint32_t nodeOf(Operand operand, PtxType type) {
    switch (operand.kind) {
      case Operand::Kind::Register: return nodeOfRegister_[operand.index()];
      case Operand::Kind::Float32: return graph_.add({.value = {Scalar::F32, operand.value}});
      case Operand::Kind::Float64: return graph_.add({.value = {Scalar::F64, operand.value}});
      case Operand::Kind::Integer: {
        const bool isAddress = type.bytes == 8 && map_.arrayAt(operand.value) != nullptr;
        return graph_.add({.value = {isAddress ? Scalar::Pointer : Scalar::I64, operand.value}});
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

  /// Makes plain numbers of the results that come from outside the thread's own arithmetic, such as a shuffle's.
  void receive(const Instruction& instruction, uint32_t event) {
    const bool shuffles = instruction.mnemonic.starts_with("shfl");
    const uint32_t sent = shuffles ? nodeOf(instruction.inputs[0], {}) : kNone;
    for (const uint32_t result : instruction.results) {
      // A shuffle moves 32 plain bits, which are taken to have the type of what the thread sent.
      Value value{typeOf(instruction).scalar(), runner_.valueOf(result)};
      if (sent != kNone && sizeOf(graph_[sent].value.type) == sizeof(uint32_t)) value.type = graph_[sent].value.type;
      if (sizeOf(value.type) != program_.registerBytes[result]) {
        value.type = PtxType{PtxType::Kind::Signed, program_.registerBytes[result]}.scalar();
      }
      nodeOfRegister_[result] = graph_.add({.value = value});
    }
    if (event != kNone && !instruction.results.empty()) {
      trace_.moments.back().value = nodeOfRegister_[instruction.results[0]];
    }
  }

  /// Shows the result of a toolkit function as a call with its arguments, whatever the function does inside.
  void collapseCall(const Instruction& instruction) {
    uint32_t& result = nodeOfRegister_[instruction.inputs.at(0).index()];
    if (result == kNone) return;
    GraphNode call{GraphNode::Kind::Call, graph_[result].value, instruction.mnemonic};
    if (instruction.inputs.size() > 1 + call.operands.size()) return;
    // An operator or a conversion of a toolkit type has no name that the learner wrote.
    if (call.name.starts_with("operator")) return;

    for (size_t i = 1; i < instruction.inputs.size(); ++i) {
      call.operands[i - 1] = nodeOf(instruction.inputs[i], {});
      if (call.operands[i - 1] == kNone) return;
    }
    result = graph_.add(std::move(call));
  }

  /// Gives a branch's moment the condition as the source has it.
  void noteTest(const Instruction& instruction) {
    // The compiler negates a condition in order to jump past the code that it guards.
    const Site& site = program_.sites[instruction.site];
    uint32_t condition = nodeOf(instruction.inputs.at(0), {});
    if (!site.trueWhenTaken && condition != kNone && graph_[condition].name == "!") {
      condition = graph_[condition].operands[0];
    }

    // When the left side of && or || decides, the last branch sees only a constant. It then repeats the test before.
    std::vector<ThreadTrace::Moment>& moments = trace_.moments;
    if (condition == kNone || graph_[condition].kind == GraphNode::Kind::Number) {
      const bool continuesTest = site.action != instruction.site && moments.size() > 1;
      condition = continuesTest ? moments[moments.size() - 2].value : kNone;
    }
    moments.back().value = condition;
  }

  void access(const Instruction& instruction, const Event& event) {
    ThreadTrace::Moment& moment = trace_.moments.back();
    const PtxType type = typeOf(instruction);
    moment.address = nodeOf(instruction.inputs[0], {PtxType::Kind::Bits, sizeof(uint64_t)});
    if (instruction.op != Op::Load) moment.value = nodeOf(instruction.inputs.back(), type);

    // A vector load has several results, from consecutive addresses.
    const uint64_t first = log_.wordsOf(event, thread_.thread % kWarpSize)[kAddressColumn];
    for (size_t i = 0; i < instruction.results.size(); ++i) {
      const uint64_t address = first + i * type.bytes;
      const uint64_t bits = runner_.valueOf(instruction.results[i]);
      const std::array<uint64_t, 2> words{address, bits};
      Value value = valueOfAccess(program_, map_, event, words.data());
      if (sizeOf(value.type) != type.bytes || type.isFloat()) value = {type.scalar(), bits};
      nodeOfRegister_[instruction.results[i]] =
          graph_.add({.kind = GraphNode::Kind::Loaded, .value = value, .address = address});
    }
    if (instruction.op == Op::Load) moment.value = nodeOfRegister_[instruction.results[0]];
  }

  void accessFrame(const Instruction& instruction, uint32_t offset) {
    const PtxType type = typeOf(instruction);

    // A load gets back the node that was stored, unless a pointer or a wider store has changed those bytes since.
    for (const uint32_t result : instruction.results) {
      const auto stored = nodeInFrame_.find(offset);
      const Value value{type.scalar(), lowBytes(runner_.valueOf(result), type.bytes)};
      const bool unchanged = stored != nodeInFrame_.end() && sizeOf(graph_[stored->second].value.type) == type.bytes &&
                             graph_[stored->second].value.bits == value.bits;
      nodeOfRegister_[result] = unchanged ? stored->second : graph_.add({.value = value});
      offset += type.bytes;
    }
    if (!instruction.results.empty()) return;

    // A store has its values after its address.
    for (size_t i = 1; i < instruction.inputs.size(); ++i, offset += type.bytes) {
      const uint32_t source = nodeOf(instruction.inputs[i], type);
      if (source != kNone) nodeInFrame_[offset] = source;
      assignInFrame(instruction, offset, type.bytes, source);
    }
  }

  /// Adds an assignment for each member or element of a variable that a store of `bytes` to the frame changes.
  void assignInFrame(const Instruction& instruction, uint32_t offset, uint32_t bytes, uint32_t source) {
    for (uint32_t index = 0; index < program_.variables.size(); ++index) {
      const Variable& variable = program_.variables[index];
      const uint64_t size = uint64_t{variable.element.size} * std::max(variable.length, 1U);
      if (offset < variable.frameOffset || offset - variable.frameOffset >= size) continue;

      const Array array = variable.asArray();
      array.forEachCellIn(offset - variable.frameOffset, bytes, [&](uint64_t cell) {
        const Field& field = array.fieldOf(cell);
        const auto start = static_cast<uint32_t>(variable.frameOffset + array.offsetOfCell(cell));
        // A value that is copied in pieces is assigned once, with its last piece.
        if (bytes < field.bytes()) dropLatestAssignmentTo(index, start);

        const bool storesWholeCell = !field.isBitField() && field.bytes() == bytes;
        const uint32_t node = assign(instruction, {.kind = GraphNode::Kind::Named,
                                                   .value = field.valueIn(runner_.frameBits(start, field.bytes())),
                                                   .name = cellName(array, cell),
                                                   .operands = {storesWholeCell ? source : kNone, kNone, kNone},
                                                   .frameOffset = start,
                                                   .variable = index});
        if (!field.isBitField()) nodeInFrame_[start] = node;
      });
    }
  }

  /// Drops the trace's latest assignment if it is to this part of this variable.
  void dropLatestAssignmentTo(uint32_t variable, uint32_t frameOffset) {
    if (trace_.assignments.empty()) return;
    const GraphNode& latest = graph_[trace_.assignments.back().node];
    if (latest.variable == variable && latest.frameOffset == frameOffset) trace_.assignments.pop_back();
  }

  /// Assigns a variable that lives in a register. Later formulas that read the register show the variable's name.
  void bind(const Instruction& instruction) {
    const Variable& variable = program_.variables[instruction.target];
    const Operand input = instruction.inputs.at(0);
    const uint32_t source = nodeOf(input, {});
    if (source == kNone || !variable.element.isScalar() || graph_[source].variable == instruction.target) return;

    const Scalar type = variable.element.fields[0].type;
    const uint64_t bits = input.isRegister() ? bitsOfRegister_[input.index()] : input.value;
    const uint32_t node = assign(instruction, {.kind = GraphNode::Kind::Named,
                                               .value = {type, lowBytes(bits, sizeOf(type))},
                                               .name = variable.name,
                                               .operands = {source, kNone, kNone},
                                               .variable = instruction.target});
    if (input.isRegister()) nodeOfRegister_[input.index()] = node;
  }

  /// Adds a variable's new node and its assignment, and returns the node.
  uint32_t assign(const Instruction& instruction, GraphNode variable) {
    const uint32_t node = graph_.add(std::move(variable));

    // An assignment is shown with the next moment, unless it completes the latest, as `x = in[i]` completes its load.
    uint32_t moment = size32(trace_.moments);
    if (instruction.completesSite && moment > 0) {
      const Site& latest = program_.sites[log_.events[trace_.moments.back().event].site];
      if (latest.line == instruction.line) --moment;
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
  std::map<uint32_t, uint32_t> nodeInFrame_;  ///< The node that was last stored at each offset of the frame.
};

/// Returns how many moments of an unfinished trace can be handed to a reader. The latest may get more assignments, and
/// the branches of one && or || stay together, because one may repeat the test of the one before.
uint32_t countFinalMoments(const ThreadTrace& trace, const Program& program, const EventLog& log) {
  const auto continuesTest = [&](const ThreadTrace::Moment& moment) {
    const uint32_t site = log.events[moment.event].site;
    return program.sites[site].kind == SiteKind::Branch && program.sites[site].action != site;
  };
  uint32_t count = size32(trace.moments) - 1;
  while (count > 0 && continuesTest(trace.moments[count])) --count;
  return count;
}

}  // namespace

ThreadTrace::ThreadTrace(const Launch& launch, const EventLog& log, const ReplayCode& code, const MemoryMap& map,
                         std::vector<uint32_t> events, ThreadId thread, size_t limit, const Reader& reader)
    : graph(map) {
  events.resize(std::min(events.size(), limit));
  cpu::ThreadRunner runner(launch, code.decoded, map, log, events, thread);
  Tracer tracer(launch, log, code, map, runner, thread, *this);

  size_t nodesAfterChunk = 0;
  while (const auto executed = runner.next()) {
    tracer.follow(*executed, executed->event == kNone ? kNone : events[executed->event]);

    // The graph has to double between chunks, so that copying the nodes that stay takes linear time in all.
    const bool chunkIsFull = moments.size() > kChunkSize || graph.size() > 2 * nodesAfterChunk + kChunkSize;
    if (!reader || !chunkIsFull || moments.empty()) continue;
    const uint32_t finalMoments = countFinalMoments(*this, launch.program, log);
    reader(*this, finalMoments);
    tracer.forget(finalMoments);
    nodesAfterChunk = graph.size();
  }

  mismatchesLog = runner.mismatchesLog();
  if (reader) reader(*this, size32(moments));
}

std::optional<uint32_t> ThreadTrace::momentOf(uint32_t event) const {
  const auto found = std::ranges::lower_bound(moments, event, {}, &Moment::event);
  if (found == moments.end() || found->event != event) return std::nullopt;
  return static_cast<uint32_t>(found - moments.begin());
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

  // Each member or element of a variable has its own latest assignment, so the key also has its offset.
  std::map<std::pair<uint32_t, uint32_t>, Assignment> latest;
  for (const Assignment& assignment : assignments) {
    const GraphNode& node = graph[assignment.node];
    if (assignment.moment > moment || !program.scopeContains(program.variables[node.variable].scope, scope)) continue;
    latest[{node.variable, node.frameOffset}] = assignment;
  }
  const auto inOrder = std::views::values(latest);
  return {inOrder.begin(), inOrder.end()};
}

}  // namespace warpwalk::replay

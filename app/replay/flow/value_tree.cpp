#include "replay/flow/value_tree.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/error.hpp"
#include "replay/flow/launch_flow.hpp"
#include "trace/collective/partial_barriers.hpp"

namespace warpwalk::replay {
namespace {

using FlowKind = ThreadFlow::Node::Kind;
using TreeKind = ValueTree::Node::Kind;
using Write = LaunchFlow::Write;

/// A flow has the nodes of a whole register for a vote or a shuffle, however few of its bytes are used.
constexpr uint32_t kOfferedBytes = 8;

/// Refers to a node of one thread's flow.
struct Ref {
  uint32_t launch = 0;
  ThreadId thread;
  uint32_t node = 0;

  auto operator<=>(const Ref&) const = default;
};

struct RefHash {
  size_t operator()(const Ref& ref) const {
    return ((size_t{ref.launch} * 65599 + ref.thread.block) * 1031 + ref.thread.thread) * 1000003 + ref.node;
  }
};

/// What a node of a flow becomes in the tree.
struct Outcome {
  /// One new node, or the nodes of its sources if it only passed their values on.
  std::vector<uint32_t> nodes;
  /// The value came only from what atomics returned. A test of such a ticket, as in `atomicAdd(count, 1) == last`,
  /// decides who does the work and not what the value is, so it is left out of the tree.
  bool isTicket = false;
};

/// A node of a flow whose dependences are being followed. It is one frame of the depth-first search.
struct Task {
  Ref ref;
  std::vector<Ref> sources;
  std::vector<Ref> conditions;
  std::vector<uint32_t> leaves;         ///< Nodes of the tree that flow in and need no following.
  std::vector<std::string> operations;  ///< The parts of the label.
  size_t followed = 0;                  ///< How many of the sources, and then of the conditions, have been followed.
};

/// Some bytes of memory as one thread found them, whose writers are to be looked up.
struct Lookup {
  uint32_t launch = 0;
  uint64_t address = 0;
  Value value;
  bool valueKnown = true;  ///< If false, `value` gives only the type.
  ThreadId reader;
  uint32_t event = kNone;  ///< The read, or kNone for the end of the launch.

  [[nodiscard]] bool isShared() const { return spaceOf(address) == Space::Shared; }
};

/// The part of a Lookup that falls into one word of the index of writes.
struct WordLookup {
  uint64_t address = 0;
  uint32_t size = 0;
  std::optional<uint32_t> bits;  ///< What was read, at its place in the word. Absent if that is not known.
  uint32_t unexplained = 0;      ///< A mask of the word's bytes whose writer has not been found yet.
};

template <class T>
void addOnce(std::vector<T>& items, const T& item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
}

/// Labels a node with `name`, which is that of a place in `array`.
void labelAsPlace(ValueTree::Node& node, const Array& array, std::string name) {
  node.subscript = array.shape.empty() ? "" : name.substr(array.name.size());
  node.label = std::move(name);
}

/// Returns the word or sign for an instruction in a node's label.
std::string operationOf(const Program& program, const Instruction& instruction, const Meaning& meaning) {
  if (instruction.op == Op::Describe) return instruction.mnemonic;
  if (instruction.op == Op::Atomic) {
    const std::string& operation = program.sites[instruction.site].text;
    return "atomic " + (operation == "add" ? "+" : operation);
  }
  if (meaning.base == "fma" || meaning.base == "mad") return "* +";
  if (meaning.base == "cvt") return "cast";
  return meaning.sign.empty() ? meaning.base : meaning.sign;
}

}  // namespace

/// Builds one ValueTree, by a depth-first search from the cell backwards through the threads' flows.
class TreeBuilder {
 public:
  TreeBuilder(DataFlow& flow, const std::stop_token& stop) : flow_(flow), recording_(*flow.recording_), stop_(stop) {}

  bool listsTerms = false;

  ValueTree build(uint32_t launch, CellId cell) {
    const Array& array = *flow_.launchFlow(launch).map.arrayInRange(cell.array.range);
    const auto index = static_cast<uint64_t>(cell.cell);
    const Field& field = array.fieldOf(index);
    const bool isBuffer = cell.array.block == kNone;

    // Treat the cell as if a thread read it at the end of the launch.
    Lookup lookup{.launch = launch,
                  .address = cell.array.base() + array.offsetOfCell(index),
                  .value = {field.isBitField() ? Scalar::U8 : field.type},
                  .valueKnown = false,
                  .reader = {isBuffer ? 0 : cell.array.block}};
    ValueTree::Node result{.kind = TreeKind::Result, .cell = cell, .launch = launch};
    labelAsPlace(result, array, cellName(array, index));
    if (isBuffer) result.value = recording_.after(launch, arrayIndexOf(lookup.address)).cell(array, index);
    findWriters(lookup, result);

    // Follow the writes that this read would see.
    if (tree_.unkeptWriter) {
      if (result.value) lookup.value = *result.value;
      result.sources = {addLeaf(TreeKind::Unknown, lookup)};
    } else if (result.value) {
      lookup.value = *result.value;
      lookup.valueKnown = true;
      Task task;
      lookUp(lookup, task);
      result.sources = task.leaves;
      for (const Ref& source : task.sources) {
        for (const uint32_t node : resolve(source).nodes) addOnce(result.sources, node);
      }
      if (listsTerms) listTerms(task.sources);
    }

    tree_.nodes.push_back(std::move(result));
    dropUnreachableNodes();
    findThreadsAtWork();
    return std::move(tree_);
  }

 private:
  const ThreadFlow& threadFlow(const Ref& ref) { return flow_.launchFlow(ref.launch).flowOf(ref.thread); }

  [[nodiscard]] const Site& siteOf(uint32_t launch, uint32_t event) const {
    const LaunchRecord& record = recording_.launches[launch];
    return record.launch.program.sites[record.log.events[event].site];
  }

  /// Says where and when a node's value was made or read. Its round and its line are those of `roundEvent`.
  void place(ValueTree::Node& node, uint32_t launch, ThreadId thread, uint32_t event, uint32_t roundEvent) {
    node.launch = launch;
    node.thread = thread;
    node.event = event;
    if (event == kNone) return;
    node.round = flow_.launchFlow(launch).timeline.stepOf(thread, roundEvent);
    node.line = siteOf(launch, roundEvent).line;
  }

  // The writers of the cell itself.

  /// Goes back to the last launch that wrote the cell. Shared memory does not outlive its own launch.
  void findWriters(const Lookup& cell, ValueTree::Node& result) {
    const uint32_t earliest = cell.isShared() ? cell.launch : recording_.firstInSequence(cell.launch);
    for (uint32_t launch = cell.launch + 1; launch-- > earliest && tree_.writers.empty();) {
      const LaunchRecord& record = recording_.launches[launch];
      const uint32_t block =
          cell.isShared() ? kNone : record.writerOf(arrayIndexOf(cell.address), offsetOf(cell.address));
      if (block != kNone && !record.keeps(block)) {
        tree_.unkeptWriter = {launch, block};
        return;
      }

      findWritersIn(launch, cell, result);
      // The write may be among the events that the log lacks, even if the cell's value is the same as before.
      const bool mayBeWritten = block != kNone || (!flow_.launchFlow(launch).isWhole() && record.writers.empty());
      if (tree_.writers.empty() && !cell.isShared() && mayBeWritten) tree_.complete = false;
    }
  }

  /// Lists one launch's writers of the cell, and places the result at the write whose value stayed. A shared cell also
  /// gets its value here, because no snapshot has it.
  void findWritersIn(uint32_t launch, const Lookup& cell, ValueTree::Node& result) {
    const uint32_t size = sizeOf(cell.value.type);
    const auto wroteFinalValue = [&](uint32_t bits) {
      if (cell.isShared() || !result.value) return true;
      return lowBytes(bits ^ result.value->bits, std::min(size, LaunchFlow::kWordBytes)) == 0;
    };

    std::set<ValueTree::Writer> seen;
    std::array<uint8_t, 8> lastBytes{};
    bool foundFinalValue = false;
    for (uint32_t byte = 0; byte < size; ++byte) {
      const uint64_t address = cell.address + byte;
      for (const Write& write : flow_.launchFlow(launch).writesTo(address, cell.reader.block, stop_)) {
        if (write.isAvoided() || (write.byteMask & LaunchFlow::byteMaskOf(address, 1)) == 0) continue;
        const uint32_t bits = write.bits >> LaunchFlow::shiftOf(address);
        lastBytes[byte] = static_cast<uint8_t>(bits);
        const ValueTree::Writer writer{launch, write.thread, siteOf(launch, write.event).line};
        if (seen.insert(writer).second) tree_.writers.push_back(writer);

        // After a race, the last write in the log need not be the one that stayed.
        if (byte == 0 && (wroteFinalValue(bits) || !foundFinalValue)) {
          foundFinalValue = wroteFinalValue(bits);
          place(result, launch, write.thread, write.event, write.event);
        }
      }
    }
    if (cell.isShared() && !seen.empty()) result.value = Value{cell.value.type, loadBits(lastBytes.data(), size)};
  }

  // From a read to the writes that it saw.

  /// Returns the leaf for a read that no write explains. All of one thread's reads of a cell in a launch share a leaf.
  uint32_t addLeaf(TreeKind kind, const Lookup& lookup) {
    const MemoryMap& map = flow_.launchFlow(lookup.launch).map;
    const Array* array = map.arrayAt(lookup.address);
    ValueTree::Node leaf{kind, lookup.value, map.nameAt(lookup.address, sizeOf(lookup.value.type))};
    if (array != nullptr) {
      leaf.cell = {ArrayKey::at(lookup.address, lookup.reader.block), cellAtAddress(*array, lookup.address)};
      labelAsPlace(leaf, *array, leaf.label);
    }

    // An input is shown as its whole cell, even if the thread read only a part.
    if (kind == TreeKind::Input) {
      const Contents& initial =
          recording_.before(recording_.firstInSequence(lookup.launch), arrayIndexOf(lookup.address));
      leaf.value = initial.cell(*array, leaf.cell->cell);
      labelAsPlace(leaf, *array, cellName(*array, leaf.cell->cell));
      if (!leaf.value) leaf.kind = TreeKind::Unset;
    }
    if (kind == TreeKind::Unset) leaf.value.reset();
    if (kind == TreeKind::Unknown) tree_.complete = false;

    // A leaf that exists already moves to the earliest of its reads.
    const auto [known, added] =
        leaves_.try_emplace({lookup.launch, lookup.reader, leaf.cell.value_or(CellId{}), kind}, size32(tree_.nodes));
    if (!added) {
      ValueTree::Node& existing = tree_.nodes[known->second];
      if (lookup.event < existing.event) place(existing, lookup.launch, lookup.reader, lookup.event, lookup.event);
      return known->second;
    }
    place(leaf, lookup.launch, lookup.reader, lookup.event, lookup.event);
    return append(tree_.nodes, std::move(leaf));
  }

  /// Adds as sources the nodes of `count` bytes, from byte `first` on, that a thread wrote or sent at an event.
  void addOutput(uint32_t launch, ThreadId thread, uint32_t event, uint32_t first, uint32_t count, Task& task) {
    const std::span<const uint32_t> bytes = threadFlow({launch, thread}).outputAt(event);
    if (bytes.empty()) {
      tree_.complete = false;
      return;
    }
    for (uint32_t byte = first; byte < first + count; ++byte) {
      const Ref ref{launch, thread, bytes[byte]};
      if (ref.node != kNone && (task.sources.empty() || task.sources.back() != ref)) task.sources.push_back(ref);
    }
  }

  /// Makes a write the source of the unexplained bytes that it covers, unless it wrote another value than was read.
  void explainBy(const Write& write, uint32_t launch, WordLookup& word, Task& task) {
    const uint32_t covered = write.byteMask & word.unexplained;
    if (covered == 0) return;
    if (write.isAvoided()) {
      addOnce(task.sources, Ref{launch, write.thread, write.avoidedNode});
      word.unexplained &= ~covered;
      return;
    }

    // Lanes visits the set bits of any mask.
    if (word.bits) {
      for (const uint32_t byte : Lanes{covered}) {
        if (((write.bits ^ *word.bits) >> (8 * byte) & 0xff) != 0) return;
      }
    }

    const EventLog& log = recording_.launches[launch].log;
    const uint64_t start = log.wordsOf(log.events[write.event], write.thread.thread % kWarpSize)[kAddressColumn];
    for (const uint32_t byte : Lanes{covered}) {
      const auto byteOfWrite = static_cast<uint32_t>(write.word * LaunchFlow::kWordBytes + byte - start);
      addOutput(launch, write.thread, write.event, byteOfWrite, 1, task);
    }
    word.unexplained &= ~covered;
  }

  /// Finds the writes that a read saw. That is the latest before it, unless there is a race: then it is the nearest
  /// that wrote the value which was read.
  void lookUp(const Lookup& lookup, Task& task) {
    const uint32_t size = sizeOf(lookup.value.type);
    const uint32_t partSize = std::min(size, LaunchFlow::kWordBytes);
    for (uint32_t done = 0; done < size; done += partSize) {
      const uint64_t address = lookup.address + done;
      WordLookup word{.address = address, .size = partSize, .unexplained = LaunchFlow::byteMaskOf(address, partSize)};
      if (lookup.valueKnown) {
        const auto bits = static_cast<uint32_t>(lowBytes(lookup.value.bits >> (8 * done), partSize));
        word.bits = bits << LaunchFlow::shiftOf(address);
      }
      lookUpWord(lookup, word, task);
    }
  }

  void lookUpWord(const Lookup& lookup, WordLookup word, Task& task) {
    const bool shared = lookup.isShared();
    for (uint32_t launch = lookup.launch;; --launch) {
      LaunchFlow& flow = flow_.launchFlow(launch);
      const std::span<const Write> writes = flow.writesTo(word.address, lookup.reader.block, stop_);
      const size_t earlier = launch < lookup.launch ? writes.size() : countWritesBefore(writes, lookup);

      // Try the writes before the read, the latest first.
      for (const Write& write : writes.first(earlier) | std::views::reverse) {
        explainBy(write, launch, word, task);
        // A block that was not kept may have had its own part in a chain of atomics.
        const bool atomic = !write.isAvoided() && siteOf(launch, write.event).kind == SiteKind::Atomic;
        if (atomic && !shared && !flow.isWhole()) tree_.complete = false;
        if (word.unexplained == 0) return;
      }

      // The value may have been there when the launch began. It then comes from an earlier launch, or it is a leaf.
      if (mayBeInitialValue(launch, word)) {
        if (launch > recording_.firstInSequence(launch) && !shared) continue;
        addOnce(task.leaves, addLeaf(shared ? TreeKind::Unset : TreeKind::Input, lookup));
        return;
      }

      // In a race, a read can see a write that the log has after it.
      for (const Write& write : writes.subspan(earlier)) {
        if (!write.isAvoided()) explainBy(write, launch, word, task);
        if (word.unexplained == 0) return;
      }
      addOnce(task.leaves, addLeaf(TreeKind::Unknown, lookup));
      return;
    }
  }

  /// The lanes of one atomic take their turns in order, so within one event the lower threads come first.
  static size_t countWritesBefore(std::span<const Write> writes, const Lookup& lookup) {
    const auto turnOf = [](const Write& write) { return std::pair(write.event, write.thread); };
    return std::ranges::lower_bound(writes, std::pair(lookup.event, lookup.reader), {}, turnOf) - writes.begin();
  }

  /// Whether what was read may be what the bytes held when the launch began. Shared memory counts as zero then.
  [[nodiscard]] bool mayBeInitialValue(uint32_t launch, const WordLookup& word) const {
    if (!word.bits) return true;
    uint64_t initial = 0;
    if (spaceOf(word.address) != Space::Shared) {
      const Contents& contents = recording_.before(launch, arrayIndexOf(word.address));
      initial = loadBits(&contents.bytes[offsetOf(word.address)], word.size);
    }
    return initial == *word.bits >> LaunchFlow::shiftOf(word.address);
  }

  // The dependences of the other kinds of node.

  /// Adds as sources what the other threads gave to a barrier, a shuffle, a vote or a reduction.
  void addOffers(const Ref& ref, const ThreadFlow::Node& node, Task& task) {
    const LaunchRecord& record = recording_.launches[ref.launch];
    const Event& event = record.log.events[node.event];
    const Site& site = siteOf(ref.launch, node.event);

    // A barrier that counts or votes takes a predicate from every thread of the block.
    if (site.kind == SiteKind::Barrier) {
      task.operations = {"vote"};
      for (ThreadId thread{event.block}; thread.thread < record.launch.threadsPerBlock(); ++thread.thread) {
        const std::vector<uint32_t>& barriers = threadFlow({ref.launch, thread}).barrierEvents;
        if (node.barrier >= barriers.size()) continue;
        addOutput(ref.launch, thread, barriers[node.barrier], 0, kOfferedBytes, task);
      }
      return;
    }

    // A partial barrier takes one from the threads that met there.
    if (site.kind == SiteKind::PartialBarrier) {
      task.operations = {"vote"};
      for (const uint32_t index : eventsOfMeeting(record.launch, record.log, node.event)) {
        const Event& offer = record.log.events[index];
        for (const uint32_t lane : Lanes{offer.lanes}) {
          addOutput(ref.launch, offer.threadOf(lane), index, 0, kOfferedBytes, task);
        }
      }
      return;
    }

    // A shuffle takes from one lane, and the other collectives from all the lanes in their member mask.
    const bool shuffled = node.kind == FlowKind::Shuffled;
    const auto members = static_cast<LaneMask>(*record.log.wordsOf(event, ref.thread.thread % kWarpSize));
    const LaneMask lanes = event.lanes & (shuffled ? laneBit(node.sourceLane) : members);
    for (const uint32_t lane : Lanes{lanes}) {
      addOutput(ref.launch, event.threadOf(lane), node.event, 0, kOfferedBytes, task);
    }
    if (!shuffled) task.operations = {site.operation.warp == WarpOperation::Reduce ? "reduce" : "vote"};

    if (shuffled && lanes == 0) {
      ValueTree::Node absent{TreeKind::Skipped, node.value, fmt::format("lane {}", node.sourceLane)};
      place(absent, ref.launch, ref.thread, node.event, node.event);
      task.leaves.push_back(append(tree_.nodes, std::move(absent)));
    }
  }

  /// Adds as sources the row, the column and the earlier sum that a tensor core made a value from.
  void addFactors(const Ref& ref, const ThreadFlow::Node& node, Task& task) {
    const LaunchRecord& record = recording_.launches[ref.launch];
    const auto product = MatrixProduct::parse(record.launch.program.instructions[node.instruction].mnemonic);
    if (!product) return;
    task.operations = {"mma"};
    for (const MatrixProduct::Term& term : product->termsOf(ref.thread.thread % kWarpSize, node.element)) {
      addOutput(ref.launch, record.log.events[node.event].threadOf(term.lane), node.event,
                term.input * ThreadFlow::kBytesPerFactor + term.byte, term.bytes, task);
    }
  }

  /// Whether `node` is merged into the tree's node for `root`. One statement is one node of the tree, with its tests
  /// and all its arithmetic.
  static bool isPartOfStatement(const Program& program, const ThreadFlow::Node& root, const ThreadFlow::Node& node) {
    if (node.kind != FlowKind::Computed && node.kind != FlowKind::Selected) return false;
    if (node.value.type == Scalar::Bool) return true;

    const bool sameLine = program.instructions[node.instruction].line == program.instructions[root.instruction].line;
    const bool rootIsConditional = root.kind == FlowKind::Selected || root.kind == FlowKind::AvoidedWrite;
    if (rootIsConditional && node.roundEvent >= root.roundEvent) return node.kind == FlowKind::Selected || sameLine;
    return node.statement == root.statement && sameLine;
  }

  /// Walks the statement that ends at `ref`. Collects its operations, and what flows into it from outside.
  void addOperands(const Ref& ref, Task& task) {
    const ThreadFlow& flow = threadFlow(ref);
    const LaunchFlow& launch = flow_.launchFlow(ref.launch);
    const Program& program = launch.record.launch.program;

    // A visit is a node's index, and whether the walk came to it through a condition.
    using Visit = std::pair<uint32_t, bool>;
    std::set<Visit> seen;
    std::vector<Visit> pending{{ref.node, false}};
    while (!pending.empty()) {
      const auto [index, inCondition] = pending.back();
      pending.pop_back();
      if (!seen.emplace(index, inCondition).second) continue;

      const ThreadFlow::Node& node = flow.nodes[index];
      if (index != ref.node && !isPartOfStatement(program, flow.nodes[ref.node], node)) {
        std::vector<Ref>& dependences = inCondition ? task.conditions : task.sources;
        dependences.push_back({ref.launch, ref.thread, index});
        continue;
      }

      if (node.kind == FlowKind::Computed && !inCondition) {
        addOnce(task.operations,
                operationOf(program, program.instructions[node.instruction], launch.code.meanings[node.instruction]));
      }
      for (const uint32_t condition : flow.conditionsOf(node)) pending.emplace_back(condition, true);
      for (const uint32_t source : flow.sourcesOf(node) | std::views::reverse) {
        pending.emplace_back(source, inCondition);
      }
    }

    // The walk met the last operation first.
    std::ranges::reverse(task.operations);
  }

  // The search.

  /// Finds what a node depends on.
  Task startTask(const Ref& ref) {
    if (stop_.stop_requested()) fail("stopped");
    // Where a race makes a value seem to come from itself, this empty outcome ends the cycle.
    outcomes_.try_emplace(ref);

    Task task{ref};
    const ThreadFlow::Node& node = threadFlow(ref).nodes[ref.node];
    const Lookup lookup{ref.launch, node.address, node.value, node.kind != FlowKind::OldValue, ref.thread, node.event};
    switch (node.kind) {
      case FlowKind::Read:
      case FlowKind::OldValue: lookUp(lookup, task); break;
      case FlowKind::Skipped: task.leaves = {addLeaf(TreeKind::Skipped, lookup)}; break;
      case FlowKind::Shuffled:
      case FlowKind::Pooled: addOffers(ref, node, task); break;
      case FlowKind::Multiplied: addFactors(ref, node, task); break;
      case FlowKind::Plain: break;
      case FlowKind::AvoidedWrite:
      case FlowKind::AtomicResult:
      case FlowKind::Computed:
      case FlowKind::Selected: addOperands(ref, task); break;
    }
    return task;
  }

  /// Makes a node's outcome, once all that it depends on have theirs.
  Outcome finishTask(Task& task) {
    const ThreadFlow::Node& node = threadFlow(task.ref).nodes[task.ref.node];
    Outcome outcome{std::move(task.leaves)};
    std::set<uint32_t> seen;
    const auto takeNodesOf = [&](const Outcome& source) {
      for (const uint32_t index : source.nodes) {
        if (seen.insert(index).second) outcome.nodes.push_back(index);
      }
    };

    // Gather the sources.
    bool onlyTickets = outcome.nodes.empty() && (!task.sources.empty() || !task.conditions.empty());
    for (const Ref& source : task.sources) {
      takeNodesOf(outcomes_[source]);
      onlyTickets = onlyTickets && outcomes_[source].isTicket;
    }

    // A thread that avoids a write never reads the cell, so the value is the one that its source put there.
    const bool avoided = node.kind == FlowKind::AvoidedWrite;
    const std::optional<Value> value =
        avoided && !outcome.nodes.empty() ? tree_.nodes[outcome.nodes[0]].value : node.value;

    // Gather the conditions that depend on data.
    bool conditional = false;
    for (const Ref& condition : task.conditions) {
      const Outcome& tested = outcomes_[condition];
      if (tested.isTicket || tested.nodes.empty()) continue;
      takeNodesOf(tested);
      conditional = true;
    }
    outcome.isTicket = node.kind == FlowKind::AtomicResult || (onlyTickets && !conditional);

    // A value that was only copied, or into which nothing flowed, gets no node of its own.
    const bool plain = node.kind == FlowKind::Plain;
    const bool onlyCopied = task.operations.empty() && !conditional;
    if (!plain && (outcome.nodes.empty() || onlyCopied)) return outcome;

    if (conditional && task.operations.empty()) task.operations = {avoided ? "keeps" : "picks"};
    ValueTree::Node made{plain ? TreeKind::Plain : TreeKind::Made, value,
                         fmt::format("{}", fmt::join(task.operations, " "))};
    place(made, task.ref.launch, task.ref.thread, node.event, node.roundEvent);
    made.sources = std::move(outcome.nodes);
    outcome.nodes = {append(tree_.nodes, std::move(made))};
    return outcome;
  }

  /// Returns a node's outcome. The search has its own stack, since a chain of atomics is as deep as there are threads.
  const Outcome& resolve(const Ref& root) {
    std::vector<Task> tasks;
    if (!outcomes_.contains(root)) tasks.push_back(startTask(root));
    while (!tasks.empty()) {
      Task& task = tasks.back();
      if (task.followed == task.sources.size() + task.conditions.size()) {
        Outcome outcome = finishTask(task);
        outcomes_[task.ref] = std::move(outcome);
        tasks.pop_back();
        continue;
      }

      const size_t index = task.followed++;
      const Ref next = index < task.sources.size() ? task.sources[index] : task.conditions[index - task.sources.size()];
      if (!outcomes_.contains(next)) tasks.push_back(startTask(next));
    }
    return outcomes_[root];
  }

  // Finishing the tree.

  /// Walks from the writes of the cell to the reads that only passed a leaf on. All of them have been resolved.
  void listTerms(const std::vector<Ref>& writes) {
    std::set<Ref> seen;
    std::vector<Ref> pending(writes.rbegin(), writes.rend());
    while (!pending.empty()) {
      const Ref ref = pending.back();
      pending.pop_back();
      if (!seen.insert(ref).second) continue;

      const ThreadFlow::Node& node = threadFlow(ref).nodes[ref.node];
      const std::vector<uint32_t>& nodes = outcomes_[ref].nodes;
      const bool isRead = node.kind == FlowKind::Read || node.kind == FlowKind::Skipped;
      if (isRead && nodes.size() == 1 && tree_.nodes[nodes[0]].kind != TreeKind::Made) {
        tree_.terms.push_back({ref.launch, ref.thread, node.event, node.address, nodes[0]});
        continue;
      }

      const Task task = startTask(ref);
      for (const Ref& condition : task.conditions | std::views::reverse) {
        if (!outcomes_[condition].isTicket) pending.push_back(condition);
      }
      pending.insert(pending.end(), task.sources.rbegin(), task.sources.rend());
    }
  }

  /// Drops the nodes that were made for a condition which then turned out to test a ticket.
  void dropUnreachableNodes() {
    std::vector<ValueTree::Node> all = std::exchange(tree_.nodes, {});

    // Each node comes after its sources, so one pass backwards from the result marks all that it reaches.
    std::vector<bool> reachable(all.size());
    reachable.back() = true;
    for (size_t index = all.size(); index-- > 0;) {
      if (!reachable[index]) continue;
      for (const uint32_t source : all[index].sources) reachable[source] = true;
    }

    std::vector<uint32_t> newIndices(all.size(), kNone);
    for (size_t index = 0; index < all.size(); ++index) {
      if (!reachable[index]) continue;
      for (uint32_t& source : all[index].sources) source = newIndices[source];
      newIndices[index] = append(tree_.nodes, std::move(all[index]));
    }

    for (ValueTree::Term& term : tree_.terms) term.node = newIndices[term.node];
    std::erase_if(tree_.terms, [](const ValueTree::Term& term) { return term.node == kNone; });
  }

  void findThreadsAtWork() {
    std::set<std::pair<uint32_t, uint32_t>> seenRounds;
    for (const ValueTree::Node& node : tree_.nodes) {
      if (node.kind != TreeKind::Made) continue;
      tree_.atWork[{node.launch, node.round, node.thread.block, node.thread.thread / kWarpSize}] |=
          laneBit(node.thread.thread % kWarpSize);
      if (seenRounds.emplace(node.launch, node.round).second) addThreadsInRoundOf(node);
    }
  }

  void addThreadsInRoundOf(const ValueTree::Node& node) {
    const LaunchFlow& flow = flow_.launchFlow(node.launch);
    const std::vector<Site>& sites = flow.record.launch.program.sites;

    // Every thread reaches the end of `t < half && a[t] > b[t]`, but only those that read are at work.
    const uint32_t site = flow.timeline.steps()[node.round].site;
    const Piece* before = flow.timeline.latestPiece(node.thread, node.round - 1);
    const bool isTest = site != kNone && sites[site].kind == SiteKind::Branch;
    const bool followsRead = isTest && before != nullptr && siteOf(node.launch, before->event).kind == SiteKind::Load;

    for (const Piece& piece : flow.timeline.piecesOf(followsRead ? before->step : node.round)) {
      const Event& event = flow.record.log.events[piece.event];
      tree_.atWork[{node.launch, node.round, event.block, event.warp}] |= piece.lanes;
    }
  }

  DataFlow& flow_;
  const Recording& recording_;
  const std::stop_token& stop_;
  ValueTree tree_;
  std::unordered_map<Ref, Outcome, RefHash> outcomes_;
  /// The index of each leaf in the tree, keyed by its launch, reader, cell and kind.
  std::map<std::tuple<uint32_t, ThreadId, CellId, TreeKind>, uint32_t> leaves_;
};

bool ValueTree::isAtWork(uint32_t launch, uint32_t round, ThreadId thread) const {
  const auto lanes = atWork.find({launch, round, thread.block, thread.thread / kWarpSize});
  return lanes != atWork.end() && hasLane(lanes->second, thread.thread % kWarpSize);
}

std::vector<CellId> ValueTree::inputs() const {
  std::set<CellId> cells;
  for (const Node& node : nodes) {
    const bool predatesLaunches = node.kind == Node::Kind::Input || node.kind == Node::Kind::Unset;
    if (predatesLaunches && node.cell->array.block == kNone) cells.insert(*node.cell);
  }
  return {cells.begin(), cells.end()};
}

DataFlow::DataFlow(std::shared_ptr<const Recording> recording)
    : recording_(std::move(recording)), launches_(recording_->launches.size()) {}

DataFlow::~DataFlow() = default;

LaunchFlow& DataFlow::launchFlow(uint32_t launch) {
  if (launches_[launch] == nullptr) launches_[launch] = std::make_unique<LaunchFlow>(*recording_, launch);
  return *launches_[launch];
}

ValueTree DataFlow::treeOf(uint32_t launch, CellId cell, const std::stop_token& stop) {
  return TreeBuilder(*this, stop).build(launch, cell);
}

ValueTree DataFlow::termsOf(uint32_t launch, CellId cell, const std::stop_token& stop) {
  TreeBuilder builder(*this, stop);
  builder.listsTerms = true;
  return builder.build(launch, cell);
}

}  // namespace warpwalk::replay

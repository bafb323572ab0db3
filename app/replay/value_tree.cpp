#include "replay/value_tree.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

#include <utility>
#include "base/error.hpp"
#include "replay/launch_flow.hpp"

namespace warpwalk::replay {
namespace {

using FlowKind = ThreadFlow::Node::Kind;
using TreeKind = ValueTree::Node::Kind;
using Write = LaunchFlow::Write;

/// A node of one thread's flow.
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

/// What a Ref comes to in the tree.
struct Outcome {
  std::vector<uint32_t> nodes;
  /// It came from what atomics returned. A test of that decides who does the work, not what the value is.
  bool ticket = false;
};

/// A Ref whose sources are being followed.
struct Task {
  Ref ref;
  std::vector<Ref> sources;
  std::vector<Ref> deciders;
  std::vector<uint32_t> leaves;
  std::vector<std::string> operations;
  size_t next = 0;
};

/// Some bytes of memory, as one thread found them.
struct Lookup {
  uint32_t launch = 0;
  uint64_t address = 0;
  Value value;
  bool valueKnown = true;
  ThreadId reader;
  uint32_t event = kNone;
};

template <class T>
void addOnce(std::vector<T>& items, const T& item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
}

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

class TreeBuilder {
 public:
  TreeBuilder(DataFlow& flow, const std::stop_token& stop) : flow_(flow), recording_(*flow.recording_), stop_(stop) {}

  ValueTree build(uint32_t launch, CellId cell) {
    LaunchFlow& last = flow_.launchFlow(launch);
    const Array& array = *last.map.arrayInRange(cell.array.range);
    const auto index = static_cast<uint64_t>(cell.cell);
    Lookup lookup{launch,
                  cell.array.base() + array.offsetOfCell(index),
                  {array.fieldOf(index).isBitField() ? Scalar::U8 : array.fieldOf(index).type},
                  false,
                  {cell.array.block == kNone ? 0 : cell.array.block}};
    ValueTree::Node result{.kind = TreeKind::Result, .label = cellName(array, index), .cell = cell, .launch = launch};
    if (cell.array.block == kNone) {
      result.value = recording_.after(launch, arrayIndexOf(lookup.address)).cell(array, index);
    }
    findWriters(lookup, result);
    if (result.value) {
      lookup.value = *result.value;
      lookup.valueKnown = true;
      Task task;
      lookUp(lookup, task);
      result.sources = task.leaves;
      for (const Ref& source : task.sources) {
        for (const uint32_t node : resolve(source).nodes) addOnce(result.sources, node);
      }
    }
    tree_.nodes.push_back(std::move(result));
    prune();
    findWorkers();
    return std::move(tree_);
  }

 private:
  const ThreadFlow& threadFlow(const Ref& ref) { return flow_.launchFlow(ref.launch).flowOf(ref.thread); }

  [[nodiscard]] const Site& siteOf(uint32_t launch, uint32_t event) const {
    const LaunchRecord& record = recording_.launches[launch];
    return record.launch.program.sites[record.log.events[event].site];
  }

  void place(ValueTree::Node& node, uint32_t launch, ThreadId thread, uint32_t event, uint32_t roundEvent) {
    node.launch = launch;
    node.thread = thread;
    node.event = event;
    if (event == kNone) return;
    node.round = flow_.launchFlow(launch).timeline.stepOf(thread, roundEvent);
    node.line = siteOf(launch, roundEvent).line;
  }

  /// Also gives a shared cell its value, which no snapshot has.
  void findWriters(const Lookup& cell, ValueTree::Node& result) {
    const bool shared = spaceOf(cell.address) == Space::Shared;
    const uint32_t size = sizeOf(cell.value.type);
    std::set<ValueTree::Writer> seen;
    for (uint32_t launch = cell.launch + 1;
         launch-- > (shared ? cell.launch : recording_.firstInSequence(cell.launch)) && seen.empty();) {
      std::array<uint8_t, 8> bytes{};
      bool settled = false;
      for (uint32_t byte = 0; byte < size; ++byte) {
        const uint64_t address = cell.address + byte;
        for (const Write& write : flow_.launchFlow(launch).writesTo(address, cell.reader.block, stop_)) {
          if (write.avoided != kNone || (write.bytes >> (address % 4) & 1) == 0) continue;
          bytes[byte] = static_cast<uint8_t>(write.bits >> (8 * (address % 4)));
          const ValueTree::Writer writer{launch, write.thread, siteOf(launch, write.event).line};
          if (seen.insert(writer).second) tree_.writers.push_back(writer);
          // After a race, the last write in the log need not be the one that stayed.
          const bool stayed =
              shared || !result.value ||
              lowBytes((write.bits >> (8 * (address % 4))) ^ result.value->bits, std::min(size, 4U)) == 0;
          if (byte != 0 || (settled && !stayed)) continue;
          settled = stayed;
          place(result, launch, write.thread, write.event, write.event);
        }
      }
      if (shared && !seen.empty()) result.value = Value{cell.value.type, loadBits(bytes.data(), size)};
    }
  }

  uint32_t addLeaf(TreeKind kind, const Lookup& lookup) {
    const MemoryMap& map = flow_.launchFlow(lookup.launch).map;
    const Array* array = map.arrayAt(lookup.address);
    ValueTree::Node leaf{kind, lookup.value, map.nameAt(lookup.address, sizeOf(lookup.value.type))};
    if (array != nullptr) {
      leaf.cell = {ArrayKey::at(lookup.address, lookup.reader.block), cellAtAddress(*array, lookup.address)};
    }
    if (kind == TreeKind::Input) {
      leaf.value = recording_.before(recording_.firstInSequence(lookup.launch), arrayIndexOf(lookup.address))
                       .cell(*array, leaf.cell->cell);
      leaf.label = cellName(*array, leaf.cell->cell);
      if (!leaf.value) leaf.kind = TreeKind::Unset;
    }
    if (kind == TreeKind::Unset) leaf.value.reset();
    tree_.complete = tree_.complete && kind != TreeKind::Unknown;
    const auto [known, added] =
        leaves_.try_emplace({lookup.launch, lookup.reader, leaf.cell.value_or(CellId{}), kind}, size32(tree_.nodes));
    if (!added) {
      ValueTree::Node& first = tree_.nodes[known->second];
      if (lookup.event < first.event) place(first, lookup.launch, lookup.reader, lookup.event, lookup.event);
      return known->second;
    }
    place(leaf, lookup.launch, lookup.reader, lookup.event, lookup.event);
    return append(tree_.nodes, std::move(leaf));
  }

  /// The nodes of `count` of the bytes that a thread wrote or sent.
  void addGiven(uint32_t launch, ThreadId thread, uint32_t event, uint32_t first, uint32_t count, Task& task) {
    const std::span<const uint32_t> bytes = threadFlow({launch, thread}).givenAt(event);
    tree_.complete = tree_.complete && !bytes.empty();
    for (uint32_t byte = first; byte < first + count && !bytes.empty(); ++byte) {
      const Ref ref{launch, thread, bytes[byte]};
      if (ref.node != kNone && (task.sources.empty() || task.sources.back() != ref)) task.sources.push_back(ref);
    }
  }

  /// Takes those of the `wanted` bytes of a word that a write explains, and returns the others.
  uint32_t takeFrom(const Write& write, uint32_t launch, uint32_t wanted, std::optional<uint32_t> bits, Task& task) {
    const uint32_t common = write.bytes & wanted;
    if (common == 0) return wanted;
    if (write.avoided != kNone) {
      addOnce(task.sources, Ref{launch, write.thread, write.avoided});
      return wanted & ~common;
    }
    for (const uint32_t byte : Lanes{bits ? common : 0}) {
      if (((write.bits ^ *bits) >> (8 * byte) & 0xff) != 0) return wanted;
    }
    const EventLog& log = recording_.launches[launch].log;
    const uint64_t start = *log.wordsOf(log.events[write.event], write.thread.thread % kWarpSize);
    for (const uint32_t byte : Lanes{common}) {
      addGiven(launch, write.thread, write.event, static_cast<uint32_t>(write.word * 4 + byte - start), 1, task);
    }
    return wanted & ~common;
  }

  /// Finds the writes that a read saw. That is the latest before it, unless there is a race: then it is the nearest
  /// that wrote the value which was read.
  void lookUp(const Lookup& lookup, Task& task) {
    const bool shared = spaceOf(lookup.address) == Space::Shared;
    const uint32_t size = sizeOf(lookup.value.type);
    const uint32_t part = std::min(size, 4U);
    for (uint32_t done = 0; done < size; done += part) {
      const uint64_t address = lookup.address + done;
      uint32_t wanted = ((1U << part) - 1) << (address % 4);
      const auto partBits = static_cast<uint32_t>(lowBytes(lookup.value.bits >> (8 * done), part));
      const auto bits = lookup.valueKnown ? std::optional(partBits << (8 * (address % 4))) : std::nullopt;
      for (uint32_t launch = lookup.launch; wanted != 0; --launch) {
        LaunchFlow& flow = flow_.launchFlow(launch);
        const std::span<const Write> writes = flow.writesTo(address, lookup.reader.block, stop_);
        // Lanes of one atomic take their turns in order.
        const auto later = launch < lookup.launch ? writes.end()
                                                  : std::ranges::lower_bound(
                                                        writes, std::pair(lookup.event, lookup.reader), {},
                                                        [](const Write& w) { return std::pair(w.event, w.thread); });
        for (auto write = later; write != writes.begin() && wanted != 0;) {
          wanted = takeFrom(*--write, launch, wanted, bits, task);
          const bool atomic = write->avoided == kNone && siteOf(launch, write->event).kind == SiteKind::Atomic;
          if (atomic && !shared && !flow.isWhole()) tree_.complete = false;
        }
        if (wanted == 0) break;
        const uint64_t before =
            shared ? 0 : loadBits(&recording_.before(launch, arrayIndexOf(address)).bytes[offsetOf(address)], part);
        if (!bits || before == partBits) {
          if (launch > recording_.firstInSequence(launch) && !shared) continue;
          addOnce(task.leaves, addLeaf(shared ? TreeKind::Unset : TreeKind::Input, lookup));
          break;
        }
        for (auto write = later; write != writes.end() && wanted != 0; ++write) {
          if (write->avoided == kNone) wanted = takeFrom(*write, launch, wanted, bits, task);
        }
        if (wanted != 0) addOnce(task.leaves, addLeaf(TreeKind::Unknown, lookup));
        break;
      }
    }
  }

  void addOffers(const Ref& ref, const ThreadFlow::Node& node, Task& task) {
    const LaunchRecord& record = recording_.launches[ref.launch];
    const Event& event = record.log.events[node.event];
    const Site& site = siteOf(ref.launch, node.event);
    if (site.kind == SiteKind::Barrier) {
      task.operations = {"vote"};
      for (ThreadId thread{event.block}; thread.thread < record.launch.threadsPerBlock(); ++thread.thread) {
        const std::vector<uint32_t>& barriers = threadFlow({ref.launch, thread}).barrierEvents;
        if (node.address < barriers.size()) addGiven(ref.launch, thread, barriers[node.address], 0, 8, task);
      }
      return;
    }
    const bool shuffled = node.kind == FlowKind::Shuffled;
    const auto members = static_cast<LaneMask>(*record.log.wordsOf(event, ref.thread.thread % kWarpSize));
    const LaneMask lanes = event.lanes & (shuffled ? laneBit(static_cast<uint32_t>(node.address)) : members);
    for (const uint32_t lane : Lanes{lanes}) addGiven(ref.launch, event.threadOf(lane), node.event, 0, 8, task);
    if (!shuffled) task.operations = {site.text.starts_with("redux") ? "reduce" : "vote"};
    if (!shuffled || lanes != 0) return;
    ValueTree::Node absent{TreeKind::Skipped, node.value, fmt::format("lane {}", node.address)};
    place(absent, ref.launch, ref.thread, node.event, node.event);
    task.leaves.push_back(append(tree_.nodes, std::move(absent)));
  }

  /// One statement is one node of the tree, with its tests and all its arithmetic.
  void addOperands(const Ref& ref, Task& task) {
    const ThreadFlow& flow = threadFlow(ref);
    const LaunchFlow& launch = flow_.launchFlow(ref.launch);
    const Program& program = launch.record.launch.program;
    const ThreadFlow::Node& root = flow.nodes[ref.node];
    const auto lineOf = [&](const ThreadFlow::Node& node) { return program.instructions[node.instruction].line; };
    const auto belongs = [&](const ThreadFlow::Node& node) {
      if (node.kind != FlowKind::Made && (node.kind != FlowKind::Chosen || node.address != 0)) return false;
      if (node.value.type == Scalar::Bool) return true;
      if (root.kind == FlowKind::Chosen && node.roundEvent >= root.roundEvent) {
        return node.kind == FlowKind::Chosen || lineOf(node) == lineOf(root);
      }
      return node.statement == root.statement && lineOf(node) == lineOf(root);
    };
    std::set<std::pair<uint32_t, bool>> seen;
    for (std::vector<std::pair<uint32_t, bool>> left{{ref.node, false}}; !left.empty();) {
      const auto [index, deciding] = left.back();
      left.pop_back();
      if (!seen.emplace(index, deciding).second) continue;
      const ThreadFlow::Node& node = flow.nodes[index];
      if (index != ref.node && !belongs(node)) {
        (deciding ? task.deciders : task.sources).push_back({ref.launch, ref.thread, index});
        continue;
      }
      if (node.kind == FlowKind::Made && !deciding) {
        addOnce(task.operations,
                operationOf(program, program.instructions[node.instruction], launch.code.meanings[node.instruction]));
      }
      for (const uint32_t decider : flow.decidersOf(node)) left.emplace_back(decider, true);
      for (const uint32_t source : flow.sourcesOf(node) | std::views::reverse) left.emplace_back(source, deciding);
    }
    std::ranges::reverse(task.operations);
  }

  Task begin(const Ref& ref) {
    if (stop_.stop_requested()) fail("stopped");
    // Where a race makes a value seem to come from itself, this empty outcome ends the circle.
    outcomes_[ref];
    Task task{ref};
    const ThreadFlow::Node& node = threadFlow(ref).nodes[ref.node];
    const Lookup lookup{ref.launch, node.address, node.value, node.kind != FlowKind::Left, ref.thread, node.event};
    switch (node.kind) {
      case FlowKind::Read:
      case FlowKind::Left: lookUp(lookup, task); break;
      case FlowKind::Skipped: task.leaves = {addLeaf(TreeKind::Skipped, lookup)}; break;
      case FlowKind::Shuffled:
      case FlowKind::Pooled: addOffers(ref, node, task); break;
      case FlowKind::Plain: break;
      default: addOperands(ref, task);
    }
    return task;
  }

  Outcome finish(Task& task) {
    const ThreadFlow::Node& node = threadFlow(task.ref).nodes[task.ref.node];
    Outcome outcome{std::move(task.leaves)};
    std::set<uint32_t> seen;
    const auto take = [&](const Outcome& source) {
      for (const uint32_t index : source.nodes) {
        if (seen.insert(index).second) outcome.nodes.push_back(index);
      }
    };
    bool tickets = outcome.nodes.empty() && (!task.sources.empty() || !task.deciders.empty());
    for (const Ref& source : task.sources) {
      take(outcomes_[source]);
      tickets = tickets && outcomes_[source].ticket;
    }
    // What a thread left in a cell is what its source put there.
    const bool left = node.kind == FlowKind::Chosen && node.address != 0;
    const std::optional<Value> value =
        left && !outcome.nodes.empty() ? tree_.nodes[outcome.nodes[0]].value : node.value;
    bool decided = false;
    for (const Ref& decider : task.deciders) {
      if (outcomes_[decider].ticket || outcomes_[decider].nodes.empty()) continue;
      take(outcomes_[decider]);
      decided = true;
    }
    outcome.ticket = node.kind == FlowKind::Ticket || (tickets && !decided);
    const bool plain = node.kind == FlowKind::Plain;
    if (!plain && (outcome.nodes.empty() || (task.operations.empty() && !decided))) return outcome;

    if (decided && task.operations.empty()) task.operations = {left ? "keeps" : "picks"};
    ValueTree::Node made{plain ? TreeKind::Plain : TreeKind::Made, value,
                         fmt::format("{}", fmt::join(task.operations, " "))};
    place(made, task.ref.launch, task.ref.thread, node.event, node.roundEvent);
    made.sources = std::move(outcome.nodes);
    outcome.nodes = {append(tree_.nodes, std::move(made))};
    return outcome;
  }

  /// Without recursion, since a chain of atomics is as deep as there are threads.
  const Outcome& resolve(const Ref& root) {
    std::vector<Task> tasks;
    if (!outcomes_.contains(root)) tasks.push_back(begin(root));
    while (!tasks.empty()) {
      Task& task = tasks.back();
      if (task.next == task.sources.size() + task.deciders.size()) {
        Outcome outcome = finish(task);
        outcomes_[task.ref] = std::move(outcome);
        tasks.pop_back();
        continue;
      }
      const size_t index = task.next++;
      const Ref next = index < task.sources.size() ? task.sources[index] : task.deciders[index - task.sources.size()];
      if (!outcomes_.contains(next)) tasks.push_back(begin(next));
    }
    return outcomes_[root];
  }

  /// Drops what was followed only to find that it is a ticket.
  void prune() {
    std::vector<ValueTree::Node> all = std::exchange(tree_.nodes, {});
    std::vector<uint32_t> places(all.size(), kNone);
    places.back() = 0;
    for (size_t index = all.size(); index-- > 0;) {
      if (places[index] == kNone) continue;
      for (const uint32_t source : all[index].sources) places[source] = 0;
    }
    for (size_t index = 0; index < all.size(); ++index) {
      if (places[index] == kNone) continue;
      for (uint32_t& source : all[index].sources) source = places[source];
      places[index] = append(tree_.nodes, std::move(all[index]));
    }
  }

  void findWorkers() {
    std::set<std::pair<uint32_t, uint32_t>> rounds;
    for (const ValueTree::Node& node : tree_.nodes) {
      if (node.kind != TreeKind::Made) continue;
      tree_.atWork[{node.launch, node.round, node.thread.block, node.thread.thread / kWarpSize}] |=
          laneBit(node.thread.thread % kWarpSize);
      if (!rounds.emplace(node.launch, node.round).second) continue;
      const LaunchFlow& flow = flow_.launchFlow(node.launch);
      const std::vector<Site>& sites = flow.record.launch.program.sites;
      // Every thread reaches the end of `t < half && a[t] > b[t]`, but only those that read are at work.
      const uint32_t site = flow.timeline.steps()[node.round].site;
      const Piece* before = flow.timeline.latestPiece(node.thread, node.round - 1);
      const bool readFirst = site != kNone && sites[site].kind == SiteKind::Branch && before != nullptr &&
                             siteOf(node.launch, before->event).kind == SiteKind::Load;
      for (const Piece& piece : flow.timeline.piecesOf(readFirst ? before->step : node.round)) {
        const Event& event = flow.record.log.events[piece.event];
        tree_.atWork[{node.launch, node.round, event.block, event.warp}] |= piece.lanes;
      }
    }
  }

  DataFlow& flow_;
  const Recording& recording_;
  const std::stop_token& stop_;
  ValueTree tree_;
  std::unordered_map<Ref, Outcome, RefHash> outcomes_;
  std::map<std::tuple<uint32_t, ThreadId, CellId, TreeKind>, uint32_t> leaves_;
};

bool ValueTree::isAtWork(uint32_t launch, uint32_t round, ThreadId thread) const {
  const auto lanes = atWork.find({launch, round, thread.block, thread.thread / kWarpSize});
  return lanes != atWork.end() && hasLane(lanes->second, thread.thread % kWarpSize);
}

std::vector<CellId> ValueTree::inputs() const {
  std::set<CellId> cells;
  for (const Node& node : nodes) {
    const bool before = node.kind == Node::Kind::Input || node.kind == Node::Kind::Unset;
    if (before && node.cell->array.block == kNone) cells.insert(*node.cell);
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

}  // namespace warpwalk::replay

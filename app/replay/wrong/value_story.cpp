#include "replay/wrong/value_story.hpp"

#include <fmt/format.h>

namespace warpwalk::replay {
namespace {

using LeafKind = ValueTree::Node::Kind;

constexpr int kStoryDigits = 6;

ValueStory::Moment momentIn(const Recording& recording, uint32_t launch, ThreadId thread, uint32_t event) {
  const LaunchRecord& record = recording.launches[launch];
  const Program& program = record.launch.program;
  const SourceLine line = program.sites[record.log.events[event].site].line;
  return {launch, thread, event, {program.files[line.file], line.line}};
}

}  // namespace

std::string ValueStory::Read::text() const {
  if (kind == LeafKind::Skipped) return name + ", out of bounds";
  return value ? fmt::format("{} = {}", name, value->roundedText(kStoryDigits)) : name + ", never set";
}

ValueStory storyOf(DataFlow& flow, const Recording& recording, uint32_t launch, CellId cell,
                   const std::stop_token& stop) {
  const ValueTree tree = flow.termsOf(launch, cell, stop);
  const ValueTree::Node& result = tree.nodes.back();
  ValueStory story{.cell = cell,
                   .name = result.label,
                   .value = result.value,
                   .unkeptWriter = tree.unkeptWriter,
                   .complete = tree.complete};
  if (result.event != kNone) story.write = momentIn(recording, result.launch, result.thread, result.event);

  std::map<uint32_t, MemoryMap> maps;
  for (const ValueTree::Term& term : tree.terms) {
    const ValueTree::Node& leaf = tree.nodes[term.node];
    const MemoryMap& map =
        maps.try_emplace(term.launch, recording.launches[term.launch].launch, recording.buffersOf(term.launch))
            .first->second;
    const std::string read = map.nameAt(term.address, leaf.value ? sizeOf(leaf.value->type) : 1);

    // A value that was made from no input has no name but that of the cell that held it.
    ValueStory::Read entry{.moment = momentIn(recording, term.launch, term.thread, term.event),
                           .kind = leaf.kind,
                           .name = leaf.cell ? leaf.label : read,
                           .value = leaf.value};
    if (leaf.cell && leaf.cell->array.block == kNone) entry.input = leaf.cell;
    if (leaf.cell && leaf.cell->array.range != rangeOf(term.address)) entry.copy = read;
    story.reads.push_back(std::move(entry));
  }
  return story;
}

const Replay& MomentWords::replayOf(uint32_t launch) {
  return replays_.try_emplace(launch, recording_, launch, Replay::WithoutSteps{}).first->second;
}

const ThreadTrace& MomentWords::traceOf(const ValueStory::Moment& moment) {
  const std::pair key(moment.launch, moment.thread);
  if (!traces_.contains(key)) traces_.emplace(key, replayOf(moment.launch).wholeTraceOf(moment.thread));
  return traces_.at(key);
}

std::string MomentWords::subscriptsAt(const ValueStory::Moment& moment) {
  const Replay& replay = replayOf(moment.launch);
  const ThreadTrace& trace = traceOf(moment);
  const std::optional<uint32_t> index = trace.momentOf(moment.event);
  const EventLog& log = replay.record().log;
  const Event& event = log.events[moment.event];
  if (!index || !replay.program().sites[event.site].isAccess()) return "";
  const Array* array = replay.map().arrayAt(log.wordsOf(event, moment.thread.thread % kWarpSize)[kAddressColumn]);
  if (array == nullptr) return "";

  std::string names = array->name;
  std::string numbers = array->name;
  for (const uint32_t subscript : trace.graph.subscriptsOf(trace.moments[*index].address)) {
    const Formula formula = trace.graph.formulaOf(subscript);
    names += "[" + formula.withNames + "]";
    numbers += "[" + formula.withNumbers + "]";
  }
  return names == numbers ? "" : names + " = " + numbers;
}

std::string MomentWords::arithmeticAt(const ValueStory::Moment& moment) {
  const ThreadTrace& trace = traceOf(moment);
  const std::optional<uint32_t> index = trace.momentOf(moment.event);
  if (!index) return "";

  // Of a variable that is stored, its latest assignment says more.
  uint32_t node = trace.moments[*index].value;
  if (node != kNone && trace.graph[node].kind == ValueGraph::Node::Kind::Named) node = trace.graph[node].operands[0];
  const Formula formula = trace.graph.formulaOf(node);
  return formula.computed ? formula.withNumbers : "";
}

std::optional<MomentWords::Parting> MomentWords::partingOf(const ValueStory::Moment& first,
                                                           const ValueStory::Moment& second) {
  if (first.launch != second.launch || first.thread == second.thread) return std::nullopt;
  const Replay& replay = replayOf(first.launch);
  const ThreadTrace& ours = traceOf(first);
  const ThreadTrace& theirs = traceOf(second);
  const std::vector<Event>& events = replay.record().log.events;

  for (size_t index = 0; index < std::min(ours.moments.size(), theirs.moments.size()); ++index) {
    const ThreadTrace::Moment& our = ours.moments[index];
    const ThreadTrace::Moment& their = theirs.moments[index];
    if (our.event >= first.event || events[our.event].site != events[their.event].site) break;

    const Site& site = replay.program().sites[events[our.event].site];
    const bool differs = hasLane(events[our.event].flagged, first.thread.thread % kWarpSize) !=
                         hasLane(events[their.event].flagged, second.thread.thread % kWarpSize);
    if (site.kind != SiteKind::Branch || !differs) continue;

    const Formula formula = ours.graph.formulaOf(our.value);
    if (!formula.computed || site.library) break;
    return Parting{momentIn(*recording_, first.launch, first.thread, our.event), formula.withNames, formula.withNumbers,
                   theirs.graph.formulaOf(their.value).withNumbers};
  }
  return std::nullopt;
}

}  // namespace warpwalk::replay

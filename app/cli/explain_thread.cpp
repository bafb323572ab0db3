#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "replay/addressing.hpp"
#include "trace/text.hpp"

namespace warpwalk::cli {
namespace {

using replay::Replay;
using replay::ThreadTrace;

/// Collects one thread's accesses and assignments as JSON, and as lines of text in the order in which they happened.
class Story {
 public:
  Story(const Replay& replay, ThreadId thread) : replay_(replay), thread_(thread), trace_(replay.wholeTraceOf(thread)) {
    size_t next = 0;
    for (uint32_t moment = 0; moment < trace_.moments.size(); ++moment) {
      const Event& event = replay.record().log.events[trace_.moments[moment].event];
      const Site& site = replay.program().sites[event.site];
      const auto assignUpTo = [&](bool completing) {
        for (; next < trace_.assignments.size() && trace_.assignments[next].moment <= moment; ++next) {
          if (!completing && trace_.assignments[next].byStatement && trace_.assignments[next].line == site.line) return;
          addAssignment(trace_.assignments[next]);
        }
      };
      assignUpTo(false);
      if (site.isAccess()) addAccess(event, site);
      assignUpTo(true);
      if (site.kind == SiteKind::Barrier) addLine(site.line, "barrier");
      if (site.kind != SiteKind::Branch) continue;
      const replay::Formula test = trace_.graph.formulaOf(trace_.moments[moment].value);
      const bool repeats =
          moment > 0 && trace_.moments[moment - 1].value == trace_.moments[moment].value && site.action != event.site;
      if (!test.withNames.empty() && !repeats) {
        addLine(site.line, fmt::format("test   {}: {}", test.withNames, test.withNumbers));
      }
    }
    if (trace_.departed) {
      text += "Replay stops here: the interpreter computed something other than what was recorded.\n";
    }
    if (replay.record().truncated) text += "The recording keeps no more of this thread.\n";
    json["complete"] = !trace_.departed && !replay.record().truncated;
  }

  Json json{{"accesses", Json::array()}, {"variables", Json::array()}};
  std::string text;

 private:
  void addLine(SourceLine line, const std::string& what) { text += fmt::format("  line {:<4} {}\n", line.line, what); }

  void addAssignment(const ThreadTrace::Assignment& assignment) {
    const replay::ValueGraph& graph = trace_.graph;
    const replay::ValueGraph::Node& node = graph[assignment.node];
    const bool pointer = node.value.type == Scalar::Pointer;
    if (pointer && replay_.program().variables[node.variable].argument) return;
    json["variables"].push_back({{"name", node.name},
                                 {"value", pointer ? Json(graph.textOf(node.value)) : toJson(node.value)},
                                 {"line", assignment.line.line}});
    const replay::Formula formula = graph.formulaOf(node.operands[0]);
    const std::string working =
        formula.computed && !pointer ? fmt::format("{} = {} = ", formula.withNames, formula.withNumbers) : "";
    addLine(assignment.line, fmt::format("set    {} = {}{}", node.name, working,
                                         pointer ? graph.textOf(node.value) : node.value.text()));
  }

  /// An access that covers several cells, such as a float4's, is listed once for each.
  void addAccess(const Event& event, const Site& site) {
    const uint32_t lane = thread_.thread % kWarpSize;
    const uint64_t* words = replay_.record().log.wordsOf(event, lane);
    const Array* array = replay_.map().arrayAt(words[kAddressColumn]);
    const bool skipped = hasLane(event.flagged, lane);
    if (!skipped && array->hidden) return;
    const char* op = actionOf(site);
    const auto* bytes = reinterpret_cast<const uint8_t*>(&words[site.resultColumn()]);
    for (uint32_t done = 0; done < site.bytes;) {
      const std::array<uint64_t, 2> part{words[kAddressColumn] + done,
                                         loadBits(bytes + done, std::min(site.bytes - done, 8U))};
      const Value value = replay::valueOfAccess(replay_.program(), replay_.map(), event, part.data());
      const std::string name = replay_.map().nameAt(part[0], sizeOf(value.type));
      Json entry{{"op", op},
                 {"buffer", array != nullptr ? Json(array->name) : Json()},
                 {"index", array != nullptr ? Json(array->elementAt(offsetOf(part[0]))) : Json()},
                 {"value", toJson(value)},
                 {"line", site.line.line}};
      const size_t remark = std::min(name.find(" ("), name.size());
      if (const size_t dot = name.find("]."); dot < remark) entry["field"] = name.substr(dot + 2, remark - dot - 2);
      if (remark < name.size()) entry["part"] = name.substr(remark + 2, name.size() - remark - 3);
      if (site.kind == SiteKind::Atomic) {
        entry["old"] = toJson(replay::valueOfAccess(replay_.program(), replay_.map(), event, words));
      }
      if (skipped) entry["skipped"] = true;
      json["accesses"].push_back(std::move(entry));
      addLine(site.line,
              fmt::format("{:6} {}{}", op, name, skipped ? ": a bad access, skipped" : " = " + value.text()));
      done += sizeOf(value.type);
    }
  }

  const Replay& replay_;
  ThreadId thread_;
  ThreadTrace trace_;
};

}  // namespace

void printThread(const Replay& replay, const std::string& text, bool json) {
  const ThreadId thread = replay::parseThread(replay, text);
  const Story story(replay, thread);
  if (json) return printJson(story.json);
  fmt::print("{}\n{} (warp {}, lane {})\n{}", launchText(replay.recording(), replay.launchIndex()),
             capitalised(replay.launch().nameOf(thread)), thread.thread / kWarpSize, thread.thread % kWarpSize,
             story.text);
}

}  // namespace warpwalk::cli

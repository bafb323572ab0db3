#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/say.hpp"
#include "replay/addressing.hpp"

namespace warpwalk::cli {
namespace {

using replay::Replay;
using replay::ThreadTrace;

/// Prints what one thread did while it is run again, so that nothing grows with its length.
class Story {
 public:
  /// JSON has the accesses and the variables in two lists, so it takes a telling for each.
  enum class Form : uint8_t { Text, JsonAccesses, JsonVariables };

  Story(const Replay& replay, ThreadId thread, Form form) : replay_(replay), thread_(thread), form_(form) {}

  /// Returns whether the interpreter computed something other than what was recorded, which ends it.
  bool tell() {
    const auto read = [this](const ThreadTrace& trace, uint32_t moments) {
      size_t assignment = 0;
      for (uint32_t moment = 0; moment < moments; ++moment) tellMoment(trace, moment, assignment);
    };
    return replay_.wholeTraceOf(thread_, read).departed;
  }

 private:
  /// `next` is the first assignment that has not been told.
  void tellMoment(const ThreadTrace& trace, uint32_t moment, size_t& next) {
    const Event& event = replay_.record().log.events[trace.moments[moment].event];
    const Site& site = replay_.program().sites[event.site];
    const auto assignUpTo = [&](bool completing) {
      for (; next < trace.assignments.size() && trace.assignments[next].moment <= moment; ++next) {
        if (!completing && trace.assignments[next].byStatement && trace.assignments[next].line == site.line) return;
        if (form_ != Form::JsonAccesses) tellAssignment(trace.graph, trace.assignments[next]);
      }
    };
    assignUpTo(false);
    if (site.isAccess() && form_ != Form::JsonVariables) tellAccess(event, site);
    assignUpTo(true);

    if (form_ != Form::Text) return;
    if (site.kind == SiteKind::Barrier) printLine(site.line, "barrier");
    if (site.kind != SiteKind::Branch) return;
    const replay::Formula test = trace.graph.formulaOf(trace.moments[moment].value);
    const bool repeats =
        moment > 0 && trace.moments[moment - 1].value == trace.moments[moment].value && site.action != event.site;
    if (!test.withNames.empty() && !repeats) {
      printLine(site.line, fmt::format("test   {}: {}", test.withNames, test.withNumbers));
    }
  }

  static void printLine(SourceLine line, const std::string& what) { say("  line {:<4} {}\n", line.line, what); }

  void printEntry(const Json& entry) { fmt::print("{}{}", std::exchange(anyEntry_, true) ? "," : "", jsonText(entry)); }

  void tellAssignment(const replay::ValueGraph& graph, const ThreadTrace::Assignment& assignment) {
    const replay::ValueGraph::Node& node = graph[assignment.node];
    const bool pointer = node.value.type == Scalar::Pointer;
    if (pointer && replay_.program().variables[node.variable].argument) return;
    if (form_ != Form::Text) {
      return printEntry({{"name", node.name},
                         {"value", pointer ? Json(graph.textOf(node.value)) : toJson(node.value)},
                         {"line", assignment.line.line}});
    }

    const replay::Formula formula = graph.formulaOf(node.operands[0]);
    const std::string working =
        formula.computed && !pointer ? fmt::format("{} = {} = ", formula.withNames, formula.withNumbers) : "";
    printLine(assignment.line, fmt::format("set    {} = {}{}", node.name, working,
                                           pointer ? graph.textOf(node.value) : node.value.text()));
  }

  /// An access that covers several cells, such as a float4's, is listed once for each.
  void tellAccess(const Event& event, const Site& site) {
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
      done += sizeOf(value.type);
      if (form_ == Form::Text) {
        printLine(site.line,
                  fmt::format("{:6} {}{}", op, name, skipped ? ": a bad access, skipped" : " = " + value.text()));
        continue;
      }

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
      printEntry(entry);
    }
  }

  const Replay& replay_;
  ThreadId thread_;
  Form form_;
  bool anyEntry_ = false;
};

}  // namespace

void printThread(const Replay& replay, const std::string& text, bool json) {
  const ThreadId thread = replay::parseThread(replay, text);
  const bool truncated = replay.record().truncated;
  if (json) {
    fmt::print(R"({{"accesses":[)");
    Story(replay, thread, Story::Form::JsonAccesses).tell();
    fmt::print(R"(],"variables":[)");
    const bool departed = Story(replay, thread, Story::Form::JsonVariables).tell();
    return fmt::print("],\"complete\":{}}}\n", !departed && !truncated);
  }

  say("{}\n{} (warp {}, lane {})\n", launchText(replay.recording(), replay.launchIndex()),
      capitalised(replay.launch().nameOf(thread)), thread.thread / kWarpSize, thread.thread % kWarpSize);
  if (Story(replay, thread, Story::Form::Text).tell()) {
    say("Replay stops here: the interpreter computed something other than what was recorded.\n");
  }
  if (truncated) say("The recording keeps no more of this thread.\n");
}

}  // namespace warpwalk::cli

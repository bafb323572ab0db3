#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/say.hpp"
#include "replay/addressing.hpp"
#include "replay/sentences/cooperation_words.hpp"

namespace warpwalk::cli {
namespace {

using replay::Replay;
using replay::ThreadTrace;

/// Adds the member of a struct, and the part of a value, that an access touched.
void addFieldAndPart(const AccessName& name, Json& entry) {
  if (name.field.starts_with('.')) entry["field"] = name.field.substr(1);
  if (!name.part.empty()) entry["part"] = name.part;
}

/// Replays one thread and prints what it does as it goes, so that a long thread takes no more memory than a short one.
class ThreadPrinter {
 public:
  /// JSON has the accesses and the variables in two lists, so the thread is replayed once for each.
  enum class Form : uint8_t { Text, JsonAccesses, JsonVariables };

  ThreadPrinter(const Replay& replay, ThreadId thread, Form form) : replay_(replay), thread_(thread), form_(form) {}

  /// Returns whether the interpreter computed something other than what was recorded. The output ends there.
  bool print() {
    const auto printPiece = [this](const ThreadTrace& trace, uint32_t moments) {
      size_t nextAssignment = 0;
      for (uint32_t moment = 0; moment < moments; ++moment) printMoment(trace, moment, nextAssignment);
    };
    return replay_.wholeTraceOf(thread_, printPiece).mismatchesLog;
  }

 private:
  /// Prints one event and the assignments up to it. `next` is the first assignment that has not been printed.
  void printMoment(const ThreadTrace& trace, uint32_t moment, size_t& next) {
    const Event& event = replay_.record().log.events[trace.moments[moment].event];
    const Site& site = replay_.program().sites[event.site];
    const auto isDue = [&] { return next < trace.assignments.size() && trace.assignments[next].moment <= moment; };
    const auto endsThisStatement = [&] {
      return trace.assignments[next].byStatement && trace.assignments[next].line == site.line;
    };

    // In `x = in[i]`, the read comes before the assignment. Assignments by earlier statements come before both.
    for (; isDue() && !endsThisStatement(); ++next) printAssignment(trace.graph, trace.assignments[next]);
    if (site.isAccess() && !usesBarrierObject(site.operation.role)) printAccess(event, site);
    for (; isDue(); ++next) printAssignment(trace.graph, trace.assignments[next]);

    if (form_ != Form::Text) return;
    if (const auto words = replay::cooperationWordsAt(site); !words.verb.empty()) {
      if (site.operation.role != SyncRole::WaitForGrid) printLine(site.line, words.caption);
    } else if (site.kind == SiteKind::Barrier) {
      printLine(site.line, "barrier");
    }
    if (site.kind == SiteKind::Branch) printTest(trace, moment, event, site);
  }

  static void printTest(const ThreadTrace& trace, uint32_t moment, const Event& event, const Site& site) {
    // One condition may take several branches. A later one that tests the same value again adds nothing.
    const uint32_t tested = trace.moments[moment].value;
    const bool repeats = moment > 0 && trace.moments[moment - 1].value == tested && site.action != event.site;
    if (repeats) return;

    const replay::Formula test = trace.graph.formulaOf(tested);
    if (!test.withNames.empty()) printLine(site.line, fmt::format("test   {}: {}", test.withNames, test.withNumbers));
  }

  static void printLine(SourceLine line, const std::string& what) { say("  line {:<4} {}\n", line.line, what); }

  /// Prints the next entry of the JSON list.
  void printEntry(const Json& entry) {
    fmt::print("{}{}", anyEntry_ ? "," : "", jsonText(entry));
    anyEntry_ = true;
  }

  void printAssignment(const replay::ValueGraph& graph, const ThreadTrace::Assignment& assignment) {
    if (form_ == Form::JsonAccesses) return;
    const replay::ValueGraph::Node& node = graph[assignment.node];
    const bool isPointer = node.value.type == Scalar::Pointer;
    if (isPointer && replay_.program().variables[node.variable].argument) return;

    if (form_ == Form::JsonVariables) {
      printEntry({{"name", node.name},
                  {"value", isPointer ? Json(graph.textOf(node.value)) : toJson(node.value)},
                  {"line", assignment.line.line}});
      return;
    }

    // A computed value shows its working, as in "i = base + t = 8 + 1 = 9".
    const replay::Formula formula = graph.formulaOf(node.operands[0]);
    const std::string working =
        formula.computed && !isPointer ? fmt::format("{} = {} = ", formula.withNames, formula.withNumbers) : "";
    const std::string value = isPointer ? graph.textOf(node.value) : node.value.text();
    printLine(assignment.line, fmt::format("set    {} = {}{}", node.name, working, value));
  }

  /// An access that covers several cells, such as a float4's, is listed once for each.
  void printAccess(const Event& event, const Site& site) {
    if (form_ == Form::JsonVariables) return;
    const uint32_t lane = thread_.thread % kWarpSize;
    const uint64_t* words = replay_.record().log.wordsOf(event, lane);
    const Array* array = replay_.map().arrayAt(words[kAddressColumn]);
    const bool skipped = hasLane(event.flagged, lane);
    if (!skipped && array->hidden) return;

    const char* op = actionOf(site);
    const auto* bytes = reinterpret_cast<const uint8_t*>(&words[site.resultColumn()]);
    for (uint32_t done = 0; done < site.bytes;) {
      // These are the words that an access to the next cell alone would have logged: its address and its bits.
      const uint64_t address = words[kAddressColumn] + done;
      const std::array<uint64_t, 2> cellWords{address, loadBits(bytes + done, std::min(site.bytes - done, 8U))};
      const Value value = replay::valueOfAccess(replay_.program(), replay_.map(), event, cellWords.data());
      const AccessName name = replay_.map().describeAccess(address, sizeOf(value.type));
      done += sizeOf(value.type);

      if (form_ == Form::Text) {
        const std::string outcome = skipped ? ": a bad access, skipped" : " = " + value.text();
        printLine(site.line, fmt::format("{:6} {}{}", op, name.text(), outcome));
        continue;
      }

      Json entry{{"op", op},
                 {"buffer", array != nullptr ? Json(array->name) : Json()},
                 {"index", array != nullptr ? Json(array->elementAt(offsetOf(address))) : Json()},
                 {"value", toJson(value)},
                 {"line", site.line.line}};
      addFieldAndPart(name, entry);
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

/// The object is written by hand, so that its lists need never be in memory.
void printThreadAsJson(const Replay& replay, ThreadId thread) {
  fmt::print(R"({{"accesses":[)");
  ThreadPrinter(replay, thread, ThreadPrinter::Form::JsonAccesses).print();
  fmt::print(R"(],"variables":[)");
  const bool mismatchesLog = ThreadPrinter(replay, thread, ThreadPrinter::Form::JsonVariables).print();
  fmt::print("],\"complete\":{}}}\n", !mismatchesLog && !replay.record().truncated);
}

void printThreadAsText(const Replay& replay, ThreadId thread) {
  say("{}\n{} (warp {}, lane {})\n", launchText(replay.recording(), replay.launchIndex()),
      capitalised(replay.launch().nameOf(thread)), thread.thread / kWarpSize, thread.thread % kWarpSize);
  const bool mismatchesLog = ThreadPrinter(replay, thread, ThreadPrinter::Form::Text).print();
  if (mismatchesLog) say("Replay stops here: the interpreter computed something other than what was recorded.\n");
  if (replay.record().truncated) say("The recording keeps no more of this thread.\n");
}

}  // namespace

void printThread(const Replay& replay, const std::string& threadText, Format format) {
  const ThreadId thread = replay::parseThread(replay, threadText);
  if (format == Format::Json) {
    printThreadAsJson(replay, thread);
  } else {
    printThreadAsText(replay, thread);
  }
}

}  // namespace warpwalk::cli

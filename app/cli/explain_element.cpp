#include <fmt/ranges.h>

#include <set>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/say.hpp"
#include "replay/addressing.hpp"
#include "replay/wrong/contrast.hpp"

namespace warpwalk::cli {
namespace {

using replay::CellId;
using replay::ValueTree;

/// The text lists at most this many writers, inputs and operations. The JSON lists all writers and inputs.
constexpr size_t kMostPrinted = 64;

/// The x, y and z of a block in its grid, or of a thread in its block.
Json coordinatesJson(Dim3 extent, uint32_t index) {
  const Dim3 point = extent.pointAt(index);
  return {point.x, point.y, point.z};
}

std::string valueText(const ValueTree::Node& node) { return node.value ? node.value->text() : "?"; }

/// Names a thread and a line, and the launch too if there are several.
std::string whoText(const Recording& recording, uint32_t launch, ThreadId thread, SourceLine line) {
  const std::string launchName = recording.launches.size() > 1 ? fmt::format("launch {}, ", launch) : "";
  return fmt::format("{}{}, line {}", launchName, recording.launches[launch].launch.nameOf(thread), line.line);
}

/// Lists input cells, which must be in order. Each run of neighbours is shortened, as in "in[0..7]".
std::string inputsText(const MemoryMap& map, const std::vector<CellId>& inputs) {
  std::vector<std::string> runs;
  for (size_t first = 0, end = 0; first < inputs.size(); first = end) {
    const Array& array = *map.arrayInRange(inputs[first].array.range);
    const auto follows = [&](size_t i) { return inputs[i] == CellId{inputs[i - 1].array, inputs[i - 1].cell + 1}; };
    end = first + 1;
    while (end < inputs.size() && array.element.isScalar() && follows(end)) ++end;
    runs.push_back(end == first + 1 ? cellName(array, inputs[first].cell)
                                    : fmt::format("{}[{}..{}]", array.name, inputs[first].cell, inputs[end - 1].cell));
  }

  if (runs.size() > kMostPrinted) {
    runs.resize(kMostPrinted);
    runs.emplace_back("...");
  }
  return fmt::format("{}", fmt::join(runs, ", "));
}

void printWriters(const Recording& recording, const ValueTree& tree) {
  for (size_t i = 0; i < std::min(tree.writers.size(), kMostPrinted); ++i) {
    const ValueTree::Writer& writer = tree.writers[i];
    say("  written by {}\n", whoText(recording, writer.launch, writer.thread, writer.line));
  }
  if (tree.writers.size() > kMostPrinted) say("  and by {} more\n", grouped(tree.writers.size() - kMostPrinted));
}

/// Prints the last operations that led to the value, in the order in which they happened.
void printOperations(const Recording& recording, const ValueTree& tree) {
  std::vector<const ValueTree::Node*> made;
  for (const ValueTree::Node& node : tree.nodes) {
    if (node.kind == ValueTree::Node::Kind::Made) made.push_back(&node);
  }
  std::ranges::stable_sort(made, {}, [](const auto* node) { return std::pair(node->launch, node->round); });

  if (made.size() > kMostPrinted) say("  the last {} of {}:\n", kMostPrinted, counted(made.size(), "operation"));
  for (const ValueTree::Node* node : std::span(made).last(std::min(made.size(), kMostPrinted))) {
    std::vector<std::string> sources;
    for (const uint32_t index : node->sources) {
      const ValueTree::Node& source = tree.nodes[index];
      sources.push_back(source.cell ? fmt::format("{} = {}", source.label, valueText(source)) : valueText(source));
    }
    say("  {}: {} ({}) from {}\n", whoText(recording, node->launch, node->thread, node->line), valueText(*node),
        node->label, listed(sources));
  }
}

void printTree(const replay::Replay& replay, const ValueTree& tree) {
  const ValueTree::Node& result = tree.nodes.back();
  say("{} {}\n", result.label, result.value ? "= " + result.value->text() : "was never written");
  printWriters(replay.recording(), tree);

  if (const auto& writer = tree.unkeptWriter) {
    const std::string block = pointText(replay.recording().launches[writer->launch].launch.grid, writer->block);
    return say("  written by block {}, whose steps were not kept. Run it with --keep-block {}\n", block,
               withoutBrackets(block));
  }

  const std::vector<CellId> inputs = tree.inputs();
  if (!inputs.empty() || tree.complete) {
    say("  made from {}{}{}\n", counted(inputs.size(), "input"), inputs.empty() ? "" : ": ",
        inputsText(replay.map(), inputs));
  }
  printOperations(replay.recording(), tree);
  if (!tree.complete) say("  More may have flowed in: the recording does not keep every block's events.\n");
}

/// Returns the result of which this is a wrong cell, or null if it is none or the replay is of another launch.
const CheckedResult* resultWithWrong(const replay::Replay& replay, CellId cell) {
  const Recording& recording = replay.recording();
  const CheckedResult* result =
      cell.array.block == kNone ? recording.wrongResultIn(replay.launchIndex(), cell.array.index()) : nullptr;
  if (result == nullptr || !result->isWrong(cell.cell)) return nullptr;

  const ResultWrite& write = result->writeOf(cell.cell);
  const std::optional<HostedLaunch>& hosted = replay.record().hosted;
  const bool isShown = hosted ? write.launch == replay.launchIndex() && write.repeat == hosted->shownRepeat
                              : write.launch <= replay.launchIndex();
  return isShown && replay.buffers()[result->buffer].cellCount() == result->array.cellCount() ? result : nullptr;
}

/// Prints a wrong cell's inputs beside those of a right neighbour, and what the difference is.
void printContrast(const CheckedResult& result, const replay::Contrast& contrast) {
  say("\n{} is wrong: {} has {}.\n", contrast.wrong.name, result.referenceText(),
      result.expected.cell(result.array, contrast.wrong.cell.cell).value_or(Value{}).text());
  if (contrast.right) {
    const auto textOf = [](const replay::ValueStory& story, uint32_t index) {
      if (index == kNone) return std::string("-");
      return fmt::format("{} (line {})", story.reads[index].text(), story.reads[index].moment.place.line);
    };
    say("    {:44}{}, which is correct\n", contrast.wrong.name, contrast.right->name);

    // In a long list, the rows that differ are the ones to see.
    size_t printed = 0;
    for (const replay::Contrast::Row& row : contrast.rows) {
      if ((contrast.rows.size() > kMostPrinted && !row.differs) || printed == kMostPrinted) continue;
      ++printed;
      say("  {} {:43} {}\n", row.differs ? '!' : ' ', textOf(contrast.wrong, row.wrong),
          textOf(*contrast.right, row.right));
    }
    if (printed < contrast.rows.size()) say("    and {} more\n", grouped(contrast.rows.size() - printed));
  }
  say("{}\n", contrast.conclusion);
  if (!contrast.working.empty()) say("  {}\n", contrast.working);
}

Json contrastJson(const CheckedResult& result, const replay::Contrast& contrast) {
  Json json{{"expected", toJson(result.expected.cell(result.array, contrast.wrong.cell.cell))},
            {"message", contrast.conclusion}};
  if (contrast.right) json["neighbour"] = result.array.elementOf(contrast.right->cell.cell);
  if (contrast.cause) json["line"] = contrast.cause->place.line;
  return json;
}

Json writerJson(const Recording& recording, const ValueTree::Writer& writer) {
  const Launch& launch = recording.launches[writer.launch].launch;
  return {{"block", coordinatesJson(launch.grid, writer.thread.block)},
          {"thread", coordinatesJson(launch.block, writer.thread.thread)},
          {"line", writer.line.line},
          {"launch", writer.launch}};
}

Json inputJson(const MemoryMap& map, CellId input) {
  const Array& array = *map.arrayInRange(input.array.range);
  Json json{{"buffer", array.name}, {"index", array.elementOf(input.cell)}};
  if (!array.element.isScalar()) json["field"] = fieldKeyOf(array.fieldOf(input.cell));
  return json;
}

/// Explains an element in one object. A struct has a value for each field, and their writers and inputs are merged.
Json elementJson(const replay::Replay& replay, replay::DataFlow& flow, const std::vector<CellId>& cells) {
  Json json{{"value", nullptr}, {"writers", Json::array()}, {"inputs", Json::array()}, {"complete", true}};
  std::set<ValueTree::Writer> writers;
  std::set<CellId> inputs;
  for (const CellId cell : cells) {
    const ValueTree tree = flow.treeOf(replay.launchIndex(), cell);
    if (cells.size() == 1) {
      json["value"] = toJson(tree.nodes.back().value);
    } else {
      const Field& field = replay.map().arrayInRange(cell.array.range)->fieldOf(cell.cell);
      json["value"][fieldKeyOf(field)] = toJson(tree.nodes.back().value);
    }

    for (const ValueTree::Writer& writer : tree.writers) {
      const bool isNew = writers.insert(writer).second;
      if (isNew) json["writers"].push_back(writerJson(replay.recording(), writer));
    }
    std::ranges::copy(tree.inputs(), std::inserter(inputs, inputs.end()));
    if (const CheckedResult* result = resultWithWrong(replay, cell); result != nullptr && !json.contains("wrong")) {
      json["wrong"] = contrastJson(*result, replay::contrastOf(replay.sharedRecording(), *result, cell.cell));
    }
    if (!tree.complete) json["complete"] = false;
  }

  for (const CellId input : inputs) json["inputs"].push_back(inputJson(replay.map(), input));
  return json;
}

}  // namespace

void printElement(const replay::Replay& replay, const std::string& element, Format format) {
  // An element that is a struct has a cell for each field.
  const std::vector<CellId> cells = replay::parseElement(replay, element);
  replay::DataFlow flow(replay.sharedRecording());
  if (format == Format::Json) {
    printJson(elementJson(replay, flow, cells));
    return;
  }

  say("{}\n", launchText(replay.recording(), replay.launchIndex()));
  for (const CellId cell : cells) {
    printTree(replay, flow.treeOf(replay.launchIndex(), cell));
    if (const CheckedResult* result = resultWithWrong(replay, cell)) {
      printContrast(*result, replay::contrastOf(replay.sharedRecording(), *result, cell.cell));
    }
  }
}

std::string unkeptBlocksBehind(const replay::Replay& replay, const std::string& element) {
  const CellId cell = replay::parseElement(replay, element)[0];
  if (cell.array.block != kNone) return "";

  const LaunchRecord& record = replay.record();
  std::vector<uint32_t> blocks{
      record.writerOf(cell.array.index(), replay.buffers()[cell.array.index()].offsetOfCell(cell.cell))};
  if (const CheckedResult* result = resultWithWrong(replay, cell);
      result != nullptr && result->writeOf(cell.cell).launch == replay.launchIndex()) {
    blocks = replay::blocksBehind(replay.recording(), *result, cell.cell);
  }
  const auto isAtHand = [&](uint32_t block) { return block == kNone || record.keeps(block); };
  return std::ranges::all_of(blocks, isAtHand) ? "" : replay::blocksText(replay.launch(), blocks);
}

}  // namespace warpwalk::cli

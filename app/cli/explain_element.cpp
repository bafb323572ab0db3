#include <fmt/ranges.h>

#include <set>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/say.hpp"
#include "replay/addressing.hpp"
#include "replay/value_tree.hpp"

namespace warpwalk::cli {
namespace {

using replay::CellId;
using replay::ValueTree;

constexpr size_t kMostPrinted = 64;

Json pointJson(Dim3 extent, uint32_t index) {
  const Dim3 point = extent.pointAt(index);
  return {point.x, point.y, point.z};
}

std::string valueText(const ValueTree::Node& node) { return node.value ? node.value->text() : "?"; }

std::string whoText(const Recording& recording, uint32_t index, ThreadId thread, SourceLine line) {
  const Launch& launch = recording.launches[index].launch;
  return fmt::format("{}{}, line {}", recording.launches.size() > 1 ? fmt::format("launch {}, ", index) : "",
                     launch.nameOf(thread), line.line);
}

/// "in[0..7]" for each run of neighbours.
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

void printTree(const replay::Replay& replay, const ValueTree& tree) {
  const Recording& recording = replay.recording();
  const ValueTree::Node& result = tree.nodes.back();
  say("{} {}\n", result.label, result.value ? "= " + result.value->text() : "was never written");
  for (size_t i = 0; i < std::min(tree.writers.size(), kMostPrinted); ++i) {
    const ValueTree::Writer& writer = tree.writers[i];
    say("  written by {}\n", whoText(recording, writer.launch, writer.thread, writer.line));
  }
  if (tree.writers.size() > kMostPrinted) say("  and by {} more\n", grouped(tree.writers.size() - kMostPrinted));
  const std::vector<CellId> inputs = tree.inputs();
  say("  made from {}{}{}\n", counted(inputs.size(), "input"), inputs.empty() ? "" : ": ",
      inputsText(replay.map(), inputs));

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
  if (!tree.complete) say("  More may have flowed in: the recording does not keep every block's events.\n");
}

}  // namespace

void printElement(const replay::Replay& replay, const std::string& element, bool json) {
  const std::vector<CellId> cells = replay::parseElement(replay, element);
  replay::DataFlow flow(replay.sharedRecording());
  Json answer{{"value", nullptr}, {"writers", Json::array()}, {"inputs", Json::array()}, {"complete", true}};
  std::set<ValueTree::Writer> writers;
  std::set<CellId> inputs;
  if (!json) say("{}\n", launchText(replay.recording(), replay.launchIndex()));
  for (const CellId cell : cells) {
    const ValueTree tree = flow.treeOf(replay.launchIndex(), cell);
    if (!json) printTree(replay, tree);
    const std::string& field = replay.map().arrayInRange(cell.array.range)->fieldOf(cell.cell).name;
    (cells.size() == 1 ? answer["value"] : answer["value"][field.substr(1)]) = toJson(tree.nodes.back().value);
    for (const ValueTree::Writer& writer : tree.writers) {
      if (!writers.insert(writer).second) continue;
      const Launch& launch = replay.recording().launches[writer.launch].launch;
      answer["writers"].push_back({{"block", pointJson(launch.grid, writer.thread.block)},
                                   {"thread", pointJson(launch.block, writer.thread.thread)},
                                   {"line", writer.line.line},
                                   {"launch", writer.launch}});
    }
    std::ranges::copy(tree.inputs(), std::inserter(inputs, inputs.end()));
    if (!tree.complete) answer["complete"] = false;
  }
  for (const CellId input : inputs) {
    const Array& array = *replay.map().arrayInRange(input.array.range);
    Json entry{{"buffer", array.name}, {"index", array.elementOf(input.cell)}};
    if (!array.element.isScalar()) entry["field"] = array.fieldOf(input.cell).name.substr(1);
    answer["inputs"].push_back(std::move(entry));
  }
  if (json) printJson(answer);
}

}  // namespace warpwalk::cli

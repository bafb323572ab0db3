#include "replay/wrong/contrast.hpp"

#include <fmt/format.h>

#include <ranges>

#include "base/text.hpp"

namespace warpwalk::replay {
namespace {

using StoryRead = ValueStory::Read;
using StoryReads = std::vector<StoryRead>;

/// For each read of the nearest right cell, the input that the wrong cell would read in that role, if that is known.
using Predictions = std::vector<std::optional<CellId>>;

/// Returns the cells that a story reads of each buffer, in order.
std::map<ArrayKey, std::vector<int64_t>> inputsByArray(const ValueStory& story) {
  std::map<ArrayKey, std::vector<int64_t>> inputs;
  for (const StoryRead& read : story.reads) {
    if (read.input) inputs[read.input->array].push_back(read.input->cell);
  }
  return inputs;
}

/// Continues the line of right cells to the wrong one. A read is predicted only if its index moves evenly along it.
Predictions predictionsFrom(const std::vector<ValueStory>& line, uint64_t steps) {
  Predictions predictions(line[0].reads.size());
  std::vector<std::map<ArrayKey, std::vector<int64_t>>> inputs;
  for (const ValueStory& story : line) inputs.push_back(inputsByArray(story));

  std::map<ArrayKey, size_t> seen;
  for (size_t index = 0; index < predictions.size() && line.size() > 1; ++index) {
    const std::optional<CellId>& input = line[0].reads[index].input;
    if (!input) continue;
    const size_t position = seen[input->array]++;

    // A neighbour at the array's edge may read fewer inputs, and then says nothing.
    std::vector<int64_t> cells;
    for (auto& ofStory : inputs) {
      if (ofStory[input->array].size() != inputs[0][input->array].size()) break;
      cells.push_back(ofStory[input->array][position]);
    }
    if (cells.size() < 2 || cells.back() - cells[cells.size() - 2] != cells[1] - cells[0]) continue;
    predictions[index] = {input->array, cells[0] - (cells[1] - cells[0]) * static_cast<int64_t>(steps)};
  }
  return predictions;
}

/// Pairs the reads of two cells by their roles.
class ReadPairing {
 public:
  ReadPairing(const StoryReads& wrong, const StoryReads& right, const Predictions& predictions)
      : wrong_(wrong), right_(right), predictions_(predictions), rows_(right.size()), isPaired_(wrong.size()) {}

  std::vector<Contrast::Row> rows() {
    for (uint32_t index = 0; index < right_.size(); ++index) rows_[index].right = index;
    pairAsPredicted();
    pairInOrder(true);
    pairInOrder(false);
    for (Contrast::Row& row : rows_) row.differs = row.differs || row.wrong == kNone;
    for (uint32_t index = 0; index < wrong_.size(); ++index) {
      if (!isPaired_[index]) rows_.push_back({.wrong = index, .differs = true});
    }
    return std::move(rows_);
  }

 private:
  void pair(uint32_t right, uint32_t wrong) {
    rows_[right].wrong = wrong;
    isPaired_[wrong] = true;
  }

  void pairAsPredicted() {
    // Where two reads are of one input, the one in the same position is the likelier partner.
    for (uint32_t index = 0; index < std::min(wrong_.size(), right_.size()); ++index) {
      if (predictions_[index] && wrong_[index].input == predictions_[index]) pair(index, index);
    }

    std::multimap<CellId, uint32_t> unpaired;
    for (uint32_t index = 0; index < wrong_.size(); ++index) {
      if (!isPaired_[index] && wrong_[index].input) unpaired.emplace(*wrong_[index].input, index);
    }
    for (uint32_t index = 0; index < right_.size(); ++index) {
      if (rows_[index].wrong != kNone || !predictions_[index]) continue;
      const auto partner = unpaired.lower_bound(*predictions_[index]);
      if (partner == unpaired.end() || partner->first != *predictions_[index]) continue;
      pair(index, partner->second);
      unpaired.erase(partner);
    }
  }

  /// Pairs what is left, first within each array and then across them.
  void pairInOrder(bool withinArrays) {
    const auto groupOf = [&](const StoryRead& read) {
      return withinArrays && read.input ? read.input->array : ArrayKey{kNone};
    };
    std::map<ArrayKey, std::vector<uint32_t>> unpaired;
    for (uint32_t index = size32(wrong_); index-- > 0;) {
      if (!isPaired_[index]) unpaired[groupOf(wrong_[index])].push_back(index);
    }

    for (uint32_t index = 0; index < right_.size(); ++index) {
      std::vector<uint32_t>& partners = unpaired[groupOf(right_[index])];
      if (rows_[index].wrong != kNone || partners.empty()) continue;
      pair(index, partners.back());
      const StoryRead& read = wrong_[partners.back()];
      rows_[index].differs = predictions_[index] || !withinArrays || read.kind != right_[index].kind;
      partners.pop_back();
    }
  }

  const StoryReads& wrong_;
  const StoryReads& right_;
  const Predictions& predictions_;
  std::vector<Contrast::Row> rows_;
  std::vector<bool> isPaired_;
};

/// Fills in what each differing row should have read. An input beyond its array is no difference: the wrong cell is at
/// an edge that the right one is not at.
void nameExpectedInputs(const Recording& recording, uint32_t launch, const Predictions& predictions,
                        Contrast& contrast) {
  for (Contrast::Row& row : contrast.rows) {
    if (!row.differs || row.right == kNone || !predictions[row.right]) continue;
    const CellId input = *predictions[row.right];
    const Array& array = recording.buffersOf(launch)[input.array.index()];
    if (array.hasCell(input.cell)) {
      row.expected = cellName(array, input.cell);
    } else if (row.wrong == kNone || !contrast.wrong.reads[row.wrong].input) {
      row.differs = false;
    }
  }
}

std::string lineText(const ValueStory::Moment& moment) { return fmt::format("line {}", moment.place.line); }

/// Says what the wrong cell reads in a row that differs.
std::string differenceText(const Contrast& contrast, const Contrast::Row& row) {
  const std::string& right = contrast.right->name;
  if (row.wrong == kNone) {
    const StoryRead& read = contrast.right->reads[row.right];
    return fmt::format("{} uses {} on {}, and {} has no such input{}.", right, read.name, lineText(read.moment),
                       contrast.wrong.name, row.expected.empty() ? "" : ", which would be " + row.expected);
  }

  const StoryRead& read = contrast.wrong.reads[row.wrong];
  std::string what = read.input && read.value && read.kind != ValueTree::Node::Kind::Skipped ? read.name : read.text();
  if (!read.copy.empty()) what = fmt::format("{}, a copy of {}", read.copy, what);
  const std::string opening = fmt::format("{} reads {}", capitalised(lineText(read.moment)), what);
  if (row.right == kNone) return fmt::format("{}, and {} has no such input.", opening, right);
  if (row.expected.empty()) {
    return fmt::format("{}, where {} gets {}.", opening, right, contrast.right->reads[row.right].name);
  }
  return fmt::format("{}. By the pattern of the correct elements nearby, that would be {}.", opening, row.expected);
}

/// Points at the first branch that the two writers take differently. Returns false if there is none.
bool blameParting(MomentWords& words, Contrast& contrast) {
  const auto parting = words.partingOf(*contrast.wrong.write, *contrast.right->write);
  if (!parting) return false;
  contrast.cause = parting->moment;
  contrast.working = fmt::format("{} is {} here, and {} for {}", parting->condition, parting->first, parting->second,
                                 contrast.right->name);
  contrast.conclusion += fmt::format(" The two threads first go different ways on {}.", lineText(parting->moment));
  return true;
}

/// Finds the cause in the rows of a wrong cell that has a right neighbour.
void conclude(MomentWords& words, bool isPredicted, Contrast& contrast) {
  const auto differing = static_cast<uint64_t>(std::ranges::count(contrast.rows, true, &Contrast::Row::differs));
  if (differing == 0) {
    contrast.conclusion = isPredicted ? "Both take in their inputs in the same pattern, so look at the arithmetic, and "
                                        "at the inputs' values."
                                      : "Both take in equally many inputs. Compare their indices and their values.";
    if (contrast.rows.empty()) contrast.conclusion = "Both are worked out from indices and arguments alone.";
    blameParting(words, contrast);
    return;
  }

  // A read that goes astray says more than one that is missing.
  auto row = std::ranges::find_if(contrast.rows, [](const auto& each) { return each.differs && each.wrong != kNone; });
  if (row == contrast.rows.end()) row = std::ranges::find_if(contrast.rows, &Contrast::Row::differs);
  contrast.conclusion = differenceText(contrast, *row);
  if (differing > 1) contrast.conclusion += fmt::format(" In all, {} inputs differ.", grouped(differing));
  if (row->wrong == kNone && blameParting(words, contrast)) return;

  contrast.cause = (row->wrong != kNone ? contrast.wrong.reads[row->wrong] : contrast.right->reads[row->right]).moment;
  contrast.working = words.subscriptsAt(*contrast.cause);
}

/// The conclusion for a cell with no write in the recording.
std::string unwrittenText(const Recording& recording, const ValueStory& story) {
  if (story.unkeptWriter) {
    const Launch& launch = recording.launches[story.unkeptWriter->launch].launch;
    return fmt::format("Block {} wrote {}, and the recording does not have its steps.",
                       pointText(launch.grid, story.unkeptWriter->block), story.name);
  }
  if (!story.complete) return fmt::format("The recording does not have the step that wrote {}.", story.name);
  return fmt::format(
      "No thread of this launch writes {}, so it keeps the value that it had. Check that the grid covers it, and the "
      "conditions around the write.",
      story.name);
}

}  // namespace

std::vector<uint32_t> blocksBehind(const Recording& recording, const CheckedResult& result, uint64_t cell) {
  std::vector<uint64_t> cells{cell};
  if (result.isWrong(cell)) std::ranges::copy(rightNeighboursOf(result, cell).cells, std::back_inserter(cells));

  const LaunchRecord& record = recording.launches[result.writeOf(cell).launch];
  std::vector<uint32_t> blocks;
  for (const uint64_t each : cells) {
    const uint32_t block = record.writerOf(result.buffer, result.array.offsetOfCell(each));
    if (block != kNone && std::ranges::count(blocks, block) == 0) blocks.push_back(block);
  }
  return blocks;
}

Contrast contrastOf(const std::shared_ptr<const Recording>& recording, const CheckedResult& result, uint64_t cell,
                    const std::stop_token& stop) {
  const uint32_t launch = result.writeOf(cell).launch;
  DataFlow flow(recording);
  MomentWords words(recording);
  const auto tell = [&](uint64_t which) {
    const CellId id{ArrayKey::of(result.array.space, result.buffer), static_cast<int64_t>(which)};
    return storyOf(flow, *recording, launch, id, stop);
  };

  // The line of right neighbours ends at the first whose making the recording does not show.
  Contrast contrast{.wrong = tell(cell)};
  const RightNeighbours neighbours = result.isWrong(cell) ? rightNeighboursOf(result, cell) : RightNeighbours{};
  std::vector<ValueStory> line;
  for (const uint64_t neighbour : neighbours.cells) {
    ValueStory story = tell(neighbour);
    if (!story.write) break;
    line.push_back(std::move(story));
  }
  if (!line.empty()) {
    contrast.right = line[0];
    contrast.rightArithmetic = words.arithmeticAt(*line[0].write);
  }
  contrast.cause = contrast.wrong.write;
  if (contrast.wrong.write) contrast.wrongArithmetic = words.arithmeticAt(*contrast.wrong.write);

  // Reads that are missing from the recording must not pass for a difference.
  if (contrast.wrong.write && contrast.right && contrast.wrong.complete && contrast.right->complete) {
    const Predictions predictions = predictionsFrom(line, neighbours.steps);
    contrast.rows = ReadPairing(contrast.wrong.reads, contrast.right->reads, predictions).rows();
    nameExpectedInputs(*recording, launch, predictions, contrast);
    conclude(words, std::ranges::count(predictions, std::optional<CellId>()) == 0, contrast);
    return contrast;
  }

  const size_t rightReads = contrast.right ? contrast.right->reads.size() : 0;
  for (uint32_t index = 0; index < std::max(contrast.wrong.reads.size(), rightReads); ++index) {
    contrast.rows.push_back({index < contrast.wrong.reads.size() ? index : kNone, index < rightReads ? index : kNone});
  }
  if (!contrast.wrong.write) {
    contrast.conclusion = unwrittenText(*recording, contrast.wrong);
  } else if (!contrast.wrong.complete || contrast.right) {
    contrast.conclusion = "More flows in from blocks whose steps the recording does not have, so this is only a part.";
  } else if (result.isWrong(cell)) {
    contrast.conclusion = neighbours.cells.empty() ? "No element is right, so there is none to compare this one with."
                                                   : "The recording does not show how a correct neighbour was made.";
  } else {
    contrast.conclusion = contrast.wrong.name + (result.isRight(cell) ? " is right." : " was not compared.");
  }
  return contrast;
}

}  // namespace warpwalk::replay

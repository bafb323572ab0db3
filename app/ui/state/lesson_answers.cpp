#include "ui/state/lesson_answers.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "replay/addressing.hpp"

namespace warpwalk::ui {
namespace {

using PredictionKind = lesson::Prediction::Kind;

/// Returns a cell's value and its accesses as they are at the end of the launch.
auto cellAtEnd(const replay::Replay& replay, CellId cell) {
  return replay.memory().cellAt(cell.array, cell.cell, replay.timeline().lastStep());
}

/// Picks one of a list of visits. `visit` counts from 1, and kNone stands for the last.
template <class T>
std::optional<T> pickVisit(const std::vector<T>& visits, uint32_t visit) {
  if (visits.empty()) return std::nullopt;
  if (visit == kNone) return visits.back();
  if (visit > visits.size()) return std::nullopt;
  return visits[visit - 1];
}

/// Returns the cells of an array that a thread read, in the order in which it read them.
std::vector<Answer> readsOf(const replay::Replay& replay, ThreadId thread, const std::string& arrayName) {
  std::vector<Answer> reads;
  for (const replay::Piece& piece : replay.timeline().piecesOf(thread)) {
    if (replay.siteOf(piece.step)->kind != SiteKind::Load) continue;
    const uint64_t address = *replay.record().log.wordsOf(replay.eventOf(piece), thread.thread % kWarpSize);
    const Array* array = replay.map().arrayAt(address);
    if (array == nullptr || array->name != arrayName) continue;

    const CellId cell{replay::ArrayKey::at(address, thread.block), replay::cellAtAddress(*array, address)};
    reads.push_back({cell, piece.step});
  }
  return reads;
}

/// Returns the element of an array whose index is the final value of `indexCell`, if that has a value.
std::vector<Answer> elementIndexedBy(const replay::Replay& replay, CellId indexCell, const std::string& arrayName) {
  const auto index = cellAtEnd(replay, indexCell).value;
  if (!index) return {};
  const CellId element = replay::parseElement(replay, fmt::format("{}[{}]", arrayName, index->text()))[0];
  return {Answer{element, replay.timeline().lastStep()}};
}

/// Returns the input cells that flowed into a cell. If `arrayName` is not empty, only that array's cells count.
std::vector<Answer> inputsFlowingInto(const replay::Replay& replay, CellId cell, const std::string& arrayName) {
  const replay::ValueTree tree = replay::DataFlow(replay.sharedRecording()).treeOf(replay.launchIndex(), cell);
  std::vector<Answer> answers;
  for (const CellId input : tree.inputs()) {
    if (!arrayName.empty() && replay.map().arrayInRange(input.array.range)->name != arrayName) continue;
    const auto touches = cellAtEnd(replay, input).touches;
    answers.push_back({input, touches.empty() ? replay.timeline().lastStep() : touches[0].step});
  }
  return answers;
}

/// Returns the right answers to a prediction, of which there may be none.
std::vector<Answer> findAnswers(const lesson::Prediction& prediction, const replay::Replay& replay) {
  if (prediction.kind == PredictionKind::ReadBy) {
    const ThreadId thread = replay::parseThread(replay, prediction.subject);
    const std::optional<Answer> read = pickVisit(readsOf(replay, thread, prediction.array), prediction.visit);
    if (!read) return {};
    return {*read};
  }

  const CellId cell = replay::parseElement(replay, prediction.subject)[0];
  if (prediction.kind == PredictionKind::NamedBy) return elementIndexedBy(replay, cell, prediction.array);
  if (prediction.kind == PredictionKind::InputOf) return inputsFlowingInto(replay, cell, prediction.array);

  // The question is which thread read the cell, or which one wrote it.
  const bool asksForReader = prediction.kind == PredictionKind::ReaderOf;
  std::vector<Answer> answers;
  for (const replay::Touch& touch : cellAtEnd(replay, cell).touches) {
    const bool isRead = touch.kind == AccessKind::Read;
    if (isRead == asksForReader) answers.push_back({touch.thread, touch.step});
  }
  return answers;
}

/// Returns the rest of the first line of a program's output that has these words.
std::string printedAfter(const std::string& words, const Recording& recording) {
  if (!recording.isProgram()) fail("printed_after is for a lesson that is a program");
  for (const std::string& line : linesOf(recording.program().transcript)) {
    if (const size_t at = line.find(words); at != line.npos) return std::string(trim(line.substr(at + words.size())));
  }
  return "nothing";
}

/// Returns the count or the value that a prediction with choices asks for, as a choice would spell it.
std::string outcomeOf(const lesson::Prediction& prediction, const replay::Replay& replay) {
  if (prediction.kind == PredictionKind::Printed) return printedAfter(prediction.subject, replay.recording());
  if (prediction.kind == PredictionKind::CountOf) {
    const NamedCount& count = *std::ranges::find(kNamedCounts, prediction.subject, &NamedCount::key);
    return fmt::to_string(count.of(replay.recording().cost()));
  }
  const auto value = cellAtEnd(replay, replay::parseElement(replay, prediction.subject)[0]).value;
  return value ? value->text() : "never written";
}

/// Whether a site does what a stop's `action` says. An empty action fits every site.
bool isAction(const Site& site, std::string_view action) {
  if (action.empty()) return true;
  if (action == "read") return site.kind == SiteKind::Load;
  if (action == "write") return site.kind == SiteKind::Store || site.kind == SiteKind::Atomic;
  return site.kind == SiteKind::Branch;
}

/// Returns the steps that do the stop's action on a line that contains the stop's `at`.
std::vector<uint32_t> stepsMatching(const lesson::TourStop& stop, const replay::Replay& replay) {
  std::vector<std::vector<std::string>> linesOfFiles;
  for (const std::string& file : replay.program().files) {
    const std::string* source = replay.recording().sourceOf(file);
    linesOfFiles.push_back(linesOf(source != nullptr ? *source : ""));
  }

  std::vector<uint32_t> steps;
  for (uint32_t step = 1; step < replay.timeline().lastStep(); ++step) {
    const Site& site = *replay.siteOf(step);
    const std::vector<std::string>& lines = linesOfFiles[site.line.file];
    if (site.line.line == 0 || site.line.line > lines.size()) continue;
    const bool hasText = lines[site.line.line - 1].find(stop.at) != std::string::npos;
    if (hasText && isAction(site, stop.action)) steps.push_back(step);
  }
  return steps;
}

}  // namespace

std::vector<Answer> answersTo(const lesson::Prediction& prediction, const replay::Replay& replay) {
  std::vector<Answer> answers = findAnswers(prediction, replay);
  if (answers.empty()) fail("in this run, the question about {} has no answer", prediction.subject);
  return answers;
}

std::string rightChoiceOf(const lesson::Prediction& prediction, const replay::Replay& replay) {
  std::string outcome = outcomeOf(prediction, replay);
  if (std::ranges::count(prediction.choices, outcome) == 0) {
    fail("the answer is {}, which is not among the choices", outcome);
  }
  return outcome;
}

uint32_t timelineItemOf(const lesson::TourStop& stop, const Recording& recording) {
  if (stop.at.empty()) return kNone;

  const std::vector<TimelineItem>& items = recording.program().timeline.items;
  std::vector<uint32_t> matching;
  for (uint32_t item = 0; item < items.size(); ++item) {
    const HostPlace& place = items[item].place;
    const std::string* source = recording.sourceOf(place.file);
    const std::vector<std::string> lines = linesOf(source != nullptr ? *source : "");
    const bool hasLine = place.line != 0 && place.line <= lines.size();
    if (hasLine && lines[place.line - 1].find(stop.at) != std::string::npos) matching.push_back(item);
  }
  if (const std::optional<uint32_t> item = pickVisit(matching, stop.visit)) return *item;
  fail("the timeline has {} at a line with '{}'", counted(matching.size(), "call"), stop.at);
}

uint32_t stepOf(const lesson::TourStop& stop, const replay::Replay& replay) {
  if (stop.at.empty()) return 0;
  if (stop.at == "end") return replay.timeline().lastStep();

  const std::vector<uint32_t> steps = stepsMatching(stop, replay);
  if (const std::optional<uint32_t> step = pickVisit(steps, stop.visit)) return *step;
  fail("the run has {} at a line with '{}'", counted(steps.size(), stop.action.empty() ? "step" : stop.action),
       stop.at);
}

}  // namespace warpwalk::ui

#include "ui/state/marking.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "replay/addressing.hpp"

namespace warpwalk::ui {
namespace {

using PredictionKind = lesson::Prediction::Kind;

std::span<const replay::Touch> touchesOf(const replay::Replay& replay, CellId cell) {
  return replay.memory().cellAt(cell.array, cell.cell, replay.timeline().lastStep()).touches;
}

/// The `visit`th, from 1, or the last for kNone.
template <class T>
std::vector<T> visitIn(const std::vector<T>& all, uint32_t visit) {
  if (all.empty() || (visit != kNone && visit > all.size())) return {};
  return {visit == kNone ? all.back() : all[visit - 1]};
}

std::vector<Answer> readsOf(const replay::Replay& replay, ThreadId thread, const std::string& name) {
  std::vector<Answer> reads;
  for (const replay::Piece& piece : replay.timeline().piecesOf(thread)) {
    if (replay.siteOf(piece.step)->kind != SiteKind::Load) continue;
    const uint64_t address = *replay.record().log.wordsOf(replay.eventOf(piece), thread.thread % kWarpSize);
    const Array* array = replay.map().arrayAt(address);
    if (array == nullptr || array->name != name) continue;
    reads.push_back(
        {CellId{replay::ArrayKey::at(address, thread.block), replay::cellAtAddress(*array, address)}, piece.step});
  }
  return reads;
}

std::vector<Answer> answersAbout(CellId cell, const lesson::Prediction& prediction, const replay::Replay& replay) {
  std::vector<Answer> answers;
  const uint32_t last = replay.timeline().lastStep();
  if (prediction.kind == PredictionKind::NamedBy) {
    const auto index = replay.memory().cellAt(cell.array, cell.cell, last).value;
    if (index) {
      answers.push_back(
          {replay::parseElement(replay, fmt::format("{}[{}]", prediction.array, index->text()))[0], last});
    }
  } else if (prediction.kind == PredictionKind::InputOf) {
    for (const CellId input : replay::DataFlow(replay.sharedRecording()).treeOf(replay.launchIndex(), cell).inputs()) {
      const auto touches = touchesOf(replay, input);
      if (!prediction.array.empty() && replay.map().arrayInRange(input.array.range)->name != prediction.array) continue;
      answers.push_back({input, touches.empty() ? last : touches[0].step});
    }
  } else {
    for (const replay::Touch& touch : touchesOf(replay, cell)) {
      if ((touch.kind == AccessKind::Read) == (prediction.kind == PredictionKind::ReaderOf)) {
        answers.push_back({touch.thread, touch.step});
      }
    }
  }
  return answers;
}

bool isAction(const Site& site, std::string_view action) {
  if (action == "read") return site.kind == SiteKind::Load;
  if (action == "write") return site.kind == SiteKind::Store || site.kind == SiteKind::Atomic;
  return action.empty() || site.kind == SiteKind::Branch;
}

}  // namespace

std::vector<Answer> answersTo(const lesson::Prediction& prediction, const replay::Replay& replay) {
  std::vector<Answer> answers =
      prediction.kind == PredictionKind::ReadBy
          ? visitIn(readsOf(replay, replay::parseThread(replay, prediction.subject), prediction.array),
                    prediction.visit)
          : answersAbout(replay::parseElement(replay, prediction.subject)[0], prediction, replay);
  if (answers.empty()) fail("in this run, the question about {} has no answer", prediction.subject);
  return answers;
}

std::string rightChoiceOf(const lesson::Prediction& prediction, const replay::Replay& replay) {
  std::string truth = "never written";
  if (prediction.kind == PredictionKind::CountOf) {
    truth = fmt::to_string(
        std::ranges::find(kNamedCounts, prediction.subject, &NamedCount::key)->of(replay.recording().cost()));
  } else {
    const CellId cell = replay::parseElement(replay, prediction.subject)[0];
    if (const auto value = replay.memory().cellAt(cell.array, cell.cell, replay.timeline().lastStep()).value) {
      truth = value->text();
    }
  }
  if (std::ranges::count(prediction.choices, truth) == 0) {
    fail("the answer is {}, which is not among the choices", truth);
  }
  return truth;
}

uint32_t stepOf(const lesson::TourStop& stop, const replay::Replay& replay) {
  const replay::Timeline& timeline = replay.timeline();
  if (stop.at.empty() || stop.at == "end") return stop.at.empty() ? 0 : timeline.lastStep();
  std::vector<std::vector<std::string>> lines;
  for (const std::string& file : replay.program().files) {
    const std::string* source = replay.recording().sourceOf(file);
    lines.push_back(linesOf(source != nullptr ? *source : ""));
  }
  std::vector<uint32_t> steps;
  for (uint32_t step = 1; step < timeline.lastStep(); ++step) {
    const Site& site = *replay.siteOf(step);
    const std::vector<std::string>& source = lines[site.line.file];
    if (site.line.line - 1 < source.size() && source[site.line.line - 1].find(stop.at) != std::string::npos &&
        isAction(site, stop.action)) {
      steps.push_back(step);
    }
  }
  const std::vector<uint32_t> found = visitIn(steps, stop.visit);
  if (found.empty()) {
    fail("the run has {} at a line with '{}'", counted(steps.size(), stop.action.empty() ? "step" : stop.action),
         stop.at);
  }
  return found[0];
}

}  // namespace warpwalk::ui

#include "cli/marks_report.hpp"

#include "cli/report.hpp"
#include "lesson/catalogue.hpp"
#include "protocol/worker_backend.hpp"

namespace warpwalk::cli {

using experiments::Mark;
using experiments::Marks;

namespace {

Json markJson(const Mark& mark) {
  Json json{{"label", mark.label}, {"passed", mark.verdict == Mark::Verdict::Passed}, {"budget", Json::object()}};
  if (mark.verdict != Mark::Verdict::Passed) {
    json.update(
        {{"kind", mark.kind.empty() ? Json() : Json(mark.kind)}, {"message", mark.message}, {"hint", mark.hint}});
  }
  for (const auto& [count, spent, allowed] : mark.spendings) {
    json["budget"][std::string(count->key)] = {{"spent", spent}, {"allowed", allowed}};
  }
  return json;
}

}  // namespace

void requireMarkable(const Invocation& invocation) {
  const protocol::Request& request = invocation.job.request;
  if (request != request.following({})) {
    fail("an exercise is marked with its own launches and sizes, so leave out the options that change them");
  }
  if (!invocation.saves.empty()) fail("an exercise is marked with many runs, so there is no one result for --save");
}

Marks markInWorker(const protocol::Request& request) {
  // The cases run in a worker, since an answer that hangs a GPU spoils its process for the next case.
  protocol::WorkerBackend worker;
  const auto runInWorker = [&](const protocol::Request& each) { return experiments::recordingFrom(worker, each); };
  const lesson::Exercise exercise = lesson::openTarget(request.target, request.variant).exercise.value();
  return experiments::markAnswer(request, exercise, runInWorker);
}

bool allRan(const Marks& marks) { return marks.cases.back().verdict != Mark::Verdict::CouldNotRun; }

Json marksJson(const Marks& marks, const std::string& exercise) {
  Json json{{"format", kJsonFormat}, {"exercise", exercise}, {"passed", marks.passed()}, {"seed", marks.seed}};
  if (allRan(marks)) {
    json["device"] = nameOf(marks.device);
  } else {
    json["error"] = marks.cases.back().message;
  }
  for (const Mark& mark : marks.cases) json["cases"].push_back(markJson(mark));
  return json;
}

std::string marksText(const Marks& marks) {
  std::string text;
  for (const Mark& mark : marks.cases) {
    if (mark.verdict == Mark::Verdict::Passed) {
      text += fmt::format("pass  {}\n", mark.label);
    } else {
      text += fmt::format("FAIL  {}\n      {} [{}]\n      {}\n", mark.label, mark.message, mark.kind, mark.hint);
    }
  }
  return text + fmt::format("\n{}, on the {}.\n--seed {} marks it with the same inputs again.\n", marks.headline(),
                            labelOf(marks.device), marks.seed);
}

}  // namespace warpwalk::cli

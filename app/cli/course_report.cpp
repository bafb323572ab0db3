#include <fmt/ranges.h>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/say.hpp"
#include "experiments/marks.hpp"
#include "lesson/catalogue.hpp"
#include "protocol/worker_backend.hpp"

namespace warpwalk::cli {
namespace {

using experiments::Mark;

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

bool printLessons(bool exercises, bool json) {
  Json list = Json::array();
  std::string chapter;
  bool allRead = true;
  for (const auto& [id, file, mistake] : lesson::listLessons()) {
    if (!mistake.empty()) {
      complain(mistake);
      allRead = false;
    }
    if (!mistake.empty() || file.exercise.has_value() != exercises) continue;
    list.push_back({{"id", id}, {"title", file.title}, {"variants", file.variants}, {"chapter", file.chapter}});
    if (exercises) list.back().update({{"text", file.text}, {"starter", weakly_canonical(file.source).string()}});
    if (json) continue;
    if (chapter != file.chapter) say("{}\n", chapter = file.chapter);
    say("  {:18} {}{}\n", id, file.title,
        file.variants.empty() ? "" : fmt::format("  (variants: {})", fmt::join(file.variants, ", ")));
  }
  if (json) printJson(list);
  return allRead;
}

int printMarks(const protocol::Request& request, bool json, bool strict) {
  // In a worker, since an answer that hangs a GPU spoils its process for the next case.
  protocol::WorkerBackend worker;
  const experiments::Marks marks =
      experiments::markAnswer(request, lesson::openTarget(request.target, request.variant).exercise.value(),
                              [&](const protocol::Request& each) { return experiments::recordingFrom(worker, each); });
  const Mark& last = marks.cases.back();
  const bool ran = last.verdict != Mark::Verdict::CouldNotRun;
  if (!ran) complain(last.message);
  if (json) {
    Json all{{"format", 1}, {"exercise", request.target}, {"passed", marks.passed()}, {"seed", marks.seed}};
    all.update(ran ? Json{{"device", nameOf(marks.device)}} : Json{{"error", last.message}});
    for (const Mark& mark : marks.cases) all["cases"].push_back(markJson(mark));
    printJson(all);
  } else if (ran) {
    for (const Mark& mark : marks.cases) {
      mark.verdict == Mark::Verdict::Passed
          ? say("pass  {}\n", mark.label)
          : say("FAIL  {}\n      {} [{}]\n      {}\n", mark.label, mark.message, mark.kind, mark.hint);
    }
    say("\n{}, on the {}.\n--seed {} marks it with the same inputs again.\n", marks.headline(), labelOf(marks.device),
        marks.seed);
  }

  const bool warned = strict && std::ranges::any_of(marks.cases, &Mark::hasWarnings);
  if (warned && marks.passed()) complain("the answer has warnings, which --strict does not let pass");
  return !ran ? kCouldNotRun : marks.passed() && !warned ? 0 : kFoundMistake;
}

}  // namespace warpwalk::cli

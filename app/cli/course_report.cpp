#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "engine/marks.hpp"
#include "engine/worker_client.hpp"
#include "lesson/catalogue.hpp"
#include "trace/error.hpp"

namespace warpwalk::cli {
namespace {

using engine::Mark;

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
      fmt::print(stderr, "warpwalk: {}\n", mistake);
      allRead = false;
    }
    if (!mistake.empty() || file.exercise.has_value() != exercises) continue;
    list.push_back({{"id", id}, {"title", file.title}, {"variants", file.variants}, {"chapter", file.chapter}});
    if (exercises) list.back().update({{"text", file.text}, {"starter", weakly_canonical(file.source).string()}});
    if (json) continue;
    if (chapter != file.chapter) fmt::print("{}\n", chapter = file.chapter);
    fmt::print("  {:18} {}{}\n", id, file.title,
               file.variants.empty() ? "" : fmt::format("  (variants: {})", fmt::join(file.variants, ", ")));
  }
  if (json) printJson(list);
  return allRead;
}

int printMarks(const engine::Request& request, bool json) {
  // In a worker, since an answer that hangs a GPU spoils its process for the next case.
  engine::WorkerClient worker;
  const engine::Marks marks =
      engine::markAnswer(request, lesson::openTarget(request.target, request.variant).exercise.value(),
                         [&](const engine::Request& each) { return worker.run(each, [] { return false; }); });
  const Mark& last = marks.cases.back();
  const bool ran = last.verdict != Mark::Verdict::CouldNotRun;
  if (!ran) fmt::print(stderr, "warpwalk: {}\n", last.message);
  if (json) {
    Json all{{"format", 1}, {"exercise", request.target}, {"passed", marks.passed()}};
    all.update(ran ? Json{{"device", marks.device}} : Json{{"error", last.message}});
    for (const Mark& mark : marks.cases) all["cases"].push_back(markJson(mark));
    printJson(all);
  } else if (ran) {
    for (const Mark& mark : marks.cases) {
      mark.verdict == Mark::Verdict::Passed
          ? fmt::print("pass  {}\n", mark.label)
          : fmt::print("FAIL  {}\n      {} [{}]\n      {}\n", mark.label, mark.message, mark.kind, mark.hint);
    }
    fmt::print("\n{}, on the {}.\n", marks.headline(), marks.device == "gpu" ? "GPU" : "CPU");
  }
  return !ran ? kCouldNotRun : marks.passed() ? 0 : kFoundMistake;
}

}  // namespace warpwalk::cli

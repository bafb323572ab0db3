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
using experiments::Marks;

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

/// Whether every case ran. Marking stops at the first that could not.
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

void printMarksAsText(const Marks& marks) {
  for (const Mark& mark : marks.cases) {
    if (mark.verdict == Mark::Verdict::Passed) {
      say("pass  {}\n", mark.label);
    } else {
      say("FAIL  {}\n      {} [{}]\n      {}\n", mark.label, mark.message, mark.kind, mark.hint);
    }
  }
  say("\n{}, on the {}.\n--seed {} marks it with the same inputs again.\n", marks.headline(), labelOf(marks.device),
      marks.seed);
}

Json lessonJson(const std::string& id, const lesson::LaunchFile& file) {
  Json json{{"id", id}, {"title", file.title}, {"variants", file.variants}, {"chapter", file.chapter}};
  if (file.exercise) json.update({{"text", file.text}, {"starter", weakly_canonical(file.source).string()}});
  return json;
}

void printLessonLine(const std::string& id, const lesson::LaunchFile& file) {
  const std::string variants =
      file.variants.empty() ? "" : fmt::format("  (variants: {})", fmt::join(file.variants, ", "));
  say("  {:18} {}{}\n", id, file.title, variants);
}

}  // namespace

bool printLessons(Listing listing, Format format) {
  Json list = Json::array();
  std::string chapter;
  bool allRead = true;
  for (const auto& [id, path, file, mistake] : lesson::listLessons()) {
    if (!mistake.empty()) {
      complain(mistake);
      allRead = false;
      continue;
    }
    if (file.exercise.has_value() != (listing == Listing::Exercises)) continue;

    if (format == Format::Json) {
      list.push_back(lessonJson(id, file));
      continue;
    }
    if (file.chapter != chapter) say("{}\n", file.chapter);
    chapter = file.chapter;
    printLessonLine(id, file);
  }

  if (format == Format::Json) printJson(list);
  return allRead;
}

int printMarks(const protocol::Request& request, Format format, bool strict) {
  // The cases run in a worker, since an answer that hangs a GPU spoils its process for the next case.
  protocol::WorkerBackend worker;
  const auto runInWorker = [&](const protocol::Request& each) { return experiments::recordingFrom(worker, each); };
  const lesson::Exercise exercise = lesson::openTarget(request.target, request.variant).exercise.value();
  const Marks marks = experiments::markAnswer(request, exercise, runInWorker);

  if (!allRan(marks)) complain(marks.cases.back().message);
  if (format == Format::Json) {
    printJson(marksJson(marks, request.target));
  } else if (allRan(marks)) {
    printMarksAsText(marks);
  }

  if (!allRan(marks)) return kCouldNotRun;
  if (!marks.passed()) return kFoundMistake;
  if (strict && std::ranges::any_of(marks.cases, &Mark::hasWarnings)) {
    complain("the answer has warnings, which --strict does not let pass");
    return kFoundMistake;
  }
  return kSuccess;
}

}  // namespace warpwalk::cli

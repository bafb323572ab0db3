#include <fmt/ranges.h>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/marks_report.hpp"
#include "cli/say.hpp"
#include "lesson/catalogue.hpp"

namespace warpwalk::cli {
namespace {

using experiments::Mark;
using experiments::Marks;

Json lessonJson(const std::string& id, const lesson::LaunchFile& file) {
  Json json{{"id", id},
            {"title", file.title},
            {"variants", file.variants},
            {"chapter", file.chapter},
            {"topic", file.topic},
            {"essential", file.essential}};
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
  const Marks marks = markInWorker(request);
  if (!allRan(marks)) complain(marks.cases.back().message);
  if (format == Format::Json) {
    printJson(marksJson(marks, request.target));
  } else if (allRan(marks)) {
    say("{}", marksText(marks));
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

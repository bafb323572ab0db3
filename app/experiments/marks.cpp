#include "experiments/marks.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "lesson/formula.hpp"
#include "lesson/launch_file.hpp"
#include "protocol/sweep.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::experiments {
namespace {

/// Drawn seeds are below this, so that they have few enough digits to type.
constexpr uint32_t kDrawnSeeds = 1'000'000;

/// Names a case by its sizes and its first launch, as in "n = 100, in 4 blocks of 32".
std::string caseText(const Recording& recording) {
  protocol::Sizes sizes;
  for (const auto& [name, value] : recording.settings) sizes[name] = value.text();
  const Launch& launch = recording.launches[0].launch;
  return fmt::format("{}{}{} {} of {}", protocol::sizesText(sizes), sizes.empty() ? "" : ", in ",
                     extentText(launch.grid), launch.blockCount() == 1 ? "block" : "blocks", extentText(launch.block));
}

/// A hint that names the source line which adds most to a count.
std::string costliestLineHint(const Recording& recording, const NamedCount& count) {
  std::map<uint32_t, uint64_t> lines;
  for (const LaunchRecord& record : recording.launches) {
    for (const auto& [line, cost] : record.lineCosts) lines[line.line] += count.of(cost);
  }
  if (lines.empty()) return "";
  const auto [line, most] = *std::ranges::max_element(lines, {}, [](const auto& entry) { return entry.second; });
  return fmt::format("Line {} has {} of them.", line, grouped(most));
}

/// Judges one case. An error or a run that was stopped fails it, and otherwise the first budget that it exceeds does.
Mark markOf(const Recording& recording, const lesson::Exercise& exercise) {
  Mark mark{.label = caseText(recording), .hasWarnings = recording.hasWarnings()};
  if (const Finding* error = recording.firstObstacle()) {
    mark.verdict = Mark::Verdict::Mistaken;
    mark.kind = nameOf(error->kind);
    mark.message = error->message();
    mark.hint = error->hint;
  }

  const lesson::Names names = lesson::namesOf(recording.settings, &recording.launches[0].launch);
  for (const auto& [count, formula] : exercise.budgets) {
    const uint64_t spent = count->of(recording.cost());
    const auto allowed = static_cast<uint64_t>(std::max<int64_t>(lesson::evaluate(formula, names), 0));
    mark.spendings.push_back({count, spent, allowed});
    if (spent <= allowed || mark.verdict != Mark::Verdict::Passed) continue;

    mark.verdict = Mark::Verdict::OverBudget;
    mark.kind = "over-budget";
    mark.message = fmt::format("The result is right, but the budget for {} is {}, and it takes {}.", count->noun,
                               grouped(allowed), grouped(spent));
    mark.hint = costliestLineHint(recording, *count);
  }
  return mark;
}

/// Replaces a range such as "100..200" by a number from it, and gives "random" or "random:1..9" a seed. Any other text
/// stays as it is.
void drawValue(std::string& text, std::mt19937_64& random) {
  if (const auto range = lesson::parseRange(text)) {
    text = fmt::to_string(range->drawnBy(random()));
    return;
  }

  const std::vector<std::string> parts = split(text, ':');
  const auto isRange = [](const std::string& part) { return lesson::parseRange(part).has_value(); };
  const bool needsSeed = parts[0] == "random" && std::all_of(parts.begin() + 1, parts.end(), isRange);
  if (needsSeed) text.insert(parts[0].size(), fmt::format(":{}", random() % kDrawnSeeds));
}

}  // namespace

bool Marks::passed() const {
  return std::cmp_equal(std::ranges::count(cases, Mark::Verdict::Passed, &Mark::verdict), caseCount);
}

std::string Marks::headline() const {
  if (passed()) return fmt::format("Passed, in all {}", counted(caseCount, "case"));
  if (cases.back().verdict == Mark::Verdict::CouldNotRun) return "Not yet: it could not run";
  return fmt::format("Not yet: it passes {} of {}", std::ranges::count(cases, Mark::Verdict::Passed, &Mark::verdict),
                     counted(caseCount, "case"));
}

uint32_t drawSeed() { return std::random_device()() % kDrawnSeeds; }

std::vector<lesson::Setup> drawCases(const lesson::Exercise& exercise, uint32_t seed) {
  std::mt19937_64 random(seed);
  std::vector<lesson::Setup> cases = exercise.cases;
  for (lesson::Setup& setup : cases) {
    if (setup.grid) drawValue(*setup.grid, random);
    if (setup.block) drawValue(*setup.block, random);
    for (auto& [name, value] : setup.settings) drawValue(value, random);
  }
  return cases;
}

Marks markAnswer(const protocol::Request& request, const lesson::Exercise& exercise, const RunRequest& run) {
  Marks marks{.caseCount = exercise.cases.size(), .seed = request.seed ? *request.seed : drawSeed()};
  for (const lesson::Setup& setup : drawCases(exercise, marks.seed)) {
    try {
      const std::optional<Recording> recording = run(request.following(setup));
      if (!recording) fail("the marking was stopped");
      marks.device = recording->device;
      marks.cases.push_back(markOf(*recording, exercise));
      marks.cases.back().setup = setup;
    } catch (const Error& error) {
      marks.cases.push_back({.verdict = Mark::Verdict::CouldNotRun,
                             .label = fmt::format("case {}", marks.cases.size() + 1),
                             .message = error.what(),
                             .setup = setup});
      break;
    }
  }
  return marks;
}

}  // namespace warpwalk::experiments

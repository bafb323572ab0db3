#include "cli/estimate_report.hpp"

#include <cmath>

#include "base/text.hpp"
#include "cli/cost_report.hpp"
#include "cli/say.hpp"

namespace warpwalk::cli {
namespace {

Json estimatesJson(const Recording& recording) {
  Json json{{"format", kJsonFormat}, {"parameters", Json::object()}, {"guesses", Json::array()}};
  for (const auto& [name, value] : recording.settings) json["parameters"][name] = toJson(value);
  for (const auto& [subject, text] : recording.guesses) {
    json["guesses"].push_back({{"subject", subject}, {"message", text}});
  }

  for (const LaunchRecord& record : recording.launches) {
    Json launch = configurationJson(record);
    addEstimateJson(record.estimate, record.whyUnestimated, launch);
    json["launches"].push_back(std::move(launch));
  }
  return json;
}

}  // namespace

void addEstimateJson(const std::optional<Estimate>& estimate, const std::string& whyUnestimated, Json& json) {
  json["estimate"] = nullptr;
  if (!whyUnestimated.empty()) json["why_unestimated"] = whyUnestimated;
  if (!estimate) return;

  Json bounds;
  for (size_t index = 0; index < kBoundCount; ++index) {
    bounds[wordsFor(static_cast<Bound>(index)).key] = estimate->boundMilliseconds[index];
  }
  json["estimate"] = {{"card", estimate->card},
                      {"milliseconds", estimate->milliseconds},
                      {"bound", wordsFor(estimate->bound).key},
                      {"flops", std::llround(estimate->flops)},
                      {"memory_bytes", std::llround(estimate->memoryBytes)},
                      {"stays_in_l2", estimate->staysInL2},
                      {"card_measured", estimate->cardWasMeasured},
                      {"bounds", std::move(bounds)}};
}

std::string barText(double share) {
  constexpr double kLongestBar = 24;
  const long cells = std::lround(std::min(share, 1.0) * kLongestBar);
  return cells == 0 ? "▏" : fmt::format("{:█<{}}", "", cells);
}

void printEstimate(const LaunchRecord& record) {
  if (!record.whyUnestimated.empty()) say("  no estimate of its time, since {}\n", record.whyUnestimated);
  if (!record.estimate) return;

  const Estimate& estimate = *record.estimate;
  const BoundWords& words = wordsFor(estimate.bound);
  say("  time, {}: about {}, limited by {}\n", estimate.label(), roughDurationText(estimate.milliseconds), words.cause);
  for (const Bound bound : estimate.notableBounds()) {
    const double milliseconds = estimate.millisecondsOf(bound);
    say("    {:<20} {:>8} {}\n", wordsFor(bound).label, roughDurationText(milliseconds),
        barText(milliseconds / estimate.milliseconds));
  }
  say("    {}\n", words.remedy);
}

int printEstimates(const Recording& recording, Format format) {
  if (format == Format::Json) {
    printJson(estimatesJson(recording));
  } else {
    for (const Guess& guess : recording.guesses) say("  guessed: {}\n", guess.text);
    for (uint32_t index = 0; index < recording.launches.size(); ++index) {
      say("\n{}\n", launchText(recording, index));
      printOccupancy(recording.launches[index]);
      printEstimate(recording.launches[index]);
    }
    say("\nNothing was measured, and nothing was checked. `warpwalk check` looks for mistakes.\n");
  }

  const auto hasEstimate = [](const LaunchRecord& record) { return record.estimate.has_value(); };
  return std::ranges::all_of(recording.launches, hasEstimate) ? kSuccess : kCouldNotRun;
}

}  // namespace warpwalk::cli

#include "inference/guesses.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::inference {
namespace {

std::string describe(const std::string& subject, const lesson::LaunchFile& file, const Recording& recording) {
  const Launch& launch = recording.launches[0].launch;
  if (const auto setting = std::ranges::find(recording.settings, subject, &Setting::name);
      setting != recording.settings.end()) {
    return fmt::format("{} = {}", subject, setting->value.text());
  }
  if (const auto buffer = std::ranges::find(recording.kernels().buffers, subject, &Array::name);
      buffer != recording.kernels().buffers.end()) {
    const std::string formula = fmt::format("{}", fmt::join(file.buffers.at(subject).shape, " * "));
    return fmt::format("{} has {}{}", subject, formula == fmt::to_string(buffer->length()) ? "" : formula + " = ",
                       counted(buffer->length(), "element"));
  }
  if (subject == "grid") {
    return fmt::format("the grid has {} block{}", extentText(launch.grid), launch.grid.volume() == 1 ? "" : "s");
  }
  if (subject == "block") {
    return fmt::format("a block has {} thread{}", extentText(launch.block), launch.block.volume() == 1 ? "" : "s");
  }
  return fmt::format("the launch gives {} of shared memory", counted(launch.sharedBytes, "byte"));
}

std::string_view guessSubjectOf(LaunchPart part) {
  switch (part) {
    case LaunchPart::Grid: return "grid";
    case LaunchPart::Block: return "block";
    case LaunchPart::SharedMemory: return "shared";
  }
  return "";
}

bool bearsOn(const Guess& guess, const Finding& finding, const Recording& recording) {
  const bool isBuffer = std::ranges::count(recording.kernels().buffers, guess.subject, &Array::name) != 0;
  if (guess.subject == "kernel") return false;
  if (finding.refusedPart) return guess.subject == guessSubjectOf(*finding.refusedPart);
  if (guess.subject == "shared")
    return std::ranges::count(recording.kernels().buffers, finding.array, &Array::name) == 0;
  return !isBuffer || finding.concerns(guess.subject);
}

}  // namespace

std::vector<Guess> describeGuesses(const std::vector<std::string>& subjects, const lesson::LaunchFile& file,
                                   const Recording& recording) {
  std::vector<Guess> guesses;
  guesses.reserve(subjects.size());
  for (const std::string& subject : subjects) guesses.push_back({subject, describe(subject, file, recording)});
  return guesses;
}

void admitGuesses(Recording& recording) {
  for (Finding& finding : recording.findings) {
    std::vector<std::string> texts;
    for (const Guess& guess : recording.guesses) {
      if (finding.isError() && bearsOn(guess, finding, recording)) texts.push_back(guess.text);
    }
    if (texts.empty()) continue;
    finding.guessNote =
        fmt::format("This rests on {} ({}).", texts.size() == 1 ? "a guess" : "guesses", fmt::join(texts, "; "));
  }
}

}  // namespace warpwalk::inference

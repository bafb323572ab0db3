#include "inference/guesses.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "inference/index_flow.hpp"
#include "inference/infer.hpp"
#include "setup/setup.hpp"
#include "source/tokens.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::inference {
namespace {

/// What kind of data a buffer holds, as the end of a sentence. It is empty for the usual small numbers.
std::string contentsText(const lesson::BufferSpec& spec) {
  if (spec.fill == lesson::Fill::Sorted) return ", sorted";
  if (spec.fill == lesson::Fill::Permutation) return ", indices that all differ";
  if (spec.fill == lesson::Fill::Image) return ", an image";
  if (spec.fill == lesson::Fill::Offsets) {
    return spec.limit.empty() ? ", row offsets" : ", row offsets up to " + spec.limit;
  }
  return spec.fill == lesson::Fill::Random && !spec.limit.empty() ? ", indices below " + spec.limit : "";
}

/// Describes a guessed buffer, as in "in has n = 16 elements". A formula that is just the length is left out.
std::string describeBuffer(const Array& buffer, const lesson::BufferSpec& spec) {
  std::vector<std::string> sides = spec.shape;
  if (sides.size() > 1) std::ranges::transform(sides, sides.begin(), asFactor);
  const std::string formula = fmt::format("{}", fmt::join(sides, " * "));
  const std::string elements = counted(buffer.length(), "element") + contentsText(spec);
  if (formula == fmt::to_string(buffer.length())) return fmt::format("{} has {}", buffer.name, elements);
  return fmt::format("{} has {} = {}", buffer.name, formula, elements);
}

std::string describeLaunchPart(const std::string& subject, const Launch& launch) {
  if (subject == "grid") {
    return fmt::format("the grid has {} block{}", extentText(launch.grid), launch.grid.volume() == 1 ? "" : "s");
  }
  if (subject == "block") {
    return fmt::format("a block has {} thread{}", extentText(launch.block), launch.block.volume() == 1 ? "" : "s");
  }
  return fmt::format("the launch gives {} of shared memory", counted(launch.sharedBytes, "byte"));
}

std::string describeGuess(const std::string& subject, const lesson::LaunchFile& file, const Recording& recording) {
  const auto setting = std::ranges::find(recording.settings, subject, &Setting::name);
  if (setting != recording.settings.end()) return fmt::format("{} = {}", subject, setting->value.text());

  const std::vector<Array>& buffers = recording.kernels().buffers;
  if (const auto index = setup::bufferNamed(buffers, subject)) {
    return describeBuffer(buffers[*index], file.buffers.at(subject));
  }

  return describeLaunchPart(subject, recording.launches[0].launch);
}

std::string_view guessSubjectOf(LaunchPart part) {
  switch (part) {
    case LaunchPart::Grid:
    case LaunchPart::ResidentBlocks: return "grid";
    case LaunchPart::Block:
    case LaunchPart::Registers: return "block";
    case LaunchPart::SharedMemory: return "shared";
  }
  return "";
}

/// Whether a guess is of numbers that the kernel computes with: a parameter, or a buffer that starts with contents.
bool givesValues(const Guess& guess, const Recording& recording) {
  const KernelRun& run = recording.kernels();
  const auto buffer = std::ranges::find(run.buffers, guess.subject, &Array::name);
  if (buffer == run.buffers.end()) return std::ranges::count(recording.settings, guess.subject, &Setting::name) != 0;
  return run.memory.front()[buffer - run.buffers.begin()].defined.hasAny();
}

/// Whether another value in place of the guess might have avoided the finding.
bool bearsOn(const Guess& guess, const Finding& finding, const Recording& recording) {
  const auto isBuffer = [&](const std::string& name) {
    return std::ranges::count(recording.kernels().buffers, name, &Array::name) != 0;
  };
  if (guess.subject == "kernel" || guess.subject == kWholeTiles || guess.subject == kBorder ||
      guess.subject == kUnusedInput) {
    return false;
  }
  // A launch that CUDA refuses depends only on the part that it was refused for.
  if (finding.refusedPart) return guess.subject == guessSubjectOf(*finding.refusedPart);
  if (finding.kind == FindingKind::NotANumber) return givesValues(guess, recording);
  // The size of shared memory does not explain a finding about a global buffer.
  if (guess.subject == "shared") return !isBuffer(finding.array);
  return !isBuffer(guess.subject) || finding.concerns(guess.subject);
}

/// Adds a warning that the kernel may not have done its job, unless another finding shows that.
void warnOfDoubtfulRun(Recording& recording, const std::string& reason, std::string hint) {
  if (recording.hasErrors() || recording.has(FindingKind::NothingDone)) return;
  const Program& program = recording.launches[0].launch.program;
  recording.findings.push_back({.kind = FindingKind::NothingDone,
                                .text = fmt::format("{} may not have done its job, since {}.", program.name, reason),
                                .hint = std::move(hint),
                                .file = program.files[program.line.file],
                                .lines = {program.line.line},
                                .leadLine = program.line.line});
}

/// Whether a finding comes of something that could not be guessed, and so need not be the kernel's mistake. The
/// pointers in a made-up buffer are null, no host sets a flag, and a length that nothing explains is arbitrary.
bool followsFromGap(const Finding& finding, const Recording& recording) {
  const auto hasRemark = [&](std::string_view subject) {
    return std::ranges::count(recording.guesses, subject, &Guess::subject) != 0;
  };
  if (finding.kind == FindingKind::NoProgress) return hasRemark(kHostFlag);
  if (finding.kind != FindingKind::OutOfBounds) return finding.kind == FindingKind::InvalidPointer;

  const auto lacksLength = [&](const std::string& buffer) { return hasRemark(unknownLengthOf(buffer)); };
  return offsetOf(finding.address) >= 0 && lacksLength(finding.array) &&
         std::ranges::all_of(finding.otherArrays, lacksLength);
}

/// A run with guesses that make no sense must not pass for a clean one.
void warnOfOpenQuestion(Recording& recording) {
  const auto question = std::ranges::find(recording.guesses, kOpenQuestion, &Guess::subject);
  if (question == recording.guesses.end()) return;

  for (Finding& finding : recording.findings) {
    if (finding.guessNote.empty() || !followsFromGap(finding, recording)) continue;
    finding.ownSeverity = Severity::Warning;
    finding.hint = capitalised(question->text) + ".";
  }
  warnOfDoubtfulRun(recording, "no sensible guess was found", capitalised(question->text) + ".");
}

}  // namespace

std::vector<Guess> describeGuesses(const std::vector<std::string>& subjects, const lesson::LaunchFile& file,
                                   const Recording& recording) {
  std::vector<Guess> guesses;
  guesses.reserve(subjects.size());
  for (auto subject = subjects.begin(); subject != subjects.end(); ++subject) {
    // A buffer may be named `grid` too. The launch is guessed before the buffers are.
    const bool hasNamesake = source::isOneOf(*subject, {"grid", "block", "shared"}) &&
                             file.buffers.contains(*subject) &&
                             std::find(subject + 1, subjects.end(), *subject) != subjects.end();
    guesses.push_back({*subject, hasNamesake ? describeLaunchPart(*subject, recording.launches[0].launch)
                                             : describeGuess(*subject, file, recording)});
  }
  guesses.insert(guesses.end(), file.remarks.begin(), file.remarks.end());
  return guesses;
}

void admitGuesses(Recording& recording) {
  for (Finding& finding : recording.findings) {
    const bool restsOnRun = finding.kind == FindingKind::NotANumber || finding.kind == FindingKind::DroppedValue ||
                            finding.kind == FindingKind::UnwrittenOutput;
    if (!finding.isError() && !(finding.isWarning() && restsOnRun)) continue;
    std::vector<std::string> texts;
    for (const Guess& guess : recording.guesses) {
      if (bearsOn(guess, finding, recording)) texts.push_back(guess.text);
    }
    if (texts.empty()) continue;
    finding.guessNote =
        fmt::format("This rests on {} ({}).", texts.size() == 1 ? "a guess" : "guesses", fmt::join(texts, "; "));

    // Nearly any formula gives a NaN for some numbers, and the user did not choose these.
    if (finding.kind == FindingKind::NotANumber) finding.ownSeverity = Severity::Note;

    // A divisor that is zero in every thread, such as `max - min`, may be so only for the values that were guessed.
    if (finding.kind == FindingKind::DivideByZero && finding.count > 1 &&
        finding.count == recording.launches[finding.launch].launch.threadCount()) {
      finding.ownSeverity = Severity::Warning;
    }
  }
  warnOfOpenQuestion(recording);
  const auto unused = std::ranges::find(recording.guesses, kUnusedInput, &Guess::subject);
  if (unused != recording.guesses.end()) {
    warnOfDoubtfulRun(recording, unused->text, "Check that each read names the buffer that you mean.");
  }
  std::ranges::stable_sort(recording.findings, {}, &Finding::severity);
}

}  // namespace warpwalk::inference

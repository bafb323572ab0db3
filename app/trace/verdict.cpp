#include "trace/verdict.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"

namespace warpwalk {
namespace {

constexpr size_t kMostNamedKernels = 5;
constexpr size_t kMostNamedResults = 5;
constexpr uint64_t kMostShownCells = 24;

bool checkedAllForRaces(const Recording& recording) {
  return std::ranges::all_of(recording.launches,
                             [](const LaunchRecord& record) { return record.refused || record.racesChecked; });
}

/// Whether a launch reached a limit. A limit on the checks of host code lets the program go on.
bool stoppedAtLimit(const Recording& recording) {
  return std::ranges::any_of(recording.findings, [](const Finding& finding) {
    return finding.kind == FindingKind::LimitReached && finding.launch != kNone;
  });
}

/// Returns why the kernels were not checked completely, or an empty string if they were.
std::string gapInKernels(const Recording& recording) {
  if (recording.isPreview) return "No verdict yet";
  if (recording.isOfBareStarter) return "Your turn";
  if (recording.wasCancelled()) return "Cancelled before the end";
  if (stoppedAtLimit(recording)) return "Stopped at a limit of warpwalk's";
  if (recording.launches.empty()) return "No kernel ran";
  if (recording.standIn) return "Only a small stand-in was checked";
  // Where the user chose the kernel, the others were not asked about.
  if (recording.isGuessed("kernel") && !recording.kernelsNotRun.empty()) {
    return fmt::format("Only {} was checked", recording.launches[0].launch.program.name);
  }
  if (!checkedAllForRaces(recording) || recording.has(FindingKind::LimitReached)) return "Only partly checked";
  return "";
}

/// Returns why a run was not checked completely, or an empty string if it was.
std::string whyIncomplete(const Recording& recording) {
  const std::string gap = gapInKernels(recording);
  return gap.empty() && recording.setAside ? "Only device code was checked" : gap;
}

/// Returns sentences on the results that agree with their expected values.
std::vector<std::string> agreementsOf(const Recording& recording) {
  std::vector<std::string> sentences;
  for (const CheckedResult& result : recording.results) {
    const bool isOfSerialKernels = !recording.isProgram() && result.source == CheckedResult::Source::SerialVersion;
    if (isOfSerialKernels || !result.wrongCells.empty() || sentences.size() == kMostNamedResults) continue;
    const bool namesLaunch = recording.isProgram() && recording.launches.size() > 1;
    sentences.push_back((namesLaunch ? fmt::format("After launch {}, ", result.launch()) : "") + result.summary());
  }
  if (recording.isProgram()) return sentences;

  if (const Total* total = recording.total(); total != nullptr && total->value) {
    sentences.push_back(fmt::format("The {} of {} is {}, and the serial version gives {}.", total->combine,
                                    recording.kernels().buffers[total->buffer].name, total->value->text(),
                                    total->expected.text()));
  }

  std::vector<std::string> compared;
  for (size_t i = 0; i < recording.kernels().buffers.size(); ++i) {
    const auto isFromFile = [&](const CheckedResult& result) {
      return result.buffer == i && result.source == CheckedResult::Source::File;
    };
    if (std::ranges::any_of(recording.results, isFromFile)) continue;
    if (recording.kernels().roles[i].expected) compared.push_back(recording.kernels().buffers[i].name);
  }
  if (!compared.empty()) sentences.push_back(fmt::format("The serial version agrees on {}.", listed(compared)));
  return sentences;
}

std::string kernelsNotRunText(const Recording& recording) {
  std::vector<std::string> names = recording.kernelsNotRun;
  if (const size_t count = names.size(); count > kMostNamedKernels) {
    names.resize(kMostNamedKernels - 1);
    names.push_back(counted(count - names.size(), "other kernel"));
  }
  return fmt::format("{} did not run, so {} not checked{}.", listed(names), names.size() == 1 ? "it was" : "they were",
                     recording.isGuessed("kernel") ? ": choose with --kernel, or under Arguments" : "");
}

}  // namespace

std::string deviceText(const Recording& recording) {
  if (recording.device == DeviceKind::Gpu) {
    const bool relieved = std::ranges::any_of(recording.launches, &LaunchRecord::relievedBlocks);
    return fmt::format("Recorded on the GPU ({}){}", recording.deviceName,
                       relieved ? ", except for long loops, deep recursion or the later blocks of a large launch, "
                                  "which warpwalk's interpreter ran"
                                : "");
  }
  return "Recorded on the CPU, by warpwalk's interpreter" +
         (recording.deviceName.empty() ? "" : " with the limits of the " + recording.deviceName) +
         (recording.schedule ? ", in the order " + recording.schedule->text() : "") +
         (recording.deviceNote.empty() ? "" : ", because " + recording.deviceNote);
}

std::string plainTimeText(const LaunchRecord& record) {
  return fmt::format("The optimised kernel took {} on the GPU, launch included.",
                     durationText(record.plainMilliseconds.value_or(0)));
}

Standing standingOf(const Recording& recording) {
  if (recording.hasErrors()) return Standing::Mistaken;
  if (recording.hasWarnings()) return Standing::Doubtful;
  return whyIncomplete(recording).empty() ? Standing::Clean : Standing::Incomplete;
}

bool kernelsPass(const Recording& recording) {
  return !recording.hasErrors() && !recording.hasWarnings() && gapInKernels(recording).empty();
}

std::string headlineOf(const Recording& recording) {
  const auto count = [&](Severity severity) {
    return static_cast<uint64_t>(std::ranges::count(recording.findings, severity, &Finding::severity));
  };
  const char* soFar = recording.isPreview ? " so far" : "";
  switch (standingOf(recording)) {
    case Standing::Mistaken: return counted(count(Severity::Error), "mistake") + " found" + soFar;
    case Standing::Doubtful: return counted(count(Severity::Warning), "warning") + soFar;
    case Standing::Incomplete: return whyIncomplete(recording);
    case Standing::Clean: break;
  }
  return "No mistakes found";
}

std::vector<std::string> assurancesOf(const Recording& recording) {
  if (recording.isOfBareStarter) return {"The kernel writes no result yet. It is checked as you type."};
  if (recording.isPreview || (recording.wasCancelled() && !recording.isProgram())) {
    return {"This is only the beginning of the run, so the verdict is not final."};
  }

  std::vector<std::string> sentences;
  if (recording.isProgram()) {
    const ProgramRun& run = recording.program();
    const bool endedAsUsual = recording.solveCall && run.end == ProgramRun::End::Exited && run.exitCode == 0;
    if (!endedAsUsual) sentences.push_back(endText(run) + ".");
  }

  // First say what holds. If no thread did anything, that would be meaningless.
  const bool ranThrough = recording.firstObstacle() == nullptr;
  if (ranThrough && !recording.launches.empty() && !recording.has(FindingKind::NothingDone)) {
    const bool isFreeOfRaces = checkedAllForRaces(recording) && !recording.has(FindingKind::Race);
    sentences.emplace_back(isFreeOfRaces
                               ? "No access is out of bounds, no undefined value is used, and no two threads race."
                               : "No access is out of bounds, and no undefined value is used.");
  }
  if (ranThrough) std::ranges::move(agreementsOf(recording), std::back_inserter(sentences));

  // Then say what was not checked. A small panel shows only the last sentence, so the largest gap comes last.
  if (!recording.results.empty()) {
    if (recording.isProgram()) sentences.emplace_back("Any other result is up to the program to check.");
  } else if (recording.solveCall) {
    sentences.emplace_back("Result not checked: nothing says what solve should give.");
  } else if (recording.isProgram()) {
    sentences.emplace_back("Result not checked: that is up to the program.");
  } else if (recording.kernels().serialName.empty()) {
    sentences.emplace_back("Result not checked: no serial version gave one to compare with.");
  }
  if (!checkedAllForRaces(recording)) sentences.emplace_back("Not all memory was checked for races.");
  if (recording.setAside) sentences.push_back(setAsideText(*recording.setAside));
  if (!recording.kernelsNotRun.empty()) sentences.push_back(kernelsNotRunText(recording));
  if (recording.standIn) sentences.emplace_back("The real launch may have mistakes that its stand-in lacks.");
  if (stoppedAtLimit(recording)) {
    sentences.emplace_back("What comes after the limit was not checked.");
  } else if (recording.has(FindingKind::LimitReached)) {
    sentences.emplace_back("Not all of the host's accesses were checked.");
  }
  if (sentences.empty()) {
    const std::string reference =
        recording.results.empty() ? recording.kernels().serialName : recording.results[0].referenceText();
    sentences.push_back(fmt::format("It was compared with {}.", reference));
  }
  return sentences;
}

std::string typeText(const Array& array) {
  if (array.freed) return "freed";
  std::string text = array.element.name;
  for (const uint64_t size : array.shape) text += fmt::format("[{}]", size);
  return text;
}

std::string cellsText(const Array& buffer, const Contents& contents) {
  std::vector<std::string> values;
  for (uint64_t cell = 0; cell < std::min(buffer.cellCount(), kMostShownCells); ++cell) {
    const auto value = contents.cell(buffer, cell);
    values.push_back(value ? value->text() : "?");
  }
  return fmt::format("{}{}", fmt::join(values, " "), buffer.cellCount() > kMostShownCells ? " ..." : "");
}

std::string setAsideText(const SetAside& aside) {
  const std::string place =
      aside.lines.empty() ? ""
                          : fmt::format(" on line{} {}", aside.lines.size() == 1 ? "" : "s", runsText(aside.lines));
  return fmt::format("The host code{} was set aside and did not run, since {}.", place, aside.reason);
}

std::string standInText(const StandIn& standIn) {
  std::string text = fmt::format("This is a small stand-in, with made-up data, for {}.", standIn.launch);
  const std::vector<std::string>& lost = standIn.lostMistakes;
  if (lost.empty()) return text;
  return fmt::format("{} That launch's {} {} not reported here.", text, listed(lost), lost.size() == 1 ? "is" : "are");
}

std::string changedConstantsText(const Recording& recording) {
  std::vector<std::string> changes;
  for (const Constant& constant : recording.constants) {
    if (!constant.isChanged()) continue;
    if (constant.name == fmt::to_string(constant.inSource)) {
      changes.push_back(fmt::format("every {} in the kernel is {}", constant.name, constant.value));
    } else {
      changes.push_back(fmt::format("{} is {} (not {})", constant.name, constant.value, constant.inSource));
    }
  }
  return changes.empty() ? "" : fmt::format("Unlike in the source, {}.", listed(changes));
}

}  // namespace warpwalk

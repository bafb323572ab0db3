#include "analysis/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/checks/coverage.hpp"
#include "analysis/expected/wrong_result.hpp"
#include "analysis/write_pattern.hpp"
#include "base/text.hpp"
#include "trace/memory.hpp"

namespace warpwalk::analysis {
namespace {

/// Whether every launch ran to its end. If one did not, its own finding explains the missing results.
bool ranToTheEnd(const Recording& recording) {
  const auto ranWhole = [](const LaunchRecord& record) { return !record.refused && record.end == RunEnd::Finished; };
  return std::ranges::all_of(recording.launches, ranWhole) && !recording.has(FindingKind::Assertion);
}

/// Returns the last launch that takes the buffer as an argument, or else the first launch.
uint32_t lastTakerOf(const Recording& recording, uint32_t buffer) {
  uint32_t index = size32(recording.launches) - 1;
  while (index > 0 && !recording.launches[index].launch.takes(recording.kernels().buffers[buffer], buffer)) --index;
  return index;
}

/// Makes a finding about a buffer. It points at the last launch that takes the buffer as an argument.
Finding aboutBuffer(const Recording& recording, uint32_t buffer, FindingKind kind, uint64_t count, std::string message,
                    std::string hint) {
  const uint32_t index = lastTakerOf(recording, buffer);
  const Program& program = recording.launches[index].launch.program;
  return {.kind = kind,
          .text = std::move(message),
          .hint = std::move(hint),
          .file = program.files[program.line.file],
          .lines = {program.line.line},
          .launch = index,
          .count = count,
          .array = recording.kernels().buffers[buffer].name};
}

constexpr const char* kRoundingHint =
    "Each floating-point addition rounds, so (a + b) + c need not equal a + (b + c). A kernel that adds in another "
    "order than its reference gets a slightly different sum. That is not a mistake.";

/// Names the elements of a buffer that no thread wrote, as in "232 of the 1,000 elements".
std::string unwrittenElementsText(uint64_t unwritten, uint64_t length) {
  if (length == 1) return "the only element";
  return fmt::format("{} of the {}", unwritten == length ? "any" : grouped(unwritten), counted(length, "element"));
}

/// Returns what decides which elements of a buffer the last launch that can write it writes.
WritePattern writePatternOf(const Recording& recording, uint32_t buffer) {
  const KernelRun& run = recording.kernels();
  for (size_t index = recording.launches.size(); index-- > 0;) {
    std::vector<uint32_t> results;
    for (uint32_t other = 0; other < run.buffers.size(); ++other) {
      const Contents& first = run.memory[0][other];
      const Contents& current = run.memory[index][other];
      if (index != 0 && (current.bytes != first.bytes || current.defined != first.defined)) results.push_back(other);
    }

    const Launch& launch = recording.launches[index].launch;
    const WritePatterns patterns = writePatternsOf(launch, MemoryMap(launch, run.buffers), results);
    if (patterns.contains(buffer)) return patterns.at(buffer);
  }
  return WritePattern::ByIndices;
}

void checkWritten(Recording& recording, uint32_t index) {
  const KernelRun& run = recording.kernels();
  const Array& buffer = run.buffers[index];

  // A skipped store has its own finding.
  const auto skippedAnAccess = [&](const Finding& each) { return each.concerns(buffer.name) && each.skipsAccesses(); };
  if (std::ranges::any_of(recording.findings, skippedAnAccess)) return;

  // If there is a serial version, the kernels need to write only the cells that it writes.
  const std::optional<Contents>& expected = run.roles[index].expected;
  Gaps gaps;
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    const bool wanted = !expected || expected->cell(buffer, cell);
    if (wanted && !run.memory.back()[index].cell(buffer, cell)) gaps.add(buffer, cell);
  }
  if (gaps.count == 0) return;

  const std::string message =
      fmt::format("No thread wrote {} of {}. {}.", unwrittenElementsText(gaps.count, buffer.length()), buffer.name,
                  gaps.text(buffer));
  Finding finding = aboutBuffer(recording, index, FindingKind::UnwrittenOutput, gaps.count, message, "");
  finding.address = baseOf(buffer.space, index) + buffer.offsetOfCell(gaps.firstCell);
  finding.hint = LaunchReach(recording.launches[finding.launch].launch).hintFor(buffer.length(), gaps.count);
  // What a serial version writes is wanted, whatever the data.
  if (!expected) weighGaps(finding, writePatternOf(recording, index));
  recording.findings.push_back(std::move(finding));
}

/// Returns the last launch that changed a buffer, or else the last that takes it.
uint32_t lastWriterOf(const Recording& recording, uint32_t buffer) {
  const KernelRun& run = recording.kernels();
  for (uint32_t index = size32(recording.launches); index-- > 0;) {
    const Contents& before = run.memory[index][buffer];
    const Contents& after = run.memory[index + 1][buffer];
    if (before.bytes != after.bytes || before.defined != after.defined) return index;
  }
  return lastTakerOf(recording, buffer);
}

/// Compares a buffer with the expected values in its role. `result` says where those are from.
void checkExpected(Recording& recording, CheckedResult result, const IsRounding& isRounding) {
  KernelRun& run = recording.kernels();
  const uint32_t index = result.buffer;
  const Array& buffer = run.buffers[index];
  result.actual = run.memory.back()[index];
  result.expected = *run.roles[index].expected;
  const Differences differences = compareContents(buffer, result.actual, result.expected, isRounding);
  run.roles[index].wrongCells = differences.wrong;

  if (differences.onlyRounded() && differences.rounded != 0) {
    const uint64_t cell = differences.firstRounded;
    const std::string message = fmt::format(
        "{} is {}, and {} gives {}. In all, {} of {} {} by no more than rounding explains.", cellName(buffer, cell),
        result.actual.cell(buffer, cell)->text(), result.referenceText(), result.expected.cell(buffer, cell)->text(),
        counted(differences.rounded, "value"), buffer.name, differences.rounded == 1 ? "differs" : "differ");
    Finding finding = aboutBuffer(recording, index, FindingKind::Rounding, differences.rounded, message, kRoundingHint);
    finding.address = baseOf(buffer.space, index) + buffer.offsetOfCell(cell);
    recording.findings.push_back(std::move(finding));
  }

  result.writes = {{lastWriterOf(recording, index), 0, 0, buffer.bytes}};
  const LaunchRecord& record = recording.launches[result.launch()];
  WriteLayout layout = layoutOf(record, index);
  // The cells must stay those of the buffer as the kernels declare it.
  layout.storedType = Scalar::U8;
  result.array = arrangedAs(buffer, layout);
  result.wrongCells = differences.wrong;
  completeResult(result, layout);
  if (!result.wrongCells.empty()) recording.findings.push_back(findingOf(result, record, recording.findings));
  recording.results.push_back(std::move(result));
}

void checkTotal(Recording& recording, RoundingJudge& judge) {
  const KernelRun& run = recording.kernels();
  const Total& total = *run.total;
  if (!total.value || areEqual(*total.value, total.expected)) return;

  // Parts may cancel each other, so the largest part is the scale against which an error counts as small.
  const Array& buffer = run.buffers[total.buffer];
  double largestPart = 0;
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    largestPart = std::max(largestPart, std::abs(run.memory.back()[total.buffer].cell(buffer, cell)->number()));
  }

  const std::string message = fmt::format("The {} of {} is {}, and {} gives {}.", total.combine, buffer.name,
                                          total.value->text(), run.serialName, total.expected.text());
  if (judge.explains(size32(run.buffers), 0, *total.value, total.expected, largestPart)) {
    recording.findings.push_back(
        aboutBuffer(recording, total.buffer, FindingKind::Rounding, 1, message, kRoundingHint));
    return;
  }
  const std::string hint = wrongResultHint(
      recording.findings, "Step through the launch, and look for elements that are missed or counted twice.");
  recording.findings.push_back(aboutBuffer(recording, total.buffer, FindingKind::WrongResult, 1, message, hint));
}

}  // namespace

std::optional<Value> combineElements(const Array& buffer, const Contents& contents, std::string_view how, Scalar type) {
  const bool sums = how == "sum";
  const bool takesLargest = how == "max";

  std::optional<Value> result;
  long double exactSum = 0;  // The kernel is not to blame for what adding up its parts would lose.
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    const auto part = contents.cell(buffer, cell);
    if (!part) return std::nullopt;
    const Value next = isFloat(type) || isFloat(part->type) ? Value::of(type, part->number())
                                                            : Value{type, static_cast<uint64_t>(part->integer())};
    exactSum += part->number();

    if (!result) {
      result = next;
    } else if (sums) {
      result = isFloat(type) ? Value::of(type, static_cast<double>(exactSum))
                             : Value{type, lowBytes(result->bits + next.bits, sizeOf(type))};
    } else {
      const bool isMoreExtreme = takesLargest ? next.number() > result->number() : next.number() < result->number();
      if (isMoreExtreme || std::isnan(next.number())) result = next;
    }
  }
  return result;
}

void checkOutputsWritten(Recording& recording) {
  if (!ranToTheEnd(recording) || recording.has(FindingKind::InvalidPointer)) return;
  for (uint32_t index = 0; index < recording.kernels().buffers.size(); ++index) {
    if (recording.kernels().roles[index].output) checkWritten(recording, index);
  }
}

void checkAgainstSerial(Recording& recording, RoundingJudge& judge) {
  if (!ranToTheEnd(recording)) return;
  for (uint32_t index = 0; index < recording.kernels().buffers.size(); ++index) {
    const bool isChecked = std::ranges::count(recording.results, index, &CheckedResult::buffer) != 0;
    if (!recording.kernels().roles[index].expected || isChecked) continue;
    checkExpected(recording, {.reference = recording.kernels().serialName, .buffer = index},
                  [&](uint64_t cell, Value ours, Value theirs, double scale) {
                    return judge.explains(index, cell, ours, theirs, scale);
                  });
  }
  if (recording.kernels().total) checkTotal(recording, judge);
}

void checkAgainstGiven(Recording& recording, uint32_t buffer, const GivenValues& given, RoundingJudge* judge) {
  KernelRun& run = recording.kernels();
  run.roles[buffer] = {.output = true, .expected = given.contents};
  if (!ranToTheEnd(recording)) return;

  Precision precision = Precision::Exact;
  for (const LaunchRecord& record : recording.launches) {
    precision = std::max(precision, precisionOf(record.launch.program));
  }
  const Tolerance tolerance = given.toleranceFor(precision, judge != nullptr ? Evidence::None : Evidence::MostCells);
  const IsRounding isSmall = roundingSeenIn(run.buffers[buffer], run.memory.back()[buffer], given.contents, tolerance);

  checkExpected(recording, {.source = CheckedResult::Source::File, .reference = given.file, .buffer = buffer},
                [&](uint64_t cell, Value ours, Value theirs, double scale) {
                  if (isSmall(cell, ours, theirs, scale)) return true;
                  return judge != nullptr && !given.closeness &&
                         judge->explains(buffer, cell, ours, theirs, scale, RoundingJudge::Excuse::OwnCell);
                });
}

std::string optimisedValueText(const Array& buffer, uint64_t cell, Value optimised, Value recorded) {
  return fmt::format("The optimised kernel gives {} for {}, where the recording has {}.", optimised.text(),
                     cellName(buffer, static_cast<int64_t>(cell)), recorded.text());
}

std::optional<Finding> comparePlainRun(const Recording& recording, uint32_t launch, const MemoryImage& plain) {
  std::optional<Finding> note;
  for (uint32_t index = 0; index < recording.kernels().buffers.size(); ++index) {
    const Array& buffer = recording.kernels().buffers[index];
    const Contents& recorded = recording.kernels().memory[launch + 1][index];
    const Contents optimised{plain[index].bytes, recorded.defined};
    const Differences differences = compareContents(
        buffer, optimised, recorded,
        [](uint64_t, Value ours, Value theirs, double scale) { return agreeRoughly(ours, theirs, scale); });

    // There is only one note. A real difference replaces an earlier note, and one in rounding does not.
    const uint64_t count = differences.reportedCount();
    const uint64_t cell = differences.firstReported();
    if (count == 0 || (note && differences.onlyRounded())) continue;

    const std::string message =
        optimisedValueText(buffer, cell, *optimised.cell(buffer, cell), *recorded.cell(buffer, cell));
    if (differences.onlyRounded()) {
      note = aboutBuffer(recording, index, FindingKind::Rounding, count, message, kFusingHint);
    } else {
      note = aboutBuffer(
          recording, index, FindingKind::OptimisedDiffers, count, message,
          "The result depends on the order in which threads run: look for a race, or for atomics whose order matters.");
    }
    note->launch = launch;
  }
  return note;
}

}  // namespace warpwalk::analysis

#include "analysis/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/checks/coverage.hpp"
#include "base/text.hpp"
#include "trace/memory.hpp"

namespace warpwalk::analysis {
namespace {

/// The cells of one buffer that differ, ascending.
struct Differences {
  std::vector<uint64_t> rounded;
  std::vector<uint64_t> wrong;
};

/// Whether rounding explains a cell's difference. It is given the actual and the expected value, and the typical size
/// of the buffer's values.
using IsRounding = std::function<bool(uint64_t, Value, Value, double)>;

/// Over the cells that both sides have written.
Differences compareContents(const Array& buffer, const Contents& actual, const Contents& expected,
                            const IsRounding& isRounding) {
  Differences differences;
  if (actual.bytes == expected.bytes) return differences;

  double sum = 0;
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    const auto value = expected.cell(buffer, cell);
    if (value && isFloat(value->type) && std::isfinite(value->number())) sum += std::abs(value->number());
  }

  const double scale = sum / static_cast<double>(buffer.cellCount());
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    const auto ours = actual.cell(buffer, cell);
    const auto theirs = expected.cell(buffer, cell);
    if (!ours || !theirs || areEqual(*ours, *theirs)) continue;
    (isRounding(cell, *ours, *theirs, scale) ? differences.rounded : differences.wrong).push_back(cell);
  }
  return differences;
}

/// What is missing after a refused or stopped launch has been reported with its cause.
bool ranToTheEnd(const Recording& recording) {
  const auto ranWhole = [](const LaunchRecord& record) { return !record.refused && record.end == RunEnd::Finished; };
  return std::ranges::all_of(recording.launches, ranWhole) && !recording.has(FindingKind::Assertion);
}

/// A finding about a buffer points at the last launch that takes it.
Finding aboutBuffer(const Recording& recording, uint32_t buffer, FindingKind kind, uint64_t count, std::string message,
                    std::string hint) {
  uint32_t index = size32(recording.launches) - 1;
  while (index > 0 && !recording.launches[index].launch.takes(recording.kernels().buffers[buffer], buffer)) --index;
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
    "order than the serial version gets a slightly different sum. That is no mistake.";

std::string wrongHint(const Recording& recording, const char* whereToLook) {
  const bool caused = std::ranges::any_of(recording.findings, &Finding::mayCauseWrongResults);
  return caused ? "This may well follow from the mistake above, so mend that first." : whereToLook;
}

void checkWritten(Recording& recording, uint32_t index) {
  const Array& buffer = recording.kernels().buffers[index];
  const std::optional<Contents>& expected = recording.kernels().roles[index].expected;
  // A skipped store has its own finding.
  if (std::ranges::any_of(recording.findings,
                          [&](const Finding& f) { return f.concerns(buffer.name) && f.skipsAccesses(); })) {
    return;
  }
  Gaps gaps;
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    const bool wanted = !expected || expected->cell(buffer, cell);
    if (wanted && !recording.kernels().memory.back()[index].cell(buffer, cell)) gaps.add(buffer, cell);
  }
  if (gaps.count == 0) return;
  Finding& finding = recording.findings.emplace_back(
      aboutBuffer(recording, index, FindingKind::UnwrittenOutput, gaps.count,
                  fmt::format("No thread wrote {} of the {} of {}. {}.", grouped(gaps.count),
                              counted(buffer.length(), "element"), buffer.name, gaps.text(buffer)),
                  ""));
  finding.address = baseOf(buffer.space, index) + buffer.offsetOfCell(gaps.firstCell);
  finding.hint = LaunchReach(recording.launches[finding.launch].launch).cureFor(buffer.length());
}

void checkExpected(Recording& recording, uint32_t index, RoundingJudge& judge) {
  const Array& buffer = recording.kernels().buffers[index];
  const Contents& actual = recording.kernels().memory.back()[index];
  const Contents& expected = *recording.kernels().roles[index].expected;
  const auto [rounded, wrong] =
      compareContents(buffer, actual, expected, [&](uint64_t cell, Value ours, Value theirs, double scale) {
        return judge.explains(index, cell, ours, theirs, scale);
      });
  recording.kernels().roles[index].wrongCells = wrong;
  const std::vector<uint64_t>& cells = wrong.empty() ? rounded : wrong;
  if (cells.empty()) return;

  recording.findings.push_back(aboutBuffer(
      recording, index, wrong.empty() ? FindingKind::Rounding : FindingKind::WrongResult, cells.size(),
      fmt::format("{} is {}, and {} gives {}. In all, {} of {} differ{}{}.", cellName(buffer, cells[0]),
                  actual.cell(buffer, cells[0])->text(), recording.kernels().serialName,
                  expected.cell(buffer, cells[0])->text(), counted(cells.size(), "value"), buffer.name,
                  cells.size() == 1 ? "s" : "", wrong.empty() ? " by no more than rounding explains" : ""),
      wrong.empty() ? kRoundingHint
                    : wrongHint(recording, "Step to where the value is written, and look at what that thread read.")));
  recording.findings.back().address = baseOf(buffer.space, index) + buffer.offsetOfCell(cells[0]);
}

void checkTotal(Recording& recording, RoundingJudge& judge) {
  const Total& total = *recording.kernels().total;
  if (!total.value || areEqual(*total.value, total.expected)) return;
  const Array& buffer = recording.kernels().buffers[total.buffer];
  double largestPart = 0;
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    largestPart =
        std::max(largestPart, std::abs(recording.kernels().memory.back()[total.buffer].cell(buffer, cell)->number()));
  }
  const bool wrong = !judge.explains(size32(recording.kernels().buffers), 0, *total.value, total.expected, largestPart);
  recording.findings.push_back(aboutBuffer(
      recording, total.buffer, wrong ? FindingKind::WrongResult : FindingKind::Rounding, 1,
      fmt::format("The {} of {} is {}, and {} gives {}.", total.combine, buffer.name, total.value->text(),
                  recording.kernels().serialName, total.expected.text()),
      wrong ? wrongHint(recording, "Step through the launch, and look for elements that are missed or counted twice.")
            : kRoundingHint));
}

}  // namespace

std::optional<Value> combineElements(const Array& buffer, const Contents& contents, std::string_view how, Scalar type) {
  std::optional<Value> result;
  // The kernel is not to blame for what adding up its parts would lose.
  long double exactSum = 0;
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    const auto part = contents.cell(buffer, cell);
    if (!part) return std::nullopt;
    const Value next = isFloat(type) || isFloat(part->type) ? Value::of(type, part->number())
                                                            : Value{type, static_cast<uint64_t>(part->integer())};
    exactSum += part->number();
    if (result && how == "sum") {
      result = isFloat(type) ? Value::of(type, static_cast<double>(exactSum))
                             : Value{type, lowBytes(result->bits + next.bits, sizeOf(type))};
    } else if (!result || std::isnan(next.number()) ||
               (how == "max" ? next.number() > result->number() : next.number() < result->number())) {
      result = next;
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
    if (recording.kernels().roles[index].expected) checkExpected(recording, index, judge);
  }
  if (recording.kernels().total) checkTotal(recording, judge);
}

std::optional<Finding> comparePlainRun(const Recording& recording, uint32_t launch, const MemoryImage& plain) {
  std::optional<Finding> note;
  for (uint32_t index = 0; index < recording.kernels().buffers.size(); ++index) {
    const Array& buffer = recording.kernels().buffers[index];
    const Contents& recorded = recording.kernels().memory[launch + 1][index];
    const Contents optimised{plain[index].bytes, recorded.defined};
    const auto [rounded, wrong] = compareContents(
        buffer, optimised, recorded,
        [](uint64_t, Value ours, Value theirs, double scale) { return agreeRoughly(ours, theirs, scale); });
    const std::vector<uint64_t>& cells = wrong.empty() ? rounded : wrong;
    if (cells.empty() || (note && wrong.empty())) continue;
    note = aboutBuffer(
        recording, index, !wrong.empty() ? FindingKind::OptimisedDiffers : FindingKind::Rounding, cells.size(),
        fmt::format("The optimised kernel gives {} for {}, where the recording has {}.",
                    optimised.cell(buffer, cells[0])->text(), cellName(buffer, cells[0]),
                    recorded.cell(buffer, cells[0])->text()),
        !wrong.empty()
            ? "The result depends on the order in which threads run: look for a race, or for atomics whose order "
              "matters."
            : "The optimiser fuses multiplications and additions, which changes the last digits. That is no mistake.");
    note->launch = launch;
  }
  return note;
}

}  // namespace warpwalk::analysis

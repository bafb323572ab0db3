#include "analysis/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/coverage.hpp"
#include "trace/memory.hpp"
#include "trace/text.hpp"

namespace warpwalk::analysis {
namespace {

/// The cells of one buffer that are one way or another.
struct Cells {
  uint64_t count = 0;
  uint64_t first = 0;

  void add(uint64_t cell) {
    if (count++ == 0) first = cell;
  }
};

struct Differences {
  Cells rounded;
  Cells wrong;
};

/// How far rounding alone can move the serial version's results. A long sum can lose far more than its last digits.
class RoundingSlack {
 public:
  explicit RoundingSlack(const SerialRerun& rerun) : rerun_(rerun) {}

  bool explains(Value actual, Value expected, size_t buffer, uint64_t offset) {
    if (!isFloat(expected.type) || !std::isfinite(actual.number())) return false;
    if (extremes_.empty()) extremes_ = {rerun_("rm"), rerun_("rp")};
    return std::ranges::any_of(extremes_, [&](const MemoryImage& memory) {
      const Value extreme{expected.type, loadBits(&memory[buffer].bytes[offset], sizeOf(expected.type))};
      return std::isfinite(extreme.number()) &&
             std::abs(actual.number() - expected.number()) <= std::abs(extreme.number() - expected.number());
    });
  }

 private:
  const SerialRerun& rerun_;
  std::vector<MemoryImage> extremes_;
};

/// Over the cells that both sides have written. `excused(cell)` is asked about those that differ by much.
Differences compareContents(const Array& buffer, const Contents& actual, const Contents& expected,
                            const std::function<bool(uint64_t)>& excused) {
  Differences differences;
  if (actual.bytes == expected.bytes) return differences;
  double sum = 0;
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    const auto value = expected.cell(buffer, cell);
    if (value && isFloat(value->type) && std::isfinite(value->number())) sum += std::abs(value->number());
  }
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    const auto ours = actual.cell(buffer, cell);
    const auto theirs = expected.cell(buffer, cell);
    if (!ours || !theirs) continue;
    const Agreement agreement = compareValues(*ours, *theirs, sum / static_cast<double>(buffer.cellCount()));
    if (agreement != Agreement::Equal) {
      (agreement == Agreement::Rounding || excused(cell) ? differences.rounded : differences.wrong).add(cell);
    }
  }
  return differences;
}

/// A finding about a buffer points at the last launch that takes it.
Finding aboutBuffer(const Recording& recording, uint32_t buffer, FindingKind kind, uint64_t count, std::string message,
                    std::string hint) {
  uint32_t index = size32(recording.launches) - 1;
  while (index > 0 && !recording.launches[index].launch.takes(recording.buffers[buffer], buffer)) --index;
  const Program& program = recording.launches[index].launch.program;
  return {.kind = kind,
          .message = std::move(message),
          .hint = std::move(hint),
          .file = program.files[program.line.file],
          .lines = {program.line.line},
          .launch = index,
          .count = count,
          .array = recording.buffers[buffer].name};
}

constexpr const char* kRoundingHint =
    "Each floating-point addition rounds, so (a + b) + c need not equal a + (b + c). A kernel that adds in another "
    "order than the serial version gets a slightly different sum. That is no mistake.";

std::string wrongHint(const Recording& recording, const char* whereToLook) {
  const bool caused = std::ranges::any_of(recording.findings,
                                          [](const Finding& each) { return each.kind < FindingKind::UnwrittenOutput; });
  return caused ? "This may well follow from the mistake above, so mend that first." : whereToLook;
}

void checkWritten(Recording& recording, uint32_t index) {
  const Array& buffer = recording.buffers[index];
  const std::optional<Contents>& expected = recording.roles[index].expected;
  // A skipped store has its own finding.
  if (std::ranges::any_of(recording.findings, [&](const Finding& f) {
        return f.concerns(buffer.name) && f.kind <= FindingKind::OutOfBounds;
      })) {
    return;
  }
  Gaps gaps;
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    const bool wanted = !expected || expected->cell(buffer, cell);
    if (wanted && !recording.memory.back()[index].cell(buffer, cell)) gaps.add(buffer, cell);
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

void checkExpected(Recording& recording, uint32_t index, RoundingSlack& slack) {
  const Array& buffer = recording.buffers[index];
  const Contents& actual = recording.memory.back()[index];
  const Contents& expected = *recording.roles[index].expected;
  const auto [rounded, wrong] = compareContents(buffer, actual, expected, [&](uint64_t cell) {
    return slack.explains(*actual.cell(buffer, cell), *expected.cell(buffer, cell), index, buffer.offsetOfCell(cell));
  });
  const Cells& cells = wrong.count > 0 ? wrong : rounded;
  if (cells.count == 0) return;
  recording.findings.push_back(aboutBuffer(
      recording, index, wrong.count > 0 ? FindingKind::WrongResult : FindingKind::Rounding, cells.count,
      fmt::format("{} is {}, and {} gives {}. In all, {} of {} differ{}{}.", cellName(buffer, cells.first),
                  actual.cell(buffer, cells.first)->text(), recording.serialName,
                  expected.cell(buffer, cells.first)->text(), counted(cells.count, "value"), buffer.name,
                  cells.count == 1 ? "s" : "", wrong.count > 0 ? "" : " by no more than rounding explains"),
      wrong.count > 0 ? wrongHint(recording, "Step to where the value is written, and look at what that thread read.")
                      : kRoundingHint));
  recording.findings.back().address = baseOf(buffer.space, index) + buffer.offsetOfCell(cells.first);
}

void checkTotal(Recording& recording, RoundingSlack& slack) {
  const Total& total = *recording.total;
  if (!total.value) return;
  const Array& buffer = recording.buffers[total.buffer];
  double largestPart = 0;
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    largestPart = std::max(largestPart, std::abs(recording.memory.back()[total.buffer].cell(buffer, cell)->number()));
  }
  const Agreement agreement = compareValues(*total.value, total.expected, largestPart);
  if (agreement == Agreement::Equal) return;
  const bool wrong =
      agreement == Agreement::Different && !slack.explains(*total.value, total.expected, recording.buffers.size(), 0);
  recording.findings.push_back(aboutBuffer(
      recording, total.buffer, wrong ? FindingKind::WrongResult : FindingKind::Rounding, 1,
      fmt::format("The {} of {} is {}, and {} gives {}.", total.combine, buffer.name, total.value->text(),
                  recording.serialName, total.expected.text()),
      wrong ? wrongHint(recording, "Step through the launch, and look for elements that are missed or counted twice.")
            : kRoundingHint));
}

}  // namespace

std::optional<Value> combineElements(const Array& buffer, const Contents& contents, std::string_view how, Scalar type) {
  std::optional<Value> result;
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    const auto part = contents.cell(buffer, cell);
    if (!part) return std::nullopt;
    const Value next = isFloat(type) || isFloat(part->type) ? Value::of(type, part->number())
                                                            : Value{type, static_cast<uint64_t>(part->integer())};
    if (result && how == "sum") {
      result = isFloat(type) ? Value::of(type, result->number() + next.number())
                             : Value{type, lowBytes(result->bits + next.bits, sizeOf(type))};
    } else if (!result || std::isnan(next.number()) ||
               (how == "max" ? next.number() > result->number() : next.number() < result->number())) {
      result = next;
    }
  }
  return result;
}

void checkResults(Recording& recording, const SerialRerun& rerun) {
  // What is missing after a refused or stopped launch has been reported with its cause.
  const auto ranWhole = [](const LaunchRecord& record) { return !record.refused && record.end == RunEnd::Finished; };
  if (!std::ranges::all_of(recording.launches, ranWhole) || recording.has(FindingKind::Assertion)) return;
  for (uint32_t index = 0; index < recording.buffers.size() && !recording.has(FindingKind::InvalidPointer); ++index) {
    if (recording.roles[index].output) checkWritten(recording, index);
  }
  RoundingSlack slack(rerun);
  for (uint32_t index = 0; index < recording.buffers.size(); ++index) {
    if (recording.roles[index].expected) checkExpected(recording, index, slack);
  }
  if (recording.total) checkTotal(recording, slack);
}

std::optional<Finding> comparePlainRun(const Recording& recording, uint32_t launch, const MemoryImage& plain) {
  std::optional<Finding> note;
  for (uint32_t index = 0; index < recording.buffers.size(); ++index) {
    const Array& buffer = recording.buffers[index];
    const Contents& recorded = recording.memory[launch + 1][index];
    const Contents optimised{plain[index].bytes, recorded.defined};
    const auto [rounded, wrong] = compareContents(buffer, optimised, recorded, [](uint64_t) { return false; });
    const Cells& cells = wrong.count > 0 ? wrong : rounded;
    if (cells.count == 0 || (note && wrong.count == 0)) continue;
    note = aboutBuffer(
        recording, index, wrong.count > 0 ? FindingKind::OptimisedDiffers : FindingKind::Rounding, cells.count,
        fmt::format("The optimised kernel gives {} for {}, where the recording has {}.",
                    optimised.cell(buffer, cells.first)->text(), cellName(buffer, cells.first),
                    recorded.cell(buffer, cells.first)->text()),
        wrong.count > 0
            ? "The result depends on the order in which threads run: look for a race, or for atomics whose order "
              "matters."
            : "The optimiser fuses multiplications and additions, which changes the last digits. That is no mistake.");
    note->launch = launch;
  }
  return note;
}

}  // namespace warpwalk::analysis

#include "runtime/results/reference_choice.hpp"

#include <fmt/format.h>

#include "analysis/expected/wrong_result.hpp"
#include "base/text.hpp"
#include "runtime/results/host_arrays.hpp"
#include "runtime/results/own_verdict.hpp"

namespace warpwalk::runtime {
namespace {

using PatternKind = analysis::WrongPattern::Kind;

/// Unrelated arrays do not agree on a stretch with this many changes of value.
constexpr uint64_t kLeastTellingRun = 24;
/// A reference may leave out a border that is up to this deep.
constexpr uint64_t kDeepestBorder = 16;

/// Returns a result in the shape of its whole buffer, with nothing compared yet.
CheckedResult unjudged(FetchedResult& fetched, const Contents& expected) {
  return {.buffer = fetched.buffer,
          .array = fetched.array,
          .writes = fetched.writes,
          .actual = fetched.rows.spread(fetched.values, fetched.array.bytes),
          .expected = fetched.rows.spread(expected, fetched.array.bytes)};
}

std::vector<uint64_t> wrongCellsOf(const CheckedResult& result, analysis::Tolerance tolerance) {
  const auto isRounding = analysis::roundingSeenIn(result.array, result.actual, result.expected, tolerance);
  return analysis::compareContents(result.array, result.actual, result.expected, isRounding).wrong;
}

bool expectsOneValueIn(const CheckedResult& result, const std::vector<uint64_t>& cells) {
  const auto bitsAt = [&](uint64_t cell) { return result.expected.cell(result.array, cell).value_or(Value{}).bits; };
  return std::ranges::all_of(cells, [&](uint64_t cell) { return bitsAt(cell) == bitsAt(cells[0]); });
}

/// Returns the cells of the elements that are `depth` from the array's edge. A flat array's edges are its two ends.
std::vector<uint64_t> ringOf(const CheckedResult& result, uint64_t depth) {
  const uint64_t columns = result.columns();
  const uint64_t rows = result.array.length() / columns;
  const uint64_t fields = result.array.element.fields.size();
  if (2 * depth + 2 >= columns || (result.hasRows() && 2 * depth + 2 >= rows)) return {};

  std::vector<uint64_t> cells;
  const uint64_t top = result.hasRows() ? depth : 0;
  for (uint64_t row = top; row < rows - top; ++row) {
    const bool isWholeRow = result.hasRows() && (row == top || row == rows - 1 - top);
    for (uint64_t column = depth; column < columns - depth; column += isWholeRow ? 1 : columns - 1 - 2 * depth) {
      for (uint64_t field = 0; field < fields; ++field) cells.push_back((row * columns + column) * fields + field);
    }
  }
  return cells;
}

/// Returns the cells of a border that the reference seems to leave out: it has one value all round, and the result
/// mostly has others.
std::vector<uint64_t> leftOutBorderOf(const CheckedResult& result) {
  std::vector<uint64_t> border;
  for (uint64_t depth = 0; depth < kDeepestBorder; ++depth) {
    std::vector<uint64_t> wider = ringOf(result, depth);
    const auto wrong =
        static_cast<size_t>(std::ranges::count_if(wider, [&](uint64_t cell) { return result.isWrong(cell); }));
    if (2 * wrong <= wider.size()) break;
    wider.insert(wider.end(), border.begin(), border.end());
    if (!expectsOneValueIn(result, wider)) break;
    border = std::move(wider);
  }
  return border;
}

void leaveOut(const std::vector<uint64_t>& cells, CheckedResult& result) {
  for (const uint64_t cell : cells) {
    result.expected.defined.set(result.array.offsetOfCell(cell), result.array.fieldOf(cell).bytes(), false);
  }
  std::erase_if(result.wrongCells, [&](uint64_t cell) { return !result.expected.cell(result.array, cell); });
}

void addResult(CheckedResult result, Recording& recording) {
  if (!result.wrongCells.empty()) {
    recording.findings.push_back(analysis::findingOf(result, recording.launches[result.launch()], recording.findings));
  }
  recording.results.push_back(std::move(result));
}

/// Weighs the lookalikes of a program's results against what the program itself says.
class ReferenceChoice {
 public:
  ReferenceChoice(std::list<FetchedResult>& results, Recording& recording)
      : results_(results), recording_(recording), verdict_(ownVerdictOf(recording.program())) {}

  void report();

 private:
  /// Whether the lookalike is more likely the reference of another result.
  [[nodiscard]] bool belongsElsewhere(const FetchedResult& result, const Lookalike& lookalike) const;
  /// Whether enough speaks for comparing the result with a lookalike that differs from it.
  [[nodiscard]] bool isCredible(const FetchedResult& result, const Lookalike& lookalike) const;
  /// Returns the comparison, unless what differs may well be meant to.
  std::optional<CheckedResult> compare(FetchedResult& result, const Lookalike& lookalike);
  void reportAgreement(const FetchedResult& result, const Lookalike& reference);
  void noteRounding(const FetchedResult& result, const Lookalike& reference, uint64_t count);

  std::list<FetchedResult>& results_;
  Recording& recording_;
  OwnVerdict verdict_;
  std::optional<Finding> roundingNote_;
};

bool ReferenceChoice::belongsElsewhere(const FetchedResult& result, const Lookalike& lookalike) const {
  bool isLater = false;
  for (const FetchedResult& other : results_) {
    const auto same = std::ranges::find(other.lookalikes, lookalike.address, &Lookalike::address);
    if (&other == &result) isLater = true;
    if (&other == &result || same == other.lookalikes.end() || same->wrong > lookalike.wrong) continue;

    // Several kernels may be checked against one reference. But a stage on the way to a result is not checked, and a
    // weak likeness gives way to any other.
    const bool isStage = isLater && (result.readLater || (result.rewritten && verdict_ != OwnVerdict::Failed));
    const bool isWeak = !lookalike.mostlyAgrees() && lookalike.longestRun < kLeastTellingRun;
    const bool mayBeSibling = other.buffer != result.buffer && same->wrong == 0 && verdict_ != OwnVerdict::Failed;
    if (isStage || isWeak || mayBeSibling || (verdict_ == OwnVerdict::Silent && same->wrong == 0)) return true;
  }
  return false;
}

bool ReferenceChoice::isCredible(const FetchedResult& result, const Lookalike& lookalike) const {
  if (verdict_ == OwnVerdict::Passed || lookalike.wrong == 0 || belongsElsewhere(result, lookalike)) return false;
  if (verdict_ != OwnVerdict::Failed) {
    return lookalike.mostlyAgrees() && lookalike.seemsIndependent() && !lookalike.nearInput;
  }

  // An array that agrees is most likely the reference, unless it may be a copy of the result.
  if (result.lookalikes[0].wrong == 0 && !lookalike.seemsIndependent()) return false;
  if (lookalike.mostlyAgrees() || lookalike.longestRun >= kLeastTellingRun) return true;

  // Nearly all may be wrong. Then only the name can tell, and only if no other mistake has cut the program short.
  const auto isNamed = [](const Lookalike& each) { return soundsLikeReference(each.name); };
  const bool hasOtherError = std::ranges::any_of(recording_.findings, [](const Finding& finding) {
    return finding.isError() && (finding.kind != FindingKind::Assertion || finding.launch != kNone);
  });
  return isNamed(lookalike) && std::ranges::count_if(result.lookalikes, isNamed) == 1 && !hasOtherError &&
         !result.readLater;
}

std::optional<CheckedResult> ReferenceChoice::compare(FetchedResult& result, const Lookalike& lookalike) {
  const bool failed = verdict_ == OwnVerdict::Failed;
  CheckedResult checked = unjudged(result, lookalike.values);
  checked.source = CheckedResult::Source::HostArray;
  checked.reference = lookalike.name;
  checked.wrongCells = wrongCellsOf(checked, {result.precision, !failed});

  // If nothing else differs, the border is what a program that fails complains of.
  const std::vector<uint64_t> border = leftOutBorderOf(checked);
  const auto wrongInBorder = std::ranges::count_if(border, [&](uint64_t cell) { return checked.isWrong(cell); });
  if (!failed || wrongInBorder < std::ssize(checked.wrongCells)) leaveOut(border, checked);
  if (checked.wrongCells.empty()) return std::nullopt;

  const PatternKind pattern =
      analysis::completeResult(checked, analysis::layoutOf(recording_.launches[checked.launch()], checked.buffer));
  if (failed) {
    // Integers that are scattered and off by one come from floats that were rounded on the way.
    const bool holdsIntegers = !isFloat(checked.array.element.fields[0].type);
    if (pattern != PatternKind::None || !holdsIntegers || !wrongCellsOf(checked, {result.precision, true}).empty()) {
      return checked;
    }
    noteRounding(result, lookalike, checked.wrongCells.size());
    return std::nullopt;
  }

  // A right program may leave cells of its reference out, or overwrite some in a copy. And if it says nothing, cells
  // that differ here and there may have an order or a rounding of their own.
  if (expectsOneValueIn(checked, checked.wrongCells) || pattern == PatternKind::Border) return std::nullopt;
  const bool isNamed = soundsLikeReference(lookalike.name);
  const bool isTelling = pattern == PatternKind::Repeating || (pattern == PatternKind::Region && isNamed);
  if (verdict_ == OwnVerdict::Silent && !(isTelling && isNamed)) return std::nullopt;
  if (!isTelling && !isNamed) return std::nullopt;
  return checked;
}

void ReferenceChoice::noteRounding(const FetchedResult& result, const Lookalike& reference, uint64_t count) {
  const Program& program = recording_.launches[result.writes.back().launch].launch.program;
  roundingNote_ = {
      .kind = FindingKind::Rounding,
      .text = fmt::format(
          "{} of {} {} from {}, which looks like the program's reference, by no more than rounding explains.",
          counted(count, "value"), result.array.name, count == 1 ? "differs" : "differ",
          reference.name.empty() ? "a host array" : reference.name),
      .hint = "The host and the device round differently. If the program's own check fails, let it allow for that.",
      .file = program.files[program.line.file],
      .lines = {program.line.line},
      .launch = result.writes.back().launch,
      .count = count,
      .array = result.array.name};
}

void ReferenceChoice::reportAgreement(const FetchedResult& result, const Lookalike& reference) {
  if (verdict_ == OwnVerdict::Failed && reference.rounded != 0) noteRounding(result, reference, reference.rounded);
  recording_.results.push_back({.source = CheckedResult::Source::HostArray,
                                .reference = reference.name,
                                .buffer = result.buffer,
                                .array = result.array,
                                .writes = result.writes,
                                .comparedCells = result.packedArray().cellCount()});
}

void ReferenceChoice::report() {
  for (FetchedResult& result : results_) {
    const auto isSame = [&](const CheckedResult& known) {
      return known.buffer == result.buffer && known.launch() == result.writes.back().launch;
    };
    if (std::ranges::any_of(recording_.results, isSame)) continue;

    const auto agrees = [](const Lookalike& each) { return each.wrong == 0 && each.seemsIndependent(); };
    if (const auto reference = std::ranges::find_if(result.lookalikes, agrees); reference != result.lookalikes.end()) {
      reportAgreement(result, *reference);
      continue;
    }
    if (result.settled) continue;

    // One that may be a changed copy of the result comes after the others, even if it is closer.
    std::vector<const Lookalike*> credible;
    for (const Lookalike& lookalike : result.lookalikes) {
      if (isCredible(result, lookalike)) credible.push_back(&lookalike);
    }
    std::ranges::stable_partition(credible, &Lookalike::seemsIndependent);
    if (credible.empty()) continue;
    if (std::optional<CheckedResult> checked = compare(result, *credible[0])) {
      addResult(std::move(*checked), recording_);
    }
  }
  if (roundingNote_ && !recording_.hasWrongCells()) recording_.findings.push_back(std::move(*roundingNote_));
}

}  // namespace

void reportReferences(std::list<FetchedResult>& results, Recording& recording) {
  const auto hasLookalikes = [](const FetchedResult& result) { return !result.lookalikes.empty(); };
  if (std::ranges::any_of(results, hasLookalikes)) ReferenceChoice(results, recording).report();
}

void reportGivenValues(FetchedResult& result, const analysis::GivenValues& given, Recording& recording) {
  CheckedResult checked = unjudged(result, given.contents);
  checked.source = CheckedResult::Source::File;
  checked.reference = given.file;
  checked.wrongCells = wrongCellsOf(checked, given.toleranceFor(result.precision, analysis::Evidence::MostCells));
  analysis::completeResult(checked, analysis::layoutOf(recording.launches[checked.launch()], checked.buffer));
  addResult(std::move(checked), recording);
}

}  // namespace warpwalk::runtime

#include "analysis/expected/wrong_result.hpp"

#include <fmt/format.h>

#include "replay/wrong/neighbours.hpp"

namespace warpwalk::analysis {
namespace {

uint64_t comparedCellsOf(const CheckedResult& result) {
  const auto isWhole = [](const Contents& contents) { return contents.defined.hasAll(); };
  if (isWhole(result.actual) && isWhole(result.expected)) return result.array.cellCount();

  uint64_t count = 0;
  for (uint64_t cell = 0; cell < result.array.cellCount(); ++cell) {
    if (result.actual.cell(result.array, cell) && result.expected.cell(result.array, cell)) ++count;
  }
  return count;
}

}  // namespace

WriteLayout layoutOf(const LaunchRecord& record, uint32_t buffer) {
  const auto found = std::ranges::find(record.layouts, buffer, &WriteLayout::buffer);
  return found != record.layouts.end() ? *found : WriteLayout{buffer};
}

Array arrangedAs(Array buffer, const WriteLayout& layout) {
  if (buffer.element.size == 1 && isFloat(layout.storedType) && buffer.bytes % sizeOf(layout.storedType) == 0) {
    buffer.element = ElementType::of(layout.storedType);
    buffer.shape = {buffer.length()};
  }
  if (buffer.shape.size() == 1 && layout.rowBytes != 0 && layout.rowBytes % buffer.element.size == 0) {
    buffer.shape = {buffer.bytes / layout.rowBytes, layout.rowBytes / buffer.element.size};
  }
  return buffer;
}

WrongPattern::Kind completeResult(CheckedResult& result, const WriteLayout& layout) {
  result.comparedCells = comparedCellsOf(result);
  if (result.wrongCells.empty()) {
    result.actual = {};
    result.expected = {};
    return WrongPattern::Kind::None;
  }

  WrongPattern pattern = patternOf(result.array, result.wrongCells, layout);
  result.pattern = std::move(pattern.sentence);
  result.tileColumns = tileOf(result.array, layout.usual).columns;
  return pattern.kind;
}

Finding findingOf(const CheckedResult& result, const LaunchRecord& record, const std::vector<Finding>& earlier) {
  const Array& array = result.array;
  const uint64_t cell = replay::tellingWrongCell(result);
  const std::string name = cellName(array, static_cast<int64_t>(cell));
  const char* verb = result.source == CheckedResult::Source::SerialVersion ? "gives" : "has";
  const std::string example = fmt::format("{} is {}, and {} {} {}.", name, result.actual.cell(array, cell)->text(),
                                          result.reference.empty() ? "the reference" : result.reference, verb,
                                          result.expected.cell(array, cell)->text());

  const std::string options = record.hosted ? fmt::format("--launch {} ", result.launch()) : "";
  const std::string hint = fmt::format(
      "See how a wrong element was made, beside a right one: click this finding in the window, or run `warpwalk "
      "explain` with {}--element '{}'.",
      options, name);

  const Program& program = record.launch.program;
  Finding finding{
      .kind = FindingKind::WrongResult,
      .text = fmt::format("{} {}{}{}", result.summary(), result.pattern, result.pattern.empty() ? "" : " ", example),
      .hint = wrongResultHint(earlier, hint),
      .file = program.files[program.line.file],
      .lines = {program.line.line},
      .launch = result.launch(),
      .count = result.wrongCells.size(),
      .address = baseOf(array.space, result.buffer) + array.offsetOfCell(cell),
      .array = array.name};
  // A library's kernel has no line of the user's, so the launch stands in for it.
  if (program.line.line == 0 && record.hosted) {
    finding.file = record.hosted->place.file;
    finding.lines = {record.hosted->place.line};
  }
  // Nothing says for certain that a host array is meant to be equal to the result.
  if (result.source == CheckedResult::Source::HostArray) finding.ownSeverity = Severity::Warning;
  return finding;
}

std::string wrongResultHint(const std::vector<Finding>& findings, const std::string& whereToLook) {
  const auto hasCause = [&](Severity severity) {
    return std::ranges::any_of(
        findings, [&](const Finding& each) { return each.mayCauseWrongResults() && each.severity() == severity; });
  };
  if (hasCause(Severity::Error)) return "This may well follow from the mistake above, so fix that first.";
  return hasCause(Severity::Warning) ? "This may well follow from the finding below, so look at that first."
                                     : whereToLook;
}

}  // namespace warpwalk::analysis

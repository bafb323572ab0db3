#include "trace/recording.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"

namespace warpwalk {
namespace {

/// A struct that is passed by value may have hundreds of members.
constexpr size_t kMostShownArguments = 16;
/// A library's kernel has template arguments enough to fill a screen.
constexpr size_t kLongestKernelName = 80;

/// Formats a pointer into a buffer as "in", "in + 4" or "in + 3 bytes".
std::string pointerText(const Array& buffer, const std::string& name, int64_t offset) {
  if (offset == 0) return name;
  const bool whole = offset % buffer.element.size == 0;
  return fmt::format("{} {} {}{}", name, offset < 0 ? '-' : '+', std::abs(offset) / (whole ? buffer.element.size : 1),
                     whole ? "" : " bytes");
}

/// Formats an extent as a launch takes it: "4" or "dim3(4, 2)".
std::string extentCode(Dim3 extent) {
  std::vector<uint32_t> sides;
  for (uint32_t axis = 0; axis < extent.rank(); ++axis) sides.push_back(extent[axis]);
  return sides.size() == 1 ? fmt::to_string(extent.x) : fmt::format("dim3({})", fmt::join(sides, ", "));
}

/// Says "3 x 2 blocks, from (w + 3) / 4 and (h + 3) / 4", or nothing if no formula has any arithmetic.
std::string originText(std::vector<std::string> formulas, Dim3 extent, std::string_view noun) {
  while (formulas.size() > 1 && formulas.back() == "1") formulas.pop_back();
  const auto computes = [](const std::string& formula) { return formula.find_first_of("+-*/%(<>") != formula.npos; };
  if (std::ranges::none_of(formulas, computes)) return "";

  std::vector<uint32_t> sides;
  for (uint32_t axis = 0; axis < formulas.size(); ++axis) sides.push_back(extent[axis]);
  return fmt::format("{} {}{}, from {}", fmt::join(sides, " x "), noun, extent.volume() == 1 ? "" : "s",
                     listed(formulas));
}

std::string argumentText(Value value, const MemoryMap& map, const std::function<std::string(uint32_t)>& nameOf) {
  const uint64_t address = value.type == Scalar::Pointer ? map.resolve(value.bits) : 0;
  const Array* buffer = map.arrayAt(address);
  if (buffer == nullptr) return value.text();

  const bool isBuffer = buffer->space == Space::Global || buffer->space == Space::Constant;
  const bool renamed = nameOf && isBuffer && !buffer->hidden;
  const std::string name = renamed ? nameOf(static_cast<uint32_t>(arrayIndexOf(address))) : buffer->name;
  return pointerText(*buffer, name, offsetOf(address));
}

}  // namespace

const std::vector<Array>& Recording::buffersOf(uint32_t launch) const {
  return isProgram() ? launches[launch].hosted->buffers : kernels().buffers;
}

const Contents& Recording::before(uint32_t launch, uint64_t buffer) const {
  return isProgram() ? program().snapshots[launches[launch].hosted->before[buffer]] : kernels().memory[launch][buffer];
}

const Contents& Recording::after(uint32_t launch, uint64_t buffer) const {
  return isProgram() ? program().snapshots[launches[launch].hosted->after[buffer]]
                     : kernels().memory[launch + 1][buffer];
}

const BufferRole& Recording::roleOf(uint64_t buffer) const {
  static const BufferRole kUnknown;
  return isProgram() ? kUnknown : kernels().roles[buffer];
}

const CheckedResult* Recording::wrongResultOf(const Finding& finding) const {
  if (finding.kind != FindingKind::WrongResult || finding.launch == kNone) return nullptr;
  return wrongResultIn(finding.launch, arrayIndexOf(finding.address));
}

const CheckedResult* Recording::wrongResultIn(uint32_t launch, uint64_t buffer) const {
  const CheckedResult* found = nullptr;
  for (const CheckedResult& result : results) {
    if (result.buffer != buffer || result.wrongCells.empty()) continue;
    if (!isProgram() || result.launch() == launch) return &result;
    if (std::ranges::count(result.writes, launch, &ResultWrite::launch) != 0) found = &result;
  }
  return found;
}

bool Recording::hasWrongCells() const {
  return std::ranges::any_of(results, [](const CheckedResult& result) { return !result.wrongCells.empty(); });
}

uint32_t LaunchRecord::writerOf(uint64_t buffer, uint64_t offset) const {
  const auto found = std::ranges::find(writers, buffer, &BufferWriters::buffer);
  if (found == writers.end() || offset / found->unitBytes >= found->blocks.size()) return kNone;
  return found->blocks[offset / found->unitBytes];
}

const Cost* LaunchRecord::costOf(SourceLine line) const {
  const auto found = std::ranges::lower_bound(lineCosts, line, {}, &LineCost::line);
  return found != lineCosts.end() && found->line == line ? &found->cost : nullptr;
}

Cost Recording::cost() const {
  Cost all;
  for (const LaunchRecord& record : launches) all += record.cost;
  return all;
}

const Finding* Recording::firstError() const {
  const auto error = std::ranges::find_if(findings, &Finding::isError);
  return error != findings.end() ? &*error : nullptr;
}

const Finding* Recording::firstObstacle() const {
  if (const Finding* error = firstError()) return error;
  const auto limit = std::ranges::find(findings, FindingKind::LimitReached, &Finding::kind);
  return limit != findings.end() ? &*limit : nullptr;
}

bool Recording::hasErrors() const { return firstError() != nullptr; }

bool Recording::hasWarnings() const { return std::ranges::any_of(findings, &Finding::isWarning); }

bool Recording::has(FindingKind kind) const {
  return std::ranges::find(findings, kind, &Finding::kind) != findings.end();
}

bool Recording::isGuessed(std::string_view subject) const {
  return std::ranges::find(guesses, subject, &Guess::subject) != guesses.end();
}

const std::string* Recording::sourceOf(std::string_view file) const {
  const auto source = std::ranges::find(sources, file, &SourceFile::name);
  return source == sources.end() ? nullptr : &source->text;
}

void addFailedExit(Recording& recording) {
  const ProgramRun* run = std::get_if<ProgramRun>(&recording.run);
  if (run == nullptr || run->end != ProgramRun::End::Exited || run->exitCode == 0 || recording.hasErrors()) return;
  recording.findings.push_back(
      {.kind = FindingKind::ProgramFailed,
       .text = fmt::format("The program ended with exit code {}, which says that it failed.", run->exitCode),
       .hint = "Its output may say why. If its own check failed, step through a launch and follow a wrong value back.",
       .launch = kNone});
}

std::string launchText(const Recording& recording, uint32_t launch) {
  const LaunchRecord& record = recording.launches.at(launch);
  return record.hosted ? record.hosted->text
                       : launchText(record, MemoryMap(record.launch, recording.kernels().buffers));
}

std::string launchText(const LaunchRecord& record, const MemoryMap& map,
                       const std::function<std::string(uint32_t)>& nameOf) {
  const Launch& launch = record.launch;
  std::vector<std::string> arguments;
  for (const Parameter& parameter : launch.program.parameters) {
    if (arguments.size() == kMostShownArguments) {
      arguments.emplace_back("...");
      break;
    }
    arguments.push_back(argumentText(launch.argument(parameter), map, nameOf));
  }
  return fmt::format("{}({})", configurationText(launch), fmt::join(arguments, ", "));
}

std::string configurationText(const Launch& launch) {
  const std::string& name = launch.program.name;
  const bool unreadable = name.size() > kLongestKernelName && name.ends_with('>');
  return fmt::format("{}<<<{}, {}{}>>>", unreadable ? name.substr(0, name.find('<')) + "<...>" : name,
                     extentCode(launch.grid), extentCode(launch.block),
                     launch.sharedBytes == 0 ? "" : fmt::format(", {}", launch.sharedBytes));
}

std::string launchFormulasText(const LaunchRecord& record) {
  // Host code has no blockDim, so the grid's formulas show the block's size as a number.
  const Launch& launch = record.launch;
  std::vector<std::string> grid = record.formulas.grid;
  for (std::string& formula : grid) {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      formula = replaced(formula, fmt::format("blockDim.{}", "xyz"[axis]), fmt::to_string(launch.block[axis]));
    }
  }

  const std::string blocks = originText(grid, launch.grid, "block");
  const std::string threads = originText(record.formulas.block, launch.block, "thread");
  return blocks.empty() || threads.empty() ? blocks + threads : fmt::format("{}; {}", blocks, threads);
}

}  // namespace warpwalk

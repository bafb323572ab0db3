#include "engine/small/stand_in.hpp"

#include <fmt/ranges.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "lesson/catalogue.hpp"
#include "setup/setup.hpp"

namespace warpwalk::engine {
namespace {

using lesson::Fill;
using protocol::RealBuffer;
using protocol::RealFinding;

/// A pointer that is further into its buffer than this picks a part of the problem, and does not just leave a margin.
constexpr uint64_t kWidestMargin = 32;

/// Which of a program's source files has the kernel, or includes the header that has it.
std::filesystem::path sourceWithKernel(const protocol::Request& request) {
  const std::filesystem::path name = std::filesystem::path(request.small->real.file).filename();
  std::vector<std::filesystem::path> paths{request.target};
  paths.insert(paths.end(), request.moreSources.begin(), request.moreSources.end());
  std::erase_if(paths, [](const std::filesystem::path& path) { return path.extension() != ".cu"; });

  const auto isIt = [&](const std::filesystem::path& path) { return path.filename() == name; };
  const auto includesIt = [&](const std::filesystem::path& path) {
    const uint64_t mostBytes = request.limits.sourceBytes;
    const compile::Unit unit = compile::readUnit(path, readSource(path, mostBytes), request.includeFolders, mostBytes);
    return std::ranges::any_of(unit.lookups, [&](const auto& lookup) { return lookup.second && isIt(lookup.first); });
  };
  auto found = std::ranges::find_if(paths, isIt);
  if (found == paths.end()) found = std::ranges::find_if(paths, includesIt);
  return found != paths.end() ? *found : std::filesystem::path(request.target);
}

/// Applies an adjustment such as "guessed / 4" to a formula, if the choice has one for that subject.
void adjust(const lesson::SmallChoice& choice, const std::string& subject, std::string& formula) {
  const auto adjustment = choice.adjustments.find(subject);
  if (adjustment == choice.adjustments.end()) return;
  formula = replaced(adjustment->second, lesson::kGuessedAmount, "(" + formula + ")");
}

void useValues(const std::vector<std::string>& values, lesson::BufferSpec& spec) {
  spec.fill = Fill::Values;
  spec.values = {.origin = "the real launch"};
  for (const std::string& value : values) spec.values.entries.push_back({value});
}

/// Whether a value that fills a whole buffer has a meaning, as the start of a sum or a maximum has. Any other is there
/// to make the result easy to check, and would hide which elements a thread takes.
bool isStartingValue(const RealBuffer& real) {
  constexpr double kLargestOrdinaryValue = 1000;
  const double value = Value::parse(Scalar::F64, real.values[0]).value_or(Value{}).number();
  return real.changed && !(value > 0 && value < kLargestOrdinaryValue);
}

/// Replaces the guessed contents by the real launch's kind, where the guess does not know better.
void imitateData(const RealBuffer& real, bool isVariable, lesson::BufferSpec& spec) {
  const bool isOnlyWritten = spec.fill == Fill::Unset;
  const bool holdsIndices = !spec.limit.empty() || spec.fill == Fill::Offsets || spec.fill == Fill::Permutation;
  if (real.data == RealBuffer::Data::Unset) spec.fill = Fill::Unset;
  if (real.data == RealBuffer::Data::Unset || isOnlyWritten || holdsIndices) return;

  const bool isSearched = spec.fill == Fill::Sorted;
  switch (real.data) {
    case RealBuffer::Data::Uniform:
      if (!real.values.empty() && (isVariable || isStartingValue(real))) useValues(real.values, spec);
      break;
    case RealBuffer::Data::Sample:
      if (!real.values.empty() && !isSearched) useValues(real.values, spec);
      break;
    case RealBuffer::Data::Range:
      if (!isSearched && spec.fill != Fill::Image && real.lowest < real.highest) {
        spec.fill = Fill::Random;
        spec.range = {real.lowest, real.highest};
      }
      break;
    case RealBuffer::Data::Ramp: spec.fill = Fill::Ramp; break;
    case RealBuffer::Data::Sorted: spec.fill = Fill::Sorted; break;
    case RealBuffer::Data::Unset:
    case RealBuffer::Data::Other: break;
  }
}

/// Gives a buffer its adjusted length, and the margin that the real pointer leaves before it.
void imitateLength(const RealBuffer& real, const lesson::SmallChoice& choice, lesson::BufferSpec& spec) {
  if (choice.adjustments.contains(real.name)) {
    spec.shape = {fmt::format("({})", fmt::join(spec.shape, ") * ("))};
    adjust(choice, real.name, spec.shape[0]);
  }

  // A margin before the data, as for a stencil, has its like after it, unless the guessed length has that already.
  if (real.start == 0 || real.start > kWidestMargin || spec.shape.size() != 1) return;
  spec.start = static_cast<uint32_t>(real.start);
  const uint64_t margins = spec.shape[0].find('+') == std::string::npos ? 2 : 1;
  spec.shape[0] = fmt::format("{} + {}", spec.shape[0], margins * real.start);
  spec.output = false;
}

/// Names a mistake as in "race on line 8".
std::string mistakeText(const RealFinding& finding) {
  const std::string words =
      replaced(nameOf(finding.kind), "-", " ") + (finding.kind == FindingKind::OutOfBounds ? " access" : "");
  return finding.lines.empty() ? words : fmt::format("{} on line {}", words, finding.lines[0]);
}

}  // namespace

lesson::LaunchFile standInFile(const protocol::Request& request) {
  const protocol::SmallLaunch& small = *request.small;
  const lesson::SmallChoice& choice = small.choice.value();
  const lesson::LaunchFile target = lesson::openTarget(request.target, request.variant);

  lesson::LaunchFile file;
  file.source = request.moreSources.empty() ? target.source : sourceWithKernel(request);
  file.includeFolders = target.includeFolders;
  file.defines = target.defines;
  file.arch = target.arch;
  file.schedule = target.schedule;
  file.totalBuffer = target.launches.size() == 1 ? target.totalBuffer : "";
  file.totalCombine = target.totalCombine;
  file.smallChoice = choice;

  file.constants = choice.constants;
  file.constants.insert(small.real.constants.begin(), small.real.constants.end());
  for (const auto& [name, value] : choice.parameters) file.parameters[name].value = value;
  lesson::LaunchSpec& launch = file.launches[0];
  launch.kernel = choice.kernel;
  launch.formulas.block = choice.block;
  for (const RealBuffer& buffer : small.real.buffers) {
    if (!buffer.sameAs.empty()) launch.arguments[buffer.name] = buffer.sameAs;
  }
  return file;
}

std::string textWithKernel(const lesson::LaunchFile& file, const protocol::Request& request) {
  const bool isTarget = request.moreSources.empty() || file.source == request.target;
  return readSource(file.source, request.limits.sourceBytes, isTarget ? request.editedSource : std::nullopt);
}

bool comparesWithSerial(const protocol::SmallLaunch& small) {
  // Elsewhere, a function with such a name need not do the job of this one launch.
  const bool isOnlyLaunch = !small.isOfProgram && small.launch == 0 && small.launches.size() <= 1;
  return isOnlyLaunch || std::ranges::count(small.real.findings, FindingKind::WrongResult, &RealFinding::kind) != 0;
}

void imitateRealLaunch(lesson::LaunchFile& file, const protocol::Request& request, const setup::Build& build) {
  const lesson::SmallChoice& choice = request.small->choice.value();
  LaunchFormulas& formulas = file.launches[0].formulas;
  for (size_t axis = 0; axis < formulas.grid.size() && !request.grid; ++axis) {
    adjust(choice, std::string(lesson::kGridAdjustment) + "xyz"[axis], formulas.grid[axis]);
  }
  if (!formulas.shared.empty() && !request.shared) {
    adjust(choice, std::string(lesson::kSharedAdjustment), formulas.shared);
  }

  for (const setup::BufferUse& use : setup::buffersOf(file, build)) {
    const std::string& name = use.array.name;
    const auto real = std::ranges::find(request.small->real.buffers, name, &RealBuffer::name);
    if (use.array.hidden || real == request.small->real.buffers.end()) continue;

    lesson::BufferSpec& spec = file.buffers[name];
    if (choice.partlyWritten.contains(name)) spec.output = false;
    if (request.settings.contains(name) || request.shapes.contains(name)) continue;
    if (choice.imitatesData) imitateData(*real, use.variable != nullptr, spec);
    if (use.variable == nullptr) imitateLength(*real, choice, spec);
  }
}

void markAsStandIn(Recording& recording, const protocol::Request& request) {
  const protocol::RealLaunch& real = request.small->real;
  const auto isReal = [&](const Finding& finding) {
    return std::ranges::count(real.findings, finding.kind, &RealFinding::kind) != 0;
  };

  // Small blocks look wasteful and costly, so only the real launch's own advice stays.
  std::erase_if(recording.findings, [&](const Finding& finding) { return finding.isAdvice() && !isReal(finding); });
  for (Finding& finding : recording.findings) {
    if (finding.launch == kNone || finding.severity() == Severity::Note ||
        finding.kind == FindingKind::CompilerWarning) {
      continue;
    }
    finding.guessNote =
        isReal(finding) ? "" : "The real launch had no such mistake, so it comes from a change made here.";
  }

  // All of it is made up, as the recording now says, so no single guess is worth naming.
  recording.guesses.clear();
  recording.kernelsNotRun.clear();
  StandIn& standIn = recording.standIn.emplace(real.text);
  for (const RealFinding& finding : real.findings) {
    if (finding.severity == Severity::Note || !isKnown(finding.kind) || finding.kind == FindingKind::CompilerWarning ||
        recording.has(finding.kind)) {
      continue;
    }
    const std::string text = mistakeText(finding);
    if (std::ranges::count(standIn.lostMistakes, text) == 0) standIn.lostMistakes.push_back(text);
  }

  // The window takes a recording's first source to be the one in its editor.
  const std::string target = std::filesystem::path(request.target).filename();
  if (request.moreSources.empty() || recording.sources[0].name == target) return;
  recording.sources.insert(recording.sources.begin(),
                           {target, readSource(request.target, request.limits.sourceBytes, request.editedSource)});
}

}  // namespace warpwalk::engine

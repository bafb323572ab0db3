#include "trace/recording.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "trace/text.hpp"

namespace warpwalk {
namespace {

std::string withFormula(const std::string& formula, uint32_t value) {
  const std::string number = fmt::to_string(value);
  const bool hasArithmetic = formula.find_first_of("+-*/%(<>") != std::string::npos;
  return hasArithmetic ? fmt::format("{} = {}", formula, number) : number;
}

std::string dimensionsText(const std::vector<std::string>& formulas, Dim3 extent) {
  std::vector<std::string> parts;
  for (uint32_t axis = 0; axis < std::max(extent.rank(), size32(formulas)); ++axis) {
    parts.push_back(withFormula(axis < formulas.size() ? formulas[axis] : "", extent[axis]));
  }
  return parts.size() == 1 ? parts[0] : fmt::format("dim3({})", fmt::join(parts, ", "));
}

}  // namespace

std::string_view nameOf(FindingKind kind) {
  constexpr std::array<std::string_view, 14> kNames{
      "invalid-launch",     "invalid-pointer",  "misaligned", "out-of-bounds", "barrier-divergence", "race",
      "uninitialized-read", "invalid-copy",     "assertion",  "no-progress",   "unwritten-output",   "wrong-result",
      "rounding",           "optimised-differs"};
  return kNames.at(static_cast<size_t>(kind));
}

bool Recording::hasErrors() const { return std::ranges::any_of(findings, &Finding::isError); }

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

std::string launchText(const Recording& recording, uint32_t index) {
  const LaunchRecord& record = recording.launches.at(index);
  const Launch& launch = record.launch;
  std::vector<std::string> arguments;
  for (const Parameter& parameter : launch.program.parameters) {
    const Value value = launch.argument(parameter);
    const bool isBuffer = parameter.type == Scalar::Pointer && arrayIndexOf(value.bits) < recording.buffers.size();
    arguments.push_back(isBuffer ? recording.buffers[arrayIndexOf(value.bits)].name : value.text());
  }
  std::vector<std::string> grid = record.formulas.grid;
  for (std::string& formula : grid) {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      formula = replaced(formula, fmt::format("blockDim.{}", "xyz"[axis]), fmt::to_string(launch.block[axis]));
    }
  }
  return fmt::format("{}<<<{}, {}{}>>>({})", launch.program.name, dimensionsText(grid, launch.grid),
                     dimensionsText(record.formulas.block, launch.block),
                     launch.sharedBytes == 0 ? "" : fmt::format(", {}", launch.sharedBytes),
                     fmt::join(arguments, ", "));
}

}  // namespace warpwalk

#include "engine/user_constants.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "base/error.hpp"
#include "source/top_level.hpp"

namespace warpwalk::engine {
namespace {

using Reach = setup::ConstantValues::Reach;

std::vector<std::string> launchedKernelsOf(const Recording& recording) {
  std::set<std::string> names;
  for (const LaunchRecord& record : recording.launches) {
    // A library's kernel has no line, and uses none of the user's constants.
    if (record.launch.program.line.line != 0) names.insert(record.launch.program.name);
  }
  return {names.begin(), names.end()};
}

/// All the text of a file that may name a constant.
std::string formulasIn(const lesson::LaunchFile& file) {
  std::string text;
  for (const auto& [kernel, formulas, arguments] : file.launches) {
    text += fmt::format("{} {} {} {} ", kernel, fmt::join(formulas.grid, " "), fmt::join(formulas.block, " "),
                        formulas.shared);
  }
  if (!file.smallChoice) return text;
  for (const auto& [subject, formula] : file.smallChoice->adjustments) text += formula + ' ';
  for (const auto& [name, formula] : file.smallChoice->parameters) text += formula + ' ';
  return text;
}

}  // namespace

KernelConstants::KernelConstants(lesson::LaunchFile& file, protocol::Request& request, std::string text)
    : source_{file.source.filename().string(), std::move(text)}, defines_(file.defines) {
  std::vector<std::string> kernels;
  for (const lesson::LaunchSpec& launch : file.launches) kernels.push_back(launch.kernel);
  const setup::ConstantValues values(source_, kernels, defines_, Reach::Kernels);

  // A launch file's parameter goes before a constant of the same name, unless the file gives the constant a value too.
  const auto isConstant = [&](const std::string& name) {
    return values.has(name) && (!file.parameters.contains(name) || file.constants.contains(name));
  };
  for (const auto& [name, value] : file.constants) {
    // A stand-in's constant may have been edited away, and the stand-in should still run.
    if (!values.has(name) && !file.smallChoice) {
      failIn(name, "the kernels of {} use no constant named {}", source_.name, name);
    }
  }
  for (const auto& [name, value] : std::exchange(request.settings, {})) {
    (isConstant(name) ? file.constants : request.settings)[name] = value;
  }

  given_ = file.constants;
  changedText_ = values.textWith(given_);
  file.defines = values.definesWith(given_);

  const std::string formulas = formulasIn(file);
  const source::Tokens named = source::tokenise(formulas);
  for (const Constant& constant : values.listWith(given_)) {
    if (!source::isName(constant.name) || !source::has(named, constant.name) || !isConstant(constant.name)) continue;
    file.constants[constant.name] = file.parameters[constant.name].value = fmt::to_string(constant.value);
  }
}

void KernelConstants::noteIn(Recording& recording) const {
  recording.sources[0].text = source_.text;
  recording.constants =
      setup::ConstantValues(source_, launchedKernelsOf(recording), defines_, Reach::Kernels).listWith(given_);
}

ProgramConstants::ProgramConstants(std::vector<compile::Unit>& units, protocol::Request& request)
    : defines_(request.defines) {
  for (const compile::Unit& unit : units) sources_.push_back(unit.source);
  if (request.settings.empty()) return;

  // The parameters of a solve() go before constants of the same names.
  setup::GivenValues offered = request.settings;
  if (const std::optional<source::Signature> solve = source::solveIn(sources_[0].text)) {
    for (const source::Declarator& parameter : solve->parameters) offered.erase(parameter.name);
  }

  for (size_t index = 0; index < units.size(); ++index) {
    const setup::ConstantValues values(sources_[index], {""}, request.defines, Reach::WholeProgram);
    units[index].source.text = values.textWith(offered);
    request.defines = values.definesWith(offered);
    for (const auto& [name, value] : offered) {
      if (values.has(name) && request.settings.erase(name) != 0) given_[name] = value;
    }
  }
}

void ProgramConstants::noteIn(Recording& recording) const {
  const std::vector<std::string> launched = launchedKernelsOf(recording);
  for (const SourceFile& source : sources_) {
    const auto recorded = std::ranges::find(recording.sources, source.name, &SourceFile::name);
    if (recorded != recording.sources.end()) recorded->text = source.text;

    for (Constant& constant : setup::ConstantValues(source, launched, defines_, Reach::WholeProgram).listWith(given_)) {
      if (std::ranges::count(recording.constants, constant.name, &Constant::name) != 0) continue;
      recording.constants.push_back(std::move(constant));
    }
  }
}

}  // namespace warpwalk::engine

#include "protocol/request.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "lesson/catalogue.hpp"
#include "source/top_level.hpp"

namespace warpwalk::protocol {

LaunchChoice Request::choiceFor(size_t launch) const {
  if (launch == 0) return {kernel, grid, block, shared};
  return launch <= laterLaunches.size() ? laterLaunches[launch - 1] : LaunchChoice{};
}

void Request::choose(size_t launch, const LaunchChoice& choice) {
  if (launch == 0) {
    kernel = choice.kernel;
    grid = choice.grid;
    block = choice.block;
    shared = choice.shared;
    return;
  }

  laterLaunches.resize(std::max(laterLaunches.size(), launch));
  laterLaunches[launch - 1] = choice;
}

void Request::takeDeviceAndLimits(const Request& other) {
  device = other.device;
  if (other.limits != Limits{}) limits = other.limits;
}

Request inOrder(Request request, std::optional<Schedule> schedule) {
  request.schedule = schedule;
  if (request.device == DeviceKind::Gpu) request.device.reset();
  return request;
}

Request Request::following(const lesson::Setup& setup) const {
  Request request = *this;
  request.choose(0, {setup.kernel, setup.grid, setup.block});
  request.laterLaunches.clear();
  request.shapes.clear();
  request.expected.clear();
  request.settings = setup.settings;
  request.schedule.reset();
  return setup.schedule ? inOrder(request, setup.schedule) : request;
}

void Request::followMovedKernels() { changePaths(lesson::followMovedKernel); }

void Request::changePaths(const std::function<std::filesystem::path(const std::filesystem::path&)>& change) {
  // A lesson's id has no dot, and its lesson may not be installed where the request is read.
  if (target.find('.') != target.npos) target = change(target);
  if (sourceFile) sourceFile = change(*sourceFile);
  if (folder) folder = change(*folder);
  for (std::string& source : moreSources) source = change(source);
  for (std::string& include : includeFolders) include = change(include);

  // A setting such as in=@data.csv names a file of values.
  const auto changeIn = [&](std::map<std::string, std::string>& values) {
    for (auto& [name, value] : values) {
      if (value.starts_with('@') && value.size() > 1) value = '@' + change(value.substr(1)).string();
    }
  };
  changeIn(settings);
  changeIn(expected);
  if (small) changeIn(small->settings);
  if (small) changeIn(small->expected);
}

bool namesProgramLesson(const Request& request) {
  if (request.kernel || request.small) return false;
  if (!lesson::isLesson(request.target) && !lesson::isLaunchFile(request.target)) return false;
  try {
    return lesson::openTarget(request.target, request.variant).program;
  } catch (const Error&) {
    // The run will say what is wrong with the file.
    return false;
  }
}

Request namingItsSource(Request request) {
  if (!namesProgramLesson(request)) return request;

  const lesson::LaunchFile file = lesson::openTarget(request.target, request.variant);
  request.target = request.sourceFile.value_or(file.source);
  request.variant.reset();
  request.sourceFile.reset();
  request.includeFolders.insert(request.includeFolders.end(), file.includeFolders.begin(), file.includeFolders.end());
  request.defines.insert(request.defines.begin(), file.defines.begin(), file.defines.end());
  request.settings.insert(file.constants.begin(), file.constants.end());
  if (!request.arch) request.arch = unlessEmpty(file.arch);
  return request;
}

source::MainFunction mainOf(const Request& request) {
  const std::string& target = request.target;
  if (request.small) return source::MainFunction::Absent;
  if (!request.moreSources.empty() || namesProgramLesson(request)) return source::MainFunction::Present;
  if (request.kernel || lesson::isLesson(target) || lesson::isRecording(target) || lesson::isLaunchFile(target)) {
    return source::MainFunction::Absent;
  }

  try {
    const std::string text = readSource(target, request.limits.sourceBytes, request.editedSource);
    // warpwalk gives a solve() its main(), unless the user has asked for a launch of their own.
    if (request.choiceFor(0) == LaunchChoice{} && source::solveIn(text)) return source::MainFunction::Present;
    return source::scanSource(text).main;
  } catch (const Error&) {
    // The run will say why the file cannot be read.
    return source::MainFunction::Absent;
  }
}

}  // namespace warpwalk::protocol

#include "engine/preparation.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "engine/user_choices.hpp"
#include "inference/guesses.hpp"
#include "inference/host_launch.hpp"
#include "inference/infer.hpp"
#include "lesson/catalogue.hpp"
#include "setup/instances.hpp"
#include "setup/setup.hpp"

namespace warpwalk::engine {
namespace {

Recording prepare(lesson::LaunchFile& file, const protocol::Request& request, const setup::Build& build,
                  std::vector<std::string> guessed) {
  std::erase_if(guessed, [&](const std::string& name) { return request.settings.contains(name); });
  const auto shapes = chooseValues(file, request, build);
  std::ranges::move(inference::completeLaunchFile(file, build), std::back_inserter(guessed));
  fitLaunchToShapes(file, shapes, guessed, build.programs[0]);
  const std::vector<std::string> followers = fixShapes(file, shapes, request, build);
  std::erase_if(guessed, [&](const std::string& subject) {
    return shapes.contains(subject) || std::ranges::count(followers, subject) != 0;
  });

  Recording recording = setup::setUp(file, build);
  recording.sources = build.compiled.files;
  recording.ptx = build.compiled.ptx;
  // A lesson's source may hold the kernels of its other variants.
  if (file.text.empty()) recording.kernelsNotRun = build.otherKernels;
  recording.guesses = build.guesses;
  for (const auto& [name, buffer] : file.buffers) {
    for (const std::string& assumption : buffer.values.assumptions) recording.guesses.push_back({name, assumption});
  }
  std::ranges::move(inference::describeGuesses(guessed, file, recording), std::back_inserter(recording.guesses));
  return recording;
}

}  // namespace

Prepared prepareRun(compile::Compiler& compiler, const protocol::Request& request, lesson::LaunchFile& file,
                    compile::FileLog* log) {
  file = lesson::openTarget(request.target, request.variant);
  chooseLaunch(file, request);
  const std::string source = readSource(file.source, request.limits.sourceBytes, request.editedSource);
  const std::vector<std::string> guessed = inference::takeHostLaunch(file, source);
  const lesson::LaunchFile asked = file;
  const lesson::Names names = setup::namesBeforeCompiling(file, request.settings);
  setup::Build build = setup::buildKernels(compiler, file, source, names, request, log);
  Recording recording = prepare(file, request, build, guessed);
  // A template argument may be a length that only the given buffers have settled.
  const lesson::Names settled = lesson::namesOf(recording.settings);
  if (std::ranges::any_of(asked.launches, [&](const lesson::LaunchSpec& launch) {
        return setup::instanceOf(launch.kernel, names) != setup::instanceOf(launch.kernel, settled);
      })) {
    build = setup::buildKernels(compiler, file = asked, source, settled, request, log);
    recording = prepare(file, request, build, guessed);
  }
  return {std::move(build), std::move(recording)};
}

}  // namespace warpwalk::engine

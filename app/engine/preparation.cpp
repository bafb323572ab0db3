#include "engine/preparation.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "engine/small/stand_in.hpp"
#include "engine/user_choices.hpp"
#include "engine/user_constants.hpp"
#include "engine/user_images.hpp"
#include "engine/user_values.hpp"
#include "engine/without_host_code.hpp"
#include "inference/guesses.hpp"
#include "inference/host_launch.hpp"
#include "inference/infer.hpp"
#include "lesson/catalogue.hpp"
#include "setup/instances.hpp"
#include "setup/setup.hpp"
#include "source/diagnostics.hpp"

namespace warpwalk::engine {
namespace {

/// Fills in the file's values: first those that the user gave, and then guesses for the rest. `guessed` holds the
/// subjects of the guesses so far, and the result holds those of all guesses that the user's values did not overrule.
std::vector<std::string> completeValues(lesson::LaunchFile& file, const protocol::Request& request,
                                        const setup::Build& build, std::vector<std::string> guessed) {
  std::erase_if(guessed, [&](const std::string& name) { return request.settings.contains(name); });
  FixedShapes shapes = chooseValues(file, request, build);
  std::set<std::string> sizedByUser;
  for (const auto& [name, shape] : shapes) sizedByUser.insert(name);
  for (const auto& [name, buffer] : file.buffers) {
    if (buffer.values.array) sizedByUser.insert(name);
  }
  std::ranges::move(inference::completeLaunchFile(file, build, sizedByUser), std::back_inserter(guessed));

  // The guessed shapes tell which parameters, and which parts of the launch, must follow the user's shapes.
  std::set<std::string> settings;
  for (const auto& [name, value] : request.settings) settings.insert(name);
  std::vector<std::string> followers = fitImages(file, shapes, settings, build);
  settings.insert(followers.begin(), followers.end());
  fitBlockToImages(file, guessed, build);
  fitLaunchToShapes(file, shapes, guessed, build.programs[0]);
  std::ranges::move(fixShapes(file, shapes, settings, build), std::back_inserter(followers));
  std::erase_if(guessed, [&](const std::string& subject) {
    return shapes.contains(subject) || std::ranges::count(followers, subject) != 0;
  });
  return guessed;
}

/// Completes the file, and makes the recording that its launches start from.
Recording startRecording(lesson::LaunchFile& file, const protocol::Request& request, const setup::Build& build,
                         const std::vector<std::string>& guessedConstants) {
  const std::vector<std::string> guessed = completeValues(file, request, build, guessedConstants);
  if (request.small) imitateRealLaunch(file, request, build);

  Recording recording =
      setup::setUp(file, build, request.leavesBuffersEmpty ? setup::Filling::Later : setup::Filling::Now);
  recording.sources = build.compiled.files;
  recording.ptx = build.compiled.ptx;
  // A lesson's source may hold the kernels of its other variants, so they are not reported as left out.
  if (file.text.empty()) recording.kernelsNotRun = build.otherKernels;

  recording.guesses = build.guesses;
  for (const auto& [name, buffer] : file.buffers) {
    for (const std::string& assumption : buffer.values.assumptions) recording.guesses.push_back({name, assumption});
  }
  std::ranges::move(inference::describeGuesses(guessed, file, recording), std::back_inserter(recording.guesses));
  return recording;
}

/// Does the work of prepareRun, for a file that has the user's choices.
Prepared prepareSource(compile::Compiler& compiler, const protocol::Request& request, const KernelSource& text,
                       size_t instanceChoice, lesson::LaunchFile& file, compile::FileLog* log) {
  const std::string& source = text.compiled;
  const std::vector<std::string> guessedConstants = inference::takeHostLaunch(file, text.withHostLines);

  const lesson::LaunchFile asked = file;
  const lesson::Names names = setup::namesBeforeCompiling(file, request.settings);
  setup::Build build = setup::buildKernels(compiler, file, source, names, request, log, instanceChoice);
  if (request.small && !comparesWithSerial(*request.small)) build.serial.reset();
  Recording recording = startRecording(file, request, build, guessedConstants);

  // A template argument may be a length that only the user's buffers have settled. Then all is done again with it.
  const lesson::Names settled = lesson::namesOf(recording.settings);
  const auto needsOtherInstance = [&](const lesson::LaunchSpec& launch) {
    return setup::instanceOf(launch.kernel, names) != setup::instanceOf(launch.kernel, settled);
  };
  if (std::ranges::any_of(asked.launches, needsOtherInstance)) {
    file = asked;
    build = setup::buildKernels(compiler, file, source, settled, request, log, instanceChoice);
    recording = startRecording(file, request, build, guessedConstants);
  }
  return {std::move(build), std::move(recording)};
}

/// Whether the template arguments were guessed, and no launch was found that suits them.
bool needsOtherArguments(const Recording& recording) {
  return recording.isGuessed("template") &&
         std::ranges::count(recording.guesses, inference::kOpenQuestion, &Guess::subject) != 0;
}

/// Prepares a source with the first guessed template arguments that compile and that a launch suits. If there are none,
/// the result or the error is that of the likeliest arguments that got farthest.
Prepared prepareBestInstance(compile::Compiler& compiler, const protocol::Request& request, const KernelSource& text,
                             lesson::LaunchFile& file, compile::FileLog* log) {
  const lesson::LaunchFile asked = file;
  const auto withChoice = [&](size_t choice) {
    file = asked;
    return prepareSource(compiler, request, text, choice, file, log);
  };

  std::optional<std::pair<Prepared, lesson::LaunchFile>> fallback;
  std::set<std::string> tried;
  for (size_t choice = 0; choice < setup::kMostInstances; ++choice) {
    try {
      Prepared prepared = withChoice(choice);
      if (!needsOtherArguments(prepared.recording)) return prepared;
      if (!fallback) fallback.emplace(std::move(prepared), file);
    } catch (const source::CompileError&) {
      // The launch names an instance only once the source has compiled without it.
      const auto namesInstance = [](const lesson::LaunchFile& each) { return each.launches[0].kernel.ends_with('>'); };
      if (!namesInstance(file) || namesInstance(asked)) throw;
    }
    if (!tried.insert(file.launches[0].kernel).second) break;
  }

  if (!fallback) return withChoice(0);
  file = std::move(fallback->second);
  return std::move(fallback->first);
}

}  // namespace

Prepared prepareRun(compile::Compiler& compiler, protocol::Request request, lesson::LaunchFile& file,
                    compile::FileLog* log) {
  file = request.small ? standInFile(request) : lesson::openTarget(request.target, request.variant);
  chooseLaunch(file, request);
  const std::string written = request.small ? textWithKernel(file, request)
                                            : readSource(file.source, request.limits.sourceBytes, request.editedSource);
  const KernelConstants constants(file, request, written);

  const lesson::LaunchFile chosen = file;
  const auto prepare = [&](const KernelSource& source) {
    file = chosen;
    return prepareBestInstance(compiler, request, source, file, log);
  };
  const std::string& text = constants.textToCompile();
  const auto prepareSuitably = [&] {
    if (request.small) return withoutHostCodeIfPossible(chosen, text, request.limits, prepare);
    if (compiler.programs() == nullptr) return withDeviceCodeAlone(chosen, text, prepare);
    return withHostCodeIfPossible(chosen, text, request.limits, prepare);
  };
  Prepared prepared = prepareSuitably();
  constants.noteIn(prepared.recording);
  return prepared;
}

}  // namespace warpwalk::engine

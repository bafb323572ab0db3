#include "web/server/ready_ptx.hpp"

#include <atomic>
#include <cmath>
#include <future>

#include "engine/optimised.hpp"
#include "engine/preparation.hpp"
#include "setup/instances.hpp"
#include "web/compiling/job_compiler.hpp"

namespace warpwalk::web {
namespace {

using protocol::Request;

/// With several sliders, each offers fewer values, so that there are about this many combinations.
constexpr size_t kMostCombinations = 36;
constexpr size_t kMostValues = 16;
constexpr uint32_t kLongestSideOfBlock = 1024;

/// The answers so far, which all threads share.
class Answers {
 public:
  explicit Answers(compile::Compiler& compiler) : compiler_(compiler) {}

  std::string to(const CompileJob& job) {
    const std::string digest = digestOf(job.encoded());
    std::unique_lock lock(mutex_);
    Files& pack = packs_[job.packPath()];
    if (pack.contains(digest)) return pack[digest];

    lock.unlock();
    std::string answer = answerTo(job, compiler_);
    lock.lock();
    return pack[digest] = std::move(answer);
  }

  [[nodiscard]] Files packed() const {
    Files files;
    for (const auto& [path, pack] : packs_) files[path] = packOf(pack);
    return files;
  }

 private:
  compile::Compiler& compiler_;
  std::mutex mutex_;
  std::map<std::string, Files> packs_;
};

/// Returns the runs that a lesson's own buttons ask for.
std::vector<Request> runsOf(const lesson::Lesson& lesson) {
  std::vector<Request> runs;
  std::vector<std::string> variants = lesson.file.variants;
  variants.emplace(variants.begin());
  for (const std::string& variant : variants) {
    const lesson::LaunchFile file = lesson::readLaunchFile(lesson.path, variant);
    std::vector<lesson::Setup> setups{{}};
    for (const lesson::Suggestion& suggestion : file.suggestions) setups.push_back(suggestion.setup);
    // A suggestion keeps the variant that is open, and a stop does not.
    if (variant.empty()) {
      for (const lesson::TourStop& stop : file.tour) setups.push_back(stop.setup);
      if (file.prediction) setups.push_back(file.prediction->setup);
    }

    // A ladder is estimated at sizes of its own, which may be template arguments.
    const auto isThisVariant = [&](const lesson::Ladder::Rung& rung) {
      return rung.variant == (variant.empty() ? lesson::kDefaultVariant : variant);
    };
    if (file.ladder && std::ranges::any_of(file.ladder->rungs, isThisVariant)) {
      setups.push_back({.settings = file.ladder->timedSizes});
    }

    for (const lesson::Setup& setup : setups) {
      const Request run = Request{.target = lesson.id, .variant = setup.variant.value_or(variant)}.following(setup);
      if (std::ranges::count(runs, run) == 0) runs.push_back(run);
    }
  }
  return runs;
}

/// Returns the parameters that have a slider, and are compiled into the kernels.
std::map<std::string, lesson::SliderRange> compiledParametersOf(const lesson::LaunchFile& file) {
  const auto instancesWith = [&](const std::map<std::string, std::string>& settings) {
    std::string instances;
    for (const lesson::LaunchSpec& launch : file.launches) {
      instances += setup::instanceOf(launch.kernel, setup::namesBeforeCompiling(file, settings));
    }
    return instances;
  };

  std::map<std::string, lesson::SliderRange> parameters;
  for (const auto& [name, parameter] : file.parameters) {
    const lesson::SliderRange range = parameter.range.value_or(lesson::SliderRange{});
    const bool changesInstance =
        instancesWith({{name, fmt::to_string(range.min)}}) != instancesWith({{name, fmt::to_string(range.max)}});
    if (!range.isEmpty() && (changesInstance || file.constants.contains(name))) parameters[name] = range;
  }
  return parameters;
}

/// Adds values until there are `count`: the range's ends, its powers of two, and then those just after them, where a
/// last block or pass is nearly empty.
void addUsefulValues(lesson::SliderRange range, size_t count, std::set<int64_t>& values) {
  std::vector<int64_t> useful{range.min, range.max};
  for (const int64_t offset : {0, 1, -1}) {
    for (int64_t power = int64_t{1} << 30; power > 0; power /= 2) useful.push_back(power + offset);
  }
  for (size_t step = 1; step < count; ++step) useful.push_back(range.min + static_cast<int64_t>(step));
  for (const int64_t value : useful) {
    if (values.size() < count && value >= range.min && value <= range.max) values.insert(value);
  }
}

/// Chooses the values that a lesson's sliders offer. Those of its own runs are among them.
lesson::SliderValues sliderValuesFor(const std::vector<Request>& runs) {
  std::map<std::string, lesson::SliderRange> ranges;
  std::map<std::string, std::set<int64_t>> chosen;
  std::optional<std::string> sideOfBlock;
  for (const Request& run : runs) {
    const lesson::LaunchFile file = lesson::openTarget(run.target, run.variant);
    const lesson::Names names = setup::namesBeforeCompiling(file, run.settings);
    for (const auto& [name, range] : compiledParametersOf(file)) {
      ranges[name] = range;
      if (names.contains(name)) chosen[name].insert(names.at(name));
      if (std::ranges::count(file.launches[0].formulas.block, name) != 0) sideOfBlock = name;
    }
  }

  lesson::SliderValues values;
  for (const auto& [name, range] : ranges) {
    const auto share =
        static_cast<size_t>(std::pow(kMostCombinations, 1.0 / static_cast<double>(ranges.size())) + 0.01);
    addUsefulValues(range, std::clamp<size_t>(share, 2, kMostValues), chosen[name]);
    values[name] = {chosen[name].begin(), chosen[name].end()};
  }
  // Moving a block's side moves the parameter that it is.
  if (sideOfBlock) values[lesson::kBlockSlider] = values[*sideOfBlock];
  return values;
}

/// Returns a run for each combination of the sliders' values.
std::vector<Request> slidFrom(const Request& start, const lesson::SliderValues& values) {
  std::vector<Request> runs{start};
  for (const auto& [name, range] : compiledParametersOf(lesson::openTarget(start.target, start.variant))) {
    std::vector<Request> combined;
    for (Request run : runs) {
      for (const int64_t value : values.at(name)) {
        run.settings[name] = fmt::to_string(value);
        combined.push_back(run);
      }
    }
    runs = std::move(combined);
  }
  return runs;
}

/// Compiles what the engine in a page would for this run, on each card.
void compileFor(const Request& run, compile::Compiler& compiler) {
  try {
    lesson::LaunchFile file;
    Request outline = run;
    outline.leavesBuffersEmpty = true;
    const setup::Build build = engine::prepareRun(compiler, outline, file).build;
    for (const Card& card : knownCards()) {
      // An old card may lack what the kernel uses. That answer is kept too.
      for (const Program& program : build.programs) {
        engine::ifItCompiles([&] { return engine::kernelOn(compiler, card, build, program.symbol); });
      }
    }
  } catch (const Error& error) {
    // A value may not suit a variant. The page then shows this error, as the window would.
    if (run == run.following({}) && !run.editedSource) {
      fail("the lesson {}: {}", run.target, error.what());
    }
  }
}

}  // namespace

ReadyPtx compileAhead(const Course& course, compile::Compiler& compiler) {
  ReadyPtx ready;
  std::vector<Request> work = course.playlistsLessons;

  for (const lesson::Lesson& lesson : publishedLessons()) {
    if (lesson.file.program) continue;
    const std::vector<Request> runs = runsOf(lesson);
    const lesson::SliderValues values = sliderValuesFor(runs);
    for (const Request& run : runs) {
      work.push_back(run);
      if (values.empty()) continue;
      for (Request& slid : slidFrom(run, values)) {
        if (std::ranges::count(work, slid) == 0) work.push_back(std::move(slid));
      }
      // A sweep tries blocks beyond the slider's range.
      for (uint32_t side = 2; values.contains(lesson::kBlockSlider) && side <= kLongestSideOfBlock; side *= 2) {
        work.emplace_back(run).block = fmt::format("{0},{0}", side);
      }
    }
    if (!values.empty()) ready.values[lesson.id] = values;
  }

  Answers answers(compiler);
  std::atomic<size_t> next = 0;
  const auto takeWork = [&] {
    JobCompiler asPageDoes([&](const CompileJob& job) { return answers.to(job); });
    for (size_t index = next++; index < work.size(); index = next++) compileFor(work[index], asPageDoes);
  };
  std::vector<std::future<void>> helpers;
  for (uint32_t core = 1; core < std::thread::hardware_concurrency(); ++core) {
    helpers.push_back(std::async(std::launch::async, takeWork));
  }
  takeWork();
  for (std::future<void>& helper : helpers) helper.get();

  ready.packs = answers.packed();
  return ready;
}

}  // namespace warpwalk::web

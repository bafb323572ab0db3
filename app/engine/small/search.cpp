#include "engine/small/search.hpp"

#include "base/error.hpp"
#include "engine/small/scales.hpp"
#include "engine/small/stand_in.hpp"
#include "engine/small/variations.hpp"
#include "engine/user_choices.hpp"
#include "engine/user_constants.hpp"
#include "engine/without_host_code.hpp"
#include "inference/kernel_traits.hpp"
#include "setup/instances.hpp"

namespace warpwalk::engine {
namespace {

using lesson::SmallChoice;
using protocol::RealFinding;
using protocol::Request;

/// An integer argument up to this keeps its value even if it is a size, as a filter's width does.
constexpr int64_t kLargestKeptSize = 8;
/// Once a stand-in has been found, a mistake that it lacks is looked for in this many further scales.
constexpr int kMostScalesForLostMistake = 3;
/// A stand-in with more threads than this is not small in any sense.
constexpr uint64_t kMostStandInThreads = 1 << 14;

/// Whether a finding is a mistake of the kernel or of its launch. Made-up numbers may cause or avoid a NaN.
bool isLaunchMistake(FindingKind kind, Severity severity) {
  return severity != Severity::Note && kind != FindingKind::CompilerWarning && kind != FindingKind::NotANumber;
}

bool areSameMistake(const Finding& small, const RealFinding& real) {
  // A whole program's unwritten results are reported where it copies them.
  const bool hasOwnLines = small.site == kNone || small.kind == FindingKind::UnwrittenOutput;
  return small.kind == real.kind &&
         (hasOwnLines || std::ranges::find_first_of(small.lines, real.lines) != small.lines.end());
}

/// Whether the kernel still steps from block to block by the real block's side, as in `blockIdx.x * 128 + threadIdx.x`.
/// A smaller block would then leave elements out, which need not show as a mistake.
bool keepsRealPace(const Launch& launch, Dim3 realBlock) {
  const inference::KernelTraits traits(launch.program, {});
  const auto factorOf = [](const inference::Polynomial& index, Builtin alongX, uint32_t axis) {
    return index.coefficientOf(inference::IndexFlow::atomOf(alongX, axis)).constant().value_or(0);
  };
  for (const inference::Subscript& subscript : traits.subscripts) {
    for (const inference::Dimension& dimension : subscript.dimensions) {
      for (uint32_t axis = 0; axis < 3; ++axis) {
        const int64_t perThread = factorOf(dimension.index, Builtin::ThreadX, axis);
        const int64_t perBlock = factorOf(dimension.index, Builtin::BlockX, axis);
        const bool isShrunkBlindly = launch.block[axis] < realBlock[axis] && !traits.axes[axis].blockDim;
        if (isShrunkBlindly && perThread > 0 && perBlock >= perThread * realBlock[axis]) return true;
      }
    }
  }
  return false;
}

/// Whether an integer decides where the kernel reads or writes.
bool shapesAccesses(const inference::KernelTraits& traits, const std::string& name) {
  const auto isInIt = [&](const inference::Dimension& dimension) {
    return traits.flow.parametersOf(dimension.index).contains(name) ||
           traits.flow.parametersOf(dimension.length).contains(name);
  };
  const auto isInAddress = [&](const inference::Subscript& each) {
    return std::ranges::any_of(each.dimensions, isInIt);
  };
  return !traits.subscripts.empty() && (traits.isInAGuard(name) || std::ranges::any_of(traits.subscripts, isInAddress));
}

class SmallSearch {
 public:
  SmallSearch(Engine& engine, const Request& request) : engine_(engine), request_(request), real_(request.small->real) {
    // The user's changes apply to the stand-in that is found, and must not steer the search.
    request_.choose(0, {});
    request_.settings.clear();
    request_.shapes.clear();
    request_.expected.clear();
    request_.focus = {};
    request_.device = DeviceKind::Cpu;
    request_.card.reset();
    request_.wantsOccupancy = false;
  }

  SmallChoice run() {
    Request plain = requestFor({.kernel = real_.kernel});
    lesson::LaunchFile file = standInFile(plain);
    chooseLaunch(file, plain);
    const SourceFile source{file.source.filename().string(), textWithKernel(file, plain)};
    const setup::ConstantValues constants(source, {real_.kernel}, file.defines, setup::ConstantValues::Reach::Kernels);
    const Program program = compileRealKernel(file, plain, source.text);
    sortScalars(program);

    // Guessed data is the last resort, since its small numbers may hide that a block is too small.
    std::vector<SmallChoice> scales = scalesOf(real_, program, constants);
    tryScales(scales);
    for (SmallChoice& scale : scales) scale.imitatesData = false;
    if (!best_) tryScales(scales);
    if (!best_) {
      fail("no small launch was found that behaves like {}. The nearest failed with: {}", real_.text, objection_);
    }
    return *best_;
  }

 private:
  [[nodiscard]] Request requestFor(const SmallChoice& choice) const {
    Request request = request_;
    request.small->choice = choice;
    return request;
  }

  Program compileRealKernel(lesson::LaunchFile& file, Request& request, const std::string& text) {
    const KernelConstants constants(file, request, text);
    const auto compile = [&](const KernelSource& source) {
      Prepared prepared{setup::buildKernels(engine_.compiler(), file, source.compiled, {}, request, nullptr)};
      prepared.recording.sources = prepared.build.compiled.files;
      return prepared;
    };
    return withoutHostCodeIfPossible(file, constants.textToCompile(), request.limits, compile).build.programs[0];
  }

  /// Tells the scalars that keep their values from the sizes.
  void sortScalars(const Program& program) {
    const inference::KernelTraits traits(program, {});
    for (const Parameter& parameter : program.parameters) {
      const auto scalar = real_.scalars.find(parameter.name);
      if (scalar == real_.scalars.end()) continue;
      const auto& [name, text] = *scalar;
      const int64_t value = isInteger(parameter.type) ? Value::parse(Scalar::I64, text).value_or(Value{}).integer() : 0;
      const bool isLarge = value > kLargestKeptSize;
      const bool isSize = traits.isSize(name) && shapesAccesses(traits, name);
      // The grid may cover a number that no address depends on, such as the side of a square of samples.
      const bool isCovered =
          axisCovering(real_, value) && (traits.isSize(name) || value % std::max(real_.block.x, 1U) == 0);
      if (isLarge && (isSize || isCovered)) {
        sizes_.push_back(name);
      } else {
        kept_[name] = text;
        if (isLarge) largeSettings_.push_back(name);
      }
    }
  }

  void tryScales(const std::vector<SmallChoice>& scales) {
    int scalesSinceFirstFind = 0;
    for (const SmallChoice& scale : scales) {
      tryScale(scale);
      if (best_ && (fewestLost_ == 0 || ++scalesSinceFirstFind > kMostScalesForLostMistake)) return;
    }
  }

  void tryScale(const SmallChoice& scale) {
    tryWithOpen(scale, sizes_);
    if (best_ || largeSettings_.empty()) return;

    // A large stride or offset may reach beyond the small buffers, and then has to shrink like a size.
    std::vector<std::string> open = sizes_;
    open.insert(open.end(), largeSettings_.begin(), largeSettings_.end());
    tryWithOpen(scale, open);
  }

  void tryWithOpen(const SmallChoice& scale, const std::vector<std::string>& open) {
    GuessedScale guessed{scale, open};
    guessed.scale.parameters = kept_;
    for (const std::string& name : open) guessed.scale.parameters.erase(name);
    try {
      guessed.recording = prepareRun(engine_.compiler(), requestFor(guessed.scale), guessed.file).recording;
    } catch (const Error& error) {
      return object(error.what());
    }
    const Launch& launch = guessed.recording.launches[0].launch;
    const bool isOtherKindOfBlock = scale.block.empty() && launch.block.rank() != real_.block.rank();
    if (launch.block.volume() > real_.block.volume() || isOtherKindOfBlock || keepsRealPace(launch, real_.block)) {
      return;
    }

    for (const SmallChoice& choice : variationsOf(guessed, real_)) {
      if (tryChoice(choice)) return;
      if (!hasMistakesToKeep()) continue;
      const SmallChoice faulty = withShortfalls(choice, guessed, real_);
      if (faulty != choice && tryChoice(faulty)) return;
    }
  }

  /// Whether a stand-in can have this mistake. It makes a launch that CUDA takes, with buffers of its own.
  [[nodiscard]] bool canBeKept(const RealFinding& finding) const {
    if (finding.kind == FindingKind::WrongResult) return !request_.small->isOfProgram;
    return isLaunchMistake(finding.kind, finding.severity) && finding.kind != FindingKind::InvalidLaunch &&
           finding.kind != FindingKind::InvalidPointer && finding.kind != FindingKind::MissingSync &&
           finding.kind != FindingKind::UnreadResult && finding.kind != FindingKind::Overflow;
  }

  [[nodiscard]] bool hasMistakesToKeep() const {
    return std::ranges::any_of(real_.findings, [&](const RealFinding& finding) { return canBeKept(finding); });
  }

  /// Notes the buffers that a run leaves partly unwritten, where the real launch may do the same.
  void excuseUnwritten(const Recording& recording, SmallChoice& choice) const {
    if (std::ranges::count(real_.findings, FindingKind::UnwrittenOutput, &RealFinding::kind) != 0) return;
    for (const Finding& finding : recording.findings) {
      for (const protocol::RealBuffer& buffer : real_.buffers) {
        const bool isUnwritten = finding.kind == FindingKind::UnwrittenOutput && finding.concerns(buffer.name);
        if (isUnwritten && !buffer.filled) choice.partlyWritten.insert(buffer.name);
      }
    }
  }

  /// Runs a choice, and keeps it if it is the best so far. Returns whether no other can be better.
  bool tryChoice(SmallChoice choice) {
    Recording recording;
    try {
      recording = engine_.run(requestFor(choice), Engine::Keep::Findings);
      excuseUnwritten(recording, choice);
      if (!choice.partlyWritten.empty()) recording = engine_.run(requestFor(choice), Engine::Keep::Findings);
    } catch (const Error& error) {
      object(error.what());
      return false;
    }
    if (recording.launches[0].launch.threadCount() > kMostStandInThreads) return false;

    for (Finding& finding : recording.findings) {
      const auto isIt = [&](const RealFinding& real) { return areSameMistake(finding, real); };
      const bool counts =
          isLaunchMistake(finding.kind, finding.severity()) || finding.kind == FindingKind::LimitReached;
      if (!counts || std::ranges::any_of(real_.findings, isIt)) continue;
      finding.guessNote.clear();
      object(finding.message());
      return false;
    }

    const auto lost = std::ranges::count_if(real_.findings, [&](const RealFinding& real) {
      const auto isIt = [&](const Finding& finding) { return areSameMistake(finding, real); };
      return canBeKept(real) && std::ranges::none_of(recording.findings, isIt);
    });
    if (!best_ || lost < fewestLost_) {
      best_ = std::move(choice);
      fewestLost_ = lost;
    }
    return lost == 0;
  }

  /// Keeps the reason why the latest choice, which is the nearest to the real launch, will not do.
  void object(std::string reason) { objection_ = std::move(reason); }

  Engine& engine_;
  Request request_;
  const protocol::RealLaunch& real_;

  std::vector<std::string> sizes_;
  std::map<std::string, std::string> kept_;  ///< The other scalars, with their real values.
  std::vector<std::string> largeSettings_;   ///< The large integers among those.

  std::optional<SmallChoice> best_;
  ptrdiff_t fewestLost_ = 0;  ///< How many of the real launch's mistakes `best_` lacks.
  std::string objection_ = "it has too many threads";
};

}  // namespace

Request withSmallChoice(Engine& engine, Request request) {
  if (request.small && !request.small->choice) request.small->choice = SmallSearch(engine, request).run();
  return request;
}

}  // namespace warpwalk::engine

#include "inference/infer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "inference/block_candidates.hpp"
#include "inference/kernel_traits.hpp"
#include "inference/name_hints.hpp"
#include "inference/size_fit.hpp"
#include "inference/trial.hpp"

namespace warpwalk::inference {
namespace {

using lesson::Fill;
using lesson::LaunchFile;

/// Each size that is varied costs a trial run, so only this many are.
constexpr size_t kMostVariedSizes = 6;
/// A size above this is not varied, to keep the trials short.
constexpr int64_t kLargestVariedSize = 1 << 12;
/// The number of blocks along an axis for which the kernel suggests no formula.
constexpr const char* kTwoBlocks = "2";

std::vector<std::string> formulasOf(Dim3 extent, uint32_t rank) {
  std::vector<std::string> formulas;
  for (uint32_t axis = 0; axis < rank; ++axis) formulas.push_back(fmt::to_string(extent[axis]));
  return formulas;
}

/// Of an axis's bounds on an index that counts across blocks, the one with the largest value. A bound that cannot be
/// evaluated makes the search start afresh.
std::optional<KernelTraits::Bound> widestBound(const KernelTraits::Axis& axis, const lesson::Names& names) {
  std::optional<KernelTraits::Bound> widest;
  int64_t widestValue = 0;
  for (const KernelTraits::Bound& bound : axis.bounds) {
    if (!bound.byBlock) continue;
    const std::optional<int64_t> value = lesson::tryEvaluate(bound.formula, names);
    if (!value) {
      widest.reset();
    } else if (!widest || *value > widestValue) {
      widest = bound;
      widestValue = *value;
    }
  }
  return widest;
}

/// Chooses what a buffer holds at the start, from what the kernel did with it in a trial.
void guessFill(const std::string& name, const Reach& reach, lesson::BufferSpec& spec) {
  if (reach.atomic == "min") {
    // A minimum must start above the random inputs.
    spec.fill = Fill::Values;
    spec.values.entries = {{"100"}};
  } else if (!reach.atomic.empty()) {
    spec.fill = Fill::Zeros;
  } else if (!reach.changed()) {
    spec.fill = Fill::Random;
  } else if (!reach.read) {
    spec.fill = Fill::Unset;
  } else {
    // A buffer that is read and written is either added to, or transformed in place.
    spec.fill = soundsLikeResult(name) ? Fill::Zeros : Fill::Random;
  }
}

/// Completes one launch of a file. It finds a block that the kernel runs cleanly with, runs trials with several sizes,
/// and fits a formula to how far they reach into each buffer. Whatever the user chose, the trials use sizes that the
/// launch fits exactly, so that the user's mistakes do not get into the formulas.
class Inference {
 public:
  /// The subject of each guess is added to `guessed`.
  Inference(LaunchFile& file, const setup::Build& build, uint32_t launch, std::vector<std::string>& guessed)
      : file_(file),
        build_(build),
        launch_(launch),
        program_(build.programs[launch]),
        traits_(program_),
        spec_(file.launches[launch]),
        guessed_(guessed) {}

  void run() {
    // Find what is left open. If nothing is, no trial is needed.
    const std::vector<std::string> openSizes = guessPlainParameters();
    const std::vector<setup::BufferUse> buffers = openBuffers();
    LaunchFormulas& formulas = spec_.formulas;
    const bool sharedIsOpen = formulas.shared.empty() && std::ranges::any_of(program_.sharedArrays, &Array::dynamic);
    const bool launchIsOpen = formulas.grid.empty() || formulas.block.empty() || sharedIsOpen;
    if (openSizes.empty() && buffers.empty() && !launchIsOpen) return;

    // Run the trials.
    const Dim3 block = chooseBlock();
    const LaunchFile fitted = fittedTo(block);
    runTrials(fitted);

    // Fill in the sizes, then the launch, and then the buffers. Each may need those before it.
    for (const std::string& size : openSizes) {
      guess(size, file_.parameters[size].value, fitted.parameters.at(size).value);
    }
    fitSizeToGivenGrid(openSizes, block);
    if (formulas.block.empty()) guess("block", formulas.block, blockFormulas(block));
    if (formulas.grid.empty()) guess("grid", formulas.grid, fitted.launches[launch_].formulas.grid);
    if (sharedIsOpen) guess("shared", formulas.shared, sharedFormula());
    for (const setup::BufferUse& use : buffers) guessBuffer(use);
  }

 private:
  /// Writes a value into its place in the file, and notes that it is a guess.
  template <class T>
  void guess(const std::string& subject, T& place, std::type_identity_t<T> value) {
    place = std::move(value);
    guessed_.push_back(subject);
  }

  // What is open.

  /// Finds the parameters that are sizes, and gives a value to every other one that has none. Returns the sizes that
  /// have no value.
  std::vector<std::string> guessPlainParameters() {
    std::vector<std::string> openSizes;
    for (const Parameter& parameter : program_.parameters) {
      const std::string& name = parameter.name;
      if (parameter.type == Scalar::Pointer || spec_.arguments.contains(name)) continue;

      // A formula cannot name an element of an array, so such a parameter is never taken as a size.
      const std::optional<std::string> value = conventionalValue(parameter, traits_);
      const bool isSize = !value && name.find('[') == std::string::npos;
      if (isSize) sizes_.push_back(name);

      if (file_.parameters.contains(name)) continue;
      if (isSize) {
        openSizes.push_back(name);
      } else {
        guess(name, file_.parameters[name].value, value.value_or("1"));
      }
    }
    return openSizes;
  }

  /// The buffers that this launch is the first to take, and that lack a shape or a fill.
  [[nodiscard]] std::vector<setup::BufferUse> openBuffers() const {
    const auto isComplete = [&](const setup::BufferUse& use) {
      const auto spec = file_.buffers.find(use.array.name);
      if (spec == file_.buffers.end() || !spec->second.fill) return false;
      return use.variable != nullptr || !spec->second.shape.empty();
    };
    std::vector<setup::BufferUse> buffers = setup::buffersOf(file_, build_);
    std::erase_if(buffers, [&](const setup::BufferUse& use) {
      return use.launch != launch_ || use.array.hidden || isComplete(use);
    });
    return buffers;
  }

  // The block.

  /// The blocks to try, the best first.
  [[nodiscard]] std::vector<Dim3> candidates() const {
    std::vector<std::string> givenSizes;
    for (const std::string& size : sizes_) {
      if (file_.parameters.contains(size)) givenSizes.push_back(file_.parameters.at(size).value);
    }
    return blockCandidates(program_, traits_, givenSizes);
  }

  /// The user's own block, if it is made of plain numbers and the trials can use it.
  [[nodiscard]] std::optional<Dim3> givenBlock() const {
    const std::vector<std::string>& formulas = spec_.formulas.block;
    if (formulas.empty()) return std::nullopt;
    std::array<uint32_t, 3> sides{1, 1, 1};
    for (size_t axis = 0; axis < formulas.size(); ++axis) {
      const auto side = Value::parse(Scalar::U16, formulas[axis]);
      if (!side) return std::nullopt;
      sides[axis] = static_cast<uint32_t>(side->bits);
    }

    // A launch with too few dimensions is a mistake to be shown, so the buffers must not be cut to fit it.
    const Dim3 block{sides[0], sides[1], sides[2]};
    if (!isLegalBlock(block) || block.rank() < candidates()[0].rank()) return std::nullopt;
    return block;
  }

  [[nodiscard]] uint32_t misfitsWith(Dim3 block) const { return runTrial(fittedTo(block), build_, launch_).misfits; }

  /// The block for the trials. The user's own is taken unless it has misfits and some candidate has none.
  [[nodiscard]] Dim3 chooseBlock() const {
    const std::optional<Dim3> given = givenBlock();
    if (given && misfitsWith(*given) == 0) return *given;

    // Only shared memory, or code that never reads blockDim, can tie a kernel to one size of block.
    const bool anyBlockWillDo = program_.sharedArrays.empty() && traits_.axes[0].blockDim;
    Dim3 best;
    uint32_t fewest = kNone;
    for (const Dim3 block : candidates()) {
      const uint32_t misfits = misfitsWith(block);
      if (misfits < fewest) {
        best = block;
        fewest = misfits;
      }
      if (misfits == 0 || anyBlockWillDo) break;
    }
    return given && fewest > 0 ? *given : best;
  }

  /// The block as it goes into the file. A kernel that is written for a single block and has one size gets that size as
  /// its side, so that it has as many threads as its guard lets through.
  [[nodiscard]] std::vector<std::string> blockFormulas(Dim3 block) const {
    std::vector<std::string> formulas = formulasOf(block, block.rank());
    if (!program_.sharedArrays.empty() || sizes_.size() != 1) return formulas;
    for (uint32_t axis = 0; axis < formulas.size(); ++axis) {
      const KernelTraits::Axis& along = traits_.axes[axis];
      if (!along.blockIdx && !along.blockDim) formulas[axis] = sizes_[0];
    }
    return formulas;
  }

  // The grid and the sizes.

  /// The number of blocks along an axis, as a formula that covers the kernel's guard.
  [[nodiscard]] std::string gridFormula(uint32_t axis, const lesson::Names& names) const {
    const KernelTraits::Axis& along = traits_.axes[axis];
    if (!along.blockIdx) return "1";
    // A grid-stride loop works with any grid.
    if (along.gridDim) return kTwoBlocks;

    // Where the kernel has no guard, the size whose name fits the axis stands in for one, or else the first size.
    std::optional<KernelTraits::Bound> bound = widestBound(along, names);
    if (!bound) {
      if (sizes_.empty()) return kTwoBlocks;
      const auto named =
          std::ranges::find_if(sizes_, [&](const std::string& size) { return soundsLikeSizeAlong(axis, size); });
      bound = KernelTraits::Bound{
          .formula = named != sizes_.end() ? *named : sizes_[0], .byThread = along.threadIdx, .byBlock = true};
    }

    if (!bound->byThread) return bound->formula;
    return fmt::format("({0} + blockDim.{1} - 1) / blockDim.{1}", bound->formula, "xyz"[axis]);
  }

  /// The value that every size gets in the first trial with this block.
  [[nodiscard]] uint32_t sizeFor(Dim3 block) const {
    const KernelTraits::Axis& x = traits_.axes[0];
    const uint32_t side = std::max({block.x, block.y, block.z});
    if (!x.threadIdx) return 4;

    // With a guard such as `i < rows * cols`, it is the product of the sizes that fills the launch.
    const auto isProduct = [](const KernelTraits::Bound& bound) {
      return bound.formula.find('*') != std::string::npos;
    };
    if (std::ranges::any_of(x.bounds, isProduct)) return side <= 8 ? 4 : 8;

    // Otherwise the size fills two blocks, and a grid-stride loop makes two passes.
    const uint32_t blocks = x.blockIdx ? 2 : 1;
    const uint32_t passes = x.gridDim ? 2 : 1;
    return side * blocks * passes;
  }

  /// Gives the value 1 to each parameter that has none yet, such as those of later launches, so that the file can run.
  void fillOtherParameters(LaunchFile& file) const {
    for (const auto& [name, type] : setup::scalarsOf(file_, build_)) {
      file.parameters.try_emplace(name, lesson::ParameterSpec{"1"});
    }
  }

  /// A copy of the file with this block, and with sizes and a grid that fit it exactly.
  [[nodiscard]] LaunchFile fittedTo(Dim3 block) const {
    LaunchFile fitted = file_;
    for (const std::string& name : sizes_) fitted.parameters[name].value = fmt::to_string(sizeFor(block));
    fillOtherParameters(fitted);

    const lesson::Names names = lesson::namesOf(setup::settingsOf(fitted, build_));
    LaunchFormulas& formulas = fitted.launches[launch_].formulas;
    formulas = {.block = formulasOf(block, 3)};
    for (uint32_t axis = 0; axis < traits_.rank; ++axis) formulas.grid.push_back(gridFormula(axis, names));
    return fitted;
  }

  /// Makes the only size of a one-dimensional kernel fill the user's grid, so that `--grid 4 --block 8` alone means 32
  /// elements.
  void fitSizeToGivenGrid(const std::vector<std::string>& openSizes, Dim3 block) {
    if (traits_.rank != 1 || sizes_.size() != 1 || openSizes.empty() || spec_.formulas.grid.empty()) return;
    const auto blocks = Value::parse(Scalar::U16, spec_.formulas.grid[0]);
    if (!blocks || blocks->bits == 0) return;

    // The first trial had two blocks' worth of elements. If that took two blocks, each element has its own thread.
    const KernelTraits::Axis& x = traits_.axes[0];
    const bool hasThreadPerElement = x.blockIdx && !x.gridDim && trials_[0].names["gridDim.x"] == 2;
    if (hasThreadPerElement) file_.parameters[openSizes[0]].value = fmt::to_string(blocks->bits * block.x);
  }

  // The trials.

  /// Runs the fitted file, and then again with one size or one side of the grid changed at a time.
  void runTrials(const LaunchFile& fitted) {
    trials_ = {runTrial(fitted, build_, launch_)};

    // A single block that guards its index cannot reach further than it has threads, so its sizes are halved instead of
    // doubled.
    const bool halves = !traits_.axes[0].blockIdx && !traits_.axes[0].bounds.empty();
    const auto vary = [&](std::string& formula) {
      const int64_t value = lesson::evaluate(formula, trials_[0].names);
      formula = fmt::to_string(halves ? (value + 1) / 2 : value * 2);
    };

    for (size_t i = 0; i < std::min(sizes_.size(), kMostVariedSizes); ++i) {
      if (trials_[0].names[sizes_[i]] > kLargestVariedSize) continue;
      LaunchFile varied = fitted;
      vary(varied.parameters[sizes_[i]].value);
      trials_.push_back(runTrial(varied, build_, launch_));
    }

    // A side of the grid that follows a size has been varied with it.
    for (uint32_t axis = 0; axis < traits_.rank; ++axis) {
      if (fitted.launches[launch_].formulas.grid[axis] != kTwoBlocks) continue;
      LaunchFile varied = fitted;
      vary(varied.launches[launch_].formulas.grid[axis]);
      trials_.push_back(runTrial(varied, build_, launch_));
    }
  }

  // Shared memory and the buffers.

  /// The factors of an array's length. `lengthIn` says how far a trial reached into the array, and `rowLengths` is as
  /// for fitSize.
  [[nodiscard]] std::vector<std::string> fitLength(const std::set<std::string>& rowLengths,
                                                   const std::function<uint64_t(const Trial&)>& lengthIn) const {
    std::vector<SizeSample> samples;
    samples.reserve(trials_.size());
    for (const Trial& trial : trials_) samples.push_back({trial.names, static_cast<int64_t>(lengthIn(trial))});

    // The trials say nothing about an array that the kernel did not touch.
    if (samples[0].length == 0) return {sizes_.empty() ? "1" : sizes_[0]};

    std::vector<std::string> factors = fitSize(samples, sizes_, rowLengths, traits_.rank);
    if (!factors.empty()) return factors;

    // No formula fits, so measure the length with the launch that will really run.
    LaunchFile actual = file_;
    fillOtherParameters(actual);
    return {fmt::to_string(std::max<uint64_t>(lengthIn(runTrial(actual, build_, launch_)), 1))};
  }

  /// A formula of blockDim.x for a length that was the same in all trials, if one is likely. The trials all have the
  /// same block, so they cannot tell a constant from such a formula.
  [[nodiscard]] std::optional<std::string> inTermsOfBlock(int64_t length) const {
    const lesson::Names& names = trials_[0].names;
    const int64_t threads = names.at("blockDim.x") * names.at("blockDim.y") * names.at("blockDim.z");
    if (length >= threads) return fmt::format("{} * blockDim.x + {}", length / threads, length % threads);

    const bool isOnePerWarp = traits_.usesWarps && length == divideRoundingUp(threads, kWarpSize);
    if (isOnePerWarp) return "(blockDim.x + 31) / 32";
    return std::nullopt;
  }

  /// The bytes of dynamic shared memory, as a formula.
  [[nodiscard]] std::string sharedFormula() const {
    std::vector<std::string> factors = fitLength({}, [](const Trial& trial) { return trial.dynamicShared.length; });
    const auto constant = Value::parse(Scalar::I64, factors[0]);
    if (constant && traits_.rank == 1) {
      if (const auto formula = inTermsOfBlock(constant->integer())) factors = {*formula};
    }

    for (std::string& factor : factors) {
      if (factor.find_first_of("+/") != std::string::npos) factor = "(" + factor + ")";
    }
    const Array& array = *std::ranges::find_if(program_.sharedArrays, &Array::dynamic);
    return fmt::format("{} * {}", fmt::join(factors, " * "), array.element.size);
  }

  /// The integer parameters that the kernel computes this buffer's addresses from. Of a matrix's sizes, those are the
  /// ones that make up the length of a row.
  [[nodiscard]] std::set<std::string> rowLengthsOf(const std::string& buffer) const {
    const auto parameter = std::ranges::find_if(
        program_.parameters, [&](const Parameter& each) { return spec_.argumentFor(each.name) == buffer; });
    const auto found = traits_.inAddresses.find(parameter->name);
    return found != traits_.inAddresses.end() ? found->second : std::set<std::string>{};
  }

  /// Fills in what a buffer lacks of its shape, its fill, and whether it is an output.
  void guessBuffer(const setup::BufferUse& use) {
    const std::string& name = use.array.name;
    const Reach& reach = trials_[0].buffers.at(name);
    lesson::BufferSpec& spec = file_.buffers[name];

    // A module's variable has its shape already. A host program would fill a constant table that has no initialiser.
    if (use.variable != nullptr) {
      if (!use.variable->hasInitialiser && reach.read && !reach.changed()) spec.fill = Fill::Random;
      if (!spec.output) spec.output = reach.changed();
      return;
    }

    if (spec.shape.empty()) {
      const auto lengthIn = [&](const Trial& trial) { return trial.buffers.at(name).length; };
      guess(name, spec.shape, fitLength(rowLengthsOf(name), lengthIn));
    }
    if (!spec.output) spec.output = reach.changed() || spec.fill == Fill::Unset;
    if (!spec.fill) guessFill(name, reach, spec);
  }

  LaunchFile& file_;
  const setup::Build& build_;
  uint32_t launch_;
  const Program& program_;
  KernelTraits traits_;
  lesson::LaunchSpec& spec_;
  std::vector<std::string>& guessed_;
  std::vector<std::string> sizes_;  ///< The parameters that seem to be sizes, in the kernel's order.
  std::vector<Trial> trials_;       ///< The first has the fitted sizes, and each other one differs from it in one.
};

}  // namespace

std::vector<std::string> completeLaunchFile(LaunchFile& file, const setup::Build& build) {
  std::vector<std::string> guessed;
  for (uint32_t launch = 0; launch < file.launches.size(); ++launch) Inference(file, build, launch, guessed).run();
  return guessed;
}

}  // namespace warpwalk::inference

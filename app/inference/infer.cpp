#include "inference/infer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "analysis/checks/launch_limits.hpp"
#include "base/error.hpp"
#include "inference/kernel_traits.hpp"
#include "inference/size_fit.hpp"
#include "inference/trial.hpp"

namespace warpwalk::inference {
namespace {

using lesson::Fill;
using lesson::LaunchFile;

constexpr size_t kMostVariedSizes = 6;
/// With more elements than this, the user is after a realistic launch rather than a readable one.
constexpr int64_t kLargeSize = 512;

bool nameHas(std::string name, std::initializer_list<std::string_view> parts) {
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return std::ranges::any_of(parts, [&](std::string_view part) { return name.find(part) != std::string::npos; });
}

/// The value that a parameter's name or type suggests; nothing for one that seems to be a size.
std::optional<std::string> conventionalValue(const Parameter& parameter, const KernelTraits& traits) {
  const std::string& name = parameter.name;
  if (parameter.type == Scalar::Bool) return "true";
  if (isFloat(parameter.type)) return nameHas(name, {"eps", "tol"}) ? "0.001" : "2";
  if (nameHas(name, {"iter", "steps", "rounds", "repeat", "channel", "mask", "filter", "kernel", "window"})) return "3";
  if (nameHas(name, {"start", "begin", "first", "base"})) return "0";
  if (nameHas(name, {"offset", "shift", "step", "radius", "halo", "pad", "inc"})) return "1";
  if (nameHas(name, {"stride"}) && traits.rank == 1) return "1";
  if (!traits.steering.contains(name) && name.size() > 1 &&
      nameHas(name, {"size", "len", "num", "count", "width", "height", "rows", "cols"})) {
    return std::nullopt;
  }
  return traits.steering.contains(name) || name == "n" || name == "N" ? std::nullopt : std::optional("3");
}

std::vector<std::string> formulasOf(Dim3 extent, uint32_t rank) {
  std::vector<std::string> formulas;
  for (uint32_t axis = 0; axis < rank; ++axis) formulas.push_back(fmt::to_string(extent[axis]));
  return formulas;
}

/// Completes one launch. The trials use sizes that the launch fits exactly, whatever the user chose.
class Inference {
 public:
  Inference(LaunchFile& file, const setup::Build& build, uint32_t launch, std::vector<std::string>& guessed)
      : file_(file),
        build_(build),
        launch_(launch),
        program_(build.programs[launch]),
        traits_(program_),
        spec_(file.launches[launch]),
        guessed_(guessed) {}

  void run() {
    const std::vector<std::string> openSizes = guessPlainParameters();
    LaunchFormulas& formulas = spec_.formulas;
    const bool dynamic = std::ranges::any_of(program_.sharedArrays, &Array::dynamic);
    const std::vector<setup::BufferUse> buffers = openBuffers();
    if (openSizes.empty() && buffers.empty() && !formulas.grid.empty() && !formulas.block.empty() &&
        (!dynamic || !formulas.shared.empty())) {
      return;
    }

    const Dim3 block = chooseBlock();
    const LaunchFile fitted = fittedTo(block);
    takeSamples(fitted);
    for (const std::string& size : openSizes) {
      guess(size, file_.parameters[size].value, fitted.parameters.at(size).value);
    }
    fitSizesToGivenGrid(openSizes, block);
    if (formulas.block.empty()) guess("block", formulas.block, blockFormulas(block));
    if (formulas.grid.empty()) guess("grid", formulas.grid, fitted.launches[launch_].formulas.grid);
    if (dynamic && formulas.shared.empty()) guess("shared", formulas.shared, sharedFormula());
    for (const setup::BufferUse& use : buffers) guessBuffer(use);
  }

 private:
  template <class T>
  void guess(const std::string& subject, T& place, std::type_identity_t<T> value) {
    place = std::move(value);
    guessed_.push_back(subject);
  }

  /// Returns the sizes that still have no value.
  std::vector<std::string> guessPlainParameters() {
    std::vector<std::string> open;
    for (const Parameter& parameter : program_.parameters) {
      if (parameter.type == Scalar::Pointer || spec_.arguments.contains(parameter.name)) continue;
      const auto value = conventionalValue(parameter, traits_);
      if (!value && parameter.name.find('[') == std::string::npos) sizes_.push_back(parameter.name);
      if (file_.parameters.contains(parameter.name)) continue;
      if (sizes_.empty() || sizes_.back() != parameter.name) {
        guess(parameter.name, file_.parameters[parameter.name].value, value.value_or("1"));
      } else {
        open.push_back(parameter.name);
      }
    }
    return open;
  }

  [[nodiscard]] std::vector<setup::BufferUse> openBuffers() const {
    std::vector<setup::BufferUse> buffers = setup::buffersOf(file_, build_);
    std::erase_if(buffers, [&](const setup::BufferUse& use) {
      const auto spec = file_.buffers.find(use.array.name);
      const bool complete =
          spec != file_.buffers.end() && spec->second.fill && (!spec->second.shape.empty() || use.variable != nullptr);
      return use.launch != launch_ || use.array.hidden || complete;
    });
    return buffers;
  }

  /// In order of preference: mostly, the smaller the picture the better.
  [[nodiscard]] std::vector<Dim3> blockCandidates() const {
    const auto& axes = traits_.axes;
    const auto cube = [&](uint32_t side) {
      return Dim3{axes[0].threadIdx ? side : 1, axes[1].threadIdx ? side : 1, axes[2].threadIdx ? side : 1};
    };
    const uint32_t rank = cube(2).rank();
    const auto isLarge = [&](const std::string& formula) {
      return lesson::tryEvaluate(formula, {}) > (rank == 1 ? kLargeSize : kLargeSize / 8);
    };
    const bool large =
        std::ranges::any_of(sizes_,
                            [&](const std::string& size) {
                              return file_.parameters.contains(size) && isLarge(file_.parameters.at(size).value);
                            }) ||
        std::ranges::any_of(axes[0].bounds, [&](const auto& bound) { return isLarge(bound.formula); });
    const uint32_t readable = rank == 3 ? 2 : rank == 2 || axes[0].blockIdx ? 4 : 8;
    Dim3 usual = cube(large ? (rank == 1 ? 256 : rank == 2 ? 16 : 8) : readable);
    if (traits_.usesWarps && usual.x < kWarpSize) usual = {kWarpSize, rank > 1 ? 2U : 1U};
    std::vector<Dim3> candidates;
    if (program_.maxThreads != 0 && rank == 1) candidates.push_back(cube(program_.maxThreads));
    candidates.push_back(usual);
    for (const Array& array : program_.sharedArrays) {
      if (array.dynamic || array.shape.empty()) continue;
      const auto columns = static_cast<uint32_t>(array.shape.back());
      const auto rows = static_cast<uint32_t>(array.shape.front());
      if (rank == 1) {
        candidates.insert(candidates.end(),
                          {cube(std::bit_floor(columns)), cube(columns), cube(columns / 2), cube(columns * kWarpSize)});
      }
      // A tile's size is usually in the index formulas too, where another block may go wrong without a fault.
      if (rank > 1) {
        candidates.insert(
            array.shape.size() > 1 ? candidates.begin() : candidates.end(),
            {cube(std::bit_floor(rows)), cube(rows), {columns, rows}, {rows, columns}, {std::bit_floor(columns), 8}});
      }
    }
    for (const uint32_t side : {8U, 16U, 32U, 64U, 128U, 256U, 512U, 1024U}) candidates.push_back(cube(side));
    std::vector<Dim3> distinct;
    for (const Dim3 block : candidates) {
      if (block.volume() > 0 && block.volume() <= analysis::kMostThreadsPerBlock &&
          std::ranges::count(distinct, block) == 0) {
        distinct.push_back(block);
      }
    }
    return distinct;
  }

  [[nodiscard]] std::optional<Dim3> givenBlock() const {
    std::array<uint32_t, 3> sides{1, 1, 1};
    for (size_t axis = 0; axis < spec_.formulas.block.size(); ++axis) {
      const auto side = Value::parse(Scalar::U16, spec_.formulas.block[axis]);
      if (!side) return std::nullopt;
      sides[axis] = static_cast<uint32_t>(side->bits);
    }
    const Dim3 block{sides[0], sides[1], sides[2]};
    // A launch with too few dimensions is a mistake to be shown, so the buffers must not be cut to fit it.
    const bool usable = block.volume() > 0 && block.volume() <= analysis::kMostThreadsPerBlock &&
                        block.rank() >= blockCandidates()[0].rank();
    return spec_.formulas.block.empty() || !usable ? std::nullopt : std::optional(block);
  }

  [[nodiscard]] Dim3 chooseBlock() const {
    const auto given = givenBlock();
    if (given && runTrial(fittedTo(*given), build_, launch_).misfits == 0) return *given;
    Dim3 best;
    uint32_t fewest = kNone;
    for (const Dim3 block : blockCandidates()) {
      const uint32_t misfits = runTrial(fittedTo(block), build_, launch_).misfits;
      if (misfits < fewest) best = block;
      fewest = std::min(fewest, misfits);
      // Only shared memory or a missing blockDim can tie a kernel to one size of block.
      if (misfits == 0 || (program_.sharedArrays.empty() && traits_.axes[0].blockDim)) break;
    }
    return given && fewest > 0 ? *given : best;
  }

  /// A single block has as many threads as its guard lets through.
  [[nodiscard]] std::vector<std::string> blockFormulas(Dim3 block) const {
    std::vector<std::string> formulas = formulasOf(block, block.rank());
    for (uint32_t axis = 0; axis < formulas.size(); ++axis) {
      const KernelTraits::Axis& along = traits_.axes[axis];
      if (along.blockIdx || along.blockDim || !program_.sharedArrays.empty() || sizes_.size() != 1) continue;
      formulas[axis] = sizes_[0];
    }
    return formulas;
  }

  [[nodiscard]] std::string gridFormula(uint32_t axis, const lesson::Names& names) const {
    const KernelTraits::Axis& along = traits_.axes[axis];
    if (!along.blockIdx) return "1";
    if (along.gridDim) return "2";
    std::optional<KernelTraits::Bound> widest;
    for (const KernelTraits::Bound& bound : along.bounds) {
      try {
        if (bound.byBlock &&
            (!widest || lesson::evaluate(bound.formula, names) > lesson::evaluate(widest->formula, names))) {
          widest = bound;
        }
        if (widest) lesson::evaluate(widest->formula, names);
      } catch (const Error&) {
        widest.reset();
      }
    }
    if (!widest && sizes_.empty()) return "2";
    if (!widest) {
      const auto named = std::ranges::find_if(sizes_, [&](const std::string& size) {
        return axis == 0 ? nameHas(size, {"width", "col"}) : nameHas(size, {"height", "row"});
      });
      widest = {named != sizes_.end() ? *named : sizes_[0], along.threadIdx, true};
    }
    return widest->byThread ? fmt::format("({0} + blockDim.{1} - 1) / blockDim.{1}", widest->formula, "xyz"[axis])
                            : widest->formula;
  }

  /// The file with this block, two of them along each axis, and sizes to match.
  [[nodiscard]] LaunchFile fittedTo(Dim3 block) const {
    LaunchFile fitted = file_;
    const KernelTraits::Axis& x = traits_.axes[0];
    const uint32_t side = std::max({block.x, block.y, block.z});
    const bool product =
        std::ranges::any_of(x.bounds, [](const auto& bound) { return bound.formula.find('*') != std::string::npos; });
    const uint32_t size = !x.threadIdx           ? 4
                          : product && side <= 8 ? 4
                          : product              ? 8
                                                 : side * (x.blockIdx ? 2 : 1) * (x.gridDim ? 2 : 1);
    for (const std::string& name : sizes_) fitted.parameters[name].value = fmt::to_string(size);
    for (const auto& [name, type] : setup::scalarsOf(file_, build_)) {
      fitted.parameters.try_emplace(name, lesson::ParameterSpec{"1"});
    }
    const lesson::Names names = lesson::namesOf(setup::settingsOf(fitted, build_));
    LaunchFormulas& formulas = fitted.launches[launch_].formulas;
    formulas = {.block = formulasOf(block, 3)};
    for (uint32_t axis = 0; axis < traits_.rank; ++axis) formulas.grid.push_back(gridFormula(axis, names));
    return fitted;
  }

  void takeSamples(const LaunchFile& fitted) {
    trials_ = {runTrial(fitted, build_, launch_)};
    // A single block that guards its index cannot reach further than it has threads, so its sizes are halved instead.
    const bool halves = !traits_.axes[0].blockIdx && !traits_.axes[0].bounds.empty();
    const auto vary = [&](const auto& placeIn) {
      LaunchFile varied = fitted;
      std::string& formula = placeIn(varied);
      const int64_t value = lesson::evaluate(formula, trials_[0].names);
      formula = fmt::to_string(halves ? (value + 1) / 2 : value * 2);
      trials_.push_back(runTrial(varied, build_, launch_));
    };
    for (size_t i = 0; i < std::min(sizes_.size(), kMostVariedSizes); ++i) {
      if (trials_[0].names[sizes_[i]] <= 1 << 12) {
        vary([&](LaunchFile& varied) -> std::string& { return varied.parameters[sizes_[i]].value; });
      }
    }
    for (uint32_t axis = 0; axis < traits_.rank; ++axis) {
      if (fitted.launches[launch_].formulas.grid[axis] != "2") continue;
      vary([&](LaunchFile& varied) -> std::string& { return varied.launches[launch_].formulas.grid[axis]; });
    }
  }

  /// `--grid 4 --block 8` alone means 32 elements.
  void fitSizesToGivenGrid(const std::vector<std::string>& openSizes, Dim3 block) {
    const LaunchFormulas& formulas = spec_.formulas;
    const auto blocks = formulas.grid.empty() ? std::nullopt : Value::parse(Scalar::U16, formulas.grid[0]);
    if (!blocks || blocks->bits == 0 || traits_.axes[0].gridDim || !traits_.axes[0].blockIdx || sizes_.size() != 1 ||
        openSizes.empty()) {
      return;
    }
    if (traits_.rank == 1 && trials_[0].names["gridDim.x"] == 2) {
      file_.parameters[openSizes[0]].value = fmt::to_string(blocks->bits * block.x);
    }
  }

  /// `reachIn` picks the array out of a trial.
  template <class ReachIn>
  [[nodiscard]] std::vector<std::string> fitLength(const std::set<std::string>& rowLengths, ReachIn reachIn) const {
    std::vector<SizeSample> samples;
    samples.reserve(trials_.size());
    for (const Trial& trial : trials_) samples.push_back({trial.names, static_cast<int64_t>(reachIn(trial).length)});
    if (samples[0].length == 0) return {sizes_.empty() ? "1" : sizes_[0]};
    std::vector<std::string> factors = fitSize(samples, sizes_, rowLengths, traits_.rank);
    if (!factors.empty()) return factors;
    LaunchFile actual = file_;
    for (const auto& [name, type] : setup::scalarsOf(file_, build_)) {
      actual.parameters.try_emplace(name, lesson::ParameterSpec{"1"});
    }
    return {fmt::to_string(std::max<uint64_t>(reachIn(runTrial(actual, build_, launch_)).length, 1))};
  }

  [[nodiscard]] std::string sharedFormula() const {
    const Array& array = *std::ranges::find_if(program_.sharedArrays, &Array::dynamic);
    std::vector<std::string> factors = fitLength({}, [](const Trial& trial) { return trial.dynamicShared; });
    // The trials keep one size of block, so a constant may stand for a multiple of it.
    const auto constant = Value::parse(Scalar::I64, factors[0]);
    const lesson::Names& names = trials_[0].names;
    const int64_t threads = names.at("blockDim.x") * names.at("blockDim.y") * names.at("blockDim.z");
    if (constant && traits_.rank == 1) {
      const int64_t length = constant->integer();
      if (length >= threads) factors = {fmt::format("{} * blockDim.x + {}", length / threads, length % threads)};
      if (length < threads && traits_.usesWarps && length == divideRoundingUp(threads, kWarpSize)) {
        factors = {"(blockDim.x + 31) / 32"};
      }
    }
    for (std::string& factor : factors) {
      factor = factor.find_first_of("+/") == std::string::npos ? factor : "(" + factor + ")";
    }
    return fmt::format("{} * {}", fmt::join(factors, " * "), array.element.size);
  }

  void guessBuffer(const setup::BufferUse& use) {
    const std::string& name = use.array.name;
    const Reach& reach = trials_[0].buffers.at(name);
    lesson::BufferSpec& spec = file_.buffers[name];
    const bool changed = reach.writtenCount > 0 || !reach.atomic.empty();
    if (use.variable != nullptr) {
      // A host program would fill a constant table that has no initialiser.
      if (!use.variable->hasInitialiser && reach.read && !changed) spec.fill = Fill::Random;
      if (!spec.output) spec.output = changed;
      return;
    }
    const auto parameter = std::ranges::find_if(program_.parameters,
                                                [&](const Parameter& p) { return spec_.argumentFor(p.name) == name; });
    if (spec.shape.empty()) {
      const auto rowLengths = traits_.inAddresses.find(parameter->name);
      guess(name, spec.shape,
            fitLength(rowLengths == traits_.inAddresses.end() ? std::set<std::string>{} : rowLengths->second,
                      [&](const Trial& trial) { return trial.buffers.at(name); }));
    }
    if (!spec.output) spec.output = changed || spec.fill == Fill::Unset;
    if (spec.fill) return;
    const bool accumulates =
        !reach.atomic.empty() ||
        (changed && (nameHas(name, {"out", "res", "sum", "hist", "count", "total"}) || name == "c" || name == "C"));
    spec.fill = changed && !reach.read && reach.atomic.empty() ? Fill::Unset : accumulates ? Fill::Zeros : Fill::Random;
    if (reach.atomic != "min") return;
    spec.fill = Fill::Values;
    spec.values.entries = {{"100"}};
  }

  LaunchFile& file_;
  const setup::Build& build_;
  uint32_t launch_;
  const Program& program_;
  KernelTraits traits_;
  lesson::LaunchSpec& spec_;
  std::vector<std::string>& guessed_;
  std::vector<std::string> sizes_;  ///< The parameters that seem to be sizes.
  std::vector<Trial> trials_;
};

}  // namespace

std::vector<std::string> completeLaunchFile(LaunchFile& file, const setup::Build& build) {
  std::vector<std::string> guessed;
  for (uint32_t launch = 0; launch < file.launches.size(); ++launch) Inference(file, build, launch, guessed).run();
  return guessed;
}

}  // namespace warpwalk::inference

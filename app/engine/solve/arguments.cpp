#include "engine/solve/arguments.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "engine/solve/lengths.hpp"
#include "engine/user_images.hpp"
#include "inference/infer.hpp"
#include "setup/setup.hpp"
#include "source/signature.hpp"

namespace warpwalk::engine {
namespace {

using lesson::Fill;

bool soundsLikeOutput(const std::string& name) {
  return hasNamePart(name, {"out", "res", "sum", "hist", "count", "total", "loss", "dst", "grad", "mse", "dot"}) ||
         source::isOneOf(name, {"c", "C", "d_c", "d_C"});
}

/// Makes a buffer go through all the numbers below `count`, in a mixed order that begins with the largest.
void listValues(lesson::BufferSpec& spec, int64_t count) {
  constexpr int64_t kMostListed = 1 << 20;
  count = std::clamp<int64_t>(count, 1, kMostListed);
  int64_t step = count / 3 + 1;
  while (std::gcd(step, count) != 1) ++step;

  spec.fill = Fill::Values;
  for (int64_t i = 0; i < count; ++i) spec.values.entries.push_back({fmt::to_string(count - 1 - i * step % count)});
}

/// Works out all that the user left open of a call of solve().
class SolveGuesser {
 public:
  SolveGuesser(lesson::LaunchFile& file, const setup::Build& build, const TrySolve& trySolve)
      : file_(file), build_(build), trySolve_(trySolve), scalars_(guessScalars(build.programs[0].parameters)) {
    for (const Parameter& parameter : build.programs[0].parameters) {
      if (parameter.type == Scalar::Pointer) pointers_.push_back(&parameter);
    }

    // The trials have sizes of their own. They take the user's other values, unless those might not fit such sizes.
    constexpr int64_t kLargestTakenValue = 10;
    for (SolveScalar& scalar : scalars_) {
      if (!file.parameters.contains(scalar.name) || scalar.role == ScalarRole::Size) continue;
      const std::string& given = file.parameters.at(scalar.name).value;
      const std::optional<Value> number = Value::parse(Scalar::F64, given);
      const bool isTaken = scalar.role == ScalarRole::Other
                               ? number || Value::parse(Scalar::Bool, given)
                               : number && number->number() > 1 && number->number() <= kLargestTakenValue;
      if (isTaken) scalar.value = scalar.otherValue = given;
    }
  }

  std::vector<std::string> complete(FixedShapes fixed) {
    Trials trials = runTrials();
    const int64_t tile = needsWholeTiles(trials) ? tryWholeTiles(trials) : 0;
    const SolveTrial& trial = trials.first;
    const std::vector<std::string> names = bufferNames();
    const std::vector<ShapeFormulas> shapes = guessShapes(names, scalars_, trial, trials.second);

    for (const SolveScalar& scalar : scalars_) {
      if (file_.parameters.try_emplace(scalar.name, lesson::ParameterSpec{scalar.value}).second) {
        open_.push_back(scalar.name);
      }
    }
    for (size_t i = 0; i < names.size(); ++i) file_.buffers[names[i]].shape = shapes[i];
    exposeShortRows(trial);
    followImages(fixed);
    followShapes(fixed);
    fitWindows();
    if (tile != 0) remarkOnTile(tile);

    std::vector<std::string> guessed = open_;
    for (const Parameter* pointer : pointers_) {
      lesson::BufferSpec& spec = file_.buffers[pointer->name];
      if (!spec.fill) chooseContents(*pointer, trial.buffers.at(pointer->name), spec);
      if (!fixed.contains(pointer->name)) guessed.push_back(pointer->name);
    }
    return guessed;
  }

 private:
  /// A trial with the sizes that are then guessed, and one with others.
  using Trials = std::pair<SolveTrial, SolveTrial>;

  [[nodiscard]] std::vector<std::string> bufferNames() const {
    std::vector<std::string> names;
    names.reserve(pointers_.size());
    for (const Parameter* pointer : pointers_) names.push_back(pointer->name);
    return names;
  }

  [[nodiscard]] const SolveScalar* firstWith(ScalarRole role) const {
    const auto found = std::ranges::find(scalars_, role, &SolveScalar::role);
    return found != scalars_.end() ? &*found : nullptr;
  }

  /// The value that a scalar has in a file. It is 0 if that is not an integer.
  [[nodiscard]] int64_t valueIn(const lesson::LaunchFile& file, const std::string& name) const {
    return lesson::tryEvaluate(name, lesson::namesOf(setup::settingsOf(file, build_))).value_or(0);
  }

  // The trials.

  /// Calls solve() with buffers of `room` elements each.
  SolveTrial tryWith(std::string SolveScalar::* value, int64_t room) const {
    lesson::LaunchFile file = file_;
    file.parameters.clear();
    file.buffers.clear();
    for (const SolveScalar& scalar : scalars_) file.parameters[scalar.name].value = scalar.*value;
    for (const Parameter* pointer : pointers_) {
      lesson::BufferSpec& spec = file.buffers[pointer->name];
      spec.shape = {fmt::to_string(room)};
      spec.fill = Fill::Zeros;
      if (pointer->pointsToConst || !soundsLikeOutput(pointer->name)) chooseInput(*pointer, file, spec);
    }
    return usageIn(trySolve_(file));
  }

  /// More elements than any product of the dimensions has, with the largest taken twice, within reason.
  [[nodiscard]] int64_t roomForProducts() const {
    constexpr double kLeast = 1 << 14;
    constexpr double kMost = 1 << 20;
    double product = 4;
    double largest = 1;
    int sizes = 0;
    for (const SolveScalar& scalar : scalars_) {
      if (scalar.role == ScalarRole::Other) continue;
      product *= std::stod(scalar.value);
      largest = std::max(largest, std::stod(scalar.value));
      if (scalar.role == ScalarRole::Size) ++sizes;
    }
    return static_cast<int64_t>(std::clamp(sizes < 3 ? product * largest : product, kLeast, kMost));
  }

  Trials runTrials() {
    const int64_t room = roomForProducts();
    SolveTrial trial = tryWith(&SolveScalar::value, room);
    if (firstWith(ScalarRole::Size) == nullptr) return {trial, trial};

    // A call that hangs or crashes would do so again, so the second trial is taken to have touched nothing.
    if (!trial.finished) {
      SolveTrial skipped = trial;
      for (auto& [name, usage] : skipped.buffers) usage = {};
      for (const SolveScalar& scalar : scalars_) {
        if (scalar.role == ScalarRole::Size) skipped.names[scalar.name] = std::stoll(scalar.otherValue);
      }
      return {trial, skipped};
    }

    if (!holdsOnlyVectors(trial) || trial.largestGrid > 1) return {trial, tryWith(&SolveScalar::otherValue, room)};

    // Vectors grow until they need a second block. A launch that always has one block gets more elements than threads.
    constexpr std::array<std::array<int64_t, 3>, 3> kLengths{{{307, 347, 389}, {1103, 1213, 1301}, {4507, 4603, 4703}}};
    constexpr uint64_t kMostWork = 1'000'000;
    const SolveTrial first = trial;
    std::optional<std::pair<SolveTrial, std::vector<SolveScalar>>> enoughForOneBlock;
    for (const auto& lengths : kLengths) {
      size_t next = 0;
      for (SolveScalar& scalar : scalars_) {
        if (scalar.role == ScalarRole::Size) scalar.value = fmt::to_string(lengths[next++ % lengths.size()]);
      }
      trial = tryWith(&SolveScalar::value, std::max(room, 4 * kLongestVector * lengths.back()));
      if (trial.largestGrid > 1) return {trial, first};
      if (!enoughForOneBlock && std::cmp_greater(lengths[0], trial.largestBlock)) enoughForOneBlock = {trial, scalars_};
      if (trial.laneSteps > kMostWork) break;
    }
    if (enoughForOneBlock) std::tie(trial, scalars_) = *enoughForOneBlock;
    return {trial, first};
  }

  /// Whether no buffer seems to be a matrix. Threads without a guard may reach as far as their block does.
  [[nodiscard]] bool holdsOnlyVectors(const SolveTrial& trial) const {
    int64_t most = 0;
    for (const SolveScalar& scalar : scalars_) {
      if (scalar.role == ScalarRole::Size) most += kLongestVector * std::stoll(scalar.value);
    }
    const auto block = static_cast<int64_t>(trial.largestBlock);
    return std::ranges::all_of(trial.buffers, [&](const auto& buffer) {
      const int64_t reach = buffer.second.reach;
      return reach <= most || (block != 0 && reach % block == 0);
    });
  }

  // Whole tiles.

  /// For each buffer that a trial touched, how far it reached beyond the shape that the two trials suggest.
  [[nodiscard]] std::vector<int64_t> overrunsIn(const SolveTrial& trial, const Trials& trials) const {
    const std::vector<std::string> names = bufferNames();
    const std::vector<ShapeFormulas> shapes = guessShapes(names, scalars_, trials.first, trials.second);
    std::vector<int64_t> overruns;
    for (size_t i = 0; i < names.size(); ++i) {
      const std::string product = fmt::format("({})", fmt::join(shapes[i], ") * ("));
      const int64_t reach = trial.buffers.at(names[i]).reach;
      if (reach != 0) overruns.push_back(reach - lesson::tryEvaluate(product, trial.names).value_or(0));
    }
    return overruns;
  }

  /// Whether nothing in the code allows for a partial tile. A grid that is rounded up does, so a kernel which then
  /// lacks its guard has a mistake, unless its own loops take whole tiles.
  [[nodiscard]] bool needsWholeTiles(const Trials& trials) const {
    const SolveTrial& trial = trials.first;
    if (trial.hasGuards || firstWith(ScalarRole::Size) == nullptr || trial.largestBlock == 0) return false;
    const std::vector<int64_t> overruns = overrunsIn(trial, trials);
    if (overruns.empty()) return true;
    return trial.loopsOverTiles ? std::ranges::count(overruns, 0) != std::ssize(overruns)
                                : std::ranges::max(overruns) <= 0 && std::ranges::min(overruns) < 0;
  }

  /// Looks for the smallest tile with whose multiples the code covers its buffers exactly. If there is one, it is
  /// returned, and the sizes and the trials become those. Otherwise the result is 0.
  int64_t tryWholeTiles(Trials& trials) {
    constexpr int kMostDoublings = 3;
    constexpr int64_t kSmallestMatrixTile = 16;
    const std::vector<SolveScalar> ragged = scalars_;
    const bool isVector = std::ranges::count(scalars_, ScalarRole::Size, &SolveScalar::role) == 1 &&
                          holdsOnlyVectors(trials.first) && trials.first.hasOnlyRowBlocks;
    const int64_t smallest = isVector ? static_cast<int64_t>(trials.first.largestBlock) : kSmallestMatrixTile;

    for (int64_t tile = smallest; tile <= smallest << kMostDoublings; tile *= 2) {
      // The sizes still differ from each other, and one tile is no test of the grid.
      constexpr std::array<int64_t, 3> kTiles{2, 3, 1};
      size_t next = 0;
      for (SolveScalar& scalar : scalars_) {
        if (scalar.role != ScalarRole::Size) continue;
        scalar.value = fmt::to_string(tile * kTiles[next % kTiles.size()]);
        scalar.otherValue = fmt::to_string(tile * kTiles[++next % kTiles.size()]);
      }

      const int64_t room = roomForProducts();
      Trials whole{tryWith(&SolveScalar::value, room), {}};
      if (whole.first.hasGuards || !whole.first.finished) break;
      if (whole.first.hasErrors) continue;
      whole.second = tryWith(&SolveScalar::otherValue, room);
      const auto isExact = [&](const SolveTrial& trial) {
        const std::vector<int64_t> overruns = overrunsIn(trial, whole);
        return !trial.hasErrors && !overruns.empty() && std::ranges::count(overruns, 0) == std::ssize(overruns);
      };
      if (!isExact(whole.first) || !isExact(whole.second)) continue;
      trials = std::move(whole);
      return tile;
    }
    scalars_ = ragged;
    return 0;
  }

  void remarkOnTile(int64_t tile) {
    std::vector<std::string> sizes = open_;
    std::erase_if(sizes, [&](const std::string& name) {
      return std::ranges::find(scalars_, name, &SolveScalar::name)->role != ScalarRole::Size;
    });
    if (sizes.empty()) return;
    file_.remarks.push_back(
        {std::string(inference::kWholeTiles),
         fmt::format("solve needs whole tiles, since it has no guard for a partial one, so {} {} of {}", listed(sizes),
                     sizes.size() == 1 ? "is a multiple" : "are multiples", tile)});
  }

  /// Code that steps through a matrix by the wrong size stays inside it if that size is the smaller one. The two sizes
  /// then change places, so that the mistake shows.
  void exposeShortRows(const SolveTrial& trial) {
    const auto isOpenSize = [&](const std::string& name) {
      const auto scalar = std::ranges::find(scalars_, name, &SolveScalar::name);
      return std::ranges::count(open_, name) != 0 && scalar->role == ScalarRole::Size;
    };
    for (const auto& [name, usage] : trial.buffers) {
      const ShapeFormulas& shape = file_.buffers[name].shape;
      if (shape.size() != 2 || !isOpenSize(shape[1]) || usage.strides.contains(trial.names.at(shape[1]))) continue;
      for (const auto& [size, value] : trial.names) {
        if (!isOpenSize(size) || value >= trial.names.at(shape[1]) || !usage.strides.contains(value)) continue;
        return std::swap(file_.parameters[size], file_.parameters[shape[1]]);
      }
    }
  }

  // The contents.

  /// Whether the kernels' names say that they need sorted input.
  [[nodiscard]] bool needsSortedInput() const {
    return std::ranges::any_of(source::kernelsIn(build_.unit.source.text), [](const source::Signature& kernel) {
      return hasNamePart(kernel.name, {"merge", "binary"}) && !hasNamePart(kernel.name, {"sort"});
    });
  }

  /// Gives an input values that are valid for what it seems to be.
  void chooseInput(const Parameter& pointer, const lesson::LaunchFile& file, lesson::BufferSpec& spec) const {
    const bool holdsIntegers = pointer.pointee.isScalar() && isInteger(pointer.pointee.fields[0].type);
    const SolveScalar* size = firstWith(ScalarRole::Size);
    const SolveScalar* bins = firstWith(ScalarRole::Bins);
    spec.fill = Fill::Random;

    if (holdsIntegers && size != nullptr && soundsLikeOffsets(pointer.name)) {
      // The entries are spread evenly over the rows.
      const int64_t rows = std::max<int64_t>(valueIn(file, size->name), 1);
      const int64_t entries = file.parameters.contains("nnz") ? valueIn(file, "nnz") : rows;
      spec.fill = Fill::Values;
      for (int64_t row = 0; row <= rows; ++row) spec.values.entries.push_back({fmt::to_string(row * entries / rows)});
    } else if (holdsIntegers && size != nullptr &&
               hasNamePart(pointer.name, {"idx", "index", "indices", "perm", "col"})) {
      // A permutation is valid for a gather and for a scatter. Column indices go up to the number of columns.
      const auto isWidth = [](const SolveScalar& each) {
        return each.role == ScalarRole::Size && hasNamePart(each.name, {"col"});
      };
      const auto width = std::ranges::find_if(scalars_, isWidth);
      listValues(spec, valueIn(file, width != scalars_.end() ? width->name : size->name));
    } else if (hasNamePart(pointer.name, {"sorted"}) || needsSortedInput()) {
      spec.fill = Fill::Ramp;
    } else if (holdsIntegers && bins != nullptr && valueIn(file, bins->name) > 1) {
      spec.range = {0, valueIn(file, bins->name) - 1};
    } else if (holdsIntegers && pointer.pointee.size == 1 && hasNamePart(pointer.name, {"text", "str", "letters"})) {
      spec.range = {'a', 'z'};
    } else if (pointer.pointee.fields[0].type == Scalar::U8) {
      listValues(spec, UINT8_MAX + 1);
    }
  }

  void chooseContents(const Parameter& pointer, const BufferUsage& usage, lesson::BufferSpec& spec) const {
    const bool isUntouchedOutput = usage.reach == 0 && soundsLikeOutput(pointer.name);
    if (!pointer.pointsToConst && !usage.readsInitialValues && (usage.written || isUntouchedOutput)) {
      spec.fill = Fill::Unset;
      return;
    }

    // With a beta, as in C = alpha A B + beta C, the old values are an input.
    const bool isSummedInto =
        pointers_.size() > 1 && soundsLikeOutput(pointer.name) && !file_.parameters.contains("beta");
    if (usage.addsAtomically || (usage.written && isSummedInto)) {
      spec.fill = Fill::Zeros;
    } else {
      chooseInput(pointer, file_, spec);
    }
  }

  // What follows from the user's shapes.

  /// The parameters in a formula that nobody has settled yet. The sizes come first.
  [[nodiscard]] std::vector<std::string> openNamesIn(const std::string& formula) const {
    std::vector<std::string> names;
    const source::Tokens tokens = source::tokenise(formula);
    for (const bool wantsSize : {true, false}) {
      for (const SolveScalar& scalar : scalars_) {
        const bool isOpen = std::ranges::count(open_, scalar.name) != 0 && source::has(tokens, scalar.name);
        if (isOpen && (scalar.role == ScalarRole::Size) == wantsSize) names.push_back(scalar.name);
      }
    }
    return names;
  }

  /// Gives the named parameters the smallest common value with which the formula is `target`, if there is one.
  bool trySettle(const std::vector<std::string>& unknowns, const std::string& formula, int64_t target) {
    lesson::Names names = lesson::namesOf(setup::settingsOf(file_, build_));
    const auto valueWith = [&](int64_t value) {
      for (const std::string& name : unknowns) names[name] = value;
      return lesson::tryEvaluate(formula, names).value_or(INT64_MAX);
    };

    // Every formula grows with its sizes, and none is much less than a hundredth of one.
    int64_t low = 0;
    int64_t high = unknowns.size() > 1 ? 1 << 12 : std::min<int64_t>(100 * (target + 1), INT32_MAX);
    while (low < high) {
      const int64_t middle = low + (high - low) / 2;
      if (valueWith(middle) < target) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (valueWith(low) != target) return false;
    for (const std::string& name : unknowns) settle(name, low);
    return true;
  }

  void settle(const std::string& name, int64_t value) {
    file_.parameters[name].value = fmt::to_string(value);
    std::erase(open_, name);
  }

  /// Makes the open parameters of a formula follow a length: as a square if that fits, and otherwise as near one.
  void follow(const std::string& formula, int64_t target) {
    const std::vector<std::string> unknowns = openNamesIn(formula);
    if (unknowns.empty()) return;
    const bool isProduct = formula.find_first_of("+-") == formula.npos;
    if (trySettle(isProduct ? unknowns : std::vector{unknowns[0]}, formula, target) || unknowns.size() == 1) return;

    // Take out the factors that are settled, and share the rest among the unknowns.
    lesson::Names names = lesson::namesOf(setup::settingsOf(file_, build_));
    for (const std::string& name : unknowns) names[name] = 1;
    const int64_t rest = target / std::max<int64_t>(lesson::tryEvaluate(formula, names).value_or(1), 1);
    auto side = std::max<int64_t>(std::llround(std::pow(rest, 1.0 / static_cast<double>(unknowns.size()))), 1);
    while (rest % side != 0) --side;
    settle(unknowns[0], side);
    follow(formula, target);
  }

  void followImages(FixedShapes& fixed) {
    std::set<std::string> settled;
    for (const auto& [name, parameter] : file_.parameters) {
      if (std::ranges::count(open_, name) == 0) settled.insert(name);
    }
    for (const std::string& name : fitImages(file_, fixed, settled, build_)) std::erase(open_, name);
  }

  void followShapes(const FixedShapes& fixed) {
    const auto productOf = [&](const std::string& name) {
      return fmt::format("({})", fmt::join(file_.buffers[name].shape, ") * ("));
    };
    const auto fitsEachSide = [&](const std::string& name) {
      return fixed.at(name).size() == file_.buffers[name].shape.size();
    };

    // The buffer that leaves the least doubt goes first.
    std::vector<std::string> left;
    for (const auto& [name, shape] : fixed) left.push_back(name);
    while (!left.empty()) {
      const auto next = std::ranges::min_element(left, {}, [&](const std::string& name) {
        return std::pair(!fitsEachSide(name), openNamesIn(productOf(name)).size());
      });
      const Shape& shape = fixed.at(*next);
      ShapeFormulas& formulas = file_.buffers[*next].shape;
      const auto volume = static_cast<int64_t>(volumeOf(shape));
      if (fitsEachSide(*next)) {
        for (size_t axis = 0; axis < shape.size(); ++axis) follow(formulas[axis], static_cast<int64_t>(shape[axis]));
      } else {
        follow(productOf(*next), volume);
      }

      // A flat list that fills the matrix keeps the matrix's shape.
      const lesson::Names names = lesson::namesOf(setup::settingsOf(file_, build_));
      if (shape.size() > 1 || lesson::tryEvaluate(productOf(*next), names) != volume) {
        formulas.clear();
        for (const uint64_t length : shape) formulas.push_back(fmt::to_string(length));
      }
      left.erase(next);
    }
  }

  /// A guessed window must not be larger than a size that the user gave.
  void fitWindows() {
    for (const SolveScalar& window : scalars_) {
      if (window.role != ScalarRole::Window || std::ranges::count(open_, window.name) == 0) continue;
      for (const SolveScalar& size : scalars_) {
        const int64_t most = size.role == ScalarRole::Size ? valueIn(file_, size.name) : INT64_MAX;
        if (most > 0 && most < valueIn(file_, window.name)) file_.parameters[window.name].value = fmt::to_string(most);
      }
    }
  }

  /// A buffer with at most this many elements for each of a size counts as a vector.
  static constexpr int64_t kLongestVector = 4;

  lesson::LaunchFile& file_;
  const setup::Build& build_;
  const TrySolve& trySolve_;
  std::vector<SolveScalar> scalars_;
  std::vector<const Parameter*> pointers_;
  std::vector<std::string> open_;  ///< The scalars that have a guessed value.
};

}  // namespace

std::vector<std::string> completeSolveArguments(lesson::LaunchFile& file, const FixedShapes& shapes,
                                                const setup::Build& build, const TrySolve& trySolve) {
  return SolveGuesser(file, build, trySolve).complete(shapes);
}

}  // namespace warpwalk::engine

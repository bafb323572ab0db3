#include "engine/small/variations.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "base/text.hpp"
#include "engine/small/scales.hpp"
#include "lesson/formula.hpp"
#include "source/tokens.hpp"

namespace warpwalk::engine {
namespace {

using lesson::Names;
using lesson::SmallChoice;
using protocol::RealLaunch;

/// Sizes that differ by no more than this belong together, as a filter's input and output do.
constexpr int64_t kLargestTiedDifference = 8;
constexpr int64_t kLongestPace = 4096;

/// Whether a size ends with a block, or within one.
enum class Ending : uint8_t { AsReal, AsGuessed, Whole };

std::string gridSubject(uint32_t axis) { return std::string(lesson::kGridAdjustment) + "xyz"[axis]; }

/// The real launch's integers, with its blockDim and gridDim.
Names namesOfReal(const RealLaunch& real) {
  const Launch launch{.grid = real.grid, .block = real.block};
  Names names = lesson::namesOf({}, &launch);
  for (const auto& [name, text] : real.scalars) {
    if (const auto value = Value::parse(Scalar::I64, text)) names[name] = value->integer();
  }
  return names;
}

class SizeScaler {
 public:
  SizeScaler(const GuessedScale& guessed, const RealLaunch& real)
      : guessed_(guessed),
        real_(real),
        launch_(guessed.recording.launches[0].launch),
        grid_(guessed.file.launches[0].formulas.grid),
        realNames_(namesOfReal(real)),
        names_(lesson::namesOf(guessed.recording.settings, &launch_)) {
    for (const std::string& size : guessed.sizes) {
      if (realNames_.contains(size) && names_.contains(size)) sizes_.push_back(size);
    }
    findTies();
    coverAsRealGridDoes();
  }

  [[nodiscard]] SmallChoice choose(Ending ending) const {
    SmallChoice choice = guessed_.scale;
    std::set<int64_t> taken;
    for (const std::string& size : sizes_) {
      if (ties_.contains(size)) {
        choice.parameters[size] = ties_.at(size);
      } else {
        const int64_t value = ending == Ending::AsGuessed ? names_.at(size) : valueOf(size, ending, taken);
        choice.parameters[size] = fmt::to_string(std::min(value, std::max<int64_t>(realNames_.at(size), 1)));
        taken.insert(value);
      }
    }

    // Where no size decides the grid, it has no more blocks than the real one, and enough for about a dozen threads.
    for (uint32_t axis = 0; axis < grid_.size(); ++axis) {
      if (grid_[axis] != guessed_.file.launches[0].formulas.grid[axis]) {
        choice.adjustments[gridSubject(axis)] = grid_[axis];
      }
      if (!lesson::tryEvaluate(grid_[axis], {}) || launch_.grid[axis] == 1) continue;
      const uint32_t wanted = launch_.threadCount() <= 8 && sizes_.empty() ? 3 : launch_.grid[axis];
      choice.adjustments.try_emplace(gridSubject(axis), fmt::to_string(std::clamp(real_.grid[axis], 1U, wanted)));
    }
    return choice;
  }

 private:
  /// How the grid covers a size.
  struct Cover {
    uint32_t axis = 0;
    int64_t pace = 1;  ///< The share of one block.
  };

  /// Where the kernel does not show how many blocks it needs, lets the grid cover the size that the real one covers.
  void coverAsRealGridDoes() {
    for (uint32_t axis = 0; axis < grid_.size(); ++axis) {
      const int64_t side = std::max(real_.block[axis], 1U);
      const auto size = std::ranges::find_if(sizes_, [&](const std::string& name) {
        return axisCovering(real_, realNames_.at(name)) && (realNames_.at(name) - 1) / side + 1 == real_.grid[axis];
      });
      if (size == sizes_.end() || real_.grid[axis] == 1 || !lesson::tryEvaluate(grid_[axis], {})) continue;
      grid_[axis] = fmt::format("({0} + blockDim.{1} - 1) / blockDim.{1}", *size, "xyz"[axis]);
    }
  }

  /// Makes sizes that agree in the real launch follow each other: equal ones, products, and those a little apart.
  void findTies() {
    std::vector<std::string> roots;
    std::vector<std::string> ascending = sizes_;
    std::ranges::stable_sort(ascending, {}, [&](const std::string& size) { return realNames_.at(size); });
    for (const std::string& size : ascending) {
      const std::string tie = tieOf(realNames_.at(size), roots);
      if (tie.empty()) roots.push_back(size);
      if (!tie.empty()) ties_[size] = tie;
    }
  }

  [[nodiscard]] std::string tieOf(int64_t value, const std::vector<std::string>& roots) const {
    for (const std::string& root : roots) {
      const int64_t difference = value - realNames_.at(root);
      if (difference == 0) return root;
      if (difference <= kLargestTiedDifference && value > 8 * difference) {
        return fmt::format("{} + {}", root, difference);
      }
    }

    // The other factor may be a small parameter that keeps its value, such as a number of channels.
    for (const std::string& root : roots) {
      const int64_t factor = realNames_.at(root);
      if (factor < 2 || value % factor != 0) continue;
      for (const std::string& other : sizes_) {
        const bool isThere =
            std::ranges::count(roots, other) != 0 || (ties_.contains(other) && ties_.at(other) == root);
        if (other != root && isThere && realNames_.at(other) == value / factor) {
          return fmt::format("{} * {}", root, ties_.contains(other) ? root : other);
        }
      }
    }
    return "";
  }

  /// Finds the pace by raising the size until the grid has grown twice.
  [[nodiscard]] std::optional<Cover> coverOf(const std::string& size) const {
    for (uint32_t axis = 0; axis < grid_.size(); ++axis) {
      const source::Tokens tokens = source::tokenise(grid_[axis]);
      const auto isOtherSize = [&](const std::string& other) { return other != size && source::has(tokens, other); };
      if (!source::has(tokens, size) || std::ranges::any_of(sizes_, isOtherSize)) continue;

      Names names = names_;
      std::vector<int64_t> steps;
      for (int64_t blocks = lesson::tryEvaluate(grid_[axis], names).value_or(0);
           steps.size() < 2 && ++names[size] < names_.at(size) + 2 * kLongestPace;) {
        const int64_t now = lesson::tryEvaluate(grid_[axis], names).value_or(blocks);
        if (std::exchange(blocks, now) != now) steps.push_back(names[size]);
      }
      if (steps.size() == 2) return Cover{axis, steps[1] - steps[0]};
    }
    return std::nullopt;
  }

  [[nodiscard]] int64_t valueOf(const std::string& size, Ending ending, const std::set<int64_t>& taken) const {
    // Equal sizes share one value, which must suit the longest of their paces.
    std::optional<Cover> cover = coverOf(size);
    for (const auto& [other, tie] : ties_) {
      const std::optional<Cover> its = tie == size ? coverOf(other) : std::nullopt;
      if (its && (!cover || its->pace > cover->pace)) cover = its;
    }

    const uint32_t axis = cover ? cover->axis : 0;
    const bool isWhole = ending == Ending::Whole || realNames_.at(size) % std::max(real_.block[axis], 1U) == 0;
    if (!cover) {
      const int64_t side = launch_.block.x;
      const int64_t value = names_.at(size);
      if (isWhole) return realNames_.at(size) == real_.block.x ? side : alignUp(value, side);
      return value % side == 0 ? value - side / 2 : value;
    }

    const int64_t most = std::max(real_.grid[axis], 1U);
    const int64_t shortBy = isWhole ? 0 : cover->pace / (most == 1 && cover->pace > 4 ? 4 : 2);
    int64_t blocks = std::min<int64_t>(grid_.size() == 1 && cover->pace <= 4 ? 3 : 2, most);
    if (blocks < most && taken.contains(blocks * cover->pace - shortBy)) ++blocks;
    return blocks * cover->pace - shortBy;
  }

  const GuessedScale& guessed_;
  const RealLaunch& real_;
  const Launch& launch_;
  std::vector<std::string> grid_;
  Names realNames_;
  Names names_;  ///< As they were guessed.
  std::vector<std::string> sizes_;
  std::map<std::string, std::string> ties_;  ///< The formula of each size that follows others.
};

/// Finds a formula that falls short of `formula` as the real amount does. It is empty if that does not fall short.
std::string shortfallOf(const std::string& formula, int64_t real, const Names& names) {
  const int64_t needed = lesson::tryEvaluate(formula, names).value_or(0);
  if (real >= needed || real <= 0) return "";

  // A division that should round up may round down.
  std::string roundedDown = formula;
  for (const char axis : {'x', 'y', 'z'}) {
    const std::string side = fmt::format("blockDim.{}", axis);
    roundedDown = replaced(roundedDown, fmt::format(" + {0} - 1) / {0}", side), ") / " + side);
  }
  if (lesson::tryEvaluate(roundedDown, names) == real) {
    const size_t close = roundedDown.find(')');
    const bool bracketsOneName = roundedDown.starts_with('(') && roundedDown.find(' ') > close;
    return bracketsOneName ? roundedDown.substr(1, close - 1) + roundedDown.substr(close + 1) : roundedDown;
  }

  constexpr int64_t kLargestSlip = 2;
  constexpr int64_t kLargestElement = 8;
  if (real == 1) return "1";
  if (needed - real <= kLargestSlip) return fmt::format("{} - {}", lesson::kGuessedAmount, needed - real);
  if (needed < 2 * real) return fmt::format("{} * 3 / 4", lesson::kGuessedAmount);
  return fmt::format("{} / {}", lesson::kGuessedAmount, std::min(needed / real, kLargestElement));
}

}  // namespace

std::vector<SmallChoice> variationsOf(const GuessedScale& guessed, const RealLaunch& real) {
  const SizeScaler scaler(guessed, real);
  std::vector<SmallChoice> choices;
  for (const Ending ending : {Ending::AsReal, Ending::AsGuessed, Ending::Whole}) {
    SmallChoice choice = scaler.choose(ending);
    if (std::ranges::count(choices, choice) == 0) choices.push_back(std::move(choice));
  }
  return choices;
}

SmallChoice withShortfalls(SmallChoice choice, const GuessedScale& guessed, const RealLaunch& real) {
  const Names names = namesOfReal(real);
  const auto compare = [&](const std::string& subject, const std::string& formula, uint64_t amount,
                           int64_t largestOwnNumber) {
    // A number in a formula may come from a constant that has shrunk, and then says nothing about the real launch.
    const auto mayBeConstant = [&](std::string_view token) {
      return lesson::tryEvaluate(token, {}) > largestOwnNumber;
    };
    if (!choice.constants.empty() && std::ranges::any_of(source::tokenise(formula), mayBeConstant)) return;
    const std::string shortfall = shortfallOf(formula, static_cast<int64_t>(amount), names);
    if (!shortfall.empty()) choice.adjustments[subject] = shortfall;
  };

  const LaunchFormulas& formulas = guessed.file.launches[0].formulas;
  for (uint32_t axis = 0; axis < formulas.grid.size(); ++axis) {
    compare(gridSubject(axis), formulas.grid[axis], real.grid[axis], 1);
  }
  // The formula for shared memory has the size of an element in it.
  compare(std::string(lesson::kSharedAdjustment), formulas.shared, real.sharedBytes, sizeof(double));
  for (const protocol::RealBuffer& buffer : real.buffers) {
    const auto spec = guessed.file.buffers.find(buffer.name);
    if (spec == guessed.file.buffers.end() || spec->second.shape.empty()) continue;
    compare(buffer.name, fmt::format("({})", fmt::join(spec->second.shape, ") * (")), buffer.length, 1);
  }
  return choice;
}

}  // namespace warpwalk::engine

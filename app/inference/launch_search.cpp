#include "inference/launch_search.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inference/block_candidates.hpp"
#include "inference/size_choice.hpp"

namespace warpwalk::inference {
namespace {

/// The searches for settings, a block and sizes end at these shares of the budget. The samples get the rest.
constexpr double kShareForSettings = 0.2;
constexpr double kShareForBlocks = 0.4;
constexpr double kShareForSizes = 0.5;

uint32_t& sideOf(Dim3& block, uint32_t axis) { return *std::array{&block.x, &block.y, &block.z}[axis]; }

uint64_t totalReachOf(const Trial& trial) {
  uint64_t total = 0;
  for (const auto& [name, reach] : trial.buffers) total += reach.length;
  return total;
}

bool touches(const Trial& trial, const std::string& buffer) {
  const auto found = trial.buffers.find(buffer);
  return found != trial.buffers.end() && found->second.length != 0;
}

class LaunchSearch {
 public:
  LaunchSearch(const SearchInput& input, Trials& trials)
      : input_(input), traits_(input.traits), geometry_(input.geometry), trials_(trials) {}

  FittedLaunch run() {
    chooseSettings();
    chooseBlock();
    refineSizes();
    matchIgnoredSize();
    takeSamples();
    if (trimGrid()) {
      best_ = attempt(best_.proposal);
      takeSamples();
    }
    return {best_.proposal, best_.misfit, std::move(samples_), fullSizes_, neverReached_};
  }

 private:
  struct Attempt {
    Proposal proposal;
    Trial trial;
    Misfit misfit;
  };

  Attempt attempt(const Proposal& proposal) {
    Trial trial = trials_.run(proposal);
    std::erase_if(neverReached_, [&](const std::string& name) { return touches(trial, name); });
    const Misfit misfit = misfitOf(trial, traits_, input_.placedByData);
    return {proposal, std::move(trial), misfit};
  }

  [[nodiscard]] Proposal proposalFor(Dim3 block) const {
    lesson::Names settings = settings_;
    for (const Integer& each : traits_.integers) settings.try_emplace(each.name, each.value);
    return {block,
            {geometry_.widestGrid(0), geometry_.widestGrid(1), geometry_.widestGrid(2)},
            wholeSizes(traits_, geometry_, block, std::move(settings))};
  }

  [[nodiscard]] Proposal with(const std::string& name, int64_t value) const {
    Proposal changed = best_.proposal;
    changed.values[name] = value;
    settleFollowers(geometry_, changed.values);
    return changed;
  }

  bool adoptIfBetter(Attempt other) {
    const bool isBetter = other.misfit.total() < best_.misfit.total() - kNegligibleMisfit;
    if (isBetter) best_ = std::move(other);
    return isBetter;
  }

  /// Where any block will do, gaps and repeats are the kernel's own doing, and only a fault is a reason to go on.
  [[nodiscard]] bool isSettled() const {
    return (takesAnyBlock_ ? best_.misfit.faults : best_.misfit.total()) < kNegligibleMisfit;
  }

  [[nodiscard]] int64_t untouchedCount(const Attempt& tried) const {
    return std::ranges::count_if(input_.accessed, [&](const std::string& name) { return !touches(tried.trial, name); });
  }

  /// Changes the modes and other settings, one at a time, where that makes the kernel use more of its buffers.
  void chooseSettings() {
    for (const auto& [name, values] : input_.choices) settings_[name] = values[0];
    if (input_.choices.empty()) return;

    const Dim3 block = input_.givenBlock.value_or(blockCandidates(traits_, geometry_, input_.given)[0]);
    best_ = attempt(proposalFor(block));
    for (const auto& [name, values] : input_.choices) {
      for (const int64_t value : values) {
        const int64_t kept = settings_.at(name);
        const bool isWorthIt = untouchedCount(best_) > 0 && trials_.spentShare() < kShareForSettings;
        if (value == kept || !isWorthIt || !best_.trial.showsReach()) continue;

        settings_[name] = value;
        Attempt other = attempt(proposalFor(block));
        if (other.trial.showsReach() && untouchedCount(other) < untouchedCount(best_)) {
          best_ = std::move(other);
        } else {
          settings_[name] = kept;
        }
      }
    }
  }

  void chooseBlock() {
    std::optional<Attempt> given;
    if (input_.givenBlock) {
      best_ = attempt(proposalFor(*input_.givenBlock));
      if (best_.misfit.total() < kNegligibleMisfit || (takesAnyBlock_ && isSettled())) return;
      given = best_;
    }

    const std::vector<Dim3> blocks = blockCandidates(traits_, geometry_, input_.given);
    best_ = attempt(proposalFor(blocks[0]));
    // Later blocks are larger, so they would take too long as well.
    const size_t count = best_.trial.end == Trial::End::CutShort ? std::min<size_t>(blocks.size(), 2) : blocks.size();
    for (size_t i = 1; i < count && !isSettled() && trials_.spentShare() < kShareForBlocks; ++i) {
      Attempt other = attempt(proposalFor(blocks[i]));
      // A fault that a larger block only makes look smaller is the kernel's own.
      const bool mends =
          other.misfit.faults < kNegligibleMisfit || other.misfit.faults <= best_.misfit.faults - kGraveMisfit * 2;
      if (!takesAnyBlock_ || mends) adoptIfBetter(std::move(other));
    }

    // Shared memory may well be larger than the user's block needs.
    const bool followsBlock = traits_.axes[0].blockDim && given && given->misfit.faults < kNegligibleMisfit;
    if (given && (followsBlock || given->misfit.total() <= best_.misfit.total() + kNegligibleMisfit)) {
      best_ = std::move(*given);
    }
  }

  [[nodiscard]] std::vector<std::string> ownSizes() const {
    std::vector<std::string> sizes = traits_.sizes();
    std::erase_if(sizes, [&](const std::string& size) { return !geometry_.rules.at(size).follows.empty(); });
    return sizes;
  }

  /// The code may hide how many elements a block takes, as when each thread reads `in[t]` and `in[t + n / 2]`.
  void refineSizes() {
    for (const std::string& size : ownSizes()) {
      const int64_t value = best_.proposal.values.at(size);
      const int64_t granule = granuleOf(geometry_.rules.at(size), best_.proposal.values);
      for (const int64_t other : {2 * value, value / 2, 4 * value}) {
        if (trials_.spentShare() > kShareForSizes || other < 2 || other % granule != 0) continue;
        const bool isTied = geometry_.tieOf(size) != nullptr;
        if ((isTied ? best_.misfit.total() : best_.misfit.faults) < kNegligibleMisfit) break;

        // A size that the grid follows stays as it is, unless a fault goes away and half as many blocks is not the
        // reason.
        Attempt changed = attempt(with(size, other));
        const bool mends = changed.misfit.faults < best_.misfit.faults / 4 && (other > value || !isInGrid(size));
        if ((isTied || mends) && adoptIfBetter(std::move(changed)) && other < value) fullSizes_.insert(size);
      }
    }
  }

  /// A kernel for one block may be passed a length that it ignores. That is then the length of what it goes through.
  void matchIgnoredSize() {
    const std::vector<std::string> sizes = traits_.sizes();
    if (sizes.size() != 1 || geometry_.tieOf(sizes[0]) == nullptr || best_.trial.end != Trial::End::Whole) return;
    const std::vector<Parameter>& parameters = traits_.program.parameters;
    if (traits_.flow.used[std::ranges::find(parameters, sizes[0], &Parameter::name) - parameters.begin()]) return;

    int64_t longest = 0;
    for (const auto& [name, reach] : best_.trial.buffers) longest = std::max<int64_t>(longest, reach.length);
    const int64_t value = best_.proposal.values.at(sizes[0]);
    if (longest > value && longest % value == 0) best_ = attempt(with(sizes[0], longest));
  }

  [[nodiscard]] bool isInGrid(const std::string& size) const {
    return std::ranges::any_of(geometry_.spans, [&](const std::vector<Span>& spans) {
      return std::ranges::any_of(spans, [&](const Span& span) { return std::ranges::count(span.sizes, size) != 0; });
    });
  }

  /// Doubles a size, or halves it if the kernel cannot take more.
  Trial sampleOfSize(const std::string& size) {
    const int64_t value = best_.proposal.values.at(size);
    if (geometry_.tieOf(size) != nullptr && !geometry_.tieOf(size)->guarded) {
      // With no guard, the block has to change with the size.
      Proposal half = with(size, (value + 1) / 2);
      for (const Tie& tie : geometry_.ties) {
        uint32_t& side = sideOf(half.block, tie.axis);
        if (tie.size == size) side = (side + 1) / 2;
      }
      if (std::ranges::all_of(traits_.program.sharedArrays, &Array::dynamic) && !traits_.usesWarps) {
        return trials_.run(half);
      }
      return {};
    }

    if (geometry_.tieOf(size) == nullptr && !fullSizes_.contains(size)) {
      Trial doubled = trials_.run(with(size, 2 * value));
      const bool isChecked = !geometry_.rules.at(size).checkedEvery.empty();
      if (!isChecked || !doubled.showsReach() || totalReachOf(doubled) != totalReachOf(best_.trial)) return doubled;

      Trial halved = trials_.run(with(size, (value + 1) / 2));
      if (totalReachOf(halved) == totalReachOf(best_.trial)) return doubled;
      fullSizes_.insert(size);
      return halved;
    }
    return trials_.run(with(size, (value + 1) / 2));
  }

  void takeSamples() {
    samples_ = {best_.trial};
    if (!best_.trial.showsReach()) return;
    const auto keep = [&](Trial trial) {
      if (trial.showsReach()) samples_.push_back(std::move(trial));
    };
    for (const std::string& size : ownSizes()) keep(sampleOfSize(size));

    // A side of the grid that follows a size has been varied with it.
    for (uint32_t axis = 0; axis < 3; ++axis) {
      if (!geometry_.spans[axis].empty() || geometry_.plainGrid[axis] == "1") continue;
      Proposal wider = best_.proposal;
      wider.grid[axis] = "3";
      keep(trials_.run(wider));
    }

    // Another block tells a length that follows the block from a constant one.
    const bool isTied = std::ranges::any_of(geometry_.ties, [](const Tie& tie) { return !tie.guarded; });
    for (uint32_t axis = 0; axis < 3 && takesAnyBlock_ && !isTied; ++axis) {
      Proposal larger = best_.proposal;
      sideOf(larger.block, axis) *= 2;
      if (traits_.axes[axis].threadIdx && isLegalBlock(larger.block)) keep(trials_.run(larger));
    }

    // A window stays odd.
    for (const auto& [name, role, usual, modes] : traits_.integers) {
      if (role != Role::Size && modes.empty()) {
        keep(trials_.run(with(name, best_.proposal.values.at(name) + (role == Role::Window ? 2 : 1))));
      }
    }
  }

  /// The formulas for the blocks along an axis: each span's, and the same less the overlap of blocks that have a halo.
  [[nodiscard]] std::vector<std::string> gridCandidates(uint32_t axis) const {
    std::vector<std::string> formulas;
    for (const Span& span : geometry_.spans[axis]) {
      // Of `n - 1` and `n`, the shorter may be enough for whole tiles and no other size.
      const auto isLonger = [&](const Span& other) {
        const auto surplusIn = [&](const Trial& sample) {
          return lesson::tryEvaluate(other.limit, sample.names).value_or(0) -
                 lesson::tryEvaluate(span.limit, sample.names).value_or(0);
        };
        const int64_t surplus = surplusIn(samples_[0]);
        return surplus > 0 &&
               std::ranges::all_of(samples_, [&](const Trial& sample) { return surplusIn(sample) == surplus; });
      };
      if (std::ranges::none_of(geometry_.spans[axis], isLonger)) formulas.push_back(span.blocks());
    }
    for (const Span& span : geometry_.spans[axis]) {
      const int64_t overlap = best_.proposal.block[axis] - lesson::tryEvaluate(span.step, {}).value_or(INT32_MAX);
      if (overlap < 2 || !span.byThread) continue;
      for (const int64_t less : {overlap, overlap / 2}) {
        Span shorter = span;
        shorter.limit = fmt::format("{} - {}", span.limit, less);
        formulas.push_back(shorter.blocks());
      }
    }
    return formulas;
  }

  /// The smallest grid that holds every block which stored anything, in every one of these trials.
  [[nodiscard]] std::array<std::string, 3> smallestGrid(const std::vector<Trial>& trials) const {
    std::array<std::string, 3> grid = best_.proposal.grid;
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const auto blocksInAll = [&](const std::string& formula) -> std::optional<int64_t> {
        int64_t total = 0;
        for (const Trial& trial : trials) {
          const int64_t blocks = lesson::tryEvaluate(formula, trial.names).value_or(0);
          if (!trial.showsReach() || trial.storingGrid[axis] == 0 || blocks < trial.storingGrid[axis]) {
            return std::nullopt;
          }
          total += blocks;
        }
        return total;
      };

      std::optional<int64_t> fewest = blocksInAll(grid[axis]);
      for (const std::string& formula : gridCandidates(axis)) {
        const std::optional<int64_t> total = blocksInAll(formula);
        if (!total || !fewest || *total >= *fewest) continue;
        fewest = total;
        grid[axis] = formula;
      }
    }
    return grid;
  }

  /// Drops the blocks that store nothing, and returns whether there were any.
  bool trimGrid() {
    if (smallestGrid(samples_) == best_.proposal.grid) return false;

    // A grid that is enough for whole tiles may miss the first cells of a further one.
    constexpr int64_t kLongestRemainder = 5;
    std::vector<Trial> trials = samples_;
    Proposal ragged = best_.proposal;
    for (int64_t more = 1; more <= kLongestRemainder; ++more) {
      for (const std::string& size : ownSizes()) {
        if (isInGrid(size)) ragged.values[size] += granuleOf(geometry_.rules.at(size), ragged.values);
      }
      settleFollowers(geometry_, ragged.values);
      trials.push_back(trials_.run(ragged));
    }
    const std::array<std::string, 3> widest = best_.proposal.grid;
    best_.proposal.grid = smallestGrid(trials);
    return best_.proposal.grid != widest;
  }

  const SearchInput& input_;
  const KernelTraits& traits_;
  const Geometry& geometry_;
  Trials& trials_;
  bool takesAnyBlock_ = takesAnyBlock(traits_);
  Attempt best_;
  std::vector<Trial> samples_;
  std::set<std::string> fullSizes_;
  lesson::Names settings_ = input_.given;  ///< The parameters that are no sizes.
  std::set<std::string> neverReached_ = input_.accessed;
};

}  // namespace

FittedLaunch searchLaunch(const SearchInput& input, Trials& trials) { return LaunchSearch(input, trials).run(); }

}  // namespace warpwalk::inference

#include "inference/infer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "analysis/checks/launch_limits.hpp"
#include "base/text.hpp"
#include "inference/block_candidates.hpp"
#include "inference/buffer_guess.hpp"
#include "inference/launch_search.hpp"
#include "inference/shapes.hpp"
#include "inference/size_choice.hpp"
#include "inference/whole_tiles.hpp"

namespace warpwalk::inference {
namespace {

using lesson::Fill;
using lesson::LaunchFile;

/// The buffers that a launch is the first to take, and that lack a shape or a fill.
std::vector<setup::BufferUse> openBuffersOf(const LaunchFile& file, const setup::Build& build, uint32_t launch) {
  const auto isComplete = [&](const setup::BufferUse& use) {
    const auto spec = file.buffers.find(use.array.name);
    if (spec == file.buffers.end() || !spec->second.fill) return false;
    return use.variable != nullptr || !spec->second.shape.empty();
  };
  std::vector<setup::BufferUse> buffers = setup::buffersOf(file, build);
  std::erase_if(buffers, [&](const setup::BufferUse& use) {
    return use.launch != launch || use.array.hidden || isComplete(use);
  });
  return buffers;
}

bool isSharedOpen(const lesson::LaunchSpec& spec, const Program& program) {
  return spec.formulas.shared.empty() && std::ranges::any_of(program.sharedArrays, &Array::dynamic);
}

bool isOpen(const LaunchFile& file, const lesson::LaunchSpec& spec, const Parameter& parameter) {
  return parameter.type != Scalar::Pointer && !spec.arguments.contains(parameter.name) &&
         !file.parameters.contains(parameter.name);
}

bool leavesAnythingOpen(const LaunchFile& file, const setup::Build& build, uint32_t launch) {
  const lesson::LaunchSpec& spec = file.launches[launch];
  const Program& program = build.programs[launch];
  return spec.formulas.grid.empty() || spec.formulas.block.empty() || isSharedOpen(spec, program) ||
         std::ranges::any_of(program.parameters, [&](const Parameter& each) { return isOpen(file, spec, each); }) ||
         !openBuffersOf(file, build, launch).empty();
}

/// Completes one launch of a file. It searches for a launch that suits the kernel, fits a formula to how far that
/// reaches into each buffer, and then makes the sizes ragged.
class Inference {
 public:
  /// The subject of each guess is added to `guessed`.
  Inference(LaunchFile& file, const setup::Build& build, uint32_t launch, const std::set<std::string>& sizedByUser,
            std::vector<std::string>& guessed)
      : file_(file),
        build_(build),
        launch_(launch),
        program_(build.programs[launch]),
        spec_(file.launches[launch]),
        sizedByUser_(sizedByUser),
        guessed_(guessed),
        traits_(program_, spec_),
        geometry_(traits_),
        kinds_(dataKindsOf(traits_, geometry_)) {}

  void run() {
    const bool hasUsersValues = !file_.parameters.empty() || !file_.buffers.empty();
    guessPlainParameters();
    for (int pass = 0; pass < 2; ++pass) {
      for (const auto& [name, parameter] : file_.parameters) {
        if (const auto value = lesson::tryEvaluate(parameter.value, given_)) given_[name] = *value;
      }
    }

    Trials trials(file_, build_, launch_, standInKinds(), given_);
    search(trials);
    if (!fitted_.samples[0].showsReach()) raiseHostFlags(trials);
    if (fitted_.samples[0].end == Trial::End::CutShort) {
      // Two passes of each loop are too much work, so try less than one.
      geometry_.makeLean();
      search(trials);
    }
    keepChosenSettings();
    const ShapeFitter fitter(traits_, geometry_, spec_, fitted_.samples);

    // Fill in the sizes, then the launch, and then the buffers. Each may need those before it.
    const bool blockIsOpen = spec_.formulas.block.empty();
    const lesson::Names values = guessSizes();
    if (blockIsOpen) guess("block", spec_.formulas.block, blockFormulas());
    const auto& grid = fitted_.proposal.grid;
    if (spec_.formulas.grid.empty()) guess("grid", spec_.formulas.grid, {grid.begin(), grid.begin() + traits_.rank});
    if (isSharedOpen(spec_, program_)) guess("shared", spec_.formulas.shared, sharedFormula(fitter, values, trials));

    if (blockIsOpen && fitted_.misfit.faults >= kGraveMisfit) askForLaunch();
    for (const setup::BufferUse& use : openBuffersOf(file_, build_, launch_)) {
      const bool shapeIsOpen = use.variable == nullptr && file_.buffers[use.array.name].shape.empty();
      guessBuffer({traits_, geometry_, kinds_, given_, fitted_.samples, fitter, spec_, sizedByUser_}, use, file_);
      if (shapeIsOpen) guessed_.push_back(use.array.name);
    }

    remarkOnWholeTiles(trials);
    remarkOnUnusedInput();
    if (!hasUsersValues) askForValuesThatReach();
  }

 private:
  /// Writes a value into its place in the file, and notes that it is a guess.
  template <class T>
  void guess(const std::string& subject, T& place, std::type_identity_t<T> value) {
    place = std::move(value);
    guessed_.push_back(subject);
  }

  void askForLaunch() {
    if (std::ranges::count(build_.guesses, "template", &Guess::subject) != 0) {
      askUser(file_, "no launch that was tried suits these template arguments. Give the real ones with --kernel");
    } else if (!takesAnyBlock(traits_)) {
      askUser(file_, "no block that was tried suits the kernel. Give the one that it was written for with --block");
    }
  }

  [[nodiscard]] bool isAccessed(uint32_t pointer) const {
    return std::ranges::count(traits_.subscripts, pointer, &Subscript::pointer) != 0;
  }

  [[nodiscard]] bool isOnlyRead(uint32_t pointer) const {
    return isAccessed(pointer) && std::ranges::none_of(traits_.subscripts, [&](const Subscript& each) {
             return each.pointer == pointer && each.access->kind != SiteKind::Load;
           });
  }

  /// A launch that never gets to one of its inputs has not done the kernel's job.
  void askForValuesThatReach() {
    for (uint32_t pointer = 0; pointer < kinds_.size() && fitted_.samples[0].end == Trial::End::Whole; ++pointer) {
      if (!isOnlyRead(pointer) || !fitted_.neverReached.contains(bufferOf(pointer))) continue;
      askUser(file_, fmt::format("no values that were tried make the kernel read {}. Give the ones that it was written "
                                 "for with --set",
                                 bufferOf(pointer)));
    }
  }

  /// A kernel that reads its output in place of its input would otherwise pass, on the zeros that the output gets.
  void remarkOnUnusedInput() {
    std::string unused;
    std::string readResult;
    for (uint32_t pointer = 0; pointer < std::min(kinds_.size(), ParameterSet().size()); ++pointer) {
      if (program_.parameters[pointer].type != Scalar::Pointer) continue;
      if (isOnlyRead(pointer)) return;
      const std::string& name = bufferOf(pointer);
      const auto reach = fitted_.samples[0].buffers.find(name);
      if (!isAccessed(pointer) && !traits_.flow.used[pointer] && unused.empty()) unused = name;
      if (reach != fitted_.samples[0].buffers.end() && reach->second.readsFirst && soundsLike(Sound::Result, name)) {
        readResult = name;
      }
    }
    if (unused.empty() || readResult.empty()) return;
    file_.remarks.push_back(
        {std::string(kUnusedInput), fmt::format("the kernel reads {}, and never uses {}", readResult, unused)});
  }

  // The search.

  void search(Trials& trials) {
    std::set<std::string> accessed;
    for (const Subscript& subscript : traits_.subscripts) accessed.insert(bufferOf(subscript.pointer));
    fitted_ = searchLaunch({traits_, geometry_, given_, givenBlock(), placedByData(), accessed, choices_}, trials);
  }

  /// A kernel may wait for a flag that only the host sets. The flag then starts as the host would leave it.
  void raiseHostFlags(Trials& trials) {
    std::vector<std::string> flags;
    for (const Subscript& subscript : traits_.subscripts) {
      const Access& access = *subscript.access;
      const std::string& name = bufferOf(subscript.pointer);
      const bool isGiven = file_.buffers.contains(name) && file_.buffers.at(name).fill;
      if (!access.synchronising || !isOnlyRead(subscript.pointer) || !traits_.flow.isUniform(access.address.value) ||
          isGiven || std::ranges::count(flags, name) != 0) {
        continue;
      }
      DataKind& kind = kinds_[subscript.pointer];
      kind = {.fill = Fill::Values, .wanted = {kind.wanted == std::vector<std::string>{"1"} ? "0" : "1"}};
      flags.push_back(name);
    }
    if (flags.empty()) return;

    trials.useKinds(standInKinds(), given_);
    search(trials);
    file_.remarks.push_back({std::string(kHostFlag),
                             fmt::format("the kernel waits for {}, which only the host can change", listed(flags))});
    if (!fitted_.samples[0].showsReach() || fitted_.misfit.faults >= kGraveMisfit) {
      askUser(file_, fmt::format("no value of {0} that was tried lets the kernel do its work and end. Give one with "
                                 "--set {0}=N, or add a main() that sets it",
                                 flags[0]));
    }
  }

  /// Writes the modes and other settings that the search chose into the file.
  void keepChosenSettings() {
    for (const auto& [name, values] : choices_) {
      const int64_t value = fitted_.proposal.values.at(name);
      if (value == values[0]) continue;
      const bool isSwitch = std::ranges::find(program_.parameters, name, &Parameter::name)->type == Scalar::Bool;
      file_.parameters[name].value = isSwitch ? "false" : fmt::to_string(value);
      given_[name] = value;
    }
  }

  // What the search starts from.

  /// Gives a value to each parameter that has none and is no size.
  void guessPlainParameters() {
    for (const Parameter& parameter : program_.parameters) {
      if (!isOpen(file_, spec_, parameter) || traits_.isSize(parameter.name)) continue;
      const auto integer = std::ranges::find(traits_.integers, parameter.name, &Integer::name);
      const std::string value =
          integer != traits_.integers.end() ? fmt::to_string(integer->value) : conventionalValue(parameter);
      guess(parameter.name, file_.parameters[parameter.name].value, value);

      if (parameter.type == Scalar::Bool && parameter.name.find('[') == std::string::npos) {
        choices_[parameter.name] = {1, 0};
      } else if (integer != traits_.integers.end() && integer->role == Role::Setting) {
        choices_[parameter.name] =
            integer->modes.empty() ? std::vector<int64_t>{integer->value, 0, 1, 2} : integer->modes;
      }
    }
  }

  [[nodiscard]] const std::string& bufferOf(uint32_t pointer) const {
    return spec_.argumentFor(program_.parameters[pointer].name);
  }

  /// A lock or a counter has to start at zero in the trials too.
  [[nodiscard]] std::vector<DataKind> standInKinds() const {
    std::vector<DataKind> kinds = kinds_;
    for (const Subscript& subscript : traits_.subscripts) {
      if (subscript.access->kind == SiteKind::Atomic && kinds[subscript.pointer].wanted.empty()) {
        kinds[subscript.pointer] = {.fill = Fill::Zeros};
      }
    }
    return kinds;
  }

  [[nodiscard]] std::set<std::string> placedByData() const {
    std::set<std::string> names;
    for (uint32_t pointer = 0; pointer < kinds_.size(); ++pointer) {
      if (kinds_[pointer].placedByData) names.insert(bufferOf(pointer));
    }
    return names;
  }

  /// The user's own block, if the trials can use it.
  [[nodiscard]] std::optional<Dim3> givenBlock() const {
    const std::vector<std::string>& formulas = spec_.formulas.block;
    if (formulas.empty()) return std::nullopt;
    std::array<uint32_t, 3> sides{1, 1, 1};
    for (size_t axis = 0; axis < formulas.size(); ++axis) {
      const int64_t side = lesson::tryEvaluate(formulas[axis], given_).value_or(0);
      if (side < 1 || side > UINT16_MAX) return std::nullopt;
      sides[axis] = static_cast<uint32_t>(side);
    }

    // A launch with too few dimensions is a mistake to be shown, so the buffers must not be cut to fit it.
    const Dim3 block{sides[0], sides[1], sides[2]};
    if (!isLegalBlock(block) || block.rank() < blockCandidates(traits_, geometry_, given_)[0].rank()) {
      return std::nullopt;
    }
    return block;
  }

  // The sizes and the launch.

  /// Makes open sizes fill the user's grid, so that `--grid 4 --block 8` means up to 32 elements.
  void followGivenGrid(std::vector<std::string>& open, lesson::Names& values) const {
    if (spec_.formulas.grid.size() < traits_.rank) return;
    for (uint32_t axis = 0; axis < traits_.rank; ++axis) {
      const int64_t blocks = lesson::tryEvaluate(spec_.formulas.grid[axis], given_).value_or(0);
      for (const Span& span : geometry_.spans[axis]) {
        const int64_t pace = lesson::tryEvaluate(span.pace(), values).value_or(0);
        const bool isSensible = blocks > 0 && blocks <= UINT16_MAX && pace > 0 && pace <= INT16_MAX;
        if (!isSensible || span.sizes.empty() || std::ranges::count(open, span.sizes[0]) == 0) continue;

        // The first size of a product takes up the room that the others leave.
        const std::string& size = span.sizes[0];
        const int64_t granule = granuleOf(geometry_.rules.at(size), values);
        const auto fits = [&](int64_t value) {
          lesson::Names changed = values;
          changed[size] = value;
          return lesson::tryEvaluate(span.blocks(), changed).value_or(INT64_MAX) <= blocks;
        };
        int64_t most = 0;
        for (int64_t step = int64_t{1} << 30; step > 0; step /= 2) {
          if (fits(most + step)) most += step;
        }
        most -= most % granule;
        if (most == 0 || most > blocks * pace * granule * 2) continue;
        values[size] = span.limit == size ? justShortOf(most, pace, granule) : most;
        for (const std::string& each : span.sizes) std::erase(open, each);
      }
    }
  }

  /// Gives the open sizes their values, and returns those of all integers.
  lesson::Names guessSizes() {
    std::vector<std::string> open = traits_.sizes();
    std::erase_if(open, [&](const std::string& size) { return file_.parameters.contains(size); });
    lesson::Names values = fitted_.proposal.values;
    for (const auto& [name, value] : given_) values[name] = value;

    // A size that the kernel cannot take more of is ragged in the same way as one that a single block covers.
    Geometry geometry = geometry_;
    for (const std::string& size : fitted_.fullSizes) geometry.ties.push_back({.size = size, .guarded = true});
    for (const auto& [size, rules] : geometry_.rules) {
      if (rules.isBounded && geometry.tieOf(size) == nullptr) geometry.ties.push_back({.size = size, .guarded = true});
    }
    std::vector<std::string> unsettled = open;
    followGivenGrid(unsettled, values);
    values = raggedSizes(geometry, unsettled, values);

    for (const std::string& size : open) {
      guess(size, file_.parameters[size].value, formulaOfSize(size, values.at(size)));
      const int64_t granule = granuleOf(geometry_.rules.at(size), values);
      if (granule > 1 && geometry_.rules.at(size).follows.empty()) granules_.emplace_back(size, granule);
    }
    for (const auto& [name, value] : given_) values[name] = value;
    return values;
  }

  /// Names the sizes that were kept to whole tiles, unless a trial shows that the kernel does not need that.
  void remarkOnWholeTiles(Trials& trials) {
    std::map<int64_t, std::vector<std::string>> sizesByTile;
    for (const auto& [size, granule] : granules_) {
      if (!copesWithPartialTile(size, fitted_, geometry_, file_, trials)) sizesByTile[granule].push_back(size);
    }

    std::vector<std::string> clauses;
    for (const auto& [tile, sizes] : sizesByTile) {
      clauses.push_back(
          fmt::format("{} must be {} of {}", listed(sizes), sizes.size() == 1 ? "a multiple" : "multiples", tile));
    }
    if (clauses.empty()) return;
    file_.remarks.push_back({std::string(kWholeTiles),
                             fmt::format("the kernel needs whole tiles, since it has no guard for a partial one: {}",
                                         fmt::join(clauses, ", and "))});
  }

  /// A size that follows from others keeps doing so when the user changes those.
  [[nodiscard]] std::string formulaOfSize(const std::string& size, int64_t value) const {
    const auto side = geometry_.outputSides.find(size);
    if (side != geometry_.outputSides.end()) {
      if (const auto fromInput = lesson::tryEvaluate(side->second, given_)) return fmt::to_string(*fromInput);
    }
    const std::string& follows = geometry_.rules.at(size).follows;
    return follows.empty() || follows.find("Dim.") != std::string::npos ? fmt::to_string(value) : follows;
  }

  /// The block as it goes into the file. Where its threads cover a size with no loop, it follows that size.
  [[nodiscard]] std::vector<std::string> blockFormulas() const {
    const Dim3 block = fitted_.proposal.block;
    std::vector<std::string> formulas;
    for (uint32_t axis = 0; axis < block.rank(); ++axis) formulas.push_back(fmt::to_string(block[axis]));
    if (!std::ranges::all_of(program_.sharedArrays, &Array::dynamic)) return formulas;

    for (const Tie& tie : geometry_.ties) {
      if (tie.axis >= formulas.size() || std::ranges::count(geometry_.ties, tie.axis, &Tie::axis) > 1) continue;
      const int64_t whole = fitted_.proposal.values.at(tie.size);
      const int64_t side = block[tie.axis];
      const bool waits = std::ranges::any_of(program_.sites, &Site::waitsForOthers);
      if (!tie.guarded && whole % side == 0) {
        formulas[tie.axis] = whole == side ? tie.size : fmt::format("{} / {}", tie.size, whole / side);
      } else if (waits && given_.contains(tie.size)) {
        // A tree needs a power of two.
        const auto blocks =
            static_cast<uint64_t>(divideRoundingUp(std::clamp<int64_t>(given_.at(tie.size), 1, INT32_MAX), whole));
        formulas[tie.axis] = fmt::to_string(std::bit_ceil(blocks) * side);
      } else if (tie.guarded) {
        formulas[tie.axis] = fmt::format("({} + {}) / {} * {}", tie.size, whole - 1, whole, side);
      }
    }
    return formulas;
  }

  /// The bytes of dynamic shared memory. The launch that will really run has the last word, since too little is never
  /// the kernel's mistake.
  [[nodiscard]] std::string sharedFormula(const ShapeFitter& fitter, lesson::Names values, Trials& trials) const {
    const auto array = std::ranges::find_if(program_.sharedArrays, &Array::dynamic);
    const size_t index = array - program_.sharedArrays.begin();
    std::string length = fitter.sharedLength(index).value_or("1");

    const auto sideOf = [&](size_t axis) {
      const auto& formulas = spec_.formulas.block;
      const int64_t side = axis < formulas.size() ? lesson::tryEvaluate(formulas[axis], values).value_or(1) : 1;
      return static_cast<uint32_t>(std::clamp<int64_t>(side, 1, UINT16_MAX));
    };
    Trial actual = trials.run({{sideOf(0), sideOf(1), sideOf(2)}, fitted_.proposal.grid, values});
    if (actual.shared[index].length == 0) actual = fitted_.samples[0];
    const auto needed = static_cast<int64_t>(actual.shared[index].length);
    if (lesson::tryEvaluate(length, actual.names).value_or(0) < needed) length = fmt::to_string(needed);

    // A loop that never ends may reach any distance, and a launch that CUDA refuses would hide that.
    const uint32_t room = analysis::kMostSharedBytes - std::min(program_.staticSharedBytes, analysis::kMostSharedBytes);
    if (!actual.showsReach() && needed * array->element.size > room) return fmt::to_string(room);
    return fmt::format("{} * {}", asFactor(length), array->element.size);
  }

  LaunchFile& file_;
  const setup::Build& build_;
  uint32_t launch_;
  const Program& program_;
  lesson::LaunchSpec& spec_;
  const std::set<std::string>& sizedByUser_;
  std::vector<std::string>& guessed_;
  KernelTraits traits_;
  Geometry geometry_;
  std::vector<DataKind> kinds_;                          ///< For each parameter.
  lesson::Names given_;                                  ///< The integers that had values before the search.
  std::map<std::string, std::vector<int64_t>> choices_;  ///< As in SearchInput.
  FittedLaunch fitted_;
  /// The guessed sizes that the code seems to need whole tiles of, each with its tile.
  std::vector<std::pair<std::string, int64_t>> granules_;
};

}  // namespace

void askUser(LaunchFile& file, std::string question) {
  if (std::ranges::count(file.remarks, kOpenQuestion, &Guess::subject) != 0) return;
  file.remarks.push_back({std::string(kOpenQuestion), std::move(question)});
}

std::vector<std::string> completeLaunchFile(LaunchFile& file, const setup::Build& build,
                                            const std::set<std::string>& sizedByUser) {
  std::vector<std::string> guessed;
  for (uint32_t launch = 0; launch < file.launches.size(); ++launch) {
    if (leavesAnythingOpen(file, build, launch)) Inference(file, build, launch, sizedByUser, guessed).run();
  }
  return guessed;
}

}  // namespace warpwalk::inference

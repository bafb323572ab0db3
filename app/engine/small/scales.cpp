#include "engine/small/scales.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <cmath>

#include "source/tokens.hpp"

namespace warpwalk::engine {
namespace {

using lesson::SmallChoice;
using protocol::RealBuffer;

/// A constant up to this is small enough as it is, such as a radius or a number of channels.
constexpr int64_t kLargestKeptConstant = 8;
/// A block takes at most this many elements for each of its threads.
constexpr int64_t kMostPerThread = 8;
/// Where the buffers are not known, a constant in this range is taken for a size of the problem.
constexpr int64_t kLeastLikelySize = 256;
constexpr int64_t kLargestLikelySize = 1 << 28;

/// Which of the constants follow the block.
enum class Following : uint8_t { All, NamedOnly, SizesOnly };

/// A block with the real one's dimensions, whose longest side is `side`. A shorter side stays shorter.
Dim3 blockWithSide(Dim3 real, uint32_t side) {
  const uint32_t longest = std::max({real.x, real.y, real.z});
  const auto along = [&](uint32_t axis) {
    return std::clamp(real[axis], 1U, real[axis] == longest ? side : std::max(side / 2, 2U));
  };
  return {along(0), along(1), along(2)};
}

/// The name of the warp's size may have the value of a block's side, but the hardware fixes it.
bool isWarpSize(const Constant& constant) {
  std::string name = constant.name;
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return constant.value == kWarpSize && (name.find("warp") != name.npos || name.find("lane") != name.npos);
}

class Scaler {
 public:
  Scaler(const protocol::RealLaunch& real, const Program& program, const setup::ConstantValues& values)
      : real_(real), program_(program), found_(values.found()), constants_(values.listWith(real.constants)) {}

  std::vector<SmallChoice> scales() {
    const uint32_t longest = std::max({real_.block.x, real_.block.y, real_.block.z});
    for (uint32_t side = firstSide(); side < longest; side *= 2) {
      // A tree that needs a power of two keeps its mistake only in a block that is none.
      if (side == firstSide() && side > 4 && !std::has_single_bit(longest) && !real_.findings.empty()) {
        add(scaleTo(blockWithSide(real_.block, side / 4 * 3), Following::All));
      }
      for (const Following following : {Following::All, Following::NamedOnly, Following::SizesOnly}) {
        if (following == Following::All || side == firstSide()) {
          add(scaleTo(blockWithSide(real_.block, side), following));
        }
      }
      if (side != firstSide()) continue;
      add(rootOfConstants(3));
      add(rootOfConstants(2));
    }
    add(scaleTo(real_.block, Following::SizesOnly));
    return std::move(scales_);
  }

 private:
  void add(const SmallChoice& scale) {
    const bool changesNothing = scale.block.empty() && scale.constants.empty();
    if (!changesNothing && std::ranges::count(scales_, scale) == 0) scales_.push_back(scale);
  }

  /// The side of the smallest block that still shows what the kernel is about.
  [[nodiscard]] uint32_t firstSide() const {
    const auto isForWarps = [](const Site& site) { return site.kind == SiteKind::Collective && !site.isSyncWarp(); };
    if (std::ranges::any_of(program_.sites, isForWarps)) {
      // Warps that meet at a barrier need to be two.
      return real_.block.rank() == 1 && program_.has(SiteKind::Barrier) ? 2 * kWarpSize : kWarpSize;
    }
    if (real_.block.rank() == 1) return program_.has(SiteKind::Barrier) || real_.grid.volume() == 1 ? 8 : 4;
    return real_.block.rank() == 2 || program_.has(SiteKind::Barrier) ? 4 : 2;
  }

  [[nodiscard]] bool isSharedSide(int64_t value) const {
    return std::ranges::count(real_.sharedSides, static_cast<uint64_t>(value)) != 0;
  }

  /// Whether a constant says how much data there is. It may also be padded by one that derives from it.
  [[nodiscard]] bool isProblemSize(int64_t value) const {
    if (axisCovering(real_, value)) return true;
    const auto isKnownLength = [](const RealBuffer& buffer) { return buffer.length != 0; };
    if (std::ranges::none_of(real_.buffers, isKnownLength)) {
      return value >= kLeastLikelySize && value <= kLargestLikelySize;
    }

    return std::ranges::any_of(constants_, [&](const Constant& padded) {
      const bool standsForIt =
          padded.value == value || (padded.derived && padded.value > value && padded.value < value * 9 / 8);
      const auto isMultiple = [&](const RealBuffer& buffer) {
        return buffer.length != 0 && buffer.length % padded.value == 0;
      };
      return standsForIt && value > 2 * kWarpSize && std::ranges::any_of(real_.buffers, isMultiple);
    });
  }

  /// What a value that belongs to the real block becomes for a small one.
  [[nodiscard]] std::optional<int64_t> followingBlock(int64_t value, Dim3 block) const {
    for (uint32_t axis = 0; axis < real_.block.rank(); ++axis) {
      if (value == real_.block[axis]) return block[axis];
    }
    if (value <= kLargestKeptConstant) return std::nullopt;

    // A tile has a few elements for each thread, or a halo more or less.
    const auto volume = static_cast<int64_t>(std::max<uint64_t>(real_.block.volume(), 1));
    const bool isTile =
        isSharedSide(value) || (!axisCovering(real_, value) && (real_.block.rank() == 1 || value == volume));
    if (isTile && value % volume == 0 && value / volume <= kMostPerThread) {
      return value / volume * static_cast<int64_t>(block.volume());
    }
    const int64_t side = std::max(real_.block.x, 1U);
    if (isSharedSide(value) && value % side == 0 && value / side <= kMostPerThread) return value / side * block.x;
    const int64_t halo = value - side;
    if (halo % 2 == 0 && std::abs(halo) <= std::min(side / 4, kLargestKeptConstant) && block.x + halo > 1) {
      return block.x + halo;
    }
    return std::nullopt;
  }

  /// The same for a constant. One that the grid covers may equal a tile's size by chance, as 1024 does with 32 x 32.
  [[nodiscard]] std::optional<int64_t> followingBlock(const Constant& constant, Dim3 block) const {
    const bool isOnlySize = axisCovering(real_, constant.value) && !source::has(found_.sharedNames, constant.name);
    return isOnlySize ? std::nullopt : followingBlock(constant.value, block);
  }

  /// A size of two or three blocks, which ends within the last block if the real one does.
  [[nodiscard]] int64_t smallSize(int64_t value, Dim3 block) const {
    const uint32_t axis = axisCovering(real_, value).value_or(0);
    const int64_t side = block[axis];
    const int64_t blocks = block.volume() <= 4 ? 3 : 2;
    return blocks * side - (value % std::max(real_.block[axis], 1U) == 0 ? 0 : side / 2);
  }

  /// A side of a shared array that the kernel writes out wherever it needs it, as in `tile[16][16]`. It can be replaced
  /// only if no other number may depend on it.
  [[nodiscard]] std::optional<int64_t> writtenSide() const {
    constexpr int64_t kLargestUnrelatedNumber = 4;
    std::set<int64_t> large;
    for (const source::WrittenNumber& number : found_.numbers) {
      const auto isItsValue = [&](const source::ConstantDefinition& definition) {
        return definition.line == number.line;
      };
      if (number.value <= kLargestUnrelatedNumber || std::ranges::any_of(found_.definitions, isItsValue)) continue;
      if (number.isModulus) return std::nullopt;
      large.insert(number.value);
    }
    return large.size() == 1 && isSharedSide(*large.begin()) ? std::optional(*large.begin()) : std::nullopt;
  }

  [[nodiscard]] SmallChoice scaleTo(Dim3 block, Following following) const {
    SmallChoice scale;
    for (uint32_t axis = 0; axis < real_.block.rank(); ++axis) scale.block.push_back(fmt::to_string(block[axis]));

    for (const Constant& constant : constants_) {
      if (constant.derived || isWarpSize(constant)) continue;
      std::optional<int64_t> value = followingBlock(constant, block);
      if (value && following == Following::SizesOnly) continue;
      if (!value && constant.value > kLargestKeptConstant && isProblemSize(constant.value)) {
        value = smallSize(constant.value, block);
      }
      if (value && *value < constant.value) scale.constants[constant.name] = fmt::to_string(*value);
    }

    const std::optional<int64_t> written = following == Following::All ? writtenSide() : std::nullopt;
    const std::optional<int64_t> smaller = written ? followingBlock(*written, block) : std::nullopt;
    if (smaller && *smaller < *written) scale.constants[fmt::to_string(*written)] = fmt::to_string(*smaller);

    if (following != Following::SizesOnly || block == real_.block) nameSides(scale);
    coverSizes(scale);
    countBlocks(scale);
    scale.kernel = instanceWith(scale);
    return scale;
  }

  /// Lets each side of the block name the constant that it equals, so that it follows that constant's slider.
  void nameSides(SmallChoice& scale) const {
    std::set<std::string> taken;
    for (uint32_t axis = 0; axis < scale.block.size(); ++axis) {
      std::string chosen;
      for (const Constant& constant : constants_) {
        const std::string small = scale.constants.contains(constant.name) ? scale.constants.at(constant.name)
                                                                          : fmt::to_string(constant.value);
        const bool isSide = !constant.derived && !isWarpSize(constant) && constant.value == real_.block[axis] &&
                            small == scale.block[axis];
        if (isSide && source::isName(constant.name) &&
            (chosen.empty() || (taken.contains(chosen) && isSharedSide(constant.value)))) {
          chosen = constant.name;
        }
      }
      if (chosen.empty() || real_.block[axis] == 1) continue;
      scale.block[axis] = chosen;
      taken.insert(chosen);
    }
  }

  /// Lets the grid cover the constants that the real one covers, as the kernel may have no guard to show that.
  void coverSizes(SmallChoice& scale) const {
    std::set<std::string> taken;
    for (uint32_t axis = 0; axis < real_.grid.rank(); ++axis) {
      const int64_t side = std::max(real_.block[axis], 1U);
      std::vector<std::string> names;
      for (const Constant& constant : constants_) {
        const bool isCovered = real_.grid[axis] > 1 && (constant.value + side - 1) / side == real_.grid[axis];
        if (isCovered && scale.constants.contains(constant.name) && !followingBlock(constant, real_.block)) {
          names.push_back(constant.name);
        }
      }
      if (names.empty()) continue;
      const auto fresh = std::ranges::find_if(names, [&](const std::string& name) { return !taken.contains(name); });
      const std::string& name = *taken.insert(fresh != names.end() ? *fresh : names[0]).first;
      scale.adjustments[std::string(lesson::kGridAdjustment) + "xyz"[axis]] =
          fmt::format("({0} + blockDim.{1} - 1) / blockDim.{1}", name, "xyz"[axis]);
    }
  }

  /// Keeps a row of blocks equal to the constant that may be their number, unless it covers some size.
  void countBlocks(SmallChoice& scale) const {
    constexpr int64_t kFewBlocks = 3;
    const auto isCoveredSize = [&](const auto& scalar) {
      return axisCovering(real_, Value::parse(Scalar::I64, scalar.second).value_or(Value{}).integer()).has_value();
    };
    const auto count = std::ranges::find(constants_, int64_t{real_.grid.x}, &Constant::value);
    if (real_.grid.rank() != 1 || real_.grid.x == 1 || count == constants_.end() || count->derived ||
        count->value == real_.block.x || isWarpSize(*count) || std::ranges::any_of(real_.scalars, isCoveredSize)) {
      return;
    }
    if (!scale.adjustments.try_emplace(std::string(lesson::kGridAdjustment) + 'x', count->name).second) return;
    if (count->value > kLargestKeptConstant) scale.constants[count->name] = fmt::to_string(kFewBlocks);
  }

  /// Takes a root of every power of two among the constants, which keeps their products and quotients in step. The
  /// block is then some such quotient, as when each thread makes a tile of results, and is left to be guessed.
  [[nodiscard]] SmallChoice rootOfConstants(int degree) const {
    SmallChoice scale;
    for (const Constant& constant : constants_) {
      const auto value = static_cast<uint64_t>(constant.value);
      if (constant.derived || isWarpSize(constant) || constant.value <= 2 || !std::has_single_bit(value)) continue;
      scale.constants[constant.name] = fmt::to_string(1 << divideRoundingUp(std::countr_zero(value), degree));
    }
    scale.kernel = instanceWith(scale);
    return scale;
  }

  /// The real instance of a template, except that an argument for which the host passes a constant follows it.
  [[nodiscard]] std::string instanceWith(const SmallChoice& scale) const {
    const source::Tokens tokens = source::tokenise(real_.kernel);
    if (tokens.size() < 4 || tokens[1] != "<") return real_.kernel;

    std::vector<std::string> arguments;
    for (const source::TokenSpan given :
         source::splitAtCommas(source::TokenSpan(tokens).subspan(2, tokens.size() - 3), true)) {
      std::string argument = source::joined(given);
      const size_t index = arguments.size();
      const std::string written = index < found_.templateArguments.size() ? found_.templateArguments[index] : "";
      const auto constant = std::ranges::find(constants_, written, &Constant::name);
      const bool isThatConstant = constant != constants_.end() &&
                                  argument.substr(0, argument.find_first_of("ul")) == fmt::to_string(constant->value);
      arguments.push_back(isThatConstant && !scale.constants.empty() ? written : argument);
    }
    return fmt::format("{}<{}>", tokens[0], fmt::join(arguments, ", "));
  }

  const protocol::RealLaunch& real_;
  const Program& program_;
  const source::SourceConstants& found_;
  std::vector<Constant> constants_;  ///< With their values in the real launch.
  std::vector<SmallChoice> scales_;
};

}  // namespace

std::optional<uint32_t> axisCovering(const protocol::RealLaunch& real, int64_t elements) {
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const int64_t side = std::max(real.block[axis], 1U);
    if (real.grid[axis] > 1 && elements > 0 && (elements - 1) / side + 1 == real.grid[axis]) return axis;
  }
  return std::nullopt;
}

std::vector<SmallChoice> scalesOf(const protocol::RealLaunch& real, const Program& program,
                                  const setup::ConstantValues& constants) {
  return Scaler(real, program, constants).scales();
}

}  // namespace warpwalk::engine

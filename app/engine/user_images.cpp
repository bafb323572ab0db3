#include "engine/user_images.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "arrayfile/pixels.hpp"
#include "base/error.hpp"
#include "inference/block_candidates.hpp"
#include "setup/setup.hpp"
#include "source/tokens.hpp"

namespace warpwalk::engine {
namespace {

using arrayfile::NumberArray;
using inference::Sound;
using inference::soundsLike;

/// A buffer's shape as a product of numbers and parameters, each in the order of the shape's sides.
struct ShapeFactors {
  std::vector<uint64_t> numbers;
  std::vector<std::string> parameters;
  bool isWhole = true;  ///< False if the shape has other parts too, such as a sum or `gridDim.x`.
};

ShapeFactors factorsOfShape(const std::vector<std::string>& sides, const lesson::LaunchFile& file) {
  ShapeFactors factors;
  for (const std::string& side : sides) {
    for (const std::string_view token : source::tokenise(side)) {
      if (source::isOneOf(token, {"*", "(", ")"})) continue;
      if (const auto number = Value::parse(Scalar::U32, token)) {
        factors.numbers.push_back(number->bits);
      } else if (file.parameters.contains(std::string(token))) {
        factors.parameters.emplace_back(token);
      } else {
        factors.isWhole = false;
      }
    }
  }
  return factors;
}

bool namesChannels(std::string name) {
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name.find("chan") != name.npos || name.find("comp") != name.npos ||
         source::isOneOf(name, {"c", "ch", "nc", "bpp", "bytesperpixel", "bytes_per_pixel"});
}

/// Fits one picture to its buffer.
class ImageFitter {
 public:
  /// `followers` has the parameters that earlier pictures have set, and gets those that this one sets.
  ImageFitter(lesson::LaunchFile& file, const setup::BufferUse& use, const std::set<std::string>& settings,
              const setup::Build& build, std::vector<std::string>& followers)
      : file_(file),
        use_(use),
        settings_(settings),
        build_(build),
        followers_(followers),
        table_(file.buffers.at(use.array.name).values),
        picture_(*table_.array),
        height_(picture_.shape[0]),
        width_(picture_.shape[1]),
        fields_(use.array.element.fields.size()) {}

  /// `sides` are the buffer's. Returns its new shape, or nothing for a NumPy array that is not to be taken as a
  /// picture.
  std::optional<Shape> fit(const std::vector<std::string>& sides) {
    factors_ = factorsOfShape(sides, file_);
    takeChannelParameter();
    const uint64_t channels = wantedChannels(sides);
    if (!picture_.isPicture && channels != picture_.shape[2]) return std::nullopt;
    if (channels < 1 || channels > 4) {
      fail("{} has {} x {} pixels, which do not fill {}: its shape is {}{}. Scale the picture to that size",
           table_.origin, width_, height_, use_.array.name, fmt::join(sides, " x "),
           fields_ > 1 ? " of " + use_.array.element.name : "");
    }

    const bool planar = channels > 1 && fields_ == 1 && wantsPlanes(sides, channels);
    if (!picture_.isPicture && planar) return std::nullopt;
    if (!channelParameter_.empty()) follow(channelParameter_, channels);
    followSides(channels);
    convert(channels, planar);

    if (planar) return Shape{channels, height_, width_};
    return channels == fields_ ? Shape{height_, width_} : Shape{height_, width_, channels};
  }

 private:
  void takeChannelParameter() {
    std::vector<std::string>& names = factors_.parameters;
    auto found = std::ranges::find_if(names, namesChannels);
    if (found == names.end() && names.size() == 3) found = names.end() - 1;
    if (found == names.end()) return;
    channelParameter_ = *found;
    names.erase(found);
  }

  [[nodiscard]] bool isSettled(const std::string& name) const {
    return settings_.contains(name) || std::ranges::count(followers_, name) != 0;
  }

  [[nodiscard]] uint64_t valueOf(const std::string& name) const {
    return lesson::tryEvaluate(name, lesson::namesOf(setup::settingsOf(file_, build_))).value_or(0);
  }

  /// Returns the values that the buffer has for each pixel, or 0 if its size is not that of the picture.
  [[nodiscard]] uint64_t wantedChannels(const std::vector<std::string>& sides) const {
    const uint64_t asked = table_.options.channels.value_or(0);
    const uint64_t product = volumeOf(factors_.numbers) * fields_;
    if (factors_.isWhole && factors_.parameters.empty() && channelParameter_.empty()) {
      // A flat buffer takes any picture of its size, but rows must be those of the picture.
      const bool hasOtherRows = sides.size() > 1 && std::ranges::count(factors_.numbers, height_) == 0;
      return product % (width_ * height_) == 0 && !hasOtherRows ? product / (width_ * height_) : 0;
    }

    if (fields_ > 1) return fields_;
    if (asked != 0) return asked;
    if (!channelParameter_.empty()) {
      return isSettled(channelParameter_) ? valueOf(channelParameter_) : picture_.shape[2];
    }
    if (factors_.isWhole && (product == 3 || product == 4)) return product;

    // A kernel that has rows and one value for each place wants grey. One that only has a length takes what there is.
    const bool hasRows = sides.size() > 1 || factors_.parameters.size() > 1;
    return hasRows || picture_.shape[2] == 2 ? 1 : picture_.shape[2];
  }

  /// Whether the kernel steps from one channel to the next by the size of the whole picture.
  [[nodiscard]] bool wantsPlanes(const std::vector<std::string>& sides, uint64_t channels) const {
    if (table_.options.planar) return true;
    if (sides.size() == 3 && (sides[0] == channelParameter_ || sides[0] == fmt::to_string(channels))) return true;
    if (factors_.parameters.empty()) return false;

    const Program& program = build_.programs[use_.launch];
    const lesson::LaunchSpec& launch = file_.launches[use_.launch];
    const inference::KernelTraits traits(program, launch);
    return std::ranges::any_of(traits.subscripts, [&](const inference::Subscript& subscript) {
      if (launch.argumentFor(program.parameters[subscript.pointer].name) != use_.array.name) return false;
      return std::ranges::any_of(subscript.access->address.value.terms(), [&](const auto& term) {
        inference::Polynomial alone;
        alone.add(term.first, 1);
        const std::set<std::string> names = traits.flow.parametersOf(alone);
        const auto isInTerm = [&](const std::string& name) { return names.contains(name); };
        return std::ranges::all_of(factors_.parameters, isInTerm) && !isInTerm(channelParameter_);
      });
    });
  }

  /// Gives a parameter its value, unless the user has set it.
  void follow(const std::string& name, uint64_t value) {
    if (settings_.contains(name)) return;
    if (isSettled(name) && valueOf(name) != value) {
      fail("{} has {} x {} pixels, so {} would be {}, but {} has made it {}. Use {}", table_.origin, width_, height_,
           name, value, isSquare() ? "its other side" : "another picture", valueOf(name),
           isSquare() ? "a square picture" : "pictures of one size");
    }
    file_.parameters[name].value = fmt::to_string(value);
    followers_.push_back(name);
  }

  [[nodiscard]] bool isSquare() const {
    return factors_.parameters.size() == 2 && factors_.parameters[0] == factors_.parameters[1];
  }

  void followSides(uint64_t channels) {
    // The sides of any other shape follow as those of a table do.
    std::vector<std::string> names = factors_.parameters;
    if (!factors_.isWhole || names.empty() || names.size() > 2) return;

    // These are the channels that the shape accounts for. A side takes in any others.
    const uint64_t counted = volumeOf(factors_.numbers) * fields_ * (channelParameter_.empty() ? 1 : channels);
    if (counted == 0 || channels % counted != 0) return;
    const uint64_t rowLength = width_ * channels / counted;
    if (names.size() == 1) return follow(names[0], height_ * rowLength);

    const bool isOneSide = file_.buffers.at(use_.array.name).shape.size() == 1;
    if (isOneSide && (soundsLike(Sound::Columns, names[0]) || soundsLike(Sound::Rows, names[1]))) {
      std::swap(names[0], names[1]);
    }
    follow(names[0], height_);
    follow(names[1], rowLength);

    // The rows have no padding, so a pitch is the length of a row, and the width is a parameter of its own.
    if (!soundsLike(Sound::Pitch, names[1])) return;
    for (const auto& [name, parameter] : file_.parameters) {
      if (soundsLike(Sound::Columns, name) && !isSettled(name)) return follow(name, width_);
    }
  }

  void assume(std::string_view what) {
    table_.assumptions.push_back(fmt::format("{} {}", std::filesystem::path(table_.origin).filename().string(), what));
  }

  void convert(uint64_t channels, bool planar) {
    const uint64_t had = picture_.shape[2];
    NumberArray converted = arrayfile::withChannels(picture_, channels);
    if (!table_.options.channels && had >= 3 && channels < 3) {
      assume(fmt::format("is turned grey, since {} has one value for a pixel", use_.array.name));
    } else if (had % 2 == 0 && channels % 2 != 0 && isTranslucent()) {
      assume(fmt::format("loses its transparency, since {} has no alpha", use_.array.name));
    }

    const Scalar type = use_.array.element.fields[0].type;
    if (picture_.isPicture && table_.options.unit) {
      if (!isFloat(type)) fail("{} holds {}, so it cannot have values from 0 to 1", use_.array.name, nameOf(type));
      converted = arrayfile::rescaled(converted, type, 1);
    } else if (picture_.isPicture && picture_.type == Scalar::U16 && sizeOf(type) == 1) {
      converted = arrayfile::rescaled(converted, Scalar::U8, UINT8_MAX);
      assume(fmt::format("is scaled from 16 bits to the 8 of {}", use_.array.name));
    }
    // A picture in a buffer of `char` keeps its bytes, as it would in a program that reads it.
    if (picture_.isPicture && type == Scalar::I8) converted.type = type;

    table_.array = std::make_shared<const NumberArray>(planar ? arrayfile::inPlanes(converted) : std::move(converted));
  }

  [[nodiscard]] bool isTranslucent() const {
    const uint64_t channels = picture_.shape[2];
    const uint64_t opaque = lowBytes(UINT64_MAX, sizeOf(picture_.type));
    for (uint64_t alpha = channels - 1; alpha < picture_.size(); alpha += channels) {
      if (picture_.at(alpha).bits != opaque) return true;
    }
    return false;
  }

  lesson::LaunchFile& file_;
  const setup::BufferUse& use_;
  const std::set<std::string>& settings_;
  const setup::Build& build_;
  std::vector<std::string>& followers_;

  lesson::ValueTable& table_;
  const std::shared_ptr<const NumberArray> original_ = table_.array;  ///< It outlives its place in the table.
  const NumberArray& picture_;
  uint64_t height_;
  uint64_t width_;
  uint64_t fields_;

  ShapeFactors factors_;          ///< Without `channelParameter_`.
  std::string channelParameter_;  ///< Empty if no parameter gives the number of channels.
};

std::vector<std::string> asFormulas(const Shape& shape) {
  std::vector<std::string> sides;
  for (const uint64_t side : shape) sides.push_back(fmt::to_string(side));
  return sides;
}

}  // namespace

std::vector<std::string> fitImages(lesson::LaunchFile& file, FixedShapes& shapes, const std::set<std::string>& settings,
                                   const setup::Build& build) {
  std::vector<std::string> followers;
  for (const setup::BufferUse& use : setup::buffersOf(file, build)) {
    const std::string& name = use.array.name;
    const auto spec = file.buffers.find(name);
    if (use.array.hidden || spec == file.buffers.end() || spec->second.fill != lesson::Fill::Values) continue;

    // A NumPy array with a last side of 3 or 4 may be a picture too.
    const lesson::ValueTable& table = spec->second.values;
    if (!table.array || table.array->shape.size() != 3) continue;
    if (!table.array->isPicture && table.array->shape[2] != 3 && table.array->shape[2] != 4) continue;

    std::vector<std::string> sides = spec->second.shape;
    if (use.variable != nullptr) sides = asFormulas(use.array.shape);
    const bool shapeIsGiven = table.array->isPicture && shapes.contains(name);
    const std::optional<Shape> shape =
        ImageFitter(file, use, settings, build, followers).fit(shapeIsGiven ? asFormulas(shapes.at(name)) : sides);
    if (shape && use.variable == nullptr && !shapeIsGiven) shapes[name] = *shape;
  }
  return followers;
}

void fitBlockToImages(lesson::LaunchFile& file, const std::vector<std::string>& guessed, const setup::Build& build) {
  constexpr uint64_t kLeastPixels = 1024;
  const bool hasPicture = std::ranges::any_of(file.buffers, [](const auto& buffer) {
    const auto& array = buffer.second.values.array;
    return array && array->isPicture && array->size() >= kLeastPixels;
  });
  const auto isGuessed = [&](const char* subject) { return std::ranges::count(guessed, subject) != 0; };
  if (!hasPicture || !isGuessed("block") || !isGuessed("grid") || file.launches.size() != 1) return;

  // The grid must follow the block, and no buffer may.
  LaunchFormulas& launch = file.launches[0].formulas;
  const auto followsBlock = [](const std::string& formula) { return formula.find("blockDim") != formula.npos; };
  const auto shapeFollowsBlock = [&](const auto& buffer) {
    return std::ranges::any_of(buffer.second.shape, followsBlock);
  };
  if (!std::ranges::all_of(launch.grid, followsBlock) || std::ranges::any_of(file.buffers, shapeFollowsBlock)) return;

  // Without a guard, the sides of a picture are less likely to be multiples of a larger block.
  const Program& program = build.programs[0];
  const inference::KernelTraits traits(program, file.launches[0]);
  if (!program.sharedArrays.empty() || !inference::takesAnyBlock(traits) || traits.guards.size() < launch.grid.size()) {
    return;
  }
  if (launch.block.size() == 1 && launch.grid.size() == 1) launch.block = {"256"};
  if (launch.block.size() == 2 && launch.grid.size() == 2) launch.block = {"16", "16"};
}

}  // namespace warpwalk::engine

#include "replay/pictures/image_shape.hpp"

#include <fmt/format.h>

#include "arrayfile/pixels.hpp"
#include "replay/pictures/cell_numbers.hpp"

namespace warpwalk::replay {
namespace {

/// A smaller grid of bytes is better read as numbers.
constexpr uint32_t kLeastImageSide = 8;
/// In a smaller grid, values cannot tell a photo from other data.
constexpr uint32_t kLeastPhotoSide = 32;
/// A buffer with no rows of its own is tried as an image whose one side is at most this many times the other.
constexpr uint64_t kMostImageAspect = 4;

bool isColourCount(uint64_t channels) { return channels == 3 || channels == 4; }

/// Statistics of the differences between a buffer's cells, from a fixed sample of them.
class Differences {
 public:
  Differences(const Array& array, const Contents& contents) : numbers_(array, contents), count_(array.cellCount()) {}

  /// Returns the differences between cells that are `lag` apart. With a `period`, the first cell of each pair lies
  /// `phase` after a multiple of it.
  [[nodiscard]] std::vector<double> at(uint64_t lag, uint64_t period = 1, uint64_t phase = 0) const {
    constexpr uint64_t kSamples = 1024;
    // A large prime, so that the samples fall into step with no row length.
    constexpr uint64_t kStride = 2'654'435'761;
    std::vector<double> differences;
    for (uint64_t sample = 0; sample < kSamples && lag + period < count_; ++sample) {
      const uint64_t cell = sample * kStride % (count_ - lag - period) / period * period + phase;
      double first = 0;
      double second = 0;
      if (numbers_.read(cell, first) && numbers_.read(cell + lag, second) && std::isfinite(second - first)) {
        differences.push_back(second - first);
      }
    }
    return differences;
  }

  /// Returns their mean size, or 0 if there are none.
  [[nodiscard]] double meanAt(uint64_t lag, uint64_t period = 1, uint64_t phase = 0) const {
    const std::vector<double> differences = at(lag, period, phase);
    double sum = 0;
    for (const double difference : differences) sum += std::abs(difference);
    return differences.empty() ? 0 : sum / static_cast<double>(differences.size());
  }

 private:
  CellNumbers numbers_;
  uint64_t count_;
};

/// Whether most differences that are not zero are the same, as in test data such as `(i + j) % 100`.
bool followsFormula(std::vector<double> differences) {
  std::erase(differences, 0.0);
  if (differences.empty()) return true;
  std::ranges::sort(differences);
  const double median = differences[differences.size() / 2];
  const auto isMedian = [&](double difference) { return std::abs(difference - median) < std::abs(median) / 100; };
  return 3 * std::ranges::count_if(differences, isMedian) > 2 * std::ssize(differences);
}

/// Whether neighbouring pixels are much more alike than distant ones, in both directions.
bool isSmooth(const Differences& differences, const ImageShape& shape) {
  if (std::min(shape.width, shape.height) < kLeastPhotoSide) return false;
  const double far = differences.meanAt(shape.cellOf(shape.width / 3, shape.height / 3));
  return 3 * differences.meanAt(shape.pixelCells()) < far && 3 * differences.meanAt(shape.rowCells) < far;
}

/// Examines one buffer.
class ImageCandidate {
 public:
  ImageCandidate(const Replay& replay, uint32_t buffer)
      : replay_(replay),
        buffer_(buffer),
        array_(replay.buffers()[buffer]),
        before_(replay.recording().before(replay.launchIndex(), buffer)),
        after_(replay.recording().after(replay.launchIndex(), buffer)),
        differences_(array_, beginsWithValues(before_) ? before_ : after_) {}

  /// Whether a buffer's type and size allow it to be an image.
  static bool isPossible(const Array& array) {
    const size_t fields = array.element.fields.size();
    const Scalar type = array.element.fields[0].type;
    return !array.hidden && array.length() != 0 && array.cellCount() <= UINT32_MAX && CellNumbers::isPacked(array) &&
           (fields == 1 || isColourCount(fields)) && type != Scalar::Pointer;
  }

  /// Returns the shape that the buffer's own sides give, if it has several.
  [[nodiscard]] std::optional<ImageShape> shapeBySides() const {
    const std::vector<uint64_t>& sides = array_.shape;
    const uint64_t fields = array_.element.fields.size();
    if (sides.size() == 2) {
      const uint64_t channels = channelCount();
      return shapeOf(sides[1] * fields / channels, sides[0], channels, sides[1] * fields);
    }
    if (sides.size() != 3 || fields != 1) return std::nullopt;

    if (sides[2] == 1 || isColourCount(sides[2])) return shapeOf(sides[1], sides[0], sides[2], sides[1] * sides[2]);
    if (sides[0] != 1 && !isColourCount(sides[0])) return std::nullopt;
    ImageShape planes = shapeOf(sides[2], sides[1], sides[0], sides[2]);
    planes.planar = true;
    return planes;
  }

  /// Returns the shape of a flat buffer in which each row is most like the next, if it is smooth in that shape.
  [[nodiscard]] std::optional<ImageShape> shapeByValues() const {
    if (array_.shape.size() != 1 || array_.length() < kLeastPhotoSide * kLeastPhotoSide) return std::nullopt;
    const uint64_t channels = channelCount();
    const uint64_t pixels = array_.cellCount() / channels;

    std::optional<ImageShape> best;
    double least = HUGE_VAL;
    for (uint64_t width = kLeastPhotoSide; width * width <= pixels * kMostImageAspect; ++width) {
      if (pixels % width != 0 || width * width * kMostImageAspect < pixels) continue;
      const double difference = differences_.meanAt(width * channels);
      if (difference >= least) continue;
      least = difference;
      best = shapeOf(width, pixels / width, channels, width * channels);
    }
    return best && isSmooth(differences_, *best) ? best : std::nullopt;
  }

  /// Returns the shape of a buffer that has a value, or a colour, for each pixel of an image.
  [[nodiscard]] std::optional<ImageShape> shapeLike(const ImageShape& image) const {
    const uint64_t channels = array_.cellCount() / image.pixelCount();
    if (array_.cellCount() % image.pixelCount() != 0 || (channels != 1 && !isColourCount(channels))) return {};

    // Sides of its own come first, since the kernel may turn or transpose the image.
    const std::optional<ImageShape> own = shapeBySides();
    if (own && own->pixelCount() == image.pixelCount() && !image.planar) return own;
    ImageShape shape = shapeOf(image.width, image.height, channels, image.width * (image.planar ? 1 : channels));
    shape.planar = image.planar;
    return shape;
  }

  /// Whether the buffer is an image of this shape on its own evidence.
  [[nodiscard]] bool isImage(const ImageShape& shape) const {
    if (std::min(shape.width, shape.height) < kLeastImageSide) return false;
    if (holdsBytes() && array_.shape.size() > 1) return true;
    if (!isSmooth(differences_, shape)) return false;
    return holdsBytes() || (!followsFormula(differences_.at(shape.pixelCells())) && usualWhite(valueRange()));
  }

  /// Sets which values are black and white, and whether there is alpha.
  [[nodiscard]] ImageShape withLevels(ImageShape shape) const {
    shape.translucent = shape.channels == 4 && hasAlpha(shape);

    // Bytes are nearly always from 0 to 255, which the first few show.
    const auto isBright = [](uint8_t byte) { return byte > 1; };
    if (holdsBytes() && std::ranges::any_of(after_.bytes, isBright)) {
      shape.black = 0;
      shape.white = UINT8_MAX;
      return shape;
    }

    const NumberRange range = valueRange();
    const std::optional<double> white = range.isEmpty() ? UINT8_MAX : usualWhite(range);
    shape.black = white ? 0 : range.lowest;
    shape.white = white.value_or(std::max(range.highest, range.lowest + 1e-30));
    return shape;
  }

  [[nodiscard]] bool isChanged() const {
    return &before_ != &after_ && (before_.defined != after_.defined || before_.bytes != after_.bytes);
  }

 private:
  static bool beginsWithValues(const Contents& contents) {
    return contents.defined.hasAny(0, std::min<uint64_t>(contents.defined.size(), 64));
  }

  static ImageShape shapeOf(uint64_t width, uint64_t height, uint64_t channels, uint64_t rowCells) {
    return {.width = static_cast<uint32_t>(width),
            .height = static_cast<uint32_t>(height),
            .channels = static_cast<uint32_t>(channels),
            .rowCells = rowCells};
  }

  [[nodiscard]] Scalar type() const { return array_.element.fields[0].type; }
  [[nodiscard]] bool holdsBytes() const { return type() == Scalar::U8; }

  [[nodiscard]] bool hasAlpha(const ImageShape& shape) const {
    const CellNumbers numbers(array_, after_);
    for (uint32_t y = 0; y < shape.height; ++y) {
      for (uint32_t x = 0; x < shape.width; ++x) {
        double alpha = 0;
        if (numbers.read(shape.cellOf(x, y, 3), alpha) && alpha != 0) return true;
      }
    }
    return false;
  }

  [[nodiscard]] NumberRange valueRange() const {
    NumberRange range;
    range.include(array_, before_);
    if (isChanged()) range.include(array_, after_);
    return range;
  }

  /// Returns the white of the usual scale that these values are on, or nothing if they are on none. Rounding may take
  /// a filter's results a little beyond it.
  [[nodiscard]] std::optional<double> usualWhite(const NumberRange& range) const {
    constexpr double kSlack = 1e-4;
    for (const double white : {1.0, 255.0, type() == Scalar::U16 ? 65535.0 : 255.0}) {
      if (range.lowest >= -white * kSlack && range.highest <= white * (1 + kSlack)) return white;
    }
    return std::nullopt;
  }

  /// Returns the number of cells between the accesses of two neighbouring threads, or 0 if no event shows it. An access
  /// to several cells at once does not count, since it may take several grey pixels.
  [[nodiscard]] uint64_t cellsBetweenThreads() const {
    constexpr size_t kMostSearchedEvents = 20'000;
    const EventLog& log = replay_.record().log;
    for (const Event& event : std::span(log.events).first(std::min(log.events.size(), kMostSearchedEvents))) {
      const Site& site = replay_.program().sites[event.site];
      const uint32_t lane = event.lanes == 0 ? kWarpSize : firstLane(event.lanes);
      if (!site.isAccess() || lane + 1 >= kWarpSize || !hasLane(event.lanes, lane + 1)) continue;

      const uint64_t first = log.wordsOf(event, lane)[kAddressColumn];
      const uint64_t second = log.wordsOf(event, lane + 1)[kAddressColumn];
      if (rangeOf(first) != rangeOf(array_.space, buffer_) || first == second) continue;
      if (site.bytes != sizeOf(type())) return 0;
      return (std::max(first, second) - std::min(first, second)) / site.bytes;
    }
    return 0;
  }

  /// Whether the values are those of a grey picture: each is as like the next within `cells` as at their end.
  [[nodiscard]] bool runsOnSmoothly(uint64_t cells) const {
    const double within = differences_.meanAt(1, cells, 0);
    return within > differences_.meanAt(1, cells, cells - 1) / 2 && within < 0.7 * differences_.meanAt(cells);
  }

  /// Returns how many neighbouring cells make up a pixel.
  [[nodiscard]] uint64_t channelCount() const {
    if (array_.element.fields.size() > 1) return array_.element.fields.size();
    const uint64_t step = cellsBetweenThreads();
    if (isColourCount(step) && !runsOnSmoothly(step)) return step;

    // Where a thread takes a single byte, a colour is still more like that of the next pixel than like the next byte.
    for (const uint64_t channels : {3, 4}) {
      const bool repeats = 2 * differences_.meanAt(channels) < differences_.meanAt(1);
      if (repeats && array_.shape.back() % channels == 0) return channels;
    }
    return 1;
  }

  const Replay& replay_;
  uint32_t buffer_;
  const Array& array_;
  const Contents& before_;
  const Contents& after_;
  Differences differences_;  ///< Of an input before the launch, and of an output after it.
};

}  // namespace

int64_t ImageShape::pixelOf(int64_t cell) const {
  const auto row = static_cast<int64_t>(rowCells);
  const int64_t plane = row * height;
  if (planar && cell >= plane) cell -= std::min<int64_t>(cell / plane, channels - 1) * plane;

  const int64_t y = (cell < 0 ? cell - row + 1 : cell) / row;
  return y * width + std::min<int64_t>((cell - y * row) / static_cast<int64_t>(pixelCells()), width - 1);
}

std::string ImageShape::text() const {
  return fmt::format("{} x {} {}", width, height, arrayfile::channelsName(channels));
}

Images imagesOf(const Replay& replay) {
  if (!replay.record().isKept()) return {};
  Images images;
  std::vector<uint32_t> others;
  for (uint32_t buffer = 0; buffer < replay.buffers().size(); ++buffer) {
    if (!ImageCandidate::isPossible(replay.buffers()[buffer])) continue;
    const ImageCandidate candidate(replay, buffer);
    const std::optional<ImageShape> shape = candidate.shapeBySides();
    if (shape && candidate.isImage(*shape)) {
      images[buffer] = candidate.withLevels(*shape);
    } else {
      others.push_back(buffer);
    }
  }

  // Grey values can repeat like colours. A matrix with just the sides of another image has one value for each pixel.
  for (auto& [buffer, image] : images) {
    const Array& array = replay.buffers()[buffer];
    const auto hasItsSides = [&](const auto& other) {
      return array.shape == std::vector<uint64_t>{other.second.height, other.second.width};
    };
    if (image.channels == 1 || !array.element.isScalar() || std::ranges::none_of(images, hasItsSides)) continue;
    image.width = static_cast<uint32_t>(array.shape[1]);
    image.channels = 1;
    image.translucent = false;
  }

  // The values of a flat buffer may show its rows. Whatever is made from an image, pixel for pixel, is one too.
  const auto shapeLikeAnImage = [&](const ImageCandidate& candidate) -> std::optional<ImageShape> {
    for (const auto& [buffer, image] : images) {
      if (const auto shape = candidate.shapeLike(image)) return shape;
    }
    return std::nullopt;
  };
  for (const bool wantsOutputs : {false, true}) {
    for (const uint32_t buffer : others) {
      const ImageCandidate candidate(replay, buffer);
      const bool isOutput = candidate.isChanged() || replay.recording().roleOf(buffer).output;
      if (isOutput != wantsOutputs) continue;

      std::optional<ImageShape> shape = isOutput ? shapeLikeAnImage(candidate) : std::nullopt;
      if (!shape) {
        shape = candidate.shapeByValues();
        if (!shape || !candidate.isImage(*shape)) continue;
      }
      images[buffer] = candidate.withLevels(*shape);
    }
  }

  // A planar output has the sides of an interleaved one, so only its input can tell.
  const auto planar = std::ranges::find_if(images, [](const auto& image) { return image.second.planar; });
  for (auto& [buffer, image] : images) {
    const Array& array = replay.buffers()[buffer];
    const bool mayBePlanar = planar != images.end() && array.shape.size() < 3 && array.element.isScalar();
    if (!mayBePlanar || array.cellCount() != replay.buffers()[planar->first].cellCount()) continue;
    image = ImageCandidate(replay, buffer).withLevels(planar->second);
  }
  return images;
}

std::optional<ImageShape> shapeAsImage(const Replay& replay, uint32_t buffer) {
  const Images images = imagesOf(replay);
  if (images.contains(buffer)) return images.at(buffer);
  if (!ImageCandidate::isPossible(replay.buffers()[buffer])) return std::nullopt;

  const ImageCandidate candidate(replay, buffer);
  const std::optional<ImageShape> shape = candidate.shapeBySides();
  if (!shape || shape->pixelCount() == 0) return std::nullopt;
  return candidate.withLevels(*shape);
}

}  // namespace warpwalk::replay

#include "analysis/expected/differences.hpp"

#include <algorithm>
#include <cmath>

namespace warpwalk::analysis {
namespace {

/// The typical size of the values, and the noise in them, are measured on about this many cells.
constexpr uint64_t kSampledCells = 8192;
/// Rounding errors are scattered, and among millions the largest may be this many times the median.
constexpr double kNoiseMargin = 32;
/// Below this, a float holds every whole number, and sums and products of them are exact.
constexpr double kLargestExactFloat = 1 << 24;

/// Programs write numbers beyond this for "no path" or "not found yet".
constexpr double kStandsForInfinity = 1e30;

/// Relative differences.
struct RoundingLimits {
  double alwaysAllowed = 0;
  double mostNoise = 0;  ///< A larger difference is not taken for rounding, however common it is.
};

RoundingLimits roundingLimitsFor(Scalar type, Tolerance tolerance) {
  if (tolerance.precision == Precision::Half || sizeOf(type) == 2) return {tolerance.generous ? 5e-2 : 1e-2, 1e-2};
  if (tolerance.generous) return {1e-3, 1e-3};
  return {type == Scalar::F64 ? 1e-9 : 2e-5, 2e-4};
}

double relativeDifference(double actual, double expected, double scale) {
  const double size = std::max({std::abs(actual), std::abs(expected), scale});
  return size == 0 ? 0 : std::abs(actual - expected) / size;
}

bool isSmallWholeNumber(double number) { return std::abs(number) < kLargestExactFloat && number == std::trunc(number); }

double medianOf(std::vector<double> numbers) {
  if (numbers.empty()) return 0;
  const auto median = numbers.begin() + std::ssize(numbers) / 2;
  std::ranges::nth_element(numbers, median);
  return *median;
}

/// What a sample of the cells shows. These are medians, so that garbage on one side excuses nothing.
struct Noise {
  double scale = 0;       ///< The size of the values that are not zero.
  double difference = 0;  ///< The relative difference of the cells that nearly agree.
};

Noise noiseIn(const Array& buffer, const Contents& actual, const Contents& expected, Tolerance tolerance) {
  // An odd stride does not keep to one column of a matrix, or to one member of a vector.
  const uint64_t stride = buffer.cellCount() / kSampledCells | 1;
  std::vector<std::pair<Value, Value>> pairs;
  std::vector<double> sizes;
  for (uint64_t cell = 0; cell < buffer.cellCount(); cell += stride) {
    const auto ours = actual.cell(buffer, cell);
    const auto theirs = expected.cell(buffer, cell);
    if (!ours || !theirs || !isFloat(ours->type)) continue;
    const auto isOrdinary = [](Value value) {
      return value.number() != 0 && std::abs(value.number()) < kStandsForInfinity;
    };
    if (!isOrdinary(*ours) || !isOrdinary(*theirs)) continue;
    pairs.emplace_back(*ours, *theirs);
    sizes.push_back(std::min(std::abs(ours->number()), std::abs(theirs->number())));
  }

  const double scale = medianOf(std::move(sizes));
  std::vector<double> differences;
  for (const auto& [ours, theirs] : pairs) {
    const double difference = relativeDifference(ours.number(), theirs.number(), scale);
    if (difference <= roundingLimitsFor(ours.type, tolerance).mostNoise) differences.push_back(difference);
  }
  const bool areEnough = tolerance.evidence == Evidence::AnyCells || 2 * differences.size() > pairs.size();
  return {scale, areEnough ? medianOf(std::move(differences)) : 0};
}

}  // namespace

Differences compareContents(const Array& buffer, const Contents& actual, const Contents& expected,
                            const IsRounding& isRounding) {
  Differences differences;
  if (actual.bytes == expected.bytes) return differences;

  const uint64_t cells = buffer.cellCount();
  double sum = 0;
  for (uint64_t cell = 0; cell < cells; ++cell) {
    const auto value = expected.cell(buffer, cell);
    if (value && isFloat(value->type) && std::isfinite(value->number())) sum += std::abs(value->number());
  }

  const double scale = sum / static_cast<double>(cells);
  for (uint64_t cell = 0; cell < cells; ++cell) {
    const auto ours = actual.cell(buffer, cell);
    const auto theirs = expected.cell(buffer, cell);
    if (!ours || !theirs || areEqual(*ours, *theirs)) continue;
    if (!isRounding(cell, *ours, *theirs, scale)) {
      differences.wrong.push_back(cell);
    } else if (differences.rounded++ == 0) {
      differences.firstRounded = cell;
    }
  }
  return differences;
}

Precision precisionOf(const Program& program) {
  Precision precision = Precision::Exact;
  for (const Instruction& instruction : program.instructions) {
    const std::string& name = instruction.mnemonic;
    if (name.find("f16") != name.npos || name.find("tf32") != name.npos) return Precision::Half;

    const bool computes = instruction.op == Op::Compute || instruction.op == Op::Atomic;
    if (computes && (name.find(".f32") != name.npos || name.find(".f64") != name.npos)) precision = Precision::Full;
  }
  return precision;
}

IsRounding roundingSeenIn(const Array& buffer, const Contents& actual, const Contents& expected, Tolerance tolerance) {
  return [&buffer, &actual, &expected, tolerance, noise = std::optional<Noise>()](
             uint64_t /*cell*/, Value ours, Value theirs, double /*scale*/) mutable {
    // The host and the device have different addresses.
    if (ours.type == Scalar::Pointer) return true;

    const double difference = std::abs(ours.number() - theirs.number());
    if (const std::optional<Closeness>& chosen = tolerance.chosen) {
      return std::isfinite(difference) && difference <= chosen->absolute + chosen->relative * std::abs(theirs.number());
    }

    // A float that is cut to an integer can fall on either side.
    if (!isFloat(ours.type)) return tolerance.generous && tolerance.precision != Precision::Exact && difference <= 1;
    if (!std::isfinite(difference)) return false;

    if (!noise) noise = noiseIn(buffer, actual, expected, tolerance);
    const bool isExact = noise->difference == 0 && tolerance.precision != Precision::Half && sizeOf(ours.type) > 2 &&
                         isSmallWholeNumber(ours.number()) && isSmallWholeNumber(theirs.number());
    if (isExact && !tolerance.generous) return false;

    const RoundingLimits limits = roundingLimitsFor(ours.type, tolerance);
    double ofNoise = tolerance.evidence == Evidence::None ? 0 : kNoiseMargin * noise->difference;
    if (tolerance.evidence == Evidence::MostCells) ofNoise = std::min(ofNoise, limits.mostNoise);
    const double allowed = std::max(limits.alwaysAllowed, ofNoise);
    return difference <= tolerance.absolute ||
           relativeDifference(ours.number(), theirs.number(), noise->scale) <= allowed;
  };
}

}  // namespace warpwalk::analysis

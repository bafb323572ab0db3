#pragma once

#include <algorithm>
#include <cmath>

#include "trace/array.hpp"

namespace warpwalk::replay {

/// Reads a buffer's cells as plain numbers. For bytes and floats it is fast enough to read millions in a frame.
class CellNumbers {
 public:
  CellNumbers(const Array& array, const Contents& contents)
      : array_(array), contents_(contents), bytes_(contents.bytes.data()) {
    const Scalar type = array.element.fields[0].type;
    if (isPacked(array) && (type == Scalar::U8 || type == Scalar::F32)) fastWidth_ = sizeOf(type);
  }

  /// Whether all of an array's cells have one type, and have no padding between them.
  static bool isPacked(const Array& array) {
    const std::vector<Field>& fields = array.element.fields;
    const auto isAlike = [&](const Field& field) { return field.type == fields[0].type && !field.isBitField(); };
    return std::ranges::all_of(fields, isAlike) && array.element.size == fields.size() * sizeOf(fields[0].type);
  }

  /// Returns whether the cell has a value, and if so, puts it into `number`.
  bool read(uint64_t cell, double& number) const {
    if (fastWidth_ == 1) {
      number = bytes_[cell];
      return contents_.defined.has(cell);
    }
    if (fastWidth_ == sizeof(float)) {
      float single = 0;
      std::memcpy(&single, bytes_ + cell * sizeof single, sizeof single);
      number = single;
      return contents_.defined.hasAny(cell * sizeof single, sizeof single);
    }

    const std::optional<Value> value = contents_.cell(array_, cell);
    if (value) number = value->number();
    return value.has_value();
  }

 private:
  const Array& array_;
  const Contents& contents_;
  const uint8_t* bytes_;
  uint32_t fastWidth_ = 0;  ///< The size of a cell that is a plain byte or float. Otherwise 0.
};

/// The least and the greatest of some finite numbers.
struct NumberRange {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;

  [[nodiscard]] bool isEmpty() const { return lowest > highest; }
  /// Widens the range to a number, unless that is not finite.
  void include(double number) {
    if (!std::isfinite(number)) return;
    if (number < lowest) lowest = number;
    if (number > highest) highest = number;
  }
  void include(const Array& array, const Contents& contents) {
    const CellNumbers numbers(array, contents);
    double number = 0;
    for (uint64_t cell = 0, count = array.cellCount(); cell < count; ++cell) {
      if (numbers.read(cell, number)) include(number);
    }
  }
};

}  // namespace warpwalk::replay

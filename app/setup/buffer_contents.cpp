#include "setup/buffer_contents.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include <random>

#include "base/argument_error.hpp"
#include "base/text.hpp"
#include "lesson/formula.hpp"

namespace warpwalk::setup {
namespace {

/// The value that a picture or a NumPy array gives a cell. A float is rounded to the cell's type, but an integer cell
/// takes only a number that it holds exactly.
Value valueFromArray(const lesson::ValueTable& table, uint64_t cell, const Array& array) {
  const Value given = table.array->at(cell % table.array->size());
  const Field& field = array.fieldOf(cell);
  if (given.type == field.type && !field.isBitField()) return given;

  const double number = given.number();
  std::optional<Value> value;
  if (isFloat(field.type)) {
    value = Value::of(field.type, number);
    if (std::isfinite(number) && !std::isfinite(value->number())) value.reset();
  } else if (!isFloat(given.type)) {
    value = Value{field.type, lowBytes(given.integer(), sizeOf(field.type))};
  } else if (std::abs(number) < 0x1p63) {
    value = Value::of(field.type, number);
  }

  const bool isExact = value && field.valueIn(field.assigned(0, *value)).number() == number;
  if (!value || (!isFloat(field.type) && !isExact) || (field.type == Scalar::Bool && value->bits > 1)) {
    failArgument(ArgumentError::Fault::Type, array.name, "{}: {} is not a value of type {}, which {} holds",
                 table.origin, given.text(), nameOf(field.type), cellName(array, static_cast<int64_t>(cell)));
  }
  return *value;
}

/// The value that a table gives a cell. The table repeats until the buffer is full.
Value valueAt(const lesson::ValueTable& table, uint64_t cell, const Array& array) {
  if (table.array) return valueFromArray(table, cell, array);
  const auto& [text, row, column] = table.entries[cell % table.entries.size()];
  const Field& field = array.fieldOf(cell);
  const auto value = Value::parse(field.type, text);
  if (!value) {
    fail("{}, row {}, column {}: '{}' is not a value of type {}, which {} holds", table.origin, row, column, text,
         nameOf(field.type), array.name);
  }

  // A bit-field holds less than its type does, so the value must survive being stored and read back.
  if (field.valueIn(field.assigned(0, *value)).bits != value->bits) {
    fail("{}, row {}, column {}: {} does not fit the {} of {}", table.origin, row, column, text,
         counted(field.bitCount, "bit"), cellName(array, static_cast<int64_t>(cell)));
  }
  return *value;
}

Value wholeNumberAs(Scalar type, int64_t number) {
  return isInteger(type) ? Value{type, static_cast<uint64_t>(number)} : Value::of(type, static_cast<double>(number));
}

/// The index that an element has once its row-major array has grown from `shape` to `paddedShape`.
uint64_t paddedIndexOf(uint64_t element, const std::vector<uint64_t>& shape, const std::vector<uint64_t>& paddedShape) {
  uint64_t index = 0;
  uint64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    index += element % shape[axis] * stride;
    element /= shape[axis];
    stride *= paddedShape[axis];
  }
  return index;
}

using Numbers = std::vector<int64_t>;

/// Numbers that rise in small random steps, with some repeats.
Numbers sortedNumbers(uint64_t count, std::mt19937_64& random) {
  Numbers numbers(count);
  int64_t last = 1;
  for (int64_t& number : numbers) number = last += static_cast<int64_t>(random() % 4);
  return numbers;
}

/// `count` numbers below `limit` in a random order. They all differ if there are enough.
Numbers permutation(uint64_t count, int64_t limit, std::mt19937_64& random) {
  Numbers numbers(count);
  for (uint64_t i = 0; i < count; ++i) numbers[i] = static_cast<int64_t>(i) % limit;
  // std::shuffle is free to differ between libraries.
  for (uint64_t left = count; left > 1; --left) std::swap(numbers[left - 1], numbers[random() % left]);
  return numbers;
}

/// The starts of rows of uneven lengths, from 0 to `total`, as a sparse matrix has them.
Numbers rowOffsets(uint64_t count, int64_t total, std::mt19937_64& random) {
  Numbers numbers(count);
  if (count < 2) return numbers;
  for (uint64_t i = 1; i < count; ++i) numbers[i] = numbers[i - 1] + 1 + static_cast<int64_t>(random() % 5);

  const double scale = static_cast<double>(total) / static_cast<double>(numbers.back());
  for (int64_t& number : numbers) number = static_cast<int64_t>(static_cast<double>(number) * scale);
  numbers.back() = total;
  return numbers;
}

/// Pixels from 0 to 255: a gradient from the top left to the bottom right, with some noise.
Numbers pixels(const Array& array, std::mt19937_64& random) {
  constexpr uint64_t kGradient = 200;
  constexpr uint64_t kNoise = 56;
  Numbers numbers(array.cellCount());
  const uint64_t rows = array.shape.size() > 1 ? array.shape[0] : 1;
  for (uint64_t cell = 0; cell < numbers.size(); ++cell) {
    const uint64_t columns = numbers.size() / rows;
    const uint64_t shade = (cell / columns * kGradient / rows + cell % columns * kGradient / columns) / 2;
    numbers[cell] = static_cast<int64_t>(shade + random() % kNoise);
  }
  return numbers;
}

/// A number for each cell, for a fill whose cells depend on each other. For any other fill there are none.
Numbers patternOf(const Array& array, const lesson::BufferSpec& spec, std::optional<int64_t> limit,
                  std::mt19937_64& random) {
  constexpr int64_t kUsualRowLength = 3;
  const uint64_t count = array.cellCount();
  const auto length = static_cast<int64_t>(count);
  if (spec.fill == lesson::Fill::Sorted) return sortedNumbers(count, random);
  if (spec.fill == lesson::Fill::Image) return pixels(array, random);
  if (spec.fill == lesson::Fill::Offsets) {
    return rowOffsets(count, std::max<int64_t>(limit.value_or(kUsualRowLength * (length - 1)), 0), random);
  }
  if (spec.fill == lesson::Fill::Permutation) {
    return permutation(count, std::max<int64_t>(limit.value_or(length), 1), random);
  }
  return {};
}

/// Squeezes sorted numbers into what a narrow type holds exactly, so that they do not wrap around.
void keepSortedIn(Scalar type, Numbers& numbers) {
  if (numbers.empty() || sizeOf(type) > 2) return;
  const int64_t largest = sizeOf(type) == 1 ? INT8_MAX : INT16_MAX;
  const int64_t last = numbers.back();
  if (last <= largest) return;
  for (int64_t& number : numbers) number = number * largest / last;
}

/// Fills a buffer of plain numbers with `next(cell)`. This is many times faster than going through its fields.
template <class T>
void fillAs(Bytes& bytes, auto next) {
  uint8_t* const first = bytes.data();
  const size_t count = bytes.size() / sizeof(T);
  for (size_t cell = 0; cell < count; ++cell) {
    const auto number = static_cast<T>(next(cell));
    std::memcpy(first + cell * sizeof(T), &number, sizeof(T));
  }
}

/// Returns false, and does nothing, unless the elements are numbers of the usual types, or vectors of them.
bool tryFillPlain(const Array& array, Bytes& bytes, auto next) {
  const std::vector<Field>& fields = array.element.fields;
  const Scalar type = fields[0].type;
  const auto isPlain = [&](const Field& field) { return field.type == type && !field.isBitField(); };
  if (!std::ranges::all_of(fields, isPlain) || fields.size() * sizeOf(type) != array.element.size) return false;

  switch (type) {
    case Scalar::F32: fillAs<float>(bytes, [&](size_t cell) { return static_cast<double>(next(cell)); }); return true;
    case Scalar::F64: fillAs<double>(bytes, next); return true;
    case Scalar::I32:
    case Scalar::U32: fillAs<uint32_t>(bytes, next); return true;
    case Scalar::I8:
    case Scalar::U8: fillAs<uint8_t>(bytes, next); return true;
    default: return false;
  }
}

}  // namespace

Contents contentsOf(const Array& array, const lesson::BufferSpec& spec) {
  if (spec.fill == lesson::Fill::Unset) return Contents::unset(array.bytes);
  const auto& given = spec.values.array;
  const auto isOfGivenType = [&](const Field& field) { return field.type == given->type && !field.isBitField(); };
  if (spec.fill == lesson::Fill::Values && given && given->bytes.size() == array.bytes &&
      given->size() == array.cellCount() && std::ranges::all_of(array.element.fields, isOfGivenType)) {
    return Contents::holding(given->bytes);
  }

  Contents contents = Contents::holding(Bytes(array.bytes));
  if (spec.fill == lesson::Fill::Zeros) return contents;

  // The name goes into the seed, so that each buffer has its own numbers. Unless a range is given they are 1 to 9,
  // which a learner can add up in their head.
  const uint32_t seed = XXH32(array.name.data(), array.name.size(), spec.seed);
  std::minstd_rand random(seed);
  std::mt19937_64 wideRandom(seed);
  const std::optional<int64_t> limit = spec.limit.empty() ? std::nullopt : lesson::tryEvaluate(spec.limit, {});
  const auto range = limit && !spec.range ? lesson::SliderRange{0, std::max<int64_t>(*limit - 1, 0)} : spec.range;
  Numbers pattern = patternOf(array, spec, limit, wideRandom);
  if (spec.fill == lesson::Fill::Sorted) keepSortedIn(array.element.fields[0].type, pattern);

  const auto nextRandom = [&](Scalar type) -> int64_t {
    if (type == Scalar::Bool) return static_cast<int64_t>(random() % 2);
    return range ? range->drawnBy(wideRandom()) : static_cast<int64_t>(1 + random() % 9);
  };
  const auto nextNumber = [&](uint64_t cell, Scalar type) {
    if (!pattern.empty()) return pattern[cell];
    return spec.fill == lesson::Fill::Ramp ? static_cast<int64_t>(cell) : nextRandom(type);
  };
  const auto nextValue = [&](uint64_t cell, Scalar type) {
    if (spec.fill == lesson::Fill::Values) return valueAt(spec.values, cell, array);
    return wholeNumberAs(type, nextNumber(cell, type));
  };

  const auto nextPlain = [&, type = array.element.fields[0].type](uint64_t cell) { return nextNumber(cell, type); };
  if (spec.fill != lesson::Fill::Values && tryFillPlain(array, contents.bytes, nextPlain)) return contents;

  for (uint64_t cell = 0; cell < array.cellCount(); ++cell) {
    const Field& field = array.fieldOf(cell);
    if (field.type == Scalar::Pointer) continue;

    // A bit-field shares its bytes with its neighbours, so they are read first.
    uint8_t* place = &contents.bytes[array.offsetOfCell(cell)];
    const uint64_t stored = field.assigned(loadBits(place, field.bytes()), nextValue(cell, field.type));
    std::memcpy(place, &stored, field.bytes());
  }
  return contents;
}

Array padded(Array array, uint64_t multiple) {
  array.bytes = array.element.size;
  for (uint64_t& length : array.shape) {
    length = alignUp(length, multiple);
    array.bytes *= length;
  }
  return array;
}

Contents padded(const Contents& contents, const Array& array, const lesson::BufferSpec& spec, uint64_t multiple) {
  const Array grown = padded(array, multiple);
  if (spec.fill == lesson::Fill::Unset) return Contents::unset(grown.bytes);

  const uint64_t elementBytes = array.element.size;
  Contents moved = Contents::holding(Bytes(grown.bytes));
  for (uint64_t element = 0; element < array.length(); ++element) {
    const uint64_t index = paddedIndexOf(element, array.shape, grown.shape);
    moved.store(index * elementBytes, &contents.bytes[element * elementBytes], array.element.size);
  }
  return moved;
}

}  // namespace warpwalk::setup

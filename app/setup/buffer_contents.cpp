#include "setup/buffer_contents.hpp"

#include <xxhash.h>

#include <cstring>
#include <random>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpwalk::setup {
namespace {

/// The value that a table gives a cell. The table repeats until the buffer is full.
Value valueAt(const lesson::ValueTable& table, uint64_t cell, const Array& array) {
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

}  // namespace

Contents contentsOf(const Array& array, const lesson::BufferSpec& spec) {
  if (spec.fill == lesson::Fill::Unset) return Contents::unset(array.bytes);
  Contents contents = Contents::holding(Bytes(array.bytes));
  if (spec.fill == lesson::Fill::Zeros) return contents;

  // The name goes into the seed, so that each buffer has its own numbers. Unless a range is given they are 1 to 9,
  // which a learner can add up in their head.
  const uint32_t seed = XXH32(array.name.data(), array.name.size(), spec.seed);
  std::minstd_rand random(seed);
  std::mt19937_64 wideRandom(seed);
  const auto nextRandom = [&](Scalar type) -> int64_t {
    if (type == Scalar::Bool) return static_cast<int64_t>(random() % 2);
    return spec.range ? spec.range->drawnBy(wideRandom()) : static_cast<int64_t>(1 + random() % 9);
  };
  const auto nextValue = [&](uint64_t cell, Scalar type) {
    if (spec.fill == lesson::Fill::Values) return valueAt(spec.values, cell, array);
    return wholeNumberAs(type, spec.fill == lesson::Fill::Ramp ? static_cast<int64_t>(cell) : nextRandom(type));
  };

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

void padBuffer(Array& array, Contents& contents, const lesson::BufferSpec& spec, uint64_t multiple) {
  const Array unpadded = array;
  const uint64_t elementBytes = array.element.size;
  array.bytes = elementBytes;
  for (uint64_t& length : array.shape) {
    length = alignUp(length, multiple);
    array.bytes *= length;
  }
  if (spec.fill == lesson::Fill::Unset) {
    contents = Contents::unset(array.bytes);
    return;
  }

  Contents padded = Contents::holding(Bytes(array.bytes));
  for (uint64_t element = 0; element < unpadded.length(); ++element) {
    const uint64_t index = paddedIndexOf(element, unpadded.shape, array.shape);
    padded.store(index * elementBytes, &contents.bytes[element * elementBytes], array.element.size);
  }
  contents = std::move(padded);
}

}  // namespace warpwalk::setup

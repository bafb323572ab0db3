#include "trace/defined_bytes.hpp"

#include <bit>

namespace warpwalk {

DefinedBytes::DefinedBytes(std::span<const uint8_t> flags) : DefinedBytes(flags.size(), false) {
  for (uint64_t offset = 0; offset < size_; ++offset) {
    words_[offset / kWordBits] |= uint64_t{flags[offset] != 0} << offset % kWordBits;
  }
}

Bytes DefinedBytes::flags(uint64_t first, uint64_t count) const {
  // Most buffers are all set or all unset.
  const bool isFull = hasAll(first, count);
  Bytes flags(count, isFull ? 1 : 0);
  if (isFull || !hasAny(first, count)) return flags;

  for (uint64_t index = 0; index < count; ++index) flags[index] = has(first + index) ? 1 : 0;
  return flags;
}

DefinedBytes DefinedBytes::part(uint64_t first, uint64_t count) const {
  DefinedBytes taken(count, false);
  taken.copyFromOther(0, *this, first, count);
  return taken;
}

uint64_t DefinedBytes::wordAt(uint64_t offset) const {
  const uint64_t index = offset / kWordBits;
  const uint64_t shift = offset % kWordBits;
  const bool takesNext = shift != 0 && index + 1 < words_.size();
  return words_[index] >> shift | (takesNext ? words_[index + 1] << (kWordBits - shift) : 0);
}

void DefinedBytes::copyFromOther(uint64_t first, const DefinedBytes& from, uint64_t fromFirst, uint64_t count) {
  forEachWord(first, count, [&](uint64_t index, uint64_t mask) {
    const int firstBit = std::countr_zero(mask);
    const uint64_t bits = from.wordAt(fromFirst + (index * kWordBits + firstBit - first)) << firstBit;
    words_[index] = (words_[index] & ~mask) | (bits & mask);
    return true;
  });
}

void DefinedBytes::copy(uint64_t first, const DefinedBytes& from, uint64_t fromFirst, uint64_t count) {
  if (&from == this) return copyFromOther(first, part(fromFirst, count), 0, count);
  copyFromOther(first, from, fromFirst, count);
}

void DefinedBytes::append(const DefinedBytes& more) {
  const uint64_t first = size_;
  const uint64_t count = more.size_;
  resize(first + count, false);
  copy(first, more, 0, count);
}

void DefinedBytes::resize(uint64_t size, bool isDefined) {
  if (size < size_) set(size, size_ - size, false);
  words_.resize(divideRoundingUp(size, kWordBits));
  if (size > size_ && isDefined) set(size_, size - size_, true);
  size_ = size;
}

}  // namespace warpwalk

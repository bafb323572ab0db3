#include "runtime/streams/byte_set.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace warpwalk::runtime {

void PageMask::add(uint64_t first, uint64_t end) {
  if (full_ || first >= end) return;
  if (end - first == kPageBytes) {
    words_ = std::vector<uint64_t>();
    full_ = true;
    return;
  }

  words_.resize(kWords);
  while (first < end) {
    const uint64_t count = std::min(end - first, kWordBits - first % kWordBits);
    words_[first / kWordBits] |= ~uint64_t{0} >> (kWordBits - count) << first % kWordBits;
    first += count;
  }
}

void PageMask::remove(const PageMask& other) {
  if (isEmpty() || other.isEmpty()) return;

  std::vector<uint64_t> left(other.full_ ? 0 : kWords);
  for (uint64_t index = 0; index < left.size(); ++index) left[index] = word(index) & ~other.word(index);
  const bool anyLeft = std::ranges::any_of(left, std::identity());
  words_ = anyLeft ? std::move(left) : std::vector<uint64_t>();
  full_ = false;
}

std::optional<uint64_t> PageMask::firstInBoth(const PageMask& other) const {
  for (uint64_t index = 0; index < kWords; ++index) {
    if (const uint64_t both = word(index) & other.word(index)) return index * kWordBits + std::countr_zero(both);
  }
  return std::nullopt;
}

uint64_t PageMask::next(uint64_t from, bool member) const {
  if (words_.empty()) return full_ == member ? from : kPageBytes;

  for (; from < kPageBytes; from = (from / kWordBits + 1) * kWordBits) {
    const uint64_t bits = member ? words_[from / kWordBits] : ~words_[from / kWordBits];
    if (const uint64_t rest = bits >> from % kWordBits) return from + std::countr_zero(rest);
  }
  return kPageBytes;
}

void ByteSet::add(uint64_t first, uint64_t end) {
  while (first < end) {
    const uint64_t page = first / kPageBytes;
    const uint64_t start = page * kPageBytes;
    // Most sets grow at their end, where the hint saves a search.
    const bool isLast = !pages_.empty() && pages_.rbegin()->first == page;
    PageMask& mask = isLast ? pages_.rbegin()->second : pages_.try_emplace(pages_.end(), page)->second;
    mask.add(first - start, std::min(end - start, kPageBytes));
    first = start + kPageBytes;
  }
}

void ByteSet::remove(const ByteSet& other) {
  for (const auto& [page, mask] : other.pages_) {
    const auto own = pages_.find(page);
    if (own == pages_.end()) continue;
    own->second.remove(mask);
    if (own->second.isEmpty()) pages_.erase(own);
  }
}

WrittenSpan ByteSet::hull() const {
  if (pages_.empty()) return {};

  WrittenSpan span{pages_.begin()->first * kPageBytes + pages_.begin()->second.next(0, true)};
  forEachRun({pages_.rbegin()->first * kPageBytes, UINT64_MAX}, [&](WrittenSpan run) { span.end = run.end; });
  return span;
}

bool ByteSet::covers(WrittenSpan span) const {
  bool covered = false;
  forEachRun(span, [&](WrittenSpan run) { covered = run.first == span.first && run.end == span.end; });
  return covered;
}

std::optional<uint64_t> ByteSet::firstInBoth(const ByteSet& other) const {
  if (other.pages_.size() < pages_.size()) return other.firstInBoth(*this);

  for (const auto& [page, mask] : pages_) {
    const auto others = other.pages_.find(page);
    if (others == other.pages_.end()) continue;
    if (const std::optional<uint64_t> byte = mask.firstInBoth(others->second)) return page * kPageBytes + *byte;
  }
  return std::nullopt;
}

void ByteSet::forEachRun(WrittenSpan within, const std::function<void(WrittenSpan)>& visit) const {
  // A run is visited only once it is known that the next page does not continue it.
  WrittenSpan run;
  for (auto page = pages_.lower_bound(within.first / kPageBytes); page != pages_.end(); ++page) {
    const uint64_t start = page->first * kPageBytes;
    if (start >= within.end) break;

    const uint64_t limit = std::min(within.end - start, kPageBytes);
    uint64_t first = page->second.next(std::max(within.first, start) - start, true);
    while (first < limit) {
      const uint64_t end = std::min(page->second.next(first, false), limit);
      if (!run.isEmpty() && run.end != start + first) visit(std::exchange(run, {}));
      run.add({start + first, start + end});
      first = page->second.next(end, true);
    }
  }
  if (!run.isEmpty()) visit(run);
}

}  // namespace warpwalk::runtime

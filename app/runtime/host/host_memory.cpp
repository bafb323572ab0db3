#include "runtime/host/host_memory.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "runtime/host/unset_marks.hpp"

namespace warpwalk::runtime {
namespace {

using stand_in::Toucher;
using stand_in::TouchReply;
using PageAccess = HostMemory::Access;

// A page that must stay protected for some of its bytes lets accesses to the others through one at a time. Each takes
// tens of microseconds, so a run has a budget of such single steps for each reason.
constexpr uint64_t kMostPendingSteps = 200'000;
constexpr uint64_t kMostUnsetSteps = 10'000;
constexpr uint64_t kMostMarkedSteps = 500;
/// In a buffer of up to this size, such as a struct or a few counters, the host's reads are watched even among marks.
constexpr uint64_t kMostBytesWatchedWhileMarked = 256;

/// A buffer that keeps faulting on writes is being filled, so it is then opened this many pages at a time.
constexpr uint32_t kFaultsBeforeFilling = 4;
constexpr uint64_t kPagesFilledAtOnce = 128;

/// Each boundary takes one of the 65,530 memory mappings that Linux gives a process.
constexpr int64_t kMostBoundaries = 30'000;
/// Memory of no known type may hold structs, so only this many unset bytes together count as an unset element.
constexpr uint64_t kUntypedElementBytes = 64;

int protectionFor(PageAccess access) {
  if (access == PageAccess::None) return PROT_NONE;
  return access == PageAccess::Read ? PROT_READ : PROT_READ | PROT_WRITE;
}

uint64_t unsetElementBytesOf(const Allocation& allocation) {
  const bool isTyped = allocation.hostPointee.bytes > 1 || !allocation.array.name.empty();
  return isTyped ? elementBytesOf(allocation) : kUntypedElementBytes;
}

bool mayHoldNarrowValues(const Allocation& allocation) {
  const auto isNarrow = [](const Field& field) { return field.bytes() < sizeof(kUnsetMark); };
  const bool narrowInKernels = std::ranges::any_of(allocation.array.element.fields, isNarrow);
  if (allocation.hostPointee.kind == Pointee::Kind::Unknown) return narrowInKernels;
  return allocation.hostPointee.hasNarrowParts;
}

/// Calls `visit` with each longest span of the indices within `indices` for which `holds` is true.
void forEachStretch(WrittenSpan indices, const auto& holds, const auto& visit) {
  for (uint64_t first = indices.first; first < indices.end; ++first) {
    uint64_t end = first;
    while (end < indices.end && holds(end)) ++end;
    if (end != first) visit(WrittenSpan{first, end});
    first = end;
  }
}

}  // namespace

uint64_t elementBytesOf(const Allocation& allocation) {
  return std::max<uint64_t>(allocation.hostPointee.bytes, allocation.array.element.size);
}

WrittenSpan HostMemory::Buffer::bytesOf(WrittenSpan pageSpan) const {
  const auto offsetOfPage = [&](uint64_t page) {
    return std::clamp(firstPage + page * kPageBytes, address, address + bytes) - address;
  };
  return {offsetOfPage(pageSpan.first), offsetOfPage(pageSpan.end)};
}

WrittenSpan HostMemory::Buffer::pagesAt(uint64_t first, uint64_t end) const {
  const uint64_t pagesEnd = firstPage + pages.size() * kPageBytes;
  return {(std::clamp(first, firstPage, pagesEnd) - firstPage) / kPageBytes,
          divideRoundingUp(std::clamp(end, firstPage, pagesEnd) - firstPage, kPageBytes)};
}

void HostMemory::watch(Allocation& allocation) {
  Buffer buffer{allocation.index, allocation.pointer(), allocation.array.bytes, allocation.pointer()};
  uint64_t end = alignUp(buffer.address + buffer.bytes, kPageBytes);

  if (allocation.kind == Allocation::Kind::Registered) {
    // A page that also holds something else must not be protected.
    const stand_in::HeapBlock block = child_.heapBlockAt(buffer.address);
    const bool ownsLastPage = block.ownsPages && block.address + block.bytes <= buffer.address + buffer.bytes;
    buffer.firstPage = alignUp(buffer.address, kPageBytes);
    if (!ownsLastPage) end = (buffer.address + buffer.bytes) / kPageBytes * kPageBytes;
    if (end <= buffer.firstPage) return;
  } else if (!stand_in::isInWatchedArea(buffer.address)) {
    reachedLimit_ = true;
    return;
  } else if (allocation.initial == nullptr && !allocation.hostPointee.hasBitFields) {
    // To set a bit-field, the host first reads the bits around it. So memory with bit-fields counts as set.
    buffer.unset.add(0, buffer.bytes);
  }

  buffer.pages.resize((end - buffer.firstPage) / kPageBytes);
  outdate(buffer, {0, buffer.pages.size()});
  byAddress_[end] = buffer.index;
  buffers_[allocation.index] = std::move(buffer);
}

void HostMemory::forget(const Allocation& allocation) {
  Buffer* buffer = bufferOf(allocation);
  if (buffer == nullptr) return;

  grant(*buffer, {0, buffer->pages.size()}, [](uint64_t) { return Access::Write; });
  byAddress_.erase(buffer->firstPage + buffer->pages.size() * kPageBytes);
  buffers_.erase(allocation.index);
}

void HostMemory::forgetAll() {
  while (!buffers_.empty()) forget(memory_[buffers_.begin()->first]);
}

HostMemory::Buffer* HostMemory::bufferOf(const Allocation& allocation) {
  const auto buffer = buffers_.find(allocation.index);
  return buffer != buffers_.end() ? &buffer->second : nullptr;
}

void HostMemory::outdate(const Buffer& buffer, WrittenSpan pages) {
  if (!pages.isEmpty()) outdated_[buffer.index].add(pages);
}

void HostMemory::prepareTransfer(Allocation& allocation) {
  Buffer* buffer = bufferOf(allocation);
  if (buffer == nullptr) return;

  // Registered memory has no alias, so it is opened until the end of the call.
  if (allocation.kind == Allocation::Kind::Registered) {
    grant(*buffer, {0, buffer->pages.size()}, [&](uint64_t page) {
      if (buffer->pages[page].granted != Access::Write) outdate(*buffer, {page, page + 1});
      return Access::Write;
    });
  }

  const auto isMarked = [&](uint64_t page) { return buffer->pages[page].marked; };
  forEachStretch(std::exchange(buffer->markedPages, {}), isMarked, [&](WrittenSpan pages) {
    // Another host thread must not write while the marks are taken out.
    grant(*buffer, pages, [](uint64_t) { return Access::None; });
    collectMarks(child_, buffer->address, buffer->bytesOf(pages), mayHoldNarrowValues(allocation), buffer->unset);
    for (uint64_t page = pages.first; page < pages.end; ++page) buffer->pages[page] = {buffer->pages[page].granted};
    outdate(*buffer, pages);
  });
}

void HostMemory::refresh(Allocation& allocation) {
  prepareTransfer(allocation);
  Contents now = Contents::holding(Bytes(allocation.array.bytes));
  child_.read(now.bytes.data(), allocation.pointer(), now.bytes.size());
  unsetIn(allocation).forEachRun({0, now.bytes.size()}, [&](WrittenSpan run) {
    now.defined.set(run.first, run.end - run.first, false);
  });

  Contents& copy = allocation.contents();
  if (now.bytes == copy.bytes && now.defined == copy.defined) return;
  copy = std::move(now);
  allocation.changed({0, allocation.array.bytes});
}

const ByteSet& HostMemory::unsetIn(const Allocation& allocation) const {
  static const ByteSet kNothing;
  const auto buffer = buffers_.find(allocation.index);
  return buffer != buffers_.end() ? buffer->second.unset : kNothing;
}

void HostMemory::noteWritten(const Allocation& allocation, const ByteSet& bytes, const ByteSet& stillUnset) {
  Buffer* buffer = bufferOf(allocation);
  if (buffer == nullptr || bytes.isEmpty() || (buffer->unset.isEmpty() && stillUnset.isEmpty())) return;

  buffer->unset.remove(bytes);
  outdate(*buffer, buffer->pagesOf(bytes.hull()));
  if (allocation.kind == Allocation::Kind::Registered) return;
  stillUnset.forEachRun({0, buffer->bytes}, [&](WrittenSpan run) { buffer->unset.add(run.first, run.end); });
}

void HostMemory::noteWork(Work work, const Allocation& allocation, WrittenSpan span) {
  Buffer* buffer = bufferOf(allocation);
  if (buffer == nullptr) return;

  const WrittenSpan pages = buffer->pagesOf(span);
  for (uint64_t page = pages.first; page < pages.end; ++page) buffer->pages[page].leftOpen = Access::None;
  outdate(*buffer, pages);
  inUse_[work.stream].push_back({work, buffer->index, pages});
}

PageAccess HostMemory::allowedByPendingWork(const Buffer& buffer, uint64_t page) const {
  const WrittenSpan span = buffer.bytesOf({page, page + 1});
  if (inUse_.empty() || !streams_.conflictOfHost(buffer.index, span, Use::Write)) return Access::Write;
  return streams_.conflictOfHost(buffer.index, span, Use::Read) ? Access::None : Access::Read;
}

PageAccess HostMemory::allowedByUnsetBytes(const Buffer& buffer, uint64_t page) const {
  if (!buffer.unset.pages().contains(page)) return Access::Write;
  if (buffer.pages[page].marked) {
    return buffer.bytes <= kMostBytesWatchedWhileMarked && markedSteps_ < kMostMarkedSteps ? Access::None
                                                                                           : Access::Write;
  }

  // Padding and unset members of a struct may be read, since a copy of the struct reads them.
  const Allocation& allocation = memory_[buffer.index];
  if (allocation.gapsExcused) return Access::Read;
  const uint64_t element = std::min(unsetElementBytesOf(allocation), buffer.bytes);
  const WrittenSpan span = buffer.bytesOf({page, page + 1});
  bool hasUnsetElement = false;
  buffer.unset.forEachRun(span, [&](WrittenSpan run) {
    const bool fillsPage = run.first == span.first && run.end == span.end;
    hasUnsetElement = hasUnsetElement || fillsPage || alignUp(run.first, element) + element <= run.end;
  });
  return hasUnsetElement ? Access::None : Access::Read;
}

void HostMemory::grant(Buffer& buffer, WrittenSpan pages, const std::function<Access(uint64_t)>& wanted) {
  const auto boundariesAround = [&](uint64_t page) {
    const auto differs = [&](uint64_t other) {
      return other < buffer.pages.size() && buffer.pages[other].granted != buffer.pages[page].granted;
    };
    return (differs(page - 1) ? 1 : 0) + (differs(page + 1) ? 1 : 0);
  };

  // Neighbouring pages that change in the same way get one command.
  WrittenSpan changed;
  const auto send = [&] {
    if (changed.isEmpty()) return;
    child_.protect(buffer.firstPage + changed.first * kPageBytes, (changed.end - changed.first) * kPageBytes,
                   protectionFor(buffer.pages[changed.first].granted));
    changed = {};
  };

  for (uint64_t page = pages.first; page < pages.end; ++page) {
    const Access access = wanted(page);
    if (access == buffer.pages[page].granted) continue;
    if (changed.end != page || access != buffer.pages[page - (changed.isEmpty() ? 0 : 1)].granted) send();

    boundaries_ -= boundariesAround(page);
    buffer.pages[page].granted = access;
    boundaries_ += boundariesAround(page);
    changed.add({page, page + 1});
    if (boundaries_ > kMostBoundaries && access != Access::Write) break;
  }
  send();
}

void HostMemory::protect() {
  for (auto& [stream, uses] : inUse_) {
    for (; !uses.empty() && streams_.hostIsPast(uses.front().work); uses.pop_front()) {
      if (!uses.front().pages.isEmpty()) outdated_[uses.front().buffer].add(uses.front().pages);
    }
  }
  std::erase_if(inUse_, [](const auto& entry) { return entry.second.empty(); });

  while (!outdated_.empty()) {
    const auto [index, pages] = *outdated_.begin();
    outdated_.erase(index);
    Buffer* buffer = bufferOf(memory_[index]);
    if (buffer == nullptr) continue;

    grant(*buffer, pages, [&](uint64_t page) {
      const Access allowed = std::min(allowedByPendingWork(*buffer, page), allowedByUnsetBytes(*buffer, page));
      return std::max(allowed, buffer->pages[page].leftOpen);
    });
    if (boundaries_ > kMostBoundaries) {
      reachedLimit_ = true;
      prepareTransfer(memory_[index]);
      forget(memory_[index]);
    }
  }
}

Allocation* HostMemory::touchedBy(const Touch& touch) {
  const auto entry = byAddress_.upper_bound(touch.address);
  if (entry == byAddress_.end() || buffers_.at(entry->second).firstPage >= touch.address + touch.bytes) return nullptr;
  return &memory_[entry->second];
}

bool HostMemory::isInUnsetElement(Allocation& allocation, uint64_t offset) {
  const Buffer& buffer = *bufferOf(allocation);
  if (buffer.unset.isEmpty() || allocation.gapsExcused) return false;

  // In a marked page, only the marks tell what is unset. The host must not get one as a value.
  if (buffer.pages[offset / kPageBytes].marked) {
    uint32_t word = 0;
    child_.read(&word, buffer.address + offset / sizeof(word) * sizeof(word), sizeof(word));
    if (word != kUnsetMark) return false;
    prepareTransfer(allocation);
  }

  const uint64_t element = unsetElementBytesOf(allocation);
  const uint64_t first = offset / element * element;
  return buffer.unset.covers({first, std::min(first + element, buffer.bytes)});
}

void HostMemory::markAround(Buffer& buffer, uint64_t page) {
  const auto needsMarks = [&](uint64_t each) {
    return !buffer.pages[each].marked && buffer.unset.pages().contains(each);
  };
  if (!needsMarks(page)) return;

  WrittenSpan around{page, page + 1};
  if (++buffer.writeFaults > kFaultsBeforeFilling) {
    around.first = page / kPagesFilledAtOnce * kPagesFilledAtOnce;
    around.end = std::min<uint64_t>(around.first + kPagesFilledAtOnce, buffer.pages.size());
  }

  forEachStretch(around, needsMarks, [&](WrittenSpan pages) {
    placeMarks(child_, buffer.address, buffer.bytesOf(pages), buffer.unset);
    for (uint64_t each = pages.first; each < pages.end; ++each) buffer.pages[each].marked = true;
    buffer.markedPages.add(pages);
    outdate(buffer, pages);
  });
}

bool HostMemory::takeStep(const Buffer& buffer, uint64_t page, Access access) {
  if (allowedByPendingWork(buffer, page) < access) {
    reachedLimit_ = reachedLimit_ || ++pendingSteps_ > kMostPendingSteps;
    return pendingSteps_ <= kMostPendingSteps;
  }
  return buffer.pages[page].marked ? ++markedSteps_ <= kMostMarkedSteps : ++unsetSteps_ <= kMostUnsetSteps;
}

TouchReply HostMemory::letThrough(Allocation& allocation, const Touch& touch, bool mayStep) {
  Buffer& buffer = *bufferOf(allocation);
  const WrittenSpan pages = buffer.pagesAt(touch.address, touch.address + touch.bytes);
  if (touch.access == Access::Write && touch.toucher == Toucher::SystemCall) {
    // Marks could be taken out while the system is still writing, so the whole range counts as set at once.
    prepareTransfer(allocation);
    const uint64_t first = std::max(touch.address, buffer.address) - buffer.address;
    noteWritten(allocation, {first, std::min(first + touch.bytes, buffer.bytes)});
  }

  for (uint64_t page = pages.first; page < pages.end; ++page) {
    if (touch.access == Access::Write) markAround(buffer, page);
    if (std::min(allowedByPendingWork(buffer, page), allowedByUnsetBytes(buffer, page)) >= touch.access) continue;
    if (!mayStep || !takeStep(buffer, page, touch.access)) {
      buffer.pages[page].leftOpen = std::max(buffer.pages[page].leftOpen, touch.access);
    }
  }
  outdate(buffer, pages);
  protect();

  const Buffer* stillWatched = bufferOf(allocation);
  if (stillWatched == nullptr || touch.toucher == Toucher::SystemCall) return TouchReply::Retry;
  const Access granted = stillWatched->pages[pages.first].granted;
  if (granted < touch.access) return granted == Access::None ? TouchReply::StepThenHide : TouchReply::StepThenReadOnly;

  // Another thread's single step may have ended with an outdated protection.
  child_.protect(stillWatched->firstPage + pages.first * kPageBytes, kPageBytes, protectionFor(granted));
  return TouchReply::Retry;
}

}  // namespace warpwalk::runtime

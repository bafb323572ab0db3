// Takes the place of malloc and its relatives, and so of new, to remember how large each block is. warpwalk asks before
// it copies to or from host memory.
#include <pthread.h>

#include <bit>
#include <cstring>
#include <map>
#include <new>

#include "runtime/stand_in/stand_in.hpp"

namespace warpwalk::stand_in {

// The C library's own functions.
void* libraryMalloc(size_t bytes) asm("__libc_malloc");
void* libraryCalloc(size_t count, size_t size) asm("__libc_calloc");
void* libraryRealloc(void* block, size_t bytes) asm("__libc_realloc");
void* libraryMemalign(size_t alignment, size_t bytes) asm("__libc_memalign");
void libraryFree(void* block) asm("__libc_free");

/// Its address is null unless the program uses this function.
[[gnu::weak]] void registerHostMemory() asm("cudaHostRegister");

namespace {

/// Beyond this many live blocks, further ones are not remembered.
constexpr size_t kMostBlocks = 100'000;
/// In a program that registers host memory, blocks of at least this size get pages of their own, up to a number of
/// them.
constexpr size_t kLeastPagedBytes = 16;
constexpr size_t kMostPagedBlocks = 10'000;

/// The list of blocks cannot get its own memory from the malloc that adds to it.
template <class T>
struct LibraryAllocator {
  using value_type = T;

  LibraryAllocator() = default;
  template <class Other>
  explicit LibraryAllocator(const LibraryAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(libraryMalloc(count * sizeof(T))); }
  void deallocate(T* block, size_t /*count*/) { libraryFree(block); }
  bool operator==(const LibraryAllocator&) const = default;
};

using Blocks = std::map<uint64_t, HeapBlock, std::less<>, LibraryAllocator<std::pair<const uint64_t, HeapBlock>>>;

pthread_mutex_t heapMutex = PTHREAD_MUTEX_INITIALIZER;

void lockHeap() { pthread_mutex_lock(&heapMutex); }
void unlockHeap() { pthread_mutex_unlock(&heapMutex); }

/// The live blocks, by their addresses. The list is never destroyed, since blocks are freed until the very end.
Blocks& liveBlocks() {
  static auto* const kBlocks = new (libraryMalloc(sizeof(Blocks))) Blocks;
  return *kBlocks;
}

void* remembered(void* block, size_t bytes, bool ownsPages = false) {
  const auto address = std::bit_cast<uint64_t>(block);
  lockHeap();
  if (block != nullptr && liveBlocks().size() < kMostBlocks) liveBlocks()[address] = {address, bytes, ownsPages};
  unlockHeap();
  return block;
}

/// Returns a block in pages of its own, so that warpwalk can watch all of it if it is registered. Returns null if an
/// ordinary block will do.
void* inOwnPages(size_t bytes) {
  if (&registerHostMemory == nullptr || bytes < kLeastPagedBytes || bytes > PTRDIFF_MAX) return nullptr;

  lockHeap();
  const bool hasRoom = liveBlocks().size() < kMostPagedBlocks;
  unlockHeap();
  const size_t pages = (bytes + kPageBytes - 1) / kPageBytes;
  return hasRoom ? remembered(libraryMemalign(kPageBytes, pages * kPageBytes), bytes, true) : nullptr;
}

void* forgotten(void* block) {
  lockHeap();
  liveBlocks().erase(std::bit_cast<uint64_t>(block));
  unlockHeap();
  return block;
}

/// Lets warpwalk look at a block for the last time, and then forgets it.
void* released(void* block) {
  if (block == nullptr || !watchesBlocks()) return forgotten(block);
  const HeapBlock known = heapBlockAt(std::bit_cast<uint64_t>(block), false);
  if (known.bytes != 0 && !known.copied) beforeFreeing(known.bytes);
  return forgotten(block);
}

}  // namespace

// They are weak, so that a program may bring an allocator of its own.
[[gnu::weak]] void* ourMalloc(size_t bytes) asm("malloc");
[[gnu::weak]] void* ourCalloc(size_t count, size_t size) asm("calloc");
[[gnu::weak]] void* ourRealloc(void* block, size_t bytes) asm("realloc");
[[gnu::weak]] void ourFree(void* block) asm("free");

void* ourMalloc(size_t bytes) {
  void* paged = inOwnPages(bytes);
  return paged != nullptr ? paged : remembered(libraryMalloc(bytes), bytes);
}

void* ourCalloc(size_t count, size_t size) {
  size_t bytes = 0;
  void* paged = __builtin_mul_overflow(count, size, &bytes) ? nullptr : inOwnPages(bytes);
  return paged != nullptr ? std::memset(paged, 0, bytes) : remembered(libraryCalloc(count, size), bytes);
}

void* ourRealloc(void* block, size_t bytes) { return remembered(libraryRealloc(forgotten(block), bytes), bytes); }
void ourFree(void* block) { libraryFree(released(block)); }

HeapBlock heapBlockAt(uint64_t address, bool isCopied) {
  HeapBlock found;
  lockHeap();
  if (auto block = liveBlocks().upper_bound(address); block != liveBlocks().begin()) {
    --block;
    if (address - block->first < block->second.bytes) {
      block->second.copied = block->second.copied || isCopied;
      found = block->second;
    }
  }
  unlockHeap();
  return found;
}

BlockList uncopiedBlocksOf(uint64_t bytes) {
  BlockList list{};
  size_t count = 0;
  lockHeap();
  for (const auto& [address, block] : liveBlocks()) {
    if (block.bytes == bytes && !block.copied && count < list.size()) list[count++] = address;
  }
  unlockHeap();
  return list;
}

void keepHeapSafeInForks() { pthread_atfork(lockHeap, unlockHeap, unlockHeap); }

}  // namespace warpwalk::stand_in

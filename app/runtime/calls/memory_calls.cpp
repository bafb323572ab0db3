// The calls that allocate and free memory, and those that ask or advise about it.
#include <fmt/format.h>

#include "base/text.hpp"
#include "runtime/calls/calls.hpp"

namespace warpwalk::runtime {
namespace {

using MemoryKind = Allocation::Kind;

constexpr uint64_t kPitchAlignment = 512;
/// The handle of the only memory pool.
constexpr uint64_t kDefaultPool = 1;

std::string_view memoryName(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::Device: return "device memory";
    case MemoryKind::Variable: return "a variable";
    case MemoryKind::Managed: return "managed memory";
    case MemoryKind::Pinned: return "pinned host memory";
    case MemoryKind::Registered: return "registered host memory";
  }
  return "";
}

/// Adds the current call to the journal, as the one that made this allocation.
void listNew(Context& context, const Allocation& allocation) {
  const uint64_t bytes = allocation.array.bytes;
  context.list(HostCall::Kind::Allocate, fmt::format("{} of {}", counted(bytes, "byte"), memoryName(allocation.kind)),
               bytes, {allocation.index});
}

/// Allocates memory, or makes the call fail. Returns the program's pointer, which is null for 0 bytes. `rowBytes` is
/// the width of a row if the memory is to have a pitch.
uint64_t allocate(Context& context, MemoryKind kind, uint64_t bytes, uint64_t rowBytes = 0) {
  if (bytes == 0) return 0;

  Allocation* allocation = context.memory.allocate(kind, bytes, context.place());
  if (allocation == nullptr) {
    context.reject(cudaErrorMemoryAllocation, FindingKind::FailedCall,
                   fmt::format("{} asks for {}, and {} are free.", context.function, counted(bytes, "byte"),
                               grouped(context.memory.freeBytes())),
                   static_cast<int64_t>(bytes) < 0
                       ? "The size is a negative number, perhaps from an int that overflowed."
                       : "Check the size, or try the program on a smaller problem.");
  }

  allocation->rowBytes = rowBytes;
  allocation->pitch = alignUp(rowBytes, kPitchAlignment);
  listNew(context, *allocation);
  return allocation->pointer();
}

/// Allocates device memory with a pitch.
uint64_t allocateRows(Context& context, uint64_t rowBytes, uint64_t rows) {
  const uint64_t pitch = alignUp(rowBytes, kPitchAlignment);
  uint64_t bytes = 0;
  // A size that overflows becomes one that is sure to be refused.
  if (__builtin_mul_overflow(pitch, rows, &bytes)) bytes = INT64_MAX;
  return allocate(context, MemoryKind::Device, bytes, rowBytes);
}

/// Frees an allocation, or makes the call fail. `kinds` are those that the current function may free.
void release(Context& context, uint64_t pointer, std::initializer_list<MemoryKind> kinds) {
  if (pointer == 0) return;

  Allocation* allocation = context.memory.near(pointer);
  const auto refuse = [&](const std::string& what, const char* hint) {
    context.reject(cudaErrorInvalidValue, FindingKind::InvalidPointer,
                   fmt::format("{} is given {}.", context.function, what), hint);
  };
  constexpr const char* kPairs =
      "cudaFree goes with cudaMalloc, cudaFreeHost with cudaMallocHost, and free with malloc.";

  if (allocation == nullptr) refuse("a pointer that CUDA did not allocate", kPairs);
  if (allocation->array.freed) refuse(allocation->description() + ", which is freed already", "Free each buffer once.");
  if (std::ranges::count(kinds, allocation->kind) == 0) refuse(std::string(memoryName(allocation->kind)), kPairs);
  if (allocation->pointer() != pointer) {
    refuse("a pointer into the middle of " + allocation->description(), "Free the pointer that the allocation gave.");
  }

  context.list(HostCall::Kind::Free, "{0}", allocation->array.bytes, {allocation->index});
  context.memory.free(*allocation);
}

/// Whether this is memory from cudaMallocManaged, or a `__managed__` variable.
bool isManaged(const Allocation* allocation) {
  return allocation != nullptr && allocation->onHost() && !allocation->isPageLocked();
}

/// Answers cudaPointerGetAttributes. Memory that both the host and the device can use has one address on both.
cudaPointerAttributes attributesOf(const Allocation* allocation, uint64_t pointer) {
  void* address = std::bit_cast<void*>(pointer);
  if (allocation == nullptr) return {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, address};
  if (!allocation->onHost()) return {cudaMemoryTypeDevice, 0, address, nullptr};
  return {isManaged(allocation) ? cudaMemoryTypeManaged : cudaMemoryTypeHost, 0, address, address};
}

void addAllocating(CallTable& table, Context& context) {
  const auto allocatorOf = [&](MemoryKind kind) {
    return [&context, kind](Remote<uint64_t> pointer, size_t bytes) {
      require(pointer.address != 0);
      context.put(pointer, allocate(context, kind, bytes));
    };
  };
  table.add({"cudaMalloc", "cudaMallocAsync", "cudaMallocFromPoolAsync"}, allocatorOf(MemoryKind::Device));
  table.add({"cudaMallocHost", "cudaHostAlloc"}, allocatorOf(MemoryKind::Pinned));
  table.add({"cudaMallocManaged"}, [&](Remote<uint64_t> pointer, size_t bytes, unsigned flags) {
    require(pointer.address != 0 && (flags == cudaMemAttachGlobal || flags == cudaMemAttachHost));
    context.put(pointer, allocate(context, MemoryKind::Managed, bytes));
  });

  table.add({"cudaMallocPitch"}, [&](Remote<uint64_t> pointer, Remote<size_t> pitch, size_t width, size_t rows) {
    context.put(pitch, alignUp(width, kPitchAlignment));
    context.put(pointer, allocateRows(context, width, rows));
  });
  table.add({"cudaMalloc3D"}, [&](Remote<cudaPitchedPtr> volume, cudaExtent extent) {
    const uint64_t pitch = alignUp(extent.width, kPitchAlignment);
    const uint64_t pointer = allocateRows(context, extent.width, extent.height * extent.depth);
    context.put(volume, {std::bit_cast<void*>(pointer), pitch, extent.width, extent.height});
  });

  table.add({"cudaHostRegister"}, [&](uint64_t pointer, size_t bytes) {
    require(pointer != 0 && isHostAddress(pointer));
    // The size must be less than the host's address space.
    require(bytes != 0 && isHostAddress(bytes));
    const Allocation* known = context.memory.near(pointer);
    require(known == nullptr || known->kind == MemoryKind::Registered);
    require(!context.memory.overlapsHostMemory(pointer, bytes), cudaErrorHostMemoryAlreadyRegistered);
    listNew(context, context.memory.registerHost(pointer, bytes, context.place()));
  });
}

void addFreeing(CallTable& table, Context& context) {
  table.add({"cudaFree"}, [&](uint64_t pointer) {
    context.synchronise();
    release(context, pointer, {MemoryKind::Device, MemoryKind::Managed});
  });
  table.add({"cudaFreeAsync"}, [&](uint64_t pointer) { release(context, pointer, {MemoryKind::Device}); });
  table.add({"cudaFreeHost"}, [&](uint64_t pointer) {
    context.synchronise();
    release(context, pointer, {MemoryKind::Pinned});
  });
  table.add({"cudaHostUnregister"}, [&](uint64_t pointer) {
    require(context.memory.near(pointer) != nullptr, cudaErrorHostMemoryNotRegistered);
    release(context, pointer, {MemoryKind::Registered});
  });
}

void addMemoryQueries(CallTable& table, Context& context) {
  table.add({"cudaMemGetInfo"}, [&](Remote<size_t> free, Remote<size_t> total) {
    if (free.address != 0) context.put(free, context.memory.freeBytes());
    if (total.address != 0) context.put(total, context.device.properties().totalGlobalMem);
  });
  table.add({"cudaHostGetDevicePointer"}, [&](Remote<uint64_t> mapped, uint64_t pointer) {
    require(isHostAddress(pointer) && context.memory.at(pointer) != nullptr);
    context.put(mapped, pointer);
  });
  table.add({"cudaPointerGetAttributes"}, [&](Remote<cudaPointerAttributes> attributes, uint64_t pointer) {
    context.put(attributes, attributesOf(context.memory.at(pointer), pointer));
  });
}

/// Advice says where memory should be, and pools say how it is reused. Neither changes a result, so these calls only
/// check their arguments.
void addAdviceAndPools(CallTable& table, Context& context) {
  table.add({"cudaMemPrefetchAsync", "cudaMemAdvise"}, [&](uint64_t pointer, size_t bytes) {
    const Allocation* allocation = context.memory.at(pointer);
    require(isManaged(allocation) && bytes != 0 && bytes <= allocation->pointer() + allocation->array.bytes - pointer);
  });
  table.add({"cudaStreamAttachMemAsync"},
            [&](uint64_t /*stream*/, uint64_t pointer) { require(isManaged(context.memory.at(pointer))); });

  table.add({"cudaDeviceGetDefaultMemPool", "cudaDeviceGetMemPool"},
            [&](Remote<uint64_t> pool) { context.put(pool, kDefaultPool); });
  table.add({"cudaMemPoolSetAttribute", "cudaMemPoolTrimTo"}, [](uint64_t pool) { require(pool == kDefaultPool); });
}

}  // namespace

void addMemoryCalls(CallTable& table, Context& context) {
  addAllocating(table, context);
  addFreeing(table, context);
  addMemoryQueries(table, context);
  addAdviceAndPools(table, context);
}

}  // namespace warpwalk::runtime

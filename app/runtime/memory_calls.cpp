// Allocating and freeing, and what can be asked or advised about memory.
#include <fmt/format.h>

#include "base/text.hpp"
#include "runtime/context.hpp"

namespace warpwalk::runtime {
namespace {

using MemoryKind = Allocation::Kind;

constexpr uint64_t kPitchAlignment = 512;

std::string_view memoryName(MemoryKind kind) {
  constexpr std::array<std::string_view, 5> kNames{"device memory", "a variable", "managed memory",
                                                   "pinned host memory", "registered host memory"};
  return kNames.at(static_cast<size_t>(kind));
}

void listNew(Context& context, const Allocation& allocation) {
  const uint64_t bytes = allocation.array.bytes;
  context.list(HostCall::Kind::Allocate, fmt::format("{} of {}", counted(bytes, "byte"), memoryName(allocation.kind)),
               bytes, {allocation.index});
}

/// Returns the pointer, which is null for no bytes.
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

uint64_t allocateRows(Context& context, uint64_t rowBytes, uint64_t rows) {
  const uint64_t pitch = alignUp(rowBytes, kPitchAlignment);
  uint64_t bytes = 0;
  return allocate(context, MemoryKind::Device, __builtin_mul_overflow(pitch, rows, &bytes) ? INT64_MAX : bytes,
                  rowBytes);
}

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

bool isManaged(const Allocation* allocation) {
  return allocation != nullptr && allocation->onHost() && allocation->kind != MemoryKind::Pinned &&
         allocation->kind != MemoryKind::Registered;
}

cudaPointerAttributes attributesOf(const Allocation* allocation, uint64_t pointer) {
  void* same = std::bit_cast<void*>(pointer);
  if (allocation == nullptr) return {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
  if (!allocation->onHost()) return {cudaMemoryTypeDevice, 0, same, nullptr};
  return {isManaged(allocation) ? cudaMemoryTypeManaged : cudaMemoryTypeHost, 0, same, same};
}

void addAllocating(CallTable& table, Context& context) {
  const auto giving = [&](MemoryKind kind) {
    return [&context, kind](Remote<uint64_t> pointer, size_t bytes) {
      require(pointer.address != 0);
      context.put(pointer, allocate(context, kind, bytes));
    };
  };
  table.add({"cudaMalloc", "cudaMallocAsync", "cudaMallocFromPoolAsync"}, giving(MemoryKind::Device));
  table.add({"cudaMallocHost", "cudaHostAlloc"}, giving(MemoryKind::Pinned));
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
    const Allocation* known = context.memory.near(pointer);
    require(pointer != 0 && bytes != 0 && isHostAddress(pointer) && isHostAddress(bytes) &&
            (known == nullptr || known->kind == MemoryKind::Registered));
    require(!context.memory.overlapsHostMemory(pointer, bytes), cudaErrorHostMemoryAlreadyRegistered);
    listNew(context, context.memory.registerHost(pointer, bytes, context.place()));
  });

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

}  // namespace

void addMemoryCalls(CallTable& table, Context& context) {
  addAllocating(table, context);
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
  // These say where memory should be, which changes no result.
  table.add({"cudaMemPrefetchAsync", "cudaMemAdvise"}, [&](uint64_t pointer, size_t bytes) {
    const Allocation* allocation = context.memory.at(pointer);
    require(isManaged(allocation) && bytes != 0 && bytes <= allocation->pointer() + allocation->array.bytes - pointer);
  });
  table.add({"cudaStreamAttachMemAsync"},
            [&](uint64_t /*stream*/, uint64_t pointer) { require(isManaged(context.memory.at(pointer))); });
  table.add({"cudaDeviceGetDefaultMemPool", "cudaDeviceGetMemPool"},
            [&](Remote<uint64_t> pool) { context.put(pool, 1); });
  table.add({"cudaMemPoolSetAttribute", "cudaMemPoolTrimTo"}, [](uint64_t pool) { require(pool == 1); });
}

}  // namespace warpwalk::runtime

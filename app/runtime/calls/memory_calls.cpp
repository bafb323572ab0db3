// The calls that allocate and free memory, and those that ask or advise about it.
#include <fmt/format.h>

#include "base/text.hpp"
#include "runtime/calls/calls.hpp"
#include "runtime/calls/work.hpp"
#include "runtime/checks/host_buffers.hpp"
#include "runtime/checks/missing_sync.hpp"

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

/// An allocating call.
struct Order {
  MemoryKind kind = MemoryKind::Device;
  uint64_t result = 0;  ///< The address at which the program wants its pointer.
  uint64_t bytes = 0;
  uint64_t rowBytes = 0;           ///< The width of a row if the memory is to have a pitch.
  std::optional<uint32_t> stream;  ///< The stream of a cudaMallocAsync.
};

/// Enters the allocation or freeing of a buffer in the timeline. In a stream, either is like a write to all of it.
OperationPointer enterInTimeline(Context& context, TimelineItem::Kind kind, const Allocation& buffer,
                                 std::optional<uint32_t> stream, const Frontier& waitsFor = {}) {
  const uint64_t bytes = buffer.array.bytes;
  TimelineItem item{kind, 0, context.place(), context.function, buffer.hostName, bytes};
  item.uses = {{buffer.index, true, 0, bytes}};
  if (!stream) return context.streams.addHostItem(std::move(item), waitsFor);

  Submission submission{*stream, std::move(item)};
  if (needsFootprint(context, buffer)) submission.footprints[buffer.index][Use::Write].add(0, bytes);
  return submit(context, std::move(submission));
}

/// Tells the journal and the checks of the allocation that the current call has made.
OperationPointer announceNew(Context& context, Allocation& allocation, std::optional<uint32_t> stream = std::nullopt) {
  const uint64_t bytes = allocation.array.bytes;
  context.list(HostCall::Kind::Allocate, fmt::format("{} of {}", counted(bytes, "byte"), memoryName(allocation.kind)),
               bytes, {allocation.index});
  if (allocation.onHost()) context.hostMemory.watch(allocation);
  return enterInTimeline(context, TimelineItem::Kind::Allocate, allocation, stream);
}

/// Allocates memory, or makes the call fail. Returns the program's pointer, which is null for 0 bytes.
uint64_t allocate(Context& context, const Order& order) {
  const auto [kind, result, bytes, rowBytes, stream] = order;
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
  allocation->streamOrdered = stream.has_value();
  if (const auto pointer = context.variables.pointerAt(result, context.call)) {
    allocation->hostName = pointer->name;
    allocation->hostPointee = pointer->pointee;
  }

  context.leaks.noteAllocation(context.call.frames, announceNew(context, *allocation, stream), allocation->index);
  return allocation->pointer();
}

/// Allocates device memory with a pitch.
uint64_t allocateRows(Context& context, uint64_t result, uint64_t rowBytes, uint64_t rows) {
  const uint64_t pitch = alignUp(rowBytes, kPitchAlignment);
  uint64_t bytes = 0;
  // A size that overflows becomes one that is sure to be refused.
  if (__builtin_mul_overflow(pitch, rows, &bytes)) bytes = INT64_MAX;
  return allocate(context, {MemoryKind::Device, result, bytes, rowBytes});
}

/// Frees an allocation, or makes the call fail. `kinds` are those that the current function may free, and
/// `stream` is that of a cudaFreeAsync.
void release(Context& context, uint64_t pointer, std::initializer_list<MemoryKind> kinds,
             std::optional<uint32_t> stream = std::nullopt) {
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

  // Freeing waits for the whole device, except for memory from cudaMallocAsync.
  const bool waits = !stream && !allocation->streamOrdered;
  const auto conflict =
      waits || stream ? std::nullopt
                      : context.streams.conflictOfHost(allocation->index, {0, allocation->array.bytes}, Use::Write);
  if (conflict) {
    reportUnorderedHost(context, TimelineItem::Kind::Free, *conflict);
  } else {
    enterInTimeline(context, TimelineItem::Kind::Free, *allocation, stream,
                    waits ? context.streams.order().everything() : Frontier());
  }

  context.streams.forgetBuffer(allocation->index);
  context.hostMemory.forget(*allocation);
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
  const auto allocateFlat = [&context](MemoryKind kind, Remote<uint64_t> pointer, size_t bytes,
                                       std::optional<uint32_t> stream) {
    require(pointer.address != 0);
    checkPointerSize(context, 1);
    const uint64_t address = allocate(context, {kind, pointer.address, bytes, 0, stream});
    if (Allocation* buffer = context.memory.near(address)) buffer->wrongSize = context.wrongSizeOfCall;
    context.put(pointer, address);
  };
  table.add({"cudaMalloc"}, [allocateFlat](Remote<uint64_t> pointer, size_t bytes) {
    allocateFlat(MemoryKind::Device, pointer, bytes, std::nullopt);
  });
  table.add({"cudaMallocAsync"}, [&, allocateFlat](Remote<uint64_t> pointer, size_t bytes, uint64_t stream) {
    allocateFlat(MemoryKind::Device, pointer, bytes, streamNamed(context, stream).index);
  });
  table.add({"cudaMallocFromPoolAsync"},
            [&, allocateFlat](Remote<uint64_t> pointer, size_t bytes, uint64_t /*pool*/, uint64_t stream) {
              allocateFlat(MemoryKind::Device, pointer, bytes, streamNamed(context, stream).index);
            });

  table.add({"cudaMallocHost"}, [allocateFlat](Remote<uint64_t> pointer, size_t bytes) {
    allocateFlat(MemoryKind::Pinned, pointer, bytes, std::nullopt);
  });
  table.add({"cudaHostAlloc"}, [&, allocateFlat](Remote<uint64_t> pointer, size_t bytes, unsigned flags) {
    constexpr unsigned kKnown = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
    requireFlags(context, (flags & ~kKnown) == 0, flags,
                 "cudaHostAllocDefault, cudaHostAllocPortable, cudaHostAllocMapped and cudaHostAllocWriteCombined");

    // In C++, the toolkit's header turns cudaMallocHost into this call.
    if (!context.source.callsAt(context.place(), "cudaMallocHost").empty()) context.function = "cudaMallocHost";
    allocateFlat(MemoryKind::Pinned, pointer, bytes, std::nullopt);
  });
  table.add({"cudaMallocManaged"}, [&, allocateFlat](Remote<uint64_t> pointer, size_t bytes, unsigned flags) {
    requireFlags(context, flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, flags,
                 "cudaMemAttachGlobal, which is the default, or cudaMemAttachHost");
    allocateFlat(MemoryKind::Managed, pointer, bytes, std::nullopt);
  });

  table.add({"cudaMallocPitch"}, [&](Remote<uint64_t> pointer, Remote<size_t> pitch, size_t width, size_t rows) {
    context.put(pitch, alignUp(width, kPitchAlignment));
    context.put(pointer, allocateRows(context, pointer.address, width, rows));
  });
  table.add({"cudaMalloc3D"}, [&](Remote<cudaPitchedPtr> volume, cudaExtent extent) {
    const uint64_t pitch = alignUp(extent.width, kPitchAlignment);
    const uint64_t pointer = allocateRows(context, 0, extent.width, extent.height * extent.depth);
    context.put(volume, {std::bit_cast<void*>(pointer), pitch, extent.width, extent.height});
  });

  table.add({"cudaHostRegister"}, [&](uint64_t pointer, size_t bytes, unsigned flags) {
    constexpr unsigned kKnown =
        cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterIoMemory | cudaHostRegisterReadOnly;
    requireFlags(context, (flags & ~kKnown) == 0, flags,
                 "cudaHostRegisterDefault, cudaHostRegisterPortable and cudaHostRegisterMapped");
    require(pointer != 0 && isHostAddress(pointer));
    // The size must be less than the host's address space.
    require(bytes != 0 && isHostAddress(bytes));
    const Allocation* known = context.memory.near(pointer);
    require(known == nullptr || known->kind == MemoryKind::Registered);
    require(!context.memory.overlapsHostMemory(pointer, bytes), cudaErrorHostMemoryAlreadyRegistered);

    Allocation& allocation = context.memory.registerHost(pointer, bytes, context.place());
    allocation.hostName = context.source.variableInArgument(context.place(), context.function, 0);
    if (const auto declared = context.variables.lookUp(source::tokenise(allocation.hostName), context.call)) {
      if (declared->pointee.kind != Pointee::Kind::Struct) allocation.hostPointee = declared->pointee;
    }
    announceNew(context, allocation);
  });
}

void addFreeing(CallTable& table, Context& context) {
  table.add({"cudaFree"}, [&](uint64_t pointer) {
    context.synchronise();
    release(context, pointer, {MemoryKind::Device, MemoryKind::Managed});
  });
  table.add({"cudaFreeAsync"}, [&](uint64_t pointer, uint64_t stream) {
    release(context, pointer, {MemoryKind::Device}, streamNamed(context, stream).index);
  });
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
  table.add({"cudaHostGetDevicePointer"}, [&](Remote<uint64_t> mapped, uint64_t pointer, unsigned flags) {
    requireFlags(context, flags == 0, flags, "only 0");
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
  const auto requireManaged = [&context](uint64_t pointer, size_t bytes) {
    const Allocation* allocation = context.memory.at(pointer);
    require(isManaged(allocation) && bytes != 0 && bytes <= allocation->pointer() + allocation->array.bytes - pointer);
  };
  table.add({"cudaMemPrefetchAsync"}, [&, requireManaged](uint64_t pointer, size_t bytes, cudaMemLocation location,
                                                          unsigned /*flags*/, uint64_t stream) {
    requireManaged(pointer, bytes);
    if (location.type == cudaMemLocationTypeDevice) requireDevice(context, location.id);

    // A prefetch changes no value, but it waits for other streams as any work in its stream does.
    submit(context, {.stream = streamNamed(context, stream).index,
                     .item = {.kind = TimelineItem::Kind::Copy,
                              .subject = "prefetch " + context.memory.at(pointer)->name(),
                              .bytes = bytes}});
  });
  table.add(
      {"cudaMemAdvise"}, [&, requireManaged](uint64_t pointer, size_t bytes, int advice, cudaMemLocation location) {
        requireManaged(pointer, bytes);
        const bool usesLocation = advice == cudaMemAdviseSetPreferredLocation || advice == cudaMemAdviseSetAccessedBy;
        if (usesLocation && location.type == cudaMemLocationTypeDevice) {
          requireDevice(context, location.id, cudaErrorInvalidValue);
        }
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

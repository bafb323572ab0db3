// The calls that copy or set memory. Each is handled as the three-dimensional case: slices of rows of bytes.
#include <fmt/format.h>

#include "base/text.hpp"
#include "runtime/calls/calls.hpp"
#include "runtime/calls/copied_results.hpp"

namespace warpwalk::runtime {
namespace {

/// No memory is this large, and sizes up to this cannot overflow 64 bits.
constexpr double kImpossibleBytes = 1e18;

/// The source or the destination of a copy.
struct Side {
  uint64_t pointer = 0;
  uint64_t pitch = 0;
  uint64_t rowsPerSlice = 0;

  [[nodiscard]] uint64_t rowAt(uint64_t slice, uint64_t row) const {
    return pointer + (slice * rowsPerSlice + row) * pitch;
  }

  /// The bytes from the first that the copy touches to the last. Returns UINT64_MAX if that might overflow.
  [[nodiscard]] uint64_t span(const cudaExtent& extent) const {
    const auto real = [](uint64_t count) { return static_cast<double>(count); };
    const double lastRow = real(extent.depth - 1) * real(rowsPerSlice) + real(extent.height - 1);
    if (lastRow == 0) return extent.width;
    if (lastRow * real(pitch) + real(extent.width) > kImpossibleBytes) return UINT64_MAX;
    return rowAt(extent.depth - 1, extent.height - 1) - pointer + extent.width;
  }
};

Side sideOf(const cudaPitchedPtr& memory, const cudaPos& corner = {}) {
  Side side{std::bit_cast<uint64_t>(memory.ptr), memory.pitch, memory.ysize};
  side.pointer = side.rowAt(corner.z, corner.y) + corner.x;
  return side;
}

uint64_t volumeOf(const cudaExtent& extent) { return extent.width * extent.height * extent.depth; }

bool hasNoBytes(const cudaExtent& extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

/// Makes the call fail, with a finding. `why` is worded to follow the function's name.
[[noreturn]] void refuseCopy(Context& context, const std::string& why, std::string hint,
                             cudaError_t error = cudaErrorInvalidValue) {
  context.reject(error, FindingKind::InvalidCopy, fmt::format("{} {}.", context.function, why), std::move(hint));
}

/// Refuses the call unless this side is valid memory. Returns its allocation, or null for plain host memory. `role` is
/// the word for it in messages: "source" or "destination".
Allocation* checkSide(Context& context, const Side& side, const cudaExtent& extent, std::string_view role) {
  if (extent.height * extent.depth > 1 && side.pitch < extent.width) {
    refuseCopy(
        context,
        fmt::format("has rows of {}, and the {}'s pitch is only {}", counted(extent.width, "byte"), role, side.pitch),
        "Both the width and the pitch count bytes.", cudaErrorInvalidPitchValue);
  }

  Allocation* allocation = context.memory.near(side.pointer);
  if (side.pointer == 0 || (allocation == nullptr && !isHostAddress(side.pointer))) {
    refuseCopy(context, fmt::format("has a {} that {}", role, side.pointer == 0 ? "is null" : "points to no memory"),
               "Check that the pointer was allocated, and that the allocation worked.");
  }
  if (allocation == nullptr) return nullptr;

  if (allocation->array.freed) {
    refuseCopy(context, fmt::format("has {} as its {}, and that is freed already", allocation->description(), role),
               "Free a buffer only after its last use.");
  }

  const uint64_t offset = side.pointer - allocation->pointer();
  const uint64_t size = allocation->array.bytes;
  if (offset > size || side.span(extent) > size - offset) {
    refuseCopy(context,
               fmt::format("covers {}{} of {}, which has only {}", counted(side.span(extent), "byte"),
                           offset == 0 ? "" : fmt::format(" from byte {}", static_cast<int64_t>(offset)),
                           allocation->description(), grouped(size)),
               "Give the allocation and this call the same size. Both count bytes, so multiply by sizeof.");
  }
  return allocation;
}

/// Refuses the call if its cudaMemcpyKind contradicts its pointers. A null allocation stands for plain host memory.
void checkDirection(Context& context, uint32_t kind, const Allocation* to, const Allocation* from) {
  constexpr std::array<std::string_view, 4> kNames{"HostToHost", "HostToDevice", "DeviceToHost", "DeviceToDevice"};
  // The real runtime works out where memory is by itself. It objects only if the device's side is plain host memory.
  const bool badTo = to == nullptr && (kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice);
  const bool badFrom = from == nullptr && (kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice);
  if (!badTo && !badFrom) return;

  const bool swapped = kind != cudaMemcpyDeviceToDevice && (to != nullptr || from != nullptr);
  refuseCopy(
      context,
      fmt::format("says cudaMemcpy{}, and its {} is host memory", kNames.at(kind), badTo ? "destination" : "source"),
      swapped ? "The destination comes first and the source second: swap them, or turn the direction round."
              : "The device's side needs a pointer from cudaMalloc. A __device__ or __constant__ variable needs "
                "cudaMemcpyToSymbol or cudaMemcpyFromSymbol.");
}

/// Returns the contents of device memory, or null for memory that the program's own process holds.
Contents* onDevice(Allocation* allocation) {
  return allocation != nullptr && !allocation->onHost() ? &allocation->contents() : nullptr;
}

/// Copies one row. `to` and `from` are what `onDevice` returns for the two sides.
void copyRow(Context& context, Contents* to, uint64_t toPointer, Contents* from, uint64_t fromPointer, uint64_t bytes) {
  const int64_t toOffset = offsetOf(toPointer);
  const int64_t fromOffset = offsetOf(fromPointer);
  if (to != nullptr && from != nullptr) {
    std::memmove(&to->bytes[toOffset], &from->bytes[fromOffset], bytes);
    std::memmove(&to->defined[toOffset], &from->defined[fromOffset], bytes);
  } else if (to != nullptr) {
    context.child.read(&to->bytes[toOffset], fromPointer, bytes);
    std::memset(&to->defined[toOffset], 1, bytes);
  } else if (from != nullptr) {
    context.child.write(toPointer, &from->bytes[fromOffset], bytes);
  } else {
    context.child.move(toPointer, fromPointer, bytes);
  }
}

/// How the journal names one side: by its buffer's index, or as "the host" with kNone. Page-locked memory counts as the
/// host until a kernel has given it a name.
uint32_t subjectOf(const Allocation* allocation) {
  const bool isHost = allocation == nullptr || (allocation->array.name.empty() && allocation->isPageLocked());
  return isHost ? kNone : allocation->index;
}

/// The bytes of `target` from the first that the call writes to the last.
WrittenSpan spanOf(const Allocation& target, const Side& side, const cudaExtent& extent) {
  const uint64_t lastRow = side.rowAt(extent.depth - 1, extent.height - 1);
  return {side.rowAt(0, 0) - target.pointer(), lastRow + extent.width - target.pointer()};
}

void copy(Context& context, const Side& to, const Side& from, const cudaExtent& extent, uint32_t kind) {
  if (!context.function.ends_with("Async")) context.synchronise();
  if (kind > cudaMemcpyDefault) {
    refuseCopy(context, "has no valid direction", "Give one such as cudaMemcpyHostToDevice.",
               cudaErrorInvalidMemcpyDirection);
  }

  if (hasNoBytes(extent)) return;

  Allocation* target = context.memory.near(to.pointer);
  Allocation* source = context.memory.near(from.pointer);
  try {
    checkSide(context, to, extent, "destination");
    checkSide(context, from, extent, "source");
    checkDirection(context, kind, target, source);
  } catch (const Rejected&) {
    // The copy does not happen, and either side may have been meant as the destination.
    for (Allocation* side : {target, source}) {
      if (side != nullptr) side->gapsExcused = true;
    }
    throw;
  }

  // Data that leaves the device is checked for elements that nothing wrote.
  std::optional<CopiedResults> results;
  if (onDevice(source) != nullptr && onDevice(target) == nullptr) results.emplace(*source);

  context.list(HostCall::Kind::Copy, counted(volumeOf(extent), "byte") + " from {0} to {1}", volumeOf(extent),
               {subjectOf(source), subjectOf(target)});
  for (uint64_t slice = 0; slice < extent.depth; ++slice) {
    for (uint64_t row = 0; row < extent.height; ++row) {
      copyRow(context, onDevice(target), to.rowAt(slice, row), onDevice(source), from.rowAt(slice, row), extent.width);
      if (results) results->addRow(offsetOf(from.rowAt(slice, row)), extent.width);
    }
  }

  if (results) results->report(context);
  if (target != nullptr && source != nullptr && source->gapsExcused) target->gapsExcused = true;
  if (target != nullptr && !target->onHost()) target->changed(spanOf(*target, to, extent));
}

void set(Context& context, const Side& to, int value, const cudaExtent& extent) {
  if (hasNoBytes(extent)) return;
  Allocation* target = checkSide(context, to, extent, "destination");
  if (target == nullptr) {
    refuseCopy(context, "is given host memory", "Give it a pointer from cudaMalloc, or use memset.");
  }

  const auto byte = static_cast<uint8_t>(value);
  context.list(HostCall::Kind::Set, fmt::format("{} of {{0}}, each to {}", counted(volumeOf(extent), "byte"), byte),
               volumeOf(extent), {target->index});

  const Bytes hostRow(target->onHost() ? extent.width : 0, byte);
  for (uint64_t slice = 0; slice < extent.depth; ++slice) {
    for (uint64_t row = 0; row < extent.height; ++row) {
      const uint64_t pointer = to.rowAt(slice, row);
      if (Contents* contents = onDevice(target)) {
        std::memset(&contents->bytes[offsetOf(pointer)], byte, extent.width);
        std::memset(&contents->defined[offsetOf(pointer)], 1, extent.width);
      } else {
        context.child.write(pointer, hostRow.data(), hostRow.size());
      }
    }
  }

  target->changed(spanOf(*target, to, extent));
}

/// Finds the variable that host code means by the address `symbol`, or refuses the call.
Allocation& variableNamed(Context& context, uint64_t symbol) {
  Allocation* variable = context.modules.variableAt(symbol);
  if (variable == nullptr) {
    refuseCopy(context, "is given something that is not a __device__ or __constant__ variable",
               "Name the variable itself, with no & and no quotes.", cudaErrorInvalidSymbol);
  }
  return *variable;
}

/// The variable's side of a copy to or from a symbol. `usual` is the direction that the function has by default.
Side symbolSide(Context& context, uint64_t symbol, uint64_t offset, uint32_t kind, cudaMemcpyKind usual) {
  const Side side{variableNamed(context, symbol).pointer() + offset};
  if (kind != usual && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault) {
    refuseCopy(context, "has the wrong direction", "Leave the direction out.", cudaErrorInvalidMemcpyDirection);
  }
  return side;
}

void addMemcpyCalls(CallTable& table, Context& context) {
  table.add({"cudaMemcpy", "cudaMemcpyAsync"}, [&](uint64_t to, uint64_t from, size_t bytes, uint32_t kind) {
    copy(context, {to}, {from}, {bytes, 1, 1}, kind);
  });
  table.add({"cudaMemcpyPeer", "cudaMemcpyPeerAsync"},
            [&](uint64_t to, int toDevice, uint64_t from, int fromDevice, size_t bytes) {
              require(toDevice == 0 && fromDevice == 0, cudaErrorInvalidDevice);
              copy(context, {to}, {from}, {bytes, 1, 1}, cudaMemcpyDeviceToDevice);
            });
  table.add({"cudaMemcpy2D", "cudaMemcpy2DAsync"},
            [&](uint64_t to, size_t toPitch, uint64_t from, size_t fromPitch, size_t width, size_t rows,
                uint32_t kind) { copy(context, {to, toPitch}, {from, fromPitch}, {width, rows, 1}, kind); });
  table.add({"cudaMemcpy3D", "cudaMemcpy3DAsync"}, [&](Remote<cudaMemcpy3DParms> parameters) {
    const cudaMemcpy3DParms all = context.get(parameters);
    copy(context, sideOf(all.dstPtr, all.dstPos), sideOf(all.srcPtr, all.srcPos), all.extent, all.kind);
  });
}

void addSymbolCalls(CallTable& table, Context& context) {
  table.add({"cudaMemcpyToSymbol", "cudaMemcpyToSymbolAsync"}, [&](uint64_t symbol, uint64_t from, size_t bytes,
                                                                   size_t offset, uint32_t kind) {
    copy(context, symbolSide(context, symbol, offset, kind, cudaMemcpyHostToDevice), {from}, {bytes, 1, 1}, kind);
  });
  table.add({"cudaMemcpyFromSymbol", "cudaMemcpyFromSymbolAsync"}, [&](uint64_t to, uint64_t symbol, size_t bytes,
                                                                       size_t offset, uint32_t kind) {
    copy(context, {to}, symbolSide(context, symbol, offset, kind, cudaMemcpyDeviceToHost), {bytes, 1, 1}, kind);
  });
  table.add({"cudaGetSymbolAddress"}, [&](Remote<uint64_t> pointer, uint64_t symbol) {
    context.put(pointer, variableNamed(context, symbol).pointer());
  });
  table.add({"cudaGetSymbolSize"}, [&](Remote<size_t> bytes, uint64_t symbol) {
    context.put(bytes, variableNamed(context, symbol).array.bytes);
  });
}

void addMemsetCalls(CallTable& table, Context& context) {
  table.add({"cudaMemset", "cudaMemsetAsync"},
            [&](uint64_t to, int value, size_t bytes) { set(context, {to}, value, {bytes, 1, 1}); });
  table.add({"cudaMemset2D", "cudaMemset2DAsync"},
            [&](uint64_t to, size_t pitch, int value, size_t width, size_t rows) {
              set(context, {to, pitch}, value, {width, rows, 1});
            });
  table.add({"cudaMemset3D", "cudaMemset3DAsync"},
            [&](cudaPitchedPtr to, int value, cudaExtent extent) { set(context, sideOf(to), value, extent); });
}

}  // namespace

void addCopyCalls(CallTable& table, Context& context) {
  addMemcpyCalls(table, context);
  addSymbolCalls(table, context);
  addMemsetCalls(table, context);
}

}  // namespace warpwalk::runtime

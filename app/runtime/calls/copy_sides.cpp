#include "runtime/calls/copy_sides.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "runtime/calls/work.hpp"

namespace warpwalk::runtime {

Side sideOf(const cudaPitchedPtr& memory, const cudaPos& corner) {
  Side side{std::bit_cast<uint64_t>(memory.ptr), memory.pitch, memory.ysize};
  side.pointer = side.rowAt(corner.z, corner.y) + corner.x;
  return side;
}

uint64_t volumeOf(const cudaExtent& extent) { return extent.width * extent.height * extent.depth; }

bool hasNoBytes(const cudaExtent& extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

void refuseCopy(Context& context, const std::string& why, std::string hint, cudaError_t error) {
  context.reject(error, FindingKind::InvalidCopy, fmt::format("{} {}.", context.function, why), std::move(hint));
}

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
    Finding overrun{.kind = FindingKind::InvalidCopy,
                    .hint = "Give the allocation and this call the same size. Both count bytes, so multiply by sizeof.",
                    .file = context.place().file};
    const bool isAllocatedWrongly = allocation->wrongSize && allocation->wrongSize->ofAllocation;
    blameWrongSize(overrun, isAllocatedWrongly ? allocation->wrongSize : context.wrongSizeOfCall);
    refuseCopy(context,
               fmt::format("covers {}{} of {}, which has only {}", counted(side.span(extent), "byte"),
                           offset == 0 ? "" : fmt::format(" from byte {}", static_cast<int64_t>(offset)),
                           allocation->description(), grouped(size)),
               overrun.hint);
  }
  return allocation;
}

Contents* onDevice(Allocation* allocation) {
  return allocation != nullptr && !allocation->onHost() ? &allocation->contents() : nullptr;
}

WrittenSpan spanOf(const Allocation& target, const Side& side, const cudaExtent& extent) {
  const uint64_t lastRow = side.rowAt(extent.depth - 1, extent.height - 1);
  return {side.rowAt(0, 0) - target.pointer(), lastRow + extent.width - target.pointer()};
}

ByteSet bytesOf(const Allocation& buffer, const Side& side, const cudaExtent& extent) {
  ByteSet bytes;
  forEachRow(extent, [&](uint64_t slice, uint64_t row) {
    const uint64_t first = side.rowAt(slice, row) - buffer.pointer();
    bytes.add(first, first + extent.width);
  });
  return bytes;
}

bool isAsync(const Context& context) { return context.function.ends_with("Async"); }

uint32_t streamOfCall(Context& context, uint64_t streamWord) {
  return streamNamed(context, isAsync(context) ? streamWord : Handles::kNullStream).index;
}

void addUse(Context& context, Submission& work, Allocation* buffer, const Side& side, const cudaExtent& extent,
            Use use) {
  if (buffer == nullptr) return;
  buffer->lastReached = context.memory.count();
  const WrittenSpan span = spanOf(*buffer, side, extent);
  work.item.uses.push_back({buffer->index, use == Use::Write, span.first, span.end});
  if (needsFootprint(context, *buffer)) work.footprints[buffer->index][use] = bytesOf(*buffer, side, extent);
}

}  // namespace warpwalk::runtime

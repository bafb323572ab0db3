// The calls that copy memory.
#include <fmt/format.h>

#include "base/text.hpp"
#include "runtime/calls/calls.hpp"
#include "runtime/calls/copied_results.hpp"
#include "runtime/calls/copy_sides.hpp"
#include "runtime/calls/work.hpp"
#include "runtime/checks/host_buffers.hpp"

namespace warpwalk::runtime {
namespace {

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

/// Carries the unset bytes of one row along where either side is managed or pinned memory. `to` and `from` are offsets.
void copyUnsetBytes(Context& context, Allocation* target, uint64_t to, Allocation* source, uint64_t from,
                    uint64_t bytes) {
  if (target == nullptr) return;

  // What leaves the device unwritten is reported at the copy, and not again when the host reads it.
  ByteSet unset;
  if (source != nullptr && source->onHost()) {
    context.hostMemory.unsetIn(*source).forEachRun(
        {from, from + bytes}, [&](WrittenSpan run) { unset.add(run.first - from + to, run.end - from + to); });
  }
  if (target->onHost()) return context.hostMemory.noteWritten(*target, {to, to + bytes}, unset);

  unset.forEachRun({to, to + bytes},
                   [&](WrittenSpan run) { target->contents().defined.set(run.first, run.end - run.first, false); });
  // To copy unset bytes there and back, as a test of bandwidth does, is harmless.
  if (source == nullptr || unset.isEmpty()) return;
  target->gapsExcused = true;
  target->unsetSource = source->name();
}

/// Copies one row. `to` and `from` are what `onDevice` returns for the two sides.
void copyRow(Context& context, Contents* to, uint64_t toPointer, Contents* from, uint64_t fromPointer, uint64_t bytes) {
  const int64_t toOffset = offsetOf(toPointer);
  const int64_t fromOffset = offsetOf(fromPointer);
  if (to != nullptr && from != nullptr) {
    std::memmove(&to->bytes[toOffset], &from->bytes[fromOffset], bytes);
    to->defined.copy(toOffset, from->defined, fromOffset, bytes);
  } else if (to != nullptr) {
    context.child.read(&to->bytes[toOffset], fromPointer, bytes);
    to->defined.set(toOffset, bytes, true);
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

/// How long a copy keeps the host waiting. A null allocation stands for pageable memory.
HostWait hostWaitOf(const Context& context, const Allocation* target, const Allocation* source) {
  const auto isHosts = [](const Allocation* side) { return side == nullptr || side->isPageLocked(); };
  const auto isDevices = [](const Allocation* side) { return side != nullptr && !side->onHost(); };

  if (isAsync(context)) {
    return target == nullptr || (isHosts(target) && isHosts(source)) ? HostWait::UntilEnd : HostWait::None;
  }
  if (isDevices(target) && isDevices(source)) return HostWait::None;
  return isDevices(target) && source == nullptr ? HostWait::UntilStart : HostWait::UntilEnd;
}

TimelineItem::Kind directionOf(const Allocation* target, const Allocation* source) {
  const bool toHost = target == nullptr || target->isPageLocked();
  const bool fromHost = source == nullptr || source->isPageLocked();
  if (toHost == fromHost) return TimelineItem::Kind::Copy;
  return toHost ? TimelineItem::Kind::Download : TimelineItem::Kind::Upload;
}

/// Names one side of a copy for the timeline, by its buffer or else by the text of its argument.
std::string nameOfSide(Context& context, const Allocation* buffer, const Side& side, bool isSource) {
  if (buffer != nullptr && !(buffer->hostName.empty() && buffer->array.name.empty())) return buffer->name();

  const size_t sourcePosition = context.function.starts_with("cudaMemcpy2D") ? 2 : 1;
  std::string variable;
  if (!context.function.starts_with("cudaMemcpy3D") && !context.function.starts_with("cudaMemcpyPeer")) {
    variable = context.source.variableInArgument(context.place(), context.function,
                                                 side.argument.value_or(isSource ? sourcePosition : 0));
  }
  if (!variable.empty()) return variable;
  return buffer == nullptr || buffer->isPageLocked() ? "host" : "device";
}

/// Copies the bytes, once both sides are known to be valid.
void transfer(Context& context, Allocation* target, const Side& to, Allocation* source, const Side& from,
              const cudaExtent& extent) {
  // A copy that overruns plain host memory stops at its end. What it leaves out on the device counts as set.
  const uint64_t writable =
      target != nullptr ? UINT64_MAX : checkHostBuffer(context, to.pointer, to.span(extent), "writes");
  const uint64_t readable =
      source != nullptr ? UINT64_MAX : checkHostBuffer(context, from.pointer, from.span(extent), "reads");
  for (Allocation* side : {target, source}) {
    if (side != nullptr) context.hostMemory.prepareTransfer(*side);
  }

  // Data that leaves the device is checked for elements that nothing wrote.
  std::optional<CopiedResults> results;
  const bool isManagedResult = source != nullptr && source->onHost() && source->producer && source->producer->wrote &&
                               !context.hostMemory.unsetIn(*source).isEmpty() && target == nullptr;
  if (isManagedResult) context.hostMemory.refresh(*source);
  if (isManagedResult || (onDevice(source) != nullptr && onDevice(target) == nullptr)) results.emplace(*source);

  forEachRow(extent, [&](uint64_t slice, uint64_t row) {
    const uint64_t toRow = to.rowAt(slice, row);
    const uint64_t fromRow = from.rowAt(slice, row);
    const uint64_t bytes = std::min({extent.width, writable - std::min(writable, toRow - to.pointer),
                                     readable - std::min(readable, fromRow - from.pointer)});
    const uint64_t toOffset = target != nullptr ? toRow - target->pointer() : 0;
    const uint64_t fromOffset = source != nullptr ? fromRow - source->pointer() : 0;

    copyRow(context, onDevice(target), toRow, onDevice(source), fromRow, bytes);
    if (Contents* contents = onDevice(target); contents != nullptr && bytes < extent.width) {
      contents->defined.set(toOffset, extent.width, true);
    }
    copyUnsetBytes(context, target, toOffset, source, fromOffset, extent.width);
    if (results) results->addRow(fromOffset, extent.width);
  });

  if (results) results->report(context);
  if (target != nullptr && source != nullptr && source->gapsExcused) target->gapsExcused = true;
  if (target != nullptr && !target->onHost()) target->changed(spanOf(*target, to, extent));

  if (target == nullptr) context.results.noteCopied(to.pointer);
  if (source == nullptr) context.results.noteCopied(from.pointer);
  const bool hasEvenRows = extent.depth == 1 || from.rowsPerSlice == extent.height;
  if (onDevice(source) != nullptr && onDevice(target) == nullptr && hasEvenRows) {
    const uint64_t rows = extent.height * extent.depth;
    context.results.noteFetch(*source,
                              {from.pointer - source->pointer(), extent.width, rows, rows > 1 ? from.pitch : 0});
  }
}

/// `streamWord` is where the function's Async form has its stream.
void copy(Context& context, const Side& to, const Side& from, const cudaExtent& extent, uint32_t kind,
          uint64_t streamWord) {
  const uint32_t stream = streamOfCall(context, streamWord);
  if (!isAsync(context)) context.synchronise();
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

  context.list(HostCall::Kind::Copy, counted(volumeOf(extent), "byte") + " from {0} to {1}", volumeOf(extent),
               {subjectOf(source), subjectOf(target)});
  Submission work{.stream = stream,
                  .item = {.kind = directionOf(target, source),
                           .subject = fmt::format("{} → {}", nameOfSide(context, source, from, true),
                                                  nameOfSide(context, target, to, false)),
                           .bytes = volumeOf(extent)},
                  .hostWait = hostWaitOf(context, target, source)};
  addUse(context, work, source, from, extent, Use::Read);
  addUse(context, work, target, to, extent, Use::Write);
  context.unreadResults.noteCopy(submit(context, std::move(work))->item);

  transfer(context, target, to, source, from, extent);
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
  table.add({"cudaMemcpy", "cudaMemcpyAsync"},
            [&](uint64_t to, uint64_t from, size_t bytes, uint32_t kind, uint64_t stream) {
              checkPointerSize(context, 2);
              copy(context, {to}, {from}, {bytes, 1, 1}, kind, stream);
            });
  table.add({"cudaMemcpyPeer", "cudaMemcpyPeerAsync"},
            [&](uint64_t to, int toDevice, uint64_t from, int fromDevice, size_t bytes, uint64_t stream) {
              requireDevice(context, toDevice);
              requireDevice(context, fromDevice);
              copy(context, {to}, {from}, {bytes, 1, 1}, cudaMemcpyDeviceToDevice, stream);
            });
  table.add({"cudaMemcpy2D", "cudaMemcpy2DAsync"},
            [&](uint64_t to, size_t toPitch, uint64_t from, size_t fromPitch, size_t width, size_t rows, uint32_t kind,
                uint64_t stream) { copy(context, {to, toPitch}, {from, fromPitch}, {width, rows, 1}, kind, stream); });
  table.add({"cudaMemcpy3D", "cudaMemcpy3DAsync"}, [&](Remote<cudaMemcpy3DParms> parameters, uint64_t stream) {
    const cudaMemcpy3DParms all = context.get(parameters);
    copy(context, sideOf(all.dstPtr, all.dstPos), sideOf(all.srcPtr, all.srcPos), all.extent, all.kind, stream);
  });
}

void addSymbolCalls(CallTable& table, Context& context) {
  table.add({"cudaMemcpyToSymbol", "cudaMemcpyToSymbolAsync"},
            [&](uint64_t symbol, uint64_t from, size_t bytes, size_t offset, uint32_t kind, uint64_t stream) {
              checkPointerSize(context, 2);
              copy(context, symbolSide(context, symbol, offset, kind, cudaMemcpyHostToDevice), {from}, {bytes, 1, 1},
                   kind, stream);
            });
  table.add({"cudaMemcpyFromSymbol", "cudaMemcpyFromSymbolAsync"}, [&](uint64_t to, uint64_t symbol, size_t bytes,
                                                                       size_t offset, uint32_t kind, uint64_t stream) {
    checkPointerSize(context, 2);
    copy(context, {to}, symbolSide(context, symbol, offset, kind, cudaMemcpyDeviceToHost), {bytes, 1, 1}, kind, stream);
  });
  table.add({"cudaGetSymbolAddress"}, [&](Remote<uint64_t> pointer, uint64_t symbol) {
    context.put(pointer, variableNamed(context, symbol).pointer());
  });
  table.add({"cudaGetSymbolSize"}, [&](Remote<size_t> bytes, uint64_t symbol) {
    context.put(bytes, variableNamed(context, symbol).array.bytes);
  });
}

}  // namespace

void copyInStream(Context& context, const Side& to, const Side& from, const cudaExtent& extent, uint64_t streamWord) {
  copy(context, to, from, extent, cudaMemcpyDefault, streamWord);
}

void addCopyCalls(CallTable& table, Context& context) {
  addMemcpyCalls(table, context);
  addSymbolCalls(table, context);
}

}  // namespace warpwalk::runtime
